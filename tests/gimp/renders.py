"""Small renders with a known truth, as a renderer's channels."""

import exr
import numpy as np

SHAPE = (48, 64)
ATTRIBUTES = {
    "pixelAspectRatio": exr.number(2),
    "Camera": exr.text("Caméra.001"),
    "an attribute with a name of over thirty-one bytes": exr.text(""),
    "manifest": ("studioType", b"\x01\x00\xff"),
    "wrapmodes": exr.texts("clamp", "", "black"),
}


def view_layer(rng, name, view="", kind="f4"):
    """Its channels, and its colour without noise. Only its own albedo explains its texture."""
    albedo = rng.uniform(0.2, 0.9, (*SHAPE, 3))
    color = np.dstack([albedo * rng.gamma(8, 1 / 8, (*SHAPE, 1)), np.ones(SHAPE)])
    vector = rng.normal(0, 9, (*SHAPE, 4)).astype("f4")
    vector[0, :2, 0] = np.nan, -np.inf
    channels = {
        **exr.named(f"{name}.Combined.{view}", "RGBA", color.astype(kind)),
        **exr.named(f"{name}.Denoising Albedo.{view}", "RGB", albedo.astype(kind)),
        **exr.named(f"{name}.CarColor.{view}", "RGB", rng.random((*SHAPE, 3)).astype("f2")),
        **exr.named(f"{name}.Vector.{view}", "XYZW", vector),
        f"{name}.Index.{view}X": rng.integers(0, 1 << 24, SHAPE).astype("u4"),
    }
    return channels, albedo


def noise_left(channels, prefix, truth):
    """It is 0.35 in `view_layer`."""
    return np.sqrt(np.mean((exr.stacked(channels, prefix, "RGB") / truth - 1) ** 2))


def fire(rng):
    """A flame with no alpha, in front of an opaque wall on the left and of nothing on the right."""
    y, x = np.indices(SHAPE)
    flame = np.clip(1 - np.hypot(x - 36, y - 24) / 20, 0, 1)[..., None] * [3, 1, 0.2]
    wall = (x < 24)[..., None] * np.ones(3)
    truth = flame + 0.5 * wall
    color = np.dstack([truth * rng.gamma(8, 1 / 8, (*SHAPE, 1)), wall[..., 0]])
    channels = exr.named("", "RGBA", color.astype("f4"))
    return channels | exr.named("albedo.", "RGB", (0.5 * wall).astype("f4")), truth


def assert_fire_is_denoised(found, noisy, truth):
    clear = noisy["A"] == 0
    clear[:, :27] = False  # Alpha is smoothed along the wall's edge.
    before, after = (exr.stacked(channels, "", "RGB") for channels in (noisy, found))
    assert (found["A"][clear] == 0).all() and (found["A"][:, :21] == 1).all()
    assert abs(after[clear].sum() / before[clear].sum() - 1) < 0.03
    assert np.mean((after - truth) ** 2) < 0.15 * np.mean((before - truth) ** 2)
