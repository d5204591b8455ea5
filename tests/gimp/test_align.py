"""Align Layers in real GIMP, on frames whose true maps are known."""

import cv2
import numpy as np
import pytest
from harness import Gimp, Raw, arguments
from scipy import ndimage
from stack_oracle import stack
from warps import Scene, corner_error, for_opencv, random_matrix, shift

SIZE = 480, 360
ALL = "(car (gimp-image-get-layers image))"
REOPEN = """(gimp-file-save RUN-NONINTERACTIVE image (path "all.xcf"))
  (define image (open "all.xcf"))"""
MODELS = ["homography", "affine", "similarity", "rigid", "translation"]


class QuietGimp(Gimp):
    """Takes what a script says from files: on the terminal, GIMP's warnings cut into long lines."""

    SAY = """(define (say key value)
      (call-with-output-file (path (string-append key ".said"))
        (lambda (port) (display value port))))"""

    def run(self, *forms, env=None):
        super().run(self.SAY, *forms, env=env)
        return {file.stem: file.read_text(encoding="utf-8") for file in self.folder.glob("*.said")}


@pytest.fixture
def gimp(tmp_path):
    return QuietGimp(tmp_path)


def open_layers(names):
    """An image with the first file at the bottom. Each layer has its file's name."""
    added = "".join(f'(gimp-item-set-name (add-layer image "{n}") "{n}")' for n in names[1:])
    first = f'(gimp-item-set-name (top image) "{names[0]}")'
    return f'(let ((image (open "{names[0]}"))) {first} {added} image)'


def align(drawables=ALL, **settings):
    call = "plug-in-acuity-align #:run-mode RUN-NONINTERACTIVE #:image image"
    return f"({call} #:drawables {drawables} {arguments(settings)})"


def layer(index):
    return Raw(f'(car (gimp-image-get-layer-by-name image "{index}.tif"))')


def layers(*indices):
    return f"(vector {' '.join(map(layer, indices))})"


def load(gimp, frames):
    for i, frame in enumerate(frames):
        gimp.write(f"{i}.tif", frame)
    return f"(define image {open_layers([f'{i}.tif' for i in range(len(frames))])})"


def say(key, form):
    return f'(say "{key}" {form})'


def say_error(key, form):
    return f'(say-error "{key}" (lambda () {form}))'


def bounds(index):
    ask = [f"(gimp-drawable-get-{what} {layer(index)})" for what in ("offsets", "width", "height")]
    return f"(append {' '.join(ask)})"


def export(index, name="out.tif"):
    return f'(export-drawable {layer(index)} "{name}")'


def export_visible(name="out.tif"):
    return f'(export-drawable (car (gimp-layer-new-from-visible image image "")) "{name}")'


def invert(index):
    operation = '"gegl:invert-gamma" "" LAYER-MODE-REPLACE 1.0'
    return f"(gimp-drawable-append-new-filter {layer(index)} {operation})"


def count_filters(index):
    return f"(vector-length (car (gimp-drawable-get-filters {layer(index)})))"


def numbers(text):
    return np.array(text.translate(str.maketrans("#()", "   ")).split(), float)


def results(text):
    """Matrices and inliers."""
    values = numbers(text)
    count = len(values) // 10
    return values[: 9 * count].reshape(count, 3, 3), values[9 * count :]


def rms(a, b):
    return np.sqrt(np.mean((a - b) ** 2))


@pytest.fixture(scope="module")
def scene():
    return Scene(SIZE)


def test_a_bracket_is_aligned_to_a_fiftieth_of_a_pixel(gimp, rng, device):
    size = 800, 600
    scene = Scene(size)
    truths = [np.eye(3), *(random_matrix(rng, size) for _ in range(4))]
    frames = [scene.frame(truths[i], ev, 3, seed=i) for i, ev in enumerate([0, -2, -1, 1, 2])]
    call = align(layers(*range(5)), apply=False, device=device)
    said = gimp.run(load(gimp, frames), say("first", call), say("again", call), export(1))
    matrices, inliers = results(said["first"])
    assert max(corner_error(*pair, size) for pair in zip(matrices, truths, strict=True)) < 0.02
    assert (matrices[0] == np.eye(3)).all() and inliers.min() > 100
    assert said["again"] == said["first"]
    assert (gimp.read("out.tif") == frames[1] / 255).all()


