"""The dialogs, driven by keyboard in real GIMP. Results are read back from the saved file."""

import numpy as np
import oracle
import pytest
from desktop import MIDDLE, Desktop, wait_for
from harness import Gimp
from numpy.testing import assert_allclose

DIALOG = "^Convolve$"
LIVE_DIALOG = "^Convolve .acuity:convolve"
ACTION = "Convolve with any kernel, up"
BUTTONS = {"Load a Kernel": (980, 414), "Save the Kernel": (1110, 414)}
SPREAD = np.array([[255, 0, 255], [0, 0, 255]], np.uint8)
FLIP_BOX = np.s_[570:581, 1027:1038]
SUMMARY = np.s_[330:395, 915:1220]


class Session:
    def __init__(self, folder):
        self.batch = Gimp(folder)
        codes = np.random.default_rng(1).integers(0, 256, (600, 800, 3), np.uint8)
        self.pixels = codes / 255
        self.batch.write("in.tif", codes)
        self.batch.write("spread.tif", SPREAD)
        self.batch.run(
            '(define image (open "in.tif")) (define photo (top image))',
            '(define spread (add-layer image "spread.tif"))',
            "(gimp-item-set-visible spread FALSE) (gimp-image-lower-item image spread)",
            "(gimp-image-set-selected-layers image (vector photo))",
            '(gimp-file-save RUN-NONINTERACTIVE image (path "photo.xcf"))',
        )
        self.desktop = Desktop(folder, "photo.xcf")

    def open_dialog(self):
        self.desktop.run_action(ACTION)
        return self.desktop.focus(DIALOG)

    def choose(self, mnemonic, index):
        self.desktop.keys(f"alt+{mnemonic}", "Home", *["Down"] * index)
        self.desktop.settle()

    def enter(self, mnemonic, text):
        self.desktop.keys(f"alt+{mnemonic}", "ctrl+a")
        self.desktop.type(text)
        self.desktop.settle()

    def accept(self):
        self.desktop.keys("alt+o")
        self.desktop.wait_until_closed(DIALOG)

    def saved(self):
        """The number of layers beside the hidden one, the top one's filters, and the picture."""
        self.desktop.save()
        said = self.batch.run(
            '(define image (open "photo.xcf"))',
            '(say "layers" (length (layers image)))',
            '(say "filters" (vector-length (car (gimp-drawable-get-filters (top image)))))',
            '(export-drawable (car (gimp-layer-new-from-visible image image "")) "out.tif")',
        )
        return int(said["layers"]) - 1, int(said["filters"]), self.batch.read("out.tif")[..., :3]

    def shows_error(self):
        red, green, _ = self.desktop.screen()[SUMMARY].transpose(2, 0, 1)
        return ((red > 200) & (green < 110)).sum() > 50

    def preview_noise(self):
        return self.desktop.screen()[MIDDLE].std()


@pytest.fixture
def session(tmp_path):
    session = Session(tmp_path)
    yield session
    session.desktop.close()
    log = session.desktop.log.read_text().splitlines()
    assert not [line for line in log if "(acuity:" in line and "gimp_flush" not in line]


def assert_close(picture, expected):
    assert_allclose(picture, expected, atol=0.503 / 255, rtol=0)


def test_typed_kernel_repeat_and_undo(session):
    desktop = session.desktop
    width, height = desktop.size(session.open_dialog())
    assert width <= 1366 and height <= 700
    wait_for(lambda: session.preview_noise() < 20, "the blurred preview")

    session.choose("k", 1)
    session.enter("m", "1 2 3\n4 5")
    wait_for(lambda: session.shows_error() and session.preview_noise() > 60, "the error")
    desktop.keys("alt+o")
    desktop.settle()
    assert desktop.find(DIALOG)

    session.enter("m", "1 2 3\n4 5 6")
    wait_for(lambda: not session.shows_error() and session.preview_noise() < 45, "the new preview")
    session.accept()
    kernel = np.array([[1.0, 2, 3], [4, 5, 6]])
    layers, _, once = session.saved()
    assert layers == 2
    assert_close(once, oracle.blurred(session.pixels, kernel))

    desktop.keys("ctrl+f")
    layers, _, twice = session.saved()
    assert layers == 3
    assert_close(twice, oracle.blurred(once, kernel))

    desktop.keys("ctrl+z")
    layers, _, undone = session.saved()
    assert layers == 2 and (undone == once).all()


