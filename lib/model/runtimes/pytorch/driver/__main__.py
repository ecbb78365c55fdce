"""Runs recorded graphs in PyTorch, for one device. It knows operations and an optimiser, and no model."""

from __future__ import annotations

import os
import re
import signal
import sys
import traceback

from channel import Channel, RefusalError

OLDEST_PYTORCH = (2, 6)


def check_pytorch() -> None:
    advice = 'Install one there, or unset AFFINAGE_PYTHON and run "affinage setup --runtime pytorch"'
    try:
        import torch
    except (ImportError, OSError) as error:
        raise RefusalError(f"{sys.executable} has no PyTorch that loads ({error}). {advice}") from error
    if tuple(int(part) for part in re.findall(r"\d+", torch.__version__)[:2]) < OLDEST_PYTORCH:
        oldest = ".".join(map(str, OLDEST_PYTORCH))
        found = f"{sys.executable} has PyTorch {torch.__version__}"
        raise RefusalError(f"{found}, and affinage needs {oldest} or later. {advice}")


def main() -> None:
    # The trainer decides when to stop, and needs this process to write its last checkpoint.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    channel = Channel()
    try:
        check_pytorch()
        from server import serve

        serve(channel)
    except RefusalError as refusal:
        channel.send({"refusal": str(refusal), "isMemory": refusal.is_memory})
    except Exception:
        traceback.print_exc()
    # An orderly exit would wait for the other ranks.
    os._exit(1)


main()
