"""The core's tests under Wine: on every instruction set, and with the emulator as nvcuda.dll."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from harness import BUILD, TOP, run_captured
from users import Wine

TESTS = json.loads((BUILD / "meson-info/intro-tests.json").read_text(encoding="utf-8"))
OWN_STRUCTURE = (
    r"Layout\n +0 \| struct (Acuity\w+|\(unnamed at [^\n]*/(?:core|cuda)/\S+\))\n(.*?sizeof=\d+)"
)
FLAGS = Path("/proc/cpuinfo").read_text(encoding="utf-8").split()


@pytest.fixture(scope="module")
def wine(tmp_path_factory, request):
    wine = Wine(tmp_path_factory.mktemp("core"))
    request.addfinalizer(wine.leave)
    return wine


@pytest.mark.parametrize("test", TESTS, ids=[test["name"] for test in TESTS])
def test_core(wine, test):
    is_emulated = "ACUITY_REQUIRE_GPU" in test["env"]
    folders = [f"{os.environ['ACUITY_PREFIX']}/bin", *[f"{BUILD}/tests/emulator"] * is_emulated]
    env = {**test["env"], "WINEPATH": ";".join(folders)}
    done = run_captured(wine.command(*test["cmd"]), env, cwd=BUILD)
    assert done.returncode == 0 and "\nok 1 " in done.stdout, done.stdout[-3000:] + done.stderr
    if "/baseline/" in done.stdout:
        for name, flag in ("avx2", "avx2"), ("avx512", "avx512vl"):
            assert flag not in FLAGS or re.search(rf"(?m)^ok \d+ /{name}/\S+$", done.stdout)


@pytest.mark.parametrize("kernels", sorted(BUILD.glob("tests/emulator/*.cc")), ids=lambda p: p.stem)
def test_structures_are_laid_out_as_the_kernels_expect(kernels):
    """Those are compiled on Linux, where a long and a bit field are not as on Windows."""
    layouts = []
    for target in "x86_64-linux-gnu", "x86_64-w64-mingw32ucrt":
        dump = subprocess.check_output(
            ["clang++", f"--target={target}", f"-I{TOP}", "-w", "-fsyntax-only", kernels]
            + ["-Xclang", "-fdump-record-layouts-complete"],
            text=True,
        )
        own = re.findall(OWN_STRUCTURE, dump, re.DOTALL)
        layouts.append(
            {name: re.findall(r"(?m)^ *\d\S* \||sizeof=\d+", text) for name, text in own}
        )
    assert layouts[0] and layouts[0] == layouts[1]
