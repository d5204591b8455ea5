"""Export Render Passes, judged by OpenEXR's C++ library."""

import exr
import numpy as np
import oracle
import pytest
import renders
from harness import live, with_build
from numpy.testing import assert_allclose, assert_array_equal

HELPERS = """
  (define (export-passes image name)
    (plug-in-acuity-export-passes #:run-mode RUN-NONINTERACTIVE #:image image #:file (path name)))
  (define (denoise layer)
    (vector-ref (car (plug-in-acuity-denoise-render #:run-mode RUN-NONINTERACTIVE #:image image
                                                    #:drawables (vector layer))) 0))"""
SMALL_FILES = 'trap "" XFSZ; ulimit -f 2048; exec "$@"'
REC_2020 = (0.708, 0.292, 0.17, 0.797, 0.131, 0.046, 0.3127, 0.329)


def test_the_way_back(gimp, rng):
    folder = gimp.folder
    (back, back_truth), (front, front_truth) = (
        renders.view_layer(rng, "BG"),
        renders.view_layer(rng, "FG", kind="f2"),
    )
    front["FG.Combined.A"][:, :2] = 0.3
    part = exr.Part(back | front, at=(-3, 5), **renders.ATTRIBUTES)
    exr.write(folder / "plain.exr", part, display=(2, 1, 50, 70), primaries=REC_2020)
    exr.recode(folder / "plain.exr", folder / "one.exr", 4, -16)
    exr.write(
        folder / "plain.exr",
        *(
            exr.Part(renders.view_layer(rng, "VL")[0], f"VL-{eye}", (x, 0), view=exr.text(eye))
            for eye, x in [("left", 0), ("right", 3)]
        ),
    )
    exr.recode(folder / "plain.exr", folder / "parts.exr", 2)
    fire, fire_truth = renders.fire(rng)
    exr.write(folder / "fire.exr", exr.Part(fire))
    said = gimp.run(
        HELPERS,
        '(gimp-file-save RUN-NONINTERACTIVE (open-passes "one.exr") (path "one.xcf"))',
        '(define image (open "one.xcf")) (export-passes image "one-same.exr")',
        '(define result (denoise (top image))) (denoise (layer-named image "FG.Combined"))',
        '(gimp-image-clean-all image) (export-passes image "clean.exr")',
        '(say "after" (append (gimp-image-is-dirty image) (gimp-item-get-visible result)))',
        '(gimp-item-set-visible (layer-named image "BG.Combined") TRUE)',
        '(gimp-layer-set-opacity result 50) (export-passes image "half.exr")',
        '(gimp-item-set-visible result FALSE) (export-passes image "unwanted.exr")',
        '(define image (open-passes "parts.exr")) (export-passes image "parts-same.exr")',
        '(define image (open-passes "fire.exr")) (export-passes image "fire-same.exr")',
        '(denoise (top image)) (export-passes image "fire-clean.exr")',
        '(gimp-drawable-edit-clear (top image)) (export-passes image "fire-out.exr")',
    )
    for name in ["one", "parts", "fire"]:
        source, result = folder / f"{name}.exr", folder / f"{name}-same.exr"
        assert exr.headers(result) == exr.headers(source), name
        for found, expected in zip(exr.load(result), exr.load(source), strict=True):
            exr.assert_same_bits(found, expected)

    assert exr.headers(folder / "clean.exr") == exr.headers(folder / "one.exr")
    (clean,), (half,), (unwanted,) = (
        exr.load(folder / f"{name}.exr") for name in ["clean", "half", "unwanted"]
    )
    exr.assert_same_bits(clean, back | front, but=("BG.Combined", "FG.Combined"))
    assert renders.noise_left(clean, "BG.Combined.", back_truth) < 0.1
    assert renders.noise_left(clean, "FG.Combined.", front_truth) < 0.1
    assert abs(clean["FG.Combined.A"][:, 0].mean() - 0.3) < 0.05
    mix = (exr.stacked(clean, "BG.Combined.") + exr.stacked(back, "BG.Combined.")) / 2
    assert_allclose(exr.stacked(half, "BG.Combined."), mix, rtol=1e-5)
    exr.assert_same_bits(unwanted, back | front, but="FG.Combined")
    assert said["after"] == "(0 1)"
    renders.assert_fire_is_denoised(*exr.load(folder / "fire-clean.exr"), fire, fire_truth)
    assert not exr.stacked(*exr.load(folder / "fire-out.exr"), "").any()


