"""fastText's top label for each line, by the given model and by small ones of every kind, trained here."""

import json
import sys
from pathlib import Path

import fasttext

job = json.load(sys.stdin)
folder = Path(job["folder"])


def predictions(path, lines):
    labels, probabilities = fasttext.load_model(str(path)).predict(lines)
    top = [(label[0].removeprefix("__label__"), float(p[0])) for label, p in zip(labels, probabilities)]
    return {"path": str(path), "top": top}


results = {"lid.176.ftz": predictions(job["model"], job["lines"])}
sample = job["lines"][:: job["stride"]]
languages = [label for label, _ in results["lid.176.ftz"]["top"][:: job["stride"]]]


def train(labels, **settings):
    examples = folder / "examples.txt"
    examples.write_text("".join(f"__label__{label} {line}\n" for label, line in zip(labels, sample)))
    # With ten threads or fewer, fastText leaves part of its input matrix uninitialised.
    return fasttext.train_supervised(str(examples), epoch=2, lr=0.5, thread=11, verbose=0, **settings)


def record(name, model):
    path = folder / f"{len(results)}.model"
    model.save_model(str(path))
    results[name] = predictions(path, sample)


record(".bin of lid.176.bin's shape", train(languages, loss="hs", dim=16, minn=2, maxn=4, bucket=2_000_000))
record(".bin, softmax, word trigrams", train(languages, dim=20, wordNgrams=3, minn=1, maxn=3, bucket=50_000))
# fastText quantises an output matrix only if it has 256 rows.
many = train([f"{label}{index % 100}" for index, label in enumerate(languages)], dim=10, wordNgrams=2, bucket=20_000)
many.quantize(qnorm=True, qout=True, cutoff=3000, dsub=4)
record(".ftz, pruned, quantised output", many)
print(json.dumps(results))
