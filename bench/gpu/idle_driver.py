"""Stands in for the PyTorch driver, whose folder is its argument. It receives every batch, and computes nothing."""

import importlib
import sys

sys.path.insert(0, sys.argv[1])
channel = importlib.import_module("channel").Channel()

for greeting in ({"kind": "cpu", "version": "none"}, {"ranks": 1}):
    channel.receive()
    channel.send(greeting)

weights: list[bytearray] = []
while True:
    request, arrays = channel.receive()
    if request["command"] == "write":
        weights = arrays
    channel.send({"losses": ["1"] if "update" in request else []}, weights if request["command"] == "read" else [])
