"""Denoise Render in real GIMP, on Blender's renders."""

import numpy as np
import oracle
import pytest
from harness import TOP, Raw, arguments
from numpy.testing import assert_array_equal

RENDERS = TOP / "tests/data/renders"
ALBEDO, NORMAL, DEPTH = (f"ViewLayer.Denoising {name}" for name in ("Albedo", "Normal", "Depth"))
# Collaborative, with a pilot, and adaptive.
TARGETS = {
    "room": (33.4, 34.0, 31.5),
    "bokeh": (27.7, 28.6, 21.3),
    "cutout": (37.1, 38.3, 34.7),
    "room128": (36.8, 37.2, 36.0),
}


@pytest.fixture
def gimp(gimp):
    for file in RENDERS.glob("*.exr"):
        (gimp.folder / file.name).symlink_to(file)
    return gimp


def call(drawables="noisy", **settings):
    return f"(plug-in-acuity-denoise-render #:run-mode RUN-NONINTERACTIVE #:image image #:drawables (vector {drawables}) {arguments(settings)})"  # noqa: E501


def denoise(name, **settings):
    return f'(export-drawable (vector-ref (car {call(**settings)}) 0) "{name}.tif")'


def start(scene):
    return f"""
      (export (open-passes "{scene.removesuffix("128")}_reference.exr") "reference.tif")
      (define image (open-passes "{scene}_noisy.exr")) (define noisy (top image))
      (export-drawable noisy "noisy.tif")"""


def premultiplied(gimp, name):
    pixels = gimp.read(f"{name}.tif")
    return pixels[..., :3] * pixels[..., 3:]


def psnr(gimp, name):
    return oracle.displayed_psnr(premultiplied(gimp, name), premultiplied(gimp, "reference"))


@pytest.mark.parametrize("scene", TARGETS)
def test_quality(gimp, device, scene):
    gimp.run(
        start(scene),
        denoise("default", device=device),
        denoise("collaborative", device=device, method="collaborative"),
        denoise("adaptive", device=device, method="adaptive"),
        denoise("unguided", device=device, find_guides=False),
        f'(define other (top (open-passes "{scene}_oidn.exr")))',
        denoise("piloted", device=device, pilot=Raw("other")),
        '(export-drawable other "peer.tif")',
    )
    peer = oracle.displayed_psnr(gimp.read("peer.tif"), premultiplied(gimp, "reference"))
    assert psnr(gimp, "default") > peer + 0.3
    for name, target in zip(["collaborative", "piloted", "adaptive"], TARGETS[scene], strict=True):
        assert psnr(gimp, name) >= target, name
    assert psnr(gimp, "unguided") > psnr(gimp, "noisy") + 3
    for name in ["default", "collaborative", "piloted", "adaptive", "unguided"]:
        change = premultiplied(gimp, name).mean() / premultiplied(gimp, "noisy").mean()
        assert change == pytest.approx(1, abs=0.01 if name == "default" else 0.02), name


def test_alpha_is_denoised(gimp):
    gimp.run(start("cutout"), denoise("out"))
    noisy, out, reference = (gimp.read(f"{n}.tif")[..., 3] for n in ("noisy", "out", "reference"))
    assert np.mean((out - reference) ** 2) < 0.65 * np.mean((noisy - reference) ** 2)
    assert (out[:15] == 0).all() and (out[190:200, 120:200] == 1).all()


def test_guides_from_8_bit_files(gimp):
    gimp.run(
        start("room128"),
        denoise("exact"),
        *(
            f'(export-drawable (layer-named image "{n}") "{n}.tif")'
            for n in (ALBEDO, NORMAL, DEPTH)
        ),
    )
    albedo, normal, depth = (gimp.read(f"{name}.tif") for name in (ALBEDO, NORMAL, DEPTH))
    files = {
        "shot_ALBEDO_0001.tif": oracle.encode(albedo),
        "shot_normal_0001.tif": normal / 2 + 0.5,
        "shot_depth_0001.tif": depth[..., 0] / depth.max(),
    }
    for name, values in files.items():
        gimp.write(name, np.round(values * 255).astype(np.uint8))
    own_images = {n.split("_")[1].lower(): Raw(f'(top (open "{n}"))') for n in files}
    gimp.run(
        start("room128"),
        *(
            f'(gimp-image-remove-layer image (layer-named image "{n}"))'
            for n in (ALBEDO, NORMAL, DEPTH)
        ),
        denoise("given", **own_images),
        *(f'(gimp-item-set-name (add-layer image "{name}") "{name}")' for name in files),
        denoise("found"),
    )
    assert psnr(gimp, "given") > psnr(gimp, "exact") - 0.4
    assert psnr(gimp, "found") > psnr(gimp, "exact") - 0.4


def test_new_layer_and_replacing_a_selection(gimp):
    said = gimp.run(
        start("cutout"),
        denoise("whole"),
        '(say "name" (name-of (top image)))',
        "(gimp-image-select-rectangle image CHANNEL-OP-REPLACE 101 77 150 90)",
        denoise("part", output="replace"),
        '(say "layers" (length (layers image)))',
    )
    assert (said["name"], said["layers"]) == ("ViewLayer.Combined (Denoise Render)", "5")
    expected = premultiplied(gimp, "noisy")
    expected[77:167, 101:251] = premultiplied(gimp, "whole")[77:167, 101:251]
    np.testing.assert_allclose(premultiplied(gimp, "part"), expected, rtol=1e-5, atol=1e-7)


def test_plain_layers(gimp, rng):
    ramp = np.linspace(60, 200, 90)[None, :, None] * np.ones((50, 1, 3))
    noisy = np.round(ramp + rng.normal(0, 8, ramp.shape)).astype(np.uint8)
    gimp.write("color.tif", noisy)
    gimp.write("grey.tif", noisy[..., 0].astype(np.uint16) * 257)
    gimp.run(
        *(
            f'(define image (open "{name}.tif")) {denoise(name + "-out", drawables="(top image)")}'
            for name in ("color", "grey")
        )
    )
    for name in ("color", "grey"):
        out = gimp.read(f"{name}-out.tif")
        assert (out * 255 - ramp[..., : out.shape[2]]).std() < 2.5


def test_a_guide_of_the_wrong_size_is_named(gimp):
    said = gimp.run(
        start("room"),
        f'(gimp-layer-resize (layer-named image "{NORMAL}") 300 240 0 0)',
        f'(say-error "found" (lambda () {call(output="replace")}))',
        '(define small (car (gimp-layer-new image "tiny" 8 8 RGB-IMAGE 100 LAYER-MODE-NORMAL)))',
        f'(say-error "given" (lambda () {call(albedo=Raw("small"), find_guides=False)}))',
        '(say "layers" (length (layers image))) (export-drawable noisy "after.tif")',
    )
    assert f'"{NORMAL}" is 300 × 240 pixels' in said["found"] and "320 × 240" in said["found"]
    assert '"tiny" is 8 × 8' in said["given"]
    assert said["layers"] == "4"
    assert_array_equal(gimp.read("after.tif"), gimp.read("noisy.tif"))
