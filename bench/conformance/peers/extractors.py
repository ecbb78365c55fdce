"""The main text of each page in a folder of shards, by trafilatura with its defaults and by resiliparse."""

import json
import sys

import pyarrow.dataset
import trafilatura
from resiliparse.extract.html2text import extract_plain_text

pages: list[dict[str, str]] = pyarrow.dataset.dataset(json.load(sys.stdin)).to_table().to_pylist()
texts = {
    "trafilatura": {page["url"]: trafilatura.extract(page["html"]) or "" for page in pages},
    "resiliparse": {page["url"]: extract_plain_text(page["html"], main_content=True) for page in pages},
}
print(json.dumps(texts))
