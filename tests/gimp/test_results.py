"""The plug-in and the live filter give SciPy's results, on every kind of layer."""

import itertools

import numpy as np
import oracle
import pytest
from harness import Raw, convolve, live
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage

OPEN = '(define image (open "in.tif"))'
WAYS = pytest.mark.parametrize("call", [convolve, live])


def run_each(gimp, calls, before=""):
    """Each call on a fresh copy of in.tif."""
    gimp.run(*(f'{OPEN} {before} {call} (export image "{i}.tif")' for i, call in enumerate(calls)))
    assert "in place of the GPU" not in gimp.output
    return [gimp.read(f"{i}.tif") for i in range(len(calls))]


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_pixels_pass_unchanged(gimp, rng, channels):
    """With no filter, which proves the tests' own way in and out, and with a kernel of one cell."""
    pixels = rng.random((40, 50, channels), np.float32) * 8 - 4
    if channels % 2 == 0:
        pixels[..., -1] = 0.5
    gimp.write("in.tif", pixels)
    calls = ["", *(call(kernel=np.ones((1, 1)), space="perceptual") for call in (convolve, live))]
    for result, call in zip(run_each(gimp, calls), calls, strict=True):
        assert_array_equal(result, pixels, err_msg=call)


@WAYS
def test_borders_and_anchors(gimp, rng, device, call):
    pixels = rng.random((150, 1100, 3), np.float32)
    gimp.write("in.tif", pixels)
    kernels = [rng.normal(size=(4, 5)) / 4, rng.random((22, 27)) / 300]
    cases = list(itertools.product(kernels, oracle.MODES, [True, False]))
    common = {"normalize": False, "space": "perceptual", "device": device}
    calls = [call(kernel=k, border=border, flip=flip, **common) for k, border, flip in cases]
    for result, case in zip(run_each(gimp, calls), cases, strict=True):
        assert_allclose(result, oracle.filtered(pixels, *case), atol=1e-5, rtol=0)


@WAYS
def test_clean_mean_and_responses(gimp, rng, device, call):
    pixels = rng.random((40, 50, 1), np.float32)
    pixels[10:30, 10:30] = 0
    gimp.write("in.tif", pixels)
    kernel = rng.random((5, 6)) / 20
    ones = np.ones_like(pixels)
    s, u = oracle.filtered(pixels, kernel, "zero"), oracle.filtered(ones, kernel, "zero")
    mean = oracle.filtered(pixels, kernel**0, "zero") / oracle.filtered(ones, kernel**0, "zero")
    energy = oracle.filtered(pixels.astype(float) ** 2, kernel**0, "zero")
    cases = [
        ({"border": "clean"}, s * kernel.sum() / u),
        ({"border": "mean"}, s + (kernel.sum() - u) * mean),
        ({"border": "zero", "response": "hmax"}, s / np.sqrt(np.where(energy, energy, 1))),
        ({"border": "zero", "response": "absolute", "gain": -0.5, "offset": 0.25}, 0.25 - s / 2),
    ]
    common = {"kernel": kernel, "normalize": False, "space": "perceptual", "device": device}
    results = run_each(gimp, [call(**settings, **common) for settings, _ in cases])
    for result, (_, expected) in zip(results, cases, strict=True):
        assert_allclose(result, expected, atol=1e-5, rtol=0)


@WAYS
def test_shapes(gimp, rng, call):
    pixels = rng.random((40, 50), np.float32)
    gimp.write("in.tif", pixels)
    pixels = pixels.astype(float)
    cases = [
        ({"sigma": 2.5}, ndimage.gaussian_filter(pixels, 2.5, mode="nearest")),
        ({"shape": "box", "radius": 3}, ndimage.uniform_filter(pixels, 7, mode="nearest")),
        (
            {"shape": "motion", "radius": 3, "angle": 90},
            ndimage.uniform_filter1d(pixels, 7, 0, mode="nearest"),
        ),
        ({"shape": "sobel"}, ndimage.sobel(pixels, 1, mode="nearest")),
        ({"shape": "sobel", "angle": 90}, ndimage.sobel(pixels, 0, mode="nearest")),
        ({"shape": "laplacian"}, ndimage.laplace(pixels, mode="nearest")),
        (
            {"shape": "sharpen", "sigma": 1, "amount": 2},
            3 * pixels - 2 * ndimage.gaussian_filter(pixels, 1, mode="nearest"),
        ),
        (
            {"shape": "separable", "kernel_x": "1 3"},
            ndimage.convolve1d(pixels, [0.25, 0.75], 1, mode="nearest"),
        ),
        (
            {"shape": "separable", "kernel_y": "1;0;-1"},
            ndimage.convolve1d(pixels, [1, 0, -1], 0, mode="nearest"),
        ),
    ]
    results = run_each(gimp, [call(space="perceptual", **settings) for settings, _ in cases])
    for result, (_, expected) in zip(results, cases, strict=True):
        assert_allclose(result[..., 0], expected, atol=1e-5, rtol=0)


