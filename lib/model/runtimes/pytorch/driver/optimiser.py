"""Adam with decoupled weight decay and fairseq's epsilon, which is added to the root of the uncorrected moment."""

from __future__ import annotations

import math

import torch
from torch import Tensor
from torch.nn import functional

from channel import Json

NORM_EPSILON = 1e-6


class RowTable:
    """A table of which only the rows that were looked up get a gradient, move or decay."""

    def __init__(self, weight: Tensor) -> None:
        self.weight = weight
        self._looked_up: list[tuple[Tensor, Tensor]] = []
        self._sums: Tensor | None = None

    def look_up(self, ids: Tensor) -> Tensor:
        rows = functional.embedding(ids, self.weight)
        if torch.is_grad_enabled():
            self._looked_up.append((ids, rows.requires_grad_()))
        return rows

    def take_gradient(self) -> tuple[Tensor, Tensor, Tensor]:
        """The ids, the whole gradient of each one's row, and the squared norm.

        An id may come several times, with the same values, since making them unique would wait for the device.
        """
        ids = torch.cat([ids.flatten() for ids, _ in self._looked_up])
        parts = torch.cat([rows.grad.flatten(0, -2) for _, rows in self._looked_up if rows.grad is not None])
        self._looked_up.clear()
        if self._sums is None:
            self._sums = torch.zeros_like(self.weight)
        gradient = self._sums.index_add_(0, ids, parts)[ids]
        self._sums.index_fill_(0, ids, 0)
        return ids, gradient, (gradient * parts).sum()


class Adam:
    def __init__(self, program: Json, weights: dict[str, Tensor], tables: dict[str, RowTable]) -> None:
        self._settings: Json = program["adam"]
        self._tables = {name: tables[name] for name in program["trained"] if name in tables}
        self._scales = {name: program["weights"][name].get("rateScale", 1) for name in program["trained"]}
        self.means = {name: torch.zeros_like(weights[name]) for name in program["trained"]}
        self.variances = {name: torch.zeros_like(weights[name]) for name in program["trained"]}
        dense = {name: weights[name].requires_grad_() for name in program["trained"] if name not in tables}
        self.dense = list(dense.values())
        groups = [
            {"params": [dense[name] for name in dense if self._scales[name] == scale], "scale": scale}
            for scale in {self._scales[name] for name in dense}
        ]
        betas = (float(self._settings["beta1"]), float(self._settings["beta2"]))
        decay = self._settings["weightDecay"]
        self._fused = torch.optim.AdamW(
            groups or [{"params": [], "scale": 1}], 0, betas, weight_decay=decay, fused=True
        )
        for name, weight in dense.items():
            moments = {"exp_avg": self.means[name], "exp_avg_sq": self.variances[name]}
            self._fused.state[weight] = {"step": torch.zeros((), device=weight.device), **moments}
        self._steps = 0

    @torch.no_grad()
    def update(self, step: int, rate: float) -> None:
        by_rows = {name: table.take_gradient() for name, table in self._tables.items()}
        if "clip" in self._settings:
            self._clip(list(by_rows.values()))
        if self._steps != step - 1:
            for state in self._fused.state.values():
                state["step"].fill_(step - 1)
        self._steps = step
        correction = math.sqrt(1 - self._settings["beta2"] ** step)
        for group in self._fused.param_groups:
            # PyTorch adds epsilon after it has corrected the moment.
            group.update(lr=rate * group["scale"], eps=self._settings["epsilon"] / correction)
        self._fused.step()
        self._fused.zero_grad()
        step_size = rate * correction / (1 - self._settings["beta1"] ** step)
        for name, (ids, gradient, _) in by_rows.items():
            self._update_rows(name, ids, gradient, rate * self._scales[name], step_size * self._scales[name])

    def _clip(self, by_rows: list[tuple[Tensor, Tensor, Tensor]]) -> None:
        dense = [weight.grad for weight in self.dense if weight.grad is not None]
        norm = (torch.nn.utils.get_total_norm(dense).square() + sum(square for _, _, square in by_rows)).sqrt()
        torch.nn.utils.clip_grads_with_norm_(self.dense, self._settings["clip"], norm)
        for _, gradient, _ in by_rows:
            gradient.mul_((self._settings["clip"] / (norm + NORM_EPSILON)).clamp(max=1))

    def _update_rows(self, name: str, ids: Tensor, gradient: Tensor, rate: float, step_size: float) -> None:
        settings, weight = self._settings, self._tables[name].weight
        mean = self.means[name][ids].lerp_(gradient, 1 - settings["beta1"])
        variance = self.variances[name][ids].lerp_(gradient.square(), 1 - settings["beta2"])
        direction = mean / (variance.sqrt() + settings["epsilon"])
        weight[ids] = weight[ids] * (1 - rate * settings["weightDecay"]) - step_size * direction
        self.means[name][ids] = mean
        self.variances[name][ids] = variance
