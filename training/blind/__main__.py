"""Trains the networks that estimate a blur, on the kernels that their own earlier rounds left."""

from collections.abc import Sequence
from functools import partial

import torch
from torch import Tensor

from training import command, network
from training.blind import loss, model
from training.blind.model import State
from training.blind.samples import Truth, make_samples
from training.pictures import Pictures
from training.trainer import Trainer, train

ROUNDS = 6
SIZES = (256, 80), (80, 32)  # The sides of the pictures and of their kernels.
SHRINK = 16  # Keeps the gradients within half precision.


class Course:
    """Pictures of one size. Each stays for some rounds, and then a new one takes its place."""

    def __init__(self, pictures: Pictures, count: int, side: int, grid: int) -> None:
        self.make = partial(make_samples, pictures, count // ROUNDS, side, grid)
        states, truths = zip(*(self.make() for _ in range(ROUNDS)), strict=True)
        self.state = State(*map(torch.cat, zip(*states, strict=True)))
        self.truth = Truth(*map(torch.cat, zip(*truths, strict=True)))
        self.view, self.filled = model.view_of(self.state)

    def pool(self) -> list[Tensor]:
        parts = [*self.view, *loss.targets_of(self.view, self.truth)]
        order = torch.randperm(len(parts[0]), device=parts[0].device)
        return [part[order].nan_to_num_(0, 0, 0) for part in parts]

    def advance(self, weights: list[Tensor]) -> None:
        def renew(old: Sequence[Tensor], new: Sequence[Tensor]) -> list[Tensor]:
            return [torch.cat([a[len(b) :], b]) for a, b in zip(old, new, strict=True)]

        state, truth = self.make()
        is_plain = torch.rand_like(self.view.age) < 0.4 * self.view.age
        kernel = model.following(weights, self.view, is_plain)
        older = self.state._replace(slopes=self.filled, kernel=kernel, age=self.state.age + 1)
        self.state = State(*renew(older, state))
        self.truth = Truth(*renew(self.truth, truth))
        self.view, self.filled = model.view_of(self.state)


def both_losses(weights: list[Tensor], batch: Sequence[Tensor]) -> Tensor:
    half = len(batch) // 2
    return (loss.loss_of(weights, batch[:half]) + loss.loss_of(weights, batch[half:])) / SHRINK


def main() -> None:
    parser = command.parser(__doc__)
    parser.add_argument("--seconds", type=float, default=600)
    options = parser.parse_args()
    pictures = command.begin(options)
    steps, batches = (24, (16, 48)) if options.device == "cuda" else (ROUNDS, (1, 3))
    courses = [Course(pictures, steps * n, *size) for n, size in zip(batches, SIZES, strict=True)]
    files = {name: f"deblur-{name}.net" for name in model.LAYERS}
    weights: list[Tensor] = []
    for name, layers in model.LAYERS.items():
        known = options.start and network.load(options.start / files[name])[1]
        weights += known or network.first_weights(layers)
    pool = [part for course in courses for part in course.pool()]
    trainer = Trainer(weights, both_losses, [part[: len(part) // steps] for part in pool])

    def save() -> None:
        remaining = trainer.weights
        for name, layers in model.LAYERS.items():
            network.save(options.results / files[name], layers, remaining[: len(layers)])
            remaining = remaining[len(layers) :]

    def make_pools() -> dict[str, list[Tensor]]:
        present = [weight.clone() for weight in trainer.weights]
        for course in courses:
            course.advance(present)
        return {"blind": [part for course in courses for part in course.pool()]}

    train({"blind": trainer}, make_pools, save, options.seconds, options.pace)


if __name__ == "__main__":
    main()
