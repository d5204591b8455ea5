"""Acuity's own regression and EXR reader, through the program that the build makes for scripts."""

import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

BORDER = 12  # Keeps the pictures of a sheet apart.
COLUMNS = 16


@dataclass
class Core:
    command: str

    def run(self, *words: object, given: bytes = b"") -> bytearray:
        command = [*shlex.split(self.command), *map(str, words)]
        return bytearray(
            subprocess.run(command, input=given, stdout=subprocess.PIPE, check=True).stdout
        )

    def read(self, path: Path) -> dict[str, Tensor]:
        """Each pass as (rows, columns, channels), by the last part of its name."""
        text, data = self.run("read", path).split(b"\n\n", 1)
        values, passes = torch.frombuffer(data, dtype=torch.float), {}
        for line in text.decode().splitlines():
            *numbers, name = line.split(" ", 3)
            width, height, channels = map(int, numbers)
            pixels, values = values.tensor_split([width * height * channels])
            passes[name.rpartition(".")[2]] = pixels.view(height, width, channels)
        return passes

    def regress(self, passes: Tensor, guides: tuple[bool, ...], radius: int) -> Tensor:
        """`collaborative`'s straight colour and alpha, for squares with the tracer's planes."""
        count, side = len(passes), passes.shape[-1] + 2 * BORDER
        sheet = functional.pad(passes, (BORDER,) * 4, "reflect")
        sheet = functional.pad(sheet, (0,) * 7 + (-count % COLUMNS,))
        sheet = sheet.unflatten(0, (-1, COLUMNS)).permute(0, 3, 1, 4, 2).flatten(0, 3)
        sheet[:, :3] /= sheet[:, 3:4].where(sheet[:, 3:4] > 0, 1)
        parts = zip(sheet.split([4, 3, 3, 1], 1), (True, *guides), strict=True)
        layers = [part if is_given else part[:, :0] for part, is_given in parts]
        shape = COLUMNS * side, len(sheet) // (COLUMNS * side), *(x.shape[1] for x in layers), 0, 0
        given = torch.cat([layer.flatten() for layer in layers]).cpu().numpy().tobytes()
        said = self.run(passes.device.type, 4, "collaborative", radius, 1, *shape, given=given)
        del said[: said.index(b"\n") + 1]
        fitted = torch.frombuffer(said, dtype=torch.float).clone().to(passes.device)
        fitted = fitted.view(-1, side, COLUMNS, side, 4).permute(0, 2, 4, 1, 3).flatten(0, 1)
        return fitted[:count, :, BORDER:-BORDER, BORDER:-BORDER]
