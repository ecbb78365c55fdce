"""What TensorBoard finds in a folder of curves, and what the hub's library and transformers find in exported models."""

import json
import sys
from pathlib import Path

import transformers
from huggingface_hub import ModelCard
from tensorboard.backend.event_processing.event_multiplexer import EventMultiplexer


def read_curves(folder: str) -> dict[str, dict[str, list[tuple[int, float]]]]:
    board = EventMultiplexer().AddRunsFromDirectory(folder).Reload()
    return {
        run: {tag: [(event.step, event.value) for event in board.Scalars(run, tag)] for tag in tags["scalars"]}
        for run, tags in board.Runs().items()
    }


def read_model(folder: str) -> dict[str, object]:
    card = ModelCard.load(Path(folder, "README.md")).data
    head = getattr(transformers, transformers.AutoConfig.from_pretrained(folder).architectures[0])
    _, loading = head.from_pretrained(folder, output_loading_info=True)
    pipeline = transformers.pipeline(card.pipeline_tag, model=folder)
    return {
        "unmatched": [*loading["missing_keys"], *loading["unexpected_keys"]],
        "answers": len(pipeline(f"Le camembert est {pipeline.tokenizer.mask_token}.")),
        "card": {name: card[name] for name in ("library_name", "pipeline_tag", "language")},
        "scores": [(score.dataset_split, score.metric_type, score.metric_value) for score in card.eval_results or []],
    }


job = json.load(sys.stdin)
print(json.dumps({"curves": read_curves(job["board"]), "models": [read_model(folder) for folder in job["folders"]]}))
