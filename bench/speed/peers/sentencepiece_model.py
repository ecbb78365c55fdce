"""Writes the vocabulary and normaliser of CamemBERT's tokenizer.json as a SentencePiece model."""

import base64
import json
import sys
from pathlib import Path

from sentencepiece.sentencepiece_model_pb2 import ModelProto

job = json.load(sys.stdin)
described = json.loads(Path(job["tokenizer"]).read_text())
special = {token["content"] for token in described["added_tokens"]}
kinds = ModelProto.SentencePiece
model = ModelProto()
precompiled = described["normalizer"]["normalizers"][0]
model.normalizer_spec.precompiled_charsmap = base64.b64decode(precompiled["precompiled_charsmap"])
for id, (piece, score) in enumerate(described["model"]["vocab"]):
    kind = kinds.UNKNOWN if id == described["model"]["unk_id"] else kinds.CONTROL if piece in special else kinds.NORMAL
    model.pieces.add(piece=piece, score=score, type=kind)
Path(job["model"]).write_bytes(model.SerializeToString())
print("{}")
