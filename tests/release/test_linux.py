"""Which libraries the release takes, by the loader's own account."""

import re
import shutil
from pathlib import Path

import pytest
from harness import TOP, convolve, live
from users import APPDIR


def bindings(gimp, *forms):
    """Pairs of a symbol's beginning and the library that Acuity has it from."""
    gimp.run(*forms, env={"LD_DEBUG": "bindings", "LD_DEBUG_OUTPUT": str(gimp.folder / "loader")})
    ours = r"binding file .*/acuity/.* \[0\] to (.*) \[0\]: normal symbol `([a-z]+)"
    bound = set()
    for log in gimp.folder.glob("loader.*"):
        text = log.read_text(encoding="utf-8")
        bound |= {(prefix, Path(library)) for library, prefix in re.findall(ours, text)}
        log.unlink()
    return bound


def test_the_libraries_in_use_are_those_inside(gimp):
    shutil.copy(TOP / "tests/data/renders/room_noisy.exr", gimp.folder)
    ways = [convolve] if APPDIR else [convolve, live]
    forms = (way(shape="disc", radius=40, device="cpu") for way in ways)
    bound = bindings(gimp, '(define image (open-passes "room_noisy.exr"))', *forms)
    # FFTW is linked in, so nothing of it is looked up.
    assert {(p, file.name) for p, file in bound if re.match("exr|libdeflate|fftw", p)} == {
        ("exr", "libacuity-OpenEXRCore.so"),
        ("libdeflate", "libacuity-deflate.so"),
    }


@pytest.mark.skipif(not APPDIR, reason="not in the AppImage")
def test_every_symbol_is_in_the_appimages_old_libraries(gimp, monkeypatch):
    monkeypatch.setenv("LD_BIND_NOW", "1")
    bound = bindings(gimp, "(plug-in-acuity-devices #:run-mode RUN-NONINTERACTIVE)")
    others = {file for _, file in bound if "acuity" not in file.name}
    assert {"libc.so.6", "libglib-2.0.so.0", "libgimp-3.0.so.0"} <= {file.name for file in others}
    assert all(file.is_relative_to(APPDIR) for file in others)


@pytest.mark.skipif(not APPDIR, reason="not in the AppImage")
def test_the_appimage_may_preload_its_libraries(user):
    """That of GIMP 3.2 does, into all that it starts."""
    starter = user.home / ".config/GIMP/3.0/plug-ins/acuity/acuity"
    libraries = ":".join(map(str, Path(APPDIR).glob("usr/lib/*/lib[cg]*.so.?")))
    said = user.run("env", f"APPDIR={APPDIR}", f"LD_PRELOAD={libraries}", starter, status=1)
    assert "must be run by GIMP" in said