def test_each_model_finds_its_own_kind_of_map(gimp, rng, scene):
    truths = [random_matrix(rng, SIZE, model) for model in MODELS]
    frames = [scene.frame(m, seed=i) for i, m in enumerate([None, *truths])]
    calls = [say(m, align(layers(i + 1, 0), model=m, apply=False)) for i, m in enumerate(MODELS)]
    said = gimp.run(load(gimp, frames), *calls)
    found = {model: results(said[model])[0][0] for model in MODELS}
    for model, truth in zip(MODELS, truths, strict=True):
        assert corner_error(found[model], truth, SIZE) < 0.02, model
        assert model == "homography" or (found[model][2] == [0, 0, 1]).all()
    (a, b, _), (c, d, _), _ = found["similarity"]
    assert (a, b) == pytest.approx((d, -c), abs=1e-8)
    assert found["rigid"][:2, :2] @ found["rigid"][:2, :2].T == pytest.approx(np.eye(2), abs=1e-8)
    assert (found["translation"][:2, :2] == np.eye(2)).all()


def test_too_simple_a_model_comes_nearest_or_is_refused(gimp, scene):
    turns = [cv2.getRotationMatrix2D((240, 180), angle, 1) for angle in (1.2, 25)]
    frames = [scene.frame(), *(scene.frame(shift(7, -4) @ np.r_[t, [[0, 0, 1]]]) for t in turns)]
    said = gimp.run(load(gimp, frames), say("r", align(layers(0, 1, 2), model="translation")))
    matrices, inliers = results(said["r"])
    assert corner_error(matrices[1], shift(7, -4), SIZE) < 0.5
    assert inliers[2] == 0 and '"2.tif" was left as it is. It needs a freer model' in gimp.output


def test_pixels_and_mask_move_whatever_is_selected(gimp, rng, scene, device):
    truth = shift(12, 9) @ random_matrix(rng, SIZE)
    frames = [scene.frame(), scene.frame(truth, seed=1)]
    mask = f"(car (gimp-layer-get-mask {layer(1)}))"
    said = gimp.run(
        load(gimp, frames),
        f"(define before {layer(1)}) (gimp-layer-set-opacity before 60)",
        "(gimp-image-select-rectangle image CHANNEL-OP-REPLACE 100 80 200 150)",
        "(gimp-layer-add-mask before (car (gimp-layer-create-mask before ADD-MASK-SELECTION)))",
        say("r", align(device=device)),
        say("same", f"(list (- before {layer(1)}) (gimp-layer-get-opacity before) {bounds(1)})"),
        say("selection", "(gimp-selection-bounds image)"),
        "(gimp-layer-resize-to-image-size before)",
        f"(gimp-selection-none image) (gimp-image-select-item image CHANNEL-OP-REPLACE {mask})",
        f"(gimp-layer-remove-mask before MASK-DISCARD) {export(1)} {export(0, 'reference.tif')}",
        "(gimp-drawable-fill before FILL-TRANSPARENT) (gimp-drawable-edit-fill before FILL-WHITE)",
        export(1, "mask.tif"),
    )
    corners = np.array([[[0, 0], [SIZE[0], 0], SIZE, [0, SIZE[1]]]], float)
    corners = cv2.perspectiveTransform(corners, results(said["r"])[0][0])[0]
    low, high = np.floor(corners.min(axis=0)), np.ceil(corners.max(axis=0))
    assert numbers(said["same"]).tolist() == [0, 60, *low, *(high - low)]
    assert numbers(said["selection"]).tolist() == [1, 100, 80, 300, 230]
    assert (gimp.read("reference.tif") == frames[0] / 255).all()

    def moved(picture):
        matrix = for_opencv(results(said["r"])[0][0])
        return cv2.warpPerspective(picture, matrix, SIZE, flags=cv2.INTER_LANCZOS4)

    out, covered = gimp.read("out.tif"), moved(np.ones(SIZE[::-1])) > 0.5
    inside = ndimage.binary_erosion(covered, iterations=6)
    outside = ndimage.binary_erosion(~covered, iterations=2)
    assert outside.any() and (out[outside, 3] == 0).all() and (out[inside, 3] == 1).all()
    assert rms(out[inside, :3], moved(frames[1])[inside] / 255) < 0.6 / 255
    assert rms(out[covered, :3], frames[0][covered] / 255) < 5 / 255
    square = np.zeros(SIZE[::-1])
    square[80:230, 100:300] = 1
    assert np.abs(gimp.read("mask.tif")[..., 3] - moved(square).clip(0, 1)).max() < 0.05


