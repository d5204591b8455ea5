"""Convolve's dialog in German, with its own mnemonics and a decimal comma."""

from contextlib import closing

import numpy as np
from desktop import Desktop
from harness import Gimp, convolve
from numpy.testing import assert_array_equal

DIALOG = "^Faltung$"


def test_decimal_commas_give_the_scripts_pixels(tmp_path):
    batch = Gimp(tmp_path)
    batch.write("in.tif", np.random.default_rng(1).integers(0, 256, (200, 300, 3), np.uint8))
    batch.run(
        '(define image (open "in.tif"))',
        '(gimp-file-save RUN-NONINTERACTIVE image (path "photo.xcf"))',
        convolve(shape="gaussian", sigma=1.5, gain=0.75, offset=0.12),
        '(export image "script.tif")',
        env={"LC_ALL": "C"},
    )

    with closing(Desktop(tmp_path, "photo.xcf", locale="de_DE.UTF-8")) as desktop:
        desktop.focus_image()
        desktop.keys("slash")
        desktop.focus("^Aktionen suchen$")
        desktop.type("Mit einem beliebigen Kern falten, bis")
        desktop.settle()
        desktop.keys("Return")
        width, height = desktop.size(desktop.focus(DIALOG))
        assert width <= 1366 and height <= 700
        # Sigma, Faktor and Offset. In English, F is the key of "Flip the kernel".
        for mnemonic, number in {"m": "1,5", "f": "0,75", "t": "0,12"}.items():
            desktop.keys(f"alt+{mnemonic}", "ctrl+a")
            desktop.type(f"{number}\t")
            desktop.settle()
        desktop.keys("alt+o")
        desktop.wait_until_closed(DIALOG)
        desktop.save()

    batch.run('(export-drawable (top (open "photo.xcf")) "dialog.tif")')
    assert (batch.read("script.tif") != batch.read("in.tif")).mean() > 0.9
    assert_array_equal(batch.read("dialog.tif")[..., :3], batch.read("script.tif"))
