"""A batch that is killed, or that meets a limit of size, leaves only whole files."""

import os
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
import tifffile
from harness import run_captured, with_build
from numpy.testing import assert_allclose, assert_array_equal
from test_batch import COMMAND, SHIFT, load, names, noise, run_batch, save

PAGE = 4096


def test_a_disk_that_fills_in_the_last_bytes(tmp_path, rng):
    trial = run_captured(with_build("unshare", "-rm", "mount", "-t", "tmpfs", "small", tmp_path))
    if trial.returncode != 0:
        pytest.skip(f"cannot mount a small disk: {trial.stderr}")
    pixels = noise(rng, 100, 110)
    kinds = ["png", "jpg", "tif", "webp", "gif", "bmp", "tga", "ppm", "sgi", "pcx"]
    for kind in kinds:
        save(tmp_path / f"in/a.{kind}", pixels)
    run_batch(tmp_path, *SHIFT, "in", "-o", "whole")

    # Each result is a link to a disk of its own, which lacks only the file's last page.
    (tmp_path / "out").mkdir()
    steps = []
    for kind in kinds:
        size = ((tmp_path / f"whole/a.{kind}").stat().st_size - 1) // PAGE * PAGE
        (tmp_path / kind).mkdir()
        (tmp_path / f"out/a.{kind}").symlink_to(f"../{kind}/a.{kind}")
        steps.append(f"mount -t tmpfs -o size={size} small {kind} && touch {kind}/a.{kind}")
    script = " && ".join(steps) + f' && "$@"; find {" ".join(kinds)} -type f -printf "%f %s\\n"'
    command = with_build("unshare", "-rm", "bash", "-c", script, "-", "bash", COMMAND, *SHIFT)
    done = run_captured([*command, "in", "-o", "out", "--overwrite"], {"LC_ALL": "C"}, cwd=tmp_path)
    assert done.stdout.splitlines() == [f"a.{kind} 0" for kind in kinds], done.stderr
    assert done.stderr.count("No space left on device") == len(kinds), done.stderr


def test_a_limit_on_the_size_of_files(tmp_path, rng):
    save(tmp_path / "in/large.png", noise(rng, 600, 600))
    small = save(tmp_path / "in/small.png", noise(rng))
    run_batch(tmp_path, *SHIFT, "in", "-o", "whole")
    limit = (tmp_path / "whole/large.png").stat().st_size - 100
    command = with_build("prlimit", f"--fsize={limit}", "bash", COMMAND, *SHIFT, "in", "-o", "out")
    done = run_captured(["env", "--ignore-signal=XFSZ", *command], cwd=tmp_path)
    assert done.returncode == 1 and "in/large.png: " in done.stderr, done.stderr
    assert names(tmp_path / "out") == ["small.png"]
    assert_array_equal(load(tmp_path / "out/small.png"), np.roll(small, 1, 1))


@pytest.mark.skipif(not os.environ.get("ACUITY_LARGE_TESTS"), reason="takes minutes and 13 GB")
def test_a_tiff_passes_4_gib(tmp_path, rng):
    side = 16400
    row = rng.integers(1, 256, (side, 4), np.uint8)
    pixels = np.broadcast_to(row, (side, side, 4))
    tifffile.imwrite(tmp_path / "a.tif", pixels, extrasamples=["unassalpha"])
    run_batch(tmp_path, *SHIFT, "a.tif", "--bits=32", "-o", "out")
    assert (tmp_path / "out/a.tif").stat().st_size > 2**32
    result = tifffile.memmap(tmp_path / "out/a.tif", mode="r")
    for y in (0, side - 1):
        assert_allclose(result[y], np.roll(row, 1, 0) / 255, atol=1e-5)


def processes_in(folder):
    found = []
    for link in Path("/proc").glob("[0-9]*/cwd"):
        try:
            if link.readlink() == folder:
                found.append(link.parent.name)
        except OSError:
            continue
    return found


def wait_until(condition, seconds):
    end = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < end
        time.sleep(0.002)


@pytest.mark.parametrize(
    ("send", "number"),
    [(os.kill, signal.SIGTERM), (os.kill, signal.SIGKILL), (os.killpg, signal.SIGTERM)],
)
def test_a_killed_batch_stops_gimp_and_leaves_no_draft(tmp_path, rng, send, number):
    pixels = save(tmp_path / "a.png", noise(rng, 1200, 1200), compress_level=0)
    for folder in ("in", "out", "tmp"):
        (tmp_path / folder).mkdir()
    for index in range(500):
        (tmp_path / f"in/{index}.png").symlink_to("../a.png")
    start = 'echo $$ >pid; TMPDIR=$PWD/tmp exec bash "$@"'
    command = with_build("bash", "-c", start, "-", COMMAND, *SHIFT, "in", "-o", "out")
    with subprocess.Popen(command, cwd=tmp_path, start_new_session=True) as batch:
        try:
            wait_until(lambda: (tmp_path / "out/0.png").exists(), 300)
            wait_until(lambda: list(tmp_path.glob("tmp/.acuity-*")), 60)
            assert len(processes_in(tmp_path)) > 2
            send(batch.pid if send is os.killpg else int((tmp_path / "pid").read_text()), number)
            assert batch.wait(30) in (-number, 128 + number)
            wait_until(lambda: not processes_in(tmp_path), 30)
        finally:
            if processes_in(tmp_path):
                os.killpg(batch.pid, signal.SIGKILL)
    assert not list(tmp_path.rglob(".acuity-*"))
    assert len(names(tmp_path / "out")) < 5
    for path in (tmp_path / "out").iterdir():
        assert_array_equal(load(path), np.roll(pixels, 1, 1))
