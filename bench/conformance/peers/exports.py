"""A digest of the given columns of each export, as Hugging Face datasets, DuckDB and pyarrow read it."""

import glob
import hashlib
import json
import os
import sys

os.environ["HF_HUB_OFFLINE"] = "1"
job = json.load(sys.stdin)
os.environ["HF_HOME"] = job["cache"]

import datasets
import duckdb
import pyarrow.dataset
import pyarrow.json


def read_datasets(folder, _format):
    return datasets.load_dataset(folder, split="train").to_list()


def read_duckdb(folder, format):
    read = duckdb.read_parquet if format == "parquet" else duckdb.read_json
    rows = read(f"{folder}/part-*")
    return [dict(zip(rows.columns, row)) for row in rows.fetchall()]


def read_pyarrow(folder, format):
    if format == "parquet":
        return pyarrow.dataset.dataset(folder).to_table().to_pylist()
    return [row for path in sorted(glob.glob(f"{folder}/part-*")) for row in pyarrow.json.read_json(path).to_pylist()]


def read_paragraphs(folder, _format):
    """As fairseq splits its input: Python's lines, with an empty one after each document."""
    rows, lines = [], []
    for path in sorted(glob.glob(f"{folder}/*.txt")):
        with open(path, encoding="utf-8") as file:
            for line in file:
                if line.strip():
                    lines.append(line.removesuffix("\n"))
                else:
                    rows.append({"text": "\n".join(lines)})
                    lines = []
    return rows


def digest(reader, folder, format, columns):
    cells = [[row[column] for column in columns] for row in READERS[reader](folder, format)]
    return hashlib.sha256(json.dumps(cells, ensure_ascii=False, separators=(",", ":")).encode()).hexdigest()


READERS = {"datasets": read_datasets, "DuckDB": read_duckdb, "pyarrow": read_pyarrow, "Python": read_paragraphs}
print(json.dumps([digest(**reading) for reading in job["readings"]]))
