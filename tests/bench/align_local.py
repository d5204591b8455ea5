"""Align Layers where no matrix is enough, and at night, beside OpenCV's DIS flow, Hugin's
align_image_stack and astroalign. Those that are not installed are left out.

align_local.py               made scenes and skies, whose true motion is known
align_local.py FOLDER [PNG]  a real set, whose first file is the reference. A row of the crops has
                             the reference, and then its mean with a frame as each tool aligns it.
"""

import importlib
import importlib.util
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import cv2
import numpy as np
from align import matrix_of, opencv_matrix, opencv_points, ours
from common import header, row
from skies import Sky, planet, turn
from skimage.exposure import match_histograms
from warps import (
    Stage,
    centres,
    corner_error,
    expose,
    for_opencv,
    from_opencv,
    lens,
    moved,
    shift,
    shutter,
)

SIZE = 800, 600
BLOCK = 32
CROP = 300


def through(matrix, x, y):
    places = cv2.perspectiveTransform(np.dstack([x, y]).astype(float), np.linalg.inv(matrix))
    return places[..., 0], places[..., 1]


def grey(picture):
    return cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)


def acuity(pictures, local="auto"):
    """For each frame but the first: its pixels, and where in it those of the reference lie."""
    results = []
    lines = ours(pictures, local=local, results=results)
    x, y = centres(pictures[0].shape[1::-1])
    return [
        (pixels, through(line[5:14].reshape(3, 3), x + field[..., 0], y + field[..., 1]))
        for line, (pixels, field) in zip(lines, results, strict=True)
    ]


def dis(pictures):
    """The same, at the flow's best preset, after SIFT's matrix and in the reference's tones."""
    size = pictures[0].shape[1::-1]
    x, y = centres(size)
    points = opencv_points(pictures[0], 6000)
    results = []
    for picture in pictures[1:]:
        matrix = opencv_matrix(picture, points, 6000)
        near = cv2.warpPerspective(
            grey(picture), for_opencv(matrix), size, borderMode=cv2.BORDER_REPLICATE
        )
        toned = match_histograms(near, grey(pictures[0])).round().astype(np.uint8)
        finder = cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
        flow = finder.calc(grey(pictures[0]), toned, None)
        places = through(matrix, x + flow[..., 0], y + flow[..., 1])
        pixels = cv2.remap(picture, *(np.float32(p - 0.5) for p in places), cv2.INTER_LANCZOS4)
        results.append((pixels, places))
    return results


def hugin(files):
    """With a magnification for each frame. None if it fails."""
    with tempfile.TemporaryDirectory() as folder:
        command = ["align_image_stack", "-m", "--use-given-order", "-a", "out", *files]
        done = subprocess.run(command, cwd=folder, check=False, capture_output=True, text=True)
        if done.returncode:
            return print(f"align_image_stack failed: {done.stderr}")
        return [(cv2.imread(f), None) for f in sorted(Path(folder).glob("out*.tif"))[1:]]


def scenes():
    columns = ["Scene", "One matrix", "Acuity", "SIFT and DIS flow"]
    header("Error in px: the mean, and the share of pixels over 1 px", *columns)
    stage = Stage(SIZE, (130, 170))
    bulge, wobble, still = lens(SIZE, 25, 15, 0.08), shutter(SIZE, 3, -2), moved(0, 0)
    near, far = moved(14, 6), moved(2, 1)
    cases = {
        "Flat": (far, far, {}),
        "Lens": (bulge, bulge, {}),
        "Rolling shutter": (wobble, wobble, {}),
        "Parallax of 13 px": (far, near, {}),
        "Parallax of 40 px": (far, moved(40, 12), {}),
        "Parallax, 4 EV darker": (far, near, {"ev": -4}),
        "Parallax, 2 EV lighter": (far, near, {"ev": 2}),
        "Parallax, out of focus": (far, near, {"blur": 2.5}),
        "Parallax, noise of 12 levels": (far, near, {"noise": 12}),
    }
    first = expose(stage.light(still, still))
    for name, (wall, oval, how) in cases.items():
        pair = [first, expose(stage.light(wall, oval), seed=1, **how)]
        cells = []
        for result in acuity(pair, "off"), acuity(pair), dis(pair):
            misses = stage.misses(result[0][1], wall, oval)
            misses = misses[np.isfinite(misses)]
            cells.append(f"{misses.mean():.3f}, {100 * np.mean(misses > 1):.1f}%")
        row(name, *cells)


def astroalign(picture, reference):
    peer = importlib.import_module("astroalign")
    try:
        return from_opencv(
            peer.find_transform(np.float32(picture), np.float32(reference))[0].params
        )
    except (peer.MaxIterError, ValueError):
        return None


