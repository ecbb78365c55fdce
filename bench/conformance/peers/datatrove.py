"""datatrove's verdict on each text, with spaCy's words and then with ours, under FineWeb's settings for the language."""

import json
import sys

from datatrove.data import Document
from datatrove.pipeline.filters import fineweb_quality_filter, gopher_quality_filter, gopher_repetition_filter
from datatrove.utils.text import split_into_words

job = json.load(sys.stdin)
settings = {
    "en": ({}, {}, {}),
    "fr": (
        {
            "dup_para_frac": 0,
            "dup_para_char_frac": 0,
            "dup_line_char_frac": 0,
            "dup_line_frac": 0.264,
            "top_n_grams": [(2, 0.161), (3, 0.149), (4, 0.134)],
            "dup_n_grams": [(5, 0.15), (6, 0.141), (7, 0.131), (8, 0.121), (9, 0.111), (10, 0.1)],
        },
        {"line_punct_thr": 0.1, "short_line_thr": 999, "char_duplicates_ratio": 0.1, "new_line_ratio": 0.185},
        {
            "min_avg_word_length": 2,
            "max_avg_word_length": 11,
            "max_non_alpha_words_ratio": 0.812,
            "stop_words": "de la le et à en l' des du les est d' un une il dans par au".split(),
        },
    ),
}[job["language"]]
filters = [
    gopher_repetition_filter.GopherRepetitionFilter(**settings[0]),
    fineweb_quality_filter.FineWebQualityFilter(**settings[1]),
    gopher_quality_filter.GopherQualityFilter(**settings[2]),
]


def verdict(text, words):
    # Each filter would split the text again, which is most of the cost.
    for module in (gopher_repetition_filter, fineweb_quality_filter, gopher_quality_filter):
        module.split_into_words = lambda *_: words
    results = (step.filter(Document(text, id="")) for step in filters)
    return next((result[1] for result in results if result is not True), None)


code = {"fr": "fra", "en": "eng"}[job["language"]]
verdicts = [
    {"own": verdict(text, split_into_words(text, code)), "withOurWords": verdict(text, words)}
    for text, words in zip(job["texts"], job["words"])
]
print(json.dumps(verdicts))
