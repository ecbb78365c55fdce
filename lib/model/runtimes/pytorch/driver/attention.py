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

from dropout import draws_by_hand, dropout
from transfer import to_device

# A sequence shares a bucket with others that are at most this many times as long.
BUCKET_SPREAD = 1.4


class Sequences(Protocol):
    def attend(self, queries: Tensor, keys: Tensor, values: Tensor, rate: float) -> Tensor: ...


def attend_in_rows(operands: list[Tensor], rows: int, mask: Tensor | None, rate: float) -> Tensor:
    queries, keys, values = (operand.view(rows, -1, *operand.shape[1:]).transpose(1, 2) for operand in operands)
    if rate > 0 and draws_by_hand(queries):
        # No fused kernel for a CPU has dropout.
        scores = (queries * queries.shape[-1] ** -0.5) @ keys.mT
        weights = (scores if mask is None else scores.masked_fill_(~mask, -torch.inf)).softmax(-1)
        attended = dropout(weights, rate) @ values
    else:
        attended = scaled_dot_product_attention(queries, keys, values, attn_mask=mask, dropout_p=rate)
    return attended.transpose(1, 2).reshape(operands[0].shape)


class Rows:
    """Rows of one length. Without a mask each is a single sequence, and the flash kernel applies."""

    def __init__(self, rows: int, mask: Tensor | None = None) -> None:
        self.rows = rows
        self.mask = mask

    def attend(self, queries: Tensor, keys: Tensor, values: Tensor, rate: float) -> Tensor:
        return attend_in_rows([queries, keys, values], self.rows, self.mask, rate)


class Padded:
    """Sequences laid end to end, which are padded for attention alone. Each bucket of them has a length of its own."""

    def __init__(self, lengths: Tensor, device: torch.device, buckets: list[Tensor] | None = None) -> None:
        starts = lengths.cumsum(0) - lengths
        sources, masks = [], []
        for bucket in buckets or [torch.arange(len(lengths))]:
            columns = torch.arange(int(lengths[bucket].max()))
            masks.append(columns < lengths[bucket, None])
            sources.append(torch.where(masks[-1], starts[bucket, None] + columns, 0).flatten())
        all_sources = torch.cat(sources)
        filled = torch.cat([mask.flatten() for mask in masks]).nonzero().flatten()
        self.sources = to_device(all_sources, device)
        self.slots = to_device(torch.empty_like(filled).index_copy_(0, all_sources[filled], filled), device)
        self.masks = [to_device(mask[:, None, None, :], device) for mask in masks]

    def attend(self, queries: Tensor, keys: Tensor, values: Tensor, rate: float) -> Tensor:
        sizes = [mask.numel() for mask in self.masks]
        padded = [operand.index_select(0, self.sources).split(sizes) for operand in (queries, keys, values)]
        attended = [attend_in_rows(operands, len(mask), mask, rate) for mask, *operands in zip(self.masks, *padded)]
        return torch.cat(attended).index_select(0, self.slots)


class Jagged:
    """Sequences laid end to end, for the flash kernel that takes their offsets and needs neither padding nor a mask."""

    def __init__(self, lengths: Tensor, device: torch.device) -> None:
        self.offsets = to_device(torch.cat([lengths.new_zeros(1), lengths.cumsum(0)]), device)
        # Without these two, PyTorch would wait for the device in order to find them.
        self.shortest = int(lengths.min())
        self.longest = int(lengths.max())

    # The compiler would start again for each new pair of lengths.
    @torch.compiler.disable
    def attend(self, queries: Tensor, keys: Tensor, values: Tensor, rate: float) -> Tensor:
        queries, keys, values = (
            torch.nested.nested_tensor_from_jagged(
                operand, self.offsets, min_seqlen=self.shortest, max_seqlen=self.longest
            ).transpose(1, 2)
            for operand in (queries, keys, values)
        )
        return scaled_dot_product_attention(queries, keys, values, dropout_p=rate).transpose(1, 2).values()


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


def buckets_by_length(lengths: Tensor) -> list[Tensor]:
    buckets: list[list[int]] = []
    shortest = torch.inf
    for index, length in sorted(enumerate(lengths.tolist()), key=lambda pair: -pair[1]):
        if length < shortest:
            buckets.append([])
            shortest = length / BUCKET_SPREAD
        buckets[-1].append(index)
    return [torch.tensor(bucket) for bucket in buckets]


def lengths_of(segments: Tensor) -> Tensor:
    is_first = torch.ones_like(segments, dtype=torch.bool)
    is_first[..., 1:] = segments[..., 1:] != segments[..., :-1]
    return is_first.flatten().nonzero().flatten().diff(append=torch.tensor([segments.numel()]))


def sequences_of(segments: Tensor, device: torch.device, may_be_jagged: bool, is_compiled: bool) -> Sequences:
    """`segments` is still on the host, where reading it costs the device nothing."""
    lengths = lengths_of(segments)
    if lengths.min() == lengths.max():
        return Rows(len(lengths))
    # A CPU pays for each padded score, a GPU for each call, and the compiler for each number of buckets.
    if device.type == "cpu" and not is_compiled:
        return Padded(lengths, device, buckets_by_length(lengths))
    if segments.dim() == 2:
        on_device = to_device(segments, device)
        return Rows(len(segments), on_device[:, None, :, None] == on_device[:, None, None, :])
    return Jagged(lengths, device) if may_be_jagged else Padded(lengths, device)
