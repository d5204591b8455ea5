"""What goes into the networks and comes out of them. core/filters/photo does the same in C."""

import math
from itertools import pairwise

import torch
from torch import Tensor
from torch.nn import functional

from training import network
from training.tools import block_dct, constant, mix

LAYERS = {
    "best": network.u_net(16, [64, 128, 160, 192], [1, 1, 1, 1], [2, 3, 1]),
    "fast": network.u_net(16, [32, 64, 96], [0, 1, 1], [1, 1]),
}

OPPONENT = tuple(
    tuple(value / math.hypot(*row) for value in row) for row in ((1, 1, 1), (1, 0, -1), (1, -2, 1))
)
GAIN = 4  # From values to the networks' units.
MIDDLE = ((3**0.5 / 2,), (0.0,), (0.0,))

# Rings of an 8 x 8 DCT, by their squared radii; and tones, of which 12 lie between 0 and 1.
RINGS = (0, 1, 3, 7, 13, 22, 38, 63, 99)
BANDS = tuple(
    tuple(float(low <= u * u + v * v < high) for u in range(8) for v in range(8))
    for low, high in pairwise(RINGS)
)
TONES = 16


def squeeze(values: Tensor) -> Tensor:
    """Light past 2 or under -1 is put on a logarithmic scale."""
    inner = values.clamp(-1, 2)
    return inner + (values - inner).abs().log1p().copysign(values)


def to_opponent(values: Tensor) -> Tensor:
    return mix(constant(OPPONENT, values.device), values)


def from_opponent(values: Tensor) -> Tensor:
    return mix(constant(OPPONENT, values.device).T, values)


def tone_of(grey: Tensor) -> Tensor:
    """A place among the tones."""
    return (12 * grey.clamp(0, 1) + 4 - 4 / grey.clamp(min=1) - 0.5).clamp(0, TONES - 1)


def tones_of(planes: Tensor, side: int) -> Tensor:
    """Of squares of opponent planes: (pictures, crops, y, x)."""
    return tone_of(functional.avg_pool2d(planes[:, :, 0], side) / 3**0.5)


def by_tone(tones: Tensor, weights: Tensor, values: Tensor) -> Tensor:
    """Weighted means of (pictures, cells, n) values near each tone: (pictures, tones, n)."""
    distances = tones.flatten(1)[:, None] - torch.arange(TONES, device=tones.device)[:, None]
    nearness = (torch.exp(-(distances**2)) + 0.02 / (1 + distances**2)) * weights[:, None]
    return nearness / (nearness.sum(2, True) + 1e-30) @ values


def true_noise(noise: Tensor, tones: Tensor, counts: Tensor) -> Tensor:
    """Deviations as (pictures, tones, luma and chroma, bands), from blocks of 8 x 8."""
    dct, bands = block_dct(noise.shape[-1], noise.device), constant(BANDS, noise.device)
    squares = (dct @ noise @ dct.T).square_()
    squares = torch.stack([squares[:, :, 0], squares[:, :, 1:].mean(2)], 2)
    blocks = squares.unflatten(4, (-1, 8)).unflatten(3, (-1, 8)).permute(0, 1, 3, 5, 2, 4, 6)
    rings = blocks.flatten(5) @ (bands.T / bands.sum(1))
    table = by_tone(tones, counts.flatten(1), rings.flatten(1, 3).flatten(2))
    return table.sqrt().unflatten(2, (2, 8))


def hints_of(table: Tensor) -> Tensor:
    """What a denoiser is told for each tone: a pixel's deviation and the coarse one, of both."""
    sizes = constant(BANDS, table.device).mean(1)
    squares = table.square()
    return torch.stack([(squares * sizes).sum(3), squares[..., :2].mean(3)], 3).sqrt().flatten(2)


def hint_planes(hints: Tensor, planes: Tensor) -> Tensor:
    """Those of each 2 x 2 pixels' tone: (pictures, crops, 4, y, x)."""
    tones = tones_of(planes, 2)
    places = tones.flatten(1)[:, None].expand(-1, 4, -1)
    darker = places.long().clamp(max=TONES - 2)
    found = hints.mT.gather(2, darker).lerp(hints.mT.gather(2, darker + 1), places - darker)
    return found.unflatten(2, tones.shape[1:]).transpose(1, 2)


def inputs_of(planes: Tensor, hints: Tensor) -> Tensor:
    """16 channels at half the size, with the channels last: (pictures, crops, y, x, 16)."""
    centred = planes - constant(MIDDLE, planes.device)[..., None]
    both = torch.cat([functional.pixel_unshuffle(centred, 2), hints], 2).mul_(GAIN)
    kind = torch.half if both.is_cuda else torch.float
    return both.movedim(2, -1).to(kind, memory_format=torch.contiguous_format)


def apply(name: str, weights: list[Tensor], inputs: Tensor) -> Tensor:
    outputs = network.run(LAYERS[name], weights, inputs.flatten(0, 1).movedim(-1, 1))
    return outputs.movedim(1, -1).unflatten(0, inputs.shape[:2]).float() / GAIN
