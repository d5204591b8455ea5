"""Every Script-Fu and Python block of the README and the manual, run as written.

A block needs a function here, marked with `@checks(page, words that only this block has)`. It makes
the files that the block names, calls `example.run()`, and checks what the page promises.
"""

import re
import shutil
from dataclasses import dataclass

import cv2
import exr
import features
import numpy as np
import oracle
import pytest
import stack_oracle
from harness import TOP, Gimp, batch, run_captured, with_build
from numpy.testing import assert_allclose
from PIL import Image
from warps import Scene, shift

FENCE = re.compile(r"(?ms)^( *)```(scheme|lisp|scm|python|py)\b.*?\n(.*?)^\1```")
SIZE = 320, 240
SHIFTS = [None, shift(3.4, 2.7), shift(6.4, 4.7), shift(9.4, 6.7)]
CHECKS = {}


@dataclass
class Block:
    page: str
    line: int
    language: str
    code: str

    def has(self, page, words):
        return self.page == page and words in self.code


def find_blocks():
    for page in [*TOP.glob("README.md"), *sorted(TOP.glob("docs/*.md"))]:
        text = page.read_text(encoding="utf-8")
        for found in FENCE.finditer(text):
            line = text.count("\n", 0, found.start()) + 1
            yield Block(page.name, line, found[2], re.sub(f"(?m)^{found[1]}", "", found[3]))


BLOCKS = list(find_blocks())


class Example:
    """A block, and the folder that it runs in."""

    def __init__(self, block, folder):
        self.block, self.folder = block, folder
        self.output = None

    def write(self, name, codes):
        """Returns the picture as it is after compression."""
        (self.folder / name).parent.mkdir(exist_ok=True)
        Image.fromarray(codes).save(self.folder / name, quality=100, subsampling=0)
        return self.read(name)

    def read(self, name):
        return np.asarray(Image.open(self.folder / name).convert("RGB")) / 255

    def run(self, after=None):
        """With the commands of docs/scripting.md. `after` names a block that it builds on."""
        earlier = [block.code for block in BLOCKS if after and block.has(self.block.page, after)]
        job = self.folder / "job"
        job.write_text("".join([*earlier, self.block.code]), encoding="utf-8")
        python = "--batch-interpreter=python-fu-eval", "-b", "-", "--quit"
        is_python = self.block.language.startswith("py")
        with job.open() as code:
            done = run_captured(
                with_build("gimp-console-3", "-idf", *python) if is_python else batch(job),
                stdin=code,
                cwd=self.folder,
            )
        assert done.returncode == 0, done.stdout + done.stderr
        assert "is invalid or out of range" not in done.stderr  # A misspelt choice.
        self.output = done.stdout


def checks(page, words):
    def register(check):
        assert CHECKS.setdefault((page, words), check) is check
        return check

    return register


@pytest.mark.parametrize("block", BLOCKS, ids=lambda block: f"{block.page}:{block.line}")
def test_example(block, tmp_path):
    own = [check for key, check in CHECKS.items() if block.has(*key)]
    assert len(own) == 1, "Each example needs one check in this file."
    example = Example(block, tmp_path)
    own[0](example, Scene(SIZE))
    assert example.output is not None, "The check did not run it."


@pytest.mark.parametrize(("page", "words"), CHECKS)
def test_each_check_has_one_example(page, words):
    assert sum(block.has(page, words) for block in BLOCKS) == 1


def error(picture, codes):
    """Root mean square, in 8-bit levels."""
    return np.sqrt(np.mean((255 * picture - codes) ** 2))


def error_of_crop(picture, scene):
    """Against the part of the first frame that those of SHIFTS leave, from the right and below."""
    height, width = picture.shape[:2]
    assert SIZE[0] - 12 < width < SIZE[0] and SIZE[1] - 9 < height < SIZE[1]
    return error(picture, scene.frame(noise=0)[-height:, -width:])


