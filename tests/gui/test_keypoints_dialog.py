"""The Keypoints dialog, driven by keyboard in real GIMP."""

import json
from contextlib import closing

import numpy as np
import pytest
from desktop import Desktop, wait_for
from features import leaves
from harness import Gimp

DIALOG = "^Keypoints$"
PREVIEW = np.s_[12:480, 12:789]
COUNT = np.s_[560:580, 10:140]
PROBLEM = np.s_[505:600, 815:1220]


@pytest.fixture
def batch(tmp_path):
    gimp = Gimp(tmp_path)
    gimp.write("in.tif", np.dstack([leaves(600, 400, 8)] * 3))
    gimp.run('(gimp-file-save RUN-NONINTERACTIVE (open "in.tif") (path "photo.xcf"))')
    return gimp


def count_colored(desktop, part):
    """The picture and the theme are grey."""
    pixels = desktop.screen()[part]
    return int((pixels[..., 0] - pixels[..., 2] > 100).sum())


def enter(desktop, mnemonic, text):
    desktop.keys(f"alt+{mnemonic}", "ctrl+a", "BackSpace")
    desktop.type(text)


def test_the_circles_lie_on_their_spots(tmp_path):
    """On a screen with two pixels to the unit, at full size and then enlarged."""
    gimp = Gimp(tmp_path)
    spot = np.hypot(*np.ogrid[-480:60, -700:110]) < 14
    gimp.write("in.tif", np.where(spot[..., None], (0, 0, 255), (0, 0, 0)).astype(np.uint8))
    gimp.run('(gimp-file-save RUN-NONINTERACTIVE (open "in.tif") (path "photo.xcf"))')
    part = np.s_[24:800, 24:880]
    with closing(Desktop(gimp.folder, "photo.xcf", screen=(2000, 1300), scale=2)) as desktop:
        desktop.run_action("Find, draw and export SIFT")
        desktop.focus(DIALOG)
        wait_for(lambda: count_colored(desktop, part), "the points")
        desktop.settle()
        views = [desktop.screen()[part]]
        desktop.keys("ctrl+0")
        wait_for(lambda: (desktop.screen()[part] != views[0]).any(), "the zoom")
        desktop.settle()
        views.append(desktop.screen()[part])
    sizes = []
    for pixels in views:
        warmth = pixels[..., 0] - pixels[..., 2]
        blue, yellow = np.argwhere(warmth < -150), np.argwhere(warmth > 100)
        assert np.abs(blue.min(0) + blue.max(0) - yellow.min(0) - yellow.max(0)).max() <= 2 * 3
        sizes.append(np.ptp(blue, axis=0).max() + 1)
    assert sizes[0] == spot.any(axis=0).sum() < sizes[1]


def test_preview_export_and_undo(batch, desktop):
    desktop.run_action("Find, draw and export SIFT")
    desktop.focus(DIALOG)
    many = wait_for(lambda: count_colored(desktop, PREVIEW), "the points")
    count = desktop.screen()[COUNT]

    enter(desktop, "m", "12\t")
    wait_for(lambda: 0 < count_colored(desktop, PREVIEW) < many / 4, "fewer points")
    wait_for(lambda: (desktop.screen()[COUNT] != count).any(), "their count")
    desktop.keys("alt+p")
    wait_for(lambda: not count_colored(desktop, PREVIEW), "the preview to go")

    enter(desktop, "x", str(batch.folder / "missing/points.json"))
    wait_for(lambda: count_colored(desktop, PROBLEM), "the error")
    desktop.keys("alt+o")
    desktop.settle()
    assert desktop.find(DIALOG)
    enter(desktop, "x", str(batch.folder / "points.json"))
    wait_for(lambda: not count_colored(desktop, PROBLEM), "the error to go")
    desktop.keys("alt+o")
    desktop.wait_until_closed(DIALOG)

    wait_for(desktop.is_modified, "the overlay")
    assert json.loads((batch.folder / "points.json").read_text())["count"] == 12
    desktop.focus_image()
    assert count_colored(desktop, np.s_[100:550, 250:900])
    desktop.keys("ctrl+z")
    wait_for(lambda: not desktop.is_modified(), "one undo to take it all back")
