"""The modes of Stack Layers that hold layers against a reference, on made scenes."""

import numpy as np
import stack_oracle as oracle
import tifffile
from harness import Raw
from oracle import decode, psnr
from scipy import ndimage
from stack_oracle import as_bytes, as_words, keep, local_error, open_series, stack
from test_batch import run_batch


def colors(gimp, name):
    return gimp.read(f"{name}.tif")[..., :3]


def cut_short(frame, columns):
    """Transparent on the right, as aligning leaves a frame."""
    alpha = np.ones_like(frame[..., :1])
    alpha[:, -columns:] = 0
    return np.dstack([frame, alpha])


def fused(frames):
    weights = oracle.exposure_weights(frames)
    return oracle.fuse(frames, weights, np.ones_like(weights[0]), levels=9).clip(0, 1)


def test_a_burst_gains_8_db_and_is_nowhere_worse(gimp, rng, device):
    truth, frames, still = oracle.lively_burst(rng, 300, 220)
    frames[3] = oracle.expose(decode(frames[3].clip(0, 1)), -0.3)
    said = gimp.run(
        *open_series(gimp, [as_bytes(frame) for frame in frames]),
        f'(define new {stack(device=device)}) (export-drawable new "out.tif")',
        '(say "name" (name-of new))',
    )
    result = colors(gimp, "out")
    assert said["name"] == "Burst merge of 8 layers"
    assert psnr(result[still], truth[still]) > psnr(frames[0][still], truth[still]) + 8
    assert (local_error(result, truth, 24) < 1.06 * local_error(frames[0], truth, 24)).all()


def test_which_layer_is_the_reference(gimp, rng):
    """The one that is named; else the one that aligning left whole; else the lowest."""
    ground = oracle.texture(rng, 160, 70)
    frames = [oracle.with_thing(ground, np.ones((20, 20, 3)), 10 + 40 * i, 20) for i in range(3)]
    aligned = [cut_short(frames[0], 3), frames[1], np.dstack([frames[2], np.ones((70, 160))])]
    both = "(vector (cadr (layers image)) (caddr (layers image)))"
    said = gimp.run(
        *open_series(gimp, [as_words(frame) for frame in frames]),
        keep("0"),
        keep("2", reference=Raw("(top image)")),
        f'(say-error "other" (lambda () {stack(both, reference=Raw("(top image)"))}))',
        "(define lowest (caddr (layers image)))",
        "(gimp-layer-add-mask lowest (car (gimp-layer-create-mask lowest ADD-MASK-WHITE)))",
        "(gimp-image-select-rectangle image CHANNEL-OP-REPLACE 5 15 30 30)",
        "(gimp-drawable-edit-fill (car (gimp-layer-get-mask lowest)) FILL-FOREGROUND)",
        keep("masked", reference=Raw("lowest")),
        *open_series(gimp, [as_words(frame) for frame in aligned], "aligned"),
        keep("1"),
    )
    for name, expected in [*enumerate(frames), ("masked", ground)]:
        assert np.abs(colors(gimp, name) - expected).max() < 1 / 255, name
    assert "frame2.tif" in said["other"] and "not one of the layers" in said["other"]


def test_a_bracket_has_no_ghosts_and_no_seams(gimp, rng, device):
    light, frames = oracle.lively_bracket(rng, 320, 240)
    noisy = [frame + rng.normal(0, 0.004, frame.shape) for frame in frames]
    cut = [noisy[0], cut_short(noisy[1], 15), cut_short(noisy[2], 40)]
    gimp.run(
        *open_series(gimp, [as_bytes(frame) for frame in cut]),
        keep("fused", mode="exposure", device=device),
        keep("ghosts", mode="exposure", deghost=False, device=device),
        *open_series(gimp, [as_bytes(noisy[i]) for i in (1, 2, 0)], "tripod"),
        keep("middle", mode="exposure", device=device),
    )
    expected = fused([oracle.expose(light, ev) for ev in (-2, 0, 2)])

    def worst(name):
        return 255 * np.abs(oracle.blur(colors(gimp, name) - expected, 1.5)).max()

    assert worst("fused") < 3 and worst("middle") < 3
    assert worst("ghosts") > 30


def test_where_a_layer_ends_the_nearest_exposure_stands_in(gimp, rng):
    """Not the reference, which is nearly black."""
    light, frames = oracle.lively_bracket(rng, 320, 240, stops=(-5, -1, 1))
    cut = [frames[0], cut_short(frames[1], 2), cut_short(frames[2], 160)]
    gimp.run(*open_series(gimp, [*map(as_bytes, cut)]), keep("out", mode="hdr"))
    ratios = (colors(gimp, "out") / light)[-30:, 170:270]
    assert ratios.std() < 0.015 * ratios.mean()


def test_a_radiance_map_is_the_scene_s_light(gimp, rng, device):
    light, frames = oracle.lively_bracket(rng, 320, 200, stops=(0, -2.4, 1.7))
    call = stack(mode="hdr", device=device)
    forms = [*open_series(gimp, [as_bytes(frame) for frame in frames]), "(define bytes image)"]
    for name, before in {
        "floats": "(gimp-image-convert-precision image PRECISION-FLOAT-LINEAR)",
        "bytes": "",
    }.items():
        forms += [
            f"(define image (car (gimp-image-duplicate bytes))) {before}",
            f'(export-drawable {call} "{name}.tif")',
            f'(say "{name}" (= (car (gimp-image-get-precision image)) PRECISION-FLOAT-LINEAR))',
        ]
    assert gimp.run(*forms) == {"floats": "#t", "bytes": "#t"}
    assert light.max() > 2
    for name in "floats", "bytes":
        errors = np.abs(colors(gimp, name) / light - 1)
        assert np.median(errors) < 0.01 and errors.max() < 0.05, name


