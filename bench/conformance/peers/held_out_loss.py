"""The loss that transformers gives each model on each of the same masked sequences, summed over its masks."""

import json
import sys
from typing import Any

import torch
from transformers import AutoModelForMaskedLM

IGNORED = -100

job: dict[str, Any] = json.load(sys.stdin)


@torch.inference_mode()
def summed_losses(folder: str) -> list[float]:
    model = AutoModelForMaskedLM.from_pretrained(folder)
    losses = []
    for row in job["sequences"]:
        ids, positions = torch.tensor([row["ids"]]), row["positions"]
        labels = torch.full_like(ids, IGNORED)
        labels[0, positions] = ids[0, positions]
        ids[0, positions] = torch.tensor(row["replacements"], dtype=ids.dtype)
        losses.append(model(ids, labels=labels).loss.item() * len(positions) if positions else 0.0)
    return losses


print(json.dumps([summed_losses(folder) for folder in job["folders"]]))
