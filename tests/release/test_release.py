"""A release as its user gets it: unpacked, installed by its own installer, and used.

`./run prove` and tests/gpu/run start this. ACUITY_PHOTO names a photo in place of the made-up one.
"""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import cv2
import numpy as np
import oracle
import pytest
from features import leaves
from harness import TOP, Gimp, arguments, convolve, live, run_captured
from numpy.testing import assert_allclose
from scipy import ndimage, signal

DEVICE = "cuda" if os.environ.get("ACUITY_REQUIRE_GPU") else "cpu"
OPEN = '(define image (open "in.tif"))'
EXPORT = '(export-drawable (top image) "out.tif")'
BLUR = {"shape": "box", "radius": 4, "space": "perceptual"}


class User:
    def __init__(self, folder):
        self.home = folder / "Zoë's home"
        self.home.mkdir()
        subprocess.run(["tar", "-xf", os.environ["ACUITY_RELEASE"]], cwd=self.home, check=True)
        (self.release,) = self.home.iterdir()

    def command(self, *words):
        unset = ["GIMP3_DIRECTORY", "GEGL_PATH", "XDG_CONFIG_HOME", "XDG_DATA_HOME"]
        return [
            *shlex.split(os.environ["ACUITY_ROOTED"]),
            *["env", *(f"--unset={name}" for name in unset), f"HOME={self.home}", "LC_ALL=C.UTF-8"],
            *map(str, words),
        ]

    def run(self, *words):
        done = run_captured(self.command(*words))
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout + done.stderr


@pytest.fixture(scope="module")
def user(tmp_path_factory):
    user = User(tmp_path_factory.mktemp("user"))
    said = user.run(user.release / "install")
    print(said)
    assert "Starting it once" in said and "may not start" not in said
    shutil.rmtree(user.release)
    return user


@pytest.fixture
def gimp(user, tmp_path):
    gimp = Gimp(tmp_path, user.command)
    yield gimp
    assert "in place of the GPU" not in gimp.output


@pytest.fixture(scope="module")
def photo():
    if not os.environ.get("ACUITY_PHOTO"):
        return leaves(480, 320, smallest=6, colors=3)
    picture = cv2.imread(os.environ["ACUITY_PHOTO"])[..., ::-1]
    scale = 640 / max(picture.shape)
    return cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def call(name, **settings):
    rest = f"#:drawables (list->vector (layers image)) {arguments({'device': DEVICE, **settings})}"
    return f"(plug-in-acuity-{name} #:run-mode RUN-NONINTERACTIVE #:image image {rest})"


def assert_blurred(result, photo):
    wanted = ndimage.uniform_filter(photo / 255, (9, 9, 1), mode="nearest")
    assert_allclose(result[..., :3], wanted, atol=0.6 / 255)


def test_devices(gimp):
    said = gimp.run(
        "(define devices (plug-in-acuity-devices #:run-mode RUN-NONINTERACTIVE))",
        '(say "report" (car devices)) (say "gpu" (cadr devices))',
    )
    print(gimp.output)
    assert "Acuity" in said["report"]
    assert said["gpu"] == "1" or DEVICE == "cpu"


@pytest.mark.parametrize("way", [convolve, live])
def test_convolve(gimp, photo, way):
    gimp.write("in.tif", photo)
    gimp.run(OPEN, way(device=DEVICE, **BLUR), EXPORT)
    assert_blurred(gimp.read("out.tif"), photo)


@pytest.mark.parametrize("way", [convolve, live])
def test_a_kernel_that_takes_the_fft(gimp, photo, way):
    kernel = np.random.default_rng(1).integers(1, 10, (63, 63))
    gimp.write("in.tif", photo)
    gimp.run(OPEN, way(kernel=kernel, border="zero", space="perceptual", device=DEVICE), EXPORT)
    wanted = signal.fftconvolve(photo / 255, kernel[..., None] / kernel.sum(), "same", axes=(0, 1))
    assert_allclose(gimp.read("out.tif")[..., :3], wanted, atol=0.6 / 255)


