"""Stack Layers in real GIMP."""

import numpy as np
import pytest
import stack_oracle as oracle
from oracle import decode, encode, psnr
from stack_oracle import as_words, keep, open_series, stack


def clipped_mean(values, clip):
    distances = np.abs(values - np.median(values, axis=0))
    return np.mean(values, axis=0, where=distances <= clip * 1.4826 * np.median(distances, axis=0))


@pytest.mark.parametrize(
    ("dtype", "channels", "tolerance"), [(np.uint8, 3, 0.501 / 255), (np.uint16, 1, 2e-4)]
)
def test_statistics(gimp, rng, device, dtype, channels, tolerance):
    top = np.iinfo(dtype).max
    frames = rng.integers(0, top + 1, (6, 140, 300, channels), dtype)
    values = frames / top
    cases = {
        "mean": ({"mode": "mean"}, encode(decode(values).mean(axis=0))),
        "plain": ({"mode": "mean", "space": "perceptual"}, values.mean(axis=0)),
        "median": ({"mode": "median"}, encode(np.median(decode(values), axis=0))),
        "clipped": (
            {"mode": "clipped-mean", "clip": 2.0, "space": "perceptual"},
            clipped_mean(values, 2),
        ),
        "minimum": ({"mode": "minimum"}, values.min(axis=0)),
        "maximum": ({"mode": "maximum"}, values.max(axis=0)),
    }
    gimp.run(
        *open_series(gimp, frames),
        *(
            keep(name, device=device, raise_precision=False, **settings)
            for name, (settings, _) in cases.items()
        ),
    )
    for name, (_, expected) in cases.items():
        result = gimp.read(f"{name}.tif")
        assert (result[..., -1] == 1).all()
        # At 16 bits, a value may lie within a float's rounding of the clip.
        allowed = 3 if name == "clipped" else 0
        assert (np.abs(result[..., :-1] - expected) > tolerance).sum() <= allowed, name


def test_an_average_of_bytes_keeps_its_finer_tones(gimp, rng, device):
    """The layers cover a part of the canvas."""
    frames = rng.integers(0, 256, (4, 70, 150, 3), np.uint8)
    values = frames / 255
    grey = "(gimp-image-convert-grayscale image)"
    linear = "(gimp-image-convert-precision image PRECISION-U8-LINEAR)"
    cases = {
        "mean": ("", {"mode": "mean"}, "U16-NON-LINEAR"),
        "median": ("", {"mode": "median", "space": "perceptual"}, "U8-NON-LINEAR"),
        "clipped": ("", {"mode": "clipped-mean"}, "U16-NON-LINEAR"),
        "focus": ("", {"mode": "focus", "deghost": False}, "U16-NON-LINEAR"),
        "exposure": ("", {"mode": "exposure"}, "U16-NON-LINEAR"),
        "burst": ("", {}, "U16-NON-LINEAR"),
        "grey": (grey, {}, "U16-NON-LINEAR"),
        "linear": (linear, {}, "U16-LINEAR"),
        "maximum": ("", {"mode": "maximum"}, "U8-NON-LINEAR"),
        "kept": ("", {"raise_precision": False}, "U8-NON-LINEAR"),
    }
    forms = [*open_series(gimp, frames), "(gimp-image-resize image 170 80 13 6)"]
    forms.append("(define original image)")
    for name, (before, settings, precision) in cases.items():
        forms += [
            f"(define image (car (gimp-image-duplicate original))) {before}",
            keep(name, device=device, **settings),
            f'(say "{name}" (= (car (gimp-image-get-precision image)) PRECISION-{precision}))',
            f'(export-drawable (top image) "{name}-top.tif")',
        ]
    assert gimp.run(*forms) == dict.fromkeys(cases, "#t")
    expected = np.zeros((80, 170, 4))
    expected[6:76, 13:163] = np.dstack([encode(decode(values).mean(axis=0)), np.ones((70, 150))])
    assert np.abs(gimp.read("mean.tif") - expected).max() < 2e-4
    assert np.abs(gimp.read("mean-top.tif")[..., :3] - values[-1]).max() < 1e-9
    for name in "clipped", "focus", "exposure", "burst", "grey", "linear":
        assert len(np.unique(gimp.read(f"{name}.tif"))) > 2 * 256, name


