"""What only Windows has: the installer, acuity-batch.exe, and files that cannot go while in use."""

import re
import shutil
import subprocess
import time

import numpy as np
import pytest
from harness import BUILD, TOP, Gimp, batch, convolve, run_captured
from numpy.testing import assert_allclose
from scipy import ndimage
from users import WindowsUser

ENVIRONMENT = r"HKCU\Environment"
APP = r"HKCU\Software\Microsoft\Windows\CurrentVersion\Uninstall\Acuity"
GERMAN = {"LC_ALL": "de_DE.UTF-8"}
OPEN = '(define image (open "in.tif"))'
BLUR = ["convolve", "--shape", "box", "--radius", "2", "--space", "perceptual"]


@pytest.fixture
def newcomer(tmp_path, request):
    user = WindowsUser(tmp_path)
    request.addfinalizer(user.leave)
    return user


def stored(user, key):
    user.run("reg", "export", key, user.prefix / "key.reg", "/y")
    text = (user.prefix / "key.reg").read_text(encoding="utf-16").replace("\\\n  ", "")
    values = dict(re.findall(r'(?m)^"(.*?)"=(.*)$', text))
    for name, value in values.items():
        if value.startswith("hex(2):"):
            values[name] = bytes.fromhex(value[7:].replace(",", "")).decode("utf-16")[:-1]
    return values


def wait_until(is_so):
    for _ in range(1200):
        if is_so():
            return
        time.sleep(0.05)
    pytest.fail("It did not happen.")


def processes(user):
    return set(re.findall(r"(?m)^\S+\.exe", user.run("tasklist")))


# ---- The installer ----


def test_it_reaches_every_profile_and_leaves_what_is_not_its_own(newcomer):
    profiles = newcomer.home / "AppData/Roaming/GIMP"
    theirs = profiles / "3.2/plug-ins/acuity/notes.txt"
    theirs.parent.mkdir(parents=True)
    theirs.write_text("mine")
    (profiles / "3.2 backup").mkdir()
    path = r"%USERPROFILE%\tools;C:\Größe"
    newcomer.set(ENVIRONMENT, "Path", path, "REG_EXPAND_SZ")

    for _ in range(2):
        assert "Restart GIMP" in newcomer.install()
    assert {file.parents[2].name for file in profiles.rglob("acuity.exe")} == {"3.0", "3.2"}
    commands = rf"C:\users\{newcomer.NAME}\AppData\Local\Programs\Acuity\bin"
    assert stored(newcomer, ENVIRONMENT)["Path"] == f"{path};{commands}"
    assert "uninstall.exe" in stored(newcomer, APP)["UninstallString"]

    newcomer.uninstall()
    assert stored(newcomer, ENVIRONMENT)["Path"] == path
    newcomer.run("reg", "query", APP, status=1)
    assert list(theirs.parent.iterdir()) == [theirs]
    assert not newcomer.programs.exists()


def test_it_says_what_stands_in_its_way(newcomer):
    (newcomer.release / "plug-in").rename(newcomer.release / "away")
    assert "Extract All" in newcomer.install(status=1)
    (newcomer.release / "away").rename(newcomer.release / "plug-in")

    newcomer.run("reg", "delete", newcomer.REGISTERED, "/f")
    assert "Found no GIMP 3" in newcomer.install(status=1)
    assert not (newcomer.home / "AppData/Roaming/GIMP").exists()

    named = {"ACUITY_GIMP": r"C:\Program Files\GIMP 3\bin\gimp-console-3.0.exe"}
    command = newcomer.release / "bin/acuity-batch.exe"
    assert "GIMP 3 was not found" in newcomer.run(command, status=2)
    assert "not installed in it" in newcomer.run(command, status=2, env=named)
    newcomer.install(env=named)
    gimp = Gimp(newcomer.home, newcomer.command)
    script = gimp.script('(close-port (open-output-file (path "ready"))) (usleep 60000000)')
    with subprocess.Popen(batch(script, newcomer.command), stderr=subprocess.DEVNULL) as running:
        try:
            wait_until((newcomer.home / "ready").exists)
            assert "Close GIMP" in newcomer.install(status=1)
            assert "Close GIMP" in newcomer.uninstall(status=1)
        finally:
            running.kill()
    assert newcomer.batch.exists()


# ---- In GIMP ----


def test_filters_run_in_gimps_process_on_one_context(gimp, photo):
    gimp.write("in.tif", photo[:40, :60])
    blur = convolve(shape="box", radius=1, space="perceptual", device="cuda")
    driver = gimp.folder / "driver"
    driver.mkdir()
    shutil.copy(BUILD / "tests/emulator/nvcuda.dll", driver)
    env = {"WINEPATH": str(driver), "EMULATOR_TRACE": "1"}
    gimp.run(OPEN, blur, blur, '(export-drawable (top image) "out.tif")', env=env)
    assert gimp.output.count("emulator: created a context") == 1
    wanted = photo[:40, :60] / 255
    for _ in range(2):
        wanted = ndimage.uniform_filter(wanted, (3, 3, 1), mode="nearest")
    assert_allclose(gimp.read("out.tif")[..., :3], wanted, atol=1.1 / 255)


