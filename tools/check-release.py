#!/usr/bin/env python3
"""check-release.py RELEASE_DIR FORBIDDEN_DIR...: fails unless the release can run elsewhere."""

import os
import re
import struct
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

# As docs/install.md promises.
NEWEST_GLIBC = (2, 36)
KERNELS = {"ptx 52", *(f"sm {arch}" for arch in (52, 60, 75, 80, 86, 90, 120))}

# What GIMP itself links, however it was built and packaged.
GIMP_HAS = re.compile(
    r"lib(c|m|g(lib|object|io|module)-2\.0|babl-0\.1|gegl-0\.4|gimp\w*-3\.0|g[dt]k-3|gdk_pixbuf-2\.0"
    r"|pango(cairo)?-1\.0|cairo|lcms2|json-glib-1\.0)\.so\.\d+|ld-linux-x86-64\.so\.2"
)
# The same for its installer, which is built in MSYS2's CLANG64; and what Windows 10 has.
GIMP_HAS_ON_WINDOWS = re.compile(
    r"lib(g(lib|object|io|module)-2\.0|babl-0\.1|gegl-0\.4|gimp\w*-3\.0|g[dt]k-3|gdk_pixbuf-2\.0"
    r"|pango(cairo)?-1\.0)-0\.dll|lib(cairo|lcms2)-2\.dll|libintl-8\.dll"
)
WINDOWS_HAS = re.compile(
    r"(api-ms-win-crt-[a-z]+-l1-1-0|advapi32|kernel32|shell32|shlwapi|user32)\.dll", re.IGNORECASE
)
ENTRY_POINTS = {"g_module_check_init", "gegl_module_query", "gegl_module_register"}
FATBIN = struct.pack("<IHH", 0xBA55ED50, 1, 16)


def output(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True, env={**os.environ, "LC_ALL": "C"})


def linking_faults(file: Path) -> Iterator[str]:
    elf = output("readelf", "--dynamic", "--version-info", "--wide", file)
    folders = []
    for entry in ":".join(re.findall(r"\(R(?:UN)?PATH\).*\[(.*)\]", elf)).split(":"):
        if entry.startswith("$ORIGIN") and ".." not in entry:
            folders.append(file.parent / entry.removeprefix("$ORIGIN").lstrip("/"))
        elif entry:
            yield f"looks for libraries in {entry}"
    for name in re.findall(r"\(NEEDED\).*\[(.*)\]", elf):
        if re.match(r"lib(acuity-)?(cu|nv|npp)", name):
            yield f"links NVIDIA's {name}"
        elif not GIMP_HAS.fullmatch(name) and not any((f / name).is_file() for f in folders):
            yield f"needs {name}, which is neither inside nor one of GIMP's"
    for major, minor in set(re.findall(r"Name: GLIBC_(\d+)\.(\d+)", elf)):
        if (int(major), int(minor)) > NEWEST_GLIBC:
            yield f"needs glibc {major}.{minor}"


def import_faults(file: Path) -> Iterator[str]:
    """The programs that GIMP does not start have no path to its libraries."""
    imports = output("llvm-readobj", "--coff-imports", file)
    for name in re.findall(r"^  Name: (.*)", imports, re.MULTILINE):
        if not WINDOWS_HAS.fullmatch(name) and not (
            file.stem == "acuity" and GIMP_HAS_ON_WINDOWS.fullmatch(name)
        ):
            yield f"needs {name}, which it may not find"
    # Whether libintl has a printf() or a setlocale() of its own depends on how it was built.
    for name in re.findall(r"Symbol: (libintl_\w+)", imports):
        if not re.search("gettext|textdomain", name):
            yield f"needs {name}"


def path_faults(data: bytes, forbidden: list[str]) -> Iterator[str]:
    for folder in forbidden:
        if re.search(re.escape(os.fsencode(folder)) + rb"(?![\w.-])", data):
            yield f"holds the path {folder}"
    if data.startswith((b"\x7fELF", b"MZ")) and (
        source := re.search(rb"\.\./(core|cuda|plugin|ui|windows)/[\w./-]+\.(c|cu|h)\0", data)
    ):
        yield f"holds the path {source[0][:-1].decode()}"


def fatbins(data: bytes) -> Iterator[set[str]]:
    """What each holds. An entry's header gives its kind, its sizes and its architecture."""
    for match in re.finditer(re.escape(FATBIN), data):
        at = match.start() + 16
        end = at + struct.unpack_from("<Q", data, match.end())[0]
        entries = set()
        while at < end:
            kind, header, payload, arch = struct.unpack_from("<H2xIQ12xI", data, at)
            entries.add(f"{'ptx' if kind == 1 else 'sm'} {arch}")
            at += header + payload
        yield entries


def kernel_faults(data: bytes) -> Iterator[str]:
    for entries in list(fatbins(data)) or [set()]:
        if missing := KERNELS - entries:
            yield f"lacks kernels for {', '.join(sorted(missing))}"
    # Machine code names its compiler.
    if (compilers := set(re.findall(rb"release (\d+\.\d+), V", data))) != {b"12.9"}:
        yield f"has kernels from CUDA {b', '.join(sorted(compilers)).decode() or '?'}, not 12.9"


def symbol_faults(file: Path) -> Iterator[str]:
    if file.suffix == ".dll":
        shown = set(re.findall(r"Name: (\w+)", output("llvm-readobj", "--coff-exports", file)))
    else:
        shown = set(output("nm", "--dynamic", "--defined-only", "--just-symbols", file).split())
    if extra := shown - ENTRY_POINTS:
        yield f"shows GIMP's process {len(extra)} symbols, such as {min(extra)}"


def faults(file: Path, forbidden: list[str]) -> Iterator[str]:
    if file.is_symlink():
        yield "is a link"
    elif file.is_file():
        data = file.read_bytes()
        # A short name of the checkout, such as /src, may well occur in prose and in others' code.
        if file.suffix not in (".md", ".txt", ".png", ".jpg") and not (
            file.parent.name == "licenses" or file.name.startswith("libacuity-")
        ):
            yield from path_faults(data, forbidden)
        if data.startswith(b"\x7fELF"):
            yield from linking_faults(file)
        if file.suffix in (".exe", ".dll"):
            yield from import_faults(file)
        if file.name in ("acuity.so", "acuity.dll", "acuity.exe") or file.match("lib/acuity"):
            yield from kernel_faults(data)
        if file.name in ("acuity.so", "acuity.dll"):
            yield from symbol_faults(file)


def main() -> None:
    release = Path(sys.argv[1])
    found = [
        f"{file.relative_to(release)} {fault}"
        for file in sorted(release.rglob("*"))
        for fault in dict.fromkeys(faults(file, sys.argv[2:]))
    ]
    if found:
        sys.exit("\n  ".join(["This is not fit for release:", *found]))


if __name__ == "__main__":
    main()
