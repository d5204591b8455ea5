"""What the user sees is what is filtered, and what comes out."""

import numpy as np
import oracle
import pytest
from harness import Raw, arguments, convolve, live, with_build
from numpy.testing import assert_allclose, assert_array_equal

OPEN = """(define image (open "in.tif")) (define layer (top image))
(gimp-image-convert-precision image PRECISION-FLOAT-LINEAR)
(define (export-seen image name)
  (export-drawable (car (gimp-layer-new-from-visible image image "")) name))
(define (filters layer) (vector->list (car (gimp-drawable-get-filters layer))))
(define (effect layer operation)
  (gimp-drawable-append-new-filter layer operation "" LAYER-MODE-REPLACE 1.0)
  (car (filters layer)))
(define (invert layer) (effect layer "gegl:invert-linear"))
(define (reopen image)
  (gimp-file-save RUN-NONINTERACTIVE image (path "saved.xcf"))
  (open "saved.xcf"))
(define (count-images) (vector-length (car (gimp-get-images))))
(export-drawable layer "own.tif")"""
KERNEL = np.arange(1.0, 16).reshape(3, 5)
OUTPUTS = ["new-layer", "replace"]
MERGED = "were merged into its pixels"


@pytest.fixture
def picture(gimp, rng):
    gimp.write("in.tif", rng.random((48, 64, 3), np.float32))


def call(name, drawables="layer", **settings):
    where = f"#:run-mode RUN-NONINTERACTIVE #:image image #:drawables (vector {drawables})"
    return f"(plug-in-acuity-{name} {where} {arguments(settings)})"


def blurred(pixels):
    if pixels.shape[2] == 4:
        return oracle.blurred(pixels, KERNEL, np.positive, np.positive)
    return oracle.filtered(pixels, KERNEL / KERNEL.sum())


def colour(gimp, name):
    return gimp.read(name)[..., :3]


def weighted(pixels):
    return np.dstack([pixels[..., :3] * pixels[..., 3:], pixels[..., 3]])


# ---- A new layer shows alone ----


@pytest.mark.parametrize("name", ["convolve", "denoise-photo", "denoise-render"])
def test_half_transparent_stays_so(gimp, rng, name):
    pixels = rng.random((48, 64, 4), np.float32)
    pixels[..., 3] = 0.5
    gimp.write("in.tif", pixels)
    gimp.run(
        OPEN,
        call(name),
        '(export-seen image "seen.tif") (export-drawable (top image) "new.tif")',
        '(export-drawable layer "kept.tif")',
    )
    assert_allclose(gimp.read("seen.tif")[..., 3], 0.5, atol=1e-4)
    assert_allclose(gimp.read("seen.tif"), gimp.read("new.tif"), atol=1e-5)
    assert_array_equal(gimp.read("kept.tif"), gimp.read("own.tif"))


