"""The values of one column of each Parquet file that are not null, by pyarrow."""

import json
import sys

import pyarrow.parquet


def values(path, column):
    cells = pyarrow.parquet.read_table(path, columns=[column])[column].drop_null().to_pylist()
    return [cell.decode() if isinstance(cell, bytes) else cell for cell in cells]


print(json.dumps([values(*file) for file in json.load(sys.stdin)]))
