"""The Stack Layers dialog, driven by keyboard in real GIMP."""

import numpy as np
import pytest
from desktop import MIDDLE, wait_for
from harness import Gimp
from stack_oracle import open_series

DIALOG = "^Stack Layers$"


@pytest.fixture
def batch(tmp_path):
    gimp = Gimp(tmp_path)
    colors = [(200, 40, 40), (200, 200, 40), (40, 40, 200)]
    gimp.run(
        *open_series(gimp, [np.full((600, 900, 3), color, np.uint8) for color in colors]),
        "(gimp-image-set-selected-layers image (car (gimp-image-get-layers image)))",
        '(gimp-file-save RUN-NONINTERACTIVE image (path "photo.xcf"))',
    )
    return gimp


def wait_for_preview(desktop, color):
    wait_for(lambda: np.abs(desktop.screen()[MIDDLE] - color).max() <= 1, color)


def test_preview_result_and_undo(batch, desktop):
    desktop.run_action("Merge a burst, a bracket")
    desktop.focus(DIALOG)
    desktop.keys("alt+m", "Home")
    wait_for_preview(desktop, (168, 125, 125))
    desktop.keys("Down")
    wait_for_preview(desktop, (200, 40, 40))
    desktop.keys("alt+o")
    desktop.wait_until_closed(DIALOG)

    desktop.save()
    said = batch.run(
        '(define image (open "photo.xcf"))',
        '(say "top" (name-of (top image))) (export-drawable (top image) "out.tif")',
    )
    assert said["top"] == "Median of 3 layers"
    assert (np.round(batch.read("out.tif") * 255) == (200, 40, 40, 255)).all()
    desktop.focus_image()
    desktop.keys("ctrl+z")
    desktop.save()
    assert batch.run('(say "layers" (length (layers (open "photo.xcf"))))')["layers"] == "3"


def test_one_undo_takes_back_the_raised_precision(batch, desktop):
    """The burst shows its reference: first the lowest layer, and then the top one."""

    def saved():
        desktop.save()
        return batch.run(
            '(define image (open "photo.xcf")) (say "layers" (length (layers image)))',
            '(say "bytes" (car (gimp-drawable-get-bpp (car (reverse (layers image))))))',
            '(export-drawable (top image) "top.tif")',
        )

    desktop.run_action("Merge a burst, a bracket")
    desktop.focus(DIALOG)
    wait_for_preview(desktop, (200, 40, 40))
    desktop.keys("alt+f", "Down")
    wait_for_preview(desktop, (40, 40, 200))
    desktop.keys("alt+o")
    desktop.wait_until_closed(DIALOG)
    assert saved() == {"layers": "4", "bytes": "6"}
    assert (np.round(batch.read("top.tif") * 255) == (40, 40, 200, 255)).all()
    desktop.focus_image()
    desktop.keys("ctrl+z")
    assert saved() == {"layers": "3", "bytes": "3"}
