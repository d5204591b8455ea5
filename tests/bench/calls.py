"""calls.py [--beside FOLDER] [--runs N] [--frames N] [--memory] [NAME...]

Each filter from the Script-Fu call to the finished layer, on 24 MP of 8 bits with the defaults.
FOLDER is another build, to be timed in the same run; its figure is the better of two calls.
"""

import argparse
import os
import statistics
import subprocess
import tempfile
import threading
import time
from pathlib import Path

import cv2
import numpy as np
from common import BUILD, HEIGHT, WIDTH, header, row
from features import leaves
from harness import TOP, Gimp, arguments, batch, with_build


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
    "stack-mean": ("burst", call("stack", ALL, mode="mean")),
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


def measure(gimp, names, options):
    """{name: ([seconds, ...], most MiB more than before)}, each on a duplicate of its image."""
    mark = '(gimp-message "mark")'
    sources = images(options.frames)
    forms = [f"(define {key} {sources[key]})" for key in {CALLS[name][0] for name in names}]
    # GIMP renders a duplicate while it is idle, which would hold up each call.
    render = '(gimp-item-delete (car (gimp-layer-new-from-visible image image "")))'
    for name in names:
        key, form = CALLS[name]
        turn = f"(define image (car (gimp-image-duplicate {key}))) {render} {mark} {form} {mark}"
        forms += [f"{turn} (gimp-image-delete image)"] * (1 + options.runs)
    marks, sizes, lines = [], [[]], []

    def watch():
        while process.poll() is None:
            sizes[-1].append(resident_megabytes(process.pid))
            time.sleep(0.05)

    with subprocess.Popen(
        batch(gimp.script(*forms), gimp.launch),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    ) as process:
        if options.memory:
            threading.Thread(target=watch).start()
        for line in process.stdout:
            lines.append(line)
            if line.rstrip().endswith(": mark"):
                marks.append(time.perf_counter())
                sizes.append([])
    assert process.returncode == 0 and "in place of the GPU" not in "".join(lines), "".join(lines)
    times = np.diff(marks)[::2].reshape(len(names), -1).tolist()
    grown = [max(own) - own[0] if own else 0 for own in sizes[1 :: 2 * (1 + options.runs)]]
    return dict(zip(names, zip(times, grown, strict=False), strict=True))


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
        ours = measure(Gimp(folder, launcher(BUILD, f"{folder}/ours")), options.names, options)
        theirs = {}
        if options.beside:
            options.runs = 1
            launch = launcher(options.beside.resolve(), f"{folder}/theirs")
            theirs = measure(Gimp(folder, launch), options.names, options)

    title = f"In GIMP, {len(os.sched_getaffinity(0))} threads, s"
    header(title, "Call", "First", "Later", "The other build", "Times faster", "MiB more")
    for name, (times, grown) in ours.items():
        later = statistics.median(times[1:])
        other = min(theirs[name][0]) if theirs else np.nan
        memory = f"{grown} / {theirs[name][1]}" if theirs else grown
        row(name, times[0], later, other, other / later, memory if options.memory else "")


if __name__ == "__main__":
    main()
