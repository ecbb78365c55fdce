"""RoBERTa's step with fused attention and Adam, and with the output layer on masked tokens only, as in fairseq."""

import sys
from pathlib import Path

import torch
from transformers import AutoConfig, AutoModelForMaskedLM

sys.path.append(str(Path(__file__).parent))
from torch_section import device, job, time_section

IGNORED = -100
is_modern = AutoConfig.from_pretrained(job["folder"]).model_type == "modernbert"
modern_rates = ["embedding_dropout", "attention_dropout", "mlp_dropout"]
rates = modern_rates if is_modern else ["hidden_dropout_prob", "attention_probs_dropout_prob"]
dropout = dict.fromkeys(rates, job["dropout"])
model = AutoModelForMaskedLM.from_pretrained(job["folder"], attn_implementation="sdpa", **dropout).to(device).train()
head = torch.nn.Sequential(model.head, model.decoder) if is_modern else model.lm_head
adam = torch.optim.AdamW(model.parameters(), job["rate"], betas=(0.9, 0.98), eps=1e-6, weight_decay=0.01, fused=True)
# One shape for every step, so that it is compiled once.
targets = max(sum(len(row["positions"]) for row in batch) for batch in job["untimed"] + job["timed"])


def masked_loss(ids, picks, labels):
    with torch.autocast(device.type, torch.bfloat16, enabled=job["precision"] == "bf16"):
        states = model.base_model(ids).last_hidden_state.flatten(0, 1)
        return torch.nn.functional.cross_entropy(head(states[picks]), labels, ignore_index=IGNORED)


loss_of = torch.compile(masked_loss) if job["compile"] else masked_loss


def step(batch):
    ids = torch.tensor([row["ids"] for row in batch])
    picks = torch.tensor([at * ids.shape[1] + place for at, row in enumerate(batch) for place in row["positions"]])
    spare = (0, targets - len(picks))
    labels = torch.nn.functional.pad(ids.view(-1)[picks], spare, value=IGNORED)
    ids.view(-1)[picks] = torch.tensor([piece for row in batch for piece in row["replacements"]])
    loss = loss_of(ids.to(device), torch.nn.functional.pad(picks, spare).to(device), labels.to(device))
    loss.backward()
    adam.step()
    adam.zero_grad()
    return loss.item()


def train():
    losses = [step(batch) for batch in job["timed"]]
    return {"loss": losses[-1], "tokens": sum(len(row["ids"]) for batch in job["timed"] for row in batch)}


for batch in job["untimed"]:
    step(batch)
time_section(train)
