"""Trains the network of Deblur's method `learned`."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from training import command, network
from training.deblur import model
from training.deblur.samples import make_samples
from training.photo.__main__ import DAMPING, scale_means
from training.photo.model import GAIN, to_opponent
from training.pictures import Pictures
from training.trainer import Trainer, train


def quarters(values: Tensor, order: Tensor) -> Tensor:
    """Four crops of each picture, shuffled, with the channels last."""
    parts = values[:, 0].unflatten(3, (2, -1)).unflatten(2, (2, -1)).permute(0, 2, 4, 3, 5, 1)
    return parts.flatten(0, 2)[order].contiguous()


def make_pool(pictures: Pictures, count: int) -> list[Tensor]:
    """The inputs, and in the outputs' layout the corrections and how much each pixel counts."""
    problem, truth = make_samples(pictures, count, 256)
    inputs, base = model.inputs_of(problem)
    corrections = to_opponent(model.curve(truth, problem.is_linear) - base)
    # What a light has past white is seldom seen.
    weights = problem.shows * (1 - 0.8 * (truth.amin(2, True) > 1.2))
    fine = [functional.pixel_unshuffle(x, 2) for x in (corrections, weights)]
    order = torch.randperm(4 * count, device=truth.device)
    return [quarters(x, order).nan_to_num_(0, 0, 0).clamp_(-50, 50) for x in (inputs, *fine)]


def deblurring_loss(weights: list[Tensor], batch: Sequence[Tensor]) -> Tensor:
    """The mean PSNR, but for a factor, up to about 38 dB."""
    inputs, corrections, counts = batch
    outputs = network.run(model.LAYERS, scale_means(weights, DAMPING), inputs.movedim(-1, 1))
    errors = outputs.movedim(1, -1)[..., :12].float() / GAIN - corrections
    errors = errors.unflatten(3, (3, 4)) * counts[:, :, :, None]
    return (errors.square().mean((1, 2, 3, 4)) + 1.5e-4).log().mean()


def main() -> None:
    parser = command.parser(__doc__)
    parser.add_argument("--seconds", type=float, default=600)
    options = parser.parse_args()
    pictures = command.begin(options)
    count, batch = (256, 32) if options.device == "cuda" else (4, 4)
    pool = make_pool(pictures, count)
    if options.start:
        weights = scale_means(network.load(options.start / "deblur.net")[1], 1 / DAMPING)
    else:
        weights = network.first_weights(model.LAYERS)
    trainer = Trainer(weights, deblurring_loss, [part[:batch] for part in pool])

    def save() -> None:
        stored = scale_means(trainer.weights, DAMPING)
        network.save(options.results / "deblur.net", model.LAYERS, stored)

    def make_pools() -> dict[str, list[Tensor]]:
        return {"deblur": make_pool(pictures, count)}

    train({"deblur": trainer}, make_pools, save, options.seconds, options.pace)


if __name__ == "__main__":
    main()
