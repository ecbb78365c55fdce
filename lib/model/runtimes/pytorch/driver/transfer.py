"""Moves values between the trainer's bytes and a device, without making the host wait for it."""

from __future__ import annotations

from collections import deque

import torch

TYPES = {"float32": torch.float32, "int32": torch.int32}


def from_bytes(array: bytearray, value_type: str = "float32") -> torch.Tensor:
    return torch.frombuffer(array, dtype=TYPES[value_type])


def to_bytes(tensor: torch.Tensor) -> bytearray:
    array = bytearray(tensor.numel() * torch.float32.itemsize)
    from_bytes(array).view(tensor.shape).copy_(tensor.detach())
    return array


def to_device(tensor: torch.Tensor, device: torch.device) -> torch.Tensor:
    if device.type == "cuda":
        return tensor.pin_memory().to(device, non_blocking=True)
    return tensor.to(device)


class LossQueue:
    """The losses of past updates, each of which is read only once the device has reached it."""

    def __init__(self) -> None:
        self._waiting: deque[tuple[torch.Tensor, torch.cuda.Event | None]] = deque()

    def put(self, loss: torch.Tensor) -> None:
        if not loss.is_cuda:
            self._waiting.append((loss, None))
            return
        copy = loss.to("cpu", non_blocking=True)
        copied = torch.cuda.Event()
        copied.record()
        self._waiting.append((copy, copied))

    def take(self, wait: bool) -> list[float]:
        losses = []
        while self._waiting:
            loss, copied = self._waiting[0]
            if copied is not None:
                if not wait and not copied.query():
                    break
                copied.synchronize()
            losses.append(loss.item())
            self._waiting.popleft()
        return losses
