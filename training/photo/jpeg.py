"""What JPEG does to a picture."""

import torch
from torch import Tensor
from torch.nn import functional

from training.tools import block_dct, constant, mix, often, spread, uniform

TO_YCC = ((0.299, 0.587, 0.114), (-0.168736, -0.331264, 0.5), (0.5, -0.418688, -0.081312))
FROM_YCC = ((1.0, 0.0, 1.402), (1.0, -0.344136, -0.714136), (1.0, 1.772, 0.0))


def quantise(planes: Tensor, steps: Tensor) -> Tensor:
    rows, columns = planes.shape[-2:]
    down, across = block_dct(rows, planes.device), block_dct(columns, planes.device)
    steps = steps.round().clamp(min=1).tile(rows // 8, columns // 8) / 255
    return down.T @ (((down @ planes @ across.T) / steps).round_() * steps) @ across


def compress(values: Tensor) -> Tensor:
    """From about quality 65 to 99, with tables shaped like those of the standard and of cameras.

    A picture's crops share the settings. Half of the pictures are 4:2:0, and a quarter 4:2:2.
    """
    k = torch.arange(8.0, device=values.device)
    radius = k.hypot(k[:, None])
    scale = spread(values, 0.04, 0.5).where(often(values, 0.6), uniform(values, 0.25, 0.7))
    slope = uniform(values, 0.3, 1).where(often(values, 0.3), 1)
    luma = 11 + 5 * (radius == 0) + slope * (2 * radius**2).clamp(max=95)
    chroma = 17 + slope * (1.3 * radius**3).clamp(max=82)
    ycc = mix(constant(TO_YCC, values.device), values - 128 / 255)
    ycc[:, :, :1] = quantise(ycc[:, :, :1], scale * luma)
    for first, size in enumerate([(2, 2), (1, 2), (2, 2), (1, 1)][: len(values)]):
        part = ycc[first::4, :, 1:]
        small = functional.avg_pool2d(part.flatten(0, 1), size).unflatten(0, part.shape[:2])
        small = quantise(small, scale[first::4] * chroma[first::4]).flatten(0, 1)
        part.copy_(functional.interpolate(small, part.shape[-2:], mode="bilinear").view_as(part))
    return (mix(constant(FROM_YCC, values.device), ycc) + 128 / 255).clamp_(0, 1)
