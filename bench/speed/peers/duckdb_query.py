"""One query of DuckDB over a folder of shards, written out as Parquet."""

import json
import sys

import duckdb

job: dict[str, str] = json.load(sys.stdin)
connection = duckdb.connect(config={"threads": 1})
connection.read_parquet(f"{job['shards']}/*.parquet").create_view("documents")
result = f"{job['folder']}/result.parquet"
connection.sql(job["query"]).write_parquet(result, compression="snappy")
[(kept,)] = connection.read_parquet(result).count("*").fetchall()
print(json.dumps({"work": {"kept": kept}}))
