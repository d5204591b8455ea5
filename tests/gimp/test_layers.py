"""Where the plug-in's result goes, and what it refuses."""

import numpy as np
import oracle
import pytest
from harness import Raw, convolve
from numpy.testing import assert_allclose, assert_array_equal

OPEN = '(define image (open "in.tif")) (define layer (top image))'
KERNEL = np.arange(1.0, 36).reshape(5, 7)
STORED = {"kernel": KERNEL, "space": "perceptual"}


@pytest.fixture
def pixels(gimp, rng):
    pixels = rng.random((160, 200, 3), np.float32)
    gimp.write("in.tif", pixels)
    return pixels


def expected(pixels):
    return oracle.filtered(pixels, KERNEL / KERNEL.sum())


def test_new_layers(gimp, pixels, rng):
    other = rng.random((30, 20, 3), np.float32)
    gimp.write("other.tif", other)
    said = gimp.run(
        OPEN,
        '(gimp-item-set-name layer "<b>a&b</b> %s") (gimp-item-set-lock-content layer TRUE)',
        '(define other (add-layer image "other.tif")) (gimp-item-set-name other "other")',
        "(gimp-layer-set-offsets other -7 150) (gimp-layer-set-opacity other 40)",
        '(define group (car (gimp-group-layer-new image "group")))',
        "(gimp-image-insert-layer image group 0 0) (gimp-image-reorder-item image other group 0)",
        f"(define results (car {convolve('layer other other', output='new-layer', **STORED)}))",
        '(say "top" (map name-of (layers image)))',
        '(say "group" (map name-of (vector->list (car (gimp-item-get-children group)))))',
        "(define new (vector-ref results 1))",
        '(say "place" (append (gimp-drawable-get-offsets new) (gimp-layer-get-opacity new)))',
        '(export-drawable layer "old.tif") (export-drawable (vector-ref results 0) "new.tif")',
        '(gimp-layer-set-opacity new 100) (export-drawable new "new-other.tif")',
    )
    assert said["top"] == "(group <b>a&b</b> %s (Convolve) <b>a&b</b> %s)"
    assert said["group"] == "(other (Convolve) other)"
    assert said["place"] == "(-7 150 40.0)"
    assert_array_equal(gimp.read("old.tif")[..., :3], pixels)
    assert_allclose(gimp.read("new.tif")[..., :3], expected(pixels), atol=1e-5)
    assert_allclose(
        gimp.read("new-other.tif")[..., :3], expected(gimp.read("other.tif")), atol=1e-5
    )


@pytest.mark.parametrize("output", ["replace", "new-layer"])
def test_feathered_selection_on_an_offset_layer(gimp, pixels, output):
    gimp.run(
        OPEN,
        "(gimp-image-convert-precision image PRECISION-FLOAT-LINEAR)",
        '(export-drawable layer "before.tif") (gimp-layer-set-offsets layer 20 10)',
        "(gimp-image-select-ellipse image CHANNEL-OP-REPLACE 60 50 90 70)",
        "(gimp-selection-feather image 12)",
        '(export-drawable (car (gimp-image-get-selection image)) "mask.tif")',
        convolve(kernel=KERNEL, output=output),
        '(export-drawable (top image) "out.tif")',
    )
    before, mask = (
        gimp.read("before.tif")[..., :3],
        np.roll(gimp.read("mask.tif")[..., :1], (-10, -20), (0, 1)),
    )
    assert ((mask > 0.1) & (mask < 0.9)).sum() > 500
    assert_allclose(
        gimp.read("out.tif")[..., :3], before + mask * (expected(before) - before), atol=2e-5
    )


@pytest.mark.parametrize("space", ["linear", "perceptual"])
def test_masks_and_channels_are_filtered_as_stored(gimp, pixels, space):
    said = gimp.run(
        OPEN,
        "(gimp-image-convert-precision image PRECISION-FLOAT-LINEAR)",
        "(define mask (car (gimp-layer-create-mask layer ADD-MASK-COPY)))",
        "(gimp-layer-add-mask layer mask) (gimp-image-select-item image CHANNEL-OP-REPLACE mask)",
        "(define channel (car (gimp-selection-save image))) (gimp-selection-none image)",
        '(export-drawable mask "before.tif")',
        convolve("mask channel", kernel=KERNEL, space=space, output="new-layer"),
        '(export-drawable mask "mask.tif") (export-drawable channel "channel.tif")',
        '(say "layers" (length (layers image)))',
    )
    assert said["layers"] == "1"
    for name in ("mask.tif", "channel.tif"):
        assert_allclose(
            gimp.read(name)[..., :3], expected(gimp.read("before.tif")[..., :3]), atol=1e-5
        )


