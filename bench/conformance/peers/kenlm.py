"""KenLM's base-10 log probability of each sentence, with its end."""

import json
import math
import sys

import kenlm

job = json.load(sys.stdin)
model = kenlm.Model(job["model"])
# `score` would add the words up in single precision.
print(json.dumps([math.fsum(score for score, _, _ in model.full_scores(line)) for line in job["sentences"]]))
