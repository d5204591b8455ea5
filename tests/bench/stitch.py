"""Stitch Panorama: stitch.py [core] [gimp] [hugin] [many], or stitch.py sets RESULTS FOLDER...

core   twelve frames of 24 MP, from memory to memory
gimp   the same, from the call to the finished layer
hugin  the same, from files to a file, beside Hugin's chain
many   up to 200 frames and 500 MP: the time and the memory
sets   each folder of photos, beside Hugin and OpenCV; the panoramas go to RESULTS. It needs
       an OpenCV whose Stitcher has cameras(), which 4.10 lacks.
"""

import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import cv2
import numpy as np
import stitch_peers as peers
from common import HEIGHT, WIDTH, header, native, row, verdict
from harness import TOP, Gimp, with_build
from in_gimp import measure
from panoramas import World

FRAMES = 12
THREADS = int(os.environ.get("OMP_NUM_THREADS", os.cpu_count()))


def run_core(folder, frames, device="cpu", keep=False):
    """The first line of stitch-frames, and those of the frames."""
    words = []
    for index, frame in enumerate(frames):
        frame.tofile(folder / f"{index}.raw")
        words += [folder / f"{index}.raw", *frame.shape[1::-1]]
    result = folder / "result.raw" if keep else "-"
    command = native("tests/core/stitch/stitch-frames", device, "auto", THREADS, result, *words)
    lines = subprocess.check_output(command, text=True).splitlines()
    return list(map(float, lines[0].split())), np.loadtxt(lines[1:])


# ---- Real sets ----


def ours(folder, frames):
    head, cameras = run_core(folder, frames, keep=True)
    width, height = map(int, head[:2])

    def swelling(index, points):
        square = 4 * (points**2).sum(axis=1) / (np.array(frames[index].shape[:2]) ** 2).sum()
        return np.polyval([cameras[index, 11], cameras[index, 10], 1], square)[:, None]

    def carry(first, second, points):
        centres = [np.array(frames[i].shape[1::-1]) / 2 - 0.5 for i in (first, second)]
        matrices = [cameras[i, 1:10].reshape(3, 3) for i in (first, second)]
        ideal = points - centres[0]
        for _ in range(20):
            ideal = (points - centres[0]) / swelling(first, ideal)
        ideal = cv2.perspectiveTransform(ideal[None], np.linalg.inv(matrices[1]) @ matrices[0])[0]
        return ideal * swelling(second, ideal) + centres[1]

    picture = np.fromfile(folder / "result.raw", np.uint8).reshape(height, width, 4)
    return peers.Stitched(set(np.flatnonzero(cameras[:, 0] == 0)), carry, picture[..., :3])


def compare(source, results, folder):
    files = sorted(file.resolve() for file in source.iterdir())
    frames = [cv2.imread(str(file), cv2.IMREAD_IGNORE_ORIENTATION | 1) for file in files]
    pairs = peers.control_points(frames)
    stitchers = {
        "acuity": lambda: ours(folder, frames),
        "hugin": lambda: peers.hugin(files, folder),
        "opencv": lambda: peers.opencv(frames),
    }
    cells = []
    for name, stitch in stitchers.items():
        with peers.Clock() as clock:
            stitched = stitch()
        if stitched is None:
            cells.append("fails")
            continue
        cv2.imwrite(str(results / f"{source.name}-{name}.jpg"), stitched.picture)
        usual, worst = peers.residuals(stitched, pairs)
        cells.append(f"{len(stitched.placed)}; {usual:.2f}; {worst:.2f}; {clock.cpu:.1f}")
    row(source.name, len(frames), *cells)


def sets(results, *sources):
    title = "Frames placed; median residual and that of the worst overlap, px; CPU seconds"
    header(title, "Set", "Frames", "Acuity", "Hugin", "OpenCV")
    cv2.setNumThreads(THREADS)
    for source in sources:
        with tempfile.TemporaryDirectory() as folder:
            compare(Path(source), Path(results), Path(folder))


# ---- Made frames ----