@pytest.mark.parametrize("precision", ["U16-NON-LINEAR", "FLOAT-LINEAR"])
def test_sizes_offsets_precisions_and_another_reference(gimp, scene, precision):
    small, half = shift(130.3, 90.6), np.diag([2.0, 2, 1])
    wide = scene.frame(shift(-20, -10), noise=0)
    frames = [
        scene.frame(small, size=(250, 200), seed=1),
        cv2.resize(scene.frame(), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA),
        wide,
    ]
    said = gimp.run(
        load(gimp, frames),
        "(gimp-image-resize image 480 360 0 0)",
        "(gimp-image-convert-grayscale image)" if precision.startswith("U16") else "",
        f"(gimp-image-convert-precision image PRECISION-{precision})",
        f"(gimp-layer-set-offsets {layer(0)} -40 25) (gimp-layer-set-offsets {layer(1)} 7 3)",
        f"(gimp-layer-set-offsets {layer(2)} -20 -10)",
        say("r", align(layers(1, 0), reference=layer(2))),
        say("bounds", bounds(0)),
        export(0),
        export(2, "reference.tif"),
    )
    matrices, _ = results(said["r"])
    assert corner_error(matrices[0] @ shift(7, 3), half, (240, 180)) < 0.1
    assert corner_error(matrices[1] @ shift(-40, 25), small, (250, 200)) < 0.04
    x, y, *_ = numbers(said["bounds"]).astype(int)
    part = gimp.read("out.tif")[95 - y : 285 - y, 135 - x : 375 - x]
    assert (part[..., -1] == 1).all()
    assert rms(part[..., :-1], gimp.read("reference.tif")[105:295, 155:395]) < 0.015


def test_the_canvas_is_cropped_or_expanded(gimp, scene):
    frames = [scene.frame(), scene.frame(shift(20.5, -10.5)), scene.frame(shift(-7.5, 30.5))]
    size = "(gimp-image-get-width image) (gimp-image-get-height image)"
    state = f"(list {size} {bounds(0)} {bounds(1)})"
    said = gimp.run(
        load(gimp, frames),
        "(define original (car (gimp-image-duplicate image)))",
        align(canvas="crop"),
        say("crop", state),
        export(1),
        "(define image original)",
        align(canvas="expand"),
        say("expand", state),
    )
    assert numbers(said["crop"]).tolist() == [451, 318, *[0, 0, 451, 318] * 2]
    assert numbers(said["expand"]).tolist() == [509, 402, 8, 11, 480, 360, 28, 0, 481, 361]
    out = gimp.read("out.tif")
    assert (out[..., 3] == 1).all()
    assert rms(out[..., :3], frames[0][31:349, 21:472] / 255) < 5 / 255


def test_a_kept_canvas_loses_nothing_and_pads_nothing(gimp, scene):
    """One frame moves partly off the canvas, and a small one far across it."""
    small = scene.frame(shift(330.5, 240.5), size=(140, 110), seed=2)
    moved = scene.frame(shift(30.5, -20.5), seed=1)
    said = gimp.run(
        load(gimp, [scene.frame(), moved, small]),
        f"(gimp-layer-set-offsets {layer(2)} 0 0)",
        align(model="translation"),
        say("bounds", f"(list {bounds(1)} {bounds(2)} (gimp-image-get-width image))"),
        export(1),
    )
    assert numbers(said["bounds"]).tolist() == [30, -21, 481, 361, 330, 240, 141, 111, 480]
    out = gimp.read("out.tif")[1:-1, 1:-1]
    how = {"flags": cv2.INTER_LANCZOS4, "borderMode": cv2.BORDER_REPLICATE}
    expected = cv2.warpPerspective(moved, shift(-0.5, -0.5), (479, 359), **how) / 255
    assert (out[..., 3] == 1).all()
    for off_canvas in np.s_[:20, :, :3], np.s_[:, -30:, :3]:
        assert rms(out[off_canvas], expected[off_canvas]) < 0.6 / 255


def test_a_value_that_is_no_number_stays_one_value(gimp, scene, device):
    frames = [(scene.frame(m) / 255).astype(np.float32) for m in (None, shift(4.3, 2.2))]
    spots = np.arange(20, 330, 10)
    frames[1][spots, spots, 1] = np.nan
    gimp.run(load(gimp, frames), align(device=device), export(1))
    assert np.argwhere(~np.isfinite(gimp.read("out.tif"))).tolist() == [[s, s, 1] for s in spots]


