"""The plate detector: a fully convolutional net on luma, and its loss.

Each 8x8 cell of the picture gets nine numbers: the logit that a plate is centred there, then x and
y of the plate's corners (clockwise from top left), from the cell's centre in units of 16 pixels.
"""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

STRIDE = 8
CORNER_UNIT = 16
LUMA_MEAN, LUMA_SPREAD = 128, 64
UNIT_SQUARE = torch.tensor([[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]])


def block(inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> nn.Sequential:
    padding = (kernel - stride + 1) // 2
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, padding, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Detector(nn.Module):
    """Takes luma of 0 to 255, [N, 1, H, W], with H and W multiples of 16."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(block(1, 32, 8, 4), block(32, 48, stride=2), block(48, 48))
        self.coarse = nn.Sequential(block(48, 80, stride=2), block(80, 80))
        self.context = nn.Sequential(block(80, 80), block(80, 80))
        self.narrow = block(80, 48, 1)
        self.merge = block(48, 48)
        self.head = nn.Conv2d(48, 9, 1)
        with torch.no_grad():
            self.head.weight *= 0.1
            corners = (UNIT_SQUARE - 0.5) * torch.tensor([2.5, 1.0])
            self.head.bias.copy_(torch.cat([torch.tensor([-4.0]), corners.flatten()]))

    def features(self, centred: Tensor) -> Tensor:
        fine = self.fine(centred)
        coarse = self.coarse(fine)
        coarse = self.narrow(coarse + self.context(coarse))
        return self.merge(fine + functional.interpolate(coarse, scale_factor=2.0))

    def forward(self, luma: Tensor) -> Tensor:
        features = self.features((luma - LUMA_MEAN) / LUMA_SPREAD)
        with torch.autocast("cpu", enabled=False):  # bfloat16 is too coarse for positions
            return self.head(features.float())


def padded(luma: np.ndarray) -> np.ndarray:
    return np.pad(luma, [(0, -side % 16) for side in luma.shape], constant_values=LUMA_MEAN)


def tiles(luma: np.ndarray) -> np.ndarray:
    """The exported model's input: with a margin of 2, cut into 4x4, as [H/4 + 1, W/4 + 1, 16]."""
    framed = np.pad(luma, 2, constant_values=LUMA_MEAN)
    rows = len(framed) // 4
    return framed.reshape(rows, 4, -1, 4).swapaxes(1, 2).reshape(rows, -1, 16)


def heat_loss(logits: Tensor, heat: Tensor) -> Tensor:
    """Focal loss. Cells of heat 1 are plates; the others count for less as their heat nears 1."""
    probability = logits.sigmoid()
    positive = heat == 1
    missed = -functional.logsigmoid(logits) * (1 - probability) * positive
    invented = -functional.logsigmoid(-logits) * probability * (1 - heat) ** 3
    return (missed.sum() + invented.sum()) / positive.sum().clamp(min=1)


def corner_loss(output: Tensor, cells: Tensor) -> Tensor:
    """Corner error in plate widths and heights, over rows of (n, y, x, weight, exact, 8 corners).

    Most photos are labelled with a box alone. That box, carried through the augmentation, must
    just enclose the predicted corners, which leaves the net free to find the plate's true slant.
    """
    sample, row, column = cells[:, :3].long().T
    weight, exact, quad = cells[:, 3], cells[:, 4], cells[:, 5:].view(-1, 4, 2)
    centre = (cells[:, [2, 1]] + 0.5) * STRIDE
    corners = output[sample, 1:, row, column].view(-1, 4, 2) * CORNER_UNIT + centre[:, None]
    across = quad[:, 1] - quad[:, 0] + quad[:, 2] - quad[:, 3]
    down = quad[:, 3] - quad[:, 0] + quad[:, 2] - quad[:, 1]
    error = (corners - quad) @ torch.linalg.inv(torch.stack([across, down], 1) / 2)
    placed = error + UNIT_SQUARE
    enclosure = (placed.amin(1).abs() + (placed.amax(1) - 1).abs()).mean(1) / 2
    each = error.abs().mean((1, 2))
    loss = exact * each + (1 - exact) * (0.8 * enclosure + 0.2 * each)
    return (loss * weight).sum() / weight.sum().clamp(min=1)


def peaks(output: np.ndarray, threshold: float) -> list[tuple[float, np.ndarray]]:
    """Score and corners at each local maximum of one picture's output, [9, H, W]."""
    score = 1 / (1 + np.exp(-output[0]))
    found = []
    for row, column in np.argwhere(score >= threshold):
        around = score[max(row - 1, 0) : row + 2, max(column - 1, 0) : column + 2]
        if score[row, column] == around.max():
            centre = (np.array([column, row]) + 0.5) * STRIDE
            corners = output[1:, row, column].reshape(4, 2) * CORNER_UNIT + centre
            found.append((float(score[row, column]), corners))
    return found
