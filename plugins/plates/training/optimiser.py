"""Muon for weight matrices and AdamW for the rest: it needs fewer pictures than AdamW alone."""

import torch
from torch import Tensor, nn

from .precision import FAST

MOMENTUM = 0.92
DECAY = 0.03
SMALLEST_MATRIX = 40


def orthogonalise(matrix: Tensor) -> Tensor:
    """Five Newton-Schulz steps, which bring every singular value near 1."""
    tall = matrix.shape[0] > matrix.shape[1]
    x = (matrix.T if tall else matrix).to(FAST)
    x = x / (x.norm() + 1e-7)
    for _ in range(5):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x.T if tall else x


class Optimiser:
    def __init__(self, model: nn.Module) -> None:
        self.velocities: dict[Tensor, Tensor] = {}
        others = []
        for name, weights in model.named_parameters():
            if "weight" in name and min(len(weights), weights[0].numel()) >= SMALLEST_MATRIX:
                self.velocities[weights] = torch.zeros_like(weights)
            else:
                others.append(weights)
        self.adam = torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0.01, fused=True)

    @torch.no_grad()
    def step(self, rate: float) -> None:
        self.adam.param_groups[0]["lr"] = rate
        self.adam.step()
        for weights, velocity in self.velocities.items():
            if weights.grad is None:
                continue
            velocity.lerp_(weights.grad, 1 - MOMENTUM)
            update = orthogonalise(weights.grad.lerp(velocity, MOMENTUM).flatten(1))
            # This scale gives the update the size that AdamW's has, so one rate serves both.
            scale = 0.2 * max(update.shape) ** 0.5
            weights.mul_(1 - rate * DECAY).sub_(update.reshape(weights.shape), alpha=rate * scale)
