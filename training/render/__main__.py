"""Trains Denoise Render's network on traced scenes, and on any from Cycles."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from training import command, network
from training.pictures import CROP, crop_places
from training.render import model, stock
from training.render.core import Core
from training.render.tracer import Tracer
from training.trainer import Trainer, train

CYCLES_SHARE = 0.12
BATCHES = 8  # In a pool.


def crops(shelves: Tensor, count: int) -> Tensor:
    chosen = torch.randint(len(shelves), (count, 1, 1), device=shelves.device)
    side = shelves.shape[1]
    corners = torch.randint(side - CROP + 1, (count, 1, 2), device=shelves.device)
    return shelves.flatten(0, 2)[chosen * side**2 + crop_places(corners, side)[:, 0]]


def inside(like: Tensor) -> Tensor:
    """A picture is padded with zeros to a multiple of the network's unit."""
    ends = CROP - torch.randint(-40, 16, (2, len(like), 1, 1, 1), device=like.device)
    steps = torch.arange(CROP, device=like.device)
    return (steps < ends[0]) & (steps[:, None] < ends[1])


def displayed(light: Tensor) -> Tensor:
    """Much like sRGB; light past white still counts a little."""
    shown = (light.abs().clamp(max=1) + 0.002) ** (1 / 2.4) - 0.002 ** (1 / 2.4)
    return (1.08 * shown + 0.15 * light.abs().clamp(min=1).log()).copysign(light)


def make_pool(stocks: list[Tensor], count: int) -> list[Tensor]:
    others = round(CYCLES_SHARE * count) if len(stocks) > 1 else 0
    chosen = torch.cat([crops(stocks[0], count - others), crops(stocks[-1], others)])
    chosen = chosen[torch.randperm(count, device=chosen.device)].movedim(-1, 1)
    planes = chosen.to(torch.float, memory_format=torch.contiguous_format)
    noisy, albedo, normal, has, fitted, truth = planes.split(stock.PARTS, 1)

    order = torch.randperm(3).tolist()
    gain = (0.55 * torch.randn_like(noisy[:, :1, :1, :1])).exp()
    tint = gain * (0.08 * torch.randn_like(noisy[:, :3, :1, :1])).exp()
    for part in (noisy, fitted, truth):
        part[:, :3] = torch.stack([part[:, c] for c in order], 1) * tint
    albedo = torch.stack([albedo[:, c] for c in order], 1)
    for _ in range(2):  # Normals may be in any space.
        axis = functional.normalize(torch.randn_like(tint), dim=1)
        normal = normal - 2 * axis * (axis * normal).sum(1, True)

    counts = inside(noisy)
    start = model.start_of(noisy, fitted)
    inputs = [model.main_input(noisy, albedo, normal, has), model.aside_input(start)]
    viewing = (1.5 * (torch.rand_like(gain) + torch.rand_like(gain)) - 2.1).exp() / gain
    masked = [part.mul_(counts.movedim(1, -1)) for part in inputs]
    return [*masked, start, displayed(truth[:, :3] * viewing), truth.contiguous(), viewing, counts]


def loss(weights: list[Tensor], batch: Sequence[Tensor]) -> Tensor:
    """The mean PSNR, but for a factor; with more weight on blotches, and on light that strays."""
    main, aside, start, wanted, truth, viewing, counts = batch
    result = model.apply(weights, main, aside, start)
    errors = (displayed(result[:, :3] * viewing) - wanted) * counts
    alpha = ((result[:, 3:] - truth[:, 3:]) * counts).square().mean((1, 2, 3))
    blotches = functional.avg_pool2d(errors, 4)
    squares = errors.square().mean((1, 2, 3)) + blotches.square().mean((1, 2, 3)) + 0.3 * alpha
    plain = blotches.abs().mean((1, 2, 3))
    found, true = (
        functional.avg_pool2d(x[:, :3].clamp(max=3000) * counts, 32).mean(1) + 0.01
        for x in (result, truth)
    )
    total = true.sum((1, 2))
    lost = ((found.sum((1, 2)) / total).clamp(min=0.1).log().square() + 1e-5).sqrt()
    moved = ((found - true).abs().sum((1, 2)) / total).log1p()
    shown = 0.9 * (squares + 1.5e-5).log() + 0.3 * (plain + 1e-3).log()
    return (shown + 2.5 * lost + moved).mean()


def main() -> None:
    parser = command.parser(__doc__)
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--tracing", type=float, default=120, help="seconds for making scenes")
    parser.add_argument("--cycles", type=Path, help="a folder that training.render.cycles fills")
    parser.add_argument("--core", default="build/tests/bench/render-core", help="the command")
    options = parser.parse_args()
    command.set_up(options)
    core = Core(options.core)
    tracer = Tracer(command.photos(options), options.device)
    cycles = options.cycles and stock.CyclesStock(core, options.cycles, options.device)
    traced = stock.traced(core, tracer, options.tracing)

    def stocks() -> list[Tensor]:
        return [traced, *cycles.get()] if cycles else [traced]

    batch = 48 if options.device == "cuda" else 1
    weights = network.first_weights(model.LAYERS)
    if options.start:
        weights = network.load(options.start / "render.net")[1]
    trainer = Trainer(weights, loss, make_pool([traced], batch))
    train(
        {"render": trainer},
        lambda: {"render": make_pool(stocks(), batch * BATCHES)},
        lambda: network.save(options.results / "render.net", model.LAYERS, trainer.weights),
        options.seconds,
        options.pace,
    )


if __name__ == "__main__":
    main()
