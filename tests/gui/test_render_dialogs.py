"""From a renderer's file to a clean layer, by keyboard in real GIMP."""

import numpy as np
import pytest
from desktop import Desktop, wait_for
from harness import TOP, Gimp
from numpy.testing import assert_array_equal

RENDER = TOP / "tests/data/renders/room_noisy.exr"
DIALOG = "^Denoise Render$"
WALL = np.s_[160:260, 246:276]
SCRIPTED = "(plug-in-acuity-denoise-render #:run-mode RUN-NONINTERACTIVE #:image image #:drawables (vector noisy) {})"  # noqa: E501


@pytest.fixture(scope="module")
def batch(tmp_path_factory):
    batch = Gimp(tmp_path_factory.mktemp("render"))
    (batch.folder / "room.exr").symlink_to(RENDER)
    batch.run('(gimp-file-save RUN-NONINTERACTIVE (open-passes "room.exr") (path "room.xcf"))')
    return batch


@pytest.fixture(scope="module")
def desktop(batch):
    desktop = Desktop(batch.folder, "room.xcf")
    yield desktop
    desktop.close()
    assert "Acuity-CRITICAL" not in desktop.log.read_text()


def grain(desktop):
    return np.abs(np.diff(desktop.screen()[WALL], axis=0)).mean()


def test_previews_and_uses_the_guides_that_were_chosen(batch, desktop):
    desktop.run_action("Remove a path tracer")
    width, height = desktop.size(desktop.focus(DIALOG))
    assert width <= 1366 and height <= 700
    wait_for(lambda: grain(desktop) < 2, "a smooth preview")
    desktop.keys("alt+g", "ctrl+a")
    desktop.type("0\n")
    wait_for(lambda: grain(desktop) > 8, "the noise to come back")
    desktop.keys("alt+g", "ctrl+a")
    desktop.type("1\t")
    # The list has "None", the colour and then the albedo.
    desktop.keys("alt+f", "alt+a", "Down", "Down")
    wait_for(lambda: grain(desktop) < 2, "a smooth preview")
    desktop.keys("alt+o")
    desktop.wait_until_closed(DIALOG)
    desktop.save()

    only_albedo = '#:find-guides FALSE #:albedo (layer-named image "ViewLayer.Denoising Albedo")'
    batch.run(
        '(define image (open "room.xcf")) (export-drawable (top image) "by-hand.tif")',
        '(define noisy (layer-named image "ViewLayer.Combined"))',
        "(gimp-item-set-visible noisy TRUE)",
        f'(export-drawable (vector-ref (car {SCRIPTED.format(only_albedo)}) 0) "by-script.tif")',
    )
    assert_array_equal(batch.read("by-hand.tif"), batch.read("by-script.tif"))


def test_opens_a_file_in_a_window_of_its_own(desktop):
    desktop.run_action("Open a renderer")
    desktop.choose_file("^Open Render Passes$", RENDER)
    wait_for(
        lambda: desktop.find("room_noisy.xcf.*32-bit linear floating point.*4 layers"), "the image"
    )
