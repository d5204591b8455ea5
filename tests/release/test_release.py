"""A release as its user gets it: unpacked, installed by its own installer, and used.

`./run prove` and tests/gpu/run start this. ACUITY_PHOTO names a photo in place of the made-up one.
"""

import os
import shutil
from pathlib import Path

import blurs
import cv2
import numpy as np
import oracle
import pytest
from harness import TOP, Gimp, arguments, convolve, live
from numpy.testing import assert_allclose
from scipy import ndimage, signal
from users import APPDIR, new_user

DEVICE = "cuda" if os.environ.get("ACUITY_REQUIRE_GPU") else "cpu"
OPEN = '(define image (open "in.tif"))'
EXPORT = '(export-drawable (top image) "out.tif")'
BLUR = {"shape": "box", "radius": 4, "space": "perceptual"}
# The AppImage loads no module of the user's.
WAYS = [convolve] if APPDIR else [convolve, live]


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


@pytest.mark.parametrize("way", WAYS)
def test_convolve(gimp, photo, way):
    gimp.write("in.tif", photo)
    gimp.run(OPEN, way(device=DEVICE, **BLUR), EXPORT)
    assert_blurred(gimp.read("out.tif"), photo)


@pytest.mark.parametrize("way", WAYS)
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


def test_deblur(gimp, photo):
    soft, sharp = blurs.blurred(photo / 255, blurs.disc(3))
    gimp.write("in.tif", np.uint8(255 * soft.clip(0, 1) + 0.5))
    gimp.run(OPEN, call("deblur", space="perceptual", output="replace"), EXPORT)
    result = gimp.read("out.tif")[..., :3]
    assert blurs.placed_psnr(result, sharp) > blurs.placed_psnr(soft, sharp) + 2


def test_stitch(gimp, photo):
    width = photo.shape[1]
    gimp.write("in.tif", photo[:, : width * 2 // 3])
    gimp.write("right.tif", photo[:, width // 3 :])
    gimp.run(OPEN, '(add-layer image "right.tif")', call("stitch"), EXPORT)
    assert gimp.read("out.tif").shape[:2] == pytest.approx(photo.shape[:2], abs=3)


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
    words = user.batch, "convolve", *options, "in", "--output", "out"
    gimp.output = user.run(*words, cwd=gimp.folder)
    for name, pixels in photos.items():
        assert_blurred(gimp.read(f"out/{name}"), pixels)


def test_uninstall(tmp_path, request):
    user = new_user(tmp_path)
    request.addfinalizer(user.leave)
    gimp = Gimp(tmp_path, user.command)
    known = '(say "known" (defined? (quote plug-in-acuity-convolve)))'
    user.install()
    assert gimp.run(known)["known"] == "#t"
    user.uninstall()
    assert gimp.run(known)["known"] == "#f"
    shutil.rmtree(user.release)
    assert not [file for file in user.home.rglob("*[Aa]cuity*") if file.parent.name != "Temp"]
