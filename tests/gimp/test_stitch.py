"""Stitch Panorama in real GIMP, on frames of a world that is known."""

import cv2
import numpy as np
import pytest
from harness import arguments
from numpy.testing import assert_allclose
from oracle import decode
from panoramas import World, expose, texture
from PIL import Image
from scipy import ndimage
from test_align import ALL, QuietGimp, layer, say, say_error
from test_batch import run_batch
from test_inside import without_module

SIZE = 240, 180
CANVAS = "(map (lambda (ask) (car (ask image))) (list gimp-image-get-width gimp-image-get-height))"
VISIBLE = "(map (lambda (layer) (car (gimp-item-get-visible layer))) (layers image))"
SHOWN = '(export-drawable (car (gimp-layer-new-from-visible image image "")) "shown.tif")'


def call(drawables=ALL, **settings):
    start = "plug-in-acuity-stitch #:run-mode RUN-NONINTERACTIVE #:image image"
    return f"({start} #:drawables {drawables} {arguments({'device': 'cpu', **settings})})"


def load(gimp, frames):
    """As the pages of one file, which opens much sooner than many. The first is the lowest."""
    for index, frame in enumerate(frames):
        gimp.write("frames.tif", frame, append=index > 0, extratags=[(285, "s", 0, f"{index}.tif")])
    return '(define image (open "frames.tif"))'


def stitch(gimp, frames, before="", after="", **settings):
    """The panorama, and what was said. `stitched` is in the order of the frames."""
    said = gimp.run(
        load(gimp, frames),
        before,
        f"(define results {call(**settings)})",
        say("stitched", "(reverse (vector->list (cadr results)))"),
        say("residual", "(caddr results)"),
        say("canvas", CANVAS),
        '(export-drawable (car results) "out.tif")',
        after,
    )
    picture = gimp.read("out.tif")
    assert said["canvas"] == "({} {})".format(*picture.shape[1::-1])
    return picture, said


def levels_off(picture, truth):
    """The root mean square where the picture is opaque, once it has the truth's exposure."""
    inside = ndimage.binary_erosion(picture[..., -1] == 1, border_value=1)
    ours, theirs = picture[inside][:, :-1] + 0.055, np.atleast_3d(truth)[inside] / 255 + 0.055
    return 255 * np.sqrt(np.mean((ours * theirs.mean(axis=0) / ours.mean(axis=0) - theirs) ** 2))


def ring_error(picture, world, projection, middle_row=None):
    """Beside the world's own ring, wherever that has its middle and its horizon."""
    height, width = picture.shape[:2]
    middle_row, yaw = middle_row or height / 2, 0
    ours = np.where(picture[..., 3] == 1, picture[..., 1], 0.5)
    for _ in range(3):
        truth = world.ring((width, height), projection, middle_row, yaw)
        (across, down), _ = cv2.phaseCorrelate(truth[..., 1] / 255, ours)
        middle_row, yaw = middle_row + down, yaw - across * 360 / width
    return levels_off(picture, world.ring((width, height), projection, middle_row, yaw))


@pytest.fixture
def gimp(tmp_path):
    return QuietGimp(tmp_path)


@pytest.fixture(scope="module")
def world():
    return World(200)


@pytest.fixture(scope="module")
def page():
    return texture(420, 300, seed=1)


@pytest.fixture(scope="module")
def halves(page):
    return [page[:180, :260], page[:180, 160:]]


@pytest.fixture(scope="module")
def row(world):
    return [world.frame(SIZE, 220, yaw) for yaw in (-40, 0, 40)]


# ---- Geometry ----


