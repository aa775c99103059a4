"""The Muon optimiser: each step moves a matrix equally far in every direction of its gradient.

It learns more from an epoch than Adam does. Torch's own computes in bfloat16, which most processors
only emulate.
"""

from collections import defaultdict
from collections.abc import Iterable

import torch

_MOMENTUM = 0.8
_DECAY = 0.05
_STEP = 0.2  # Of the rate, for each weight. That is about how far Adam moves one.


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: Iterable[torch.Tensor], rate: float) -> None:
        super().__init__(matrices, {"lr": rate})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        [group] = self.param_groups
        by_shape = defaultdict(list)
        for matrix in group["params"]:
            mean = self.state[matrix].setdefault("mean", torch.zeros_like(matrix))
            ahead = matrix.grad.lerp(mean.lerp_(matrix.grad, 1 - _MOMENTUM), _MOMENTUM)
            wide = (matrix.T, ahead.T) if len(matrix) > len(matrix.T) else (matrix, ahead)
            by_shape[wide[0].shape].append(wide)
        for (_, width), pairs in by_shape.items():
            moves = _orthogonal(torch.stack([ahead for _, ahead in pairs]))
            for (matrix, _), move in zip(pairs, moves, strict=True):
                matrix.mul_(1 - group["lr"] * _DECAY)
                matrix.sub_(move, alpha=group["lr"] * _STEP * width**0.5)


def _orthogonal(matrices: torch.Tensor) -> torch.Tensor:
    """Each with all its singular values near 1."""
    units = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-10)
    squares, directions = torch.linalg.eigh(units @ units.mT)
    whitening: torch.Tensor = directions * (squares.clamp(min=0) + 1e-5).rsqrt()[:, None]
    return whitening @ directions.mT @ units
