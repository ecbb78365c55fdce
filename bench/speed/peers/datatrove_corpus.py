"""From WET files to tokens with datatrove's own blocks: French documents, less their exact copies."""

import json
import sys
from pathlib import Path

import magic
from datatrove.executor import LocalPipelineExecutor
from datatrove.pipeline.dedup.exact_dedup import ExactDedupConfig, ExactDedupFilter, ExactDedupSignature, ExactFindDedups
from datatrove.pipeline.filters import LanguageFilter
from datatrove.pipeline.readers import JsonlReader, WarcReader
from datatrove.pipeline.tokens import DocumentTokenizer
from datatrove.pipeline.writers import JsonlWriter
from datatrove.utils import lid

job = json.load(sys.stdin)
folder = job["folder"]

# The reader would guess each record's type with libmagic, which is slow and is work that our side does not do.
magic.from_buffer = lambda *_, **__: "text/plain"

# The filter has no setting for a local model, nor for asking only for the top label.
lid.cached_asset_path_or_download = lambda *_, **__: job["model"]
french = LanguageFilter("fr", job["threshold"])
french.model.k = 1


def text_of(document) -> str:
    return document.text


config = ExactDedupConfig(content_getter=text_of)
steps = [
    [
        WarcReader(job["crawl"], glob_pattern="*.warc.wet.gz"),
        french,
        JsonlWriter(f"{folder}/french", compression=None),
        ExactDedupSignature(f"{folder}/signatures", config),
    ],
    [ExactFindDedups(f"{folder}/signatures", f"{folder}/copies", config, lines_to_buffer=1000)],
    [
        JsonlReader(f"{folder}/french"),
        ExactDedupFilter(f"{folder}/copies", config),
        DocumentTokenizer(f"{folder}/tokens", job["tokenizer"], shuffle_documents=False, batch_size=1000),
    ],
]
for index, pipeline in enumerate(steps):
    LocalPipelineExecutor(pipeline, logging_dir=f"{folder}/logs/{index}").run()


def count(pattern, item_bytes):
    return sum(path.stat().st_size for path in Path(folder, "tokens").glob(pattern)) // item_bytes


print(json.dumps({"work": {"documents": count("*.ds.index", 8), "tokens": count("*.ds", 2)}}))
