"""Turns a recorded graph into a function, which autograd differentiates and `torch.compile` can take whole."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, fx

from attention import Sequences, has_jagged_kernel, lengths_of, sequences_of
from channel import Json
from local_attention import Bands
from operations import OPERATIONS, SOURCES
from optimiser import RowTable
from transfer import from_bytes, to_device


def layout_of(attention: Json, nodes: list[Json]) -> tuple[str, int | None]:
    """Layers with the same segments and the same reach share the layout of their sequences."""
    return nodes[attention["inputs"][-1]]["attributes"]["name"], attention["attributes"].get("reach")


def build(recorded: Json, device: torch.device) -> fx.GraphModule:
    graph = fx.Graph()
    inputs, sequences, weights, tables = map(graph.placeholder, ("inputs", "sequences", "weights", "tables"))
    nodes = recorded["nodes"]
    values: list[Any] = []
    root = torch.nn.Module()
    chunked: dict[fx.Node, fx.Node] = {}

    def entry(mapping: fx.Node, node: Json) -> fx.Node:
        return graph.call_function(operator.getitem, (mapping, node["attributes"]["name"]))

    for node in nodes:
        op, attributes = node["op"], node["attributes"]
        operands = [values[index] for index in node["inputs"]]
        if op in ("input", "weight"):
            values.append(entry(inputs if op == "input" else weights, node))
        elif op == "scalar":
            values.append(attributes["value"])
        elif op == "constant":
            name = f"constant_{len(values)}"
            constant = torch.tensor(attributes["values"], dtype=torch.float32, device=device)
            root.register_buffer(name, constant.view(attributes["shape"]))
            values.append(graph.get_attr(name))
        elif op == "chunk":
            # One call for all the parts has one gradient, where each slice would have its own, mostly of zeros.
            if operands[0] not in chunked:
                chunked[operands[0]] = graph.call_method("chunk", (operands[0], attributes["count"]))
            values.append(graph.call_function(operator.getitem, (chunked[operands[0]], attributes["index"])))
        elif op == "attention":
            layout = graph.call_function(operator.getitem, (sequences, layout_of(node, nodes)))
            settings = {"heads": attributes["heads"], "dropout": attributes["dropout"]}
            values.append(graph.call_function(OPERATIONS[op], (*operands[:-1], layout), settings))
        elif op == "lookUpRows":
            values.append(graph.call_method("look_up", (entry(tables, node), *operands)))
        elif op in SOURCES:
            values.append(graph.call_function(SOURCES[op], (str(device),), attributes))
        else:
            values.append(graph.call_function(OPERATIONS[op], tuple(operands), attributes))
    graph.output([values[index] for index in recorded["outputs"].values()])
    return fx.GraphModule(root, graph)


class Graph:
    def __init__(self, recorded: Json, device: torch.device, is_bf16: bool, is_compiled: bool) -> None:
        nodes = recorded["nodes"]
        self._inputs: Json = recorded["inputs"]
        self._layouts = {layout_of(node, nodes) for node in nodes if node["op"] == "attention"}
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
            for segments, reach in self._layouts:
                if segments == name:
                    sequences[name, reach] = self._lay_out(on_host, reach)
            on_device = to_device(on_host, self._device)
            inputs[name] = on_device.long() if spec["type"] == "int32" else on_device
        with torch.autocast(self._device.type, torch.bfloat16, enabled=self._is_bf16):
            return self._function(inputs, sequences, weights, tables)

    def _lay_out(self, segments: Tensor, reach: int | None) -> Sequences:
        if reach is not None and (lengths := lengths_of(segments)).max() > reach + 1:
            return Bands(lengths, reach, self._device)
        return sequences_of(segments, self._device, self._may_be_jagged, self._is_compiled)
