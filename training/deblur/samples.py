"""Blurred pictures with their truths."""

import torch
from torch import Tensor
from torch.nn import functional

from training.deblur.kernels import make_kernels, point
from training.deblur.model import Problem
from training.deblur.spectra import filtered, spectrum
from training.photo import jpeg
from training.photo.model import from_opponent
from training.photo.samples import vary
from training.pictures import Pictures
from training.tools import block_dct, blur, energy, often, spread, uniform


def decode(values: Tensor, is_linear: Tensor) -> Tensor:
    light = (((values + 0.055) / 1.055).clamp(min=0) ** 2.4).where(values > 0.04045, values / 12.92)
    return light.where(is_linear, values)


def encode(light: Tensor, is_linear: Tensor) -> Tensor:
    values = (1.055 * light.clamp(min=0) ** (1 / 2.4) - 0.055).where(light > 0.00313, light * 12.92)
    return values.where(is_linear, light)


def field(like: Tensor, cells: int) -> Tensor:
    """Smooth and random, of about unit size."""
    knots = torch.randn(len(like), 1, cells, cells, device=like.device)
    return functional.interpolate(knots, like.shape[-1], mode="bicubic")[:, None]


def periodic_crops(pictures: Pictures, count: int, side: int) -> Tensor:
    """Each fades into its own start. A picture that is too small is mirrored."""
    device, fade = pictures.pixels.device, side // 16
    chosen = torch.multinomial(pictures.weights, count, True)
    sizes = pictures.sizes[chosen][..., None]
    steps = torch.arange(side + fade, device=device)
    steps = steps.where(torch.rand(count, 2, 1, device=device) < 0.5, steps.flip(0))
    steps += (torch.rand(count, 2, 1, device=device) * (sizes - side - fade).clamp(min=0)).long()
    rows, columns = steps.minimum(2 * sizes - 1 - steps).unbind(1)
    places = rows[..., None] * sizes[:, 1:] + columns[:, None]
    places = places.where(torch.rand(count, 1, 1, device=device) < 0.5, places.mT)
    crops = pictures.pixels[places + pictures.starts[chosen].view(-1, 1, 1)]
    crops = crops.movedim(-1, 1)[:, None] / 255
    shares = (torch.arange(fade, device=device) + 0.5) / fade
    for _ in range(2):
        start = crops[..., side:].lerp(crops[..., :fade], shares)
        crops = torch.cat([start, crops[..., fade:side]], 4).mT
    return crops.contiguous()


def scenes(values: Tensor, is_linear: Tensor, is_grey: Tensor) -> Tensor:
    """Some have highlights far past white, and some have lamps in the dark."""
    gain = spread(values, 2, 60) ** (0.4 + 0.6 * is_linear)
    is_bright = often(values, 0.35) & (is_linear | often(values, 0.3))
    glare = ((values.amax(2, True) - uniform(values, 0.8, 0.97)) * 8).clamp_(0, 1) ** 2
    lamps = (torch.rand_like(glare) < spread(values, 2e-5, 4e-4)) * torch.rand_like(glare) ** 2
    width = spread(values, 0.4, 2.5)
    lamps = blur(lamps, width) * width**2 * 12 * uniform(values, 0.4, 1, 3)
    is_night = is_bright & often(values, 0.4)
    light = decode(values * uniform(values, 0.2, 0.9).where(is_night, 1), is_linear)
    light = light + gain * lamps.where(is_night, light * glare * is_bright)
    return light.mean(2, True).where(is_grey, light)


def expose(light: Tensor, kernel: Tensor, error: Tensor) -> Tensor:
    """Where the kernel is in error, so may the tone curve be, and a part may have another blur."""
    power = (error * uniform(light, -0.5, 0.5) * often(light, 0.3)).exp().clamp(max=1.3)
    light = light**power
    other = make_kernels(torch.zeros_like(error), kernel.shape[-1])[0].flip(0)
    other = point(other).where(often(other, 0.5), other)
    part = ((field(light, 4) - 0.6) * spread(light, 1, 30)).clamp_(0, 1)
    part *= (error > 0.2) & often(light, 0.2)
    usual, odd = (filtered(light, spectrum(k, light.shape[-1])) for k in (kernel, other))
    return usual.lerp_(odd, part).clamp_(min=0) ** (1 / power)