def test_denoise_photo(gimp, photo):
    noise = np.random.default_rng(1).normal(0, 20, photo.shape)
    noisy = (photo + noise).round().clip(0, 255).astype(np.uint8)
    gimp.write("in.tif", noisy)
    gimp.run(OPEN, call("denoise-photo", output="replace"), EXPORT)
    result = gimp.read("out.tif")[..., :3]
    before, after = oracle.psnr(noisy / 255, photo / 255), oracle.psnr(result, photo / 255)

    picture = Path(os.environ["ACUITY_RESULTS"], f"photo-{DEVICE}.png")
    picture.parent.mkdir(parents=True, exist_ok=True)
    cv2.imwrite(
        str(picture), np.hstack([noisy, (255 * result).round().astype(np.uint8)])[..., ::-1]
    )
    print(f"{picture}: {before:.1f} dB on the left, {after:.1f} dB denoised on the right")
    assert after > before + 5


def test_keypoints(gimp, photo):
    gimp.write("in.tif", photo)
    said = gimp.run(OPEN, f'(say "count" (car {call("keypoints", overlay="none")}))')
    wanted = len(cv2.SIFT_create().detect(cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY)))
    assert int(said["count"]) == pytest.approx(wanted, rel=0.2)


def test_align_and_stack(gimp, photo):
    """Each frame has a white patch where the other has none."""
    first, second = photo[:-8, :-12].copy(), photo[8:, 12:].copy()
    first[50:70, 50:70] = second[100:120, 100:120] = 255
    gimp.write("in.tif", first)
    gimp.write("moved.tif", second)
    gimp.run(
        OPEN,
        '(add-layer image "moved.tif")',
        call("align", model="translation"),
        call("stack", mode="minimum"),
        EXPORT,
    )
    assert np.mean((gimp.read("out.tif")[..., :3] - photo[:-8, :-12] / 255) ** 2) < (1 / 255) ** 2


def test_open_passes_and_denoise_render(gimp):
    for name in ("noisy", "reference"):
        shutil.copy(TOP / f"tests/data/renders/room_{name}.exr", gimp.folder)
    gimp.run(
        '(export-drawable (top (open-passes "room_reference.exr")) "reference.tif")',
        '(define image (open-passes "room_noisy.exr"))',
        "(plug-in-acuity-denoise-render #:run-mode RUN-NONINTERACTIVE #:image image",
        f'  #:drawables (vector (top image)) #:output "replace" #:device "{DEVICE}")',
        EXPORT,
    )
    result, reference = (gimp.read(name)[..., :3] for name in ("out.tif", "reference.tif"))
    assert oracle.displayed_psnr(result, reference) > 33.4


def test_batch(user, gimp, photo):
    photos = {"it's 1.tif": photo, "été 2.tif": photo[::-1]}
    (gimp.folder / "in").mkdir()
    for name, pixels in photos.items():
        gimp.write(f"in/{name}", pixels)
    options = [f"--{name}={value}" for name, value in {**BLUR, "device": DEVICE}.items()]
    gimp.output = user.run(
        *[user.home / ".local/bin/acuity-batch", "convolve", *options],
        *[gimp.folder / "in", "--output", gimp.folder / "out"],
    )
    for name, pixels in photos.items():
        assert_blurred(gimp.read(f"out/{name}"), pixels)


def test_the_libraries_in_use_are_those_inside(gimp):
    """By the loader's own account, whatever copies the system has."""
    shutil.copy(TOP / "tests/data/renders/room_noisy.exr", gimp.folder)
    gimp.run(
        '(define image (open-passes "room_noisy.exr"))',
        *(way(shape="disc", radius=40, device="cpu") for way in (convolve, live)),
        env={"LD_DEBUG": "bindings", "LD_DEBUG_OUTPUT": str(gimp.folder / "loader")},
    )
    ours = r"binding file .*/acuity/.* \[0\] to (.*) \[0\]: normal symbol `(exr|libdeflate|fftw)"
    bound = set()
    for log in gimp.folder.glob("loader.*"):
        for library, prefix in re.findall(ours, log.read_text(encoding="utf-8")):
            bound.add((prefix, Path(library).name))
        log.unlink()
    # FFTW is linked in, so nothing of it is looked up.
    assert bound == {("exr", "libacuity-OpenEXRCore.so"), ("libdeflate", "libacuity-deflate.so")}


def test_uninstall(tmp_path):
    user = User(tmp_path)
    gimp = Gimp(tmp_path, user.command)
    known = '(say "known" (defined? (quote plug-in-acuity-convolve)))'
    user.run(user.release / "install")
    assert gimp.run(known)["known"] == "#t"
    user.run(user.release / "install", "--uninstall")
    assert gimp.run(known)["known"] == "#f"
    shutil.rmtree(user.release)
    assert not list(user.home.rglob("*acuity*"))
