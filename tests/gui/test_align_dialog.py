"""The Align Layers dialog, driven by keyboard in real GIMP."""

import numpy as np
import pytest
from desktop import wait_for
from harness import Gimp
from test_align import ALL, SIZE, export, layer, load, rms
from warps import Scene, random_matrix, shift

DIALOG = "^Align Layers$"
TABLE = np.s_[45:270, 15:650]
PROBLEM = np.s_[230:340, 670:1070]


@pytest.fixture
def batch(tmp_path):
    """Three frames of one scene, and a blank one on top."""
    gimp = Gimp(tmp_path)
    scene = Scene(SIZE)
    truths = [None, shift(20, 10), random_matrix(np.random.default_rng(1), SIZE)]
    frames = [scene.frame(m, seed=i) for i, m in enumerate(truths)]
    gimp.run(
        load(gimp, [*frames, np.full_like(frames[0], 128)]),
        f"(gimp-item-set-visible {layer(3)} FALSE) (gimp-image-set-selected-layers image {ALL})",
        '(gimp-file-save RUN-NONINTERACTIVE image (path "photo.xcf"))',
    )
    return gimp


def count_red(desktop, part):
    pixels = desktop.screen()[part]
    return int((pixels[..., 0] - pixels[..., 2] > 100).sum())


def saved_layer(batch, index):
    batch.run('(define image (open "photo.xcf"))', export(index))
    return batch.read("out.tif")


def test_report_alignment_and_undo(batch, desktop):
    desktop.run_action("Align layers by their content")
    desktop.focus(DIALOG)
    one_failure = wait_for(lambda: count_red(desktop, TABLE), "the report")
    assert not count_red(desktop, PROBLEM)

    desktop.keys("alt+f", "Home")
    wait_for(lambda: count_red(desktop, PROBLEM), "a blank reference to be refused")
    assert count_red(desktop, TABLE) > 2 * one_failure
    desktop.keys("End")
    wait_for(lambda: not count_red(desktop, PROBLEM), "the error to go")
    desktop.keys("alt+n", "Down", "alt+w", "alt+o")
    desktop.wait_until_closed(DIALOG)

    desktop.save()
    reference, aligned = saved_layer(batch, 0), saved_layer(batch, 1)
    assert reference.shape[1] <= SIZE[0] - 20 and rms(aligned[..., :3], reference) < 5 / 255
    desktop.keys("ctrl+z")
    desktop.save()
    assert np.array_equal(saved_layer(batch, 1), batch.read("1.tif"))
    assert np.array_equal(saved_layer(batch, 0), batch.read("0.tif"))
