"""Times Hugging Face tokenizers by its fastest call, which works out no offsets and makes no Python integers."""

import json
import os
import sys
import time
from pathlib import Path

from tokenizers import Tokenizer

DOCUMENTS_AT_ONCE = 64


def count_tokens(tokenizer: Tokenizer, texts: list[str]) -> int:
    batches = (texts[start : start + DOCUMENTS_AT_ONCE] for start in range(0, len(texts), DOCUMENTS_AT_ONCE))
    return sum(sum(map(len, tokenizer.encode_batch_fast(batch, add_special_tokens=False))) for batch in batches)


def main() -> None:
    os.environ["TOKENIZERS_PARALLELISM"] = "false"
    job = json.load(sys.stdin)
    tokenizer = Tokenizer.from_file(job["tokenizer"])
    tokenizer.encode_special_tokens = True
    texts = json.loads(Path(job["texts"]).read_bytes())

    started, used = time.perf_counter(), time.process_time()
    tokens = count_tokens(tokenizer, texts)
    timing = {"wallSeconds": time.perf_counter() - started, "cpuSeconds": time.process_time() - used}
    print(json.dumps({"work": {"tokens": tokens}, **timing}))


main()
