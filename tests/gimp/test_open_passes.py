"""Open Render Passes, on files that other code than ours has written."""

import exr
import numpy as np
from harness import scheme
from numpy.testing import assert_allclose, assert_array_equal

SHAPE = (21, 34)
LOSSY = {5: "pxr24", 6: "b44", 7: "b44a", 8: "dwaa", 9: "dwab"}


def look_at(name):
    """Opens the file, says its facts, and exports its layers as NAME-0.tif and so on."""
    return f"""
      (define image (open-passes "{name}.exr"))
      (say "{name}" (apply string-append (map (lambda (l) (string-append (name-of l) "|")) (layers image))))
      (say "{name}-place" (append (gimp-image-get-width image) (gimp-image-get-height image)
                                  (gimp-drawable-get-offsets (top image))))
      (do ((rest (layers image) (cdr rest)) (i 0 (+ i 1))) ((null? rest))
        (export-drawable (car rest) (string-append "{name}-" (number->string i) ".tif")))"""  # noqa: E501


def layers_of(gimp, said, name):
    return {n: gimp.read(f"{name}-{i}.tif") for i, n in enumerate(said[name].split("|")[:-1])}


def test_blender_passes_are_exact(gimp, rng):
    color = (rng.random((*SHAPE, 4)) * [900, 2, 1, 1]).astype("f2")
    normal = rng.uniform(-1, 1, (*SHAPE, 4)).astype("f4")
    crypto = normal.copy()
    normal[0, :3, 0] = np.nan, np.inf, -np.inf
    depth = (rng.random(SHAPE) * 1e10).astype("f4")
    index = rng.integers(0, 1 << 24, SHAPE).astype("u4")
    channels = {
        **exr.named("Composite.Combined.", "RGBA", color / 2),
        **exr.named("Étage.Combined.", "RGBA", color / 2),
        **exr.named("Étage.Noisy Image.", "RGBA", color),
        **exr.named("Étage.Denoising Normal.", "XYZ", normal),
        **exr.named("Étage.CryptoObject00.", "rgba", crypto),
        "Étage.Denoising Depth.Z": depth,
        "Étage.IndexOB.X": index,
        "odd\udcff": depth,
    }
    exr.write(gimp.folder / "a.exr", exr.Part(channels))
    # GIMP's exporter passes a color matrix, which spreads NaN over the channels.
    dump = (
        "from gi.repository import Gegl\n"
        "pixels = Gimp.get_images()[0].get_layer_by_name('Étage.Denoising Normal').get_buffer()\n"
        f"with open({str(gimp.folder / 'normal')!r}, 'wb') as file:\n"
        "    file.write(pixels.get(pixels.get_extent(), 1, None, Gegl.AbyssPolicy.NONE))"
    )
    said = gimp.run(
        look_at("a"),
        '(say "visible" (map (lambda (l) (car (gimp-item-get-visible l))) (layers image)))',
        '(say "selected" (name-of (vector-ref (car (gimp-image-get-selected-layers image)) 0)))',
        '(say "linear" (= (car (gimp-image-get-precision image)) PRECISION-FLOAT-LINEAR))',
        f"(python-fu-eval #:run-mode RUN-NONINTERACTIVE #:script {scheme(dump)})",
    )
    layers = layers_of(gimp, said, "a")
    assert next(iter(layers)) == said["selected"] == "Étage.Noisy Image"
    assert (said["visible"], said["linear"]) == ("(1 0 0 0 0 0 0 0 0)", "#t")
    noisy = layers["Étage.Noisy Image"]
    assert_array_equal(noisy[..., 3], color[..., 3])
    assert_allclose(noisy[..., :3] * noisy[..., 3:], color[..., :3].astype(float), rtol=3e-7)
    assert_array_equal(np.fromfile(gimp.folder / "normal", "f4"), normal[..., :3].ravel())
    assert_array_equal(layers["Étage.CryptoObject00"], crypto[..., :3])
    assert_array_equal(layers["Étage.CryptoObject00.a"][..., 0], crypto[..., 3])
    assert_array_equal(layers["Étage.Denoising Depth"], np.dstack([depth] * 3))
    assert_array_equal(layers["Étage.IndexOB"][..., 1], index)
    assert "odd\ufffd" in layers


def test_every_compression_in_lines_and_tiles(gimp, rng):
    smooth = np.cumsum(rng.random((300, 45, 4)), axis=1) / 30
    channels = {
        **exr.named("", "RGB", smooth.astype("f2")),
        "Z": smooth[..., 3].astype("f4"),
        "id": (smooth[..., 3] * 99).astype("u4"),
    }
    part = exr.Part(channels, at=(-3, 5))
    exr.write(gimp.folder / "plain.exr", part)
    cases = {f"c{code}t{tile}": (code, tile) for code in range(10) for tile in (0, 32)}
    for name, case in cases.items():
        exr.recode(gimp.folder / "plain.exr", gimp.folder / f"{name}.exr", *case)
    said = gimp.run(*map(look_at, cases))
    for name, (code, _) in cases.items():
        expected = channels
        if code in LOSSY:
            exr.recode(gimp.folder / f"{name}.exr", gimp.folder / "back.exr", 0)
            expected = exr.read(gimp.folder / "back.exr", part)
        layers = layers_of(gimp, said, name)
        # The two libraries round DWA's cosine transform differently.
        rgb = np.dstack([expected[c] for c in "RGB"])
        assert_allclose(layers["RGB"], rgb, rtol=0.005 * (code >= 8), err_msg=name)
        assert_array_equal(layers["Z"][..., 0], expected["Z"], name)
        assert_array_equal(layers["id"][..., 0], expected["id"], name)


