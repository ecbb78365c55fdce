"""Each operation of a graph. Its inputs are positional, and its attributes are keywords."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

from attention import Sequences
from dropout import dropout

LSTM_GATES = 4


def gather_rows(table: Tensor, indices: Tensor) -> Tensor:
    rows = functional.embedding(indices, table.reshape(table.shape[0], -1))
    return rows.view(*indices.shape, *table.shape[1:])


def attention(
    queries: Tensor, keys: Tensor, values: Tensor, sequences: Sequences, heads: int, dropout: float
) -> Tensor:
    # Under autocast, a rotation leaves queries and keys wider than the values.
    operands = (operand.to(values.dtype).view(operand.shape[0], heads, -1) for operand in (queries, keys, values))
    queries, keys, values = operands
    return sequences.attend(queries, keys, values, dropout).flatten(1)


def sequence_means(states: Tensor, segments: Tensor) -> Tensor:
    owners, rows = segments.flatten(), states.float()
    sums = rows.new_zeros(len(rows) + 1, rows.shape[1]).index_add(0, owners, rows)
    counts = rows.new_zeros(len(rows) + 1).index_add(0, owners, rows.new_ones(len(rows)))
    return sums.index_select(0, owners) / counts[owners, None]


@functools.cache
def lstm_layer(width: int, units: int) -> torch.nn.LSTM:
    return torch.nn.LSTM(width, units, device="meta")


def lstm(inputs: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    width = inputs.shape[2]
    weights = {
        "weight_ih_l0": weight[:width].T.contiguous(),
        "weight_hh_l0": weight[width:].T.contiguous(),
        "bias_ih_l0": bias,
        "bias_hh_l0": torch.zeros_like(bias),
    }
    states: Tensor = torch.func.functional_call(lstm_layer(width, len(bias) // LSTM_GATES), weights, (inputs,))[0]
    return states


# These take the device as their only input.
SOURCES: dict[str, Callable[..., Tensor]] = {
    "fill": lambda device, shape, value: torch.full(shape, float(value), device=device),
    "range": lambda device, count: torch.arange(count, device=device),
}

OPERATIONS: dict[str, Callable[..., Tensor]] = {
    "reshape": lambda x, shape: x.reshape(shape),
    "transpose": lambda x, axes: x.permute(axes),
    "concat": lambda *parts, axis: torch.cat(parts, axis),
    "slice": lambda x, axis, start, size: x.narrow(axis, start, size),
    "reverse": lambda x, axis: x.flip(axis),
    "gatherRows": gather_rows,
    "toFloat": lambda x: x.float(),
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.truediv,
    "equal": operator.eq,
    "notEqual": operator.ne,
    "greater": operator.gt,
    "atLeast": lambda x, minimum: x.clamp(min=minimum),
    "exp": torch.exp,
    "log": torch.log,
    "cos": torch.cos,
    "sin": torch.sin,
    "tanh": torch.tanh,
    "leakyRelu": lambda x, slope: functional.leaky_relu(x, slope),
    "softmax": lambda x: x.softmax(-1, dtype=torch.float32),
    "sum": lambda x: x.sum(dtype=torch.float32),
    "sumAlong": lambda x, axis: x.sum(axis, keepdim=True),
    "matMul": lambda left, right, transposed: left @ (right.mT if transposed else right),
    "linear": functional.linear,
    "layerNorm": lambda x, gain, bias=None, *, epsilon: functional.layer_norm(x, gain.shape, gain, bias, epsilon),
    "gelu": functional.gelu,
    "attention": attention,
    "sequenceMeans": sequence_means,
    "crossEntropy": lambda logits, labels: functional.cross_entropy(logits, labels, reduction="none"),
    "dropout": dropout,
    "lstm": lstm,
}
