"""From the call to the finished layer in real GIMP: time beside GIMP's own filter, and memory."""

import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import numpy as np
from common import HEIGHT, WIDTH, header, row, verdict
from harness import Gimp, batch, convolve, live, scheme

WARM_RUNS = 5
SIZES = [5, 31, 255]
PEER = " ".join(f"#:{column}{line} 0.04" for column in "abcde" for line in range(1, 6))
PEER = f'(gimp-drawable-merge-new-filter (top image) "gegl:convolution-matrix" "" LAYER-MODE-REPLACE 1.0 {PEER})'  # noqa: E501


def kernel(size):
    """Not separable. A large one is a preset, so that Script-Fu's strings are not what is timed."""
    if size > 5:
        return {"shape": "disc", "radius": size // 2}
    return {"kernel": np.random.default_rng(0).random((size, size))}


def resident_megabytes(session):
    """Of GIMP and Acuity's plug-in together."""
    total = 0
    for process in Path("/proc").glob("[0-9]*"):
        try:
            name = (process / "comm").read_text()
            if name.startswith(("acuity", "gimp")) and os.getsid(int(process.name)) == session:
                total += int((process / "statm").read_text().split()[1]) // 256
        except OSError:
            continue
    return total


def measure(gimp, setup, calls, runs, watch_memory=False):
    """{key: [(seconds, MiB), ...]}, each on a fresh duplicate of the image, in turns. The memory is
    the most that was resident beyond what was before, so the result's layer is part of it."""
    mark = '(gimp-message "mark")'
    # GIMP renders a duplicate while it is idle, which would hold up each call.
    render = '(gimp-item-delete (car (gimp-layer-new-from-visible image image "")))'
    forms = [
        f"(define image (car (gimp-image-duplicate original))) {render} {mark} {call} {mark} (gimp-image-delete image)"  # noqa: E501
        for _ in range(runs)
        for call in calls.values()
    ]
    command = batch(gimp.script(f"(define original {setup})", *forms), gimp.launch)
    marks, sizes, lines = [], [[]], []

    def watch():
        while process.poll() is None:
            sizes[-1].append(resident_megabytes(process.pid))
            time.sleep(0.02)

    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, start_new_session=True
    ) as process:
        if watch_memory:
            threading.Thread(target=watch).start()
        for line in process.stdout:
            lines.append(line)
            if line.rstrip().endswith(": mark"):
                marks.append(time.perf_counter())
                sizes.append(sizes[-1][-1:])
    assert process.returncode == 0 and "in place of the GPU" not in "".join(lines), "".join(lines)
    grown = [max(own) - own[0] if own else 0 for own in sizes[1::2]]
    results = list(zip(np.diff(marks)[::2].tolist(), grown, strict=True))
    return {key: results[i :: len(calls)] for i, key in enumerate(calls)}


def speed(gimp, devices):
    calls = {"gegl:convolution-matrix 5x5": PEER}
    for device in devices:
        for size in SIZES:
            calls[f"Live filter, {size}x{size}, {device}"] = live(device=device, **kernel(size))
            calls[f"Procedure, {size}x{size}, {device}"] = convolve(device=device, **kernel(size))
    results = measure(gimp, '(open "photo.tif")', calls, 1 + WARM_RUNS)
    warm = {key: statistics.median(t for t, _ in runs[1:]) for key, runs in results.items()}
    peer = next(iter(warm.values()))

    header(
        f"In GIMP, 24 MP of 8-bit RGBA, {len(os.sched_getaffinity(0))} threads, s",
        "Call",
        "First",
        "Warm",
        "Target",
    )
    for key, seconds in warm.items():
        goal = ""
        if key == "Live filter, 5x5, cpu":
            goal = verdict("3x GEGL's", 3 * seconds <= peer)
        elif "cuda" in devices and not key.endswith("cpu") and not key.startswith("gegl"):
            goal = verdict("GEGL's 5x5", seconds <= peer)
        row(key, results[key][0][0], seconds, goal)


def scaling(gimp, devices):
    header("The procedure, 255x255, 8-bit RGBA", "Layer", "Device", "s", "MiB more")
    calls = {
        device: convolve(device=device, **kernel(255)) for device in devices if device != "auto"
    }
    for name, (width, height) in {"24 MP": (WIDTH, HEIGHT), "240 MP": (18974, 12649)}.items():
        setup = f"(let ((image (open {scheme('photo.tif')}))) (gimp-context-set-interpolation INTERPOLATION-NONE) (gimp-image-scale image {width} {height}) image)"  # noqa: E501
        for device, runs in measure(gimp, setup, calls, 2, watch_memory=True).items():
            row(name, device, runs[-1][0], max(grown for _, grown in runs))


def main():
    with tempfile.TemporaryDirectory() as folder:
        gimp = Gimp(folder)
        os.environ["ACUITY_PROFILE"] = str(gimp.folder / "profile")
        gimp.write(
            "photo.tif", np.random.default_rng(0).integers(1, 256, (HEIGHT, WIDTH, 4), np.uint8)
        )
        devices = ["cuda", "auto", "cpu"] if gimp.has_gpu() else ["cpu"]
        for part in sys.argv[1:] or ["speed", "scaling"]:
            {"speed": speed, "scaling": scaling}[part](gimp, devices)


if __name__ == "__main__":
    main()
