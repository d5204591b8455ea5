"""Denoise Photo as a live filter, beside the procedure."""

import numpy as np
import pytest
from harness import arguments, scheme
from numpy.testing import assert_array_equal
from oracle import psnr
from test_live import FILTER, shown
from test_photo import denoise, scene, to_bytes

OPEN = '(define image (open "in.tif"))'


def live(how="append", **settings):
    return f'(gimp-drawable-{how}-new-filter (top image) "acuity:denoise-photo" "" LAYER-MODE-REPLACE 1.0 {arguments(settings)})'  # noqa: E501


def result(name, *before, **settings):
    return f'{OPEN} {" ".join(before)} {denoise(**settings)} (export image "{name}")'


@pytest.fixture
def truth(gimp, rng):
    """The noise grows from left to right, so a chunk that measured for itself would differ."""
    clean = np.tile(scene(), (2, 5, 1))
    sigma = np.linspace(0.02, 0.09, clean.shape[1])[:, None]
    gimp.write("in.tif", to_bytes(clean + sigma * rng.normal(size=clean.shape)))
    return clean


def assert_same(gimp, name, expected):
    assert_array_equal(gimp.read(name)[..., :3], gimp.read(expected), name)


def test_gives_the_procedures_result(gimp, truth, device):
    corner = "(gimp-image-pick-color image (vector (top image)) 1270 380 TRUE FALSE 0)"
    gimp.run(
        result("expected.tif", device=device),
        f'{OPEN} {live("merge", device=device)} (export image "merged.tif")',
        OPEN + denoise(output="live-filter", device=device) + corner + shown("added.tif"),
        '(gimp-file-save RUN-NONINTERACTIVE image (path "live.xcf"))',
        '(define image (open "live.xcf"))' + shown("opened.tif"),
        f"(gimp-drawable-filter-delete {FILTER})",
        shown("removed.tif"),
    )
    assert psnr(gimp.read("expected.tif"), truth) > psnr(gimp.read("in.tif"), truth) + 3
    for name in "merged.tif", "added.tif", "opened.tif":
        assert_same(gimp, name, "expected.tif")
    assert_same(gimp, "removed.tif", "in.tif")


def test_follows_its_settings_and_the_layer(gimp, truth):
    edit = (
        "f = Gimp.get_images()[0].get_layers()[0].get_filters()[0]; "
        "f.get_config().set_property('luma', 0.3); f.update()"
    )
    paint = (
        "(gimp-image-select-rectangle image CHANNEL-OP-REPLACE 700 0 580 384)"
        "(gimp-drawable-edit-fill (top image) FILL-WHITE) (gimp-selection-none image)"
    )
    gimp.run(
        OPEN + live() + shown("first.tif"),
        f"(python-fu-eval RUN-NONINTERACTIVE {scheme(edit)})" + shown("edited.tif"),
        paint + shown("painted.tif"),
        result("weak.tif", luma=0.3),
        result("weak-painted.tif", paint, luma=0.3),
        env={},
    )
    assert not np.array_equal(gimp.read("first.tif"), gimp.read("edited.tif"))
    assert_same(gimp, "edited.tif", "weak.tif")
    assert_same(gimp, "painted.tif", "weak-painted.tif")


@pytest.mark.sanitized
def test_in_a_selection(gimp, truth):
    select = "(gimp-image-select-rectangle image CHANNEL-OP-REPLACE 301 53 700 200)"
    gimp.run(
        result("expected.tif", select),
        OPEN + select + live() + "(gimp-selection-none image)" + shown("added.tif"),
        '(gimp-file-save RUN-NONINTERACTIVE image (path "live.xcf"))',
        '(define image (open "live.xcf"))' + shown("opened.tif"),
    )
    assert_same(gimp, "added.tif", "expected.tif")
    assert_same(gimp, "opened.tif", "expected.tif")
