"""What goes into the restoring network. core/filters/deblur does the same in C."""

import math
from dataclasses import replace
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from training import network
from training.deblur.kernels import moments
from training.deblur.spectra import filtered, lags, power, roughness, spectrum
from training.photo.model import GAIN, to_opponent

_U_NET = network.u_net(64, [64, 128, 160, 192], [1, 1, 1, 1], [2, 2, 1])
LAYERS = [*_U_NET[:-1], replace(_U_NET[-1], outputs=16)]

STEPS = 8
PEDESTAL = 0.01
GUARD = 1e-6
CLIPPED = 0.995
BALANCES = 100, 12  # Of the two Wiener filters, for each unit of the noise's variance.
DOUBT_NOISE = 0.006  # What a doubt of 1 adds to the noise.
KNEES = 2.0, 0.08  # For encoded values, and for linear light.


class Problem(NamedTuple):
    """Shapes are (pictures, 1, planes, rows, columns), or 1 along some of those."""

    blurred: Tensor
    shows: Tensor  # 1 or 0.
    is_clipped: Tensor  # Whether the picture ends at white.
    is_linear: Tensor
    kernel: Tensor
    noise: Tensor  # Of the encoded luminance, at middle frequencies.
    doubt: Tensor  # In the kernel, from 0 to 1.


def curve(values: Tensor, is_linear: Tensor) -> Tensor:
    """About as the eye sees, with a logarithm's slope far from 0."""
    knee = KNEES[0] + (KNEES[1] - KNEES[0]) * is_linear
    return (values / knee).asinh_() / (1 / knee).asinh()


def wiener_taps(gains: Tensor, balance: Tensor, radius: Tensor) -> Tensor:
    """For a picture whose slopes are white. The taps fade out, and sum to 1."""
    taps = torch.fft.irfft2(gains.conj() / (power(gains) + balance * roughness(gains)))
    fade = (2 * lags(gains).abs() / (16 + 10 * radius).ceil() - 1).clamp(0, 1)
    window = (fade * math.pi / 2).cos() ** 2
    window = window * window.mT
    taps *= window
    return taps + window * ((1 - taps.sum((3, 4), True)) / window.sum((3, 4), True))


def lucy(problem: Problem, gains: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Richardson and Lucy's steps with momentum. Also what they leave, and where that is known."""
    seen, shows, back = problem.blurred + PEDESTAL, problem.shows, gains.conj().resolve_conj()
    is_full = problem.is_clipped & (problem.blurred >= CLIPPED)
    least = torch.full_like(seen, -1e30).masked_fill_(is_full, 0)
    light = seen.clamp(min=0)
    sharp = filtered(light * shows, back) / filtered(shows, back).clamp_(min=1e-3)
    last, guarded = sharp.clamp_(min=0), light + GUARD
    for step in range(STEPS):
        ratios = torch.div(guarded, filtered(sharp, gains).clamp_(min=0).add_(GUARD)).sub_(1)
        changes = filtered(ratios.clamp_(min=least).mul_(shows), back).clamp_(min=-1)
        now = sharp.addcmul(sharp, changes)
        sharp, last = now.lerp(last, -(step + 1) / (step + 3)).clamp_(min=now / 2), now
    left = (seen - filtered(sharp, gains)).clamp_(min=least).mul_(shows)
    return sharp - PEDESTAL, left, 1 - is_full.float().mean(2, True)


def inputs_of(problem: Problem) -> tuple[Tensor, Tensor]:
    """64 channels at half the size, and the estimate that the network is to correct."""
    gains = spectrum(problem.kernel, problem.blurred.shape[-1])
    radius, *elongation = moments(problem.kernel)
    sharp, left, is_known = lucy(problem, gains)
    variance = problem.noise**2 + (DOUBT_NOISE * problem.doubt) ** 2
    filters = [wiener_taps(gains, balance * variance, radius) for balance in BALANCES]
    base, bold = (sharp + filtered(left, torch.fft.rfft2(taps)) for taps in filters)
    base, *others = (curve(x, problem.is_linear) for x in (base, bold, sharp, problem.blurred))
    planes = [to_opponent(x) * GAIN for x in (base - 0.5, *(other - base for other in others))]
    fine = functional.pixel_unshuffle(torch.cat([*planes, is_known / 2], 2) * problem.shows, 2)

    noises = [problem.noise * taps.square().sum((3, 4), True).sqrt() * 8 for taps in filters]
    hints = [problem.noise * 16, *noises, (problem.noise * 100).log() / 4, problem.doubt / 2]
    hints += [radius.log1p() / 4, *(e / 2 for e in elongation), problem.is_linear / 2]
    shows = functional.max_pool2d(problem.shows[:, 0], 2)[:, None]
    coarse = functional.pad(torch.cat(hints, 2), (0, 0, 0, 0, 0, 3)) * shows
    kind = torch.half if fine.is_cuda else torch.float
    return torch.cat([fine.to(kind), coarse.to(kind)], 2), base
