"""Dropout, whose masks follow from the seed that the trainer sends with each micro-batch."""

from __future__ import annotations

import torch
from torch import Tensor
from torch.nn import functional

DRAWS_IN_A_WORD = 4
DRAW_VALUES = 2**16


def draws_by_hand(tensor: Tensor) -> bool:
    """On a CPU PyTorch draws one number at a time for each value, which takes an eighth of a step."""
    return tensor.device.type == "cpu" and not torch.compiler.is_compiling()


def dropout(values: Tensor, rate: float) -> Tensor:
    if not draws_by_hand(values):
        return functional.dropout(values, rate)
    words = torch.empty(-(-values.numel() // DRAWS_IN_A_WORD), dtype=torch.int64).random_(-(2**63), None)
    draws = words.view(torch.int16)[: values.numel()].view(values.shape)
    dropped = min(round(rate * DRAW_VALUES), DRAW_VALUES - 1)
    # Comparing into floats spares a pass that would convert the booleans.
    is_kept = torch.ge(draws, dropped - DRAW_VALUES // 2, out=torch.empty(values.shape))
    return values * is_kept.mul_(DRAW_VALUES / (DRAW_VALUES - dropped))
