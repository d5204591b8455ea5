"""Noisy renders with their guides, their regressions and their truths, kept on the device."""

import itertools
import random
import time
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import torch
from torch import Tensor

from training.render import model
from training.render.core import Core
from training.render.hazards import mistreat
from training.render.tracer import Tracer

# A stock's channels: noisy colour and alpha, albedo, normal, which guides there are, the
# regression, and the truth.
PARTS = [4, 3, 3, 2, 4, 4]
SIDE = 144
# Of a group: its scenes, the truth's samples, and the choices for each noisy render.
ROUGH = 192, 256, [[1, 2, 2, 2, 3], [4, 4, 4, 6, 8], [8, 10, 12, 16, 16, 20]]
MIDDLING = 192, 640, [[4, 8, 16], [16, 20, 32], [32, 32, 64], [64, 64, 128]]
FINE = 64, 2048, [[32, 64], [64, 128], [128, 256], [256, 512], [512, 1024]]
GROUPS = [ROUGH, MIDDLING, ROUGH, FINE]
RADII = [8] * 14 + [4, 12]
# Whether there is an albedo, a normal and a depth.
ALL, NONE = (True, True, True), (False, False, False)
GUIDES = [ALL, ALL, NONE, ALL, (True, True, False), ALL, ALL, (True, False, False), ALL, ALL, NONE]
GUIDES += [ALL, ALL, (False, True, True), ALL, (True, True, False), ALL]


def shelve(core: Core, passes: Tensor, clean: Tensor, guides: tuple[bool, ...]) -> Tensor:
    """From two renders with the tracer's channels, to halves in the order of PARTS."""
    passes, clean = passes.movedim(-1, 1).clone(), clean.movedim(-1, 1).clone()
    gain = model.exposure(passes[:, :3])
    keep = (gain < 300).flatten() & ((clean[:, :3] * gain).std((1, 2, 3)) > 0.015)
    passes[:, :3] *= gain
    clean[:, :3] *= gain
    passes, clean = mistreat(passes[keep], clean[keep], all(guides[:2]))
    has = torch.tensor(guides[:2]).to(passes).view(1, 2, 1, 1).expand_as(passes[:, :2])
    parts = [passes[:, :10], has, core.regress(passes, guides, random.choice(RADII)), clean[:, :4]]
    return torch.cat(parts, 1).clamp_(-6e4, 6e4).half().movedim(1, -1).contiguous()


def traced(core: Core, tracer: Tracer, seconds: float) -> Tensor:
    """On the processor, it makes only enough to try the command."""
    fewer = 1 if tracer.photos.is_cuda else 48
    start, shelves, guides = time.monotonic(), [], itertools.cycle(GUIDES)
    total = 0
    with ThreadPoolExecutor(6) as threads:
        for count, samples, renders in itertools.cycle(GROUPS):
            if time.monotonic() - start > seconds:
                break
            scenes = tracer.compose(count // fewer)
            clean = tracer.trace(scenes, [samples // fewer] * len(scenes), SIDE)
            for choices in renders:
                noisy = tracer.trace(scenes, random.choices(choices, k=len(scenes)), SIDE)
                shelves.append(threads.submit(shelve, core, noisy, clean, next(guides)))
            total += len(scenes)
            print(f"{total} scenes, {time.monotonic() - start:.0f} s", flush=True)
            for shelf in shelves[:-10]:
                shelf.result()
    return torch.cat([shelf.result() for shelf in shelves])


def pairs_of(core: Core, reference: Path) -> list[Tensor]:
    """Of a scene's colour and each light pass, with the tracer's channels."""
    paths = reference.parent.glob(reference.name.replace("reference", "[0-9]*"))
    files = [core.read(path) for path in (reference, *paths)]
    guides = [
        [
            one["Combined"][..., 3:],
            one["Denoising Albedo"],
            one["Denoising Normal"],
            one["Denoising Depth"][..., :1],
        ]
        for one in files
    ]
    pairs = []
    for name in files[0]:
        if name == "Combined" or (name.endswith("irect") and guides[0][0].min() > 0.999):
            clean, *renders = (
                torch.cat([one[name][..., :3], *rest], 2)
                for one, rest in zip(files, guides, strict=True)
            )
            pairs += [torch.stack([noisy, clean]) for noisy in renders]
    return pairs


def rendered(core: Core, references: set[Path], device: str) -> Tensor:
    """Scenes from `training.render.cycles train`; some also with fewer guides."""
    with ThreadPoolExecutor(6) as threads:
        scenes = threads.map(lambda path: pairs_of(core, path), sorted(references))
        found = [pair for pairs in scenes for pair in pairs]
    random.shuffle(found)
    pairs = torch.stack(found).to(device)
    print(f"{len(pairs)} pairs of {len(references)} scenes from Cycles", flush=True)
    parts = (pairs, ALL), (pairs[::4], NONE), (pairs[1::8], (True, True, False))
    groups = [
        (group, guides) for part, guides in parts for group in part.chunk(len(part) // 256 + 1)
    ]
    return torch.cat([shelve(core, group[:, 0], group[:, 1], guides) for group, guides in groups])


class CyclesStock:
    """Of a folder that may still be filling: new scenes are taken in between steps."""

    def __init__(self, core: Core, folder: Path, device: str) -> None:
        self.core, self.folder, self.device = core, folder, device
        self.known: set[Path] = set()
        self.thread = ThreadPoolExecutor(1)
        self.coming: Future[Tensor] | None = None
        self.shelves: list[Tensor] = []
        self.take_in(1)

    def take_in(self, fewest: int) -> None:
        fresh = set(self.folder.glob("[0-9]*_reference.exr")) - self.known
        if len(fresh) >= fewest:
            self.known |= fresh
            self.coming = self.thread.submit(rendered, self.core, fresh, self.device)

    def get(self) -> list[Tensor]:
        """One stock, or none while no scene is finished."""
        if self.coming and (not self.shelves or self.coming.done()):
            self.shelves, self.coming = [torch.cat([*self.shelves, self.coming.result()])], None
        if not self.coming:
            self.take_in(12)
        return self.shelves