def add_noise(values: Tensor, is_linear: Tensor, is_grey: Tensor) -> Tensor:
    """To encoded values: white there or in the light, or smeared and uneven as a camera's is."""
    sigma = spread(values, 0.006, 0.016).where(often(values, 0.4), spread(values, 0.0006, 0.05))
    white = torch.randn_like(values)
    smeared = blur(white, spread(values, 0.3, 1.1))
    smeared[:, :, 1:] = blur(white[:, :, 1:], spread(values, 0.3, 3))
    smeared = from_opponent(smeared * energy(smeared).rsqrt()) * 0.6
    smeared *= (2 * values.mean(2, True).clamp(0, 1) + 0.15) ** uniform(values, -0.6, 0.5)
    noise = smeared.where(often(values, 0.3), white) * sigma
    noise = noise[:, :, :1].where(is_grey, noise)
    in_light = encode(decode(values, is_linear) + noise * 0.6, is_linear)
    return in_light.where(is_linear & often(values, 0.2), values + noise)


def middle_noise(errors: Tensor) -> Tensor:
    """The deviation of white noise that is as strong in the luminance, at middle frequencies."""
    dct = block_dct(errors.shape[-1], errors.device)
    k = torch.arange(len(dct), device=errors.device) % 8
    rings = k**2 + k[:, None] ** 2
    band = ((rings > 0) & (rings < 13)).float()
    luminance = errors.sum(2, True) / 3**0.5
    return (energy(dct @ luminance @ dct.T * band) / band.mean()).sqrt()


def showing_parts(like: Tensor) -> Tensor:
    """Past a layer's edge, or transparent: a straight band, or a blob."""
    steps = torch.arange(like.shape[-1], device=like.device) / like.shape[-1]
    bands = [(steps - uniform(like, 0, 1)) % 1 < uniform(like, 0.15, 0.35) for _ in range(2)]
    straight = bands[0] | (bands[1].mT & often(like, 0.5))
    straight = straight.where(often(like, 0.5), straight.mT)
    hidden = straight.where(often(like, 0.7), field(like, 6) > 0.6)
    return 1 - (hidden & often(like, 0.2)).float()


def record(light: Tensor, is_linear: Tensor, is_grey: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """With noise, and mostly clipped and rounded. Also its errors, and whether it is clipped."""
    clean = encode(light, is_linear)
    noisy = add_noise(clean, is_linear, is_grey)
    is_clipped = often(light, 0.85)
    is_clipped[::4] = True
    noisy[::4] = jpeg.compress(noisy[::4].clamp(0, 1))
    noisy = ((noisy * 255).round() / 255).where(often(light, 0.7), noisy)
    errors = noisy.clamp(0, 1) - clean.clamp(0, 1)
    return decode(noisy.clamp(0, 1).where(is_clipped, noisy), is_linear), errors, is_clipped


def mismeasure(noise: Tensor) -> Tensor:
    return noise * (torch.randn_like(noise) * spread(noise, 0.05, 0.5)).clamp(-1, 1).exp()


def make_samples(pictures: Pictures, count: int, side: int) -> tuple[Problem, Tensor]:
    values = vary(periodic_crops(pictures, count, side))
    values = blur(values, spread(values, 0.4, 1.8).where(often(values, 0.15), 0.1))
    is_linear, is_grey = often(values, 0.45), often(values, 0.15)
    truth = scenes(values, is_linear, is_grey)

    # A user's kernel is often exact, and otherwise near. An estimate never is exact.
    doubt = uniform(truth, 0.2, 1) * often(truth, 0.45)
    error = doubt * uniform(truth, 0, 1.3) + uniform(truth, 0, 0.4) * often(truth, 0.2)
    true, told = make_kernels(error, side * 3 // 8)
    blurred, errors, is_clipped = record(expose(truth, true, error), is_linear, is_grey)
    noise = mismeasure(middle_noise(errors)).clamp(0.001, 0.1)
    return Problem(blurred, showing_parts(truth), is_clipped, is_linear, told, noise, doubt), truth
