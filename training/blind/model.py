"""One round of the estimate. core/filters/deblur/round.c does the same in C.

The picture's sharp slopes are drawn twice: as flat fields with few edges, and by a network. What
each drawing leaves unexplained is correlated with it, and from that a second network mends the
kernel. Shapes are (pictures, 1, planes, rows, columns).
"""

from dataclasses import replace
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from training import network
from training.deblur.kernels import moments, places
from training.deblur.spectra import (
    frequencies,
    kernel_of,
    lags,
    power,
    roughness,
    spectral_mean,
    spectrum,
)

_EDGES = network.u_net(32, [48, 64, 96], [1, 1, 1], [1, 1])
LAYERS = {
    "edges": [*_EDGES[:-1], replace(_EDGES[-1], outputs=16)],
    "kernel": network.u_net(16, [32, 48, 64, 96], [1, 1, 1, 1], [1, 1, 1]),
}

BALANCE = 0.5, 0.002  # Of Wiener's filter: times the noise, and flat.
EDGE_COST = 10, 2  # Times the noise, and times the blurred slopes' power.
STIFFNESS = [0.02 * 3**step for step in range(6)]
FIELD_SALIENCE, SALIENCE = 0.8, 3
DAMPING = 0.03
RIDGE, SPARSITY, FIT_STEPS = 0.05, 0.01, 40
FAINTEST, SPECK = 0.025, 0.12
LAG_SIGMA = 5  # Of the window that smooths the sharp slopes' spectrum.
EULER = 0.5772


class State(NamedTuple):
    slopes: Tensor  # Across and down. Where they are not known, the last round's guess.
    known: Tensor  # 1 or 0.
    noise: Tensor  # A pixel's deviation.
    kernel: Tensor
    reach: Tensor  # The kernel is 0 further than this from its centre, along either axis.
    age: Tensor  # The rounds that it has had at this size.


class View(NamedTuple):
    """What a round makes of a state before any network runs. Slopes have a variance of about 1."""

    inputs: Tensor
    slopes: Tensor
    known: Tensor
    kernel: Tensor
    steps: (
        Tensor  # The kernel's changes by the flat fields' fit, their step, and the slopes' power.
    )
    inside: Tensor
    contrast: Tensor
    noise: Tensor
    age: Tensor


class Correlation(NamedTuple):
    """Of a drawing's salient slopes."""

    asked: Tensor  # Their spectrum's product with that of what they leave unexplained.
    strength: Tensor  # Their power.
    blurred: Tensor  # By the present kernel.


def slopes_of(values: Tensor) -> Tensor:
    return torch.cat([values.roll(-1, 4) - values, values.roll(-1, 3) - values], 2)


def steepness(slopes: Tensor, known: Tensor, salience: float) -> Tensor:
    """It is over 1 for the salient slopes, which say most about where the light went."""
    squares = slopes.square().sum(2, True)
    mean = (squares.detach() * known).sum((3, 4), True) / (known.sum((3, 4), True) + 1)
    return squares / (salience * mean + 1e-6)


def salient(slopes: Tensor, known: Tensor) -> Tensor:
    return slopes * (1 - 1 / (steepness(slopes, known, SALIENCE).square() + 1))


def drop_specks(kernel: Tensor) -> Tensor:
    """Faint weights, and connected parts with few of them."""
    weights = (kernel * (kernel > FAINTEST * kernel.amax((3, 4), True)))[:, 0]
    is_lit, count = weights > 0, weights[0].numel()
    parts = torch.arange(count, device=kernel.device).view_as(weights[0]) * is_lit.float()
    for _ in range(kernel.shape[-1]):
        parts = functional.max_pool2d(parts, 3, 1, 1).mul_(is_lit)
    parts, weights = parts.flatten(1).long(), weights.flatten(1)
    sums = torch.zeros_like(weights).scatter_add_(1, parts, weights)
    return (weights * (sums.gather(1, parts) >= SPECK * sums.amax(1, True))).view_as(kernel)


def correlate(drawing: Tensor, slopes: Tensor, known: Tensor, gains: Tensor) -> Correlation:
    transform = torch.fft.rfft2(drawing)
    blurred = torch.fft.irfft2(transform * gains)
    asked = (torch.fft.rfft2((slopes - blurred) * known) * transform.conj()).sum(2, True)
    return Correlation(asked, power(transform).sum(2, True).to(gains.dtype), blurred)


