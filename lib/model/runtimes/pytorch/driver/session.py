"""A program on one device: its weights, its graphs and its optimiser."""

from __future__ import annotations

import torch
from torch import Tensor

from channel import Json
from graph import Graph
from optimiser import Adam, RowTable
from ranks import Rank
from transfer import LossQueue, from_bytes, to_bytes


class Session:
    def __init__(self, program: Json, rank: Rank, compiles: bool) -> None:
        specs: Json = program["weights"]
        is_bf16 = program.get("precision") == "bf16"
        self._rank = rank
        self._weights = {name: torch.empty(spec["shape"], device=rank.device) for name, spec in specs.items()}
        self._tables = {name: RowTable(self._weights[name]) for name in specs if specs[name].get("update") == "rows"}
        if self._tables and rank.count > 1:
            raise ValueError("a table that is updated by rows cannot be shared among devices")
        self._graphs = {
            name: Graph(graph, rank.device, is_bf16, compiles and graph["trains"])
            for name, graph in program["graphs"].items()
        }
        self._slots = {"weight": self._weights}
        if program["trained"]:
            self._adam = Adam(program, self._weights, self._tables)
            self._slots.update(mean=self._adam.means, variance=self._adam.variances)
        self._loss = torch.zeros((), device=rank.device)
        self.losses = LossQueue()

    @torch.no_grad()
    def write(self, slot: str, names: list[str], arrays: list[bytearray]) -> None:
        """Only the first rank is sent the values."""
        for index, name in enumerate(names):
            tensor = self._slots[slot][name]
            if arrays:
                tensor.copy_(from_bytes(arrays[index]).view(tensor.shape))
            self._rank.share(tensor.detach())
        arrays.clear()

    def read(self, slot: str, names: list[str]) -> list[bytearray]:
        return [to_bytes(self._slots[slot][name]) for name in names]

    @torch.no_grad()
    def forward(self, graph: str, arrays: list[bytearray]) -> list[bytearray]:
        return [to_bytes(output) for output in self._graphs[graph].run(arrays, self._weights, self._tables)]

    def backward(self, graph: str, arrays: list[bytearray], seed: list[int]) -> None:
        # The CPU's generator reads only the lower half.
        torch.manual_seed(seed[1] << 32 | seed[0] & 0xFFFFFFFF)
        (loss,) = self._graphs[graph].run(arrays, self._weights, self._tables)
        torch.autograd.backward(loss)
        self._loss = self._loss + loss.detach()

    def update(self, step: int, rate: float) -> None:
        weights = self._adam.dense
        *gradients, loss = self._rank.sum_over_ranks([*map(gradient_of, weights), self._loss])
        for weight, gradient in zip(weights, gradients):
            weight.grad = gradient
        self._adam.update(step, rate)
        self.losses.put(loss.clone())
        self._loss = torch.zeros_like(self._loss)


def gradient_of(weight: Tensor) -> Tensor:
    """A rank that had no part of the batch adds nothing to the sum."""
    return torch.zeros_like(weight) if weight.grad is None else weight.grad
