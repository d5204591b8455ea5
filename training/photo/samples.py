"""Noisy pictures with their truths. A picture is four crops with one kind of noise."""

import math
import random
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from training.photo import camera, jpeg, model
from training.pictures import CROP, Pictures
from training.tools import blur, energy, often, spread, uniform

CROPS = 4


class Samples(NamedTuple):
    """In the order of their kinds: white noise, a camera's, grain, and none."""

    noisy: Tensor
    hidden: Tensor
    planes: Tensor  # Squeezed, and opponent.
    noise: Tensor  # In those.
    table: Tensor  # Its deviations.
    sigma: Tensor  # Of those with white noise. It is 0 where a user could not give it.


def vary(clean: Tensor) -> Tensor:
    """Other colours and exposures, for half of them."""
    other = clean.roll(random.randrange(3), 2).where(often(clean, 0.25), clean)
    other = other.lerp(other.mean(2, True), uniform(clean, -0.35, 0.6)).clamp_(0, 1)
    other = other ** spread(clean, 0.65, 1.5) * uniform(clean, 0.92, 1.08, 3)
    gain = spread(clean, 0.15, 0.8).where(often(clean, 0.15), uniform(clean, 0.8, 1.25))
    return (other * gain).clamp_(0, 1).where(often(clean, 0.5), clean)


def roughen(clean: Tensor) -> Tensor:
    """Sand, stone and cloth: relief and speckles that scale the light unevenly, unlike noise."""
    white = torch.randn_like(clean[:, :, :1])
    width = spread(clean, 0.3, 1.1)
    field = blur(white, width) + blur(white, 3 * width) * spread(clean, 0.1, 3)
    field = field - field.roll((1, 1), (3, 4)) * uniform(clean, 0, 1) * often(clean, 0.4)
    field = field * energy(field).rsqrt()
    field = field + uniform(clean, -0.3, 0.25) * (field.square() - 1)
    uneven = blur(torch.randn_like(white), spread(clean, 1.5, 14))
    uneven = (uneven * energy(uneven).rsqrt() * uniform(clean, 0.1, 0.6)).exp()
    tint = 1 + uniform(clean, -0.12, 0.12, 3)
    return (clean * (field * uneven * spread(clean, 0.025, 0.3) * tint).exp()).clamp_(0, 1)


