"""align.py [speed] [accuracy] [gimp] [memory] [FOLDER...]

Align Layers beside OpenCV and Hugin's align_image_stack. Each FOLDER is a sequence of the Oxford
affine set: img1.png to img6.png, and the homographies H1to2p to H1to6p.
"""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
from common import HEIGHT, WIDTH, header, native, row, verdict
from features import leaves
from harness import Gimp
from in_gimp import measure
from test_align import align, open_layers
from warps import (
    Scene,
    corner_error,
    for_opencv,
    from_opencv,
    random_matrix,
    shift,
)

THREADS = len(os.sched_getaffinity(0))
ALIGNED = 4


def ours(pictures, device="cpu", model="homography", local="auto", runs=1, results=None):
    """The lines of align-frames, as numbers. `results` gets each moved frame and its field."""
    words = [device, model, local, THREADS, runs, np.atleast_3d(pictures[0]).shape[2]]
    with tempfile.TemporaryDirectory() as folder:
        for i, picture in enumerate(pictures):
            picture.tofile(f"{folder}/{i}")
            words += [f"{folder}/{i}", picture.shape[1], picture.shape[0]]
        command = native("tests/core/align/align-frames", *words)
        done = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True)
        for i in range(1, len(pictures)) if results is not None else []:
            moved = np.fromfile(f"{folder}/{i}.moved", np.uint8).reshape(pictures[0].shape)
            field = np.fromfile(f"{folder}/{i}.field", np.float32).reshape(*moved.shape[:2], 2)
            results.append((moved, field))
    return [np.array(line.split(), float) for line in done.stdout.splitlines()]


def matrix_of(line):
    return line[5:14].reshape(3, 3) if line[0] == ALIGNED else None


def opencv_points(picture, most=0):
    grey = picture if picture.ndim == 2 else cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
    return cv2.SIFT_create(most).detectAndCompute(grey, None)


def opencv_matrix(picture, reference_points, most=0):
    (points, descriptors), (targets, theirs) = opencv_points(picture, most), reference_points
    pairs = cv2.BFMatcher().knnMatch(descriptors, theirs, 2)
    good = [a for a, b in pairs if a.distance < 0.8 * b.distance]
    places = np.float32([(points[m.queryIdx].pt, targets[m.trainIdx].pt) for m in good])
    matrix = cv2.findHomography(places[:, 0], places[:, 1], cv2.USAC_MAGSAC, 3.0)[0]
    return None if matrix is None else from_opencv(matrix)


def has_gpu():
    try:
        return bool(ours([leaves(64, 64)] * 2, "cuda"))
    except subprocess.CalledProcessError:
        return False


def burst(truths):
    """At 24 MP: a reference, and a frame for each matrix."""
    size = WIDTH, HEIGHT
    first = cv2.resize(leaves(3000, 2000, 7, colors=3), size, interpolation=cv2.INTER_CUBIC)
    flags = {"flags": cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, "borderMode": cv2.BORDER_REFLECT}
    return [
        first,
        *(cv2.warpPerspective(first, for_opencv(m), size, **flags) for m in truths),
    ]


def speed(devices):
    columns = ["Device", "Align", "Resample", "Both", f"OpenCV {cv2.__version__}", "Error, px"]
    header("One 24 MP layer of 8-bit RGBA, from memory to memory, ms", *columns, "Target")
    rng = np.random.default_rng(0)
    truths = [random_matrix(rng, (WIDTH, HEIGHT)) for _ in range(4)]
    pictures = burst(truths)
    # Like ours, OpenCV keeps 6000 points; matching all of them would take it minutes.
    cv2.setNumThreads(THREADS)
    reference = opencv_points(pictures[0], 6000)
    start = time.perf_counter()
    matrix = for_opencv(opencv_matrix(pictures[1], reference, 6000))
    cv2.warpPerspective(pictures[1], matrix, (WIDTH, HEIGHT), flags=cv2.INTER_LANCZOS4)
    peer = 1000 * (time.perf_counter() - start)

    for device in devices:
        *lines, times = ours(
            [cv2.cvtColor(p, cv2.COLOR_RGB2RGBA) for p in pictures], device, runs=4
        )
        pairs = zip(lines, truths, strict=True)
        error = max(corner_error(matrix_of(line), m, (WIDTH, HEIGHT)) for line, m in pairs)
        times = (times / len(truths)).tolist()  # The reference's time is shared among the others.
        goal, met = (
            ("150 ms", sum(times) <= 150) if device == "cuda" else ("2x", 2 * sum(times) <= peer)
        )
        name = "GPU" if device == "cuda" else f"{THREADS} threads"
        row(name, *times, sum(times), peer, error, verdict(goal, met))