def newton(found: Correlation, known: Tensor, side: int) -> Tensor:
    """Newton's step for the kernel, with the drawing's power smoothed."""
    window = torch.exp(-0.5 * (lags(known) / LAG_SIGMA) ** 2)
    strength = torch.fft.rfft2(torch.fft.irfft2(found.strength) * (window * window[:, None])).real
    area = known.sum((3, 4), True) + 1
    return kernel_of(found.asked / (strength.clamp(min=0) + DAMPING * area), side)


def fit(found: Correlation, kernel: Tensor, inside: Tensor) -> Tensor:
    """The sparse kernel without negative weights that best blurs the drawing into the picture."""
    side = kernel.shape[-1]
    products = kernel_of(found.strength, 2 * side)
    strength = spectrum(products, 2 * side).real

    def spread(weights: Tensor, gains: Tensor) -> Tensor:
        transform = torch.fft.rfft2(weights, (2 * side, 2 * side))
        return torch.fft.irfft2(transform.mul_(gains))[..., :side, :side]

    wanted = (kernel_of(found.asked, side) + spread(kernel, strength)) * inside
    wanted -= SPARSITY * wanted.amax((3, 4), True)
    strength = strength + RIDGE * products[..., side, side, None, None]
    rate = 1 / (strength.amax((3, 4), True) + 1e-9)
    strength, wanted = 1 - strength * rate, wanted * rate
    last = ahead = kernel
    for step in range(FIT_STEPS):
        now = (spread(ahead, strength) + wanted).clamp_(min=0).mul_(inside)
        last, ahead = now, now.lerp(last, -step / (step + 3))
    return settle(drop_specks(last), kernel)


def flatten(slopes: Tensor, matched: Tensor, passed: Tensor, cost: Tensor) -> Tensor:
    """Those of a picture with few edges that explains the blurred one (Xu and others, 2013)."""
    down, across = torch.broadcast_tensors(*frequencies(passed))
    angles = torch.stack([across, down])
    differences, rough = torch.complex(angles.cos() - 1, angles.sin()), roughness(passed)
    for stiffness in STIFFNESS:
        edges = slopes * (slopes.square().sum(2, True) > cost / stiffness)
        sources = (torch.fft.rfft2(edges) * (stiffness * differences.conj())).sum(2, True)
        shares = 1 / (passed + stiffness * rough + 1e-6)
        slopes = torch.fft.irfft2((sources * differences).add_(matched).mul_(shares))
    return slopes


def view_of(state: State) -> tuple[View, Tensor]:
    """Also the slopes for the next round."""
    side = state.slopes.shape[-1]
    gains, rough = spectrum(state.kernel, side), roughness(state.slopes)
    passed, transform = power(gains), torch.fft.rfft2(state.slopes)
    area = state.known.sum((3, 4), True) + 1
    found = power(transform).sum(2, True) / area
    usual = passed * (rough + 0.005) ** -0.25  # Slopes are a little stronger at low frequencies.
    trust = passed / (passed + 0.1) * rough / (rough + 0.1)
    signal = spectral_mean((found - state.noise**2 * rough) * trust) / spectral_mean(usual * trust)
    contrast = signal.clamp(min=state.noise**2 / 4).sqrt()
    noise = state.noise / contrast

    expected = usual + noise**2 * rough + 1e-4
    surprise = (found / contrast**2 / expected + 1e-3).log() + EULER
    by_spectrum = kernel_of(gains * (surprise * usual / expected / 2), state.kernel.shape[-1])

    slopes, matched = state.slopes / contrast, transform * (gains.conj() / contrast)
    undone = torch.fft.irfft2(matched / (passed + BALANCE[0] * noise**2 * rough + BALANCE[1]))
    energy = (slopes.square() * state.known).sum((2, 3, 4), True) / area
    flat = flatten(undone, matched, passed, EDGE_COST[0] * noise**2 + EDGE_COST[1] * energy)
    edges = flat * (steepness(flat, state.known, FIELD_SALIENCE) > 1)
    by_fields = correlate(edges, slopes, state.known, gains)

    age = 1 / (1 + state.age.clamp(max=3))
    fine = functional.pixel_unshuffle(torch.cat([undone, flat, slopes, state.known / 2], 2), 2)
    hints = [noise.log() / 4, noise, age, moments(state.kernel)[0].log1p() / 4]
    inputs = torch.cat([fine, torch.cat(hints, 2).expand(-1, -1, -1, *fine.shape[3:])], 2)
    inputs = inputs.clamp_(-100, 100).movedim(2, -1).bfloat16().contiguous()

    far = places(slopes, state.kernel.shape[-1]).abs()
    inside = (far.maximum(far[:, None]) <= state.reach).float()
    fitted = fit(by_fields, state.kernel, inside) - state.kernel
    steps = torch.cat([fitted, newton(by_fields, state.known, len(far)), by_spectrum], 2)
    view = View(inputs, slopes, state.known, state.kernel, steps, inside, contrast, noise, age)
    return view, (by_fields.blurred * contrast).lerp_(state.slopes, state.known)


