"""Attention to nearby tokens, at a cost that is in proportion to their number and not to a sequence's length."""

from __future__ import annotations

import torch
from torch import Tensor

from attention import attend_in_rows
from transfer import to_device

# Smaller blocks waste fewer scores, and larger ones make better use of a matrix product.
SMALLEST_BLOCK = 16
LARGEST_BLOCK = 64


class Bands:
    """All the tokens end to end, in blocks. A block is given the keys within `reach` of it, and a mask for the rest."""

    def __init__(self, lengths: Tensor, reach: int, device: torch.device) -> None:
        tokens = int(lengths.sum())
        block = min(max(reach, SMALLEST_BLOCK), LARGEST_BLOCK)
        owners = to_device(torch.repeat_interleave(lengths), device)
        starts = torch.arange(0, tokens, block, device=device)[:, None]
        # The last block is filled with copies of the last token.
        queries = (starts + torch.arange(block, device=device)).clamp(max=tokens - 1)
        wanted = starts + torch.arange(-reach, block + reach, device=device)
        keys = wanted.clamp(0, tokens - 1)
        is_near = (queries[:, :, None] - wanted[:, None, :]).abs() <= reach
        is_together = owners[queries][:, :, None] == owners[keys][:, None, :]
        self.mask = (is_near & is_together & (keys == wanted)[:, None, :])[:, None]
        self.queries = queries.flatten()
        self.keys = keys.flatten()

    def attend(self, queries: Tensor, keys: Tensor, values: Tensor, rate: float) -> Tensor:
        tokens = len(queries)
        if tokens < len(self.queries):
            queries = queries.index_select(0, self.queries)
        operands = [queries, keys.index_select(0, self.keys), values.index_select(0, self.keys)]
        return attend_in_rows(operands, len(self.mask), self.mask, rate)[:tokens]
