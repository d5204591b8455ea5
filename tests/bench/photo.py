"""photo.py [--cameras FOLDER] [quality] [speed] [gimp] [memory]

Denoise Photo's quality and speed. FOLDER has pairs of NAME_real.JPG and NAME_mean.JPG, as the
PolyU set of real noisy photos does. The other pictures are scikit-image's.
"""

import argparse
import os
import shlex
import statistics
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import oracle
from common import BUILD, HEIGHT, WIDTH, header, row, verdict
from harness import Gimp, arguments
from in_gimp import measure
from PIL import Image
from skimage import data

PARTS = ["quality", "speed", "gimp", "memory"]
QUALITIES = ["best", "fast"]
PEER = '(gimp-drawable-merge-new-filter (top image) "gegl:denoise-dct" "" LAYER-MODE-REPLACE 1.0 #:sigma 25.0)'  # noqa: E501


def denoise(picture, device, quality, runs=1):
    """The result, and each run's seconds."""
    picture = np.atleast_3d(picture)
    height, width, channels = picture.shape
    launcher = shlex.split(os.environ.get("ACUITY_NATIVE", ""))
    words = map(str, (width, height, channels, device, quality, runs))
    command = [*launcher, BUILD / "tests/core/photo/denoise-pixels", *words]
    done = subprocess.run(command, input=picture.tobytes(), capture_output=True, check=True)
    result = np.frombuffer(done.stdout, np.uint8).reshape(picture.shape)
    return result, [float(line) for line in done.stderr.splitlines()]


def call(**settings):
    rest = arguments({"output": "replace", **settings})
    return f"(plug-in-acuity-denoise-photo #:run-mode RUN-NONINTERACTIVE #:image image #:drawables (vector (top image)) {rest})"  # noqa: E501


def psnr(picture, truth):
    return oracle.psnr(picture / 255, truth / 255)


def with_noise(picture, sigma):
    noise = np.random.default_rng(0).standard_normal(picture.shape, np.float32)
    return np.clip(np.round(picture + sigma * noise), 0, 255).astype(np.uint8)


def large_photo():
    return with_noise(np.tile(data.astronaut(), (8, 12, 1))[:HEIGHT, :WIDTH], 25)


def quality_table(folder):
    photos = [data.astronaut(), data.coffee(), data.chelsea()]
    sets = {f"Sigma {s}": [(with_noise(p, s), p) for p in photos] for s in (5, 10, 25, 50)}
    targets = {"Sigma 25": 31.2, "Cameras": 39.5, "No noise added": 42}
    if folder:
        sets["Cameras"] = [
            [np.asarray(Image.open(f)) for f in (file, str(file).replace("_real.", "_mean."))]
            for file in sorted(folder.glob("*_real.JPG"))
        ]
    sets["No noise added"] = [(p, p) for p in photos]
    header("Denoise Photo with no settings, mean PSNR", "Pictures", "Input", *QUALITIES, "Target")
    for name, pairs in sets.items():
        before = np.mean([psnr(*pair) for pair in pairs])
        best, fast = (
            np.mean([psnr(denoise(noisy, "cpu", quality)[0], truth) for noisy, truth in pairs])
            for quality in QUALITIES
        )
        goals = [verdict("fast within 0.6", fast >= best - 0.6)]
        goals += [verdict(targets[name], best >= targets[name])] if name in targets else []
        row(
            name,
            f"{before:.2f}" if before < 80 else "",
            f"{best:.2f}",
            f"{fast:.2f}",
            "; ".join(goals),
        )


def speed_table(devices):
    header("24 MP of 8-bit RGB, from host memory to host memory, s", "Device", *QUALITIES, "Target")
    photo = large_photo()
    for device in devices:
        runs = 7 if device == "cuda" else 1
        best, fast = (statistics.median(denoise(photo, device, q, runs)[1]) for q in QUALITIES)
        goals = [verdict("0.4 s", best <= 0.4)] if device == "cuda" else []
        row(device, best, fast, "; ".join([*goals, verdict("fast 3x", 3 * fast <= best)]))


def gimp_table(gimp, devices):
    gimp.write("photo.tif", large_photo())
    calls = {f"{q}, {d}": call(device=d, quality=q) for d in devices for q in QUALITIES}
    times = measure(gimp, '(open "photo.tif")', {**calls, "gegl:denoise-dct": PEER}, 1, True)
    peer = times["gegl:denoise-dct"][0][0]
    threads = len(os.sched_getaffinity(0))
    header(f"The same in GIMP, {threads} threads", "Call", "s", "MiB more", "Target")
    for key, [(seconds, megabytes)] in times.items():
        factor = {"best, cuda": 10, "best, cpu": 1}.get(key)
        goal = verdict(f"{factor}x GEGL's", factor * seconds <= peer) if factor else ""
        row(key, seconds, megabytes or "", goal)


def memory_table(gimp, devices):
    gimp.write("small.tif", large_photo()[:1000, :1500])
    setup = '(let ((image (open "small.tif"))) (gimp-context-set-interpolation INTERPOLATION-NONE) (gimp-image-scale image 15000 10000) image)'  # noqa: E501
    quality = {"cuda": "best", "cpu": "fast"}
    calls = {f"{quality[d]}, {d}": call(device=d, quality=quality[d]) for d in devices}
    header("150 MP in GIMP", "Call", "s", "MiB more")
    for key, runs in measure(gimp, setup, calls, 1, True).items():
        row(key, *runs[0])


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--cameras", type=Path)
    parser.add_argument("parts", nargs="*", choices=PARTS)
    options = parser.parse_args()
    parts = options.parts or PARTS
    if "quality" in parts:
        quality_table(options.cameras)
    if not {"speed", "gimp", "memory"} & set(parts):
        return
    with tempfile.TemporaryDirectory() as folder:
        gimp = Gimp(folder)
        devices = ["cuda", "cpu"] if gimp.has_gpu() else ["cpu"]
        if "speed" in parts:
            speed_table(devices)
        if "gimp" in parts:
            gimp_table(gimp, devices)
        if "memory" in parts:
            memory_table(gimp, devices)


if __name__ == "__main__":
    main()