def test_layers_count_as_they_show(gimp, rng):
    """Through their live filters, and the masks and live filters of the groups around them."""
    frames = rng.integers(0, 256, (5, 60, 90, 3), np.uint8)
    invert = '(gimp-drawable-append-new-filter {} "gegl:invert-gamma" "" LAYER-MODE-REPLACE 1.0)'
    images = "(vector-length (car (gimp-get-images)))"
    said = gimp.run(
        *open_series(gimp, frames),
        "(define all (list->vector (reverse (layers image)))) (define (at i) (vector-ref all i))",
        """(define (group . members)
             (let ((new (car (gimp-group-layer-new image "group"))))
               (gimp-image-insert-layer image new 0 0)
               (for-each (lambda (item) (gimp-image-reorder-item image item new 0)) members)
               new))
           (define (mask item x width)
             (gimp-image-select-rectangle image CHANNEL-OP-REPLACE x 0 width 60)
             (gimp-layer-add-mask item (car (gimp-layer-create-mask item ADD-MASK-SELECTION)))
             (gimp-selection-none image))""",
        "(define inner (group (at 2))) (define hidden (group (at 3)))",
        "(define outer (group (at 1) inner hidden)) (define unmasked (group (at 4)))",
        "(mask outer 10 60) (mask inner 30 60) (mask (at 2) 0 50) (mask unmasked 0 5)",
        "(gimp-layer-set-apply-mask unmasked FALSE) (gimp-item-set-visible hidden FALSE)",
        "(gimp-layer-set-opacity outer 30) (gimp-layer-set-mode inner LAYER-MODE-DIFFERENCE)",
        invert.format("(at 0)"),
        invert.format("inner"),
        f"(define before {images})",
        keep("groups", "(vector (at 0) outer unmasked)", mode="mean", space="perceptual"),
        "(gimp-item-set-visible outer FALSE)",
        keep("members", "(vector (at 1) (at 2))", mode="mean", space="perceptual"),
        f'(say "left" (- {images} before))',
        '(say "filters" (vector-length (car (gimp-drawable-get-filters (at 0)))))',
    )
    assert said == {"left": "0", "filters": "1"}
    values = frames / 255
    values[[0, 2]] = 1 - values[[0, 2]]
    weights = np.zeros((5, 60, 90, 1))
    weights[0] = weights[1, :, 10:70] = weights[2, :, 30:50] = weights[4] = 1
    for name, chosen in {"groups": [0, 1, 2, 4], "members": [1, 2]}.items():
        own = weights[chosen]
        mean = (values[chosen] * own).sum(axis=0) / np.maximum(own.sum(axis=0), 1)
        assert np.abs(gimp.read(f"{name}.tif") - np.dstack([mean, own.max(axis=0)])).max() < 2e-4


def test_the_layers_do_not_show_through_the_result(gimp, rng):
    frames = rng.integers(0, 256, (3, 20, 30, 4), np.uint8)
    frames[..., 3] = 128
    visible = "(map (lambda (layer) (car (gimp-item-get-visible layer))) (layers image))"
    said = gimp.run(
        *open_series(gimp, frames),
        "(gimp-item-set-lock-visibility (top image) TRUE)",
        stack(mode="mean", space="perceptual"),
        '(export-drawable (car (gimp-layer-new-from-visible image image "")) "out.tif")',
        '(say "locked" (car (gimp-item-get-lock-visibility (cadr (layers image)))))',
        *open_series(gimp, [frames[0, ..., :3], frames[1]], "opaque"),
        f'{stack()} (say "visible" {visible})',
    )
    assert said == {"locked": "1", "visible": "(1 1 1)"}
    assert np.abs(gimp.read("out.tif") - frames.mean(axis=0) / 255).max() < 2e-4


