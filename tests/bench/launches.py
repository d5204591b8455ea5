"""launches.py [CASE...]

How near a kernel comes to the 2 s after which Windows resets a card that drives a display. It needs
no GPU. The emulator times each kernel's blocks on a small picture, and counts those of each launch
on a large one. Where the pixels decide the counts, one picture of 2 MP gives both.
"""

import re
import sys
import tempfile

import numpy as np
from common import BUILD, HEIGHT, WIDTH, header, row, verdict
from features import leaves
from harness import Gimp, Raw, arguments

# A GT 1030, one of the slowest cards that are supported, has 384 cores at 1.4 GHz. At a quarter of
# its peak, it runs more than ten times the instructions that one core of a processor can.
SLOW_CARD = 10
MOST_SECONDS = 0.5

SMALL, LARGE, TILE = (384, 256), (WIDTH, HEIGHT), (1600, 1200)
EXPORT = {"export_file": Raw('(path "points.csv")'), "export_format": "csv", "overlay": "none"}
# The filter, how many layers it gets, and the settings that cost most.
CASES = {
    "Convolve, 15 x 15": ("convolve", 1, {"shape": "disc", "radius": 7}),
    "Convolve, 4095 x 4095": ("convolve", 1, {"shape": "disc", "radius": 2047}),
    "Convolve, Hmax": ("convolve", 1, {"shape": "disc", "radius": 127, "response": "hmax"}),
    "Deblur": ("deblur", 1, {"shape": "disc", "radius": 127}),
    "Denoise Photo": ("denoise-photo", 1, {}),
    "Denoise Photo, bm3d": ("denoise-photo", 1, {"method": "bm3d"}),
    "Denoise Render, learned": ("denoise-render", 1, {"method": "learned", "radius": 16}),
    "Denoise Render, adaptive": ("denoise-render", 1, {"method": "adaptive", "radius": 16}),
    "Stack, median": ("stack", 12, {"mode": "median"}),
    "Stack, clipped mean": ("stack", 12, {"mode": "clipped-mean"}),
    "Stack, burst": ("stack", 3, {"mode": "burst"}),
    "Stack, focus": ("stack", 3, {"mode": "focus"}),
    "Keypoints": ("keypoints", 1, {"contrast": 0, "descriptor": "gloh", **EXPORT}),
    "Keypoints, wide": ("keypoints", 1, {"sigma": 8, "octave_layers": 1, **EXPORT}),
    "Align": ("align", 2, {}),
}
GUIDES = '(for-each (lambda (name) (gimp-item-set-name (add-layer image "in.tif") name)) \'("Albedo" "Normal" "Depth"))'  # noqa: E501


def launches(gimp, case, size, mode):
    name, layers, settings = case
    picture = np.tile(leaves(1200, 800, colors=3), (5, 5, 1))[: size[1], : size[0]]
    noise = np.random.default_rng(1).integers(0, 24, picture.shape, np.uint8)
    gimp.write("in.tif", picture // 8 * 7 + noise)
    gimp.run(
        '(define image (open "in.tif"))',
        *['(add-layer image "in.tif")'] * (layers - 1),
        "(define chosen (list->vector (layers image)))",
        GUIDES * (name == "denoise-render"),
        f"(plug-in-acuity-{name} #:run-mode RUN-NONINTERACTIVE #:image image #:drawables chosen",
        arguments({**settings, "device": "cuda"}) + ")",
        env={"LD_LIBRARY_PATH": str(BUILD / "tests/emulator"), "EMULATOR_LAUNCHES": mode},
    )
    found = re.findall(r"emulator: (\w+), (\d+) blocks, (\d+) us", gimp.output)
    return [(kernel, int(blocks), int(time) / 1e6) for kernel, blocks, time in found]


def longest(gimp, case):
    """Its seconds in the emulator, and its kernel."""
    if case[0] in ("keypoints", "align"):
        return max((time, kernel) for kernel, _, time in launches(gimp, case, TILE, "time"))
    each = {}
    for kernel, blocks, time in launches(gimp, case, SMALL, "time"):
        each[kernel] = max(each.get(kernel, 0), time / blocks)
    counted = launches(gimp, case, LARGE, "count")
    untimed = {kernel for kernel, _, _ in counted} - each.keys()
    if untimed:
        print("Only the large picture has", *untimed)
    return max((blocks * each.get(kernel, 0), kernel) for kernel, blocks, _ in counted)


def main():
    header("The longest launch, s", "Filter", "Kernel", "Emulated", "A slow card", "Target")
    with tempfile.TemporaryDirectory() as folder:
        for title, case in CASES.items():
            if any(title.startswith(word) for word in sys.argv[1:] or [""]):
                seconds, kernel = longest(Gimp(folder), case)
                goal = verdict(f"{MOST_SECONDS} s", seconds / SLOW_CARD <= MOST_SECONDS)
                row(title, kernel, seconds, seconds / SLOW_CARD, goal)


if __name__ == "__main__":
    main()