def test_the_module_speaks_gimps_language(gimp, photo):
    gimp.write("in.tif", photo[:40, :60])
    refused = f'(say-error "cuda" (lambda () {convolve(device="cuda")}))'
    english = gimp.run(OPEN, refused, env={})
    german = gimp.run(OPEN, refused, env=GERMAN)
    assert "No NVIDIA driver was found (nvcuda.dll)" in english["cuda"]
    assert "NVIDIA-Treiber" in german["cuda"]


def test_passes_are_exported_over_the_file_that_they_came_from(gimp):
    shutil.copy(TOP / "tests/data/renders/room_noisy.exr", gimp.folder / "räume.exr")
    gimp.run(
        '(define image (open-passes "räume.exr")) (export-drawable (top image) "before.tif")',
        "(plug-in-acuity-export-passes #:run-mode RUN-NONINTERACTIVE #:image image",
        '  #:file (path "räume.exr"))',
        '(export-drawable (top (open-passes "räume.exr")) "after.tif")',
    )
    assert np.array_equal(gimp.read("before.tif"), gimp.read("after.tif"))
    assert not list(gimp.folder.glob(".acuity*"))


# ---- acuity-batch.exe ----


def test_from_cmd_with_wildcards(user, gimp, photo):
    for name in "été 1.TIF", "été 2.tif", "other.tif":
        gimp.write(name, photo[:40, :60])
    words = "acuity-batch", *BLUR, "été *.tif", "--format", "png", "--output", "100% ré sults"
    done = run_captured(user.command("cmd", "/c", *words), cwd=gimp.folder)
    assert done.returncode == 0, done.stderr
    assert done.stdout.splitlines() == [rf"100% ré sults\été {i}.png" for i in (1, 2)]
    assert done.stderr == "Written: 2. Skipped: 0. Failed: 0.\n"
    assert len(list((gimp.folder / "100% ré sults").iterdir())) == 2
    assert not list(user.home.glob("**/Temp/*acuity*"))


def test_folders_as_powershell_completes_them(user, gimp, photo):
    (gimp.folder / "my photos").mkdir()
    gimp.write("my photos/1.tif", photo[:40, :60])
    line = rf'@acuity-batch {" ".join(BLUR)} ".\my photos\" --output ".\my results\"'
    (gimp.folder / "job.cmd").write_text(line)
    user.run("cmd", "/c", "job.cmd", cwd=gimp.folder)
    assert (gimp.folder / "my results/1.tif").exists()


def test_statuses(user, gimp, photo):
    gimp.write("good.tif", photo[:40, :60])
    (gimp.folder / "bad.tif").write_text("no picture")

    def run(*words, status, **env):
        return user.run(user.batch, *words, status=status, cwd=gimp.folder, env=env)

    assert "denoise-photo" in run(status=0)
    assert "bad.tif: " in run(*BLUR, "bad.tif", "good.tif", "-o", "out", status=1)
    assert "Written: 1." in run(*BLUR, "good.tif", "-o", "out", "--overwrite", status=0)
    assert "never written over" in run(*BLUR, "GOOD.TIF", "-o", ".", "--overwrite", status=1)
    assert '"*.jpg" has no pictures' in run(*BLUR, "*.jpg", "-o", "out", status=2)
    assert "must be a filter" in run("blür", status=2)
    assert "did not start" in run(*BLUR, status=2, ACUITY_GIMP="no-such-gimp")


def test_the_plug_in_speaks_gimps_language(user):
    assert "nicht »blür«" in user.run(user.batch, "blür", status=2, env=GERMAN)


def test_frames_from_exr_to_exr(user, gimp):
    for i in 1, 2:
        shutil.copy(TOP / "tests/data/renders/room_noisy.exr", gimp.folder / f"bild_000{i}.exr")
    said = user.run(user.batch, "denoise-render", "bild_####.exr", "-o", "fertig", cwd=gimp.folder)
    assert "Written: 2." in said
    first, second = (file.read_bytes() for file in (gimp.folder / "fertig").iterdir())
    assert first == second != (gimp.folder / "bild_0001.exr").read_bytes()


def test_killing_it_ends_gimp_and_leaves_no_draft(user, gimp):
    for i in range(40):
        shutil.copy(TOP / "tests/data/renders/room_noisy.exr", gimp.folder / f"{i}.exr")
    words = user.batch, "denoise-render", "--method", "adaptive", "*.exr", "-o", "out"
    with subprocess.Popen(user.command(*words), cwd=gimp.folder):
        wait_until(lambda: list(gimp.folder.glob("out/.acuity-*")))
        user.run("taskkill", "/f", "/im", "acuity-batch.exe")
    wait_until(lambda: not processes(user) & {"acuity.exe", "gimp-console-3.0.exe"})
    assert not list(gimp.folder.glob("out/.acuity-*"))
    assert len(list(gimp.folder.glob("out/*.exr"))) < 40
