"""plug-in-acuity-denoise-photo in real GIMP, on pictures whose noise is known."""

import io

import cv2
import numpy as np
import pytest
from features import leaves
from harness import arguments
from numpy.testing import assert_allclose, assert_array_equal
from oracle import psnr
from PIL import Image
from scipy import ndimage

each_method = pytest.mark.parametrize("method", ["learned", "bm3d"])


def denoise(**settings):
    rest = arguments({"output": "replace", **settings})
    return f"(plug-in-acuity-denoise-photo #:run-mode RUN-NONINTERACTIVE #:image image #:drawables (vector (top image)) {rest})"  # noqa: E501


def denoise_each(gimp, cases):
    """{name: (picture, settings)} to {name: result}, from 0 to 1."""
    forms = []
    for name, (picture, settings) in cases.items():
        gimp.write(f"{name}.tif", picture)
        forms += [f'(define image (open "{name}.tif"))', denoise(**settings)]
        forms += [f'(export image "{name}-out.tif")']
    gimp.run(*forms)
    return {name: gimp.read(f"{name}-out.tif") for name in cases}


def scene(width=256, height=192):
    """Coloured shapes, with no noise to speak of."""
    grey = leaves(2 * width, 2 * height, 16) / 255
    tint = leaves(2 * width, 2 * height, 16, colors=3) / 255
    large = np.atleast_3d(grey) * 0.7 + tint * 0.3
    return cv2.resize(large, (width, height), interpolation=cv2.INTER_AREA)


def to_bytes(picture):
    return np.clip(np.round(255 * picture), 0, 255).astype(np.uint8)


@each_method
def test_beats_non_local_means_told_the_noise(gimp, device, rng, method):
    truth = scene()
    noisy = {s: to_bytes(truth + rng.normal(0, s / 255, truth.shape)) for s in (5, 25, 50)}
    common = {"method": method, "device": device}
    cases = {
        f"{quality}{sigma}": (picture, {"quality": quality, **common})
        for sigma, picture in noisy.items()
        for quality in ("best", "fast")
    }
    cases |= {f"bm3d{s}": (picture, {**common, "method": "bm3d"}) for s, picture in noisy.items()}
    cases["told"] = noisy[25], {"noise": "manual", "sigma": 25, **common}
    cases["again"] = cases["best25"]
    results = denoise_each(gimp, cases)
    scores = {name: psnr(result, truth) for name, result in results.items()}
    for sigma, picture in noisy.items():
        peers = (cv2.fastNlMeansDenoising(picture, None, sigma * h) for h in (0.5, 0.7, 0.9))
        least = max(psnr(peer / 255, truth) for peer in peers) + 0.5
        assert scores[f"best{sigma}"] > least
        assert scores[f"fast{sigma}"] > scores[f"bm3d{sigma}"] - 0.6
    assert scores["best25"] > scores["told"] - 0.15
    assert_array_equal(results["again"], results["best25"])


@each_method
def test_a_cameras_noise_beats_any_white_setting(gimp, device, rng, method):
    truth = scene()
    grain = ndimage.gaussian_filter(rng.normal(0, 0.09, truth.shape), (0.7, 0.7, 0))
    file = io.BytesIO()
    Image.fromarray(to_bytes(truth + grain)).save(file, "JPEG", quality=95)
    noisy = np.asarray(Image.open(file))
    common = {"method": method, "quality": "fast", "device": device}
    cases = {f"white{s}": (noisy, {"noise": "manual", "sigma": s, **common}) for s in (7, 12, 20)}
    results = denoise_each(gimp, {**cases, "auto": (noisy, common)})
    measured = psnr(results.pop("auto"), truth)
    assert measured > max(psnr(result, truth) for result in results.values())
    assert measured > psnr(noisy / 255, truth) + 2