def test_live_filter_from_the_dialog_and_its_own_menu_entry(session):
    desktop = session.desktop
    session.open_dialog()
    session.choose("k", 5)
    session.enter("u", "1\t")
    session.choose("d", 2)
    session.accept()
    layers, filters, picture = session.saved()
    assert (layers, filters) == (1, 1)
    assert_close(picture, oracle.blurred(session.pixels, np.ones((3, 3))))

    desktop.run_action("acuity:convolve")
    desktop.focus(LIVE_DIALOG)
    desktop.keys("alt+o")
    desktop.wait_until_closed(LIVE_DIALOG)
    layers, filters, smoother = session.saved()
    assert (layers, filters) == (1, 2) and smoother.std() < 0.6 * picture.std()


def test_replacing_a_layer_with_a_live_filter_is_previewed_and_undone(session):
    desktop = session.desktop
    session.open_dialog()
    session.choose("k", 5)
    session.enter("u", "3\t")
    session.choose("d", 2)
    session.accept()
    _, _, before = session.saved()

    session.open_dialog()
    session.choose("k", 1)
    session.enter("m", "1 1")
    # The layer's own pixels would give 55.
    wait_for(lambda: session.preview_noise() < 20, "a preview with the live filter")
    session.choose("d", 1)
    session.accept()
    layers, filters, after = session.saved()
    assert (layers, filters) == (1, 0)
    assert_close(after, oracle.blurred(before, np.ones((1, 2))))

    desktop.keys("ctrl+z")
    layers, filters, undone = session.saved()
    assert (layers, filters) == (1, 1) and (undone == before).all()


def test_a_kernel_layer_is_remembered(session):
    """As a live filter, which stores the layer's values."""
    session.open_dialog()
    session.choose("k", 4)
    session.choose("y", 2)
    session.choose("d", 2)
    session.accept()
    session.saved()
    session.desktop.keys("ctrl+f")
    _, filters, picture = session.saved()
    once = oracle.blurred(session.pixels, SPREAD / 255)
    assert filters == 2
    assert_allclose(picture, oracle.blurred(once, SPREAD / 255), atol=1 / 255, rtol=0)


def test_load_and_save_a_kernel(session, tmp_path):
    desktop = session.desktop
    (tmp_path / "mine.csv").write_text("Mein Kern\r\n0,25;1\r\n2;0,5\r\n", "utf-8-sig")
    session.open_dialog()
    for title, name in [("Load a Kernel", "mine.csv"), ("Save the Kernel", "saved.txt")]:
        desktop.click(*BUTTONS[title])
        desktop.choose_file(title, tmp_path / name)
        desktop.focus(DIALOG)
    assert (tmp_path / "saved.txt").read_text() == "0.25 1\n2 0.5\n"


def test_the_window_answers_while_the_preview_computes(session):
    desktop = session.desktop
    session.open_dialog()
    session.choose("v", 1)
    session.choose("n", 2)
    session.choose("k", 6)
    desktop.keys("alt+u", "ctrl+a")
    desktop.type("2047\t")
    wait_for(lambda: desktop.screen()[MIDDLE].max() < 5, "the nearly black preview")
    ticked = desktop.screen()[FLIP_BOX]

    def unticked():
        screen = desktop.screen()
        return [screen] if (screen[FLIP_BOX] != ticked).any() else []

    # An offset makes it white. While that computes, the next key must still take effect.
    desktop.keys("alt+t", "ctrl+a", "2", "Tab", "alt+f")
    (screen,) = wait_for(unticked, "the tick to go")
    assert screen[MIDDLE].max() < 5
    wait_for(lambda: desktop.screen()[MIDDLE].min() > 250, "the white preview")

    desktop.keys("alt+z")
    desktop.keys("alt+c")
    desktop.wait_until_closed(DIALOG)
    assert not desktop.is_modified()


def test_devices(session):
    session.desktop.run_action("Show which GPU")
    window = session.desktop.focus("Acuity Devices")
    assert session.desktop.size(window)[0] > 200
    session.desktop.keys("alt+c")
    session.desktop.wait_until_closed("Acuity Devices")
