"""Aligning and merging files, beside Hugin's align_image_stack and enfuse.

merges.py                    the time for a made burst of eight 24 MP frames
merges.py gimp [DEVICE]      Acuity's time for that burst as layers in GIMP
merges.py MODE FOLDER [PNG]  figures for a real set, and crops side by side: the reference, Acuity,
                             enfuse on Acuity's alignment, and Hugin's two tools

The first file of FOLDER is the reference. MODE is burst, exposure or focus.
"""

import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
from calls import ALL, call, images
from common import HEIGHT, WIDTH, header, row, verdict
from features import leaves
from harness import TOP, Gimp, with_build
from in_gimp import measure
from stack import ENFUSE_FOCUS
from warps import shutter

BLOCK = 32
CROP = 320


def run(*command, folder):
    subprocess.run(list(map(str, command)), cwd=folder, check=True, capture_output=True)


def acuity(*arguments, folder):
    run(*with_build("bash", TOP / "plugin/batch/acuity-batch", *arguments), folder=folder)


def enfuse(mode, files, output, folder):
    options = ENFUSE_FOCUS if mode == "focus" else []
    run("enfuse", *options, "--compression=none", "-o", output, *files, folder=folder)


def hugin(mode, files, folder):
    scale = ["-m"] if mode == "focus" else []
    run("align_image_stack", *scale, "--use-given-order", "-a", "hugin", *files, folder=folder)
    enfuse(mode, sorted(folder.glob("hugin0*.tif")), "theirs.tif", folder)


def timed(work):
    """Seconds on the clock, and of the processor."""

    def now():
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        return np.array([time.perf_counter(), used.ru_utime + used.ru_stime])

    start = now()
    work()
    return (now() - start).tolist()