def test_clean_pictures_stay(gimp, device):
    page = np.full((200, 300, 3), 255, np.uint8)
    for line in range(12):
        text = "Sphinx of black quartz, judge my vow"
        cv2.putText(page, text, (line, 16 * line + 14), 0, 0.45, (20, 20, 90), 1, cv2.LINE_AA)
    pictures = {
        "photo": to_bytes(scene()),
        "flat": np.full((60, 90, 3), 77, np.uint8),
        "page": page,
        "chessboard": (np.indices((96, 96)) // 3).sum(axis=0).astype(np.uint8)[..., None] % 2 * 255,
        "ramp": np.tile(np.arange(30000, 30512, dtype=np.uint16), (40, 1))[..., None],
    }
    results = denoise_each(gimp, {name: (p, {"device": device}) for name, p in pictures.items()})
    for name, picture in pictures.items():
        assert psnr(results[name], picture / np.iinfo(picture.dtype).max) > 45, name
    assert_array_equal(np.round(results["flat"] * 255), pictures["flat"])
    assert_array_equal(np.round(results["ramp"] * 65535), pictures["ramp"])


@each_method
def test_precisions_alpha_and_high_range(gimp, device, rng, method):
    truth = scene(160, 120)
    noisy = to_bytes(truth + rng.normal(0, 0.05, truth.shape))
    alpha = rng.integers(1, 256, (120, 160, 1), np.uint8)
    bright = (noisy / 255).astype(np.float32)
    bright[20:60, 20:60] += 8
    pictures = {
        "bytes": noisy,
        "words": noisy.astype(np.uint16) * 257,
        "floats": (noisy / 255).astype(np.float32),
        "alpha": np.dstack([noisy, alpha]),
        "grey": np.dstack([noisy[..., 1], alpha]),
        "bright": bright,
        "tiny": noisy[:3, :5],
    }
    settings = {"method": method, "quality": "fast", "device": device}
    results = denoise_each(gimp, {name: (p, settings) for name, p in pictures.items()})
    for name in "words", "floats", "alpha":
        assert psnr(results[name][..., :3], results["bytes"]) > 54, name
    assert len(np.unique(results["words"])) > 10000
    for name in "alpha", "grey":
        assert_array_equal(np.round(results[name][..., -1:] * 255), alpha)
    assert psnr(results["grey"][..., 0], truth[..., 1]) > psnr(noisy / 255, truth) + 3
    assert_allclose(results["bright"][20:60, 20:60], truth[20:60, 20:60] + 8, atol=0.25)
    assert_allclose(results["tiny"], noisy[:3, :5] / 255, atol=1e-6)


def test_strengths_are_separate(gimp, device, rng):
    noisy = rng.normal(0.5, 0.04, (100, 120, 3)).astype(np.float32)
    common = {"quality": "fast", "device": device}
    cases = {"luma": {"chroma": 0}, "chroma": {"luma": 0}, "half": {"luma": 0.5, "chroma": 0}}
    results = denoise_each(gimp, {name: (noisy, {**s, **common}) for name, s in cases.items()})
    grey = {name: result.mean(axis=2) for name, result in results.items()}
    color = {name: result[..., 0] - result[..., 2] for name, result in results.items()}
    assert_allclose(grey["chroma"], noisy.mean(axis=2), atol=1e-5)
    assert_allclose(color["luma"], noisy[..., 0] - noisy[..., 2], atol=1e-5)
    assert color["chroma"].std() < 0.2 * color["luma"].std()
    assert 2 * grey["luma"].std() < grey["half"].std() < grey["chroma"].std()


def test_the_network_is_the_default_and_the_better(gimp, device, rng):
    truth = scene()
    noisy = to_bytes(truth + rng.normal(0, 0.1, truth.shape))
    ways = {name: {"method": name} for name in ("learned", "bm3d")}
    ways |= {"default": {}, "grainy": {"grain": 0.4}}
    results = denoise_each(gimp, {n: (noisy, {**s, "device": device}) for n, s in ways.items()})
    assert_array_equal(results["default"], results["learned"])
    assert psnr(results["learned"], truth) > psnr(results["bm3d"], truth) + 0.5
    removed, back = (
        (x - results["learned"]).mean(axis=2) for x in (noisy / 255, results["grainy"])
    )
    assert np.sum(back * removed) / np.sum(removed**2) == pytest.approx(0.4, abs=0.05)


def test_a_selection_gets_the_whole_layers_result(gimp, device, rng):
    truth = scene()
    noisy = to_bytes(truth + rng.normal(0, 0.06, truth.shape))
    gimp.write("in.tif", noisy)
    said = gimp.run(
        '(define image (open "in.tif"))',
        denoise(device=device),
        '(export image "whole.tif")',
        '(define image (open "in.tif"))',
        "(gimp-image-select-rectangle image CHANNEL-OP-REPLACE 37 51 22 19)",
        denoise(device=device, output="new-layer"),
        '(say "layers" (length (layers image)))',
        '(export-drawable (top image) "part.tif")',
        '(export-drawable (cadr (layers image)) "source.tif")',
    )
    expected = noisy / 255
    expected[51:70, 37:59] = gimp.read("whole.tif")[51:70, 37:59]
    assert said["layers"] == "2"
    assert_array_equal(gimp.read("part.tif")[..., :3], expected)
    assert_array_equal(gimp.read("source.tif"), noisy / 255)


def test_a_small_subject_is_denoised_and_hidden_colour_stays(gimp, device, rng):
    """None of the places at which an opaque layer of this size is measured meets the subject."""
    truth = scene(110, 100)
    noisy = to_bytes(truth + rng.normal(0, 0.08, truth.shape))
    subject = np.s_[10:110, 140:250]
    layer = rng.integers(0, 256, (1200, 1700, 4), np.uint8)
    layer[..., 3] = 0
    layer[subject] = np.dstack([noisy, np.full((100, 110), 255)])
    gimp.write("in.tif", layer)
    part = "(gimp-image-select-rectangle image CHANNEL-OP-REPLACE 100 0 200 150)"
    settings = {"quality": "fast", "device": device}
    gimp.run(
        *(
            f"""(define image (open "in.tif")) {part} {denoise(output=output, **settings)}
                (export-drawable (top image) "{output}.tif")"""
            for output in ("replace", "new-layer")
        )
    )
    alone = denoise_each(gimp, {"alone": (noisy, settings)})["alone"]
    hidden = layer[..., 3] == 0
    for name in "replace", "new-layer":
        result = gimp.read(f"{name}.tif")
        assert_array_equal(result[hidden], layer[hidden] / 255)
        found = psnr(result[subject][..., :3], truth)
        assert found > max(psnr(noisy / 255, truth) + 3, psnr(alone, truth) - 1)


def test_hidden_colour_stays_at_every_precision(gimp, device, rng):
    pixels = rng.random((40, 50, 4), np.float32)
    pixels[..., 3] = rng.random((40, 50)) > 0.3
    pictures = {
        "bytes": to_bytes(pixels),
        "words": (pixels * 65535).astype(np.uint16),
        "floats": pixels,
        "grey": to_bytes(pixels[..., 2:]),
    }
    settings = {"noise": "manual", "sigma": 60, "quality": "fast", "device": device}
    results = denoise_each(gimp, {name: (p, settings) for name, p in pictures.items()})
    hidden = pixels[..., 3] == 0
    for name, result in results.items():
        before = gimp.read(f"{name}.tif")
        assert_array_equal(result[hidden], before[hidden], err_msg=name)
        assert np.abs(result - before)[~hidden].mean() > 0.02, name


def test_the_live_filter_measures_a_subject_that_comes_later(gimp, rng):
    noisy = to_bytes(rng.normal(0.5, 0.08, (100, 110, 1)))
    gimp.write("subject.tif", noisy)
    gimp.write("empty.tif", np.zeros((1200, 1700, 2), np.uint8))
    shown = """(gimp-image-resize image 110 100 -140 -10)
      (export-drawable (car (gimp-layer-new-from-visible image image "")) "{}")
      (gimp-image-resize image 1700 1200 140 10)"""
    gimp.run(
        '(gimp-edit-copy (vector (top (open "subject.tif"))))',
        '(define image (open "empty.tif")) (define layer (top image))',
        """(gimp-drawable-append-new-filter layer "acuity:denoise-photo" "" LAYER-MODE-REPLACE 1.0
             #:quality "fast")""",
        shown.format("before.tif"),
        "(define pasted (vector-ref (car (gimp-edit-paste layer FALSE)) 0))",
        "(gimp-layer-set-offsets pasted 140 10) (gimp-floating-sel-anchor pasted)",
        shown.format("after.tif"),
    )
    after = gimp.read("after.tif")
    assert not gimp.read("before.tif")[..., 1].any() and after[..., 1].all()
    assert after[..., 0].std() < 0.02