def test_file_and_layer_kernels(gimp, rng):
    pixels, spread = rng.random((40, 50, 3), np.float32), rng.random((6, 7), np.float32)
    gimp.write("in.tif", pixels)
    gimp.write("spread.tif", spread)
    file = gimp.folder / 'mein "Kern" é.csv'
    np.savetxt(file, spread, header="A measured spread", delimiter=",")
    calls = [
        convolve(shape="file", kernel_file=file, space="perceptual"),
        convolve(shape="layer", kernel_layer=Raw('(top (open "spread.tif"))'), space="perceptual"),
    ]
    for result in run_each(gimp, calls):
        assert_allclose(result, oracle.filtered(pixels, spread / spread.sum()), atol=1e-5, rtol=0)


@WAYS
def test_encoded_floats_above_white(gimp, rng, call):
    """As a float TIFF of measurements opens."""
    pixels = rng.uniform(0, 17, (30, 45, 3)).astype("f4")
    gimp.write("in.tif", pixels)
    (result,) = run_each(gimp, [call(kernel=np.ones((1, 3)))])
    light = ndimage.uniform_filter1d(oracle.decode(pixels.astype(float)), 3, axis=1)
    assert_allclose(result[:, 1:-1], oracle.encode(light)[:, 1:-1], rtol=2e-6)


@WAYS
@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_precisions(gimp, rng, device, call, channels):
    """Against the layer's own values, once it has that precision."""
    steps = {"U8": 1 / 255, "U16": 1 / 65535, "U32": 0, "HALF": 2**-10, "FLOAT": 0}
    names = [f"{depth}-{curve}" for depth in steps for curve in ("LINEAR", "NON-LINEAR")]
    pixels = rng.random((30, 45, channels), np.float32) * 0.9 + 0.1
    gimp.write("in.tif", pixels)
    kernel = rng.random((5, 5))
    gimp.run(
        *(
            f"""{OPEN}
            (if (not (= (car (gimp-image-get-precision image)) PRECISION-{name}))
                (gimp-image-convert-precision image PRECISION-{name}))
            (export image "before-{name}.tif") {call(kernel=kernel, device=device)}
            (export image "{name}.tif")"""
            for name in names
        )
    )
    for name in names:
        curves = () if "NON" in name else (np.positive, np.positive)
        expected = oracle.blurred(gimp.read(f"before-{name}.tif"), kernel, *curves)
        tolerance = steps[name.split("-")[0]] / 2 + 1e-5
        assert_allclose(gimp.read(f"{name}.tif"), expected, atol=tolerance, rtol=0, err_msg=name)


@WAYS
@pytest.mark.parametrize("gammas", [(1.75, 1.75, 1.75), (1.5, 2.0, 2.5)])
def test_color_profile(gimp, rng, device, call, gammas):
    codes = rng.integers(0, 256, (30, 45, 3), np.uint8)
    profile = oracle.icc_profile(gammas)
    gimp.write("in.tif", codes, extratags=[(34675, 7, len(profile), profile, True)])
    kernel, power = rng.random((3, 3)), np.array(gammas)
    (result,) = run_each(gimp, [call(kernel=kernel, device=device)])
    expected = oracle.blurred(codes / 255, kernel, lambda v: v**power, lambda v: v ** (1 / power))
    assert_allclose(result, expected, atol=0.52 / 255, rtol=0)


@WAYS
def test_sun_and_nan(gimp, rng, device, call):
    pixels = rng.random((200, 300, 3), np.float32) * 0.01 + 0.005
    pixels[20:60, 20:60] = 1e5
    pixels[150, 250, 1] = np.nan
    gimp.write("in.tif", pixels)
    kernel = rng.random((41, 41))
    (result,) = run_each(gimp, [call(kernel=kernel, space="perceptual", device=device)])
    assert_allclose(result, oracle.filtered(pixels, kernel / kernel.sum()), rtol=1e-5)


@WAYS
def test_one_pixel(gimp, device, call):
    gimp.write("in.tif", np.array([[[10, 120, 250, 128]]], np.uint8))
    borders = ["replicate", "clean", "mean", "mirror", "wrap"]
    calls = [call(shape="disc", radius=40, border=border, device=device) for border in borders]
    for result in run_each(gimp, calls):
        assert_allclose(result[0, 0] * 255, [10, 120, 250, 128])
