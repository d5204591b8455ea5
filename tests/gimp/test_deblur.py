"""plug-in-acuity-deblur and its live filter in real GIMP, on pictures whose blur is known."""

import io

import blurs
import numpy as np
import oracle
import pytest
from blurs import psnr
from harness import TOP, Raw, arguments, convolve
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scipy import fft, ndimage
from test_batch import run_batch
from test_photo import scene, to_bytes

SHAKE = blurs.shake(13, 4)
OPEN = '(define image (open "in.tif"))'
EXPORT = '(export image "out.tif")'
SHOW = '(export-drawable (car (gimp-layer-new-from-visible image image "")) "{}")'


def deblur(**settings):
    rest = arguments({"output": "replace", "space": "perceptual", **settings})
    return f"(plug-in-acuity-deblur #:run-mode RUN-NONINTERACTIVE #:image image #:drawables (vector (top image)) {rest})"  # noqa: E501


def photo(width=200, height=180):
    return scene(width, height)


def periodic_wiener(picture, kernel, balance):
    down, across = (2 - 2 * np.cos(2 * np.pi * fft.fftfreq(n)) for n in picture.shape[:2])
    gains = fft.fft2(kernel, picture.shape[:2])
    inverse = gains.conj() / (np.abs(gains) ** 2 + balance * (down[:, None] + across))
    result = fft.ifft2(fft.fft2(picture, axes=(0, 1)) * inverse[..., None], axes=(0, 1)).real
    return np.roll(result, len(kernel) // 2, (0, 1))


def deblurred(gimp, picture, *before, **settings):
    gimp.write("in.tif", picture)
    gimp.run(OPEN, *before, deblur(**settings), EXPORT)
    return gimp.read("out.tif")


def test_a_known_kernel_beats_the_best_wiener_filter(gimp, device, rng):
    """That is even given a periodic picture, which has no edges."""
    truth = photo()
    soft = oracle.filtered(truth, SHAKE, "wrap") + rng.normal(0, 0.01, truth.shape)
    result = deblurred(gimp, to_bytes(soft), kernel=SHAKE, device=device)
    peers = (periodic_wiener(soft, SHAKE, balance) for balance in (0.003, 0.01, 0.03, 0.1))
    assert psnr(result, truth) > max(psnr(peer, truth) for peer in peers) + 1.5


@pytest.mark.parametrize("seed", [102, 103])
def test_a_small_picture_full_of_bricks_gets_no_worse(gimp, seed):
    """In its reduced copies, the scene's own shapes pass for blur."""
    (gimp.folder / "room.exr").symlink_to(TOP / "tests/data/renders/room_reference.exr")
    gimp.run('(export (open-passes "room.exr") "room.tif")')
    room = oracle.encode(gimp.read("room.tif")[..., :3].clip(0, 1))
    soft, truth = blurs.blurred(room, blurs.shake(20, seed), seed=seed - 100)
    result = deblurred(gimp, to_bytes(soft))
    assert blurs.placed_psnr(result, truth) > blurs.placed_psnr(to_bytes(soft) / 255, truth) - 0.1


@pytest.mark.sanitized
def test_richardson_lucy_by_the_book(gimp, device):
    soft, _ = blurs.blurred(0.1 + 0.7 * photo(), blurs.disc(3))
    settings = {"method": "richardson-lucy", "iterations": 6, "device": device}
    result = deblurred(gimp, soft[..., 1], shape="matrix", kernel=blurs.disc(3), **settings)
    expected = np.ones(soft.shape[:2])
    for _ in range(6):
        ratios = soft[..., 1] / ndimage.convolve(expected, blurs.disc(3))
        expected *= ndimage.correlate(ratios, blurs.disc(3))
    assert_allclose(result[40:-40, 40:-40, 0], expected[40:-40, 40:-40], atol=2e-4)


def test_it_undoes_convolve_in_linear_light_by_the_same_arguments(gimp):
    kernel = {"shape": "motion", "radius": 5, "angle": 30, "space": "linear"}
    truth = to_bytes(photo())
    result = deblurred(gimp, truth, convolve(**kernel), '(export image "soft.tif")', **kernel)
    assert psnr(result, truth / 255) > psnr(gimp.read("soft.tif"), truth / 255) + 8


def test_jpeg_blocks_do_not_ring(gimp):
    soft, truth = blurs.blurred(photo(), blurs.disc(4), noise=0)
    file = io.BytesIO()
    Image.fromarray(to_bytes(soft)).save(file, "JPEG", quality=70)
    stored = np.asarray(Image.open(file))[3:, 5:]
    for method, gain in ("learned", 1.5), ("wiener", 0.5):
        result = deblurred(gimp, stored, kernel=blurs.disc(4), method=method)
        assert psnr(result, truth[3:, 5:]) > psnr(stored / 255, truth[3:, 5:]) + gain


def test_with_no_settings_a_sharp_photo_stays_and_a_shaken_one_mends(gimp):
    sharp = to_bytes(photo())
    assert_array_equal(to_bytes(deblurred(gimp, sharp, space="linear")), sharp)
    light, truth = blurs.blurred(oracle.decode(photo(280, 260)), SHAKE, noise=0)
    soft, truth = to_bytes(oracle.encode(light)), oracle.encode(truth)
    result = deblurred(gimp, soft, space="linear")
    assert blurs.placed_psnr(result, truth) > psnr(soft / 255, truth) + 4


@pytest.mark.sanitized
def test_the_selection_gives_the_kernel_and_a_live_filter_keeps_it(gimp):
    """The layer lies off the image's corner, and its left half is sharp."""
    soft, truth = blurs.blurred(photo(230, 130), blurs.disc(3))
    picture = to_bytes(np.hstack([truth[:, :100], soft[:, 100:]]))
    select = (
        "(gimp-image-resize image 300 160 60 20)",
        "(gimp-image-select-rectangle image CHANNEL-OP-REPLACE 165 0 135 160)",
    )
    result = deblurred(gimp, picture, *select, method="wiener")
    assert_array_equal(to_bytes(result[:, :105]), picture[:, :105])
    assert psnr(result[:, 110:], truth[:, 110:]) > psnr(soft[:, 110:], truth[:, 110:]) + 1.5

    gimp.run(OPEN, *select, deblur(method="wiener", output="live-filter"), SHOW.format("live.tif"))
    assert_allclose(gimp.read("live.tif")[20:144, 60:284, :3], result, atol=1.01 / 255)


def test_the_live_filter_gives_the_procedures_pixels_and_is_saved(gimp):
    soft = to_bytes(blurs.blurred(photo(120, 100), blurs.gaussian(1.5))[0])
    expected = deblurred(gimp, soft)
    assert psnr(expected, soft / 255) < 35
    gimp.run(
        OPEN,
        '(gimp-drawable-append-new-filter (top image) "acuity:deblur" "" LAYER-MODE-REPLACE 1.0 #:space "perceptual")',  # noqa: E501
        '(gimp-file-save RUN-NONINTERACTIVE image (path "live.xcf"))',
        '(define image (open "live.xcf"))',
        SHOW.format("live.tif"),
    )
    assert_array_equal(gimp.read("live.tif")[..., :3], expected)


def test_a_kernel_from_a_layer_or_a_file(gimp):
    soft = to_bytes(blurs.blurred(photo(90, 80), SHAKE)[0])
    gimp.write("kernel.tif", (SHAKE / SHAKE.max()).astype(np.float32))
    np.savetxt(gimp.folder / "kernel.txt", SHAKE)
    typed = deblurred(gimp, soft, kernel=SHAKE, method="wiener")
    for source in (
        {"shape": "layer", "kernel_layer": Raw('(top (open "kernel.tif"))')},
        {"shape": "file", "kernel_file": gimp.folder / "kernel.txt"},
    ):
        assert_allclose(deblurred(gimp, soft, method="wiener", **source), typed, atol=1.01 / 255)


def test_errors_name_their_cause_and_change_nothing(gimp):
    gimp.write("in.tif", to_bytes(photo(64, 64)))
    cases = {
        "zero": deblur(shape="laplacian"),
        "255": deblur(shape="disc", radius=200),
        "stars": deblur(shape="stars"),
        "negative": deblur(shape="sharpen", method="richardson-lucy", output="live-filter"),
    }
    calls = (f'(say-error "{word}" (lambda () {call}))' for word, call in cases.items())
    said = gimp.run(OPEN, *calls, SHOW.format("out.tif"))
    assert all(word in said[word] for word in cases)
    assert_array_equal(to_bytes(gimp.read("out.tif")[..., :3]), to_bytes(photo(64, 64)))


def test_the_batch_measures_stars(tmp_path, rng):
    sky = np.full((160, 200, 1), 0.02)
    sky[20:150:30, 20:190:32, 0] += rng.uniform(4, 12, (5, 6))
    soft, _ = blurs.blurred(sky, blurs.gaussian(1.8), noise=0.001)
    Image.fromarray(np.uint16(65535 * soft[..., 0])).save(tmp_path / "sky.png")
    words = ["--shape=stars", "--iterations=40", "--space=perceptual", "sky.png", "-o", "out"]
    run_batch(tmp_path, "deblur", *words)
    result = np.asarray(Image.open(tmp_path / "out/sky.png")) / 65535
    assert result.max() > 1.6 * soft.max()
    assert np.median(result) == pytest.approx(0.02, rel=0.02)
