"""datatrove's three quality filters with FineWeb-2's settings for French, from Parquet to Parquet."""

import json
import sys

import pyarrow.dataset
from datatrove.executor import LocalPipelineExecutor
from datatrove.pipeline.filters import FineWebQualityFilter, GopherQualityFilter, GopherRepetitionFilter
from datatrove.pipeline.readers import ParquetReader
from datatrove.pipeline.writers import ParquetWriter

STOP_WORDS = "de la le et à en l' des du les est d' un une il dans par au"

job: dict[str, str] = json.load(sys.stdin)
kept = f"{job['folder']}/kept"
steps = [
    ParquetReader(job["shards"], glob_pattern="*.parquet"),
    GopherRepetitionFilter(
        language="fra",
        dup_para_frac=0,
        dup_para_char_frac=0,
        dup_line_char_frac=0,
        dup_line_frac=0.264,
        top_n_grams=[(2, 0.161), (3, 0.149), (4, 0.134)],
        dup_n_grams=[(5, 0.15), (6, 0.141), (7, 0.131), (8, 0.121), (9, 0.111), (10, 0.1)],
    ),
    FineWebQualityFilter(
        language="fra", line_punct_thr=0.1, short_line_thr=999, char_duplicates_ratio=0.1, new_line_ratio=0.185
    ),
    GopherQualityFilter(
        language="fra",
        min_avg_word_length=2,
        max_avg_word_length=11,
        max_non_alpha_words_ratio=0.812,
        stop_words=STOP_WORDS.split(),
    ),
    ParquetWriter(kept),
]
LocalPipelineExecutor(steps, tasks=1, workers=1, logging_dir=f"{job['folder']}/logs").run()
print(json.dumps({"work": {"kept": pyarrow.dataset.dataset(kept).count_rows()}}))
