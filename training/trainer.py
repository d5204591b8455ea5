"""Muon (Jordan and others, 2024) for the inner layers and Adam for the first and the last.

On a card, a step is one CUDA graph, and each trainer has a stream of its own.
"""

import time
from collections.abc import Callable, Mapping, Sequence

import torch
from torch import Tensor

RATE = 3e-3
ADAM_RATE = RATE / 8
DECAY = 0.02
MOMENTUM = 0.95
LOSS_SCALE = 1024  # Lifts the gradients into the range of half precision.

Loss = Callable[[list[Tensor], Sequence[Tensor]], Tensor]


def orthogonalise(matrices: Tensor) -> Tensor:
    """Five Newton-Schulz steps bring all singular values near 1."""
    x = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    x = x.bfloat16() if x.is_cuda else x
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(x, gram.baddbmm(gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x.float()


class Trainer:
    def __init__(self, weights: list[Tensor], loss: Loss, example: Sequence[Tensor]) -> None:
        device = example[0].device
        self.loss = loss
        self.batch = [part.clone() for part in example]
        self.pace = torch.zeros((), device=device)
        self.mean_loss = torch.zeros((), device=device)
        # Layers of one shape share a tensor, in which channels come last.
        self.groups: dict[tuple[int, ...], list[int]] = {}
        for i, weight in enumerate(weights):
            is_end = i in (0, len(weights) - 1)
            self.groups.setdefault((i,) if is_end else tuple(weight.shape), []).append(i)
        self.stacks = [
            torch.stack([weights[i].permute(0, 2, 3, 1) for i in group]).to(device).contiguous()
            for group in self.groups.values()
        ]
        self.momenta = [torch.zeros_like(stack) for stack in self.stacks]
        self.squares = [torch.zeros_like(stack) for stack in self.stacks]
        self.stream = torch.cuda.Stream() if device.type == "cuda" else None
        self.advance = self.record() if self.stream is not None else self.update

    def unstack(self, stacks: list[Tensor]) -> list[Tensor]:
        found = {
            i: weight.permute(0, 3, 1, 2)
            for group, stack in zip(self.groups.values(), stacks, strict=True)
            for i, weight in zip(group, stack.unbind(), strict=True)
        }
        return [found[i] for i in range(len(found))]

    @property
    def weights(self) -> list[Tensor]:
        return self.unstack(self.stacks)

    def update(self) -> None:
        working = [
            (stack.half() if stack.is_cuda else stack.detach()).requires_grad_()
            for stack in self.stacks
        ]
        loss = self.loss(self.unstack(working), self.batch)
        gradients = [
            gradient.float().nan_to_num_(0, 0, 0)
            for gradient in torch.autograd.grad(loss * LOSS_SCALE, working)
        ]
        self.mean_loss.lerp_(loss.detach().nan_to_num(0, 0, 0), 0.002)
        # Both methods ignore the gradient's scale, so one bad batch is disarmed by fixing it.
        norm = torch.stack([gradient.norm() for gradient in gradients]).norm() + 1e-12
        for key, stack, gradient, momentum, square in zip(
            self.groups, self.stacks, gradients, self.momenta, self.squares, strict=True
        ):
            momentum.lerp_(gradient.div_(norm), 1 - MOMENTUM)
            if len(key) == 1:
                square.lerp_(gradient.square(), 0.01)
                stack.sub_(momentum / (square.sqrt() + 1e-10) * (ADAM_RATE * self.pace))
            else:
                step = orthogonalise(gradient.lerp_(momentum, MOMENTUM).flatten(2))
                step = step.view_as(stack).add_(stack, alpha=DECAY)
                stack.addcmul_(step, self.pace, value=-RATE)

    def record(self) -> Callable[[], None]:
        graph = torch.cuda.CUDAGraph()
        torch.cuda.synchronize()
        with torch.cuda.stream(self.stream):
            for _ in range(3):
                self.update()
        with torch.cuda.graph(graph, stream=self.stream, capture_error_mode="thread_local"):
            self.update()
        return lambda: graph.replay()

    def learn(self, pool: Sequence[Tensor], pace: float) -> None:
        """Starts one step for each batch of `pool`, which must last until wait()."""
        if self.stream is not None:
            self.stream.wait_stream(torch.cuda.current_stream())
        splits = (part.split(len(own)) for part, own in zip(pool, self.batch, strict=True))
        with torch.cuda.stream(self.stream):
            self.pace.fill_(pace)
            for batch in zip(*splits, strict=True):
                for own, part in zip(self.batch, batch, strict=True):
                    own.copy_(part)
                self.advance()

    def wait(self) -> None:
        if self.stream is not None:
            torch.cuda.current_stream().wait_stream(self.stream)


def train(
    trainers: dict[str, Trainer],
    make_pools: Callable[[], Mapping[str, Sequence[Tensor]]],
    save: Callable[[], None],
    seconds: float,
    top_pace: float,
) -> None:
    """Makes each trainer's next pool while it learns from the last, and saves now and then."""
    pools, start, rounds, reports = make_pools(), time.monotonic(), 0, 0
    while (done := (time.monotonic() - start) / seconds) < 1:
        rounds += 1
        for name, trainer in trainers.items():
            trainer.learn(pools[name], top_pace * min(rounds / 20, 1, (1 - done) / 0.8))
        following = make_pools()
        for trainer in trainers.values():
            trainer.wait()
        pools = following
        if done * 10 >= reports:
            reports += 1
            losses = (f"{name} {trainer.mean_loss:.4f}" for name, trainer in trainers.items())
            print(f"{done:4.0%}:", ", ".join(losses), flush=True)
            save()
    print(", ".join(f"{name}: {rounds * len(pool[0])} pictures" for name, pool in pools.items()))
    save()
