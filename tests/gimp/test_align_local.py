"""Align Layers in real GIMP, where no matrix is enough, and at night."""

import numpy as np
import pytest
from oracle import decode
from scipy import ndimage
from skies import Sky, planet, turn
from test_align import QuietGimp, align, export, layer, layers, load, results, rms, say
from warps import Stage, centres, corner_error, expose, lens, moved, shift, shutter

SIZE = 400, 300
STILL = moved(0, 0)


@pytest.fixture
def gimp(tmp_path):
    return QuietGimp(tmp_path)


@pytest.fixture(scope="module")
def stage():
    return Stage(SIZE, (70, 90))


def export_all(count, prefix="out"):
    """Each layer but the first, cut to the canvas."""
    return "".join(
        f"(gimp-layer-resize-to-image-size {layer(i)}) {export(i, f'{prefix}{i}.tif')}"
        for i in range(1, count)
    )


def misses(gimp, name, expected, where):
    """In levels. Those pixels must be opaque."""
    out = gimp.read(name)
    assert (out[where, -1] == 1).all()
    return 255 * rms(out[where, :-1], np.atleast_3d(expected)[where] / 255)


def away_from_edges(part, border=25):
    inner = np.zeros_like(part)
    inner[border:-border, border:-border] = True
    return inner & part


def test_parallax_a_lens_and_a_shutter_are_taken_up(gimp, stage, device):
    bulge, wobble = lens(SIZE, 14, 9, 0.1), shutter(SIZE, 3, -2)
    cases = [
        (moved(2, 1), moved(11, 5), {}),
        (bulge, bulge, {}),
        (wobble, wobble, {}),
        (wobble, moved(-6, 3), {"ev": -4}),
        (moved(2, 1), moved(9, -4), {"blur": 2}),
    ]
    light = stage.light(STILL, STILL)
    frames = [expose(light), *(expose(stage.light(w, o), seed=1, **how) for w, o, how in cases)]
    gimp.run(
        load(gimp, frames),
        "(define original (car (gimp-image-duplicate image)))",
        align(device=device),
        export_all(len(frames)),
        "(define image original)",
        align(local="off"),
        export_all(len(frames), "off"),
    )
    near = stage.in_oval(*centres(SIZE))
    clear = away_from_edges(ndimage.binary_erosion(near, iterations=4))
    clear |= away_from_edges(~ndimage.binary_dilation(near, iterations=16))
    for i, (_, _, how) in enumerate(cases, 1):
        right = expose(light, noise=0, **how)
        # The noise alone is 2 levels.
        assert misses(gimp, f"out{i}.tif", right, clear) < 3, i
        assert misses(gimp, f"off{i}.tif", right, clear) > 3.5, i


def test_a_flat_scene_is_not_warped_nor_a_passing_subject_torn(gimp):
    stage = Stage(SIZE, (25, 45))
    wall = moved(3.3, 1.6)
    frames = [
        expose(stage.light(STILL, STILL)),
        expose(stage.light(wall, wall), ev=-2, seed=1),
        expose(stage.light(wall, wall), blur=3, seed=2),
        expose(stage.light(wall, moved(45, 5)), seed=3),
    ]
    gimp.run(
        load(gimp, frames),
        "(define original (car (gimp-image-duplicate image)))",
        "(define another (car (gimp-image-duplicate image)))",
        align(),
        export_all(4),
        f"(define image original) {align(local='off')} {export_all(4, 'off')}",
        f"(define image another) {align(layers(0, 3), local='on')} {export_all(4, 'on')}",
    )
    for i in 1, 2, 3:
        assert (gimp.read(f"out{i}.tif") == gimp.read(f"off{i}.tif")).all()
    right = expose(stage.light(STILL, moved(45 - 3.3, 5 - 1.6)), noise=0)
    subject = stage.in_oval(*moved(45 - 3.3, 5 - 1.6)(*centres(SIZE)))
    assert misses(gimp, "on3.tif", right, subject) < 4
    assert (gimp.read("on3.tif") != gimp.read("off3.tif")).any()


