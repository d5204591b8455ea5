"""A batch gives back the same EXR file, filtered."""

import exr
import numpy as np
import renders
from harness import TOP, run_captured, with_build
from numpy.testing import assert_allclose

SHIFT = "convolve", "--kernel=0 0 1", "--border=wrap"


def run_batch(folder, *words):
    command = with_build(TOP / "plugin/batch/acuity-batch", *words, "in", "-o", "out")
    done = run_captured(command, cwd=folder)
    assert done.returncode == 0, done.stderr
    for file in (folder / "in").glob("*.exr"):
        if file.stem != "upwards":
            assert exr.headers(folder / "out" / file.name) == exr.headers(file), file.name


def loader(folder):
    """Gives a file's parts, before and after."""
    return lambda name, level=0: (
        exr.load(folder / side / f"{name}.exr", level) for side in ("in", "out")
    )


def test_each_view_layer_is_denoised_and_all_else_kept(tmp_path, rng):
    folder, load = tmp_path / "in", loader(tmp_path)
    folder.mkdir()
    (back, back_truth), (front, front_truth) = (renders.view_layer(rng, n) for n in ("BG", "FG"))
    others = {
        "id": rng.integers(0, 1 << 32, renders.SHAPE).astype("u4"),
        **exr.named("Composite.Combined.", "RGB", rng.random((*renders.SHAPE, 3)).astype("f2")),
    }
    part = exr.Part(back | front | others, at=(-3, 5), **renders.ATTRIBUTES)
    exr.write(tmp_path / "plain.exr", part, display=(2, 1, 50, 70))
    exr.recode(tmp_path / "plain.exr", folder / "layers.exr", 4)

    eyes = {eye: renders.view_layer(rng, "VL", kind="f2") for eye in ("left", "right")}
    exr.write(
        tmp_path / "plain.exr",
        exr.Part({"A": front["FG.Vector.Y"], "Z": front["FG.Vector.Z"]}, "d", kind="deepscanline"),
        *(exr.Part(eyes[eye][0], f"VL-{eye}", view=exr.text(eye)) for eye in eyes),
    )
    exr.recode(tmp_path / "plain.exr", folder / "eyes.exr", 3)

    twins = {name.replace("Combined", "Noisy Image"): back[name] for name in back}
    twins |= exr.named("BG.Combined.", "RGB", (1.1 * back_truth).astype("f4"))
    exr.write(folder / "twins.exr", exr.Part(twins))
    fire, fire_truth = renders.fire(rng)
    exr.write(folder / "fire.exr", exr.Part(fire))
    run_batch(tmp_path, "denoise-render")

    (before,), (after,) = load("layers")
    exr.assert_same_bits(after, before, but=("BG.Combined", "FG.Combined"))
    assert renders.noise_left(after, "BG.Combined.", back_truth) < 0.1
    assert renders.noise_left(after, "FG.Combined.", front_truth) < 0.1
    before, after = load("eyes")
    for old, new in zip(before, after, strict=True):
        exr.assert_same_bits(new, old, but="VL.Combined")
    for new, (_, truth) in zip(after[1:], eyes.values(), strict=True):
        assert renders.noise_left(new, "VL.Combined.", truth) < 0.1
    # The result is half the pilot, and goes where viewers look for it.
    (before,), (after,) = load("twins")
    exr.assert_same_bits(after, before, but="BG.Combined")
    assert abs(np.mean(exr.stacked(after, "BG.Combined.", "RGB") / back_truth) - 1.05) < 0.02
    _, (after,) = load("fire")
    renders.assert_fire_is_denoised(after, fire, fire_truth)