def test_offsets_masks_groups_and_alpha(gimp, rng, device):
    frames = [rng.integers(0, 256, size, np.uint8) for size in [(90, 200, 3), (70, 150, 4)] * 2]
    said = gimp.run(
        *open_series(gimp, frames),
        "(define all (reverse (layers image)))",
        "(gimp-image-resize image 260 120 20 10)",
        "(gimp-layer-set-offsets (cadr all) 130 -15)",
        "(gimp-layer-set-opacity (cadr all) 20)",
        "(gimp-item-set-visible (cadr all) FALSE)",
        "(gimp-layer-set-offsets (caddr all) 7 21)",
        # The third has a mask; the first has one that is turned off.
        "(define mask (car (gimp-layer-create-mask (caddr all) ADD-MASK-WHITE)))",
        "(gimp-layer-add-mask (caddr all) mask)",
        "(gimp-image-select-rectangle image CHANNEL-OP-REPLACE 50 40 60 30)",
        "(gimp-drawable-edit-fill mask FILL-FOREGROUND)",
        "(gimp-layer-add-mask (car all) (car (gimp-layer-create-mask (car all) ADD-MASK-BLACK)))",
        "(gimp-layer-set-apply-mask (car all) FALSE)",
        # The group stands for the third alone, since the fourth is hidden.
        '(define group (car (gimp-group-layer-new image "group")))',
        "(gimp-image-insert-layer image group 0 0)",
        "(for-each (lambda (layer) (gimp-image-reorder-item image layer group 0)) (cddr all))",
        "(gimp-item-set-visible (cadddr all) FALSE)",
        "(gimp-image-set-selected-layers image (vector (caddr all)))",
        "(define new "
        + stack("(vector (car all) group (cadr all) (car all))", mode="mean", device=device)
        + ")",
        '(export-drawable new "out.tif")',
        '(say "top" (= new (top image))) (say "name" (name-of new))',
        '(say "offsets" (gimp-drawable-get-offsets new))',
    )
    assert said == {"top": "#t", "name": "Mean of 3 layers", "offsets": "(0 0)"}

    placed = np.zeros((3, 180, 320, 4))
    for canvas, frame, (x, y) in zip(placed, frames, [(20, 10), (130, -15), (7, 21)], strict=False):
        height, width, channels = frame.shape
        part = canvas[20 + y : 20 + y + height, x : x + width]
        part[..., 3] = 1
        part[..., :channels] = frame / 255
    placed = placed[:, 20:140, :260]
    placed[2, 40:70, 50:110, 3] = 0
    alpha = placed[..., 3:]
    mean = (decode(placed[..., :3]) * alpha).sum(axis=0) / np.maximum(alpha.sum(axis=0), 1e-9)
    expected = np.dstack([encode(mean), alpha.max(axis=0)])
    assert np.abs(gimp.read("out.tif") - expected).max() <= 0.501 / 255


def test_focus_is_sharp_everywhere_and_has_no_halos(gimp, rng, device):
    plane, frames = oracle.focus_series(rng, 640, 200)
    bars, blurred = oracle.edge_series(640, 200)
    noisy = [frame + rng.normal(0, 0.004, frame.shape) for frame in blurred]
    gimp.run(
        *open_series(gimp, [as_words(frame) for frame in frames]),
        keep("plane", mode="focus", device=device),
        *open_series(gimp, [as_words(frame) for frame in noisy], "bars"),
        keep("bars", mode="focus", device=device),
    )
    assert max(psnr(frame, plane) for frame in frames) < 22
    assert psnr(gimp.read("plane.tif")[..., :3], plane) > 35
    assert np.abs(oracle.blur(gimp.read("bars.tif")[..., :3] - bars, 2)).max() < 0.02


def test_fusion_is_the_textbook_s(gimp, rng, device):
    frames = oracle.bracket(rng, 640, 600)
    gimp.run(
        *open_series(gimp, [as_words(frame) for frame in frames]),
        keep("fused", mode="exposure", device=device),
        keep("lighter", mode="exposure", brightness=0.7, device=device),
    )
    fused = gimp.read("fused.tif")[..., :3]
    weights = oracle.exposure_weights(frames)
    expected = oracle.fuse(frames, weights, np.ones_like(weights[0]), levels=9)
    assert np.abs(fused - np.clip(expected, 0, 1)).max() < 1 / 255
    assert gimp.read("lighter.tif")[..., :3].mean() > fused.mean() + 0.03


def test_a_layer_s_edge_leaves_no_seam(gimp, device):
    """Flat frames of different tones, of which two cover a part each."""
    sizes = {0.3: (300, 700), 0.5: (300, 330), 0.75: (120, 200)}
    frames = [as_words(np.full((*size, 3), tone)) for tone, size in sizes.items()]
    gimp.run(
        *open_series(gimp, frames),
        "(gimp-layer-set-offsets (top image) 400 90)",
        *(keep(mode, mode=mode, device=device) for mode in ("focus", "exposure")),
    )
    for mode in ("focus", "exposure"):
        result = gimp.read(f"{mode}.tif")
        assert max(np.abs(np.diff(result, axis=axis)).max() for axis in (0, 1)) < 0.2 / 255
        assert result[..., :3].min() > 0.299 and result[..., :3].max() < 0.75


def test_empty_borders_change_little(gimp, rng, device):
    """Aligning leaves all frames but one with such borders."""
    bracket = oracle.bracket(rng, 480, 400)
    picture = oracle.texture(rng, 480, 400) * np.linspace(0.2, 1, 480)[:, None]
    forms = []
    for name, mode, frames in [
        ("bracket", "exposure", bracket[::-1]),
        ("focus", "focus", [picture] * 3),
        ("exposure", "exposure", [picture] * 3),
    ]:
        cut = [frames[0], frames[1][:-20, :-25], frames[2][:-30, :-35]]
        forms += open_series(gimp, [as_words(frame) for frame in cut], name)
        forms.append(keep(name, mode=mode, device=device))
    gimp.run(*forms)
    weights = oracle.exposure_weights(bracket)
    whole = np.clip(oracle.fuse(bracket, weights, np.ones_like(weights[0]), levels=9), 0, 1)
    assert np.abs(gimp.read("bracket.tif")[..., :3] - whole)[:350, :420].mean() < 0.025
    assert np.abs(gimp.read("focus.tif")[..., :3] - picture).max() < 0.01
    assert np.abs(gimp.read("exposure.tif")[..., :3] - picture).max() < 0.02


