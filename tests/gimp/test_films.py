"""A batch of renders: an animation is steadied, and light passes are denoised."""

import exr
import numpy as np
import renders
from harness import TOP, run_captured, with_build
from numpy.testing import assert_array_equal

STEP = 3, -2  # To the right and down, from frame to frame.


def batch(folder, *words):
    return run_captured(
        with_build(TOP / "plugin/batch/acuity-batch", "denoise-render", *words), cwd=folder
    )


def write_frame(path, number, rng):
    """Returns its truth. No guide shows the light's pattern, which moves with the texture."""
    y, x = np.indices(renders.SHAPE)
    u, v = x - number * STEP[0], y - number * STEP[1]
    albedo = np.dstack([0.5 + 0.3 * ((u // 7 + v // 5 + c) % 2) for c in range(3)])
    truth = albedo * (0.4 + 0.2 * np.sin(u / 4) * np.cos(v / 5))[..., None]
    color = np.dstack([truth * rng.gamma(8, 1 / 8, (*renders.SHAPE, 1)), np.ones(renders.SHAPE)])
    vector = np.broadcast_to([-STEP[0], STEP[1]] * 2, (*renders.SHAPE, 4))
    channels = {
        **exr.named("VL.Combined.", "RGBA", color.astype("f4")),
        **exr.named("VL.Denoising Albedo.", "RGB", albedo.astype("f4")),
        **exr.named("VL.Vector.", "XYZW", vector.astype("f4")),
    }
    exr.write(path, exr.Part(channels))
    return truth


def color_of(path):
    return exr.stacked(exr.load(path)[0], "VL.Combined.", "RGB")


def test_an_animation_is_steadied(tmp_path, rng):
    truths = {n: write_frame(tmp_path / f"f{n}.exr", n, rng) for n in range(7, 13)}
    (tmp_path / "f13.exr").write_bytes((tmp_path / "f12.exr").read_bytes()[:5000])
    whole = batch(tmp_path, "f#.exr", "-o", "steady")
    assert (
        whole.returncode == 1 and whole.stderr.count("exr: ") == 1 and "f13.exr: " in whole.stderr
    )
    assert (
        batch(tmp_path, "f#.exr", "--frames=9-10", "--frames-alone", "-o", "alone").returncode == 0
    )
    assert batch(tmp_path, "f10.exr", "-o", "one").returncode == 0

    steady, alone = (
        np.array([color_of(tmp_path / name / f"f{n}.exr") - truths[n] for n in (9, 10)])
        for name in ("steady", "alone")
    )
    assert steady.std() < 0.9 * alone.std()
    # Along the motion, as the eye follows it.
    changes = [(errors[1, :-2, 3:] - errors[0, 2:, :-3]).std() for errors in (steady, alone)]
    assert changes[0] < 0.5 * changes[1]
    assert_array_equal(color_of(tmp_path / "one/f10.exr"), color_of(tmp_path / "steady/f10.exr"))
    before, after = (exr.load(tmp_path / name)[0] for name in ("f9.exr", "steady/f9.exr"))
    exr.assert_same_bits(after, before, but="VL.Combined")


def test_light_passes(tmp_path, rng):
    channels, albedo = renders.view_layer(rng, "VL")
    # Blender divides the surfaces' colour out of its passes, but not out of a light group.
    truths = {
        "Combined_key": 0.3 * albedo,
        "Diffuse Direct": 0 * albedo + 0.7,
        "GlossInd": 0 * albedo + 0.2,
    }
    for name, truth in truths.items():
        noisy = truth * rng.gamma(8, 1 / 8, (*renders.SHAPE, 1))
        channels |= exr.named(f"VL.{name}.", "RGB", noisy.astype("f4"))
    channels |= exr.named("VL.denoised.", "RGB", albedo.astype("f4"))
    exr.write(tmp_path / "a.exr", exr.Part(channels))
    assert batch(tmp_path, "a.exr", "--light-passes", "-o", "out").returncode == 0

    before, after = (exr.load(tmp_path / name)[0] for name in ("a.exr", "out/a.exr"))
    exr.assert_same_bits(after, before, but=("VL.Combined", "VL.Diffuse Direct", "VL.GlossInd"))
    for name, truth in {**truths, "Combined": albedo}.items():
        # A pass without the surfaces' colour takes on some of the albedo's grain.
        most = 0.1 if name.startswith("Combined") else 0.17
        assert renders.noise_left(after, f"VL.{name}.", truth) < most, name
    refused = batch(tmp_path, "a.exr", "--light-passes", "-f", "png", "-o", "out")
    assert refused.returncode == 1 and "--light-passes needs EXR files" in refused.stderr
