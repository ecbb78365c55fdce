"""What the PyTorch peers share: the job, the device, and a timer that waits for the device."""

import json
import sys
import time

import torch

job = json.load(sys.stdin)
device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def time_section(section):
    """The section returns its measures of work as Python numbers, which the device has then finished."""
    started, used = time.perf_counter(), time.process_time()
    work = section()
    timing = {"wallSeconds": time.perf_counter() - started, "cpuSeconds": time.process_time() - used}
    print(json.dumps({"work": work, **timing}))


def batches_by_length(tokenizer, sentences, size):
    """Padded batches of sentences of like length, each with the sentences that it holds."""
    encoded = tokenizer([sentence["words"] for sentence in sentences], is_split_into_words=True)
    order = sorted(range(len(sentences)), key=lambda at: len(encoded.input_ids[at]))
    for start in range(0, len(order), size):
        chosen = order[start : start + size]
        inputs = tokenizer.pad({"input_ids": [encoded.input_ids[at] for at in chosen]}, return_tensors="pt")
        yield inputs.to(device), [(sentences[at], encoded.word_ids(at)) for at in chosen]
