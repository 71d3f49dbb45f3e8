"""The recogniser: convolutions, attention that picks out the rows of text, then CTC."""

import torch
from torch import Tensor, nn

from .common import ALPHABET

WIDTH, HEIGHT = 128, 48
FEATURES = 96
FEATURE_ROWS = HEIGHT // 8
CONTEXT = 128
UPPER_STEPS, MAIN_STEPS = WIDTH // 8, WIDTH // 4


def convolution(inputs: int, outputs: int, stride: int | tuple[int, int] = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False), nn.BatchNorm2d(outputs), nn.ReLU()
    )


class Rows(nn.Module):
    """Reduces a feature map to one sequence: 16 steps of upper row, then 32 of main row.

    Each column attends to the height where its row's text is, which follows a tilted plate and
    passes over small print. A one-row plate leaves the upper row blank.
    """

    def __init__(self) -> None:
        super().__init__()
        self.local = nn.Linear(FEATURES, 2)
        self.layout = nn.Sequential(
            nn.Linear(FEATURES * FEATURE_ROWS, 64),
            nn.ReLU(),
            nn.Linear(64, 2 * FEATURE_ROWS + CONTEXT),
        )
        self.prior = nn.Parameter(
            torch.tensor([[1.0, 2, 1, -1, -2, -2], [-2, -1, 0.5, 1, 0.5, -1]]).T.unsqueeze(1)
        )
        self.widen = nn.Linear(FEATURES, CONTEXT)
        self.position = nn.Parameter(torch.zeros(UPPER_STEPS + MAIN_STEPS, CONTEXT))

    def forward(self, features: Tensor) -> Tensor:
        grid = features.permute(0, 2, 3, 1)
        bias, style = self.layout(grid.mean(2).flatten(1)).split([2 * FEATURE_ROWS, CONTEXT], 1)
        weights = (self.local(grid) + bias.view(-1, FEATURE_ROWS, 1, 2) + self.prior).softmax(1)
        upper = (grid * weights[..., :1]).sum(1).view(-1, UPPER_STEPS, 2, FEATURES).mean(2)
        main = (grid * weights[..., 1:]).sum(1)
        return self.widen(torch.cat([upper, main], 1)) + self.position + style[:, None]


class Recogniser(nn.Module):
    """Takes uint8 [N, 1, HEIGHT, WIDTH]; gives CTC logits, blank first, and a "readable" logit."""

    def __init__(self) -> None:
        super().__init__()
        self.trunk = nn.Sequential(
            convolution(1, 16, 2),
            convolution(16, 48, 2),
            convolution(48, 64),
            convolution(64, FEATURES, (2, 1)),
            convolution(FEATURES, FEATURES),
            convolution(FEATURES, FEATURES),
        )
        self.rows = Rows()
        self.context = nn.LSTM(CONTEXT, CONTEXT // 2, batch_first=True, bidirectional=True)
        self.characters = nn.Linear(2 * CONTEXT, len(ALPHABET) + 1)
        self.readable = nn.Sequential(nn.Linear(2 * CONTEXT, 32), nn.ReLU(), nn.Linear(32, 1))

    def forward(self, crops: Tensor) -> tuple[Tensor, Tensor]:
        centred = crops.float() - crops.float().mean((2, 3), keepdim=True)
        spread = (centred * centred).mean((2, 3), keepdim=True).sqrt()
        steps = self.rows(self.trunk(centred / (spread + 2)))
        steps = torch.cat([steps, self.context(steps)[0]], 2)
        return self.characters(steps), self.readable(steps.mean(1))[:, 0]
