"""For each word, the mean of the last four layers over its subwords, in batches grouped by length."""

import sys
from pathlib import Path

import torch
from transformers import CamembertModel, PreTrainedTokenizerFast

sys.path.append(str(Path(__file__).parent))
from torch_section import batches_by_length, device, job, time_section

BATCH = 32


@torch.inference_mode()
def embed():
    tokenizer = PreTrainedTokenizerFast.from_pretrained(job["folder"])
    model = CamembertModel.from_pretrained(job["folder"], add_pooling_layer=False).to(device)
    work = {"words": 0, "firstColumnSquares": 0}
    for inputs, rows in batches_by_length(tokenizer, job["sentences"], BATCH):
        features = torch.stack(model(**inputs, output_hidden_states=True).hidden_states[-4:]).mean(0)
        slots, owners, count = [], [], 0
        for at, (sentence, words) in enumerate(rows):
            slots += [at * features.shape[1] + place for place, word in enumerate(words) if word is not None]
            owners += [count + word for word in words if word is not None]
            count += len(sentence["words"])
        owners = torch.tensor(owners, device=device)
        sums = features.new_zeros(count, features.shape[2]).index_add(0, owners, features.flatten(0, 1)[slots])
        vectors = sums / owners.bincount(minlength=count)[:, None]
        work["words"] += count
        work["firstColumnSquares"] += vectors[:, 0].square().sum().item()
    return work


time_section(embed)
