"""Trains Denoise Photo's three networks together, on the same stream of pictures."""

import argparse
import random
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import torch
from torch import Tensor

from training import network
from training.photo import model
from training.photo.samples import Pool, make_pool
from training.pictures import Pictures
from training.trainer import Trainer

DAMPING = 0.15


def scale_means(weights: list[Tensor], factor: float) -> list[Tensor]:
    """Scales the first layer's response to a flat colour, which is large beside faint noise.

    Learning goes faster with that damped. The stored weights have the damping in them.
    """
    colours = weights[0][:, :12].unflatten(1, (3, 4))
    colours = colours + (factor - 1) * colours.mean((2, 3, 4), True)
    first = torch.cat([colours.flatten(1, 2), weights[0][:, 12:]], 1)
    return [first.contiguous(memory_format=torch.channels_last), *weights[1:]]


def denoiser_loss(name: str, weights: list[Tensor], batch: Sequence[Tensor]) -> Tensor:
    """The mean PSNR, but for a factor, up to about 46 dB. Shifts of tone count more."""
    inputs, noise = batch
    errors = model.apply(name, scale_means(weights, DAMPING), inputs)[..., :12] - noise
    shifts = errors.mean((2, 3)).unflatten(2, (3, 4)).mean(3).square().mean((1, 2))
    return (errors.square().mean((1, 2, 3, 4)) + 30 * shifts + 2.5e-5).log().mean()


def mismatch(found: Tensor, truth: Tensor) -> Tensor:
    """Of the deviations' logarithms, where they are over a level."""
    found = found.where(truth > 1e-5, found.relu())
    errors = torch.asinh(found * 255) - torch.asinh(truth * 255)
    errors = (errors.square() + 0.03**2).sqrt().mean(-1)
    return errors[..., 0] + 0.5 * errors[..., 1]


def meter_loss(weights: list[Tensor], batch: Sequence[Tensor]) -> Tensor:
    """The table's error, in the tones that the picture has.

    That alone teaches only the cells that happen to be trusted, and can stall. So each cell also
    answers for itself, and its doubt is drawn towards its error.
    """
    inputs, tones, truth = batch
    cells = model.read_cells(scale_means(weights, DAMPING), inputs)
    distances = tones.flatten(1)[..., None] - torch.arange(model.TONES, device=tones.device)
    nearness = (1 - distances.abs()).relu()
    shares = (nearness * cells.shares).mean(1) + 0.002
    of_table = (shares * mismatch(model.table_of(cells, tones), truth)).sum(1).mean()

    own_truth = (nearness @ truth.flatten(2)).unflatten(2, (2, 8))
    errors = (cells.bands - own_truth).detach().abs().mean(3)
    of_doubts = (torch.asinh(cells.doubts * 500) - torch.asinh(errors * 500)).square().mean(2)
    of_cells = mismatch(cells.bands, own_truth) + 0.2 * of_doubts
    return of_table + 0.3 * (of_cells * cells.shares[..., 0]).mean()


def lessons(name: str, pool: Pool) -> list[Tensor]:
    """The small denoiser has learned what it can from half of the pictures."""
    if name == "meter":
        return [pool.inputs, pool.tones, pool.table]
    count = len(pool.inputs) // (2 if name == "fast" else 1)
    return [pool.inputs[:count], pool.noise[:count]]


def make_trainer(name: str, start: Path | None, pool: Pool) -> Trainer:
    if start:
        weights = scale_means(network.load(start / f"photo-{name}.net")[1], 1 / DAMPING)
    else:
        weights = network.first_weights(model.LAYERS[name])
    size = len(pool.inputs) // 16
    loss = meter_loss if name == "meter" else partial(denoiser_loss, name)
    return Trainer(weights, loss, [part[:size] for part in lessons(name, pool)])


def save(trainers: dict[str, Trainer], folder: Path) -> None:
    for name, trainer in trainers.items():
        weights = scale_means(trainer.weights, DAMPING)
        network.save(folder / f"photo-{name}.net", model.LAYERS[name], weights)


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="a folder of clean PNG and JPEG photos")
    parser.add_argument("results", type=Path, help="the folder for the weights")
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--start", type=Path, help="a folder of weights to go on from")
    parser.add_argument("--pace", type=float, default=1, help="scales the learning rate")
    parser.add_argument("--only", nargs="+", choices=model.LAYERS, default=list(model.LAYERS))
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda")
    return parser.parse_args()


def main() -> None:
    options = parse()
    paths = sorted(p for p in options.photos.rglob("*") if p.suffix.lower() in (".png", ".jpg"))
    pictures = Pictures(paths, options.seed, options.device)
    random.seed(options.seed)
    torch.manual_seed(options.seed)
    torch.backends.cudnn.benchmark = True
    torch.set_float32_matmul_precision("high")
    count = 256 if options.device == "cuda" else 16
    pool = make_pool(pictures, count)
    trainers = {name: make_trainer(name, options.start, pool) for name in options.only}
    options.results.mkdir(parents=True, exist_ok=True)

    start, pools, reports = time.monotonic(), 0, 0
    while (done := (time.monotonic() - start) / options.seconds) < 1:
        pools += 1
        pace = options.pace * min(pools / 20, 1, (1 - done) / 0.8)
        for name, trainer in trainers.items():
            trainer.learn(lessons(name, pool), pace)
        following = make_pool(pictures, count)
        for trainer in trainers.values():
            trainer.wait()
        pool = following
        if done * 10 >= reports:
            reports += 1
            losses = (f"{name} {trainer.mean_loss:.4f}" for name, trainer in trainers.items())
            print(f"{done:4.0%}, {pools * count} pictures:", ", ".join(losses), flush=True)
            save(trainers, options.results)
    print(f"{pools * count} pictures from {len(paths)} photos")
    save(trainers, options.results)


if __name__ == "__main__":
    main()
