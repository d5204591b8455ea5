"""What the benchmarks share: the test image's size, our timer and the table."""

import os
import shlex
import statistics
import subprocess
import time
from pathlib import Path

import numpy as np

WIDTH, HEIGHT = 6000, 4000
BUILD = Path(os.environ.get("ACUITY_BUILD", Path(__file__).parents[2] / "build"))


def native(program, *arguments):
    """The command for one of the build's programs."""
    launcher = shlex.split(os.environ.get("ACUITY_NATIVE", ""))
    return [*launcher, BUILD / program, *map(str, arguments)]


def filter_pixels(name, picture, runs=1, **settings):
    """The result for RGB bytes or floats, and each run's seconds."""
    form = "R'G'B' u8" if picture.dtype == np.uint8 else "R'G'B' float"
    words = name, *picture.shape[1::-1], form, runs, *sum(settings.items(), ())
    command = native("tests/bench/filter-pixels", *words)
    done = subprocess.run(command, input=picture.tobytes(), capture_output=True, check=True)
    result = np.frombuffer(done.stdout, picture.dtype).reshape(picture.shape)
    return result, [float(word) for word in done.stderr.split()]


def time_core(*arguments):
    """{size: (method, milliseconds)} from time-core."""
    command = native("tests/bench/time-core", *arguments)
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
