"""calls.py [--beside FOLDER] [--runs N] [--frames N] [--memory] [NAME...]

Each filter from the Script-Fu call to the finished layer, on 24 MP of 8 bits with the defaults.
FOLDER is another build, to be timed in the same run; its figure is the better of two calls.
"""

import argparse
import os
import statistics
import tempfile
from pathlib import Path

import cv2
import numpy as np
from common import BUILD, HEIGHT, WIDTH, header, row
from features import leaves
from harness import TOP, Gimp, arguments, with_build
from in_gimp import measure


def call(name, drawables="(vector (top image))", **settings):
    return f"(plug-in-acuity-{name} #:run-mode RUN-NONINTERACTIVE #:image image #:drawables {drawables} {arguments(settings)})"  # noqa: E501


ALL = "(car (gimp-image-get-layers image))"
CALLS = {
    "convolve-5": ("photo", call("convolve", shape="disc", radius=2)),
    "convolve-255": ("photo", call("convolve", shape="disc", radius=127)),
    "convolve-255-replace": ("photo", call("convolve", shape="disc", radius=127, output="replace")),
    "denoise-photo": ("photo", call("denoise-photo")),
    "denoise-render": ("render", call("denoise-render")),
    "keypoints": ("photo", call("keypoints")),
    "stack-burst": ("burst", call("stack", ALL)),
    "stack-mean": ("burst", call("stack", ALL, mode="mean")),
    "stack-mean-8-bits": ("burst", call("stack", ALL, mode="mean", raise_precision=False)),
    "stack-median": ("burst", call("stack", ALL, mode="median")),
    "stack-focus": ("burst", call("stack", ALL, mode="focus")),
    "align": ("burst", call("align", ALL)),
}


def write_pictures(gimp, frames):
    """A scene with noise, seen from a hand that shakes."""
    rng = np.random.default_rng(0)
    scene = cv2.resize(leaves(WIDTH // 2, HEIGHT // 2, colors=3), (WIDTH, HEIGHT))
    noise = rng.integers(0, 13, (HEIGHT + 99, WIDTH, 3), np.uint8)
    for i in range(frames):
        turn = cv2.getRotationMatrix2D((WIDTH / 2, HEIGHT / 2), rng.uniform(-0.3, 0.3), 1)
        turn[:, 2] += rng.uniform(-20, 20, 2)
        frame = cv2.warpAffine(scene, turn, (WIDTH, HEIGHT), borderMode=cv2.BORDER_REFLECT)
        gimp.write(f"{i}.tif", cv2.add(frame, noise[i % 99 :][:HEIGHT]))


def images(frames):
    render = TOP / "tests/data/renders/room_noisy.exr"
    return {
        "photo": '(open "0.tif")',
        "render": f'(let ((image (car (plug-in-acuity-open-passes #:file "{render}")))) (gimp-context-set-interpolation INTERPOLATION-NONE) (gimp-image-scale image 1920 1080) image)',  # noqa: E501
        "burst": '(let ((image (open "0.tif")))'
        + "".join(f'(add-layer image "{i}.tif")' for i in range(1, frames))
        + "image)",
    }


def time_calls(gimp, options, runs, names):
    """{name: [(seconds, MiB), ...]}"""
    results = {}
    for key, setup in images(options.frames).items():
        calls = {name: CALLS[name][1] for name in names if CALLS[name][0] == key}
        if calls:
            results |= measure(gimp, setup, calls, runs, options.memory)
    return results


def launcher(build, profile):
    def launch(*command):
        words = with_build(*command)
        words[words.index(str(BUILD))] = str(build)
        return ["env", f"ACUITY_PROFILE={profile}", *words]

    return launch


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--beside", type=Path)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--frames", type=int, default=30)
    parser.add_argument("--memory", action="store_true")
    parser.add_argument("names", nargs="*", default=list(CALLS))
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        needs_burst = any(CALLS[name][0] == "burst" for name in options.names)
        write_pictures(Gimp(folder), options.frames if needs_burst else 1)
        gimp = Gimp(folder, launcher(BUILD, f"{folder}/ours"))
        ours, theirs = time_calls(gimp, options, 1 + options.runs, options.names), {}
        if options.beside:
            gimp = Gimp(folder, launcher(options.beside.resolve(), f"{folder}/theirs"))
            # Release 0.1 has no such setting, and always keeps 8 bits.
            names = dict.fromkeys(name.removesuffix("-8-bits") for name in options.names)
            theirs = time_calls(gimp, options, 2, names)

    title = f"In GIMP, {len(os.sched_getaffinity(0))} threads, s"
    columns = "Call", "First", "Later", "The other build", "Times faster", "MiB more", "The other's"
    header(title, *columns[: 7 if options.memory else 5])
    for name, runs in ours.items():
        others = theirs.get(name.removesuffix("-8-bits"), [(np.nan, np.nan)])
        later = statistics.median(seconds for seconds, _ in runs[1:])
        other = min(seconds for seconds, _ in others)
        memory = [max(grown for _, grown in each) for each in (runs, others) if options.memory]
        row(name, runs[0][0], later, other, other / later, *memory)


if __name__ == "__main__":
    main()