def test_glints_grow_no_discs(gimp, rng, device):
    sharp, frames = oracle.glint_series(300, 220)
    noisy = [as_bytes(frame + rng.normal(0, 0.004, frame.shape)) for frame in frames]
    gimp.run(*open_series(gimp, noisy), keep("out", mode="focus", device=device))
    assert np.abs(oracle.blur(colors(gimp, "out") - sharp, 1.5)).max() < 4 / 255


def test_a_focus_series_with_faults(gimp, rng, device):
    """Each beside the merge of the same frames without it."""
    _, frames = oracle.focus_series(rng, 400, 160)
    frames = [0.7 * frame for frame in frames]
    stuck = [frame.copy() for frame in frames]
    for i, frame in enumerate(stuck):
        frame[30 + 2 * i : 160 : 90, 30 + 3 * i : 400 : 80] = 1
    thing = oracle.texture(rng, 50, 50)
    cases = {
        "plain": frames,
        "dark": [oracle.expose(decode(frames[0]), -1), *frames[1:]],
        "light": [*frames[:2], oracle.expose(decode(frames[2]), 1), *frames[3:]],
        "stuck": stuck,
        "moved": [oracle.with_thing(f, thing, 15 + 80 * i, 50) for i, f in enumerate(frames)],
    }
    forms = []
    for name, series in cases.items():
        forms += open_series(gimp, [as_words(frame) for frame in series], name)
        forms.append(keep(name, mode="focus", device=device))
    gimp.run(*forms)
    plain = colors(gimp, "plain")
    assert psnr(colors(gimp, "dark"), plain) > 45 and psnr(colors(gimp, "light"), plain) > 45
    assert (colors(gimp, "stuck") - plain).mean(axis=2).max() < 0.15
    expected = oracle.with_thing(plain, thing, 15, 50)
    # Where the thing hides the sharpest frame, the next best is all there is.
    assert np.abs(oracle.blur(colors(gimp, "moved") - expected, 3)).max() < 0.05


def test_stark_stripes_are_taken_for_no_fault(gimp, rng):
    """Defocus changes every tone of theirs, and a stop more clips the right half."""
    stripes = np.linspace(0.2, 0.7, 400) * (np.arange(400) // 28 % 2)
    light = (0.03 + stripes[:, None]) * (0.8 + 0.4 * oracle.texture(rng, 400, 80))
    *blurred, sharp = (oracle.blur(light, sigma) for sigma in (24, 16, 10, 5, 0))
    for stops in 0, 1:
        frames = [*(oracle.expose(each, 0) for each in blurred), oracle.expose(sharp, stops)]
        gimp.run(*open_series(gimp, [*map(as_bytes, frames)]), keep("out", mode="focus"))
        assert psnr(colors(gimp, "out"), oracle.expose(sharp, 0)) > 24, stops


def test_depth_map_and_layers_with_masks(gimp, rng, device):
    plane, frames = oracle.focus_series(rng, 400, 100)
    frames[1] = oracle.expose(decode(frames[1]), -1)
    said = gimp.run(
        *open_series(gimp, [as_bytes(frame) for frame in frames]),
        keep("depth", mode="focus", result="depth-map", device=device),
        keep("merge", mode="focus", raise_precision=False, device=device),
        f"(define group {stack(mode='focus', result='layers', device=device)})",
        "(define parts (reverse (vector->list (car (gimp-item-get-children group)))))",
        '(say "top" (= group (top image))) (say "names" (map name-of parts))',
        '(export-drawable (car parts) "lowest.tif")',
        '(export-drawable (car (gimp-layer-get-mask (list-ref parts 3))) "mask.tif")',
        '(gimp-item-set-visible (car parts) FALSE) (export-drawable group "group.tif")',
    )
    names = " ".join(f"frame{i}.tif (Focus merge)" for i in range(1, 5))
    assert said == {"top": "#t", "names": f"(Merged Background (Focus merge) {names})"}
    nearest = np.arange(400) // 80
    inner = ndimage.maximum_filter1d(nearest, 31) == ndimage.minimum_filter1d(nearest, 31)
    assert np.abs(gimp.read("depth.tif")[:, inner, 0] - nearest[inner] / 4).max() < 1 / 255
    assert (gimp.read("mask.tif")[:, inner, 0] == (nearest[inner] == 2)).all()
    assert (gimp.read("lowest.tif") == gimp.read("merge.tif")).all()
    assert gimp.read("group.tif")[..., 3].min() > 0.99
    assert psnr(colors(gimp, "group"), plane) > 32


def test_the_batch(gimp, tmp_path, rng):
    """A bracket is aligned to its middle exposure, wherever that is among the files."""
    light, frames = oracle.lively_bracket(rng, 320, 240)
    for name, frame in zip("bac", frames, strict=True):
        gimp.write(f"{name}.tif", as_bytes(frame))
    files = [str(gimp.folder / f"{name}.tif") for name in "abc"]
    run_batch(tmp_path, "stack", "--mode=hdr", "--align", *files, "-o", "light.tif")
    assert np.quantile(np.abs(tifffile.imread(tmp_path / "light.tif") / light - 1), 0.99) < 0.05
    run_batch(tmp_path, "stack", "--mode=focus", "--result=layers", *files, "-o", "layers.xcf")
    said = gimp.run(
        f'(define image (car (gimp-file-load RUN-NONINTERACTIVE "{tmp_path / "layers.xcf"}")))',
        '(say "parts" (vector-length (car (gimp-item-get-children (top image)))))',
    )
    assert said["parts"] == "4"