def test_frames_out_of_reach_are_chained(gimp):
    """The ends share no part of the scene, and one frame's partner comes later in the order."""
    scene = Scene((1100, 300), margin=0)
    truths = [shift(x, 0) for x in (0, 230.4, 690.2, 460.7)]
    frames = [scene.frame(m, size=(400, 300), seed=i) for i, m in enumerate(truths)]
    said = gimp.run(load(gimp, frames), say("r", align(layers(0, 1, 2, 3), model="similarity")))
    for found, truth in zip(results(said["r"])[0], truths, strict=True):
        assert corner_error(found, truth, (400, 300)) < 0.15


def test_a_focus_series_whose_ends_share_no_sharp_detail(gimp, rng):
    scene = Scene(SIZE)
    truths = [np.eye(3), *(random_matrix(rng, SIZE, "similarity") for _ in range(4))]
    frames = [scene.frame(m, blur=2.5 * i, noise=1, seed=i) for i, m in enumerate(truths)]
    said = gimp.run(load(gimp, frames), say("r", align(layers(*range(5)), model="similarity")))
    for found, truth in zip(results(said["r"])[0], truths, strict=True):
        assert corner_error(found, truth, SIZE) < 1


def test_something_that_moves_is_ignored(gimp, rng, scene):
    truth = random_matrix(rng, SIZE)
    frame = scene.frame(truth, seed=1)
    frame[100:280, 150:350] = scene.frame(shift(1.5, 1) @ truth, seed=2)[100:280, 150:350]
    said = gimp.run(load(gimp, [scene.frame(), frame]), say("r", align(apply=False)))
    assert corner_error(results(said["r"])[0][0], truth, SIZE) < 0.05


def test_what_does_not_match_is_named_and_left_alone(gimp, rng, scene):
    reference, stranger = scene.frame(), Scene(SIZE, seed=1).frame()
    stamped = Scene(SIZE, seed=2).frame()
    stamped[250:350, 360:470] = reference[245:345, 350:460]
    blank = np.full_like(reference, 90)
    noise = rng.integers(0, 256, reference.shape, np.uint8)
    odd = [stranger, stamped, blank, noise, reference[:, ::-1], reference[:1, :1], reference[:3]]
    frames = [reference, scene.frame(shift(5, 5)), *odd]
    indices = range(2, len(frames))
    said = gimp.run(
        load(gimp, frames),
        *(say(m, align(layers(0, 1, *indices), model=m, apply=False)) for m in MODELS[1:]),
        say("homography", align(layers(0, 1, *indices))),
        *(export(i, f"out{i}.tif") for i in indices),
        say_error("none", align(layers(0, 2))),
        say_error("blank", align(layers(0, 1), reference=layer(4))),
    )
    for model in MODELS:
        matrices, inliers = results(said[model])
        assert inliers[1] > 100 and (inliers[2:] == 0).all(), model
        assert (matrices[2:] == np.eye(3)).all()
    for i in indices:
        assert f'"{i}.tif" was left as it is' in gimp.output
        assert (gimp.read(f"out{i}.tif") == frames[i] / 255).all()
    assert "No layer could be aligned" in said["none"] and "2.tif" in said["none"]
    assert "4.tif" in said["blank"] and "too little detail" in said["blank"]


def test_what_does_not_match_is_not_stacked_unless_asked_for(gimp, scene):
    frames = [scene.frame(), scene.frame(seed=1), Scene(SIZE, seed=1).frame()]

    def stacked(name, drawables=None, **settings):
        call = stack(drawables or layers(0, 1, 2), mode="mean", space="perceptual", **settings)
        return (
            f'(define new {call}) {say(name, "(name-of new)")} (export-drawable new "{name}.tif")'
        )

    said = gimp.run(
        load(gimp, frames),
        align(apply=False),
        stacked("measured", raise_precision=False),
        align(layers(0, 1, 2)),
        REOPEN,
        stacked("without"),
        stacked("with", include_unaligned=True),
        say_error("few", stack(layers(0, 2))),
        '(gimp-item-set-name (add-layer image "2.tif") "3.tif")',
        align(layers(2, 3), reference=layer(3)),
        stacked("later", layers(2, 3)),
    )
    counts = [said[key].split()[2] for key in ("measured", "without", "with", "later")]
    assert counts == ["3", "2", "3", "2"]
    assert '"2.tif" is left out' in gimp.output
    assert all(words in said["few"] for words in ("Fewer than two", "2.tif", "include-unaligned"))
    assert rms(gimp.read("without.tif")[..., :3], np.mean(frames[:2], axis=0) / 255) < 0.5 / 255
    assert rms(gimp.read("with.tif")[..., :3], np.mean(frames, axis=0) / 255) < 0.5 / 255