@pytest.mark.parametrize("is_live", [False, True])
def test_modes_masks_groups_and_a_selection(gimp, picture, rng, is_live):
    """Two layers that multiply a third: one at 40%, and one through a mask in a group."""
    for name in "ab":
        gimp.write(f"{name}.tif", rng.random((48, 64, 3), np.float32))
    said = gimp.run(
        OPEN,
        '(define a (add-layer image "a.tif")) (export-drawable a "a.tif")',
        '(define b (add-layer image "b.tif")) (export-drawable b "b.tif")',
        "(gimp-layer-set-mode a LAYER-MODE-MULTIPLY) (gimp-layer-set-opacity a 40)",
        "(gimp-item-set-lock-visibility a TRUE)",
        '(define group (car (gimp-group-layer-new image "group")))',
        "(gimp-image-insert-layer image group 0 0) (gimp-image-reorder-item image b group 0)",
        "(gimp-layer-set-mode group LAYER-MODE-MULTIPLY)",
        "(define mask (car (gimp-layer-create-mask b ADD-MASK-COPY))) (gimp-layer-add-mask b mask)",
        '(export-drawable mask "mask.tif")',
        '(define off (add-layer image "a.tif")) (gimp-item-set-visible off FALSE)',
        '(define far (add-layer image "a.tif")) (gimp-layer-set-offsets far 100 0)',
        "(invert a) (invert b)" * is_live,
        "(gimp-image-select-rectangle image CHANNEL-OP-REPLACE 10 5 30 20)",
        f"(define results (car {convolve('far a b off', kernel=KERNEL, output='new-layer')}))",
        '(say "results" (list (vector-length results) (= far (vector-ref results 0))))',
        '(say "far" (car (gimp-item-get-visible far))) (export-seen image "seen.tif")',
    )
    a, b = (1 - colour(gimp, f) if is_live else colour(gimp, f) for f in ("a.tif", "b.tif"))
    for pixels in (a, b):
        pixels[5:25, 10:40] = blurred(pixels)[5:25, 10:40]
    mask = gimp.read("mask.tif")[..., :1]
    right = colour(gimp, "own.tif") * (0.6 + 0.4 * a) * (1 - mask + mask * b)
    assert_allclose(colour(gimp, "seen.tif"), right, atol=1e-4)
    assert said == {"results": "(4 #t)", "far": "1"}


# ---- Live filters ----


@pytest.mark.parametrize("output", OUTPUTS)
def test_live_filters_are_applied_once(gimp, picture, output):
    said = gimp.run(
        OPEN,
        '(gimp-drawable-filter-set-visible (effect layer "gegl:edge") FALSE)',
        "(invert layer) (gimp-item-set-lock-position layer TRUE) (define images (count-images))",
        convolve("layer", kernel=KERNEL, response="absolute", offset=-0.25, output=output),
        '(say "strays" (- (count-images) images)) (say "layers" (length (layers image)))',
        '(say "on" (map (lambda (f) (car (gimp-drawable-filter-get-visible f))) (filters layer)))',
        '(say "pinned" (car (gimp-item-get-lock-position (top image))))',
        "(define selected (car (gimp-image-get-selected-layers image)))",
        '(say "selected" (equal? selected (vector (top image))))',
        '(export-seen image "seen.tif") (export-seen (reopen image) "again.tif")',
        "(gimp-item-set-lock-position layer FALSE)",
        '(for-each gimp-drawable-filter-delete (filters layer)) (export-drawable layer "kept.tif")',
    )
    own = colour(gimp, "own.tif")
    for name in ("seen.tif", "again.tif"):
        assert_allclose(colour(gimp, name), blurred(1 - own) - 0.25, atol=1e-5)
    is_new = output == "new-layer"
    left = {"layers": "2", "on": "(1 0)"} if is_new else {"layers": "1", "on": "(0)"}
    assert said == {"strays": "0", "pinned": "1", "selected": "#t", **left}
    assert gimp.output.count(MERGED) == (not is_new)
    assert np.array_equal(colour(gimp, "kept.tif"), own) == is_new


def without_module(*command):
    return with_build("sh", "-c", 'GEGL_PATH=${GEGL_PATH%%:*} exec "$@"', "sh", *command)


@pytest.mark.parametrize("launch", [with_build, without_module])
@pytest.mark.parametrize("output", OUTPUTS)
def test_a_live_filter_keeps_its_own_selection(gimp, picture, output, launch):
    gimp.launch = launch
    said = gimp.run(
        OPEN,
        "(gimp-image-resize image 80 60 9 7)",
        "(gimp-image-select-rectangle image CHANNEL-OP-REPLACE 19 12 30 20) (invert layer)",
        "(gimp-image-select-rectangle image CHANNEL-OP-REPLACE 39 17 30 30)",
        convolve("layer", kernel=KERNEL, output=output),
        '(say "selection" (gimp-selection-bounds image)) (export-seen image "seen.tif")',
    )
    right = colour(gimp, "own.tif")
    right[5:25, 10:40] = 1 - right[5:25, 10:40]
    right[10:40, 30:60] = blurred(right)[10:40, 30:60]
    assert_allclose(colour(gimp, "seen.tif")[7:55, 9:73], right, atol=1e-5)
    assert said["selection"] == "(1 39 17 69 47)"


