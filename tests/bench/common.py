"""What the benchmarks share: the test image's size, our timer and the table."""

import os
import shlex
import statistics
import subprocess
import time
from pathlib import Path

WIDTH, HEIGHT = 6000, 4000
BUILD = Path(os.environ.get("ACUITY_BUILD", Path(__file__).parents[2] / "build"))


def time_core(*arguments):
    """{size: (method, milliseconds)} from time-core."""
    launcher = shlex.split(os.environ.get("ACUITY_NATIVE", ""))
    command = [*launcher, BUILD / "tests/bench/time-core", *map(str, arguments)]
    lines = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return {int(size): (how, float(ms)) for size, how, ms in map(str.split, lines.splitlines())}


def median_ms(work, runs):
    work()
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times)


def row(*cells):
    texts = (f"{cell:.3g}" if isinstance(cell, float) and cell < 100 else cell for cell in cells)
    print(
        "|",
        " | ".join(f"{t:.0f}" if isinstance(t, float) else str(t) for t in texts),
        "|",
        flush=True,
    )


def header(title, *columns):
    print(f"\n{title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def verdict(target, met):
    return f"{target}: {'met' if met else 'MISSED'}"
