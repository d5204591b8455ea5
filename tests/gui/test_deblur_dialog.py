"""The Deblur dialog, driven by keyboard in real GIMP."""

import blurs
import numpy as np
import pytest
from desktop import MIDDLE, wait_for
from features import leaves
from harness import Gimp

DIALOG = "^Deblur$"
PREVIEW = (*MIDDLE, 0)


def steepness(picture):
    return np.square(np.diff(picture)).mean()


@pytest.fixture
def batch(tmp_path):
    gimp = Gimp(tmp_path)
    soft, _ = blurs.blurred(np.atleast_3d(leaves(308, 288, 16)) / 255, blurs.disc(4), 0.004)
    gimp.write("in.tif", np.uint8(255 * soft.clip(0, 1)))
    gimp.run('(gimp-file-save RUN-NONINTERACTIVE (open "in.tif") (path "photo.xcf"))')
    return gimp


def test_it_estimates_the_kernel_and_ok_gives_what_it_showed(batch, desktop):
    soft = steepness(255 * batch.read("in.tif")[..., 0])
    desktop.run_action("Undo shake")
    desktop.focus(DIALOG)
    wait_for(lambda: steepness(desktop.screen()[PREVIEW]) > 2 * soft, "a sharp preview")
    desktop.settle()
    shown = desktop.screen()[PREVIEW]
    desktop.keys("alt+o")
    desktop.wait_until_closed(DIALOG)
    desktop.save()

    batch.run('(export-drawable (top (open "photo.xcf")) "out.tif")')
    result = np.round(255 * batch.read("out.tif")[..., 0])
    parts = np.lib.stride_tricks.sliding_window_view(result, shown.shape)
    assert min(np.abs(part - shown).max() for row in parts for part in row) <= 1
