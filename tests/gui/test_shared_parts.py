"""The preview and the presets that all dialogs share, in one GIMP. The screen is held against what
the procedure gives a script."""

import shutil

import numpy as np
import pytest
from desktop import PREVIEW, Desktop, wait_for
from harness import Gimp, convolve
from oracle import decode, encode
from sharing import SEED
from stack_oracle import open_series

HEIGHT, WIDTH = (part.stop - part.start for part in PREVIEW)
LEFT, TOP = PREVIEW[1].start, PREVIEW[0].start
CONVOLVE, STACK = "^Convolve$", "^Stack Layers$"
SPLIT, FIT, SAVE, DELETE, LIST = (150, 538), (697, 538), (1157, 29), (1199, 29), (1000, 29)
CHECKS = np.array([102, 153])


@pytest.fixture(scope="module")
def batch(tmp_path_factory):
    """A layer of twice the preview's size, with a clear patch and a soft selection. With the small
    ones under it, there are enough for a stack to be sketched first."""
    gimp = Gimp(tmp_path_factory.mktemp("shared"))
    rng = np.random.default_rng(0)
    top = rng.integers(0, 256, (2 * HEIGHT, 2 * WIDTH, 4), np.uint8)
    top[..., 3] = 255
    top[300:360, 900:990, 3] = 0
    lower = rng.integers(0, 256, (300, 400, 3), np.uint8)
    gimp.run(
        *open_series(gimp, [top, lower]),
        "(gimp-layer-set-offsets (top image) 450 400)",
        "(do ((i 0 (+ i 1))) ((= i 7)) (gimp-image-insert-layer image (car (gimp-layer-copy (top image))) 0 0))",  # noqa: E501
        "(gimp-image-raise-item-to-top image (car (reverse (layers image))))",
        "(gimp-image-select-ellipse image CHANNEL-OP-REPLACE 500 400 300 200)",
        "(gimp-selection-feather image 60) (gimp-selection-invert image)",
        "(gimp-image-set-selected-layers image (car (gimp-image-get-layers image)))",
        '(gimp-file-save RUN-NONINTERACTIVE image (path "photo.xcf"))',
        '(define image (open "photo.xcf"))',
        convolve(),
        '(export-drawable (top image) "blurred.tif")',
        '(define image (open "photo.xcf")) (gimp-selection-none image)',
        convolve(),
        '(export-drawable (top image) "unselected.tif")',
        '(define image (open "photo.xcf"))',
        '(plug-in-acuity-stack #:image image #:drawables (car (gimp-image-get-layers image)) #:mode "focus")',  # noqa: E501
        '(export-drawable (top image) "stacked.tif")',
    )
    return gimp


@pytest.fixture(scope="module")
def desktop(batch):
    """Marching ants would never let the screen settle."""
    profile = shutil.copytree(SEED / "profile", batch.folder / "profile", symlinks=True)
    with (profile / "gimprc").open("a") as preferences:
        preferences.write("(default-view (show-selection no))\n")
    desktop = Desktop(batch.folder, "photo.xcf")
    yield desktop
    desktop.close()
    log = desktop.log.read_text().splitlines()
    assert not [line for line in log if "(acuity:" in line and "gimp_flush" not in line]


def open_dialog(desktop, words, title):
    desktop.run_action(words)
    return desktop.focus(title)


def cancel(desktop, title):
    desktop.focus(title)
    desktop.keys("alt+c")
    desktop.wait_until_closed(title)


def crop(picture, x, y, width=WIDTH, height=HEIGHT):
    return picture[y : y + height, x : x + width]


def halved(picture):
    """The mean of the light."""
    light = np.dstack([decode(picture[..., :3]), np.ones(picture.shape[:2])]) * picture[..., 3:]
    mean = light.reshape(HEIGHT, 2, WIDTH, 2, 4).mean(axis=(1, 3))
    return np.dstack([encode(mean[..., :3] / np.maximum(mean[..., 3:], 1e-9)), mean[..., 3]])


def expect(desktop, picture, what, codes=0.51, x=0, y=0):
    """Waits until the preview has it at (x, y), with the checks where it is clear."""
    opaque, clear = picture[..., 3] == 1, picture[..., 3] == 0
    colors = 255 * picture[opaque][:, :3]

    def is_shown():
        shown = crop(desktop.screen(), LEFT + x, TOP + y, *opaque.shape[::-1])
        greys = np.unique(shown[clear])
        has_checks = not clear.any() or np.array_equal(greys, CHECKS)
        return has_checks and np.abs(shown[opaque] - colors).max() <= codes

    wait_for(is_shown, what)


