"""Denoise Render's quality; given a folder that render_scenes.py filled, on its scenes too."""

import sys
from pathlib import Path

import numpy as np
from common import header, row, verdict
from denoiser import OIDN, denoise, oidn_at_its_best, read
from oracle import displayed_psnr

RENDERS = Path(__file__).parents[1] / "data/renders"
SCENES = ["room", "bokeh", "cutout", "room128"]
WAYS = {
    "Input": lambda passes, _: passes["color"],
    "Open Image Denoise": lambda _, oidn: oidn,
    "Collaborative": lambda passes, _: denoise(passes)[0],
    "With that pilot": lambda passes, oidn: denoise({**passes, "pilot": oidn})[0],
    "Adaptive": lambda passes, _: denoise(passes, method="adaptive")[0],
    "No guides": lambda passes, _: denoise({"color": passes["color"]})[0],
}
TARGETS = {
    "Collaborative": [33.4, 27.7, 37.1, 36.8],
    "With that pilot": [34.0, 28.6, 38.3, 37.2],
    "Adaptive": [31.5, 21.3, 34.7, 36.0],
}


def scores(passes, oidn, reference):
    """Each way's PSNR, and its change of the mean brightness in per cent."""
    results = [way(passes, oidn) for way in WAYS.values()]
    mean = passes["color"][..., :3].mean()
    return [
        (displayed_psnr(one, reference), 100 * abs(one[..., :3].mean() / mean - 1))
        for one in results
    ]


def print_table(title, columns, table, targets):
    """`table` is columns x scenes x ways x scores."""
    header(title, "", *columns, "Most change in brightness", "Target")
    for i, way in enumerate(WAYS):
        psnrs = [np.array(column)[:, i, 0].mean() for column in table]
        change = max(np.array(column)[:, i, 1].max() for column in table)
        goal = targets.get(way)
        met = verdict(" / ".join(map(str, goal)), np.greater(psnrs, goal).all()) if goal else ""
        row(way, *(f"{value:.2f}" for value in psnrs), f"{change:.1f}%", met)


def sample_scenes():
    table = []
    for name in SCENES:
        oidn = read(RENDERS / f"{name}_oidn.exr")["color"]
        reference = read(RENDERS / f"{name.removesuffix('128')}_reference.exr")["color"]
        table.append([scores(read(RENDERS / f"{name}_noisy.exr"), oidn, reference)])
    print_table("Denoise Render, PSNR in dB", SCENES, table, TARGETS)


def random_scenes(folder):
    columns = {"2 to 8 samples": [], "16 samples": [], "32 to 64 samples": []}
    for file in sorted(folder.glob("*_[0-9]*.exr")):
        seed, samples = file.stem.split("_")
        passes, reference = read(file), read(folder / f"{seed}_reference.exr")["color"]
        column = list(columns.values())[np.sign(int(samples) - 16) + 1]
        column.append(scores(passes, oidn_at_its_best(passes), reference))
    print_table("On random scenes, mean PSNR in dB", columns, list(columns.values()), {})


if __name__ == "__main__":
    sample_scenes()
    if len(sys.argv) > 1:
        assert OIDN, "The random scenes need Open Image Denoise's library in ACUITY_OIDN."
        random_scenes(Path(sys.argv[1]))
