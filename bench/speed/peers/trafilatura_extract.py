"""trafilatura with its defaults, from Parquet to Parquet; or its calls alone, on every other page after the rest."""

import json
import sys
import time
from typing import Any

import pyarrow.dataset
import pyarrow.parquet
import trafilatura


def work_of(texts: list[str]) -> dict[str, int]:
    return {"pages": len(texts), "bytes": sum(len(text.encode()) for text in texts)}


def extract_all(pages: list[str]) -> list[str]:
    return [trafilatura.extract(html) or "" for html in pages]


job: dict[str, Any] = json.load(sys.stdin)
table = pyarrow.dataset.dataset(job["shards"]).to_table()
pages = table["html"].to_pylist()
if "folder" in job:
    texts = extract_all(pages)
    documents = table.drop_columns("html").append_column("text", [texts])
    pyarrow.parquet.write_table(documents, f"{job['folder']}/documents.parquet")
    print(json.dumps({"work": work_of(texts)}))
else:
    extract_all(pages[::2])
    started, used = time.perf_counter(), time.process_time()
    work = work_of(extract_all(pages[1::2]))
    wall, cpu = time.perf_counter() - started, time.process_time() - used
    print(json.dumps({"work": work, "wallSeconds": wall, "cpuSeconds": cpu}))