def circle(gimp):
    """Returns the files of a full circle, which are written once."""
    files = [gimp.folder / f"{index:02}.tif" for index in range(FRAMES)]
    world = None if files[-1].exists() else World(2000, reach=18)
    rng = np.random.default_rng(0)
    grain = rng.integers(0, 6, (HEIGHT + FRAMES, WIDTH, 3), np.uint8)
    for index, file in enumerate(files if world else []):
        shake = rng.uniform(-1, 1, 2)
        frame = world.frame((WIDTH, HEIGHT), 8000, 30 * index, *shake, barrel=0.02, step=8)
        gimp.write(file.name, frame + grain[index : index + HEIGHT])
    return files


def core(gimp, devices):
    frames = [cv2.imread(str(file)) for file in circle(gimp)]
    header(f"{FRAMES} frames of 24 MP in memory, s", "Device", "Result", "Layout", "Pixels")
    for device in devices:
        head, _ = run_core(gimp.folder, frames, device)
        row(device, f"{head[0]:.0f} x {head[1]:.0f}", *head[8:10])


def in_gimp(gimp, devices):
    names = [file.name for file in circle(gimp)]
    added = " ".join(f'(add-layer image "{name}")' for name in names[1:])
    setup = f'(let ((image (open "{names[0]}"))) {added} image)'
    call = "plug-in-acuity-stitch #:image image #:drawables (car (gimp-image-get-layers image))"
    calls = {device: f'({call} #:device "{device}")' for device in devices[:1]}
    header(f"{FRAMES} layers of 24 MP in GIMP, s", "Device", "First", "Later", "Target")
    for device, runs in measure(gimp, setup, calls, 3).items():
        later = statistics.median(seconds for seconds, _ in runs[1:])
        row(device, runs[0][0], later, verdict("6 s", later <= 6) if device == "cuda" else "")


def beside_hugin(gimp, _):
    if not peers.has_hugin():
        print("Skipping Hugin: it needs cpfind and enblend.")
        return
    files = circle(gimp)
    command = ["bash", TOP / "plugin/batch/acuity-batch", "stitch", "--device=cpu", *files]
    with peers.Clock() as acuity:
        subprocess.check_output(with_build(*command, "--output", gimp.folder / "acuity.tif"))
    with peers.Clock() as hugin:
        assert len(peers.hugin(files, gimp.folder).placed) == FRAMES
    header(f"{FRAMES} files of 24 MP to one file, s", "Seconds", "Acuity", "Hugin", "Target")
    for name, own, theirs in ("Wall", acuity.wall, hugin.wall), ("CPU", acuity.cpu, hugin.cpu):
        row(name, own, theirs, verdict("3 times faster", theirs >= 3 * own))


def many(gimp, devices):
    world = World(2500, reach=36)
    columns = "Frames", "Megapixels", "Seconds", "CPU seconds a frame", "Most memory, MB"
    header(f"Ten rows of frames of 2400 x 1600, on {devices[0]}", *columns)
    for count in 50, 200:
        order = np.random.default_rng(0).permutation(count)
        frames = (
            world.frame((2400, 1600), 12000, i // 10 * 9, (i % 10 - 4.5) * 6, step=8) for i in order
        )
        start = os.times()
        head, cameras = run_core(gimp.folder, frames, devices[0])
        cpu = sum(os.times()[2:4]) - sum(start[2:4])
        assert not cameras[:, 0].any()
        row(count, head[0] * head[1] / 1e6, sum(head[8:10]), cpu / count, head[10])


def main(words):
    parts = {"core": core, "gimp": in_gimp, "hugin": beside_hugin, "many": many}
    if words[:1] == ["sets"]:
        sets(*words[1:])
        return
    with tempfile.TemporaryDirectory() as folder:
        gimp = Gimp(folder)
        devices = ["cuda", "cpu"] if gimp.has_gpu() else ["cpu"]
        for word in words or parts:
            parts[word](gimp, devices)


if __name__ == "__main__":
    main(sys.argv[1:])
