"""Noisy renders with their guides, their regressions and their truths, kept on the device."""

import itertools
import random
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from training.render import model
from training.render.core import Core
from training.render.tracer import Tracer

# A stock's channels: noisy colour and alpha, albedo, normal, which guides there are, the
# regression, and the truth.
PARTS = [4, 3, 3, 2, 4, 4]
SIDE = 160
# Whether there is an albedo, a normal and a depth.
ALL, NONE = (True, True, True), (False, False, False)
GUIDES = [ALL, ALL, NONE, ALL, (True, True, False), ALL, ALL, (True, False, False), ALL, ALL, NONE]
GUIDES += [ALL, ALL, (False, True, True), ALL, (True, True, False), ALL]


def some(like: Tensor, share: float) -> Tensor:
    return torch.rand_like(like[:, :1, :1, :1]) < share


def mistreat(passes: Tensor, clean: Tensor) -> tuple[Tensor, Tensor]:
    """What else users bring: converged renders, grain, stray fireflies, filters and clipping."""
    passes = clean.where(some(passes, 0.015), passes)
    color, alpha = passes[:, :3], passes[:, 3:4]
    luck = torch.rand_like(alpha)
    strength = 0.1 * torch.rand_like(alpha[..., :1, :1]) * some(passes, 0.015)
    color += torch.randn_like(color) * strength * alpha * color.abs().sqrt()
    is_firefly = (luck < 10 ** (-4.5 + 1.7 * luck[..., :1, :1])) & some(passes, 0.12)
    color += (
        is_firefly
        * alpha
        * 10 ** (0.5 + 3 * torch.rand_like(luck))
        * (0.3 + torch.rand_like(color))
    )

    # A renderer that spreads each sample over several pixels makes noise of a coarser grain.
    is_spread, is_clipped = some(passes, 0.05), some(passes, 0.04)
    both = []
    for part in (passes, clean[:, :4]):
        soft = functional.avg_pool2d(functional.pad(part, (1,) * 4, "replicate"), 2, 1)
        soft = functional.avg_pool2d(soft, 2, 1).lerp(part, 0.3)
        part = soft.where(is_spread, part)
        part[:, :3] = part[:, :3].minimum(1.5 * part[:, 3:4]).where(is_clipped, part[:, :3])
        both.append(part)
    return both[0], both[1]


def shelve(core: Core, passes: Tensor, clean: Tensor, guides: tuple[bool, ...]) -> Tensor:
    """From two renders with the tracer's channels, to halves in the order of PARTS."""
    passes, clean = passes.movedim(-1, 1).clone(), clean.movedim(-1, 1).clone()
    gain = model.exposure(passes[:, :3])
    keep = (gain < 300).flatten() & ((clean[:, :3] * gain).std((1, 2, 3)) > 0.015)
    passes[:, :3] *= gain
    clean[:, :3] *= gain
    passes, truth = mistreat(passes[keep], clean[keep])
    has = torch.tensor(guides[:2]).to(passes).view(1, 2, 1, 1).expand_as(passes[:, :2])
    parts = [passes[:, :10], has, core.regress(passes, guides), truth]
    return torch.cat(parts, 1).clamp_(-6e4, 6e4).half().movedim(1, -1).contiguous()


def traced(core: Core, tracer: Tracer, seconds: float) -> Tensor:
    """One group of scenes in six has many samples."""
    count, side, depth = (192, SIDE, 1) if tracer.photos.is_cuda else (4, 128, 1 / 64)
    start, shelves, guides = time.monotonic(), [], itertools.cycle(GUIDES)
    with ThreadPoolExecutor(4) as threads:
        for group in itertools.count():
            if time.monotonic() - start > seconds:
                break
            scenes, is_fine = tracer.compose(count), group % 6 == 2
            clean = tracer.trace(scenes, [int(depth * (2048 if is_fine else 512))] * count, side)
            for choices in (
                [[32, 64], [64, 128], [128, 256], [256, 512, 1024]]
                if is_fine
                else [[1, 2, 2, 2, 3], [4, 4, 6], [8, 8, 10, 12], [16, 16, 20], [32, 32, 64]]
            ):
                noisy = tracer.trace(scenes, random.choices(choices, k=count), side)
                shelves.append(threads.submit(shelve, core, noisy, clean, next(guides)))
            print(f"{(group + 1) * count} scenes, {time.monotonic() - start:.0f} s", flush=True)
            for shelf in shelves[:-10]:
                shelf.result()
    return torch.cat([shelf.result() for shelf in shelves])


def pairs_of(core: Core, path: Path) -> list[Tensor]:
    """Of the colour and each light pass, with the tracer's channels."""
    files = [core.read(path), core.read(path.with_stem(path.stem.split("_")[0] + "_reference"))]
    guides = [
        [
            one["Combined"][..., 3:],
            one["Denoising Albedo"],
            one["Denoising Normal"],
            one["Denoising Depth"][..., :1],
        ]
        for one in files
    ]
    return [
        torch.stack(
            [
                torch.cat([one[name][..., :3], *rest], 2)
                for one, rest in zip(files, guides, strict=True)
            ]
        )
        for name in files[0]
        if name == "Combined" or (name.endswith("irect") and guides[1][0].min() > 0.999)
    ]


def rendered(core: Core, folder: Path, device: str) -> Tensor:
    """What `training.render.cycles train` has finished; some also with fewer guides."""
    references = folder.glob("[0-9]*_reference.exr")
    paths = [
        path
        for done in sorted(references)
        for path in folder.glob(done.name.replace("reference", "[0-9]*"))
    ]
    with ThreadPoolExecutor(4) as threads:
        found = [
            pair
            for pairs in threads.map(lambda path: pairs_of(core, path), paths)
            for pair in pairs
        ]
    random.shuffle(found)
    pairs = torch.stack(found).to(device)
    print(f"{len(pairs)} pairs from Cycles", flush=True)
    parts = (pairs, ALL), (pairs[::4], NONE), (pairs[1::8], (True, True, False))
    return torch.cat([shelve(core, part[:, 0], part[:, 1], guides) for part, guides in parts])