def test_edits_of_a_render(gimp, rng):
    folder = gimp.folder
    color, albedo, fog = rng.random((3, 40, 30, 3)).astype("f4")
    passes = {"C": color, "albedo": albedo, "fog": fog}
    parts = (exr.Part(exr.named("", "RGB", p), name, (10, 10)) for name, p in passes.items())
    exr.write(folder / "parts.exr", *parts, display=(10, 10, 30, 40))
    chroma = np.full((20, 15), 0.25, "f2")
    luma = exr.Part({"Y": color[..., 0].astype("f2"), "RY": chroma, "BY": -chroma}, "only")
    exr.write(folder / "chroma.exr", luma)
    gimp.run(
        HELPERS,
        '(define image (open-passes "parts.exr"))',
        '(gimp-image-remove-layer image (layer-named image "albedo"))',
        '(gimp-item-set-name (layer-named image "fog") "haze")',
        "(gimp-image-crop image 20 25 4 6)",
        live("append", kernel=np.eye(1), gain=2.0),
        "(gimp-image-select-rectangle image CHANNEL-OP-REPLACE 0 0 8 25)",
        "(gimp-layer-add-mask (top image)",
        "  (car (gimp-layer-create-mask (top image) ADD-MASK-SELECTION)))",
        '(export-passes image "edited.exr")',
        '(define image (open-passes "chroma.exr")) (gimp-image-crop image 7 9 0 0)',
        '(export-passes image "odd.exr") (open-passes "odd.exr")',
    )
    found = exr.headers(folder / "edited.exr")
    assert [header["name"][1] for header in found] == [b"C", b"haze"]
    assert found[0]["dataWindow"][1] == found[0]["displayWindow"][1] == exr.box(10, 10, 20, 25)
    first, second = exr.load(folder / "edited.exr")
    shown = np.dstack([2 * color, np.ones((40, 30))])[6:31, 4:24] * (np.arange(20) < 8)[:, None]
    assert_allclose(exr.stacked(first, ""), shown, rtol=1e-5)
    exr.assert_same_bits(second, exr.named("haze.", "RGB", fog[6:31, 4:24]))
    (odd,) = exr.load(folder / "odd.exr")
    assert_array_equal(odd["RY"], np.full((9, 7), 0.25))


def test_other_images_and_failures(gimp, rng):
    folder = gimp.folder
    below, above = rng.integers(0, 256, (2, 12, 16, 3), np.uint8)
    gimp.write("below.tif", below)
    gimp.write("normal.tif", above[:5, :6])
    gimp.write("grey.tif", below[..., :2])
    (folder / "old.exr").write_text("Kept")
    gimp.write("large.tif", rng.random((700, 700, 3), "f4"))
    # As a disk that is full after 2 MiB.
    gimp.launch = lambda *words: with_build("bash", "-c", SMALL_FILES, "-", *words)
    said = gimp.run(
        HELPERS,
        '(say-error "full" (lambda () (export-passes (open "large.tif") "old.exr")))',
        '(export-passes (open "grey.tif") "grey.exr")',
        '(define image (open "below.tif")) (gimp-item-set-name (top image) "below")',
        '(gimp-item-set-name (add-layer image "normal.tif") "normal")',
        '(gimp-layer-set-offsets (top image) 2 3) (export-passes image "two.exr")',
        '(say-error "folder" (lambda () (export-passes image "nowhere/a.exr")))',
        "(gimp-item-set-name (top image) (make-string 300 #\\n))",
        '(say-error "name" (lambda () (export-passes image "old.exr")))',
    )
    (grey,), (two,) = exr.load(folder / "grey.exr"), exr.load(folder / "two.exr")
    alpha = below[..., 1] / 255
    assert sorted(grey) == ["A", "Y"]
    assert_allclose(grey["A"], alpha, atol=1e-6)
    assert_allclose(grey["Y"], oracle.decode(below[..., 0] / 255) * alpha, atol=1e-4)
    shown = oracle.decode(below / 255)
    assert_allclose(exr.stacked(two, "below.", "RGB"), shown, atol=1e-4)
    shown[3:8, 2:8] = oracle.decode(above[:5, :6] / 255)
    assert_allclose(exr.stacked(two, "", "RGB"), shown, atol=1e-4)
    assert_allclose(exr.stacked(two, "normal.", "RGB")[3:8, 2:8], above[:5, :6] / 255, atol=1e-6)
    assert "chromaticities" not in exr.headers(folder / "two.exr")[0]
    assert "nowhere/a.exr" in said["folder"] and "No such file" in said["folder"]
    assert "old.exr" in said["name"] and "too long" in said["name"]
    assert "old.exr" in said["full"] and "File too large" in said["full"]
    assert (folder / "old.exr").read_text() == "Kept" and not list(folder.glob(".acuity*"))


@pytest.mark.parametrize("channels", ["Y", "RGB"])
def test_encoded_floats_above_white(gimp, rng, channels):
    tones = rng.uniform(0, 20, (12, 16, len(channels))).astype("f4")
    gimp.write("in.tif", tones)
    gimp.run(HELPERS, '(export-passes (open "in.tif") "out.exr")')
    (light,) = exr.load(gimp.folder / "out.exr")
    assert_allclose(exr.stacked(light, "", channels), oracle.decode(tones), rtol=2e-6)
