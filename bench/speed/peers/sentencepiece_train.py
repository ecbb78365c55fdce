"""Trains a SentencePiece unigram vocabulary on every line of a file."""

import json
import sys

import sentencepiece

job = json.load(sys.stdin)
sentencepiece.SentencePieceTrainer.train(
    input=job["lines"],
    model_prefix=job["prefix"],
    vocab_size=job["pieces"],
    max_sentence_length=1 << 20,
    num_threads=job["cores"],
    minloglevel=2,
)
print("{}")
