"""Answers the trainer's requests, in order."""

from __future__ import annotations

import re

import torch

from channel import Channel, Json, RefusalError
from ranks import Rank
from session import Session
from unpickle import load_tensors, write_safetensors

OUT_OF_MEMORY = re.compile(r"out of memory|can't allocate memory|CUBLAS_STATUS_ALLOC_FAILED")


def answer(session: Session, request: Json, arrays: list[bytearray]) -> tuple[Json, list[bytearray]]:
    command = request["command"]
    if command == "write":
        session.write(request["slot"], request["names"], arrays)
        return {}, []
    if command == "read":
        return {}, session.read(request["slot"], request["names"])
    if command == "forward":
        return {}, session.forward(request["graph"], arrays)
    if command == "backward":
        if "seed" in request:
            session.backward(request["graph"], arrays, request["seed"])
        if "update" in request:
            session.update(request["update"]["step"], request["update"]["rate"])
    elif command != "synchronise":
        raise ValueError(f"there is no command {command}")
    # JSON has no number for a loss that is not finite.
    return {"losses": [str(loss) for loss in session.losses.take(wait=command == "synchronise")]}, []


def serve(channel: Channel) -> None:
    options, _ = channel.receive()
    while "unpickle" in options:
        for file in options["unpickle"]:
            write_safetensors(load_tensors(file["from"]), file["to"])
        channel.send({})
        options, _ = channel.receive()
    rank = Rank(options)
    channel.send(rank.describe())
    meeting, _ = channel.receive()
    channel.send({"ranks": rank.join(meeting["host"], meeting["port"])})
    session: Session | None = None
    while True:
        request, arrays = channel.receive()
        try:
            if session is None or request["command"] == "load":
                # The old weights must be freed before the new ones are made.
                session = None
                session = Session(request["program"], rank, options["compile"])
                channel.send({})
            else:
                channel.send(*answer(session, request, arrays))
        except RuntimeError as error:
            if isinstance(error, torch.OutOfMemoryError) or OUT_OF_MEMORY.search(str(error)):
                raise RefusalError(str(error).splitlines()[0], is_memory=True) from error
            raise