def apply(name: str, weights: list[Tensor], inputs: Tensor) -> Tensor:
    """From channels that come last."""
    first = 0 if name == "edges" else len(LAYERS["edges"])
    own = weights[first : first + len(LAYERS[name])]
    return network.run(LAYERS[name], own, inputs[:, 0].movedim(-1, 1))[:, None].float()


def level_of(kernel: Tensor) -> Tensor:
    """The weight that the average bit of light has."""
    return kernel.square().sum((3, 4), True)


def advance(weights: list[Tensor], view: View) -> tuple[Tensor, Tensor]:
    """The sharp slopes, and the new kernel over its level, with negative parts."""
    sharp, change = functional.pixel_shuffle(apply("edges", weights, view.inputs), 2).split(2, 2)
    side = view.kernel.shape[-1]
    gains = spectrum(view.kernel, sharp.shape[-1])
    steps = [
        newton(correlate(drawing, view.slopes, view.known, gains), view.known, side)
        for drawing in (salient(sharp.detach(), view.known), salient(sharp + change, view.known))
    ]
    area = view.known.sum((3, 4), True) + 1
    level = level_of(view.kernel)
    planes = torch.cat([view.kernel, view.steps, *steps], 2) / level
    turned = planes[:, :, :2].flip(3, 4).roll((1, 1), (3, 4))
    x = places(level, side)
    far = (x.hypot(x[:, None]) / (1 + moments(view.kernel)[0])).clamp(max=4) / 8
    hints = [level.log() / 16, view.noise.log() / 8, view.age / 2, area.log() / 8 - 1.2]
    hints += [torch.full_like(level, 0.25), level.sqrt() / 2, (area.rsqrt() / level).log1p() / 2]
    flat = torch.cat(hints, 2).expand(-1, -1, -1, side, side)
    inputs = torch.cat([(2 * torch.cat([planes, turned], 2)).clamp(-16, 16), far, flat], 2)
    inputs = (inputs * view.inside).movedim(2, -1).bfloat16().contiguous()
    changes = apply("kernel", weights, inputs)[:, :, :1]
    return sharp, (planes[:, :, :1] + (planes[:, :, 1:2] + changes) / 2 - 0.02) * view.inside


def settle(raw: Tensor, last: Tensor) -> Tensor:
    kernel = raw.relu() + 1e-3 * last
    return kernel / kernel.sum((3, 4), True)


def resample(kernel: Tensor, scale: float = 1) -> Tensor:
    """Enlarged by Keys's cubic, with its centre of mass in the middle."""
    x = places(kernel, kernel.shape[-1])
    for _ in range(2):
        centre = (kernel * x).sum((3, 4), True)
        far = (x[:, None] - (x / scale + centre)).abs()
        outer = (-0.5 * (far - 1) * (far - 2) ** 2) * (far < 2)
        kernel = (kernel @ (1 + far * far * (1.5 * far - 2.5)).where(far < 1, outer)).mT
    kernel = kernel.clamp(min=0)
    return kernel / kernel.sum((3, 4), True)


def following(weights: list[Tensor], view: View, is_plain: Tensor) -> Tensor:
    """The next round's kernel. A plain round takes the flat fields' fit, whose errors differ."""
    learned = settle(advance(weights, view)[1], view.kernel)
    return resample((view.kernel + view.steps[:, :, :1]).where(is_plain, learned))
