"""Random numbers and filters for pools of shape (pictures, crops, planes, rows, columns).

A setting is drawn once for each picture. Filters are matrix products, which a card does fastest.
"""

import math
from functools import cache

import torch
from torch import Tensor

Table = tuple[tuple[float, ...], ...]


def uniform(like: Tensor, low: float = 0, high: float = 1, planes: int = 1) -> Tensor:
    """`like` may also lack the axis of the crops."""
    shape = len(like), *(1,) * (like.ndim - 4), planes, 1, 1
    return torch.empty(shape, device=like.device).uniform_(low, high)


def spread(like: Tensor, low: float, high: float) -> Tensor:
    """Even in the logarithm."""
    return uniform(like, math.log(low), math.log(high)).exp()


def often(like: Tensor, share: float) -> Tensor:
    return uniform(like) < share


@cache
def constant(table: Table, device: torch.device) -> Tensor:
    return torch.tensor(table, device=device)


def mix(matrix: Tensor, values: Tensor) -> Tensor:
    """Of the planes, in full precision."""
    planes = values.split(1, -3)
    mixed = matrix[:, 0, None, None] * planes[0]
    for i in range(1, len(planes)):
        mixed.addcmul_(matrix[:, i, None, None], planes[i])
    return mixed


def separable(matrix: Tensor, values: Tensor) -> Tensor:
    """Applies a square matrix, of each picture or of all, along rows and along columns."""
    side = values.shape[-1]
    across = matrix.view(-1, side, side).mT
    for _ in range(2):
        values = (values.reshape(len(across), -1, side) @ across).view(values.shape).mT
    return values.contiguous()


def blur(values: Tensor, sigma: Tensor | float) -> Tensor:
    steps = torch.arange(values.shape[-1], device=values.device)
    matrix = torch.exp(-0.5 * ((steps - steps[:, None]) / sigma) ** 2)
    return separable(matrix / matrix.sum(-1, True), values)


def energy(values: Tensor) -> Tensor:
    """The mean square of each picture."""
    return values.square().mean((1, 2, 3, 4), True)


@cache
def block_dct(side: int, device: torch.device) -> Tensor:
    """An orthonormal DCT of each 8 of `side` values."""
    k = torch.arange(8.0, device=device)
    one = torch.cos(math.pi * (k + 0.5) * k[:, None] / 8)
    return torch.block_diag(*[one / one.norm(dim=1, keepdim=True)] * (side // 8))
