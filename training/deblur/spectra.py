"""Pictures are square and periodic here, so a blur is a product of spectra."""

import math

import torch
from torch import Tensor
from torch.nn import functional


def spectrum(kernel: Tensor, side: int) -> Tensor:
    own = kernel.shape[-1]
    padded = functional.pad(kernel, (0, side - own, 0, side - own))
    return torch.fft.rfft2(padded.roll((-own // 2, -own // 2), (3, 4)))


def kernel_of(gains: Tensor, side: int) -> Tensor:
    """The middle of it."""
    return torch.fft.irfft2(gains).roll((side // 2, side // 2), (3, 4))[..., :side, :side]


def filtered(values: Tensor, gains: Tensor) -> Tensor:
    return torch.fft.irfft2(torch.fft.rfft2(values) * gains)


def lags(like: Tensor) -> Tensor:
    """0, 1, 2 and so on, and then up to -1."""
    side = like.shape[-2]
    return (torch.arange(side, device=like.device) + side // 2) % side - side / 2


def frequencies(like: Tensor) -> tuple[Tensor, Tensor]:
    """Down and across a spectrum, in radians."""
    angles = lags(like) * (math.tau / like.shape[-2])
    return angles[:, None], angles[: len(angles) // 2 + 1].abs()


def roughness(like: Tensor) -> Tensor:
    """The power that a picture's slopes have, beside its own."""
    down, across = frequencies(like)
    return 4 - 2 * down.cos() - 2 * across.cos()


def power(gains: Tensor) -> Tensor:
    return gains.real.square() + gains.imag.square()


def spectral_mean(values: Tensor) -> Tensor:
    """Over the whole spectrum, of which `values` are one half."""
    total = 2 * values.sum((3, 4), True) - values[..., :: values.shape[4] - 1].sum((3, 4), True)
    return total / values.shape[3] ** 2