def skies():
    tools = {"Acuity": lambda picture, first: matrix_of(ours([first, picture])[0])}
    if importlib.util.find_spec("astroalign"):
        tools["astroalign"] = astroalign
    header("Corner error of ten frames in px: the median and the worst", "Sky", *tools)
    rng = np.random.default_rng(0)
    shifts = [shift(*rng.uniform(-20, 20, 2)) for _ in range(10)]
    turns = [m @ turn(SIZE, rng.uniform(-2, 2)) for m in shifts]

    def stars(*how):
        def frame(matrix, sky, seed):
            return Sky(SIZE, *how, seed=sky).frame(matrix, seed=seed)

        return frame, turns

    cases = {
        "30 stars": stars(30),
        "30 stars, 300 hot pixels": stars(30, 300),
        "500 stars": stars(500),
        "300 stars over hills": stars(300, 0, True),
        "A planet of 30 px": (lambda matrix, _, seed: planet(SIZE, 15, matrix, 50, seed), shifts),
    }
    for name, (frame, truths) in cases.items():
        pairs = [(frame(m, i, 2 * i + 1), frame(np.eye(3), i, 2 * i)) for i, m in enumerate(truths)]
        cells = []
        for tool in tools.values():
            found = zip((tool(*pair) for pair in pairs), truths, strict=True)
            errors = [corner_error(m, truth, SIZE) for m, truth in found if m is not None]
            parts = [f"{np.median(errors):.3f}, {max(errors):.3f}"] if errors else []
            parts += [f"{len(truths) - len(errors)} refused"] * (len(errors) < len(truths))
            cells.append("; ".join(parts))
        row(name, *cells)


def blocks(values):
    """The mean of each, without the outer ones, where frames end."""
    rows, columns = np.array(values.shape) // BLOCK
    whole = values[: rows * BLOCK, : columns * BLOCK]
    return whole.reshape(rows, BLOCK, columns, BLOCK).mean(axis=(1, 3))[3:-3, 3:-3]


def band(picture):
    values = np.float32(grey(picture))
    return cv2.GaussianBlur(values, (0, 0), 1.5) - cv2.GaussianBlur(values, (0, 0), 5)


def likeness(first, picture):
    """The correlation of each block's edges, whatever the exposure."""
    own = band(picture)
    return blocks(first * own) / np.sqrt(blocks(first**2) * blocks(own**2) + 1e-9)


def write_crops(file, reference, frames, scores):
    """For each tool, where it is furthest behind the best."""
    rows = []
    for own in scores:
        behind = np.array([cv2.blur(d, (5, 5)) for d in scores.max(axis=0) - own])
        frame, *block = np.unravel_index(behind.argmax(), behind.shape)
        corner = (np.array(block) + 3) * BLOCK - CROP // 2
        y, x = np.clip(corner, 0, np.array(reference.shape[:2]) - CROP)
        first, *others = (
            np.float32(grey(picture[y : y + CROP, x : x + CROP]))
            for picture in (reference, *(tool[frame] for tool in frames))
        )
        means = (match_histograms(other, first) / 2 + first / 2 for other in others)
        rows.append(cv2.normalize(np.hstack([first, *means]), None, 0, 255, cv2.NORM_MINMAX))
    cv2.imwrite(file, np.vstack(rows).astype(np.uint8))


def real_set(folder, crops=None):
    files = sorted(f.resolve() for f in Path(folder).iterdir() if cv2.haveImageReader(str(f)))
    pictures = [cv2.imread(f) for f in files]
    tools = {"One matrix": acuity(pictures, "off"), "Acuity": acuity(pictures)}
    tools["SIFT and DIS flow"] = dis(pictures)
    if shutil.which("align_image_stack") and (results := hugin(files)):
        tools["align_image_stack"] = results
    first = band(pictures[0])
    energy = blocks(first**2)
    frames = [[pixels for pixels, _ in results] for results in tools.values()]
    scores = np.array([[likeness(first, picture) for picture in own] for own in frames])
    # A frame is black where it has no pixels.
    bare = np.array([[blocks(grey(picture) == 0) for picture in own] for own in frames]).max(axis=0)
    covered = np.array([cv2.dilate(own, None) for own in bare]) < 0.05
    header(f"{folder}: blocks beside the reference's", "Measure", *tools)
    for name, share in ("half", 0.5), ("tenth", 0.1):
        counted = scores[:, covered & (energy > np.quantile(energy, 1 - share))]
        row(
            f"Correlation in the {name} with most edges, %",
            *(f"{100 * c.mean():.1f}" for c in counted),
        )
        row("Of those, under 80%, %", *(f"{100 * np.mean(c < 0.8):.1f}" for c in counted))
    if crops:
        write_crops(crops, pictures[0], frames, scores * (covered & (energy > np.median(energy))))


if __name__ == "__main__":
    if sys.argv[1:]:
        real_set(*sys.argv[1:])
    else:
        scenes()
        skies()