@pytest.mark.parametrize("output", OUTPUTS)
def test_a_shadow_past_the_layers_bounds(gimp, picture, output):
    said = gimp.run(
        OPEN,
        "(gimp-layer-add-alpha layer) (gimp-image-resize image 160 140 50 45)",
        '(gimp-drawable-append-new-filter layer "gegl:dropshadow" "" LAYER-MODE-REPLACE 1.0',
        "  #:x -12.0 #:y 9.0 #:radius 2.0)",
        '(export-seen image "before.tif")',
        convolve("layer", kernel=KERNEL, border="zero", output=output),
        '(export-seen (reopen image) "seen.tif")',
        '(say "x" (car (gimp-drawable-get-offsets (top image))))',
        '(say "y" (cadr (gimp-drawable-get-offsets (top image))))',
        '(say "width" (car (gimp-drawable-get-width (top image))))',
        '(say "height" (car (gimp-drawable-get-height (top image))))',
    )
    before = gimp.read("before.tif")
    x, y, width, height = (int(said[key]) for key in ("x", "y", "width", "height"))
    inside = np.zeros((140, 160, 1), bool)
    inside[y : y + height, x : x + width] = True
    assert before[70, 42, 3] > 0.4 and not (before[..., 3:] * ~inside).any()
    assert_allclose(weighted(gimp.read("seen.tif")), weighted(blurred(before)) * inside, atol=1e-4)


@pytest.mark.parametrize("output", OUTPUTS)
def test_a_live_filter_in_the_images_own_profile(gimp, rng, output):
    codes = rng.integers(0, 256, (48, 64, 3), np.uint8)
    profile = oracle.icc_profile([1.5] * 3)
    gimp.write("in.tif", codes, extratags=[(34675, 7, len(profile), profile, True)])
    gimp.run(
        '(define image (open "in.tif"))',
        live("append", kernel=np.ones((1, 1)), gain=-1.0, offset=1.0, space="perceptual"),
        convolve(kernel=KERNEL, output=output),
        '(gimp-image-flatten image) (export image "seen.tif")',
    )
    right = oracle.blurred(1 - codes / 255, KERNEL, lambda v: v**1.5, lambda v: v ** (1 / 1.5))
    assert_allclose(colour(gimp, "seen.tif"), right, atol=0.52 / 255, rtol=0)


def test_transparency_that_a_live_filter_makes(gimp, picture):
    gimp.run(
        OPEN,
        '(effect layer "gegl:color-to-alpha") (export-seen image "before.tif")',
        convolve("layer", kernel=KERNEL, output="new-layer"),
        '(export-seen image "seen.tif")',
    )
    before = gimp.read("before.tif")
    assert before[..., 3].min() < 0.5
    assert_allclose(weighted(gimp.read("seen.tif")), weighted(blurred(before)), atol=1e-4)


def test_a_kernel_layer_as_it_shows(gimp, picture):
    gimp.write("kernel.tif", np.random.default_rng(2).random((3, 5, 3), np.float32)[..., [0, 0, 0]])
    settings = {"shape": "layer", "kernel_layer": Raw("kernel")}
    gimp.run(
        OPEN,
        '(define kernel (add-layer image "kernel.tif")) (export-drawable kernel "kernel.tif")',
        "(gimp-layer-add-mask kernel (car (gimp-layer-create-mask kernel ADD-MASK-COPY)))",
        '(export-drawable (car (gimp-layer-get-mask kernel)) "mask.tif")',
        "(invert kernel) (gimp-item-set-visible kernel FALSE)",
        f"(define new (vector-ref (car {convolve('layer', output='new-layer', **settings)}) 0))",
        '(export-seen image "new.tif") (gimp-image-remove-layer image new)',
        "(gimp-item-set-visible layer TRUE)",
        convolve("layer", output="live-filter", **settings),
        '(export-seen image "live.tif")',
    )
    kernel = ((1 - gimp.read("kernel.tif")) * gimp.read("mask.tif"))[..., 0]
    right = oracle.filtered(colour(gimp, "own.tif"), kernel / kernel.sum())
    for name in ("new.tif", "live.tif"):
        assert_allclose(colour(gimp, name), right, atol=1e-4)


