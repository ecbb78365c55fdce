"""Turns a recorded graph into a function, which autograd differentiates and `torch.compile` can take whole."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, fx

from attention import has_jagged_kernel, sequences_of
from channel import Json
from operations import OPERATIONS, SOURCES
from optimiser import RowTable
from transfer import from_bytes, to_device


def build(recorded: Json, device: torch.device) -> fx.GraphModule:
    graph = fx.Graph()
    inputs, sequences, weights, tables = map(graph.placeholder, ("inputs", "sequences", "weights", "tables"))
    nodes = recorded["nodes"]
    values: list[Any] = []

    def entry(mapping: fx.Node, node: Json) -> fx.Node:
        return graph.call_function(operator.getitem, (mapping, node["attributes"]["name"]))

    for node in nodes:
        op, attributes = node["op"], node["attributes"]
        operands = [values[index] for index in node["inputs"]]
        if op in ("input", "weight"):
            values.append(entry(inputs if op == "input" else weights, node))
        elif op == "scalar":
            values.append(attributes["value"])
        elif op == "lookUpRows":
            values.append(graph.call_method("look_up", (entry(tables, node), *operands)))
        elif op in SOURCES:
            values.append(graph.call_function(SOURCES[op], (str(device),), attributes))
        else:
            if op == "attention":
                operands[-1] = entry(sequences, nodes[node["inputs"][-1]])
            values.append(graph.call_function(OPERATIONS[op], tuple(operands), attributes))
    graph.output([values[index] for index in recorded["outputs"].values()])
    return fx.GraphModule(torch.nn.Module(), graph)


class Graph:
    def __init__(self, recorded: Json, device: torch.device, is_bf16: bool, is_compiled: bool) -> None:
        nodes = recorded["nodes"]
        self._inputs: Json = recorded["inputs"]
        self._segments = {
            nodes[node["inputs"][-1]]["attributes"]["name"] for node in nodes if node["op"] == "attention"
        }
        self._device = device
        self._is_bf16 = is_bf16
        self._is_compiled = is_compiled
        self._may_be_jagged = is_bf16 and has_jagged_kernel(device)
        self._function: Callable[..., list[Tensor]] = build(recorded, device)
        if is_compiled:
            self._function = torch.compile(self._function)

    def run(self, arrays: list[bytearray], weights: dict[str, Tensor], tables: dict[str, RowTable]) -> list[Tensor]:
        inputs, sequences = {}, {}
        for (name, spec), array in zip(self._inputs.items(), arrays):
            on_host = from_bytes(array, spec["type"]).view(spec["shape"])
            if name in self._segments:
                sequences[name] = sequences_of(on_host, self._device, self._may_be_jagged, self._is_compiled)
            on_device = to_device(on_host, self._device)
            inputs[name] = on_device.long() if spec["type"] == "int32" else on_device
        with torch.autocast(self._device.type, torch.bfloat16, enabled=self._is_bf16):
            return self._function(inputs, sequences, weights, tables)
