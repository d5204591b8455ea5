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
from common import BUILD, HEIGHT, WIDTH, header, row, verdict
from harness import Gimp, batch, convolve, live, scheme

WARM_RUNS = 5
SIZES = [5, 31, 255]
PEER = " ".join(f"#:{column}{line} 0.04" for column in "abcde" for line in range(1, 6))
PEER = f'(gimp-drawable-merge-new-filter (top image) "gegl:convolution-matrix" "" LAYER-MODE-REPLACE 1.0 {PEER})'  # noqa: E501
COPY = "(plug-in-bench-copy RUN-NONINTERACTIVE image (vector (top image)))"


def kernel(size):
    """Not separable. A large one is a preset, so that Script-Fu's strings are not what is timed."""
    if size > 5:
        return {"shape": "disc", "radius": size // 2}
    return {"kernel": np.random.default_rng(0).random((size, size))}


def plug_in_megabytes(session):
    """The peak resident memory of this GIMP's Acuity process, or 0."""
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if (process / "comm").read_text() == "acuity\n" and os.getsid(
                int(process.name)
            ) == session:
                return int((process / "status").read_text().split("VmHWM:")[1].split()[0]) // 1024
        except (OSError, IndexError):
            continue
    return 0


def measure(gimp, setup, calls, runs, watch_memory=False):
    """{key: [(seconds, megabytes), ...]}, each on a fresh duplicate of the image, in turns."""
    mark = '(gimp-message "mark")'
    forms = [
        f"(define image (car (gimp-image-duplicate original))) {mark} {call} {mark} (gimp-image-delete image)"  # noqa: E501
        for _ in range(runs)
        for call in calls.values()
    ]
    command = batch(gimp.script(f"(define original {setup})", *forms))
    marks, peaks, lines = [], [0], []

    def watch():
        while process.poll() is None:
            peaks[-1] = max(peaks[-1], plug_in_megabytes(process.pid))
            time.sleep(0.05)

    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, start_new_session=True
    ) as process:
        if watch_memory:
            threading.Thread(target=watch).start()
        for line in process.stdout:
            lines.append(line)
            if line.rstrip().endswith(": mark"):
                marks.append(time.perf_counter())
                peaks.append(0)
    assert process.returncode == 0 and "in place of the GPU" not in "".join(lines), "".join(lines)
    results = list(zip(np.diff(marks)[::2].tolist(), peaks[1::2], strict=True))
    return {key: results[i :: len(calls)] for i, key in enumerate(calls)}


def speed(gimp, devices):
    calls = {"gegl:convolution-matrix 5x5": PEER, "A plug-in that only copies": COPY}
    for device in devices:
        for size in SIZES:
            calls[f"Live filter, {size}x{size}, {device}"] = live(device=device, **kernel(size))
            calls[f"Plug-in, {size}x{size}, {device}"] = convolve(device=device, **kernel(size))
    calls["Plug-in to a new layer, 255x255, auto"] = convolve(output="new-layer", **kernel(255))
    results = measure(gimp, '(open "photo.tif")', calls, 1 + WARM_RUNS)
    warm = {key: statistics.median(t for t, _ in runs[1:]) for key, runs in results.items()}
    peer, copy = list(warm.values())[:2]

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
        elif "cuda" in devices and not key.endswith("cpu") and key.startswith("Live"):
            goal = verdict("GEGL's 5x5", seconds <= peer)
        elif "cuda" in devices and not key.endswith("cpu") and key.startswith("Plug-in"):
            goal = verdict("1.3x the copy", seconds <= 1.3 * copy)
        row(key, results[key][0][0], seconds, goal)


def scaling(gimp, devices):
    header("The plug-in, 255x255, 8-bit RGBA", "Layer", "Device", "s", "Peak MiB")
    calls = {
        device: convolve(device=device, **kernel(255)) for device in devices if device != "auto"
    }
    for name, (width, height) in {"24 MP": (WIDTH, HEIGHT), "240 MP": (18974, 12649)}.items():
        setup = f"(let ((image (open {scheme('photo.tif')}))) (gimp-context-set-interpolation INTERPOLATION-NONE) (gimp-image-scale image {width} {height}) image)"  # noqa: E501
        for device, runs in measure(gimp, setup, calls, 2, watch_memory=True).items():
            row(name, device, *runs[-1])


def main():
    with tempfile.TemporaryDirectory() as folder:
        gimp = Gimp(folder)
        home = gimp.folder / "profile/plug-ins/copy-plug-in"
        home.mkdir(parents=True)
        (home / "copy-plug-in").symlink_to((BUILD / "tests/bench/copy-plug-in").resolve())
        os.environ["ACUITY_PROFILE"] = str(gimp.folder / "profile")
        gimp.write(
            "photo.tif", np.random.default_rng(0).integers(1, 256, (HEIGHT, WIDTH, 4), np.uint8)
        )
        devices = ["cuda", "auto", "cpu"] if gimp.has_gpu() else ["cpu"]
        for part in sys.argv[1:] or ["speed", "scaling"]:
            {"speed": speed, "scaling": scaling}[part](gimp, devices)


if __name__ == "__main__":
    main()