def test_kernels_on_the_emulator(gimp, rng, emulator):
    frames = rng.integers(0, 256, (3, 50, 70, 4), np.uint8)
    modes = ["clipped-mean", "exposure", "burst"]
    gimp.run(
        *open_series(gimp, frames),
        *(
            keep(f"{m}-{d}", mode=m, device=d, raise_precision=False)
            for m in modes
            for d in ("cpu", "cuda")
        ),
        env=emulator,
    )
    assert "in place of the GPU" not in gimp.output
    for mode in modes:
        assert (
            np.abs(gimp.read(f"{mode}-cpu.tif") - gimp.read(f"{mode}-cuda.tif")).max() < 1.1 / 255
        )


def test_refusals_change_nothing(gimp, rng):
    def refused(key, drawables):
        return f'(say-error "{key}" (lambda () {stack(drawables)}))'

    both = "(car (gimp-image-get-layers image))"
    said = gimp.run(
        *open_series(gimp, rng.integers(0, 256, (2, 20, 30, 3), np.uint8)),
        '(gimp-item-set-name (top image) "<b>100%s</b>")',
        refused("one", "(vector (top image) (top image))"),
        "(gimp-layer-add-mask (top image) (car (gimp-layer-create-mask (top image) 0)))",
        refused("mask", "(vector (top image) (car (gimp-layer-get-mask (top image))))"),
        "(define other (car (gimp-image-duplicate image)))",
        refused("other", "(vector (top image) (top other))"),
        "(gimp-layer-set-offsets (top image) 30 0)",
        refused("outside", both),
        "(gimp-layer-set-offsets (top image) 0 0)",
        '(gimp-image-convert-indexed image 0 CONVERT-PALETTE-WEB 0 FALSE FALSE "")',
        refused("indexed", both),
        '(gimp-file-save RUN-NONINTERACTIVE image (path "after.xcf"))',
        '(say "layers" (length (layers image)))',
    )
    causes = [said[key] for key in ("one", "mask", "other", "outside", "indexed")]
    expected = ["two layers", "<b>100%s</b> mask", "another image", "on the canvas", "indexed"]
    assert all(words in cause for words, cause in zip(expected, causes, strict=True)), causes
    assert said["layers"] == "2"


def test_raising_to_16_bits_changes_no_layer(gimp, rng):
    """Plain layers are converted by Acuity, and the others by GIMP."""
    mask = "(gimp-layer-add-mask layer (car (gimp-layer-create-mask layer ADD-MASK-COPY)))"
    cases = {
        "opaque": (3, ""),
        "clear": (4, "(gimp-layer-set-lock-alpha layer TRUE)"),
        "masked": (3, mask),
        "pinned": (3, "(gimp-item-set-lock-position layer TRUE)"),
    }
    codes = {k: rng.integers(0, 256, (131, 700, n), np.uint8) for k, (n, _) in cases.items()}
    forms = ["(define image (car (gimp-image-new 650 140 RGB)))"]
    for i, (name, (_, setup)) in enumerate(cases.items()):
        gimp.write(f"{name}.tif", codes[name])
        forms.append(f'(define layer (add-layer image "{name}.tif")) (define {name} layer)')
        forms.append(f"(gimp-layer-set-offsets layer {-7 * i} {i + 1}) {setup}")
    is_raised = "(= (car (gimp-image-get-precision image)) PRECISION-U16-NON-LINEAR)"
    forms += [stack(), f'(say "precision" {is_raised})']
    forms.append("(gimp-item-set-lock-position pinned FALSE)")
    forms.append("(gimp-layer-remove-mask masked MASK-DISCARD)")
    for name in cases:
        forms.append(f'(export-drawable {name} "{name}-out.tif")')
        forms.append(f'(say "{name}" (gimp-drawable-get-offsets {name}))')
    said = gimp.run(*forms)
    assert said["precision"] == "#t"
    for i, name in enumerate(cases):
        assert said[name] == f"({-7 * i} {i + 1})"
        found = np.round(65535 * gimp.read(f"{name}-out.tif"))
        np.testing.assert_array_equal(found, 257.0 * codes[name], name)
