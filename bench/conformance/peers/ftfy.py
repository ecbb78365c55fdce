"""Damages lines with Python's own codecs, and gives what ftfy makes of them under FineWeb-2's settings."""

import codecs
import json
import sys
from collections.abc import Callable

import ftfy

CONFIG = ftfy.TextFixerConfig(
    unescape_html=False,
    fix_latin_ligatures=False,
    fix_character_width=False,
    uncurl_quotes=False,
    fix_line_breaks=False,
    normalization=None,
    explain=False,
)

# A browser gives a byte that a code page lacks the code point of the same number.
codecs.register_error("browser", lambda error: (chr(error.object[error.start]), error.start + 1))


def misread(line: str, charset: str = "cp1252", errors: str = "browser") -> str:
    return line.encode().decode(charset, errors)


def misread_half(line: str) -> str:
    middle = line.find(" ", len(line) // 2) + 1
    return line[:middle] + misread(line[middle:])


DAMAGES: dict[str, Callable[[str], str]] = {
    "none": lambda line: line,
    "read as Windows-1252": misread,
    "read as Latin-1": lambda line: misread(line, "latin-1"),
    "read as Windows-1252 twice": lambda line: misread(misread(line)),
    "read as Windows-1251": lambda line: misread(line, "cp1251"),
    "read as Windows-1250": lambda line: misread(line, "cp1250"),
    "read as Mac OS Roman": lambda line: misread(line, "mac-roman"),
    "read as code page 437": lambda line: misread(line, "cp437"),
    "Windows-1252 read as Latin-1": lambda line: line.encode("cp1252", "ignore").decode("latin-1"),
    "with control characters": lambda line: f"\ufeff\x1b[1;31m{line[:9]}\x00\x07{line[9:]}\x1b[0m",
    "with no-break spaces lost": lambda line: misread(line).replace("\xa0", " "),
    "with unassigned bytes lost": lambda line: misread(line, errors="replace"),
    "with half of the line misread": misread_half,
}

job = json.load(sys.stdin)
damaged = [DAMAGES[job["damage"]](line) for line in job["lines"]]
print(json.dumps([{"damaged": line, "fixed": ftfy.fix_text(line, CONFIG)} for line in damaged]))
