"""Trains Denoise Photo's two denoisers together, on the same stream of pictures."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from training import command, network
from training.photo import model
from training.photo.samples import make_samples
from training.pictures import Pictures
from training.tools import often, uniform
from training.trainer import Trainer, train

DAMPING = 0.15
SHARES = 0.5, 0.32, 0.08  # Of white noise, a camera's and grain. The rest is clean.

Pool = tuple[Tensor, Tensor]


def make_pool(pictures: Pictures, count: int) -> Pool:
    """The networks' inputs, and the noise in the layout of their outputs."""
    counts = [round(share * count) for share in SHARES]
    white, noisy = counts[0], sum(counts)
    samples = make_samples(pictures, counts, count)

    # A user's sigma takes no account of clipping. The meter errs little on white noise, and more
    # on a camera's; and where it finds some in a clean picture, that should do little harm.
    hints = model.hints_of(samples.table)
    hints[:white, :, 1::2] = hints[:white, :, ::2]
    is_given = (often(samples.sigma, 0.35) & (samples.sigma > 0)).view(-1, 1, 1)
    hints[:white] = samples.sigma.view(-1, 1, 1).where(is_given, hints[:white])
    strays = hints[white : white + count - noisy]
    hints[noisy:] = strays * uniform(strays, 0, 0.7).view(-1, 1, 1)
    doubt = torch.full_like(hints[:, :1, :1], 0.16)
    doubt[:white] = 0.025
    errors = torch.randn_like(doubt) + 0.6 * torch.randn_like(hints[:, :1])
    hints *= torch.exp(doubt * (errors + 0.4 * torch.randn_like(hints[..., :1])))

    inputs = model.inputs_of(samples.planes, model.hint_planes(hints, samples.planes))
    shows = functional.max_pool2d(1.0 - samples.hidden[:, :, 0].float(), 2)
    inputs *= shows[..., None].to(inputs.dtype)
    noise = functional.pixel_unshuffle(samples.noise, 2).movedim(2, -1).contiguous()
    order = torch.randperm(count, device=noise.device)
    return inputs[order], noise[order]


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


def lessons(pool: Pool) -> dict[str, Sequence[Tensor]]:
    """The small denoiser has learned what it can from half of the pictures."""
    return {"best": pool, "fast": [part[: len(part) // 2] for part in pool]}


def make_trainer(name: str, start: Path | None, pool: Pool) -> Trainer:
    if start:
        weights = scale_means(network.load(start / f"photo-{name}.net")[1], 1 / DAMPING)
    else:
        weights = network.first_weights(model.LAYERS[name])
    example = [part[: len(pool[0]) // 16] for part in pool]
    return Trainer(weights, partial(denoiser_loss, name), example)


def save(trainers: dict[str, Trainer], folder: Path) -> None:
    for name, trainer in trainers.items():
        weights = scale_means(trainer.weights, DAMPING)
        network.save(folder / f"photo-{name}.net", model.LAYERS[name], weights)


def main() -> None:
    parser = command.parser(__doc__)
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--only", nargs="+", choices=model.LAYERS, default=list(model.LAYERS))
    options = parser.parse_args()
    pictures = command.begin(options)
    count = 256 if options.device == "cuda" else 16
    pool = make_pool(pictures, count)
    trainers = {name: make_trainer(name, options.start, pool) for name in options.only}
    train(
        trainers,
        lambda: lessons(make_pool(pictures, count)),
        lambda: save(trainers, options.results),
        options.seconds,
        options.pace,
    )


if __name__ == "__main__":
    main()
