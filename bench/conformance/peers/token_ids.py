"""Encodes lines with a peer, and counts those on which our ids differ, telling ties from real differences."""

import json
import math
import os
import sys


def sentencepiece_peer(path):
    import sentencepiece

    model = sentencepiece.SentencePieceProcessor(model_file=path)
    return model.encode, [(model.id_to_piece(id), model.get_score(id)) for id in range(len(model))]


def vocabulary(path):
    with open(path) as file:
        return json.load(file)["model"]["vocab"]


def tokenizers_peer(path):
    import tokenizers

    tokenizer = tokenizers.Tokenizer.from_file(path)
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return lambda line: tokenizer.encode(line, add_special_tokens=False).ids, vocabulary(path)


def transformers_peer(path):
    import transformers

    tokenizer = transformers.CamembertTokenizer.from_pretrained(os.path.dirname(path), additional_special_tokens=[])
    return lambda line: tokenizer.encode(line, add_special_tokens=False), vocabulary(path)


def is_tie(ours, theirs, pieces):
    """Two cuts of the same text, with the same score in SentencePiece's single precision."""
    texts = ["".join(pieces[id][0] for id in ids) for ids in (ours, theirs)]
    scores = [math.fsum(pieces[id][1] for id in ids) for ids in (ours, theirs)]
    return texts[0] == texts[1] and math.isclose(*scores, rel_tol=1e-6)


job = json.load(sys.stdin)
peers = {"sentencepiece": sentencepiece_peer, "tokenizers": tokenizers_peer, "transformers": transformers_peer}
encode, pieces = peers[job["peer"]](job["tokenizer"])
result = {"ties": 0, "different": []}
for line, ours in zip(job["lines"], job["ids"], strict=True):
    theirs = encode(line)
    if ours == theirs:
        continue
    if is_tie(ours, theirs, pieces):
        result["ties"] += 1
    else:
        result["different"].append(line)
print(json.dumps(result))
