"""Runs a command, and writes to descriptor 3 what it used, with the processes that it waited for."""

import json
import os
import sys
import time

started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
used = {
    "wallSeconds": time.perf_counter() - started,
    "cpuSeconds": usage.ru_utime + usage.ru_stime,
    "peakBytes": usage.ru_maxrss * 1024,
}
os.write(3, json.dumps(used).encode())
sys.exit(os.waitstatus_to_exitcode(status))
