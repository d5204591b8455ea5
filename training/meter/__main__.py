"""Trains the meter. Pictures cost more than steps, so their traits are made once and reused."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from training import command, network
from training.meter import model
from training.photo.model import TONES
from training.photo.samples import make_samples
from training.pictures import Pictures
from training.tools import constant
from training.trainer import Trainer

COUNTS, COUNT = [6, 9, 4], 26  # With white noise, a camera's and grain; and with the clean ones.
BATCH = 32
ACROSS, DOWN = 7, 8  # The traits that swap when a picture is transposed.


def make_pool(pictures: Pictures) -> list[Tensor]:
    samples = make_samples(pictures, COUNTS, COUNT)
    return [model.traits_of(samples.noisy, samples.hidden).half(), model.level(samples.table)]


def turn(traits: Tensor) -> Tensor:
    """Flips and transposes the pictures, at random."""
    *flips, is_transposed = (torch.rand(3) < 0.5).tolist()
    traits = traits.flip([axis for axis, flip in zip((2, 3), flips, strict=True) if flip])
    if is_transposed:
        traits = traits.transpose(2, 3)
        traits[..., [ACROSS, DOWN]] = traits[..., [DOWN, ACROSS]]
    return traits


def cut(traits: Tensor) -> Tensor:
    """Hides a side of some crops, as a layer's edges do."""
    side, device = traits.shape[2], traits.device
    ends = torch.randint(1, 2 * side, (2, *traits.shape[:2], 1, 1), device=device)
    ends[:, torch.rand(len(traits), device=device) < 0.6] = side
    steps = torch.arange(side, device=device)
    return traits * ((steps < ends[0]) & (steps[:, None] < ends[1]))[..., None]


def mismatch(found: Tensor, truth: Tensor) -> Tensor:
    """Of luma and of chroma. Less than nothing is as good as nothing."""
    errors = found.where(truth > 0.003, found.relu()) - truth
    return (errors.square() + 0.03**2).sqrt().mean(-1)


def loss(weights: list[Tensor], batch: Sequence[Tensor]) -> Tensor:
    """The error of the levels, in the tones that the picture has, and that of the verdict.

    That alone teaches only the cells that happen to be trusted, and can stall. So each cell also
    answers for itself, and its trust is drawn towards how well it does.
    """
    traits, truth = batch
    cells = model.read_cells(weights, traits)
    levels, verdicts = model.pool(cells)
    is_noisy = (truth.amax((1, 2, 3)) > 0.05).float()
    distances = cells.tones[..., None] - torch.arange(TONES, device=truth.device)
    nearness = (1 - distances.abs()).relu()
    shares = (nearness * cells.shares[..., None]).mean(1) + 0.002
    planes = constant(((1, 0.5),), truth.device)[0]
    of_levels = (shares * (mismatch(levels, truth) @ planes)).sum(1)
    of_verdicts = functional.binary_cross_entropy_with_logits(verdicts, is_noisy)

    errors = mismatch(cells.levels, (nearness @ truth.flatten(2)).unflatten(2, (2, 8)))
    of_trust = functional.binary_cross_entropy(
        cells.trust[..., :2], 1 / (1 + errors.detach() / 0.1), reduction="none"
    )
    own_verdicts = functional.binary_cross_entropy_with_logits(
        cells.verdict, is_noisy[:, None].expand_as(cells.verdict), reduction="none"
    )
    of_cells = (((errors + of_trust) @ planes) * cells.shares).mean(1)
    of_noise = ((of_levels + 0.3 * of_cells) * (0.1 + 0.9 * is_noisy)).mean()
    return of_noise + 0.5 * of_verdicts + 0.1 * (own_verdicts * cells.shares).mean()


def train(weights: list[Tensor], data: list[Tensor], rounds: int, pace: float) -> list[Tensor]:
    traits, truth = data
    kind = torch.half if traits.is_cuda else torch.bfloat16
    trainer = Trainer(weights, loss, [traits[:BATCH].to(kind), truth[:BATCH]])
    steps = len(traits) // BATCH
    for done in range(rounds):
        batches = torch.randperm(len(traits))[: steps * BATCH].view(steps, BATCH)
        for step, chosen in enumerate(batches, done * steps):
            batch = [cut(turn(traits[chosen])), truth[chosen]]
            trainer.learn(batch, pace * min(step / 100, 1, (1 - step / rounds / steps) / 0.8))
            trainer.wait()
        print(f"Round {done + 1}: {trainer.mean_loss:.4f}", flush=True)
    return trainer.weights


def main() -> None:
    parser = command.parser(__doc__)
    parser.add_argument("--pictures", type=int, default=50000)
    parser.add_argument("--rounds", type=int, default=8)
    options = parser.parse_args()
    pictures = command.begin(options)
    pools = [make_pool(pictures) for _ in range(options.pictures // COUNT)]
    data = [torch.cat(parts) for parts in zip(*pools, strict=True)]
    if options.start:
        weights = network.load(options.start / "photo-meter.net")[1]
    else:
        weights = network.first_weights(model.LAYERS)
    weights = train(weights, data, options.rounds, options.pace)
    network.save(options.results / "photo-meter.net", model.LAYERS, weights)


if __name__ == "__main__":
    main()
