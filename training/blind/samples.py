"""Blurred grey pictures, each with a first kernel such as a smaller copy of it would leave."""

from typing import NamedTuple

import torch
from torch import Tensor

from training.blind.model import State, resample, slopes_of
from training.deblur import samples
from training.deblur.kernels import make_kernels, places, point, unit
from training.deblur.model import CLIPPED
from training.deblur.spectra import filtered, spectrum
from training.photo.samples import vary
from training.pictures import Pictures
from training.tools import blur, energy, often, spread, uniform


class Truth(NamedTuple):
    slopes: Tensor
    kernel: Tensor


def busiest(crops: Tensor) -> Tensor:
    """The better one of each two, as the estimate also reads a picture's best parts."""
    one, other = crops.chunk(2)
    first, second = (energy(slopes_of(some)) for some in (one, other))
    return one.where(first > second, other)


def with_background(light: Tensor) -> Tensor:
    """In some, up to nine tenths are out of focus. The kernel to find is that of the rest."""
    x = places(light, 32)
    disc = unit((spread(light, 1.5, 14) + 0.5 - x.hypot(x[:, None])).clamp(0, 1))
    heights = samples.field(light, 3)
    heights = heights - heights.mean((3, 4), True)
    heights = heights * energy(heights).rsqrt() + uniform(light, -0.3, 1.3)
    part = (heights * spread(light, 2, 60)).clamp_(0, 1) * often(light, 0.18)
    return light.lerp(filtered(light, spectrum(disc, light.shape[-1])), part).clamp_(min=0)


def first_kernels(like: Tensor, side: int, share_unknown: float) -> tuple[Tensor, Tensor]:
    """The true ones, and those to start from: near, or coarse, or in part wrong, or just a spot."""
    true, told = make_kernels(spread(like, 0.5, 2.5), side)
    x = places(like, side)
    is_sharp = often(like, 0.09)
    true, told = (point(true).where(is_sharp, k) for k in (true, told))
    true = unit(blur(true, uniform(like, 0.1, 0.6).where(is_sharp & often(like, 0.4), 0.1)))
    uneven = (samples.field(told, 6) * uniform(like, 0, 1.2) * often(like, 0.4)).exp()
    stray = told.roll(len(told) // 7 + 1, 0) * uniform(like, 0, 0.4) * often(like, 0.15)
    told = blur(unit(told * uneven) + stray, spread(like, 0.6, 1.6).where(often(like, 0.85), 0.1))
    spot = torch.exp(-0.5 * (x.hypot(x[:, None]) / spread(like, 0.4, 1.8)) ** 2)
    return true, resample(unit(spot.where(often(like, share_unknown), told)))


def windows(like: Tensor, least: float) -> Tensor:
    """A rectangle, with sides from that share of the picture's on."""
    steps = torch.arange(like.shape[-1], device=like.device) / like.shape[-1]
    size = spread(like, least, 1.3)
    return (steps < size * spread(like, 0.8, 1.25)) & (steps[:, None] < size)


def make_samples(pictures: Pictures, count: int, side: int, grid: int) -> tuple[State, Truth]:
    """The smaller pictures stand for reduced copies, which have less noise."""
    is_small = side < 128
    values = vary(busiest(samples.periodic_crops(pictures, 2 * count, side)))
    is_linear, is_grey = often(values, 0.5), often(values, 0.15)
    light = with_background(samples.scenes(values, is_linear, is_grey))
    true, told = first_kernels(light, grid, 0.3 if is_small else 0.04)

    # A camera also turns a little, so that no kernel is exact.
    gains = spectrum(true, side)
    other = spectrum(resample(true, 1.15), side)
    part = samples.field(light, 2).clamp(0, 1) * often(light, 0.25)
    clean = filtered(light, gains).lerp_(filtered(light, other), part).clamp_(min=0)
    noisy, _, is_clipped = samples.record(clean, is_linear, is_grey)
    known = ~(is_clipped & (noisy.amax(2, True) >= CLIPPED))
    known &= windows(light, 0.6 if is_small else 0.75) & (samples.showing_parts(light) > 0)
    errors = (noisy - clean).mean(2, True) * known
    errors *= spread(light, 0.08, 1).where(often(light, 0.75 if is_small else 0.35), 1)
    noise = (
        samples.middle_noise(errors) * 3**0.5 / known.float().mean((3, 4), True).add(0.01).sqrt()
    )
    noise = samples.mismeasure(noise).clamp(min=1e-4)

    known = (known & known.roll(-1, 3) & known.roll(-1, 4)).float()
    slopes = slopes_of(clean.mean(2, True) + errors) * known
    far = places(true, grid).abs()
    is_lit = (true > true.amax((3, 4), True) / 100) | (told > told.amax((3, 4), True) / 100)
    needed = (far.maximum(far[:, None]) * is_lit).amax((3, 4), True) + 1
    reach = needed.maximum(uniform(light, 0.15, 0.8) * grid).clamp(max=grid // 2 - 1).floor()
    state = State(slopes, known, noise, told, reach, torch.zeros_like(noise))
    return state, Truth(slopes_of(light.mean(2, True)), true)
