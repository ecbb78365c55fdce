"""datatrove's four steps of MinHash, from Parquet to Parquet."""

import json
import sys

import pyarrow.dataset
from datatrove.executor import LocalPipelineExecutor
from datatrove.pipeline.dedup import minhash
from datatrove.pipeline.readers import ParquetReader
from datatrove.pipeline.writers import ParquetWriter
from datatrove.utils.hashing import HashConfig
from datatrove.utils.word_tokenizers import WordTokenizer


class SplitAtSpaces(WordTokenizer):
    """Far faster than the default, spaCy, and enough for text whose punctuation has already become spaces."""

    def word_tokenize(self, text):
        return text.split()

    sent_tokenize = span_tokenize = None


job = json.load(sys.stdin)
folder = job["folder"]
config = minhash.MinhashConfig(hash_config=HashConfig(hash_fc="xxhash"))


def run(name, *pipeline, tasks=1):
    LocalPipelineExecutor(list(pipeline), tasks=tasks, workers=1, logging_dir=f"{folder}/logs/{name}").run()


def reader():
    return ParquetReader(job["shards"], glob_pattern="*.parquet")


run("signatures", reader(), minhash.MinhashDedupSignature(f"{folder}/signatures", config, SplitAtSpaces()))
buckets = minhash.MinhashDedupBuckets(f"{folder}/signatures", f"{folder}/pairs", config=config, lines_to_buffer=1000)
run("buckets", buckets, tasks=config.num_buckets)
run("clusters", minhash.MinhashDedupCluster(f"{folder}/pairs", f"{folder}/copies", config, lines_to_buffer=1000))
run("filter", reader(), minhash.MinhashDedupFilter(f"{folder}/copies"), ParquetWriter(f"{folder}/kept"))

kept, given = (pyarrow.dataset.dataset(path).count_rows() for path in (f"{folder}/kept", job["shards"]))
print(json.dumps({"work": {"documents": given, "removed": given - kept}}))