def test_zoom_drag_split_and_resize(batch, desktop):
    before, after = batch.read("frame0.tif"), batch.read("blurred.tif")
    window = open_dialog(desktop, "Convolve with any kernel, up", CONVOLVE)
    x, y = WIDTH // 2, HEIGHT // 2
    expect(desktop, crop(after, x, y), "the middle at full size")

    desktop.drag((300, 300), (400, 270))
    x, y = x - 100, y + 30
    expect(desktop, crop(after, x, y), "the picture to follow the drag")
    desktop.xdotool("mousedown", 3)
    expect(desktop, crop(before, x, y + 40, height=400), "the original", y=40)
    desktop.xdotool("mouseup", 3)

    # Two notches double the size, about the pointer. The view began half a pixel further on.
    desktop.xdotool("mousemove", LEFT + 200, TOP + 100, "click", "--repeat", 2, 4)
    doubled = crop(after, x + 100, y + 50, 380, 240).repeat(2, 0).repeat(2, 1)
    expect(desktop, doubled[1:, 1:], "square pixels")

    desktop.click(*FIT)
    expect(desktop, halved(after), "the whole result, reduced", 1.6)
    desktop.click(*SPLIT)
    desktop.drag((LEFT + WIDTH // 2, 300), (LEFT + 600, 300))
    expect(desktop, halved(before)[40:, :580], "the original on the left", 1.6, y=40)
    expect(desktop, halved(after)[40:, 620:], "the result on the right", 1.6, 620, 40)
    desktop.click(*SPLIT)

    width, height = desktop.size(window)
    desktop.keys("ctrl+1")
    desktop.xdotool("windowsize", window, width + 100, height + 60)
    larger = crop(after, WIDTH // 2 - 50, HEIGHT // 2 - 30, WIDTH + 100, HEIGHT + 60)
    expect(desktop, larger, "the preview to take the new room")
    cancel(desktop, CONVOLVE)


def test_a_focus_merge_at_full_size_is_that_of_the_whole_picture(batch, desktop):
    stacked = batch.read("stacked.tif")
    open_dialog(desktop, "Merge a burst, a bracket", STACK)
    desktop.keys("alt+m", "Up", "Up")
    expect(desktop, halved(stacked), "the whole merge", 1.6)
    desktop.keys("ctrl+1")
    expect(desktop, crop(stacked, WIDTH // 2, HEIGHT // 2), "the merge at full size", 1)
    cancel(desktop, STACK)


def test_the_preview_follows_the_image(batch, desktop):
    open_dialog(desktop, "Convolve with any kernel, up", CONVOLVE)
    for key, name in [("ctrl+shift+a", "unselected.tif"), ("ctrl+z", "blurred.tif")]:
        desktop.focus_image()
        desktop.keys(key)
        desktop.settle()
        desktop.focus(CONVOLVE)
        expect(desktop, crop(batch.read(name), WIDTH // 2, HEIGHT // 2), name)
    cancel(desktop, CONVOLVE)


def test_presets_last_and_damaged_ones_are_left_alone(batch, desktop):
    folder = batch.folder / "profile/plug-in-settings/acuity-presets/plug-in-acuity-convolve"
    name = '../<b>"a\\n" (100%s) & _ü'

    def save(typed=None):
        desktop.click(*SAVE)
        desktop.focus("^Save a Preset$")
        desktop.type(f"{typed or ''}\n")
        desktop.wait_until_closed("^Save a Preset$")
        desktop.focus(CONVOLVE)

    def enter(mnemonic, number):
        desktop.keys(f"alt+{mnemonic}", "ctrl+a")
        desktop.type(f"{number}\t")

    open_dialog(desktop, "Convolve with any kernel, up", CONVOLVE)
    enter("m", 7.5)
    save(name)
    cancel(desktop, CONVOLVE)
    (file,) = folder.iterdir()
    text = file.read_text("utf-8")
    assert text.startswith('(name "../<b>\\"a\\\\n\\" (100%s) & _ü")') and "(sigma 7.5)" in text

    # Each would come first in the list.
    damaged = {
        folder / "cut.preset": '(name "!") (settings (sigma 3)',
        folder / "range.preset": '(name "!") (settings (sigma -3))',
        folder / "choice.preset": '(name "!") (settings (shape "blob"))',
    }
    for path, content in damaged.items():
        path.write_text(content)
    open_dialog(desktop, "Convolve with any kernel, up", CONVOLVE)
    red, green, _ = desktop.screen()[12:40, 12:780].transpose(2, 0, 1)
    assert ((red > 200) & (green < 110)).sum() > 300 and (red == green).mean() > 0.5
    desktop.xdotool("mousemove", *LIST, "click", 5)
    enter("g", 0.5)
    save()
    assert file.read_text("utf-8") == text.replace("(gain 1)", "(gain 0.5)") != text

    desktop.click(*DELETE)
    desktop.focus("^Delete a Preset$")
    desktop.keys("alt+d")
    wait_for(lambda: not file.exists(), "the preset to go")
    cancel(desktop, CONVOLVE)
    assert {path: path.read_text() for path in folder.iterdir()} == damaged


def test_the_dialog_closes_with_its_layer(desktop):
    window = open_dialog(desktop, "Convolve with any kernel, up", CONVOLVE)
    desktop.run_action("Delete selected layers")
    wait_for(desktop.is_modified, "the layers to go")
    desktop.xdotool("windowfocus", window)
    desktop.wait_until_closed(CONVOLVE)
    desktop.focus_image()
    desktop.keys("ctrl+z")
    wait_for(lambda: not desktop.is_modified(), "the layers to come back")
    assert not desktop.find("^GIMP Message$")
