"""A classifier's output for each document, cut to the model's window, in batches sorted by length."""

import sys
from pathlib import Path

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

sys.path.append(str(Path(__file__).parent))
from torch_section import device, job, time_section


@torch.inference_mode()
def classify() -> dict[str, float]:
    tokenizer = AutoTokenizer.from_pretrained(job["folder"])
    model = AutoModelForSequenceClassification.from_pretrained(job["folder"], attn_implementation="sdpa").to(device)
    encoded = sorted(tokenizer(job["texts"], truncation=True).input_ids, key=len, reverse=True)
    squares = 0.0
    for start in range(0, len(encoded), job["batch"]):
        inputs = tokenizer.pad({"input_ids": encoded[start : start + job["batch"]]}, return_tensors="pt")
        squares += model(**inputs.to(device)).logits.square().sum().item()
    return {"documents": len(encoded), "logitSquares": squares}


time_section(classify)
