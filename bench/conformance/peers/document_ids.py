"""Encodes the text of each row of tokens with Hugging Face tokenizers, and names the rows whose ids differ."""

import json
import sys
from pathlib import Path

import pyarrow.parquet
from tokenizers import Tokenizer

ROWS_AT_ONCE = 256


def compare(folder: Path, tokenizer: Tokenizer) -> dict[str, object]:
    documents = tokens = 0
    different: list[str] = []
    for shard in sorted(folder.glob("*.parquet")):
        for batch in pyarrow.parquet.ParquetFile(shard).iter_batches(ROWS_AT_ONCE):
            rows = batch.to_pylist()
            encodings = tokenizer.encode_batch_fast([row["text"] for row in rows], add_special_tokens=False)
            different += [row["id"] for row, encoding in zip(rows, encodings) if row["ids"] != encoding.ids]
            documents += len(rows)
            tokens += sum(map(len, encodings))
    if documents == 0:
        sys.exit(f"{folder} has no rows to compare")
    return {"documents": documents, "tokens": tokens, "different": different}


def main() -> None:
    job = json.load(sys.stdin)
    tokenizer = Tokenizer.from_file(job["tokenizer"])
    tokenizer.no_truncation()
    tokenizer.no_padding()
    # Text that spells a special token stays text, as it does in affinage.
    tokenizer.encode_special_tokens = True
    print(json.dumps(compare(Path(job["folder"]), tokenizer)))


main()