def test_every_compression_and_layout(tmp_path, rng):
    folder, load = tmp_path / "in", loader(tmp_path)
    folder.mkdir()
    # Past one band, and with a last chunk of one row.
    smooth = 1 + np.cumsum(rng.random((289, 45, 4)), axis=1) / 300
    channels = {
        **exr.named("", "RGB", smooth.astype("f2")),
        "Z": smooth[..., 3].astype("f4"),
        "id": rng.integers(0, 1 << 32, smooth.shape[:2]).astype("u4"),
    }
    part = exr.Part(channels, at=(-3, 5), dwaCompressionLevel=exr.number(5))
    exr.write(tmp_path / "plain.exr", part)
    cases = {f"c{code}t{tile}": (code, tile) for code in range(10) for tile in (0, 32)}
    for name, case in {**cases, "mipmap": (3, -16)}.items():
        exr.recode(tmp_path / "plain.exr", folder / f"{name}.exr", *case)
    for name, kind in {"b44-floats": "f4", "b44-halves": "f2"}.items():
        exr.write(tmp_path / "plain.exr", exr.Part(exr.named("", "RGB", smooth.astype(kind))))
        exr.recode(tmp_path / "plain.exr", folder / f"{name}.exr", 6)
    exr.write(tmp_path / "plain.exr", exr.Part(channels, lineOrder=exr.UPWARDS))
    exr.recode(tmp_path / "plain.exr", folder / "upwards.exr", 3)
    small = exr.Part(exr.named("", "RGB", smooth[:9, :7].astype("f4")), "C", at=(4, 2))
    wide = exr.Part(exr.named("", "RGB", smooth.astype("f2")), "diffuse")
    exr.write(tmp_path / "plain.exr", small, wide)
    exr.recode(tmp_path / "plain.exr", folder / "parts.exr", 8)
    chroma = np.full((10, 15), 0.25, "f2")
    luma = {"Y": smooth[:20, :30, 0].astype("f2"), "RY": chroma, "BY": -chroma, "Z": 3 * chroma}
    exr.write(folder / "chroma.exr", exr.Part(luma))
    # Too small for the tables that some compressions write.
    speck = exr.named("", "RGB", rng.uniform(1, 9, (1, 3, 3)).astype("f2"))
    exr.write(
        tmp_path / "plain.exr", exr.Part(speck | {"Z": rng.normal(0, 9, (1, 3)).astype("f4")})
    )
    for code in range(10):
        exr.recode(tmp_path / "plain.exr", folder / f"speck{code}.exr", code)
    fire, _ = renders.fire(rng)
    exr.write(folder / "fire.exr", exr.Part(fire))
    run_batch(tmp_path, *SHIFT)

    def check(name, moved="RGB", rtol=0):
        (before, *rest), (after, *same) = load(name)
        exr.assert_same_bits(after, before, but=tuple(moved))
        for channel in moved:
            expected = np.roll(before[channel], 1, 1).astype(float)
            assert_allclose(after[channel], expected, rtol=rtol, err_msg=name)
        for old, new in zip(rest, same, strict=True):
            exr.assert_same_bits(new, old)

    for name, (code, _) in cases.items():
        check(name, rtol=0.04 * (code > 5))
    for code in range(10):
        check(f"speck{code}", rtol=0.04 * (code > 5))
    for name in ["mipmap", "b44-floats", "upwards"]:
        check(name)
    check("b44-halves", rtol=0.04)
    check("parts", rtol=0.04)
    check("chroma", ["Y", "RY", "BY"], rtol=1e-3)
    check("fire", "RGBA")
    for level in range(8, 0, -1):
        (before,), (after,) = load("mipmap", level)
        exr.assert_same_bits(after, before, but=("R", "G", "B"))
    _, (full,) = load("mipmap")
    means = full["G"][:20, :20].reshape(10, 2, 10, 2).mean((1, 3), float)
    assert_allclose(after["G"][:10, :10], means, rtol=1e-3)


def test_glow_beside_an_opaque_edge_is_sharpened_as_light(tmp_path, rng):
    channels, _ = renders.fire(rng)
    (tmp_path / "in").mkdir()
    exr.write(tmp_path / "in/fire.exr", exr.Part(channels))
    run_batch(tmp_path, "convolve", "--kernel=-1 3 -1", "--border=wrap")
    (before,), (after,) = loader(tmp_path)("fire")
    light = exr.stacked(before, "", "RGB")
    sharp = 3 * light - np.roll(light, 1, 1) - np.roll(light, -1, 1)
    glow = (before["A"] == 0) & light.any(axis=2)
    assert_allclose(exr.stacked(after, "", "RGB")[glow], sharp[glow], atol=1e-4)
    assert (after["A"] == before["A"]).all()
