"""One process of a run: its device, and its link to the others."""

from __future__ import annotations

import os
import socket
import sys
from datetime import timedelta

import torch
import torch.distributed as dist

from channel import Json, RefusalError

JOIN_TIME = timedelta(minutes=5)
# The others wait in a collective while the first rank writes a checkpoint or compiles.
COLLECTIVE_TIME = timedelta(minutes=60)


def choose_device(kind: str, index: int, count: int) -> torch.device:
    if kind == "auto":
        has_mps = count == 1 and torch.backends.mps.is_available()
        kind = "cuda" if torch.cuda.is_available() else "mps" if has_mps else "cpu"
    if kind == "cpu":
        return torch.device("cpu")
    found = torch.cuda.device_count() if kind == "cuda" else int(torch.backends.mps.is_available())
    if found == 0:
        is_built = torch.backends.cuda.is_built() if kind == "cuda" else torch.backends.mps.is_built()
        cause = f"finds no such GPU on {socket.gethostname()}" if is_built else f"was built without {kind.upper()}"
        advice = "Use device: cpu"
        if kind == "cuda" and not is_built:
            advice += ', or run "affinage setup --runtime pytorch --device cuda"'
        raise RefusalError(f"device is {kind}, but PyTorch {torch.__version__} {cause}. {advice}")
    if count > found:
        raise RefusalError(f"devices is {count}, but PyTorch finds only {found} on {socket.gethostname()}")
    if kind == "mps":
        return torch.device("mps")
    torch.cuda.set_device(index)
    return torch.device("cuda", index)


class Rank:
    def __init__(self, options: Json) -> None:
        self.index: int = options["rank"]
        self.count: int = options["devices"] * options["nodes"]
        self.device = choose_device(options["device"], self.index % options["devices"], options["devices"])
        torch.set_num_threads(options["threads"])
        if options["nodes"] == 1:
            for variable in ("GLOO_SOCKET_IFNAME", "NCCL_SOCKET_IFNAME"):
                os.environ[variable] = "lo0" if sys.platform == "darwin" else "lo"
        self._listener: socket.socket | None = None
        if self.index == 0 and self.count > 1:
            # Left to itself, PyTorch's store listens on every interface.
            self._listener = socket.create_server(("127.0.0.1" if options["nodes"] == 1 else "", 0))

    def describe(self) -> Json:
        facts: Json = {"kind": self.device.type, "version": torch.__version__}
        if self.device.type == "cuda":
            facts["name"] = torch.cuda.get_device_name(self.device)
            facts["memory"] = torch.cuda.mem_get_info(self.device)[0]
        if self._listener:
            facts["port"] = self._listener.getsockname()[1]
        return facts

    def join(self, host: str, port: int) -> int:
        """Meets the other ranks, and counts those that came."""
        if self.count == 1:
            return 1
        listener = self._listener.detach() if self._listener else None
        store = dist.TCPStore(host, port, self.count, self.index == 0, JOIN_TIME, master_listen_fd=listener)
        backend = "nccl" if self.device.type == "cuda" else "gloo"
        dist.init_process_group(backend, store=store, rank=self.index, world_size=self.count, timeout=COLLECTIVE_TIME)
        present = torch.ones(1, device=self.device)
        dist.all_reduce(present)
        return int(present.item())

    def share(self, tensor: torch.Tensor) -> None:
        """Gives every rank the values of the first."""
        if self.count > 1:
            dist.broadcast(tensor, src=0)

    def sum_over_ranks(self, tensors: list[torch.Tensor]) -> list[torch.Tensor]:
        """Makes one exchange for all the tensors."""
        if self.count == 1:
            return tensors
        flat = torch.cat([tensor.reshape(-1) for tensor in tensors])
        dist.all_reduce(flat)
        parts = torch.split(flat, [tensor.numel() for tensor in tensors])
        return [part.view(tensor.shape) for part, tensor in zip(parts, tensors)]