def test_locked_alpha_and_floating_selections(gimp, rng):
    pixels = rng.random((40, 50, 4), np.float32) * 0.9 + 0.1
    gimp.write("in.tif", pixels)
    said = gimp.run(
        OPEN,
        "(gimp-layer-set-lock-alpha layer TRUE)",
        convolve(output="new-layer", **STORED),
        '(export-drawable (top image) "locked.tif") (gimp-edit-copy (vector layer))',
        "(define floating (vector-ref (car (gimp-edit-paste (top image) FALSE)) 0))",
        convolve("floating", output="new-layer", **STORED),
        '(gimp-floating-sel-to-layer floating) (export-drawable floating "floating.tif")',
        '(say "layers" (length (layers image)))',
    )
    blurred = oracle.blurred(pixels, KERNEL, np.positive, np.positive)
    assert said["layers"] == "3"
    for name in ("locked.tif", "floating.tif"):  # GIMP locks the alpha of what is pasted.
        assert_allclose(gimp.read(name), np.dstack([blurred[..., :3], pixels[..., 3]]), atol=1e-5)


def test_refusals_name_the_cause_and_change_nothing(gimp, pixels):
    (gimp.folder / "wide.txt").write_text("1 2\n3 4", "utf-16")
    locked = '(let ((copy (car (gimp-layer-copy layer)))) (gimp-image-insert-layer image copy 0 1) (gimp-item-set-name copy "Kept") (gimp-item-set-lock-content copy TRUE) copy)'  # noqa: E501
    cases = {
        "row 2 has 2 values, row 1 has 3": convolve(shape="matrix", kernel="1 2 3\n4 5"),
        'row 2, value 1: "x"': convolve(shape="matrix", kernel="1 2\nx 4", output="new-layer"),
        "empty": convolve(shape="matrix", kernel=""),
        "kernel-y": convolve(shape="separable", kernel_y="1 2\n3 4"),
        "save it as UTF-8": convolve(shape="file", kernel_file=gimp.folder / "wide.txt"),
        "missing.txt": convolve(shape="file", kernel_file=gimp.folder / "missing.txt"),
        "not a regular file": convolve(shape="file", kernel_file="/dev/zero"),
        "No kernel file": convolve(shape="file"),
        "No kernel layer": convolve(shape="layer"),
        "all black": convolve(shape="layer", kernel_layer=Raw("loose")),
        "the limit is 4095": convolve(shape="dog", sigma=400),
        '"Box" is a layer group': convolve("layer group"),
        '"Kept" are locked': convolve("layer locked"),
        '"Loose" has not been added': convolve("loose"),
        "No layer is selected": convolve(""),
        "indexed colors": f'(let ((image (open "small.tif"))) (gimp-image-convert-indexed image 0 0 4 FALSE FALSE "") {convolve()})',  # noqa: E501
        "selection lies outside": f"(gimp-layer-set-offsets layer 100 0) (gimp-image-select-rectangle image 0 0 0 9 9) {convolve('layer')}",  # noqa: E501
    }
    gimp.write("small.tif", np.zeros((4, 4, 3), np.uint8))
    said = gimp.run(
        OPEN,
        f"(define locked {locked})",
        '(define loose (car (gimp-layer-new image "Loose" 5 5 RGBA-IMAGE 100 LAYER-MODE-NORMAL)))',
        '(define group (car (gimp-group-layer-new image "Box")))',
        "(gimp-image-insert-layer image group 0 2)",
        *(f"(say-error {i} (lambda () {call}))" for i, call in enumerate(cases.values())),
        '(say "layers" (length (layers image))) (export-drawable layer "out.tif")',
    )
    for i, cause in enumerate(cases):
        assert cause in said[str(i)]
    assert said["layers"] == "3"
    assert_array_equal(gimp.read("out.tif")[..., :3], pixels)


def test_without_a_driver(gimp, pixels, has_gpu):
    if has_gpu:
        pytest.skip("there is a GPU")
    said = gimp.run(
        OPEN,
        f'(say-error "cuda" (lambda () {convolve(device="cuda", output="new-layer")}))',
        "(display (car (plug-in-acuity-devices #:run-mode RUN-NONINTERACTIVE)))",
        convolve(device="auto", **STORED),
        '(say "layers" (length (layers image))) (export image "out.tif")',
    )
    assert "CUDA" in said["cuda"] and said["layers"] == "1"
    assert "GPU: " in gimp.output and "CPU: " in gimp.output
    assert_allclose(gimp.read("out.tif"), expected(pixels), atol=1e-5)


@pytest.mark.parametrize("fault", ["none:1:0", "cuMemAlloc_v2:1:2", "cuLaunchKernel:6:719"])
def test_a_failing_gpu_gives_the_result_and_one_message(gimp, rng, emulator, fault):
    pixels = rng.random((20, 2000, 3), np.float32)
    gimp.write("in.tif", pixels)
    gimp.run(
        OPEN,
        '(define other (add-layer image "in.tif"))',
        convolve("layer other", device="cuda", **STORED),
        '(export-drawable layer "a.tif") (export-drawable other "b.tif")',
        env={**emulator, "EMULATOR_FAULT": fault},
    )
    assert gimp.output.count("in place of the GPU") == (not fault.startswith("none"))
    for name in ("a.tif", "b.tif"):
        assert_allclose(gimp.read(name)[..., :3], expected(pixels), atol=1e-5)
