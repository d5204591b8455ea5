"""The Denoise Photo dialog, driven by keyboard in real GIMP."""

import numpy as np
import pytest
from desktop import MIDDLE, wait_for
from harness import Gimp

DIALOG = "^Denoise Photo$"
LIVE_DIALOG = "^Denoise Photo .acuity:"
PREVIEW = (*MIDDLE, 0)


@pytest.fixture
def batch(tmp_path):
    gimp = Gimp(tmp_path)
    noise = np.random.default_rng(0).normal(128, 20, (500, 600, 3))
    gimp.write("in.tif", noise.clip(0, 255).astype(np.uint8))
    gimp.run('(gimp-file-save RUN-NONINTERACTIVE (open "in.tif") (path "photo.xcf"))')
    return gimp


def find(part, whole):
    """Whether `part` is somewhere in `whole`, exactly."""
    rows = np.lib.stride_tricks.sliding_window_view(whole, 12, axis=1)
    corners = np.argwhere((rows == part[0, :12]).all(axis=2))
    height, width = part.shape
    return any(np.array_equal(whole[y : y + height, x : x + width], part) for y, x in corners)


def test_ok_gives_what_the_preview_showed(batch, desktop):
    desktop.run_action("Measure a photo's noise")
    desktop.focus(DIALOG)
    wait_for(lambda: 0 < desktop.screen()[PREVIEW].std() < 3, "a smooth preview")
    desktop.keys("alt+m", "ctrl+a")
    desktop.type("0.5\t")
    wait_for(lambda: 3 < desktop.screen()[PREVIEW].std() < 15, "some grain")
    desktop.settle()
    shown = desktop.screen()[PREVIEW]
    desktop.keys("alt+o")
    desktop.wait_until_closed(DIALOG)
    desktop.save()

    batch.run('(export-drawable (top (open "photo.xcf")) "out.tif")')
    assert find(shown, np.round(batch.read("out.tif")[..., 0] * 255))


def test_the_live_filter_previews_on_the_canvas_and_stays(batch, desktop):
    def smooth_pixels():
        return (np.abs(desktop.screen() - 128) < 4).all(axis=2).sum()

    desktop.focus_image()
    before = smooth_pixels()
    desktop.run_action("acuity:denoise-photo")
    desktop.focus(LIVE_DIALOG)
    wait_for(lambda: smooth_pixels() > before + 50000, "a smooth canvas")
    desktop.keys("alt+o")
    desktop.wait_until_closed(LIVE_DIALOG)
    desktop.save()

    said = batch.run(
        '(define image (open "photo.xcf"))',
        '(say "filters" (vector-length (car (gimp-drawable-get-filters (top image)))))',
        '(export-drawable (car (gimp-layer-new-from-visible image image "")) "out.tif")',
    )
    assert said["filters"] == "1"
    assert batch.read("out.tif")[..., :3].std() < 3 / 255
