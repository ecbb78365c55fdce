"""Fused attention over sequences that share a batch and must not see one another.

Every function here takes queries, keys and values as [tokens, heads, width], and returns that shape.
"""

from __future__ import annotations

import functools
import sys
from typing import Protocol

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention
from transfer import to_device


class Sequences(Protocol):
    def attend(self, queries: Tensor, keys: Tensor, values: Tensor, dropout: float) -> Tensor: ...


def attend_in_rows(operands: list[Tensor], rows: int, mask: Tensor | None, dropout: float) -> Tensor:
    queries, keys, values = (operand.view(rows, -1, *operand.shape[1:]).transpose(1, 2) for operand in operands)
    attended = scaled_dot_product_attention(queries, keys, values, attn_mask=mask, dropout_p=dropout)
    return attended.transpose(1, 2).reshape(operands[0].shape)


class Rows:
    """Rows of one length. Without a mask each is a single sequence, and the flash kernel applies."""

    def __init__(self, rows: int, mask: Tensor | None = None) -> None:
        self.rows = rows
        self.mask = mask

    def attend(self, queries: Tensor, keys: Tensor, values: Tensor, dropout: float) -> Tensor:
        return attend_in_rows([queries, keys, values], self.rows, self.mask, dropout)


class Padded:
    """Sequences laid end to end, which are padded for attention alone."""

    def __init__(self, lengths: Tensor, device: torch.device) -> None:
        columns = torch.arange(int(lengths.max()))
        is_token = columns < lengths[:, None]
        starts = lengths.cumsum(0) - lengths
        self.sources = to_device(torch.where(is_token, starts[:, None] + columns, 0).flatten(), device)
        self.slots = to_device(is_token.flatten().nonzero().flatten(), device)
        self.mask = to_device(is_token[:, None, None, :], device)

    def attend(self, queries: Tensor, keys: Tensor, values: Tensor, dropout: float) -> Tensor:
        padded = [operand.index_select(0, self.sources) for operand in (queries, keys, values)]
        return attend_in_rows(padded, self.mask.shape[0], self.mask, dropout).index_select(0, self.slots)


class Jagged:
    """Sequences laid end to end, for the flash kernel that takes their offsets and needs neither padding nor a mask."""

    def __init__(self, lengths: Tensor, device: torch.device) -> None:
        self.offsets = to_device(torch.cat([lengths.new_zeros(1), lengths.cumsum(0)]), device)
        # Without these two, PyTorch would wait for the device in order to find them.
        self.shortest = int(lengths.min())
        self.longest = int(lengths.max())

    # The compiler would start again for each new pair of lengths.
    @torch.compiler.disable
    def attend(self, queries: Tensor, keys: Tensor, values: Tensor, dropout: float) -> Tensor:
        queries, keys, values = (
            torch.nested.nested_tensor_from_jagged(
                operand, self.offsets, min_seqlen=self.shortest, max_seqlen=self.longest
            ).transpose(1, 2)
            for operand in (queries, keys, values)
        )
        return scaled_dot_product_attention(queries, keys, values, dropout_p=dropout).transpose(1, 2).values()


@functools.cache
def has_jagged_kernel(device: torch.device) -> bool:
    """That kernel depends on the GPU and on PyTorch's build, so it is tried once against the masked one."""
    if device.type != "cuda" or torch.cuda.get_device_capability(device)[0] < 8:
        return False
    lengths = torch.tensor([37, 5, 64])
    draws = torch.randn(3, int(lengths.sum()), 2, 64, generator=torch.Generator().manual_seed(0))
    results = []
    try:
        for layout in (Padded, Jagged):
            operands = [draw.to(device, torch.bfloat16).requires_grad_() for draw in draws]
            queries, keys, values = operands
            attended = layout(lengths, device).attend(queries, keys, values, 0.0)
            results.append(torch.cat([attended, *torch.autograd.grad(attended.sum(), operands)]).float())
    except (RuntimeError, ValueError, TypeError) as error:
        print(f"attention will be masked, since the kernel for packed sequences fails: {error}", file=sys.stderr)
        return False
    return torch.allclose(results[0], results[1], rtol=0.05, atol=0.1)


def sequences_of(segments: Tensor, device: torch.device, may_be_jagged: bool) -> Sequences:
    """`segments` is still on the host, where reading it costs the device nothing."""
    if segments.dim() == 2:
        on_device = to_device(segments, device)
        return Rows(len(segments), on_device[:, None, :, None] == on_device[:, None, None, :])
    lengths = torch.unique_consecutive(segments, return_counts=True)[1]
    if lengths.min() == lengths.max():
        return Rows(len(lengths))
    return Jagged(lengths, device) if may_be_jagged else Padded(lengths, device)
