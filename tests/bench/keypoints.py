"""keypoints.py [speed] [memory] [gimp] [FOLDER...]

SIFT beside OpenCV's. Each FOLDER is a sequence of the Oxford affine set: img1.png to img6.png, and
the homographies H1to2p to H1to6p.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import cv2
import numpy as np
from common import HEIGHT, WIDTH, header, median_ms, native, row, verdict
from features import agreement, correct_matches, leaves, opencv_features, opencv_sift, partners
from harness import Gimp
from in_gimp import measure
from test_keypoints import at, keypoints

SIZES = {"24 MP": (WIDTH, HEIGHT), "240 MP": (18974, 12649)}
THREADS = len(os.sched_getaffinity(0))


def find(picture, **settings):
    """The count, the median time in ms, and the peak MiB of host memory and of the back end's."""
    height, width, channels = np.atleast_3d(picture).shape
    with tempfile.NamedTemporaryFile() as file:
        picture.tofile(file.name)
        words = [file.name, width, height, channels, *(f"{k}={v}" for k, v in settings.items())]
        command = native("tests/core/sift/find-keypoints", *words)
        done = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True)
    count, ms, host, device = done.stdout.split()
    return int(count), float(ms), int(host), int(device)


def features(picture, **settings):
    with tempfile.NamedTemporaryFile() as file:
        count = find(picture, out=file.name, **settings)[0]
        data = np.fromfile(file.name, np.uint8)
    points, descriptors = np.split(data, [20 * count])
    return points.view(np.float32).reshape(count, 5), descriptors.reshape(count, -1)


def has_gpu():
    try:
        return bool(find(leaves(64, 64), device="cuda"))
    except subprocess.CalledProcessError:
        return False


def repeated(picture, width, height):
    return np.pad(picture, [(0, height - len(picture)), (0, width - picture.shape[1])], "symmetric")


def speed(devices):
    small = leaves(1920, 1080, 7)
    pictures = {"1920 × 1080": (small, 3), "24 MP": (repeated(small, WIDTH, HEIGHT), 40)}
    columns = ["Picture", "Device", "Points", "Acuity", f"OpenCV {cv2.__version__}", "Target"]
    header("Keypoints with descriptors, from memory to memory, ms", *columns)
    for name, (grey, goal) in pictures.items():
        if "cuda" in devices:
            rgba = cv2.cvtColor(grey, cv2.COLOR_GRAY2RGBA)
            for kind, picture in {"grey": grey, "RGBA": rgba}.items():
                count, ms, *_ = find(picture, device="cuda", runs=21)
                row(f"{name}, {kind}", "GPU", count, ms, "", verdict(f"{goal} ms", ms <= goal))
        for threads in sorted({1, THREADS}) if grey is small else [THREADS]:
            cv2.setNumThreads(threads)
            runs = 3 if grey is small else 1
            peer = median_ms(lambda grey=grey: opencv_sift().detectAndCompute(grey, None), runs)
            count, ms, *_ = find(grey, device="cpu", threads=threads, runs=4)
            row(
                f"{name}, grey",
                f"{threads} threads",
                count,
                ms,
                peer,
                verdict("2x", 2 * ms <= peer),
            )


def memory(devices):
    columns = ["Picture", "Device", "Points", "ms", "Host", "Host less points", "Card", "Target"]
    header("Peak memory beside the picture's own, MiB", *columns)
    small = leaves(1920, 1080, 7)
    for name, size in SIZES.items():
        picture = repeated(small, *size)
        for device in devices:
            count, ms, host, scratch = find(picture, device=device)
            host -= picture.nbytes >> 20
            # With no point to find, the same tiles take the same memory.
            bare = find(picture, device=device, contrast=10)[2] - (picture.nbytes >> 20)
            card = scratch if device == "cuda" else 0
            met = max(card, host if name == "24 MP" else bare) < 1e9 / 2**20
            row(name, device, count, ms, host, bare, card or "", verdict("1 GB", met))


def in_gimp(devices):
    header("In GIMP, 8-bit RGB", "Layer", "Call", "Device", "s", "MiB more")
    outputs = {"Overlay": {"overlay": "layer"}, "Export": {"export_file": at("points.txt")}}
    calls = {(o, d): keypoints(device=d, **outputs[o]) for o in outputs for d in devices}
    with tempfile.TemporaryDirectory() as folder:
        gimp = Gimp(folder)
        for name, size in SIZES.items():
            picture = repeated(leaves(1920, 1080, 7), *size)
            gimp.write("photo.tif", cv2.cvtColor(picture, cv2.COLOR_GRAY2RGB))
            for key, runs in measure(gimp, '(open "photo.tif")', calls, 1, True).items():
                row(name, *key, *runs[0])


def quality(folders, devices):
    columns = ["Sequence", "Found again, least", "Count, most", "Cosine, least", "Shared with GPU"]
    header("Beside OpenCV; matches", *columns, "OpenCV", "SIFT", "RootSIFT", "GLOH")
    for folder in map(Path, folders):
        pictures = [cv2.imread(str(folder / f"img{i}.png"), 0) for i in range(1, 7)]
        sets = [[opencv_features(picture) for picture in pictures]]
        for kind in "sift", "rootsift", "gloh":
            sets.append([features(p, descriptor=kind, device="cpu") for p in pictures])
        pairs = list(zip(*sets[:2], strict=True))
        found, cosine = np.min([agreement(*pair) for pair in pairs], axis=0).tolist()
        count = max(len(ours[0]) / len(theirs[0]) for theirs, ours in pairs)
        shared = ""
        if "cuda" in devices:
            on_gpu = [features(picture, device="cuda") for picture in pictures]
            both = zip(sets[1], on_gpu, strict=True)
            shares = [(partners(a[0], b[0], 0.01, 0.01, 0.01) >= 0).mean() for a, b in both]
            shared = f"{min(shares):.2%}"
        truths = {i: np.loadtxt(folder / f"H1to{i + 1}p") for i in range(1, 6)}
        matches = [sum(correct_matches(s[0], s[i], h) for i, h in truths.items()) for s in sets]
        row(folder.name, f"{found:.1%}", count, f"{cosine:.4f}", shared, *matches)


def main():
    devices = ["cuda", "cpu"] if has_gpu() else ["cpu"]
    parts = {"speed": speed, "memory": memory, "gimp": in_gimp}
    words = sys.argv[1:] or parts
    for name, part in parts.items():
        if name in words:
            part(devices)
    if folders := [word for word in words if word not in parts]:
        quality(folders, devices)


if __name__ == "__main__":
    main()
