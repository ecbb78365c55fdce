"""Times pre-training in transformers, with fused attention and AdamW in bf16, and prints its tokens a second."""

from __future__ import annotations

import itertools
import json
import sys
import time
from pathlib import Path
from typing import Any

import torch
import transformers

IGNORED = -100
Batch = dict[str, torch.Tensor]


def batch_of(sequences: list[dict[str, Any]], length: int, pad: int, device: str) -> Batch:
    ids = torch.full((len(sequences), length), pad)
    labels = torch.full_like(ids, IGNORED)
    for row, sequence in enumerate(sequences):
        ids[row, : len(sequence["ids"])] = torch.tensor(sequence["ids"])
        labels[row, sequence["positions"]] = ids[row, sequence["positions"]]
        ids[row, sequence["positions"]] = torch.tensor(sequence["replacements"], dtype=torch.long)
    return {"input_ids": ids.to(device), "attention_mask": (ids != pad).long().to(device), "labels": labels.to(device)}


def main() -> None:
    job = json.loads(Path(sys.argv[1]).read_text())
    device, lap, batch = job["device"], job["lap"], job["batch"]
    model = transformers.AutoModelForMaskedLM.from_pretrained(job["folder"], attn_implementation="sdpa")
    model.to(device).train()
    optimiser = torch.optim.AdamW(model.parameters(), 1e-4, (0.9, 0.98), 1e-6, fused=True)
    forward = torch.compile(model) if job["compile"] else model
    length = max(len(sequence["ids"]) for sequence in job["sequences"])
    sequences = itertools.cycle(job["sequences"])
    rows = min(batch, job["microBatch"])

    def update() -> list[Batch]:
        parts = (list(itertools.islice(sequences, rows)) for _ in range(batch // rows))
        return [batch_of(part, length, model.config.pad_token_id, device) for part in parts]

    def tokens_a_second(updates: list[list[Batch]]) -> float:
        tokens = sum(int(part["attention_mask"].sum()) for parts in updates for part in parts)
        started = time.perf_counter()
        for parts in updates:
            for part in parts:
                with torch.autocast(device, torch.bfloat16):
                    loss = forward(**part).loss / len(parts)
                loss.backward()
            optimiser.step()
            optimiser.zero_grad()
        # Reading a weight waits for the device.
        next(model.parameters()).sum().item()
        return tokens / (time.perf_counter() - started)

    rates = [tokens_a_second([update() for _ in range(lap)]) for _ in range(2)]
    print(json.dumps({"rate": rates[-1], "version": transformers.__version__}))


main()
