"""One epoch of tagging, then the dev split. Batches are grouped by length, which spares nearly all padding."""

import random
import sys
from pathlib import Path

import torch
from transformers import CamembertForTokenClassification, PreTrainedTokenizerFast

sys.path.append(str(Path(__file__).parent))
from torch_section import batches_by_length, device, job, time_section

IGNORED = -100
train, dev = ([row for row in job["sentences"] if row["split"] == split] for split in ("train", "dev"))
tags = {tag: index for index, tag in enumerate(sorted({tag for row in train for tag in row["upos"]}))}


def labelled(tokenizer, sentences):
    for inputs, rows in batches_by_length(tokenizer, sentences, job["batch"]):
        labels = [[IGNORED] * inputs.input_ids.shape[1] for _ in rows]
        for row, (sentence, words) in zip(labels, rows):
            for word, tag in enumerate(sentence["upos"]):
                row[words.index(word)] = tags.get(tag, len(tags))
        yield inputs, torch.tensor(labels, device=device)


def tune():
    torch.manual_seed(1)
    tokenizer = PreTrainedTokenizerFast.from_pretrained(job["folder"])
    model = CamembertForTokenClassification.from_pretrained(job["folder"], num_labels=len(tags)).to(device).train()
    adam = torch.optim.Adam(model.parameters(), job["rate"], fused=True)
    batches = list(labelled(tokenizer, train))
    random.Random(1).shuffle(batches)
    for inputs, labels in batches:
        model(**inputs, labels=labels).loss.backward()
        adam.step()
        adam.zero_grad()
    model.eval()
    work = {"words": 0, "rightTags": 0}
    with torch.inference_mode():
        for inputs, labels in labelled(tokenizer, dev):
            work["words"] += (labels != IGNORED).sum().item()
            work["rightTags"] += (model(**inputs).logits.argmax(-1) == labels).sum().item()
    return work


time_section(tune)
