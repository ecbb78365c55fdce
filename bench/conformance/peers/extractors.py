"""The main text of each page, by trafilatura with its defaults and by resiliparse."""

import json
import sys

import trafilatura
from resiliparse.extract.html2text import extract_plain_text

pages: list[str] = json.load(sys.stdin)
texts = {
    "trafilatura": [trafilatura.extract(html) or "" for html in pages],
    "resiliparse": [extract_plain_text(html, main_content=True) for html in pages],
}
print(json.dumps(texts))
