"""What goes into the network and comes out of it. core/filters/render/formulas/learned.h does the
same in C, and then balances the light. Tensors are (pictures, planes, rows, columns), and colours
are premultiplied.
"""

import itertools

import torch
from torch import Tensor
from torch.nn import functional

from training import network
from training.network import ADD, ASIDE, Kind, Layer

# The regression joins at the end, so that its margins and the network's do not add up.
TRUNK = network.u_net(16, [32, 64, 128, 160, 192], [0, 1, 1, 1, 1], [2, 2, 2, 1])
LAYERS = [*TRUNK[:-5], Layer(Kind.WIDE, ADD, ASIDE, 1, 16, 32), *TRUNK[-5:]]

KEY = 0.25  # What the exposure brings a picture's usual light to.
# Below this alpha and this tone, the regression takes over.
SHEER, DARKEST = 1 / 8, 0.006
CALM = 0.02  # With the tones around this far from the regression's, the network has half its reach.
CALM_ALPHA = 0.05  # With the alphas this far from it, the network has all of its reach.
START = [3, 1, 4, 1, 1, 1]  # The planes of start_of().


def exposure(color: Tensor) -> Tensor:
    """From a mean of short runs that neither black nor lamps move far."""
    roots = functional.avg_pool2d(color.abs().mean(1, True), (1, 32)) ** 0.2
    usual = (roots.square().sum((2, 3), True) / (roots.sum((2, 3), True) + 1e-20)) ** 5
    return KEY / usual.clamp(min=1e-12)


def curve(light: Tensor) -> Tensor:
    return (32 * light.abs()).log1p().copysign(light) / 5


def uncurve(tone: Tensor) -> Tensor:
    return (5 * tone.abs().clamp(max=6)).expm1().copysign(tone) / 32


def widen(planes: list[Tensor]) -> Tensor:
    """To 16 channels, which come last."""
    like = planes[0]
    kind = torch.half if like.is_cuda else torch.float
    both = functional.pad(
        torch.cat(planes, 1), (0, 0, 0, 0, 0, 16 - sum(p.shape[1] for p in planes))
    )
    return both.movedim(1, -1).to(kind, memory_format=torch.contiguous_format)


def main_input(noisy: Tensor, albedo: Tensor, normal: Tensor, has: Tensor) -> Tensor:
    """`noisy` has alpha, and `has` two planes that say which guides there are."""
    color, alpha = noisy.split(3, 1)
    around = functional.avg_pool2d(functional.pad(color, (1,) * 4, "replicate"), 3, 1)
    paint = ((8 * albedo.clamp(min=0)).log1p() * 0.7 - 1) * has[:, :1]
    has = has.expand(-1, -1, *alpha.shape[2:])
    tones = [3 * curve(light) - 1.2 for light in (color, around)]
    facing = 0.7 * normal.clamp(-2, 2) * has[:, 1:]
    return widen([*tones, paint, facing, 1 - alpha, 1 - has, torch.full_like(alpha, 0.5)])


def start_of(noisy: Tensor, fitted: Tensor) -> Tensor:
    """The regression's tones and alpha, the way from each to the noisy one, the network's say, and
    how far it may move the colour and the alpha.

    `fitted` has straight colour. A pixel that all samples missed has the colour of its neighbours.
    Noise that only comes of the alpha's is no part of the way.
    """
    (color, alpha), (straight, cover) = noisy.split(3, 1), fitted.split(3, 1)
    padded = functional.pad(noisy, (1,) * 4, "replicate")
    near_alpha = functional.avg_pool2d(padded[:, 3:], 3, 1)
    light = functional.pad(torch.cat([straight * cover, cover], 1), (1,) * 4, "replicate")
    near_color, near_cover = functional.avg_pool2d(light, 3, 1).split(3, 1)
    lack = (SHEER - cover).clamp(min=0)
    straight = (straight * cover + lack * near_color) / (cover + lack * near_cover + 1e-14)
    tones = curve(straight)
    rough = curve(straight + (color - alpha * straight) / cover.clamp(min=SHEER))
    brightest = tones.abs().maximum(rough.abs()).amax(1, True)
    say = (cover.maximum(2 * near_alpha) / SHEER).clamp(max=1) * (brightest / DARKEST).clamp(max=1)

    apart, level = torch.zeros_like(alpha), straight.abs().mean(1, True)
    uneven = torch.zeros_like(alpha)
    for y, x in itertools.product(range(3), repeat=2):
        other = padded[..., y : y + alpha.shape[2], x : x + alpha.shape[3]]
        apart += other[:, :3].addcmul(other[:, 3:], straight, value=-1).norm(1, 1, True)
        uneven += (other[:, 3:] - cover).abs()
    apart = curve(level + apart / (27 * near_alpha.clamp(min=SHEER))) - curve(level)
    doubt = ((cover + near_alpha) * (2 - cover - near_alpha)).clamp(min=0).sqrt()
    reaches = apart / (apart + CALM), doubt * (uneven / (9 * CALM_ALPHA)).clamp(max=1)
    return torch.cat([tones, cover, rough - tones, alpha - cover, say, *reaches], 1)


def aside_input(start: Tensor) -> Tensor:
    tones, cover, way, *_ = start.split(START, 1)
    return widen([3 * tones - 1.2, 1 - cover, 4 * way, (32 * way).clamp(-1, 1)])


def result_of(start: Tensor, outputs: Tensor) -> Tensor:
    """The network says how far to go that way, and what to add."""
    gates, changes = (2 * outputs[:, :4] - 2).sigmoid(), outputs[:, 4:8] / 8
    tones, cover, way, say, color_reach, alpha_reach = start.split(START, 1)
    moves = gates * way
    colors = uncurve(tones).lerp(uncurve(tones + moves[:, :3] + changes[:, :3] * color_reach), say)
    alpha = (cover + moves[:, 3:] + changes[:, 3:] * alpha_reach).clamp(0, 1)
    return torch.cat([colors * alpha, alpha], 1)


def apply(weights: list[Tensor], main: Tensor, aside: Tensor, start: Tensor) -> Tensor:
    outputs = network.run(LAYERS, weights, main.movedim(-1, 1), aside.movedim(-1, 1))
    return result_of(start, outputs[:, :8].to(torch.float, memory_format=torch.contiguous_format))
