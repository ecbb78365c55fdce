"""What transformers predicts with a fine-tuned folder: a class for each pair, or a tag for each word."""

import json
import sys

import torch
from transformers import AutoModelForSequenceClassification, AutoModelForTokenClassification, AutoTokenizer

job = json.load(sys.stdin)
are_pairs = "hypothesis" in job["rows"][0]
head = AutoModelForSequenceClassification if are_pairs else AutoModelForTokenClassification
model, loading = head.from_pretrained(job["folder"], output_loading_info=True)
tokenizer = AutoTokenizer.from_pretrained(job["folder"])


def classes_of(row):
    if are_pairs:
        inputs = tokenizer(" ".join(row["words"]), " ".join(row["hypothesis"]), return_tensors="pt")
        return model(**inputs).logits.argmax(-1)
    inputs = tokenizer(row["words"], is_split_into_words=True, return_tensors="pt")
    first_pieces = [inputs.word_ids().index(word) for word in range(len(row["words"]))]
    return model(**inputs).logits[0, first_pieces].argmax(-1)


with torch.no_grad():
    labels = [model.config.id2label[index] for row in job["rows"] for index in classes_of(row).tolist()]
print(json.dumps({"unmatched": [*loading["missing_keys"], *loading["unexpected_keys"]], "labels": labels}))