def test_matches_are_drawn_on_a_layer(gimp, scene):
    said = gimp.run(
        load(gimp, [scene.frame(), scene.frame(shift(50, 0))]),
        align(apply=False, show_matches=True),
        say("names", "(map name-of (layers image))"),
        '(export-drawable (top image) "out.tif")',
    )
    assert said["names"] == "(Matches 1.tif 0.tif)"
    marked = gimp.read("out.tif")[..., 3] > 0.5
    lines = ndimage.binary_erosion(marked, np.ones((1, 45)))
    assert 0.02 < marked.mean() < 0.8 and lines.sum() > 200


def test_bad_input_is_refused_by_name(gimp, scene):
    frames = [scene.frame(), scene.frame(shift(5, 5)), scene.frame(shift(9, 2))]
    said = gimp.run(
        load(gimp, frames),
        say_error("one", align(layers(0, 0))),
        '(define other (top (open "1.tif")))',
        say_error("foreign", align(reference=Raw("other"))),
        '(define group (car (gimp-group-layer-new image "Folder")))',
        f"(gimp-image-insert-layer image group 0 0) (gimp-image-reorder-item image {layer(2)} group 0)",  # noqa: E501
        say_error("group", align()),
        f"(define mask (car (gimp-layer-create-mask {layer(1)} ADD-MASK-WHITE)))",
        f"(gimp-layer-add-mask {layer(1)} mask)",
        say_error("mask", align(f"(vector mask {layer(0)})")),
        "(gimp-item-set-lock-position group TRUE)",
        say_error("lock", align(layers(0, 1, 2))),
        f"(gimp-layer-remove-mask {layer(1)} MASK-DISCARD) {export(1)}",
        say("locked-reference", align(layers(0, 1, 2), reference=layer(2), canvas="crop")),
    )
    assert "two or more" in said["one"] and "not a layer of this image" in said["foreign"]
    assert "Folder" in said["group"] and "is a mask" in said["mask"]
    assert "Folder" in said["lock"] and "locked" in said["lock"]
    assert (gimp.read("out.tif") == frames[1] / 255).all()
    assert results(said["locked-reference"])[1].min() > 100


def test_a_live_filter_counts_and_stays_on_its_layer(gimp, scene):
    """The layer's own pixels are a negative, which matches nothing."""
    frames = [scene.frame(), 255 - scene.frame(shift(20, 10), seed=1)]
    said = gimp.run(
        load(gimp, frames),
        invert(1),
        align(canvas="crop"),
        say("filters", count_filters(1)),
        export_visible(),
    )
    assert said["filters"] == "1"
    assert rms(gimp.read("out.tif")[..., :3], frames[0][10:, 20:] / 255) < 5 / 255


@pytest.mark.parametrize(("canvas", "corner"), [("keep", (0, 0)), ("crop", (20, 10))])
def test_what_a_live_filter_s_selection_holds_moves_along(gimp, scene, canvas, corner):
    frames = [scene.frame(), scene.frame(shift(20, 10), seed=1)]
    gimp.run(
        load(gimp, frames),
        "(gimp-image-select-rectangle image CHANNEL-OP-REPLACE 100 80 60 50)",
        invert(0),
        invert(1),
        "(gimp-selection-none image)",
        align(canvas=canvas),
        REOPEN,
        export_visible("1-out.tif"),
        f"(gimp-item-set-visible {layer(1)} FALSE)",
        export_visible("0-out.tif"),
    )
    assert 'The live filters of "1.tif" were merged' in gimp.output
    assert ('The live filters of "0.tif"' in gimp.output) == (canvas == "crop")
    for index, (x, y) in enumerate([(100, 80), (120, 90)]):
        expected = frames[0] / 255
        expected[y : y + 50, x : x + 60] = 1 - expected[y : y + 50, x : x + 60]
        out = gimp.read(f"{index}-out.tif")[..., :3]
        assert rms(out, expected[corner[1] :, corner[0] :]) < 5 / 255


def test_the_emulated_card_agrees(gimp, emulator):
    size = 200, 150
    scene = Scene(size)
    truth = shift(3.3, -2.6)
    said = gimp.run(
        load(gimp, [scene.frame(), scene.frame(truth, seed=1)]),
        say("r", align(device="cuda", model="rigid")),
        env=emulator,
    )
    assert corner_error(results(said["r"])[0][0], truth, size) < 0.03
    assert "in place of the GPU" not in gimp.output
