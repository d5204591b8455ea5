"""The Stitch Panorama dialog, driven by keyboard and mouse in real GIMP."""

import numpy as np
import pytest
from desktop import wait_for
from harness import Gimp
from panoramas import World
from test_align import ALL
from test_stitch import CANVAS, VISIBLE, load

DIALOG = "^Stitch Panorama$"
PREVIEW = np.s_[20:380, 15:650]
NOTE = np.s_[280:420, 675:1070]


@pytest.fixture
def batch(tmp_path):
    """A full circle, with a green mark in the middle of the first frame."""
    gimp = Gimp(tmp_path)
    world = World(160)
    world.picture[235:265, 488:518] = 0, 255, 0
    gimp.run(
        load(gimp, [world.frame((240, 160), 163, yaw) for yaw in range(0, 360, 45)]),
        f"(gimp-image-set-selected-layers image {ALL})",
        '(gimp-file-save RUN-NONINTERACTIVE image (path "photo.xcf"))',
    )
    return gimp


def mark(pixels):
    """Its column, or 0."""
    columns = np.nonzero(pixels[..., 1] - pixels[..., [0, 2]].max(axis=2) > 200)[1]
    return float(np.median(columns)) if len(columns) > 50 else 0


def has_error(desktop):
    pixels = desktop.screen()[NOTE]
    return (pixels[..., 0] - pixels[..., 2] > 100).any()


def saved(batch):
    said = batch.run(
        '(define image (open "photo.xcf")) (export-drawable (top image) "out.tif")',
        f'(say "canvas" {CANVAS})',
        f'(say "visible" (apply + {VISIBLE}))',
    )
    return 255 * batch.read("out.tif"), said


def test_preview_center_crop_and_undo(batch, desktop):
    desktop.run_action("Join overlapping layers")
    desktop.focus(DIALOG)
    middle = wait_for(lambda: mark(desktop.screen()[PREVIEW]), "the preview")

    desktop.keys("alt+j", "Down")
    wait_for(lambda: has_error(desktop), "a plane to be refused")
    desktop.keys("Up")
    wait_for(lambda: mark(desktop.screen()[PREVIEW]) and not has_error(desktop), "the error to go")

    desktop.drag((300, 200), (460, 204))
    desktop.keys("alt+m")
    desktop.settle()
    assert abs(mark(desktop.screen()[PREVIEW]) - middle - 160) < 3
    desktop.keys("alt+o")
    desktop.wait_until_closed(DIALOG)

    desktop.save()
    picture, said = saved(batch)
    assert picture.shape[1] == 1024 and picture[..., 3].min() == 255 and said["visible"] == "1"
    assert abs(mark(picture) - 768) < 12
    desktop.keys("ctrl+z")
    desktop.save()
    assert saved(batch)[1] == {"canvas": "(240 160)", "visible": "8"}
