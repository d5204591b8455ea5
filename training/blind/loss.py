"""How far a round's kernel is from the truth, by what that would cost the restored picture."""

from collections.abc import Sequence

import torch
from torch import Tensor

from training.blind import model
from training.blind.model import View
from training.blind.samples import Truth
from training.deblur.spectra import (
    filtered,
    frequencies,
    kernel_of,
    lags,
    power,
    roughness,
    spectral_mean,
    spectrum,
)


def turn(down: Tensor, across: Tensor, like: Tensor) -> Tensor:
    """The gains that move a picture."""
    angles = frequencies(like)
    phases = -(angles[0] * down + angles[1] * across)
    return torch.complex(phases.cos(), phases.sin())


def fine_turn(found: Tensor, true: Tensor, costs: Tensor) -> Tensor:
    """One step of Gauss and Newton, towards the place where `true` best matches `found`."""
    pull, stiffness = (true * found.conj()).imag * costs, power(true) * costs
    y, x = frequencies(true)
    yy, xx, xy = (spectral_mean(stiffness * term) for term in (y * y, x * x, x * y))
    py, px = spectral_mean(pull * y), spectral_mean(pull * x)
    yy, xx = yy * 1.05 + 1e-12, xx * 1.05 + 1e-12
    moves = ((xx * py - xy * px), (yy * px - xy * py))
    down, across = ((move / (xx * yy - xy * xy)).nan_to_num(0).clamp(-1, 1) for move in moves)
    return turn(down, across, true)


def targets_of(view: View, truth: Truth) -> list[Tensor]:
    """No picture tells where its kernel lies, so the truth is moved to the present one."""
    side = view.slopes.shape[-1]
    found, true = spectrum(view.kernel, side), spectrum(truth.kernel, side)
    rough = roughness(true)
    noise = 2 * (view.noise**2 + 0.004) * rough
    costs = 1 / ((power(true) + noise + 0.002) * (rough + 0.02))
    best = torch.fft.irfft2(found * true.conj()).flatten(3).argmax(3)[..., None, None]
    moved = turn(lags(true)[best // side], lags(true)[best % side], true)
    for _ in range(2):
        moved = moved * fine_turn(found, true * moved, costs)
    # A tenth of the error that the true kernel leaves.
    floor = spectral_mean(noise * costs) / 10
    slopes = filtered(truth.slopes, moved.conj()) / view.contrast
    return [slopes, torch.view_as_real(true * moved), costs / floor]


def losses(weights: list[Tensor], batch: Sequence[Tensor]) -> tuple[Tensor, ...]:
    """Of the kernel's effect, of its weights, and of the sharp slopes."""
    view, (slopes, parts, costs) = View(*batch[:-3]), batch[-3:]
    drawn, raw = model.advance(weights, view)
    true = torch.view_as_complex(parts)
    found = spectrum(model.settle(raw, view.kernel), slopes.shape[-1])
    true = true * fine_turn(found.detach(), true, costs)
    effect = spectral_mean(power(found - true) * costs).log1p()

    # Where a weight is negative, only this term can raise it.
    wanted = kernel_of(true, raw.shape[-1]) / model.level_of(view.kernel)
    is_lit = wanted > wanted.amax((3, 4), True) / 20
    misses = (raw.where(is_lit, raw.relu()) - wanted.relu()).square().sum((3, 4), True)
    shape = (misses / wanted.square().sum((3, 4), True) + 0.03).log()
    errors = ((drawn - slopes) * view.known).square().mean((2, 3, 4))
    return effect.mean(), shape.mean(), (errors + 0.003).log().mean()


def loss_of(weights: list[Tensor], batch: Sequence[Tensor]) -> Tensor:
    effect, shape, slopes = losses(weights, batch)
    return effect + 0.5 * shape + 1.5 * slopes
