"""The check that stands between a build and a release, on small libraries with one fault each."""

import struct
import subprocess

import pytest
from harness import TOP

ENTRIES = [(1, 52), *((2, arch) for arch in (52, 60, 75, 80, 86, 90, 120))]


def fatbin(entries=ENTRIES, compiler="12.9"):
    body = b"".join(struct.pack("<H2xIQ12xI", kind, 32, 0, arch) for kind, arch in entries)
    data = struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(body)) + body
    data += f"release {compiler}, V".encode()
    return f"__attribute__((used)) static const char kernels[] = {{ {str(list(data))[1:-1]} }};"


def library(file, source, *flags):
    command = ["cc", "-shared", "-fPIC", "-xc", "-", "-xnone", "-Wl,--no-as-needed", "-o", file]
    subprocess.run([*command, *flags], input=source, text=True, check=True)


def check(folder, source, *flags):
    library(folder / "acuity.so", source, *flags)
    command = [TOP / "tools/check-release.py", folder, "/my/checkout"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == bool(done.stderr)
    return done.stderr


@pytest.mark.parametrize(
    ("source", "flags", "fault"),
    [
        (fatbin(), ["-Wl,-rpath,/opt/lib"], "looks for libraries in /opt/lib"),
        (fatbin() + 'static char *a = "/my/checkout/po";', [], "holds the path /my/checkout"),
        (fatbin() + 'static char *a = "../core/a.c";', [], "holds the path ../core/a.c"),
        (fatbin() + "int fftwf_plan;", [], "such as fftwf_plan"),
        (fatbin(ENTRIES[:-1]), [], "lacks kernels for sm 120"),
        (fatbin(ENTRIES[1:]), [], "lacks kernels for ptx 52"),
        (fatbin(compiler="13.0"), [], "from CUDA 13.0"),
        ("", [], "lacks kernels"),
    ],
    ids=range(8),
)
def test_faults(tmp_path, source, flags, fault):
    assert fault in check(tmp_path, source, *flags)


def test_a_library_must_be_inside_and_found(tmp_path):
    library(tmp_path / "libother.so", "")
    flags = [f"-L{tmp_path}", "-lother"]
    assert "needs libother.so" in check(tmp_path, fatbin(), *flags)
    assert not check(tmp_path, fatbin(), *flags, "-Wl,-rpath,$ORIGIN")


def test_nvidias_libraries_may_not_even_be_inside(tmp_path):
    library(tmp_path / "libcudart.so", "")
    flags = [f"-L{tmp_path}", "-lcudart", "-Wl,-rpath,$ORIGIN"]
    assert "links NVIDIA's libcudart.so" in check(tmp_path, fatbin(), *flags)