def test_b44_with_chunks_that_did_not_shrink(gimp, rng):
    floats = exr.named("", "RGB", rng.random((40, 9, 3)).astype("f4"))
    # The last chunk has one row, which B44 would make larger.
    halves = exr.named("", "RGB", rng.random((33, 9, 3)).astype("f2"))
    cases = {"f6": floats, "f7": floats, "h6": halves, "h7": halves}
    for name, channels in cases.items():
        exr.write(gimp.folder / "plain.exr", exr.Part(channels))
        exr.recode(gimp.folder / "plain.exr", gimp.folder / f"{name}.exr", int(name[1]))
    said = gimp.run(*map(look_at, cases))
    for name in cases:
        (expected,) = exr.load(gimp.folder / f"{name}.exr")
        assert_array_equal(layers_of(gimp, said, name)["RGB"], exr.stacked(expected, "", "RGB"))


def test_views_aovs_pixel_aspect_and_the_name(gimp, rng):
    left, right = rng.random((2, *SHAPE, 3)).astype("f4")
    views = {"left": left, "right": right}
    passes = ["VL.CarColor", "VL.Combined"]
    exr.write(
        gimp.folder / "parts.exr",
        *(
            exr.Part(exr.named(f"{name}.", "RGB", pixels), f"{name}-{view}", view=exr.text(view))
            for name in passes
            for view, pixels in views.items()
        ),
    )
    both = {"multiView": exr.texts(*views), "pixelAspectRatio": exr.number(2)}
    channels = {}
    for name in passes:
        channels |= exr.named(f"{name}.left.", "RGB", left)
        channels |= exr.named(f"{name}.right.", "RGB", right)
    exr.write(gimp.folder / "one.exr", exr.Part(channels, **both))
    bare = exr.named("", "RGB", left) | exr.named("right.", "RGB", right) | {"a.b": left[..., 0]}
    exr.write(gimp.folder / "bare.exr", exr.Part(bare, **both))
    (gimp.folder / "bare.xcf").write_text("Somebody's work")
    said = gimp.run(
        *map(look_at, ["parts", "one", "bare"]),
        '(say "aspect" (let ((r (gimp-image-get-resolution image))) (/ (cadr r) (car r))))',
        '(say "file" (car (gimp-image-get-file image)))',
        '(say "again" (car (gimp-image-get-file (open-passes "bare.exr"))))',
        '(say "free" (car (gimp-image-get-file (open-passes "parts.exr"))))',
    )
    for name in ["parts", "one"]:
        layers = layers_of(gimp, said, name)
        assert next(iter(layers)) == "left.VL.Combined" and len(layers) == 4
        assert_array_equal(layers["left.VL.Combined"], left)
        assert_array_equal(layers["right.VL.Combined"], right)
    assert said["bare"] == "left.RGB|right.RGB|a|"
    assert float(said["aspect"]) == 2
    names = [said[key].rpartition("/")[2] for key in ["file", "again", "free"]]
    assert names == ["bare-2.xcf", "bare-3.xcf", "parts-2.xcf"]


def test_parts_windows_and_other_layouts(gimp, rng):
    pixels = rng.uniform(0.1, 1, (20, 30, 3)).astype("f4")
    exr.write(
        gimp.folder / "parts.exr",
        exr.Part(exr.named("", "rgb", pixels[:5, :6]), "albedo", at=(40, 7)),
        exr.Part(exr.named("", "RGB", pixels), "C", at=(12, 9)),
        exr.Part(exr.named("VL.Normal.", "XYZ", pixels), "VL.Normal", at=(12, 9)),
        display=(10, 10, 64, 48),
    )
    old_pbrt = exr.named("", ["R", "G", "B", "Nsx", "Nsy", "Nsz"], np.dstack([pixels, -pixels]))
    exr.write(gimp.folder / "pbrt.exr", exr.Part(old_pbrt))
    luma = pixels[..., 0].astype("f2")
    red = np.tile(np.arange(15, dtype="f2") / 16, (10, 1))
    exr.write(gimp.folder / "yc.exr", exr.Part({"Y": luma, "RY": red, "BY": -red}))
    said = gimp.run(*map(look_at, ["parts", "pbrt", "yc"]))

    assert (said["parts"], said["parts-place"]) == ("C|albedo|VL.Normal|", "(64 48 2 -3)")
    layers = layers_of(gimp, said, "parts")
    assert_array_equal(layers["C"], np.pad(pixels, [(2, 0), (0, 4), (0, 0)]))
    assert_array_equal(layers["albedo"], np.pad(pixels[:5, :6], [(0, 17), (28, 0), (0, 0)]))
    assert_array_equal(layers_of(gimp, said, "pbrt")["Ns"], -pixels)
    rgb = layers_of(gimp, said, "yc")["RGB"]
    assert_allclose(rgb @ [0.2126, 0.7152, 0.0722], luma, rtol=2e-4)
    assert_allclose(rgb[..., 0], luma * (1 + np.minimum(np.arange(30), 28) / 32), rtol=1e-6)


