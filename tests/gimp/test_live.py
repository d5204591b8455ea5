"""The live filter over its life: added, edited, painted under, saved and opened."""

import numpy as np
import oracle
import pytest
from harness import convolve, live, scheme
from numpy.testing import assert_allclose, assert_array_equal

OPEN = '(define image (open "in.tif"))'
FILTER = "(vector-ref (car (gimp-drawable-get-filters (top image))) 0)"


def shown(name):
    """Exports the image as the canvas has it, through the filter's cache."""
    return f'(export-drawable (car (gimp-layer-new-from-visible image image "")) "{name}")'


@pytest.fixture
def pixels(gimp, rng):
    codes = rng.integers(0, 256, (300, 1300, 3), np.uint8)
    gimp.write("in.tif", codes)
    return codes / 255


def assert_shows(gimp, name, expected):
    assert_allclose(gimp.read(name)[..., :3], expected, atol=0.503 / 255, rtol=0)


@pytest.mark.sanitized
def test_kept_in_xcf(gimp, pixels, rng, device):
    kernel = rng.random((21, 20))
    gimp.run(
        OPEN,
        live("append", kernel=kernel, device=device),
        shown("added.tif"),
        '(gimp-file-save RUN-NONINTERACTIVE image (path "live.xcf"))',
    )
    gimp.run(
        '(define image (open "live.xcf"))',
        shown("opened.tif"),
        f"(gimp-drawable-filter-delete {FILTER})",
        shown("removed.tif"),
    )
    assert_shows(gimp, "added.tif", oracle.blurred(pixels, kernel))
    assert_shows(gimp, "opened.tif", oracle.blurred(pixels, kernel))
    assert_shows(gimp, "removed.tif", pixels)


@pytest.mark.sanitized
def test_edited_later(gimp, pixels):
    """Script-Fu cannot update a filter that is on a layer, so Python does that."""
    edit = (
        "f = Gimp.get_images()[0].get_layers()[0].get_filters()[0]; "
        "f.get_config().set_property('radius', 1.0); f.update()"
    )
    gimp.run(
        OPEN,
        live("append", shape="box", radius=2),
        shown("first.tif"),
        f"(python-fu-eval RUN-NONINTERACTIVE {scheme(edit)})",
        shown("edited.tif"),
    )
    assert_shows(gimp, "first.tif", oracle.blurred(pixels, np.ones((5, 5))))
    assert_shows(gimp, "edited.tif", oracle.blurred(pixels, np.ones((3, 3))))


@pytest.mark.parametrize("border", ["wrap", "mirror"])
def test_follows_changes_under_it(gimp, pixels, rng, border):
    kernel = rng.random((8, 12))
    gimp.run(
        OPEN,
        live("append", kernel=kernel, border=border, space="perceptual"),
        shown("before.tif"),
        "(gimp-image-select-rectangle image CHANNEL-OP-REPLACE 0 0 3 2)",
        "(gimp-image-select-rectangle image CHANNEL-OP-ADD 500 120 10 6)",
        "(gimp-drawable-edit-fill (top image) FILL-WHITE) (gimp-selection-none image)",
        shown("after.tif"),
    )
    pixels[:2, :3] = pixels[120:126, 500:510] = 1
    assert_shows(gimp, "after.tif", oracle.filtered(pixels, kernel / kernel.sum(), border))


def test_stacked_on_an_offset_layer_in_a_group(gimp, pixels):
    gimp.run(
        OPEN,
        '(define layer (top image)) (define group (car (gimp-group-layer-new image "group")))',
        "(gimp-image-insert-layer image group 0 0) (gimp-image-reorder-item image layer group 0)",
        "(gimp-image-resize image 1311 307 11 7)",
        live("append", "layer", kernel=np.array([[0.0, 0, 1]]), border="wrap"),
        live("append", "layer", kernel=np.array([[0.0], [0], [1]]), border="wrap"),
        convolve("group", kernel=np.array([[0.0, 0, 1]]), border="wrap", output="live-filter"),
        shown("out.tif"),
    )
    assert_array_equal(gimp.read("out.tif")[7:, 11:, :3], np.roll(pixels, (1, 2), (0, 1)))


def test_in_a_selection(gimp, pixels):
    """Its edge sees the pixels outside, although GIMP crops a new filter's input."""
    select = "(gimp-image-select-rectangle image CHANNEL-OP-REPLACE 301 53 700 200)"
    gimp.run(
        OPEN + select + live(shape="box", radius=3) + '(export image "merged.tif")',
        OPEN + select + live("append", shape="box", radius=3),
        "(gimp-selection-none image)" + shown("added.tif"),
        '(gimp-file-save RUN-NONINTERACTIVE image (path "live.xcf"))',
        '(define image (open "live.xcf"))' + shown("opened.tif"),
    )
    pixels[53:253, 301:1001] = oracle.blurred(pixels, np.ones((7, 7)))[53:253, 301:1001]
    assert_shows(gimp, "merged.tif", pixels)
    assert_shows(gimp, "added.tif", pixels)
    assert_array_equal(gimp.read("opened.tif"), gimp.read("added.tif"))


def test_the_plug_in_stores_a_file_as_values(gimp, pixels, rng):
    kernel = rng.random((4, 3))
    np.savetxt(gimp.folder / "kernel.txt", kernel)
    gimp.run(
        OPEN,
        convolve(shape="file", kernel_file=gimp.folder / "kernel.txt", output="live-filter"),
        '(gimp-file-save RUN-NONINTERACTIVE image (path "live.xcf"))',
    )
    (gimp.folder / "kernel.txt").unlink()
    gimp.run('(define image (open "live.xcf"))', shown("out.tif"))
    assert_shows(gimp, "out.tif", oracle.blurred(pixels, kernel))


def test_bad_settings_pass_the_layer_through(gimp, pixels):
    gimp.run(
        OPEN,
        live(shape="matrix", kernel="1 2 3\n4 5"),
        live(shape="matrix", kernel=""),
        live(shape="dog", sigma=500),
        '(export image "out.tif")',
    )
    assert "row 2 has 2 values, row 1 has 3" in gimp.output
    assert_array_equal(gimp.read("out.tif"), pixels)


@pytest.mark.parametrize("fault", ["cuInit:1:100", "cuLaunchKernel:5:719"])
def test_does_without_the_gpu_that_it_was_told_to_use(gimp, pixels, emulator, fault):
    gimp.run(
        OPEN,
        live(shape="box", radius=1, device="cuda"),
        '(export image "out.tif")',
        env={**emulator, "EMULATOR_FAULT": fault},
    )
    assert gimp.output.count("in place of the GPU") == 1
    assert_shows(gimp, "out.tif", oracle.blurred(pixels, np.ones((3, 3))))
