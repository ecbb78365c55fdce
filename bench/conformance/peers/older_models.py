"""Saves a model of random weights as transformers once did: a pickle, and a tokenizer that is no tokenizer.json."""

import json
import shutil
import sys
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import hf_hub_download
from sentencepiece import sentencepiece_model_pb2
from tokenizers import Tokenizer
from transformers import AutoConfig, AutoModelForSequenceClassification

job: dict[str, Any] = json.load(sys.stdin)
folder = Path(job["folder"])
folder.mkdir()


def write_camembert_pieces(described: dict[str, Any]) -> None:
    """CamemBERT's SentencePiece model is its vocabulary less fairseq's first four tokens and <mask>."""
    model = sentencepiece_model_pb2.ModelProto()
    model.ParseFromString(Path(hf_hub_download("FacebookAI/xlm-roberta-base", "sentencepiece.bpe.model")).read_bytes())
    del model.pieces[3:]
    for piece, score in described["model"]["vocab"][7:-1]:
        model.pieces.add(piece=piece, score=score)
    (folder / "sentencepiece.bpe.model").write_bytes(model.SerializeToString())


if job["type"] == "camembert":
    whole = job["tokenizer"]
    write_camembert_pieces(json.loads(Path(whole).read_text()))
else:
    whole = hf_hub_download(job["hub"], "tokenizer.json")
    for name in job["files"]:
        shutil.copy(hf_hub_download(job["hub"], name), folder)
tokenizer = Tokenizer.from_file(whole)
tokenizer.no_truncation()
tokenizer.no_padding()

torch.manual_seed(1)
shape = {"num_hidden_layers": 2, "hidden_size": 16, "num_attention_heads": 2, "intermediate_size": 24}
config = AutoConfig.for_model(job["type"], vocab_size=tokenizer.get_vocab_size(), initializer_range=0.5, **shape)
model = AutoModelForSequenceClassification.from_config(config).eval()
config.architectures = [type(model).__name__]
config.save_pretrained(folder)
torch.save(model.state_dict(), folder / "pytorch_model.bin", _use_new_zipfile_serialization=job["isZip"])
with torch.no_grad():
    logits = [model(torch.tensor([tokenizer.encode(text).ids])).logits[0] for text in job["texts"]]
print(json.dumps([row.softmax(0)[1].item() for row in logits]))