def test_a_circle_by_hand_closes_and_is_level(gimp, world, rng, device):
    """In any order, both ways up, looking upwards, with a lens's faults and automatic exposure."""
    frames = [
        expose(
            world.frame(SIZE[:: 1 if i % 3 else -1], 220, 36 * i, rng.uniform(4, 10), barrel=0.06),
            rng.uniform(0.7, 1.3) * rng.uniform(0.95, 1.05, 3),
            vignette=0.35,
        )
        for i in rng.permutation(10)
    ]
    picture, said = stitch(gimp, frames, device=device)
    assert "0" not in said["stitched"] and float(said["residual"]) < 0.3
    assert abs(picture.shape[1] - 2 * np.pi * 220) < 17
    assert (picture[len(picture) // 2, :, 3] == 1).all()
    assert ring_error(picture, world, "cylinder", 0.6 * len(picture)) < 4


def test_a_whole_sphere_has_no_gap(gimp):
    world = World(110)
    views = [(yaw + pitch, pitch) for pitch in (-35, 35) for yaw in range(0, 360, 60)]
    frames = [world.frame((200, 200), 100, *view) for view in [*views, (0, 88), (30, -90)]]
    picture, _ = stitch(gimp, frames)
    assert picture.shape == (320, 640, 4) and (picture[..., 3] == 1).all()
    assert ring_error(picture, world, "sphere") < 5


def test_frames_that_are_stored_on_their_side(gimp, world):
    frames = [np.rot90(world.frame(SIZE[::-1], 220, yaw)) for yaw in range(0, 360, 30)]
    picture, _ = stitch(gimp, frames, crop=True)
    assert abs(picture.shape[1] - 2 * np.pi * 220) < 17 and (picture[..., 3] == 1).all()
    assert min(ring_error(p, world, "cylinder") for p in (picture, picture[::-1, ::-1])) < 4


def test_projections_and_the_center(gimp, world, row):
    reach = np.radians(40) + np.arctan(120 / 220)
    plane, _ = stitch(gimp, row, projection="plane")
    assert_allclose(plane.shape[1], 2 * 220 * np.tan(reach), rtol=0.02)
    cylinder, _ = stitch(gimp, row)
    assert_allclose(cylinder.shape[:2], [180, 2 * 220 * reach], atol=3)
    sphere, _ = stitch(gimp, row, projection="sphere")
    assert_allclose(sphere.shape[:2], [2 * 220 * np.arctan(90 / 220), 2 * 220 * reach], atol=3)

    # Centered on a frame, a plane shows that frame as it is.
    frames = [world.frame(SIZE, 220, *view) for view in [(-15, 0), (15, 0), (15, 20)]]
    moved, _ = stitch(gimp, frames, projection="plane", yaw=16, pitch=20)
    likeness = [
        cv2.matchTemplate(
            np.float32(moved[..., :3]), np.float32(f[15:-15, 15:-15]), cv2.TM_CCOEFF_NORMED
        ).max()
        for f in frames
    ]
    assert likeness[2] > 0.93 and max(likeness[:2]) < 0.8


def test_a_zoomed_frame_fits(gimp, world, row):
    _, said = stitch(gimp, [*row, world.frame((200, 200), 400, 20, 5)])
    assert said["stitched"] == "(1 1 1 1)" and float(said["residual"]) < 0.4


def test_a_scan_gives_its_page_back(gimp, page):
    pieces = [page[:180, :250], np.rot90(page[110:, 170:]), page[:170, 180:], page[120:, :240]]
    picture, _ = stitch(gimp, pieces)
    assert picture.shape == (300, 420, 4) and picture[..., 3].min() > 0.8
    assert np.abs(255 * picture[..., :3] - page).mean() < 0.8
    turned, _ = stitch(gimp, pieces, roll=90)
    assert levels_off(turned, np.rot90(page, -1)) < 1.5


def test_a_date_stamp_ties_nothing(gimp, world):
    frames = [world.frame(SIZE, 220, yaw) for yaw in (0, 45, 90, 200)]
    for frame in frames:
        frame[120:, :150] = texture(150, 60, seed=7)[..., ::-1] // 128 * 255
    picture, said = stitch(gimp, frames)
    assert said["stitched"] == "(1 1 1 0)" and picture.shape[1] > 540


# ---- The picture ----


def test_seams_go_around_what_moved(gimp, page):
    """One walker lies where the seam would, and one is cut by a frame's edge."""
    left, right = page[:180, :280].copy(), page[:180, 140:].copy()
    left[20:70, 195:225] = left[110:160, 260:] = 255, 0, 0
    picture, _ = stitch(gimp, [left, right])
    redness = picture[..., 0] - picture[..., 2]
    walker = redness[22:68, 197:223]
    assert (walker > 0.9).all() or (np.abs(walker) < 0.4).all()
    assert np.abs(255 * picture[100:175, 240:300, :3] - page[100:175, 240:300]).max() < 10


def test_a_line_that_parallax_has_moved_is_not_broken(gimp, page):
    scene = page // 2 + 100
    scene[148:152] = 0
    x, y = np.meshgrid(np.arange(160, 420, dtype=np.float32), np.arange(300, dtype=np.float32))
    right = cv2.remap(scene, x, y + 4 * np.exp(-(((y - 150) / 35) ** 2)), cv2.INTER_CUBIC)
    picture, _ = stitch(gimp, [scene[:, :260], right])
    darkness = (0.4 - picture[130:170, 20:-20, 1]).clip(0)
    line = np.arange(40) @ darkness / darkness.sum(axis=0)
    assert np.ptp(line) > 2 and np.abs(line[6:] - line[:-6]).max() < 1.2


def test_a_flare_leaves_no_step(gimp, page):
    """No gain explains it, and in a plain sky any step would show."""
    scene = np.vstack([np.full((120, 420, 3), 150, np.uint8), page[:120]])
    flare = np.linspace(24, -24, 240).clip(0)[:, None, None].astype(np.uint8)
    picture, _ = stitch(gimp, [scene[:, :260], scene[:, 160:] + flare])
    sky = 255 * picture[5:100, 2:-2, 1]
    assert np.abs(sky[:, 8:] - sky[:, :-8]).max() < 4


def test_evening_the_exposure_clips_no_highlights(gimp, page):
    light = np.hstack([page[:180, :260] // 2, page[:180, 260:] + 40])
    picture, _ = stitch(gimp, [expose(light[:, :240], 3), light[:, 140:]])
    assert (picture[..., :3] == 1).mean() < 0.01


@pytest.mark.parametrize("kind", ["16 bits", "grey", "light"])
def test_precisions(gimp, page, kind):
    truth = (page[:180] + np.random.default_rng(0).random((180, 420, 1))) / 256
    truth = {"16 bits": truth, "grey": truth[..., :1], "light": 40 * decode(truth)}[kind]
    stored = np.float32(truth) if kind == "light" else np.uint16(65535 * truth)
    pieces = [stored[:, :260].copy(), stored[:, 160:].copy()]
    before = ""
    if kind == "light":
        pieces[0][90, 170] = pieces[1][60, 90] = np.nan
        before = "(gimp-image-convert-precision image PRECISION-FLOAT-LINEAR)"
        truth = decode(truth)
    picture, _ = stitch(gimp, pieces, before)
    assert np.isfinite(picture).all() and (picture[2:-2, 2:-2, -1] == 1).all()
    assert np.median(np.abs(picture[..., :-1] / truth - 1)) < (0.02 if kind == "light" else 0.003)
    assert len(np.unique(picture[..., 0])) > 5000


def test_masks_and_holes_are_filled_from_a_neighbor(gimp, page, halves):
    left = np.dstack([halves[0], np.full((180, 260), 255, np.uint8)])
    left[30:33, 165:168] = left[100:120, 40:60] = 255, 0, 255, 0
    right = halves[1].copy()
    right[60:120, 75:98] = 0, 255, 0
    mask = """(gimp-image-select-rectangle image CHANNEL-OP-REPLACE 73 58 26 64)
      (gimp-selection-invert image)
      (gimp-layer-add-mask (top image)
        (car (gimp-layer-create-mask (top image) ADD-MASK-SELECTION)))"""
    picture, _ = stitch(gimp, [left, right], mask)
    assert (picture[102:118, 42:58, 3] == 0).all() and (picture[2:-2, 70:-2, 3] > 0.99).all()
    assert np.abs(255 * picture[2:-2, 70:-2, :3] - page[2:178, 70:-2]).max() < 8


# ---- The result ----


def largest_rectangle(opaque):
    best = 0
    for top in range(len(opaque)):
        for height, columns in enumerate(np.logical_and.accumulate(opaque[top:]), 1):
            best = max(best, height * (np.diff(np.flatnonzero(np.r_[1, ~columns, 1])).max() - 1))
    return best


def test_the_crop_is_the_largest_whole_rectangle(gimp, world):
    frames = [world.frame(SIZE, 220, 35 * i, 6 * i, 3 - 3 * i) for i in range(3)]
    whole, _ = stitch(gimp, frames)
    cropped, _ = stitch(gimp, frames, crop=True)
    assert (cropped[..., 3] == 1).all()
    assert cropped[..., 3].size > 0.97 * largest_rectangle(whole[..., 3] == 1)


@pytest.mark.sanitized
def test_layers_show_the_panorama_and_can_be_retouched(gimp, row):
    frames = [expose(frame, gain) for frame, gain in zip(row, (0.7, 1, 1.3), strict=True)]
    plain, _ = stitch(gimp, frames)
    part = '(layer-named image "1.tif (Panorama)")'
    after = f"""{say("names", "(map name-of (vector->list (car (gimp-item-get-children (top image)))))")}
      {SHOWN} (gimp-drawable-fill (car (gimp-layer-get-mask {part})) FILL-WHITE)
      {SHOWN.replace("shown", "retouched")}"""  # noqa: E501
    _, said = stitch(gimp, frames, after=after, result="layers")
    assert said["names"] == "(2.tif (Panorama) 1.tif (Panorama) 0.tif (Panorama) Merged)"
    shown, retouched = (gimp.read(f"{name}.tif") for name in ("shown", "retouched"))
    assert_allclose(shown[..., 3], plain[..., 3], atol=1 / 255)
    opaque = plain[..., 3] == 1
    assert_allclose(shown[opaque], plain[opaque], atol=1.1 / 255)
    assert 0 < 255 * np.abs(retouched - plain)[opaque].mean() < 0.5


def test_what_fits_nowhere_is_named(gimp, row, halves):
    stranger, blank = texture(*SIZE, seed=5), np.full((50, 60, 3), 90, np.uint8)
    after = say("visible", VISIBLE)
    frames = [halves[0], row[0], stranger, row[2], blank, halves[1], row[1], blank[:1, :1]]
    _, said = stitch(gimp, frames, after=after)
    assert said["stitched"] == "(0 1 0 1 0 0 1 0)" and said["visible"] == "(1 0 0 0 0 0 0 0 0)"
    assert "2 scenes" in gimp.output
    reasons = {0: "belongs to another scene", 2: "fits no other", 4: "has too little detail"}
    for index, reason in reasons.items():
        assert f'"{index}.tif" is left out, since it {reason}' in gimp.output


def test_the_plug_in_alone_gives_the_same_pixels(gimp, row, device):
    inside, _ = stitch(gimp, row, after=SHOWN, result="layers", device=device)
    shown = gimp.read("shown.tif")
    gimp.launch = without_module
    outside, _ = stitch(gimp, row, after=SHOWN, result="layers", device=device)
    assert np.array_equal(outside, inside) and np.array_equal(gimp.read("shown.tif"), shown)


def test_a_refusal_leaves_the_image_as_it_was(gimp, row, page):
    said = gimp.run(
        load(gimp, [*row, page]),
        say("before", CANVAS),
        say_error("one", call(f"(vector {layer(0)})")),
        say_error("unrelated", call(f"(vector {layer(0)} {layer(3)})")),
        say_error("wide", call(projection="plane", yaw=40)),
        say_error("high", call(projection="cylinder", pitch=80)),
        say("visible", VISIBLE),
        say("canvas", CANVAS),
    )
    assert "two or more layers" in said["one"] and "No two of the layers" in said["unrelated"]
    assert "too wide for a plane" in said["wide"] and "Choose a sphere" in said["high"]
    assert said["visible"] == "(1 1 1 1)" and said["canvas"] == said["before"]


def test_the_batch_takes_exif_as_a_hint_only(tmp_path, row):
    exif = Image.Exif()
    exif.get_ifd(0x8769)[0xA405] = 200  # They were taken at 32 mm.
    (tmp_path / "in").mkdir()
    for index, frame in enumerate([*row, texture(*SIZE, seed=5)]):
        Image.fromarray(frame).save(tmp_path / f"in/{index}.jpg", quality=98, exif=exif)
    done = run_batch(tmp_path, "stitch", "in", "--crop", "-o", "out.png", status=1)
    assert "3.jpg" in done.stderr and "0.jpg" not in done.stderr
    result = Image.open(tmp_path / "out.png")
    assert result.mode == "RGB" and abs(result.width - 526) < 8
