"""seqeval's F1, in percent, for rows of predictions. Its default mode follows conlleval."""

import json
import sys

from seqeval.metrics import f1_score

rows = json.load(sys.stdin)
print(100 * f1_score([row["entities"] for row in rows], [row["predicted_entities"] for row in rows]))
