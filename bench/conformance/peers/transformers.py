"""What transformers makes of a masked language model, given as a folder or as the first of some names that loads."""

import json
import sys

import torch
from transformers import AutoModelForMaskedLM, AutoTokenizer

job = json.load(sys.stdin)
for name in job["models"]:
    try:
        model, loading = AutoModelForMaskedLM.from_pretrained(name, output_loading_info=True)
        break
    except OSError:
        if name == job["models"][-1]:
            raise
tokenizer = AutoTokenizer.from_pretrained(name)
model.eval()
torch.set_grad_enabled(False)


def word_vectors(words):
    pieces = [tokenizer(" " + word, add_special_tokens=False)["input_ids"] for word in words]
    ids = [tokenizer.cls_token_id, *sum(pieces, []), tokenizer.sep_token_id]
    layers = model.base_model(torch.tensor([ids]), output_hidden_states=True).hidden_states[1:][-4:]
    tokens = torch.stack(layers).mean(0)[0, 1:-1]
    return torch.cat([word.mean(0) for word in tokens.split([len(word) for word in pieces])]).tolist()


ids = tokenizer(job["text"])["input_ids"]
output = model(torch.tensor([ids]), output_hidden_states=True)
longest = [*[tokenizer.mask_token_id] * (tokenizer.model_max_length - 1), len(tokenizer) - 1]
result = {
    "name": name,
    "faults": [str(key) for kind in ("missing_keys", "unexpected_keys", "mismatched_keys") for key in loading[kind]],
    "readsLongest": bool(model.base_model(torch.tensor([longest])).last_hidden_state.isfinite().all()),
    "ids": ids,
    "logits": output.logits.flatten().tolist() if job["logits"] else [],
    "states": torch.cat(output.hidden_states).flatten().tolist(),
    "vectors": [value for words in job["sentences"] for value in word_vectors(words)],
    "guesses": output.logits[0, ids.index(tokenizer.mask_token_id)].softmax(0).topk(5).values.tolist(),
}
print(json.dumps(result))