def test_a_crop_and_a_mask_follow_the_local_warp(gimp, stage):
    """The frame's sides wave, and both layers lie off the image's corner."""
    wobble = shutter(SIZE, 0, 0, 6)
    frames = [expose(stage.light(way, way), noise=0) for way in (STILL, wobble)]
    gimp.run(
        load(gimp, frames),
        f"(define own {layer(1)})",
        "(gimp-layer-add-mask own (car (gimp-layer-create-mask own ADD-MASK-COPY)))",
        "(gimp-image-resize image 450 330 37 21)",
        align(canvas="crop"),
        "(gimp-image-select-item image CHANNEL-OP-REPLACE (car (gimp-layer-get-mask own)))",
        f"(gimp-layer-remove-mask own MASK-DISCARD) {export(1)} {export(0, 'reference.tif')}",
        "(gimp-drawable-fill own FILL-TRANSPARENT) (gimp-drawable-edit-fill own FILL-WHITE)",
        export(1, "mask.tif"),
    )
    out, reference = gimp.read("out.tif"), gimp.read("reference.tif")
    assert out.shape[0] > SIZE[1] - 14 and out.shape[1] > SIZE[0] - 20
    assert (out[..., 3] == 1).all() and rms(out[..., :3], reference) < 3.5 / 255
    luminance = decode(reference) @ (0.2225, 0.7169, 0.0606)
    assert np.corrcoef(gimp.read("mask.tif")[..., 3].ravel(), luminance.ravel())[0, 1] > 0.98


@pytest.mark.parametrize("hot", [0, 150])
def test_thirty_stars_are_enough_whatever_the_hot_pixels(gimp, hot):
    sky = Sky(SIZE, 30, hot, seed=hot)
    truths = [turn(SIZE, 0, 0.3, 0.2), turn(SIZE, 0.8, 17.4, 12.7), turn(SIZE, 178, 3, 1)]
    clouds = Sky(SIZE, 0, hot, seed=hot).frame(seed=9)
    frames = [*(sky.frame(m, seed=i) for i, m in enumerate([None, *truths])), clouds]
    said = gimp.run(load(gimp, frames), say("r", align(layers(*range(5)), apply=False)))
    matrices, inliers = results(said["r"])
    for found, truth in zip(matrices[1:4], truths, strict=True):
        assert corner_error(found, truth, SIZE) < 0.1
    assert inliers[4] == 0


def test_a_small_planet_aligns(gimp):
    truths = [np.eye(3), shift(0.4, 0.3), shift(-57.4, 32.7)]
    frames = [planet(SIZE, radius, m, 60, i) for radius in (8, 35) for i, m in enumerate(truths)]
    calls = [say(f"r{i}", align(layers(i, i + 1, i + 2), apply=False)) for i in (0, 3)]
    for text in gimp.run(load(gimp, frames), *calls).values():
        for found, truth in zip(results(text)[0], truths, strict=True):
            assert corner_error(found, truth, SIZE) < 0.1


def test_the_ground_stays_under_a_turning_sky(gimp, device):
    sky = Sky(SIZE, 250, ground=True)

    def bulge(places):
        return places + 6e-7 * (places - (200, 150)) ** 3

    truths = [None, turn(SIZE, 0.3, 2, 1), turn(SIZE, 2, 14, 6)]
    frames = [sky.frame(m, 1, seed=i, lens=bulge) for i, m in enumerate(truths)]
    gimp.run(load(gimp, frames), align(device=device), export_all(3))
    right = sky.frame(noise=0, lens=bulge)
    open_sky = away_from_edges(~ndimage.binary_dilation(sky.is_ground, iterations=25))
    above = away_from_edges(~ndimage.binary_dilation(sky.is_ground, iterations=3))
    for name in "out1.tif", "out2.tif":
        assert misses(gimp, name, right, away_from_edges(sky.is_ground, 2)) < 1.2
        assert misses(gimp, name, right, open_sky) < 1.3
        # No second horizon or mast.
        assert gimp.read(name)[above, 0].min() > 22 / 255
