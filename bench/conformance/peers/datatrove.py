"""datatrove's verdict on each text, with its own words and then with ours, under a FineWeb-2 file or else as in English."""

import json
import sys
from pathlib import Path

import yaml
from datatrove.data import Document
from datatrove.pipeline.filters import fineweb_quality_filter, gopher_quality_filter, gopher_repetition_filter
from datatrove.utils.text import split_into_words

job = json.load(sys.stdin)
settings: tuple[dict, dict, dict] = ({}, {}, {})
if "config" in job:
    config = yaml.safe_load(Path(job["config"]).read_text())
    settings = (
        {"dup_para_frac": 0, "dup_para_char_frac": 0, "dup_line_char_frac": 0}
        | {name: config[name] for name in ("dup_line_frac", "top_n_grams", "dup_n_grams")},
        {"short_line_thr": 999, "char_duplicates_ratio": 0.1}
        | {name: config[name] for name in ("line_punct_thr", "new_line_ratio")},
        {"stop_words": config["stopwords"]}
        | {name: config[name] for name in ("min_avg_word_length", "max_avg_word_length", "max_non_alpha_words_ratio")},
    )
filters = [
    gopher_repetition_filter.GopherRepetitionFilter(**settings[0]),
    fineweb_quality_filter.FineWebQualityFilter(**settings[1]),
    gopher_quality_filter.GopherQualityFilter(**settings[2]),
]


def verdict(text: str, words: list[str]) -> str | None:
    # Each filter would split the text again, which is most of the cost.
    for module in (gopher_repetition_filter, fineweb_quality_filter, gopher_quality_filter):
        module.split_into_words = lambda *_: words
    results = (step.filter(Document(text, id="")) for step in filters)
    return next((result[1] for result in results if result is not True), None)


verdicts = [
    {"own": verdict(text, split_into_words(text, job["language"])), "withOurWords": verdict(text, words)}
    for text, words in zip(job["texts"], job["words"])
]
print(json.dumps(verdicts))
