"""What pyarrow, fastText, DuckDB, datasets, Megatron and datatrove find in the files that the columns check made."""

from __future__ import annotations

import datetime
import decimal
import json
import os
import sys
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

Job = dict[str, Any]


def write_every_type(job: Job) -> None:
    moment = datetime.datetime(2023, 1, 5, 8, 0, 0, 123456)
    point = pa.struct([("x", pa.float32()), ("tags", pa.list_(pa.string()))])
    columns = {
        "when": pa.array(["2023-01-05 08:00:00", "007", None]),
        "big": pa.array([2**53 + 1, None, -(2**63)]),
        "unsigned": pa.array([2**64 - 1, 0, None], pa.uint64()),
        "unsigned32": pa.array([2**32 - 1, 0, None], pa.uint32()),
        "tiny": pa.array([-128, None, 127], pa.int8()),
        "half": pa.array([1.5, None, -2.0], pa.float32()).cast(pa.float16()),
        "flag": pa.array([True, None, False]),
        "micros": pa.array([moment, None, moment]),
        "nanos": pa.array([1700000000123456789, None, -1], pa.timestamp("ns", "Europe/Paris")),
        "day": pa.array([moment.date(), None, moment.date()]),
        "time": pa.array([moment.time(), None, moment.time()]),
        "span": pa.array([1, None, 3], pa.duration("ms")),
        "price": pa.array([decimal.Decimal("-1234567890123456789.05"), None, decimal.Decimal("0.10")]),
        "bytes": pa.array([b"\xff", None, b""]),
        "digest": pa.array([b"abcd", None, b"\0\0\0\0"], pa.binary(4)),
        "nothing": pa.nulls(3),
        "matrix": pa.array([[[1, None], [], None], None, []]),
        "point": pa.array([{"x": 0.1, "tags": ["a", None]}, None, {"x": None, "tags": None}], point),
        "points": pa.array([[{"x": 0.5, "tags": []}, None], [], None], pa.list_(point)),
        "counts": pa.array([[("a", 1), ("b", None)], None, []], pa.map_(pa.string(), pa.int64())),
    }
    pq.write_table(pa.table({"text": ["un", "deux", "trois"], **columns}), job["path"], row_group_size=2)


def differing_columns(job: Job) -> list[str]:
    """The id is left aside, and so are the rows that the pipeline had to drop."""
    original, ours = pq.read_table(job["original"]), pq.read_table(job["export"])
    firsts: dict[str, int] = {}
    for row, text in enumerate(original[job["text"]].to_pylist()):
        if text is not None and text.strip():
            firsts.setdefault(text, row)
    expected = original.take(list(firsts.values()))
    names = {name: "text" if name == job["text"] else name for name in original.column_names if name != "id"}
    return [name for name, ours_name in names.items() if not expected[name].equals(ours[ours_name])]


def probabilities(job: Job) -> list[list[float]]:
    import fasttext

    model = fasttext.load_model(job["model"])
    labels, scores = model.predict([text.replace("\n", " ") for text in job["texts"]], k=-1)
    by_label = [dict(zip(names, map(float, values))) for names, values in zip(labels, scores)]
    return [[found.get(f"__label__{label}", 0.0) for found in by_label] for label in job["labels"]]


def rows_by_partition(job: Job) -> dict[str, dict[str, int]]:
    os.environ.update(HF_HUB_OFFLINE="1", HF_HOME=job["cache"])
    import datasets
    import duckdb

    folder = job["folder"]
    query = f"SELECT language, count(*) FROM read_parquet('{folder}/*/*.parquet', hive_partitioning = true) GROUP BY 1"
    names = [name for name in datasets.get_dataset_config_names(folder) if name != "default"]
    counted = pq.read_table(folder, ignore_prefixes=[".", "README"])["language"].value_counts().to_pylist()
    return {
        "DuckDB": dict(duckdb.sql(query).fetchall()),
        "datasets": {name: len(datasets.load_dataset(folder, name, split="train")) for name in names},
        "pyarrow": {count["values"]: count["counts"] for count in counted},
    }


def megatron_documents(job: Job) -> list[list[int]]:
    from megatron.core.datasets.indexed_dataset import IndexedDataset

    dataset = IndexedDataset(str(next(Path(job["folder"]).glob("*.bin")).with_suffix("")))
    return [dataset[document].tolist() for document in range(len(dataset))]


def nanotron_windows(job: Job) -> list[list[int]]:
    from datatrove.utils.dataset import DatatroveFolderDataset

    width = int(next(Path(job["folder"]).glob("*.metadata")).read_text().split("\n")[0].split("|")[1])
    dataset = DatatroveFolderDataset(job["folder"], seq_len=job["length"] - 1, token_size=width)
    return [dataset[window]["input_ids"].tolist() for window in range(len(dataset))]


request = json.load(sys.stdin)
print(json.dumps(globals()[request["call"]](request)))
