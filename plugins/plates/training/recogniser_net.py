"""The recogniser: it finds the text in a crop, levels it, picks out its rows and reads them."""

import torch
from torch import Tensor, nn

from .common import ALPHABET

WIDTH, HEIGHT = 128, 48
WINDOW_HEIGHT = 32
OVERVIEW = 96
FEATURES = 96
FEATURE_ROWS = WINDOW_HEIGHT // 8
CONTEXT = 128
UPPER_STEPS, MAIN_STEPS = WIDTH // 8, WIDTH // 4


def convolution(inputs: int, outputs: int, stride: int | tuple[int, int] = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False), nn.BatchNorm2d(outputs), nn.ReLU()
    )


def standardise(pictures: Tensor) -> Tensor:
    centred = pictures - pictures.mean((2, 3), keepdim=True)
    return centred / ((centred * centred).mean((2, 3), keepdim=True) + 4).sqrt()


class Locator(nn.Module):
    """Cuts out a level window around the text, so that a loose or tilted crop reads as well.

    Its corners go clockwise from the top left, with the crop's edges at -1 and 1.
    """

    def __init__(self) -> None:
        super().__init__()
        self.look = nn.Sequential(
            nn.AvgPool2d(2),
            convolution(1, 16, 2),
            convolution(16, 48, 2),
            convolution(48, 48),
            convolution(48, 48, 2),
            nn.Flatten(),
            nn.Linear(48 * (WIDTH // 16) * (HEIGHT // 16), OVERVIEW),
            nn.ReLU(),
        )
        self.shift = nn.Linear(OVERVIEW, 8)
        nn.init.zeros_(self.shift.weight)
        self.whole = torch.tensor([(-1.0, -1), (1, -1), (1, 1), (-1, 1)])
        centres = [(torch.arange(size) + 0.5) / size for size in (WINDOW_HEIGHT, WIDTH)]
        y, x = torch.meshgrid(*centres, indexing="ij")
        self.blend = torch.stack([(1 - x) * (1 - y), x * (1 - y), x * y, (1 - x) * y]).flatten(1)

    def forward(self, crops: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        overview = self.look(standardise(crops))
        with torch.autocast("cpu", enabled=False):
            corners = self.whole + 0.25 * self.shift(overview.float()).view(-1, 4, 2)
            # The reading loss steers the window only gently: its gradient is noisy.
            steered = corners.detach().lerp(corners, 0.05) if self.training else corners
            grid = (
                (steered.transpose(1, 2) @ self.blend)
                .transpose(1, 2)
                .reshape(-1, WINDOW_HEIGHT, WIDTH, 2)
            )
            window = nn.functional.grid_sample(crops, grid, "bilinear", "border", False)
        return window, corners, overview


class Rows(nn.Module):
    """Reduces a feature map to one sequence: 16 steps of upper row, then 32 of main row.

    Each column attends to the height where its row's text is, which passes over
    small print. A one-row plate leaves the upper row blank.
    """

    def __init__(self) -> None:
        super().__init__()
        self.local = nn.Linear(FEATURES, 2)
        self.layout = nn.Sequential(
            nn.Linear(FEATURES * FEATURE_ROWS + OVERVIEW, 64),
            nn.ReLU(),
            nn.Linear(64, 2 * FEATURE_ROWS + CONTEXT),
        )
        self.prior = nn.Parameter(
            torch.tensor([[1.5, 1, -1, -2], [-1.5, 0.5, 1, 0]]).T.unsqueeze(1)
        )
        self.widen = nn.Linear(FEATURES, CONTEXT)
        self.position = nn.Parameter(torch.zeros(UPPER_STEPS + MAIN_STEPS, CONTEXT))

    def forward(self, features: Tensor, overview: Tensor) -> Tensor:
        grid = features.permute(0, 2, 3, 1)
        summary = torch.cat([grid.mean(2).flatten(1), overview], 1)
        bias, style = self.layout(summary).split([2 * FEATURE_ROWS, CONTEXT], 1)
        weights = (self.local(grid) + bias.view(-1, FEATURE_ROWS, 1, 2) + self.prior).softmax(1)
        upper = (grid * weights[..., :1]).sum(1).view(-1, UPPER_STEPS, 2, FEATURES).mean(2)
        main = (grid * weights[..., 1:]).sum(1)
        return self.widen(torch.cat([upper, main], 1)) + self.position + style[:, None]


class Recogniser(nn.Module):
    """From uint8 [N, 1, HEIGHT, WIDTH]: CTC logits, a "readable" logit and the window read."""

    def __init__(self) -> None:
        super().__init__()
        self.locator = Locator()
        self.trunk = nn.Sequential(
            convolution(1, 16, 2),
            convolution(16, 48, 2),
            convolution(48, 64),
            convolution(64, 64),
            convolution(64, FEATURES, (2, 1)),
            convolution(FEATURES, FEATURES),
            convolution(FEATURES, FEATURES),
        )
        self.rows = Rows()
        self.context = nn.LSTM(CONTEXT, CONTEXT // 2, batch_first=True, bidirectional=True)
        self.characters = nn.Linear(2 * CONTEXT, len(ALPHABET) + 1)
        self.readable = nn.Sequential(nn.Linear(2 * CONTEXT, 32), nn.ReLU(), nn.Linear(32, 1))

    def forward(self, crops: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        window, corners, overview = self.locator(crops.float())
        steps = self.rows(self.trunk(standardise(window)), overview)
        steps = torch.cat([steps, self.context(steps)[0]], 2)
        return self.characters(steps), self.readable(steps.mean(1))[:, 0], corners