def add_sky(scene):
    """Where detail covers a picture, its noise is not all found."""
    scene.light[: len(scene.light) // 2] = 0.1, 0.2, 0.5


def assert_filtered(picture, photo, kernel):
    assert_allclose(picture, oracle.blurred(photo, np.array(kernel)).clip(0, 1), atol=1 / 255)


# ---- The filters' pages ----


@checks("convolve.md", "sharp.png")
def sharpens(example, scene):
    photo = example.write("photo.png", scene.frame())
    example.run()
    assert_filtered(example.read("sharp.png"), photo, [[0, -1, 0], [-1, 5, -1], [0, -1, 0]])


@checks("deblur.md", "crisper.png")
def deblurs(example, scene):
    soft = example.write("photo.png", scene.frame(blur=2, noise=1))
    example.run()
    sharp = scene.frame(noise=0)
    assert error(example.read("crisper.png"), sharp) < 0.75 * error(soft, sharp)


@checks("denoise-render.md", "clean.exr")
def denoises_a_render(example, scene):
    for source, name in [("room_noisy", "render"), ("room_reference", "reference")]:
        shutil.copy(TOP / f"tests/data/renders/{source}.exr", example.folder / f"{name}.exr")
    example.run()
    clean, reference = (
        oracle.encode(exr.stacked(*exr.load(example.folder / name), prefix, "RGB").clip(0, 1))
        for name, prefix in [("clean.exr", "ViewLayer.Combined."), ("reference.exr", "")]
    )
    assert error(clean, 255 * reference) < 6  # From 27.
    before, after = (example.folder / f"{name}.exr" for name in ["render", "clean"])
    assert exr.headers(after) == exr.headers(before)


@checks("denoise-photo.md", "clean.png")
def denoises_a_photo(example, scene):
    add_sky(scene)
    example.write("photo.png", scene.frame(noise=15, blur=2))
    example.run()
    assert error(example.read("clean.png"), scene.frame(noise=0, blur=2)) < 6


@checks("keypoints.md", "photo.jpg.txt")
def exports_keypoints(example, scene):
    photo = example.write("photo.jpg", scene.frame())
    example.run()
    head, *rows = (example.folder / "photo.jpg.txt").read_text().splitlines()
    points = np.loadtxt(rows)
    assert head == f"{len(rows)} 128" and points.shape[1] == 4 + 128
    assert str(len(rows)) in example.output
    theirs, _ = features.opencv_features(np.uint8(np.rint(255 * photo @ [0.299, 0.587, 0.114])))
    assert np.mean(features.partners(theirs, points) >= 0) > 0.9


def write_burst(example, scene):
    for i, matrix in enumerate(SHIFTS):
        example.write(f"{i + 1}.jpg", scene.frame(matrix, noise=12, seed=i))


@checks("align.md", "burst.png")
def merges_a_burst(example, scene):
    write_burst(example, scene)
    example.run()
    assert error_of_crop(example.read("burst.png"), scene) < 7


@checks("align.md", "bracket.png")
def fuses_a_bracket(example, scene):
    """The left lies in shadow, and the right is burnt out."""
    scene.light *= np.geomspace(1 / 16, 8, scene.light.shape[1], dtype=np.float32)[:, None]
    stops = {"normal": 0, "dark": -2, "bright": 2}
    for i, (name, ev) in enumerate(stops.items()):
        example.write(f"{name}.jpg", scene.frame(SHIFTS[i], ev=ev, seed=i))
    write_burst(example, scene)
    example.run(after="burst.png")
    fused = example.read("bracket.png")
    height, width = fused.shape[:2]
    frames = (
        np.array([scene.frame(ev=ev, noise=0)[-height:, -width:] for ev in stops.values()]) / 255
    )
    weights = stack_oracle.exposure_weights(frames)
    expected = stack_oracle.fuse(frames, weights, np.ones_like(weights[0]), levels=9).clip(0, 1)
    assert error(fused, 255 * expected) < 0.25 * error(frames[0], 255 * expected)


@checks("align.md", "focus.png")
def merges_a_focus_series(example, scene):
    for third, name in enumerate(["near", "middle", "far"]):
        frame = scene.frame(SHIFTS[third], blur=2, seed=third)
        sharp = np.s_[:, max(107 * third - 15, 0) : 107 * third + 122]
        frame[sharp] = scene.frame(SHIFTS[third], seed=third)[sharp]
        assert error(example.write(f"{name}.jpg", frame), scene.frame(SHIFTS[third], noise=0)) > 10
    write_burst(example, scene)
    example.run(after="burst.png")
    assert error_of_crop(example.read("focus.png"), scene) < 4


@checks("stack.md", "median.png")
def takes_the_median(example, scene):
    frames = [example.write(f"{i}.jpg", scene.frame(noise=20, seed=i)) for i in (1, 2, 3)]
    example.run()
    # JPEG decoders round differently. The mean would be 7 levels off.
    assert error(example.read("median.png"), 255 * np.median(frames, axis=0)) < 1


@checks("stitch.md", "panorama.png")
def stitches_a_panorama(example, scene):
    whole = scene.frame(noise=0)
    for name, left in ("1.jpg", 160), ("2.jpg", 0), ("3.jpg", 80):
        example.write(name, whole[:, left : left + 160])
    example.run()
    panorama = example.read("panorama.png")
    assert SIZE[0] - 2 <= panorama.shape[1] <= SIZE[0]
    inner = panorama[: SIZE[1] - 2, : SIZE[0] - 2]
    assert (
        min(
            error(inner, whole[y:, x:][: SIZE[1] - 2, : SIZE[0] - 2])
            for y in (0, 1)
            for x in (0, 1)
        )
        < 3
    )


# ---- The other pages ----


@checks("scripting.md", "crisp.png")
def denoises_and_sharpens(example, scene):
    example.write("photo.png", scene.frame(noise=15, blur=2))
    example.run()
    gimp = Gimp(example.folder)
    gimp.run(
        '(define image (open "photo.png"))',
        "(plug-in-acuity-denoise-photo #:image image #:drawables (vector (top image)))",
        '(export-drawable (top image) "clean.tif")',
    )
    bell = cv2.getGaussianKernel(9, 1)
    unsharp_mask = 1.5 * np.pad([[1]], 4) - 0.5 * bell * bell.T
    assert_filtered(example.read("crisp.png"), gimp.read("clean.tif")[..., :3], unsharp_mask)


@checks("scripting.md", "soft.png")
def chains_calls_in_python(example, scene):
    for i in (0, 1):
        example.write(f"{i + 1}.jpg", scene.frame(SHIFTS[i], seed=i))
    example.run()
    soft = example.read("soft.png")
    clean = scene.frame(noise=0)[-soft.shape[0] :, -soft.shape[1] :] / 255
    assert error(soft, 255 * oracle.blurred(clean, np.ones((3, 3)))) < 1.5
    assert "Points: 50" in example.output


@checks("scripting.md", "live.xcf")
def saves_a_live_filter(example, scene):
    photo = example.write("photo.png", scene.frame())
    example.run()
    gimp = Gimp(example.folder)
    said = gimp.run(
        '(define image (open "live.xcf"))',
        '(say "filters" (vector-length (car (gimp-drawable-get-filters (top image)))))',
        '(export-drawable (car (gimp-layer-new-from-visible image image "")) "shown.tif")',
    )
    assert said["filters"] == "1"
    assert_filtered(gimp.read("shown.tif")[..., :3], photo, np.ones((1, 13)))


@checks("scripting.md", "shake-")
def changes_a_live_filter(example, scene):
    photo = example.write("photo.png", scene.frame())
    example.run()
    for radius in (2, 6):
        assert_filtered(example.read(f"shake-{radius}.png"), photo, np.ones((1, 2 * radius + 1)))


@checks("batch.md", '"photos"')
def denoises_a_folder(example, scene):
    add_sky(scene)
    frames = {"a.png": SHIFTS[0], "l'été 2.png": SHIFTS[3]}
    for name, matrix in frames.items():
        example.write(f"photos/{name}", scene.frame(matrix, noise=15, blur=2))
    example.run()
    assert {file.name for file in (example.folder / "clean").iterdir()} == set(frames)
    for name, matrix in frames.items():
        assert error(example.read(f"clean/{name}"), scene.frame(matrix, noise=0, blur=2)) < 6


@checks("gpu.md", "plug-in-acuity-devices")
def reports_the_devices(example, scene):
    example.run()
    assert re.search(r"Acuity \d.*\nGPU: .*CUDA.*\nCPU: \w+, \d+ thread", example.output)
