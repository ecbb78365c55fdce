"""The scores, in percent, that the Universal Dependencies scorer gives a CoNLL-U file."""

import json
import sys

from udtools import udeval

job = json.load(sys.stdin)
scores = udeval.evaluate(udeval.load_conllu_file(job["gold"]), udeval.load_conllu_file(job["system"]))
print(json.dumps({metric.lower(): 100 * score.f1 for metric, score in scores.items()}))