def soften(clean: Tensor, share: float) -> Tensor:
    """A picture at a sensor's full size is softer and emptier than one made for the web."""
    middle = clean[..., CROP // 4 : -CROP // 4, CROP // 4 : -CROP // 4].flatten(0, 1)
    large = functional.interpolate(middle, CROP, mode="bicubic").view_as(clean)
    clean = large.where(often(clean, 0.6 * share), clean)
    return blur(clean, spread(clean, 0.4, 1.8).where(often(clean, share), 0.1))


def sharpen(clean: Tensor) -> Tensor:
    amount = uniform(clean, 0, 1) * often(clean, 0.3)
    return clean.lerp(blur(clean, uniform(clean, 0.6, 1.5)), -amount).clamp_(0, 1)


def as_lens_sees(clean: Tensor) -> Tensor:
    """Mostly soft, but some surfaces are rough down to the pixel. Many scenes have deep shadows."""
    clean = soften(clean, 0.72).clamp_(0, 1)
    clean[::6] = clean[::6].lerp(roughen(clean[::6]), uniform(clean[::6], 0.3, 1))
    return clean ** spread(clean, 1.3, 3).where(often(clean, 0.3), 1)


def store(truth: Tensor, noisy: Tensor, share: float) -> tuple[Tensor, Tensor]:
    """As a JPEG, for that share. Its artefacts are no noise, so the truth has them too."""
    both = torch.cat([truth, noisy], 1).clamp_(0, 1)
    count = round(share * len(both))
    if count:
        both[:count] = jpeg.compress(both[:count])
    both[: count // 3] = both[: count // 3].roll((random.randrange(8), random.randrange(8)), (3, 4))
    return both[:, :CROPS], both[:, CROPS:]


def with_white(clean: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Also returns the deviations. Some are unclipped, and some of those are brighter than 1."""
    third = len(clean) // 3 + 1
    clean[-third:] = soften(clean[-third:], 0.2)
    clean = sharpen(clean)
    clean[:third] = jpeg.compress(clean[:third])
    sigma = spread(clean, 9, 58).where(often(clean, 0.8), spread(clean, 0.7, 80)) / 255
    is_float = often(clean, 0.45)
    gain = spread(clean, 1, 12).where(is_float & often(clean, 0.08), 1)
    clean = clean * gain - uniform(clean, 0, 1) * (gain > 1) * often(clean, 0.4)
    noisy = torch.randn_like(clean).mul_(sigma).add_(clean)
    return clean, noisy.where(is_float, noisy.clamp(0, 1)), sigma * (gain == 1)


def with_grain(clean: Tensor) -> tuple[Tensor, Tensor]:
    """Any spectrum and any rise with tone: film, and pictures that were scaled or edited."""
    clean = sharpen(soften(clean, 0.4))
    parts = []
    for planes, widest, least in ((1, 1.8, 0.5), (2, 5, 0.2)):
        white = torch.randn_like(clean[:, :, :planes])
        part = blur(white, spread(clean, 0.25, widest)).lerp(white, uniform(clean, 0, 0.6) ** 2)
        parts.append(part * energy(part).rsqrt() * spread(clean, least, 1.5))
    is_plain = often(clean, 0.35)  # White and without colour, as editors add it.
    parts = [torch.randn_like(parts[0]).where(is_plain, parts[0]), parts[1] * ~is_plain]
    grey = clean.mean(2, True).clamp(0, 1)
    strength = spread(clean, 1.2, 30) / 255 * (2 * grey + 0.15) ** uniform(clean, -0.7, 0.6)
    return store(clean, clean + model.from_opponent(torch.cat(parts, 2)) * strength, 0.4)


def drawn_parts(like: Tensor, pictures: Pictures) -> tuple[Tensor, Tensor]:
    """Borders, captions and blank paper: where they are, and what they show."""
    steps = torch.arange(CROP, device=like.device)
    edges = torch.rand(2, *like.shape[:2], 1, 1, 1, device=like.device) * 2 * CROP - CROP
    covered = (steps > edges[0]) & (steps[:, None] > edges[1])
    covered[:, 0] = False
    pages = pictures.crops(len(like), CROPS, pages=True)
    return covered, pages.where(often(like, 0.5), pages[:, :1, :, :1, :1])


def hidden_parts(like: Tensor) -> Tensor:
    """What is transparent, or past the layer's edge: one side of a line or of a circle."""
    steps = torch.arange(CROP, device=like.device) - CROP / 2
    turn, bend, shift = torch.rand(3, *like.shape[:2], 1, 1, 1, device=like.device)
    is_straight = often(like, 0.5)
    turn = ((4 * turn).floor() / 4).where(is_straight, turn) * math.tau
    bend = (bend - 0.5) * 0.03 * ~is_straight
    along = steps * turn.cos() + steps[:, None] * turn.sin()
    return along + bend * (steps**2 + steps[:, None] ** 2) > 64 * shift


def make_samples(pictures: Pictures, counts: list[int], count: int) -> Samples:
    """`counts` are those of the three kinds of noise."""
    clean = vary(pictures.crops(count, CROPS))
    clean[::16] = roughen(clean[::16])
    for_white, for_camera, for_grain, rest = clean.split([*counts, count - sum(counts)])
    *white, sigma = with_white(for_white)
    rest = soften(rest, 0.15)
    rest[::3] = roughen(rest[::3])
    rest = sharpen(rest)
    pairs = [
        tuple(white),
        store(*camera.photograph(as_lens_sees(for_camera)), 0.75),
        with_grain(for_grain),
        store(rest, rest, 0.5),
    ]
    truth, noisy = (torch.cat(parts) for parts in zip(*pairs, strict=True))
    is_grey = often(truth, 0.1)
    grey = torch.rand(count, 1, 3, 1, 1, device=truth.device) ** 6 + 1e-9
    grey /= grey.sum(2, True)
    truth, noisy = ((x * grey).sum(2, True).where(is_grey, x) for x in (truth, noisy))
    noisy = ((noisy * 255).round_() / 255).where(often(noisy, 0.8), noisy)
    truth[sum(counts) :] = noisy[sum(counts) :]

    # Pictures that were brightened past 1, with their noise.
    gain = spread(truth[counts[0] :: 24], 1, 10)
    truth[counts[0] :: 24] *= gain
    noisy[counts[0] :: 24] *= gain

    counted = torch.ones_like(truth[:, :, 0])
    covered, pages = drawn_parts(truth[::12], pictures)
    truth[::12], noisy[::12] = (pages.where(covered, x[::12]) for x in (truth, noisy))
    counted[::12] = ~covered[:, :, 0]

    hidden = torch.zeros_like(truth[:, :, :1], dtype=torch.bool)
    hidden[1::7] = hidden_parts(truth[1::7])
    truth, noisy = (x.masked_fill_(hidden, 0.5) for x in (truth, noisy))
    counted *= ~hidden[:, :, 0]

    planes = model.to_opponent(model.squeeze(noisy))
    noise = planes - model.to_opponent(model.squeeze(truth))
    inner = (..., slice(3, -5), slice(3, -5))  # Off the grid of JPEG.
    blocks = functional.avg_pool2d(counted[inner], 8).floor()
    table = model.true_noise(noise[inner], model.tones_of(planes[inner], 8), blocks)
    return Samples(noisy, hidden, planes, noise, table, sigma * ~is_grey[: counts[0]])
