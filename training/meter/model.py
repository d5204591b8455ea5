"""What the meter sees, and how its answers are pooled. core/filters/photo does the same in C."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from training import network
from training.network import ADD, RELU, Kind, Layer
from training.photo import model as photo
from training.tools import block_dct, constant


def point_block(slot: int, inner: int) -> list[Layer]:
    return [Layer(Kind.POINT, RELU, slot, 0, 64, inner), Layer(Kind.POINT, ADD, 0, slot, inner, 64)]


LAYERS = [
    Layer(Kind.POINT, 0, 0, 1, 32, 64),
    *point_block(1, 64),
    Layer(Kind.DOWN, 0, 1, 2, 64, 64),
    *point_block(2, 128),
    *network.blocks(2, 64, 1),
    Layer(Kind.DOWN, 0, 2, 3, 64, 64),
    *network.blocks(3, 64, 1),
    Layer(Kind.UP, ADD, 3, 2, 64, 64),
    *point_block(2, 128),
    Layer(Kind.POINT, 0, 2, 0, 64, 32),
]

REPEATS, GREY, SHOWS = 26, 30, 31  # Among the traits.
GAIN = 4  # From the network's outputs to levels and log odds.


def level(deviations: Tensor) -> Tensor:
    """The logarithm of a deviation, but in proportion to it under one 8-bit level."""
    return torch.asinh(deviations * 255)


def spectral_traits(blocks: Tensor) -> list[Tensor]:
    """Deviations: of each ring, of a typical coefficient, by direction, and of colour."""
    dct = block_dct(8, blocks.device)
    values = blocks.flatten(-2) @ torch.kron(dct, dct).T
    rings = constant(photo.BANDS, blocks.device)
    k = torch.arange(64, device=blocks.device)
    u, v = k % 8, k // 8
    middle, fine = rings[2:5].sum(0), rings[5:].sum(0)
    detail = middle + fine

    def mean(of: Tensor, *masks: Tensor) -> Tensor:
        weights = torch.stack(masks, 1)
        return of @ (weights / weights.sum(0))

    luma, colour = values[..., 0, :], values[..., 1:, :]
    follows = mean(colour * luma[..., None, :], detail).square().sum(-2)
    squares = [
        mean(luma.square(), *rings[1:], detail * (u > 2 * v), detail * (v > 2 * u)),
        mean(colour.square().mean(-2), *rings[1:]),
        mean(colour[..., 0, :].square(), detail),
        follows / (mean(luma.square(), detail) + 1e-12),
    ]
    sizes = [mean(luma.abs(), middle, fine), mean(colour.abs().mean(-2), detail)]
    return [torch.cat(squares, -1).sqrt(), *sizes]


def spatial_traits(luma: Tensor) -> list[Tensor]:
    """Deviations: of the pixels' bumps by three norms, of a slant, and of the calmest quarter."""
    around = luma[..., :-2, 1:-1] + luma[..., 2:, 1:-1] + luma[..., 1:-1, :-2] + luma[..., 1:-1, 2:]
    bumps = (luma[..., 1:-1, 1:-1] - around / 4).flatten(-2)
    cubes = (bumps**3).mean(-1)
    falling = (luma[..., 1:, 1:] - luma[..., :-1, :-1]).square().mean((-1, -2)).sqrt()
    rising = (luma[..., 1:, :-1] - luma[..., :-1, 1:]).square().mean((-1, -2)).sqrt()
    quarters = bumps.square().unflatten(-1, (2, 3, 2, 3)).mean((-1, -3))
    found = [
        bumps.abs().mean(-1),
        (cubes.abs() ** (1 / 3)).copysign(cubes),
        bumps.square().square().mean(-1) ** 0.25,
        (falling - rising).abs(),
        quarters.amin((-1, -2)).sqrt(),
    ]
    return [torch.stack(found, -1)]


def blocks_of(planes: Tensor) -> Tensor:
    """(pictures, crops, y, x, planes, 8, 8)"""
    return planes.unflatten(4, (-1, 8)).unflatten(3, (-1, 8)).permute(0, 1, 3, 5, 2, 4, 6)


def traits_of(pixels: Tensor, hidden: Tensor) -> Tensor:
    """32 of each 8 x 8 pixels, which are 0 if any is hidden: (pictures, crops, y, x, 32)."""
    colours = blocks_of(photo.squeeze(pixels))
    blocks = blocks_of(photo.to_opponent(photo.squeeze(pixels))).contiguous()
    deviations = torch.cat([*spectral_traits(blocks), *spatial_traits(blocks[..., 0, :, :])], -1)
    means = blocks.mean((-1, -2))
    others = [
        (colours[..., 1:] == colours[..., :-1]).float().mean((-1, -2, -3)),
        (colours.abs() < 1e-3).float().mean((-1, -2, -3)),
        ((colours - 1).abs() < 1e-3).float().mean((-1, -2, -3)),
        means[..., 1:].norm(dim=-1),
        means[..., 0] / 3**0.5,
        torch.ones_like(means[..., 0]),
    ]
    traits = torch.cat([level(2 * deviations) / 2 - 1, torch.stack(others, -1)], -1)
    return traits * ~blocks_of(hidden).flatten(-3).any(-1, True)


class Cells(NamedTuple):
    """What the meter says of each 16 x 16 pixels: (pictures, cells, ...)."""

    levels: Tensor  # Of luma and chroma, by band.
    trust: Tensor  # In those two, and in the verdict. From 0 to 1.
    verdict: Tensor  # The log odds that the picture has any noise.
    shares: Tensor  # How much of the cell shows.
    blanks: Tensor  # How much of it is blank. That has no noise, but next to no say either.
    tones: Tensor


def read_cells(weights: list[Tensor], traits: Tensor) -> Cells:
    inputs = traits.flatten(0, 1).movedim(-1, 1)
    outputs = network.run(LAYERS, weights, inputs).float() * GAIN
    parts = torch.cat([inputs[:, GREY:], inputs[:, REPEATS, None] > 0.85], 1).float()
    outputs, means = (
        x.movedim(1, -1).reshape(len(traits), -1, x.shape[1])
        for x in (outputs, functional.avg_pool2d(parts, 2))
    )
    shares = means[..., 1]
    tones = photo.tone_of(means[..., 0] / shares.clamp(min=0.1))
    levels = outputs[..., :16].unflatten(2, (2, 8))
    trust = outputs[..., 16:19].sigmoid()
    return Cells(levels, trust, outputs[..., 19], shares, means[..., 2], tones)


def pool(cells: Cells) -> tuple[Tensor, Tensor]:
    """Each picture's levels as (tones, luma and chroma, bands), and its verdict."""
    trust, varied = cells.trust**3 + 1e-9, cells.shares - cells.blanks
    counted = varied + 1e-3 * cells.blanks
    own = cells.levels * (varied / (counted + 1e-30))[..., None, None]
    levels = [photo.by_tone(cells.tones, trust[..., i] * counted, own[:, :, i]) for i in range(2)]
    says = trust[..., 2] * cells.shares
    verdicts = (says * cells.verdict).sum(1) / (says.sum(1) + 1e-30)
    return torch.stack(levels, 2), verdicts
