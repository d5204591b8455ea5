"""Export Render Passes, by keyboard in real GIMP."""

import exr
from desktop import Desktop, wait_for
from harness import TOP, Gimp

RENDER = TOP / "tests/data/renders/room_noisy.exr"
DIALOG = "^Export Render Passes$"


def test_suggests_a_file_beside_the_image(tmp_path):
    (tmp_path / "room.exr").symlink_to(RENDER)
    Gimp(tmp_path).run(
        '(gimp-file-save RUN-NONINTERACTIVE (open-passes "room.exr") (path "room.xcf"))'
    )
    result = tmp_path / "room-passes.exr"
    desktop = Desktop(tmp_path, "room.xcf")
    try:
        desktop.run_action("Write the layers as the passes")
        desktop.focus(DIALOG)
        desktop.keys("Return")
        wait_for(result.exists, "the file")
    finally:
        desktop.close()
    assert "Acuity-CRITICAL" not in desktop.log.read_text()
    assert exr.headers(result) == exr.headers(RENDER)
    exr.assert_same_bits(*exr.load(result), *exr.load(tmp_path / "room.exr"))
