"""From WARC files to German prose in Parquet, with datatrove's blocks as FineWeb-2 sets them."""

import json
import sys
from pathlib import Path

import magic
import pyarrow.dataset
import yaml
from datatrove.executor import LocalPipelineExecutor
from datatrove.pipeline.extractors import Trafilatura
from datatrove.pipeline.filters import FineWebQualityFilter, GopherQualityFilter, GopherRepetitionFilter, LanguageFilter
from datatrove.pipeline.readers import WarcReader
from datatrove.pipeline.writers import ParquetWriter
from datatrove.utils import lid

LANGUAGE = "deu_Latn"

job: dict[str, str] = json.load(sys.stdin)
config = yaml.safe_load(Path(job["config"]).read_text())
kept = f"{job['folder']}/kept"

# The reader would guess each record's type with libmagic, which is slow and is work that our side does not do.
magic.from_buffer = lambda *_, **__: "text/html"

# The filter has no setting for a local model, nor for asking only for the top label.
lid.cached_asset_path_or_download = lambda *_, **__: job["model"]
german = LanguageFilter("de", config["language_score"])
german.model.k = 1


def settings(*names: str) -> dict[str, object]:
    return {"language": LANGUAGE} | {name: config[name] for name in names}


steps = [
    WarcReader(job["crawl"], glob_pattern="*.warc.gz"),
    # Our side gives up on no page, and remembers no earlier one.
    Trafilatura(favour_precision=True, timeout=60, deduplicate=False),
    german,
    GopherRepetitionFilter(
        dup_para_frac=0,
        dup_para_char_frac=0,
        dup_line_char_frac=0,
        **settings("dup_line_frac", "top_n_grams", "dup_n_grams"),
    ),
    FineWebQualityFilter(short_line_thr=999, char_duplicates_ratio=0.1, **settings("line_punct_thr", "new_line_ratio")),
    GopherQualityFilter(
        stop_words=config["stopwords"],
        **settings("min_avg_word_length", "max_avg_word_length", "max_non_alpha_words_ratio"),
    ),
    ParquetWriter(kept),
]
LocalPipelineExecutor(steps, tasks=1, workers=1, logging_dir=f"{job['folder']}/logs").run()
texts = pyarrow.dataset.dataset(kept).to_table(columns=["text"])["text"].to_pylist()
print(json.dumps({"work": {"documents": len(texts), "characters": sum(map(len, texts))}}))
