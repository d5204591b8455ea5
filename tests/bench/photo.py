"""photo.py [--photos FOLDER] [--cameras FOLDER] [quality] [speed] [gimp] [memory]

Denoise Photo's quality and speed. --photos has clean PNG files, such as CBSD68's; without it, three
of scikit-image's are used. --cameras has pairs of NAME_real and NAME_mean, as PolyU's set of real
noisy photos does. `speed` includes the peers where PyTorch and ONNX Runtime are installed.
"""

import argparse
import importlib.util
import os
import statistics
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import oracle
from common import HEIGHT, WIDTH, filter_pixels, header, native, row, verdict
from harness import Gimp, arguments
from in_gimp import measure
from PIL import Image
from skimage import data

PARTS = ["quality", "speed", "gimp", "memory"]
QUALITIES = ["best", "fast"]
WAYS = [(method, quality) for method in ("learned", "bm3d") for quality in QUALITIES]
TITLES = [", ".join(way) for way in WAYS]
PEER = '(gimp-drawable-merge-new-filter (top image) "gegl:denoise-dct" "" LAYER-MODE-REPLACE 1.0 #:sigma 25.0)'  # noqa: E501


def denoise(picture, device, way, runs=1):
    return filter_pixels(
        "denoise-photo", picture, runs, device=device, method=way[0], quality=way[1]
    )


def call(**settings):
    rest = arguments({"output": "replace", **settings})
    return f"(plug-in-acuity-denoise-photo #:run-mode RUN-NONINTERACTIVE #:image image #:drawables (vector (top image)) {rest})"  # noqa: E501


def psnr(picture, truth):
    scaled = picture / 255 if picture.dtype == np.uint8 else picture.clip(0, 1)
    return min(oracle.psnr(scaled, truth / 255), 99)


def with_noise(picture, sigma, seed=0):
    """As floats that are not clipped, as the published figures have it."""
    noise = np.random.default_rng(seed).standard_normal(picture.shape, np.float32)
    return (picture + sigma * noise) / 255


def to_bytes(picture):
    return np.clip(np.round(255 * picture), 0, 255).astype(np.uint8)


def large_photo():
    return to_bytes(with_noise(np.tile(data.astronaut(), (8, 12, 1))[:HEIGHT, :WIDTH], 25))


def read(file):
    return np.asarray(Image.open(file).convert("RGB"))


def quality_table(options):
    def scores(pairs):
        """For each way, a PSNR for each pair."""
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            return [
                np.array(
                    [*pool.map(lambda p, w=way: psnr(denoise(p[0], "cpu", w)[0], p[1]), pairs)]
                )
                for way in WAYS
            ]

    def show(name, figures, target=None):
        goal = verdict(target, figures[0] >= target) if target else ""
        row(name, *(f"{figure:.2f}" for figure in figures), goal)

    photos = [data.astronaut(), data.coffee(), data.chelsea()]
    if options.photos:
        photos = [read(file) for file in sorted(options.photos.glob("*.png"))]
    header("Denoise Photo with no settings, PSNR", "Pictures", *TITLES, "Target")
    for sigma, target in (15, 34.0), (25, 31.3), (50, 28.1):
        found = scores([(with_noise(p, sigma, i), p) for i, p in enumerate(photos)])
        show(f"Sigma {sigma}", np.mean(found, 1), options.photos and target)
    show("No noise added, the worst", np.min(scores([(p, p) for p in photos]), 1), 40)
    if options.cameras:
        files = sorted(options.cameras.glob("*_real.*"))
        found = scores(
            [(read(f), read(f.with_name(f.name.replace("_real.", "_mean.")))) for f in files]
        )
        show("Cameras", np.mean(found, 1), 38.7)
        show("Cameras, the worst beside bm3d's best", np.min(found - found[2], 1), -0.5)


def speed_table(devices):
    header("24 MP of 8-bit RGB, from host memory to host memory, s", "Device", *TITLES)
    photo, seconds = large_photo(), {}
    for device in devices:
        runs = 5 if device == "cuda" else 1
        seconds[device] = [statistics.median(denoise(photo, device, w, runs)[1]) for w in WAYS]
        row(device, *seconds[device])
    if not all(map(importlib.util.find_spec, ("torch", "onnx", "onnxruntime"))):
        return
    import photo_peers

    header("The same networks in other engines", "", "Acuity", "Peer", "Target")
    for i, quality in enumerate(QUALITIES):
        if "cuda" in devices:
            ours = float(
                subprocess.check_output(native("tests/core/photo/time-on-card", quality)).split()[0]
            )
            peer = photo_peers.cudnn_ms(quality)
            goals = verdict("40 ms", ours <= 40), verdict("1.5x", 1.5 * ours <= peer)
            row(f"{quality}, on the card beside PyTorch, ms", ours, peer, "; ".join(goals))
        ours, peer = seconds["cpu"][i], photo_peers.onnx_seconds(quality)
        row(f"{quality}, beside ONNX Runtime, s", ours, peer, verdict("faster", ours < peer))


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
    parser.add_argument("--photos", type=Path)
    parser.add_argument("--cameras", type=Path)
    parser.add_argument("parts", nargs="*", choices=PARTS)
    options = parser.parse_args()
    parts = options.parts or PARTS
    if "quality" in parts:
        quality_table(options)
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