@pytest.mark.parametrize("name", ["denoise-photo", "denoise-render"])
def test_denoisers_and_guides_as_they_show(gimp, rng, name):
    """The reference is the same call on layers that GIMP has merged the filters into."""
    albedo = np.kron(rng.random((12, 16, 3)), np.ones((4, 4, 1))).astype(np.float32)
    gimp.write("albedo.tif", albedo)
    gimp.write("in.tif", albedo * rng.normal(0.7, 0.1, albedo.shape).astype(np.float32))
    gimp.run(
        OPEN,
        '(define guide (add-layer image "albedo.tif")) (gimp-item-set-name guide "Albedo")',
        "(gimp-item-set-visible guide FALSE)",
        *(live("append", which, shape="motion", radius=2) for which in ("layer", "guide")),
        "(define twin (car (gimp-image-duplicate image)))",
        call(name),
        '(export-seen image "seen.tif") (set! image twin)',
        "(for-each gimp-drawable-merge-filters (layers image))",
        call(name, "(cadr (layers image))", output="replace"),
        '(export-seen image "right.tif")',
    )
    assert_allclose(gimp.read("seen.tif"), gimp.read("right.tif"), atol=1e-5)


@pytest.mark.parametrize("target", ["layer", "group"])
def test_keypoints_as_it_shows(gimp, target):
    """The live filter shifts a blob from (20.5, 18.5) to (43.5, 18.5)."""
    y, x = np.mgrid[:48, :64]
    blob = np.exp(-((x - 20) ** 2 + (y - 18) ** 2) / 18).astype(np.float32)
    gimp.write("in.tif", np.dstack([blob] * 3))
    shift = np.zeros((1, 47))
    shift[0, -1] = 1
    gimp.run(
        OPEN,
        '(define group (car (gimp-group-layer-new image "group")))',
        "(gimp-image-insert-layer image group 0 0) (gimp-image-reorder-item image layer group 0)",
        live("append", target, kernel=shift),
        call("keypoints", target, export_file=gimp.folder / "points.csv", export_format="csv"),
    )
    points = np.loadtxt(gimp.folder / "points.csv", delimiter=",", skiprows=1, ndmin=2)
    assert len(points) > 0
    assert np.abs(points[:, :2] - [43.5, 18.5]).max() < 0.2


@pytest.mark.parametrize("target", ["layer", "group"])
def test_no_keypoints_where_a_mask_hides(gimp, target):
    y, x = np.mgrid[:48, :128]
    blobs = sum(np.exp(-((x - at) ** 2 + (y - 24) ** 2) / 18) for at in (28, 100))
    gimp.write("in.tif", np.dstack([blobs.astype(np.float32)] * 3))
    files = {"masked": gimp.folder / "masked.csv", "whole": gimp.folder / "whole.csv"}
    settings = {"export_format": "csv", "overlay": "none"}
    gimp.run(
        OPEN,
        '(define group (car (gimp-group-layer-new image "group")))',
        "(gimp-image-insert-layer image group 0 0) (gimp-image-reorder-item image layer group 0)",
        "(gimp-image-select-rectangle image CHANNEL-OP-REPLACE 0 0 64 48)",
        f"(define mask (car (gimp-layer-create-mask {target} ADD-MASK-SELECTION)))",
        f"(gimp-layer-add-mask {target} mask)",
        "(gimp-selection-none image)",
        call("keypoints", target, export_file=files["masked"], **settings),
        f"(gimp-layer-set-apply-mask {target} FALSE)",
        call("keypoints", target, export_file=files["whole"], **settings),
    )
    found = {
        key: set(np.loadtxt(file, delimiter=",", skiprows=1, ndmin=2)[:, 0].round(1))
        for key, file in files.items()
    }
    assert found == {"masked": {28.5}, "whole": {28.5, 100.5}}


