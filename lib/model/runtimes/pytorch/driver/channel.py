"""Messages to and from the trainer: a line of JSON, then the raw bytes of the arrays whose sizes it lists."""

from __future__ import annotations

import json
import os
import queue
import threading
from collections.abc import Sequence
from typing import Any

Json = dict[str, Any]

# A site's Python or Slurm's prologue may print lines of its own.
REPLY_MARKER = b"\naffinage-reply "


class RefusalError(Exception):
    """A failure that the user can mend, which needs no traceback."""

    def __init__(self, message: str, is_memory: bool = False) -> None:
        super().__init__(message)
        self.is_memory = is_memory


class Channel:
    def __init__(self) -> None:
        self._output = os.fdopen(os.dup(1), "wb")
        # Whatever a library prints goes to the log.
        os.dup2(2, 1)
        self._requests: queue.SimpleQueue[tuple[Json, list[bytearray]]] = queue.SimpleQueue()
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self) -> None:
        try:
            with open(0, "rb", closefd=False) as source:
                for line in source:
                    request = json.loads(line)
                    arrays = [bytearray(size) for size in request["sizes"]]
                    if any(source.readinto(array) != len(array) for array in arrays):
                        break
                    self._requests.put((request, arrays))
        finally:
            # The trainer has ended or was killed. This also frees a rank that waits for another.
            os._exit(0)

    def receive(self) -> tuple[Json, list[bytearray]]:
        return self._requests.get()

    def send(self, reply: Json, arrays: Sequence[bytearray] = ()) -> None:
        header = json.dumps({**reply, "sizes": [len(array) for array in arrays]})
        # The last line feed makes srun pass the reply on.
        self._output.writelines([REPLY_MARKER, header.encode(), b"\n", *arrays, b"\n"])
        self._output.flush()
