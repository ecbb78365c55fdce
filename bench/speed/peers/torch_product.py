"""The ceiling for training: large matrix products alone."""

import sys
from pathlib import Path

import torch

sys.path.append(str(Path(__file__).parent))
from torch_section import device, job, time_section

SIDE, REPEATS = 2048, 20
matrix = torch.randn(SIDE, SIDE, device=device, dtype={"fp32": torch.float32, "bf16": torch.bfloat16}[job["precision"]])


def multiply():
    for _ in range(REPEATS):
        product = matrix @ matrix
    product[0, 0].item()
    return {"operations": 2 * SIDE**3 * REPEATS}


multiply()
time_section(multiply)
