"""Turns PyTorch's pickled weights into safetensors, without running any code that the file names."""

from __future__ import annotations

import json
import re
import struct
from pathlib import Path

import torch
from torch import Tensor

from channel import Json, RefusalError
from transfer import to_bytes


def load_tensors(path: str) -> dict[str, Tensor]:
    try:
        # An open file keeps PyTorch from guessing the format by the name.
        with Path(path).open("rb") as file:
            loaded = torch.load(file, map_location="cpu", weights_only=True)
    except MemoryError:
        raise
    except Exception as error:
        # PyTorch's own message goes on to advise loading the file unsafely.
        code = re.search(r"GLOBAL (\S+)", str(error))
        cause = f"it would run {code[1]}" if code else "it is damaged, or is no file of weights"
        raise RefusalError(f"PyTorch's safe loader refuses it: {cause}") from error
    if not isinstance(loaded, dict):
        raise RefusalError("it does not hold tensors by name")
    return {
        str(name): value
        for name, value in loaded.items()
        if isinstance(value, Tensor) and value.is_floating_point() and value.numel() > 0
    }


def write_safetensors(tensors: dict[str, Tensor], path: str) -> None:
    header: Json = {}
    end = 0
    for name, tensor in tensors.items():
        start, end = end, end + tensor.numel() * torch.float32.itemsize
        header[name] = {"dtype": "F32", "shape": list(tensor.shape), "data_offsets": [start, end]}
    text = json.dumps(header).encode()
    with Path(path).open("wb") as file:
        file.write(struct.pack("<Q", len(text)) + text)
        for tensor in tensors.values():
            file.write(to_bytes(tensor))