def test_live_filters_under_a_floating_selection(gimp, picture):
    said = gimp.run(
        OPEN,
        "(invert layer) (gimp-edit-copy (vector layer)) (gimp-edit-paste layer FALSE)",
        f'(say-error "replace" (lambda () {convolve("layer")}))',
        f"(define new (car {convolve('layer', kernel=KERNEL, output='new-layer')}))",
        '(export-drawable (vector-ref new 0) "new.tif")',
    )
    assert "has a floating selection" in said["replace"]
    assert_allclose(colour(gimp, "new.tif"), blurred(1 - colour(gimp, "own.tif")), atol=1e-5)


# ---- Layers that GIMP draws from something else ----

DRAWN = {
    # Unlike the context's font, the list waits until GIMP has loaded its fonts.
    "text": """(let ((font (vector-ref (car (gimp-fonts-get-list "")) 0)))
                 (gimp-text-layer-new image "Text" font 30 UNIT-PIXEL))""",
    "link": '(gimp-link-layer-new image (path "link.tif"))',
    "vector": """(let ((shape (car (gimp-path-new image "shape"))))
                   (gimp-image-insert-path image shape 0 0)
                   (gimp-path-bezier-stroke-new-ellipse shape 30 24 14 9 0)
                   (gimp-vector-layer-new image shape))""",
}


def with_fonts(*command):
    return with_build(*(word.replace("-nidf", "-nid") for word in command))


@pytest.mark.parametrize("kind", DRAWN)
def test_results_on_drawn_layers_are_saved(gimp, picture, rng, kind):
    has_kind = gimp.run(f'(say "has" (defined? (quote gimp-{kind}-layer-new)))')
    if has_kind["has"] != "#t":
        pytest.skip(f"this GIMP has no {kind} layers")
    if kind == "text":
        gimp.launch = with_fonts
    gimp.write("link.tif", rng.integers(0, 256, (30, 40, 4), np.uint8))
    cases = [(output, is_live) for output in OUTPUTS for is_live in (False, True)]
    gimp.run(
        OPEN,
        *(
            f"""(let* ((image (car (gimp-image-duplicate image))) (drawn (car {DRAWN[kind]})))
                  (gimp-item-set-visible (top image) FALSE)
                  (gimp-image-insert-layer image drawn 0 0)
                  {"(invert drawn)" * is_live}
                  (gimp-image-resize-to-layers image)
                  (gimp-image-crop image (car (gimp-drawable-get-width drawn))
                                   (car (gimp-drawable-get-height drawn))
                                   (car (gimp-drawable-get-offsets drawn))
                                   (cadr (gimp-drawable-get-offsets drawn)))
                  (export-seen image "before-{i}.tif")
                  {convolve("drawn", kernel=KERNEL, output=output)}
                  (export-seen image "seen-{i}.tif")
                  (export-seen (reopen image) "again-{i}.tif"))"""
            for i, (output, is_live) in enumerate(cases)
        ),
    )
    for i, case in enumerate(cases):
        before = gimp.read(f"before-{i}.tif")
        assert np.ptp(before[..., 3]) > 0.9
        for name in (f"seen-{i}.tif", f"again-{i}.tif"):
            right = weighted(blurred(before))
            assert_allclose(weighted(gimp.read(name)), right, atol=1e-4, err_msg=f"{name} {case}")
