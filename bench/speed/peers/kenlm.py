"""Times KenLM, with its probing tables, on lines of words. Each line is one call into C++."""

import json
import sys
import time
from pathlib import Path

import kenlm

job = json.load(sys.stdin)
model = kenlm.Model(job["model"])
lines = Path(job["lines"]).read_bytes().split(b"\n")[:-1]

started, used = time.perf_counter(), time.process_time()
total = sum(map(model.score, lines))
timing = {"wallSeconds": time.perf_counter() - started, "cpuSeconds": time.process_time() - used}
print(json.dumps({"work": {"logProbability": total}, **timing}))
