"""A network as the engine knows it: a list of convolutions without biases, between numbered slots.

docs/architecture.md describes the file.
"""

import struct
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

MAGIC = b"AcuNet1\n"
RECORD = struct.Struct("<4B2H")
RELU, ADD = 1, 2
ASIDE = 7  # The slot of a second input.


class Kind(IntEnum):
    WIDE = 0  # 3 x 3
    POINT = 1  # 1 x 1
    DOWN = 2  # 2 x 2, to half the size
    UP = 3  # 1 x 1, to four pixels


@dataclass(frozen=True)
class Layer:
    kind: Kind
    flags: int
    source: int
    target: int
    inputs: int
    outputs: int

    @property
    def shape(self) -> tuple[int, int, int, int]:
        """As PyTorch has it. UP's transposed convolution has its inputs first."""
        if self.kind == Kind.UP:
            return self.inputs, self.outputs, 2, 2
        side = {Kind.WIDE: 3, Kind.POINT: 1, Kind.DOWN: 2}[self.kind]
        return self.outputs, self.inputs, side, side

    @property
    def stored_axes(self) -> tuple[int, int, int, int]:
        """The file has rows, columns, inputs and outputs, in that order."""
        return (2, 3, 0, 1) if self.kind == Kind.UP else (2, 3, 1, 0)


def blocks(slot: int, width: int, count: int) -> list[Layer]:
    return [
        Layer(Kind.WIDE, RELU, slot, 0, width, width),
        Layer(Kind.WIDE, ADD, 0, slot, width, width),
    ] * count


def encoder(inputs: int, widths: list[int], counts: list[int]) -> list[Layer]:
    """From slot 0. Each level is left in a slot of its own, from 1 on."""
    layers = []
    for level, (width, count) in enumerate(zip(widths, counts, strict=True)):
        layers += [Layer(Kind.DOWN if level else Kind.WIDE, 0, level, level + 1, inputs, width)]
        layers += blocks(level + 1, width, count)
        inputs = width
    return layers


def u_net(ends: int, widths: list[int], down: list[int], up: list[int]) -> list[Layer]:
    layers = encoder(ends, widths, down)
    for level in reversed(range(len(up))):
        layers += [Layer(Kind.UP, ADD, level + 2, level + 1, widths[level + 1], widths[level])]
        layers += blocks(level + 1, widths[level], up[level])
    return [*layers, Layer(Kind.WIDE, 0, 1, 0, widths[0], ends)]


def first_weights(layers: list[Layer]) -> list[Tensor]:
    """What adds to a slot, and the last layer, start small."""
    weights = []
    for layer in layers:
        taps = 1 if layer.kind == Kind.UP else layer.shape[2] ** 2
        is_quiet = (layer.flags & ADD and layer.kind != Kind.UP) or layer is layers[-1]
        scale = (0.06 if is_quiet else 0.6) * (taps * layer.inputs) ** -0.5
        weights.append(torch.randn(layer.shape) * scale)
    return weights


def run(
    layers: list[Layer], weights: list[Tensor], values: Tensor, aside: Tensor | None = None
) -> Tensor:
    """Computes in the type of `values`."""
    slots = {0: values} if aside is None else {0: values, ASIDE: aside}
    for layer, stored in zip(layers, weights, strict=True):
        source, weight = slots[layer.source], stored.to(values.dtype)
        if layer.kind == Kind.UP:
            result = functional.conv_transpose2d(source, weight, stride=2)
        else:
            stride = 2 if layer.kind == Kind.DOWN else 1
            result = functional.conv2d(source, weight, None, stride, int(layer.kind == Kind.WIDE))
        if layer.flags & ADD:
            result.add_(slots[layer.target])
        slots[layer.target] = result.relu_() if layer.flags & RELU else result
    return slots[layers[-1].target]


def save(path: Path, layers: list[Layer], weights: list[Tensor]) -> None:
    parts = [MAGIC, struct.pack("<Q", len(layers))]
    parts += [RECORD.pack(*vars(layer).values()) for layer in layers]
    for layer, weight in zip(layers, weights, strict=True):
        parts.append(weight.detach().permute(layer.stored_axes).half().cpu().numpy().tobytes())
    path.write_bytes(b"".join(parts))


def load(path: Path) -> tuple[list[Layer], list[Tensor]]:
    data = bytearray(path.read_bytes())
    if not data.startswith(MAGIC):
        raise ValueError(f"{path} holds no network")
    end = 16 + RECORD.size * struct.unpack_from("<Q", data, 8)[0]
    layers = [Layer(Kind(kind), *rest) for kind, *rest in RECORD.iter_unpack(data[16:end])]
    halves = torch.frombuffer(data, dtype=torch.half, offset=end)
    weights = [torch.empty(layer.shape) for layer in layers]
    parts = halves.split([weight.numel() for weight in weights])
    for layer, weight, part in zip(layers, weights, parts, strict=True):
        view = weight.permute(layer.stored_axes)
        view.copy_(part.view(view.shape))
    return layers, weights
