"""What transformers and sentence-transformers make of texts: hidden states, vectors, or a classifier's logits."""

import json
import sys
from typing import Any

import torch
from transformers import AutoModelForMaskedLM, AutoModelForSequenceClassification, AutoTokenizer

job: dict[str, Any] = json.load(sys.stdin)
torch.set_grad_enabled(False)


def states() -> dict[str, Any]:
    model, loading = AutoModelForMaskedLM.from_pretrained(job["model"], output_loading_info=True)
    ids = AutoTokenizer.from_pretrained(job["model"])(job["text"], truncation=True, max_length=job["length"]).input_ids
    layers = model.base_model(torch.tensor([ids]), output_hidden_states=True).hidden_states
    exact = model.double().base_model(torch.tensor([ids])).last_hidden_state
    return {
        "missing": list(loading["missing_keys"]),
        "ids": ids,
        "layers": [layer.flatten().tolist() for layer in layers],
        "rounding": (layers[-1] - exact).abs().max().item(),
    }


def vectors() -> list[list[float]]:
    from sentence_transformers import SentenceTransformer

    found: list[list[float]] = SentenceTransformer(job["model"]).encode(job["texts"]).tolist()
    return found


def logits() -> dict[str, Any]:
    model, loading = AutoModelForSequenceClassification.from_pretrained(job["model"], output_loading_info=True)
    tokenizer = AutoTokenizer.from_pretrained(job["model"])
    rows = [model(**tokenizer(text, truncation=True, return_tensors="pt")).logits[0] for text in job["texts"]]
    return {
        "missing": list(loading["missing_keys"]),
        "labels": list(model.config.id2label.values()),
        "scores": [(row.softmax(0) if len(row) > 1 else row).tolist() for row in rows],
    }


print(json.dumps({"states": states, "vectors": vectors, "logits": logits}[job["output"]]()))
