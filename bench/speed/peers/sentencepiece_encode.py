"""Times SentencePiece on all the lines in one call, which stays in C++ and makes no Python integers."""

import json
import sys
import time
from pathlib import Path

import numpy  # noqa: F401. Loaded before the clock starts.
import sentencepiece

job = json.load(sys.stdin)
model = sentencepiece.SentencePieceProcessor(model_file=job["model"])
lines = Path(job["lines"]).read_bytes().split(b"\n")[:-1]

started, used = time.perf_counter(), time.process_time()
ids = model.encode(lines, return_type="numpy", num_threads=1)
timing = {"wallSeconds": time.perf_counter() - started, "cpuSeconds": time.process_time() - used}
print(json.dumps({"work": {"tokens": sum(map(len, ids))}, **timing}))