def write_burst(gimp):
    """Eight frames from a hand that shakes, also while the rows are read. Returns their names."""
    rng = np.random.default_rng(0)
    scene = cv2.resize(leaves(WIDTH // 4, HEIGHT // 4, colors=3), (WIDTH, HEIGHT))
    noise = rng.integers(0, 13, (HEIGHT + 99, WIDTH, 3), np.uint8)
    x, y = np.arange(WIDTH, dtype=np.float32), np.arange(HEIGHT, dtype=np.float32)[:, None]

    def write(i, dx, dy):
        places = np.broadcast_arrays(*shutter((WIDTH, HEIGHT), dx, dy, dx / 5)(x, y))
        frame = cv2.remap(scene, *places, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
        gimp.write(f"{i}.tif", cv2.add(frame, noise[11 * i :][:HEIGHT]))
        return f"{i}.tif"

    with ThreadPoolExecutor(4) as pool:
        return list(pool.map(write, range(8), *rng.uniform(-20, 20, (2, 8)).tolist()))


def in_gimp(folder, device="auto"):
    gimp = Gimp(folder)
    setup = images(len(write_burst(gimp)))["burst"]
    both = (2 * '(gimp-message "mark")').join(
        call(name, ALL, device=device) for name in ("align", "stack")
    )
    times = [seconds for seconds, _ in measure(gimp, setup, {"both": both}, 2)["both"]]
    header(f"Eight frames of 24 MP in GIMP, {device}, s", "Calls", "Align", "Stack", "Both")
    for name, own in ("First", times[:2]), ("Later", times[2:]):
        row(name, *own, sum(own))


def speed(folder):
    files = write_burst(Gimp(folder))
    options = ["--align", "--device=cpu", "--bits=8"]
    acuity("--help", folder=folder)  # A new profile takes GIMP longer.
    ours = timed(lambda: acuity("stack", *options, *files, "-o", "ours.tif", folder=folder))
    theirs = timed(lambda: hugin("burst", files, folder))
    header("Eight frames of 24 MP, from files to a file", "Tools", "s", "Processor, s", "Target")
    row("acuity-batch, cpu", *ours, verdict("3 times faster", 3 * ours[0] <= theirs[0]))
    row("align_image_stack and enfuse", *theirs, "")


def read(file):
    return cv2.imread(file, cv2.IMREAD_COLOR).astype(np.float32)


def band(picture, fine, coarse):
    grey = picture.mean(axis=2)
    inner = cv2.GaussianBlur(grey, (0, 0), fine) if fine else grey
    return inner - cv2.GaussianBlur(grey, (0, 0), coarse)


def blocks(values):
    """The mean of each, without the outer ones, where frames end."""
    rows, columns = np.array(values.shape) // BLOCK
    whole = values[: rows * BLOCK, : columns * BLOCK]
    return whole.reshape(rows, BLOCK, columns, BLOCK).mean(axis=(1, 3))[2:-2, 2:-2]


def figures(mode, picture, frames):
    if mode == "focus":
        best = np.max([blocks(band(frame, 0, 2) ** 2) for frame in frames], axis=0)
        kept = (blocks(band(picture, 0, 2) ** 2) / best)[best > np.quantile(best, 0.3)]
        return {
            "Detail beside the sharpest frame's, median %": 100 * np.median(kept),
            "Blocks with under half of it, %": 100 * np.mean(kept < 0.5),
        }
    own, first = band(picture, 1.5, 6), band(frames[0], 1.5, 6)
    energy = blocks(first**2)
    likeness = blocks(own * first) / np.sqrt(blocks(own**2) * energy + 1e-9)
    edges = energy > np.quantile(energy, 0.7)
    result = {
        "Edges unlike the reference's, % of blocks": 100 * np.mean(likeness[edges] < 0.9),
        "The least likeness of any, %": 100 * likeness[edges].min(),
    }
    if mode == "burst":
        fine = blocks(band(picture, 0, 1.5) ** 2) / blocks(band(frames[0], 0, 1.5) ** 2)
        flat = energy < np.quantile(energy, 0.15)
        result["Less noise in flat parts, dB"] = -10 * np.log10(np.median(fine[flat]))
        strength = blocks(own * first)[edges] / energy[edges]
        result["Contrast of edges beside the reference's, %"] = 100 * np.median(strength)
    else:
        result["Clipped values, %"] = 100 * np.mean((picture == 0) | (picture == 255))
    return result


def write_crops(file, pictures):
    """Where the results differ most."""
    ours, theirs = (band(pictures[i], 1, 6) for i in (1, -1))
    apart = cv2.blur((ours - theirs) ** 2, (CROP // 2, CROP // 2))[: -CROP // 2, : -CROP // 2]
    apart = apart[CROP // 2 :, CROP // 2 :]
    rows = []
    for _ in range(3):
        y, x = np.unravel_index(apart.argmax(), apart.shape)
        rows.append(np.hstack([picture[y : y + CROP, x : x + CROP] for picture in pictures]))
        apart[max(y - CROP, 0) : y + CROP, max(x - CROP, 0) : x + CROP] = 0
    cv2.imwrite(file, np.vstack(rows).astype(np.uint8))


def real_set(folder, mode, source, crops=None):
    files = sorted(f.resolve() for f in Path(source).iterdir() if cv2.haveImageReader(str(f)))
    acuity("align", *files, "-f", "png", "-o", "aligned", folder=folder)
    options = [f"--mode={mode}", f"--reference={files[0]}", "--bits=8"]
    acuity("stack", *options, *files, "-o", "ours.tif", folder=folder)
    aligned = sorted((folder / "aligned").iterdir())
    enfuse(mode, aligned, "enfuse.tif", folder)
    tools = {"ours": "Acuity", "enfuse": "enfuse on its alignment"}
    try:
        hugin(mode, files, folder)
        tools["theirs"] = "Hugin's two tools"
    except subprocess.CalledProcessError as failure:
        print(f"{failure.cmd[0]} failed: {failure.stderr.decode()}")

    frames = [read(file) for file in aligned]
    pictures = [read(folder / f"{name}.tif") for name in tools]
    header(f"{source}, {mode}", "Measure", *tools.values())
    columns = [figures(mode, picture, frames) for picture in pictures]
    for name in columns[0]:
        row(name, *(float(column[name]) for column in columns))
    if crops:
        write_crops(crops, [frames[0], *pictures])


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.environ["ACUITY_PROFILE"] = f"{folder}/profile"
        if sys.argv[1:2] == ["gimp"]:
            in_gimp(Path(folder), *sys.argv[2:])
        elif shutil.which("enfuse") and shutil.which("align_image_stack"):
            (real_set if sys.argv[1:] else speed)(Path(folder), *sys.argv[1:])
        else:
            print("Skipping the merges: they need enfuse and align_image_stack.")


if __name__ == "__main__":
    main()