def accuracy(devices):
    columns = ["EV", "Device", "Acuity, mean", "Acuity, worst", "OpenCV, mean", "Target"]
    header("Corner error of 1200 × 800 frames with noise of 3 levels, px", *columns)
    rng = np.random.default_rng(0)
    size = 1200, 800
    scene = Scene(size)
    first = scene.frame(noise=3)
    reference = opencv_points(first)
    for ev in range(-2, 3):
        truths = [random_matrix(rng, size) for _ in range(3)]
        frames = [scene.frame(m, ev, 3, seed=i + 1) for i, m in enumerate(truths)]
        pairs = list(zip(frames, truths, strict=True))
        peer = np.mean([corner_error(opencv_matrix(f, reference), m, size) for f, m in pairs])
        for device in devices:
            errors = [
                corner_error(matrix_of(ours([first, f], device)[0]), m, size) for f, m in pairs
            ]
            row(
                ev,
                device,
                np.mean(errors),
                max(errors),
                peer,
                verdict("0.02", np.mean(errors) <= 0.02),
            )


def oxford(folders):
    header("Corner error in the first picture's frame, px", "Pair", "Inliers", "Acuity", "OpenCV")
    for folder in map(Path, folders):
        first, *others = (cv2.imread(str(folder / f"img{i}.png"), 0) for i in range(1, 7))
        reference = opencv_points(first)
        for i, picture in enumerate(others, 2):
            truth = from_opencv(np.loadtxt(folder / f"H1to{i}p"))
            line = ours([first, picture])[0]
            errors = [
                "refused" if m is None else corner_error(np.linalg.inv(m), truth, first.shape[::-1])
                for m in (matrix_of(line), opencv_matrix(picture, reference))
            ]
            row(f"{folder.name} {i}", int(line[2]), *errors)


def hugin_seconds(folder, names):
    program = shlex.split(os.environ.get("ACUITY_HUGIN", "align_image_stack"))
    if not shutil.which(program[0]):
        return "not installed"
    start = time.perf_counter()
    files = [f"{folder}/{name}" for name in ["out", *names]]
    done = subprocess.run([*program, "-a", *files], check=False, capture_output=True, text=True)
    seconds = time.perf_counter() - start
    print(done.stderr, end="", file=sys.stderr)
    return f"failed after {seconds:.1f}" if done.returncode else seconds


def roll(angle):
    turn = cv2.getRotationMatrix2D((WIDTH / 2, HEIGHT / 2), np.degrees(angle), 1)
    return np.r_[turn, [[0, 0, 1]]]


def in_gimp(devices, count=3):
    columns = ["Device", "Acuity, s", "MiB more", "align_image_stack, s"]
    header(f"{count} layers of 24 MP in GIMP, 8-bit RGB", *columns)
    with tempfile.TemporaryDirectory() as folder:
        gimp = Gimp(folder)
        # Hugin models a camera that turns, and gives up on a larger or freer shake.
        truths = [shift(9.3, -6.6) @ roll(0.004), shift(-7.8, 4.1) @ roll(-0.006)]
        for i, picture in enumerate(burst(truths)):
            gimp.write(f"{i}.tif", picture)
        names = [f"{i}.tif" for i in range(3)]
        copy = "(gimp-image-insert-layer image (car (gimp-layer-copy (top image))) 0 0)"
        setup = f"(let ((image {open_layers(names)})) {copy * (count - 3)} image)"
        results = measure(gimp, setup, {d: align(device=d) for d in devices}, 1, True)
        peer = hugin_seconds(folder, names) if count == 3 else ""
        for device, runs in results.items():
            row(device, *runs[0], peer)


def main():
    devices = ["cuda", "cpu"] if has_gpu() else ["cpu"]
    parts = {"speed": speed, "accuracy": accuracy, "gimp": in_gimp}
    parts["memory"] = lambda devices: in_gimp(devices[:1], 30)
    words = sys.argv[1:] or parts
    for name, part in parts.items():
        if name in words:
            part(devices)
    if folders := [word for word in words if word not in parts]:
        oxford(folders)


if __name__ == "__main__":
    main()
