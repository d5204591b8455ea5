"""Clean pictures, all in one tensor, and random crops of them."""

import multiprocessing
import random
from dataclasses import dataclass
from pathlib import Path

import torch
from PIL import Image, ImageChops, ImageStat
from torch import Tensor

from training import drawings

CROP = 128

# Each kind, and its share of the crops.
DRAWINGS = [
    (drawings.leaves, 0.06),
    (drawings.patches, 0.08),
    (drawings.page, 0.035),
    (drawings.stars, 0.025),
]


@dataclass
class Picture:
    pixels: bytes
    width: int
    height: int
    weight: float
    is_page: bool = False


def read_photo(path: Path) -> list[Picture]:
    """At several sizes, weighted by their detail. A JPEG is reduced until it has no artefacts."""
    whole = Image.open(path).convert("RGB")
    first = min(0.55, 1600 / max(whole.size)) if path.suffix.lower() == ".jpg" else 1
    found = []
    for scale, share in ((1, 1), (0.75, 0.8), (0.55, 0.6), (0.38, 0.5), (0.25, 0.4)):
        size = round(whole.width * first * scale), round(whole.height * first * scale)
        if min(size) > CROP + 16:
            method = random.choice([Image.Resampling.LANCZOS, Image.Resampling.BICUBIC])
            photo = whole.resize(size, method)
            steps = ImageChops.difference(photo, ImageChops.offset(photo, 1))
            busy = min(ImageStat.Stat(steps).mean[1], 14) + 1
            weight = share * busy**0.8 * (size[0] * size[1] / scale**2) ** 0.5
            found.append(Picture(photo.tobytes(), *size, weight))
    return found


def make(job: tuple[int, Path | int]) -> list[Picture]:
    seed, what = job
    random.seed(seed)
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    if isinstance(what, Path):
        return read_photo(what)
    draw, share = DRAWINGS[what]
    return [Picture(draw().tobytes(), drawings.SIDE, drawings.SIDE, share, draw is drawings.page)]


def crop_places(corners: Tensor, widths: Tensor | int) -> Tensor:
    """The pixels of turned and flipped crops, from corners of shape (pictures, crops, 2)."""
    device, steps = corners.device, torch.arange(CROP, device=corners.device)
    flips = torch.rand(*corners.shape, 1, device=device) < 0.5
    rows, columns = (corners[..., None] + steps.where(flips, CROP - 1 - steps)).unbind(2)
    places = rows[..., None] * widths + columns[..., None, :]
    return places.where(torch.rand(*corners.shape[:2], 1, 1, device=device) < 0.5, places.mT)


class Pictures:
    """Make it before CUDA starts, since it forks."""

    def __init__(self, paths: list[Path], seed: int, device: str) -> None:
        kinds = [*range(len(DRAWINGS))] * (len(paths) // 2 + 1)
        with multiprocessing.get_context("fork").Pool() as pool:
            made = pool.map(make, list(enumerate([*paths, *kinds], seed << 20)), 1)
        pictures = [picture for some in made for picture in some]
        data = bytearray().join(picture.pixels for picture in pictures)
        self.pixels = torch.frombuffer(data, dtype=torch.uint8).to(device).view(-1, 3)
        self.sizes = torch.tensor([(p.height, p.width) for p in pictures], device=device)
        self.starts = self.sizes.prod(1).cumsum(0) - self.sizes.prod(1)
        self.pages = torch.tensor([float(p.is_page) for p in pictures], device=device)
        self.weights = torch.tensor([p.weight for p in pictures], device=device)
        photos, drawn = self.weights[: -len(kinds)], self.weights[-len(kinds) :]
        share = sum(share for _, share in DRAWINGS)
        photos *= (1 - share) / photos.sum()
        drawn *= share / drawn.sum()

    def crops(self, count: int, each: int, pages: bool = False) -> Tensor:
        """`each` crops of `count` pictures, turned and flipped, as (count, each, 3, CROP, CROP).

        In half of the pictures the crops lie close together, so that some are detail throughout.
        """
        device = self.pixels.device
        odds = (self.pages if pages else self.weights).cumsum(0)
        chosen = torch.searchsorted(odds, torch.rand(count, device=device) * odds[-1])
        room = (self.sizes[chosen] - CROP)[:, None]
        anywhere = torch.rand(count, each, 2, device=device)
        near = anywhere[:, :1] + (anywhere - anywhere[:, :1]) * (2 * CROP / room).clamp(max=1)
        is_near = torch.rand(count, 1, 1, device=device) < 0.5
        corners = (near.where(is_near, anywhere) * room).long()
        places = crop_places(corners, self.sizes[chosen, 1].view(-1, 1, 1, 1))
        crops = self.pixels[places + self.starts[chosen].view(-1, 1, 1, 1)]
        return crops.movedim(-1, 2).contiguous() / 255