def test_primaries_become_the_profile(gimp):
    rec_2020 = (0.708, 0.292, 0.17, 0.797, 0.131, 0.046, 0.3127, 0.329)
    pixels = np.full((*SHAPE, 3), [0.5, 0.25, 0.125], "f4")
    channels = exr.named("", "RGB", pixels)
    exr.write(gimp.folder / "a.exr", exr.Part(channels), primaries=rec_2020)
    exr.write(
        gimp.folder / "acescg.exr",
        exr.Part(channels, "Normal", colorInteropID=exr.text("data")),
        exr.Part(channels, "Combined", colorInteropID=exr.text("lin_ap1_scene")),
    )
    to_srgb = """
      (define plain (car (gimp-image-new-with-precision 34 21 RGB PRECISION-FLOAT-LINEAR)))
      (gimp-image-insert-layer plain (car (gimp-layer-new-from-drawable (top image) plain)) 0 0)"""
    gimp.run(
        '(define image (open-passes "a.exr")) (export image "own.tif")',
        f'{to_srgb} (export plain "srgb.tif")',
        f'(define image (open-passes "acescg.exr")) {to_srgb} (export plain "acescg.tif")',
    )
    assert_array_equal(gimp.read("own.tif"), pixels)
    # From the primaries, with Bradford's adaptation of the white.
    from_ap1 = [[1.7051, -0.6218, -0.0833], [-0.1303, 1.1408, -0.0105], [-0.024, -0.129, 1.153]]
    assert_allclose(gimp.read("acescg.tif"), pixels @ np.transpose(from_ap1), atol=1e-3)
    # ITU-R BT.2407, section 2.2.
    to_709 = [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]]
    assert_allclose(gimp.read("srgb.tif"), pixels @ np.transpose(to_709), atol=1e-3)


def test_bad_files_are_refused_with_the_cause(gimp, rng):
    folder, channels = gimp.folder, exr.named("", "RGB", rng.random((64, 64, 3)).astype("f2"))
    exr.write(folder / "good.exr", exr.Part(channels))
    exr.recode(folder / "good.exr", folder / "zip.exr", 3)
    whole = (folder / "zip.exr").read_bytes()
    for name, data in {
        "empty": b"",
        "text": b"P3 1 1 255 0 0 0",
        "header": whole[:90],
        "half": whole[: len(whole) // 2],
        "end": whole[:-1],
        "garbled": whole[:-900] + bytes(800) + whole[-100:],
    }.items():
        (folder / f"{name}.exr").write_bytes(data)
    exr.write(folder / "wide.exr", exr.Part(channels, claims=(70000, 64)))
    exr.write(folder / "vast.exr", exr.Part(channels, claims=(60000, 60000)))
    exr.write(folder / "far.exr", exr.Part(channels, at=(10**8, 0)))
    exr.write(folder / "many.exr", exr.Part({f"c{i}": channels["R"][:1] for i in range(1025)}))
    exr.write(folder / "deep.exr", exr.Part(channels, "d", kind="deepscanline"))
    exr.write(folder / "primaries.exr", exr.Part(channels), primaries=(0.3,) * 8)
    newer = {"HTJ2K256": 10, "HTJ2K32": 11, "ZSTD": 13, "200": 200}
    for name, code in list(newer.items()):
        second = exr.Part(channels, "b", compression=("compression", bytes([code])))
        exr.write(folder / f"{name}.exr", exr.Part(channels, "a"), second)
        if exr.can_recode(folder / "good.exr", code):
            del newer[name]
    causes = {
        **{name: f"Its compression, {name}, is newer" for name in newer},
        "missing": "No such file",
        **dict.fromkeys(["empty", "text"], "not an OpenEXR file"),
        **dict.fromkeys(["header", "half", "end", "garbled", "vast"], "cut short or damaged"),
        "wide": "70000 × 64 pixels, is over the limit of 65536",
        "far": "away from its frame",
        "many": "limit of 1024 passes",
        "deep": "deep data",
        "primaries": "no color space",
    }
    said = gimp.run(
        *(f'(say-error "{name}" (lambda () (open-passes "{name}.exr")))' for name in causes),
        '(say "images" (vector-length (car (gimp-get-images))))',
    )
    for name, cause in causes.items():
        assert cause in said[name] and f"{name}.exr" in said[name], name
    assert said["images"] == "0"
