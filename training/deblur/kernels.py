"""Random blurs, each with the kernel that the network is told, which may be wrong."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from training.tools import blur, often, spread, uniform

MOMENTS = 160  # Of a shake's path.


def places(like: Tensor, side: int) -> Tensor:
    """A kernel's centre is at half of its side."""
    return torch.arange(side, device=like.device) - side / 2


def unit(kernels: Tensor) -> Tensor:
    return kernels / kernels.sum((3, 4), True)


def wander(like: Tensor, rows: int) -> Tensor:
    """Smooth curves of about unit size: (pictures, 1, 1, rows, MOMENTS)."""
    knots = torch.randn(len(like), rows, 9, device=like.device)
    return functional.interpolate(knots, MOMENTS, mode="linear", align_corners=True)[:, None, None]


def draw_path(path: Tensor, dwell: Tensor, side: int) -> Tensor:
    path = path - (path * dwell).sum(4, True) / dwell.sum(4, True)
    down, across = (1 - (places(path, side) - path[..., None]).abs()).clamp_(min=0).unbind(3)
    return unit((down * dwell.mT).mT @ across + 1e-12)


def shakes(error: Tensor, side: int) -> tuple[Tensor, Tensor]:
    """A quarter are straight and even."""
    is_bent = often(error, 0.75)
    turns = wander(error, 1) * spread(error, 0.15, 2)
    turns += torch.randn_like(turns).cumsum(4) * uniform(error, 0, 0.2) * often(error, 0.5)
    first = uniform(error, 0, math.tau) * often(error, 0.93)
    angles = first + turns * is_bent
    steps = torch.cat([angles.sin(), angles.cos()], 3)
    path = wander(error, 2).where(is_bent & often(error, 0.35), steps).cumsum(4)
    path -= path.mean(4, True)
    reach = spread(error, side / 20, side / 5).where(
        often(error, 0.5), spread(error, 1, side * 0.42)
    )
    path *= reach / path.abs().amax((3, 4), True)
    dwell = (wander(error, 1) * uniform(error, 0, 1.1) * is_bent).exp()
    wrong = path * (1 + error * uniform(error, -0.08, 0.08))
    wrong += wander(error, 2) * error * (0.25 + 0.015 * reach)
    wrong_dwell = dwell * (wander(error, 1) * error * 0.35).exp()
    return draw_path(path, dwell, side), draw_path(wrong, wrong_dwell, side)


def distances(like: Tensor, stretch: Tensor, turn: Tensor, side: int) -> Tensor:
    x, y = places(like, side), places(like, side)[:, None]
    along, across = x * turn.cos() + y * turn.sin(), y * turn.cos() - x * turn.sin()
    return (along * stretch).hypot(across / stretch)


def discs(error: Tensor, side: int) -> tuple[Tensor, Tensor]:
    """Round or with corners, and even or with a bright or dim rim."""
    radius = spread(error, 1.5, side / 8).where(often(error, 0.5), spread(error, 0.8, side / 3))
    turn, is_odd = uniform(error, 0, math.tau), often(error, 0.4)
    far = distances(error, spread(error, 1, 1.25).where(is_odd, 1), turn, side)
    wedge = math.tau / uniform(error, 4, 10).floor()
    angles = places(error, side)[:, None].atan2(places(error, side)) + turn
    far = (far * (angles % wedge - wedge / 2).cos()).where(often(error, 0.2), far)
    rim = uniform(error, -0.7, 1.5) * is_odd

    def draw(size: Tensor, edge: Tensor) -> Tensor:
        return unit((size + 0.5 - far).clamp(0, 1) * (edge * (far / size).clamp(max=1) ** 2).exp())

    wrong = radius + error * uniform(error, -1, 1) * (0.15 + 0.05 * radius)
    return draw(radius, rim), draw(wrong.clamp(min=0.3), rim + error * uniform(error, -0.7, 0.7))


def glows(error: Tensor, side: int) -> tuple[Tensor, Tensor]:
    """Moffat's profiles, of which most are all but Gaussian."""
    sigma = spread(error, 0.8, 3).where(often(error, 0.5), spread(error, 0.4, side / 10))
    stretch = spread(error, 1, 1.5).where(often(error, 0.3), 1)
    far = distances(error, stretch, uniform(error, 0, math.tau), side)
    tails = spread(error, 1.8, 6).where(often(error, 0.3), 200)

    def draw(width: Tensor) -> Tensor:
        return unit((1 + (far / width) ** 2 / (2 * tails)) ** -tails * (far < 5 * width + 1))

    return draw(sigma), draw(sigma * (1 + error * uniform(error, -0.2, 0.2)))


def make_kernels(error: Tensor, side: int) -> tuple[Tensor, Tensor]:
    """The true ones and the told ones, which differ by an `error` from 0 to about 1."""
    counts = [len(error) * 9 // 16, len(error) // 4]
    parts = error.split([*counts, len(error) - sum(counts)])
    pairs = [make(part, side) for make, part in zip((shakes, discs, glows), parts, strict=True)]
    true, told = (torch.cat(some) for some in zip(*pairs, strict=True))
    softness = spread(error, 0.3, 1.3).where(often(error, 0.4), 0.1)
    true = unit(blur(true, softness))
    told = blur(told, (softness + error * uniform(error, -0.4, 0.5)).clamp(min=0.1))

    # An estimate is grainy, has specks around it, and loses its faintest parts.
    grain = blur(torch.randn_like(told), 0.7) * error * uniform(error, 0, 1)
    halo = blur(told, spread(error, 1, 5))
    told = told * (1 + 0.5 * grain) + halo * grain
    told = (told - told.amax((3, 4), True) * error * uniform(error, 0, 0.05)).clamp_(min=0)
    return true, unit(told + 1e-4 * true)


def point(like: Tensor) -> Tensor:
    """No blur."""
    x = places(like, like.shape[-1])
    return ((x == 0) & (x[:, None] == 0)).float()


def moments(kernel: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The root mean square radius, and two figures of the elongation."""
    x = places(kernel, kernel.shape[-1])
    y = x[:, None]
    xx, yy, xy = ((kernel * term).sum((3, 4), True) for term in (x * x, y * y, x * y))
    return (xx + yy).sqrt(), (xx - yy) / (xx + yy + 0.1), 2 * xy / (xx + yy + 0.1)
