"""Runs Script-Fu in real GIMP, with this build."""

import os
import re
import shlex
import subprocess
from pathlib import Path

import numpy as np
import tifffile

TOP = Path(__file__).parents[2]
BUILD = Path(os.environ.get("ACUITY_BUILD", TOP / "build"))
SECONDS = 500


def with_build(*command):
    launcher = shlex.split(os.environ.get("ACUITY_ROOTED", ""))
    return [*launcher, "bash", str(TOP / "tools/with-build"), str(BUILD), *map(str, command)]


def batch(script_file, launch=with_build):
    interpreter = "--batch-interpreter=plug-in-script-fu-eval"
    load = f"(load {scheme(script_file)})"
    return launch("gimp-console-3", "-nidf", interpreter, "-b", load, "--quit")


def run_captured(command, env=None, **options):
    """`env` is added to this process's own. The caller judges the exit status."""
    env = env or {}
    languages = [env[name] for name in ("LANGUAGE", "LC_ALL", "LANG") if name in env]
    if languages and "ACUITY_PROFILE" in os.environ:
        # With each change of a profile's language, GIMP asks every plug-in for its words again.
        env = {"ACUITY_PROFILE": "-".join([os.environ["ACUITY_PROFILE"], *languages]), **env}
    return subprocess.run(
        command,
        env={**os.environ, **env},
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=SECONDS,
        check=False,
        **options,
    )


def assert_clean(status, output):
    assert status == 0, output
    # Good runs print "Broken pipe" too, when GIMP hangs up first.
    assert not re.search(
        r"(Acuity|\(acuity:\d+\)).*(CRITICAL|WARNING)(?!.*gimp_flush)|fatal error", output
    ), output


class Raw(str):
    """Scheme code, where a value is expected."""


def scheme(value):
    if isinstance(value, Raw):
        return value
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, (str, Path)):
        text = str(value)  # A literal holds 1023 bytes.
        parts = (text[i : i + 200] for i in range(0, len(text), 200))
        quoted = ('"' + p.replace("\\", "\\\\").replace('"', '\\"') + '"' for p in parts)
        return f"(string-append {' '.join(quoted)})"
    return repr(value)


def matrix_text(kernel):
    return "\n".join(" ".join(repr(float(value)) for value in row) for row in kernel)


def arguments(settings):
    if isinstance(settings.get("kernel"), np.ndarray):
        settings = {"shape": "matrix", **settings, "kernel": matrix_text(settings["kernel"])}
    return " ".join(f"#:{k.replace('_', '-')} {scheme(v)}" for k, v in settings.items())


def convolve(drawables="(top image)", **settings):
    """A call of the plug-in on `image`, which replaces the pixels unless told otherwise."""
    rest = arguments({"output": "replace", **settings})
    return f"(plug-in-acuity-convolve #:run-mode RUN-NONINTERACTIVE #:image image #:drawables (vector {drawables}) {rest})"  # noqa: E501


def live(how="merge", layer="(top image)", **settings):
    """Merges or appends the live filter."""
    return f'(gimp-drawable-{how}-new-filter {layer} "acuity:convolve" "" LAYER-MODE-REPLACE 1.0 {arguments(settings)})'  # noqa: E501


class Gimp:
    """A folder of files, and scripts that work on them."""

    resident = None  # Under pytest, the GIMP that scripts share.

    def __init__(self, folder, launch=with_build):
        self.launch = launch
        self.folder = Path(folder)
        self.output = ""

    def write(self, name, pixels, **tags):
        channels = 1 if pixels.ndim == 2 else pixels.shape[2]
        tifffile.imwrite(
            self.folder / name,
            pixels[..., 0] if pixels.ndim == 3 and channels == 1 else pixels,
            photometric="rgb" if channels >= 3 else "minisblack",
            extrasamples=["unassalpha"] if channels % 2 == 0 else None,
            planarconfig="contig" if channels > 1 else None,
            metadata=None,
            **tags,
        )

    def read(self, name):
        """As height x width x channels, with integers scaled to 0..1."""
        pixels = tifffile.imread(self.folder / name, key=0)
        scale = np.iinfo(pixels.dtype).max if pixels.dtype.kind == "u" else 1
        return np.atleast_3d(pixels).astype(float) / scale

    def script(self, *forms):
        file = self.folder / "script.scm"
        helpers = Path(__file__).with_name("helpers.scm")
        start = [f"(define folder {scheme(self.folder)})", f"(load {scheme(helpers)})"]
        file.write_text("\n".join([*start, *forms]), encoding="utf-8")
        return file

    def run(self, *forms, env=None):
        """Returns what the script said, by key. With `env`, even {}, GIMP is started for it."""
        script = self.script(*forms)
        if env is None and self.may_share(script):
            done = self.resident.run(scheme(f"(load {scheme(script)})"))
        else:
            done = run_captured(batch(script, self.launch), env)
        self.output = done.stdout + done.stderr
        assert_clean(done.returncode, self.output)
        return dict(re.findall(r"^said (\S+) (.*)$", self.output, re.MULTILINE))

    def may_share(self, script):
        if not (self.resident and self.resident.is_as_new() and self.launch is with_build):
            return False
        # A process remembers that its GPU has started or failed, and later filters would notice.
        return not re.search(r'"cuda"|acuity-devices', script.read_text(encoding="utf-8"))

    def has_gpu(self):
        said = self.run('(say "gpu" (cadr (plug-in-acuity-devices #:run-mode RUN-NONINTERACTIVE)))')
        return said["gpu"] == "1"
