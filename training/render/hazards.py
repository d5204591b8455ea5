"""What users bring and the tracer does not make, from pairs of a noisy render and a clean one.

Both are (pictures, planes, rows, columns), with the tracer's planes, and exposed.
"""

import torch
from torch import Tensor
from torch.nn import functional

from training.tools import often, uniform

Pair = tuple[Tensor, Tensor]
COLOR, ALPHA, ALBEDO, NORMAL = slice(0, 3), slice(3, 4), slice(4, 7), slice(7, 10)


def cells(like: Tensor, planes: int, widths: list[int], mode: str) -> Tensor:
    """Normal numbers on a grid, whose cells are one of those widths in each picture."""
    side, fields = like.shape[-1], []
    for width in widths:
        coarse = torch.randn(len(like), planes, *(side // width + 1,) * 2, device=like.device)
        fields.append(functional.interpolate(coarse, scale_factor=width, mode=mode))
    chosen = torch.randint_like(uniform(like), len(widths))
    return torch.stack([f[..., :side, :side] * (chosen == i) for i, f in enumerate(fields)]).sum(0)


def paint(noisy: Tensor, clean: Tensor) -> Pair:
    """Light that varies smoothly but for shadows, with noise of a simple law and clean guides."""
    way = torch.randn_like(clean[:, NORMAL, :1, :1]) * uniform(clean)
    swell = cells(clean, 1, [9, 14, 24, 48], "bicubic") * uniform(clean, 0, 0.8) ** 2
    shadow = (cells(clean, 1, [16, 32, 64], "bicubic") * 10 ** uniform(clean, 0.3, 1.7)).sigmoid()
    shading = (way * clean[:, NORMAL]).sum(1, True) + swell - shadow * uniform(clean, -1, 2).relu()
    light = shading.exp() * (0.2 * torch.randn_like(way)).exp() * uniform(clean, 0.3, 1)
    truth = clean.clone()
    flat = clean[:, ALPHA] * (0.1 + 0.8 * torch.rand_like(way))
    truth[:, ALBEDO] = flat.where(often(clean, 0.6), clean[:, ALBEDO].minimum(clean[:, ALPHA]))
    truth[:, COLOR] = truth[:, ALBEDO] * light

    sigma = 10 ** uniform(clean, -1.9, -0.1) * often(clean, 0.95)
    white = torch.randn_like(light)
    white = white[:, :1].where(often(clean, 0.7), white)
    even = 1 + sigma.clamp(max=0.57) * 3**0.5 * (white / 2**0.5).erf()
    speckled = truth.clone()
    speckled[:, COLOR] *= even.where(often(clean, 0.4), (sigma * white - sigma**2 / 2).exp())
    is_painted = often(clean, 0.06)
    return speckled.where(is_painted, noisy), truth.where(is_painted, clean)


def add_texture(noisy: Tensor, clean: Tensor) -> Pair:
    """With hard edges. A light pass may have it in its albedo alone.

    Single pixels differ in hue, since grey grain in an albedo is what too few samples leave.
    """
    grid = cells(clean, 3, [1, 1, 2, 3, 5], "nearest")
    grid = cells(clean, 1, [3, 4, 5, 7], "nearest").where(often(clean, 0.4), grid)
    grid = (grid * 10 ** uniform(clean, 0, 1.2)).sigmoid()
    covered = cells(clean, 1, [32, 64], "bicubic") > uniform(clean, -3, 0.5)
    texture = 1 - grid * covered * uniform(clean, 0.1, 0.9) * often(clean, 0.06)
    in_color = texture.where(often(clean, 0.88), 1)
    for part in (noisy, clean):
        part[:, COLOR] *= in_color / in_color.mean((1, 2, 3), True)
        part[:, ALBEDO] *= texture
    return noisy, clean


def is_rough(noisy: Tensor, clean: Tensor) -> Tensor:
    """Whether a picture has the noise of few samples."""
    error = (noisy[:, COLOR] - clean[:, COLOR]).abs() / (clean[:, COLOR].abs() + 0.05)
    return error.mean((1, 2, 3), True) > 0.1


def add_aliasing(noisy: Tensor, clean: Tensor) -> Pair:
    """A pattern finer than a pixel, which a few samples hit or miss."""
    odds, samples = uniform(noisy, 0.05, 0.6), (2 ** uniform(noisy, 0, 2.6)).floor()
    is_taken = torch.arange(6, device=noisy.device)[:, None, None] < samples
    hits = ((torch.rand_like(noisy[:, :6]) < odds) & is_taken).sum(1, True)
    ink = (uniform(noisy, 0.2, 0.9) + uniform(noisy, -0.3, 0.3, 3) * uniform(noisy)).clamp(0, 1)
    covered = cells(clean, 1, [32, 64], "bicubic") > uniform(clean, -3, 0.5)
    ink = ink * covered * (often(noisy, 0.05) & is_rough(noisy, clean))
    for planes in (COLOR, ALBEDO):
        noisy[:, planes] *= 1 + ink * (odds - hits / samples) / (1 - ink * odds)
    return noisy, clean


def add_backdrop(noisy: Tensor, clean: Tensor) -> Pair:
    """A sky with leaves or stars, in a render of many samples. Only its guides tell it from noise:
    it is its own albedo, and has no normal and no depth.
    """
    grid = cells(clean, 1, [1, 1, 1, 2, 3], "nearest") + uniform(clean, -1, 1)
    contrast = (grid * 10 ** uniform(clean, 0.3, 2.5)).sigmoid() * uniform(clean, 0.5, 4)
    tint = (0.3 * uniform(clean) * torch.randn_like(clean[:, COLOR, :1, :1])).exp()
    sky = torch.zeros_like(clean)
    sky[:, COLOR] = tint * (contrast + uniform(clean, -3, -0.5)).exp()
    sky[:, ALPHA] = 1
    sky[:, ALBEDO] = sky[:, COLOR] * 2 ** uniform(clean, -1.5, 1.5)
    covered = cells(clean, 1, [32, 64], "bicubic") > uniform(clean, 0.2, 1.2)
    covered &= often(noisy, 0.1) & ~is_rough(noisy, clean)
    return sky.where(covered, noisy), sky.where(covered, clean)


def add_fireflies(noisy: Tensor, clean: Tensor) -> Pair:
    """Crowds of them carry a share of the true light. Strays carry none, and have any hue."""
    luck = torch.rand_like(noisy[:, ALPHA])
    density, share = (
        10 ** uniform(noisy, -2.7, -1.3),
        uniform(noisy, 0.02, 0.35) * often(noisy, 0.05),
    )
    noisy[:, COLOR] = noisy[:, COLOR].lerp(clean[:, COLOR] * (luck < density) / density, share)

    is_stray = (1 - luck < 10 ** uniform(noisy, -4.2, -3)) & often(noisy, 0.2)
    hue = (torch.rand_like(noisy[:, COLOR]) * 10 ** (2 * torch.rand_like(luck) - 0.3)).softmax(1)
    size = 10 ** (0.8 + 3.9 * torch.rand_like(luck)) * hue
    noisy[:, COLOR] += is_stray * noisy[:, ALPHA] * size
    return noisy, clean


def add_grain(noisy: Tensor, clean: Tensor) -> Pair:
    color = noisy[:, COLOR]
    strength = uniform(noisy, 0, 0.1) * often(noisy, 0.02)
    color += torch.randn_like(color) * strength * noisy[:, ALPHA] * color.abs().sqrt()
    return noisy, clean


def round_guides(noisy: Tensor, clean: Tensor) -> Pair:
    """As files of 8 bits hold them."""
    albedo = ((noisy[:, ALBEDO].clamp(0, 1) ** 0.45 * 255).round() / 255) ** (1 / 0.45)
    is_rounded = often(noisy, 0.05)
    noisy[:, ALBEDO] = albedo.where(is_rounded, noisy[:, ALBEDO])
    noisy[:, NORMAL] = ((127 * noisy[:, NORMAL]).round() / 127).where(is_rounded, noisy[:, NORMAL])
    return noisy, clean


def spread_and_clip(noisy: Tensor, clean: Tensor) -> Pair:
    """A renderer that spreads each sample over several pixels makes noise of a coarser grain."""
    is_spread, is_clipped = often(noisy, 0.05), often(noisy, 0.03)
    both = []
    for part in (noisy, clean):
        soft = functional.avg_pool2d(functional.pad(part, (1,) * 4, "replicate"), 2, 1)
        soft = functional.avg_pool2d(soft, 2, 1).lerp(part, 0.3)
        part = soft.where(is_spread, part)
        clipped = part[:, COLOR].minimum(1.5 * part[:, ALPHA])
        part[:, COLOR] = clipped.where(is_clipped, part[:, COLOR])
        both.append(part)
    return both[0], both[1]


def mistreat(noisy: Tensor, clean: Tensor, is_guided: bool) -> Pair:
    """Each hazard takes a few of the pictures.

    A clean render is never an input: the network would learn to keep the noise that it still has.
    """
    pair = add_aliasing(*add_texture(*paint(noisy, clean)))
    pair = add_backdrop(*pair) if is_guided else pair
    for hazard in (add_fireflies, add_grain, spread_and_clip, round_guides):
        pair = hazard(*pair)
    return pair
