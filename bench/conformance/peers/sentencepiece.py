"""Trains a SentencePiece unigram model with its defaults, and counts its tokens in held-out text."""

import json
import sys

import sentencepiece

job = json.load(sys.stdin)
sentencepiece.SentencePieceTrainer.train(
    input=job["train"],
    model_prefix=job["prefix"],
    vocab_size=job["pieces"],
    max_sentence_length=1 << 20,
    minloglevel=2,
)
model = sentencepiece.SentencePieceProcessor(model_file=job["prefix"] + ".model")
with open(job["heldOut"], newline="\n") as lines:
    print(sum(len(model.encode(line.rstrip("\n"))) for line in lines))
