"""What earlier releases wrote, and scripts written for them, still work. See ../compat."""

import json
import re
import shutil
from pathlib import Path

import convolve_oracle
import numpy as np
import oracle
import pytest
from features import leaves
from harness import TOP, convolve, scheme
from numpy.testing import assert_allclose, assert_array_equal

RELEASES = sorted(path for path in (TOP / "tests/compat").iterdir() if path.is_dir())
STORED_FOLDER = "file:///tmp/compat"  # In the saved settings' file names.
SETTINGS = "GimpProcedureConfigRun-plug-in-acuity-"
# Defaults that have changed since. The changelog tells users of each.
NEW_DEFAULTS = {
    ("plug-in-acuity-stack takes", "mode gchararray default 'mean'"): "'burst'",
    (
        "plug-in-acuity-denoise-render takes",
        "method gchararray default 'collaborative'",
    ): "'learned'",
}


def stored(pattern):
    files = [file for release in RELEASES for file in sorted(release.glob(pattern))]
    assert files, pattern
    return pytest.mark.parametrize("file", files, ids=lambda file: file.parent.name)


def introspect(function, *files):
    source = str(Path(__file__).with_name("introspect.py"))
    code = f"exec(open({source!r}).read()); {function}(*{list(map(str, files))!r})"
    return f"(python-fu-eval #:run-mode RUN-NONINTERACTIVE #:script {scheme(code)})"


def sections(file):
    parts = (part.splitlines() for part in file.read_text(encoding="utf-8").split("\n\n"))
    return {title: lines for title, *lines in parts}


@pytest.fixture
def scene(gimp, rng):
    """Also makes the other files that the stored scripts and settings name."""
    codes = leaves(160, 120, colors=3)
    gimp.write("scene.tif", codes)
    gimp.write("grain.tif", rng.normal(128, 12, (64, 64, 3)).round().astype(np.uint8))
    shutil.copy(TOP / "tests/data/renders/room_noisy.exr", gimp.folder / "render.exr")
    (gimp.folder / "kernel.txt").write_text("5 0 0 0 1")
    return codes / 255


@stored("interface.txt")
def test_the_interface_has_only_grown(gimp, file):
    gimp.run(introspect("write_interface", gimp.folder / "interface.txt"))
    today = sections(gimp.folder / "interface.txt")
    for title, lines in sections(file).items():
        expected = [
            f"{line.rpartition(' ')[0]} {new}" if (new := NEW_DEFAULTS.get((title, line))) else line
            for line in lines
        ]
        assert today[title][: len(lines)] == expected, title


@stored("every-procedure.scm")
def test_the_script_runs(gimp, scene, file):
    gimp.run(f"(load {scheme(file)})")
    assert "Every procedure answered." in gimp.output
    # This warning is all that an unknown choice gets.
    assert "is invalid or out of range" not in gimp.output


@stored("live.xcf")
def test_live_filters_open_whole_and_draw_the_same(gimp, file):
    """The layers lie side by side, from the top of the stack on."""
    expected = json.loads(file.with_suffix(".json").read_text(encoding="utf-8"))
    visible = '(export-drawable (car (gimp-layer-new-from-visible image image "")) "{}")'
    gimp.run(
        introspect("write_live_filters", file, gimp.folder / "found.json"),
        f"(define image (car (gimp-file-load RUN-NONINTERACTIVE {scheme(file)})))",
        visible.format("filtered.tif"),
        """(for-each (lambda (layer)
                       (for-each gimp-drawable-filter-delete
                                 (vector->list (car (gimp-drawable-get-filters layer)))))
                     (layers image))""",
        visible.format("plain.tif"),
    )
    found = json.loads((gimp.folder / "found.json").read_text(encoding="utf-8"))
    assert list(found) == list(expected)
    plain, filtered = (
        np.hsplit(gimp.read(name)[..., :3], len(expected)) for name in ("plain.tif", "filtered.tif")
    )
    for (name, settings), before, after in zip(expected.items(), plain, filtered, strict=True):
        (live,) = found[name]
        # XCF rounds doubles to floats.
        assert {key: live[key] for key in settings} == pytest.approx(settings, rel=1e-6), name
        assert before.std() > 0.05
        assert_allclose(after, convolve_oracle.convolved(before, settings), atol=1e-4, err_msg=name)


@stored("kernel.txt")
def test_a_saved_kernel_loads(gimp, scene, file):
    gimp.run(
        '(define image (open "scene.tif"))',
        convolve(shape="file", kernel_file=file),
        '(export image "out.tif")',
    )
    assert_allclose(gimp.read("out.tif"), oracle.blurred(scene, np.loadtxt(file)), atol=0.51 / 255)


def as_arguments(text):
    """Saved settings as Script-Fu's arguments. A layer is saved as its ID and its name."""
    for name, value in re.findall(r"(?m)^\((\S+) (.*)\)$", text):
        if value in ("NULL", '""'):
            continue
        if name.startswith("saved-"):
            name = name.removeprefix("saved-")
            value = "(layer-named image " + re.sub(r"\d+ ", "", value, count=1) + ")"
        elif STORED_FOLDER in value:
            value = "(path " + value.replace(f"{STORED_FOLDER}/", "") + ")"
        yield f"#:{name} " + {"yes": "TRUE", "no": "FALSE"}.get(value, value)


# How to come by an image for a procedure, and the layers to give it.
PHOTO = """(define image (open "scene.tif")) (define lower (top image))
  (gimp-item-set-name (add-layer image "grain.tif") "Spread")
  (gimp-layer-resize (top image) 3 2 0 0)"""
SERIES = """(define image (open "scene.tif")) (define lower (top image))
  (define middle (add-layer image "scene.tif")) (gimp-drawable-brightness-contrast middle 0.1 0)
  (define upper (add-layer image "scene.tif")) (gimp-item-set-name upper "Upper")
  (gimp-layer-set-offsets upper 5 3)"""
RENDER = '(define image (open-passes "render.exr")) (gimp-image-crop image 48 48 0 0)'
SUBJECTS = {
    "convolve": (PHOTO, "lower"),
    "keypoints": (PHOTO, "lower"),
    "denoise-photo": (PHOTO, "lower"),
    "denoise-render": (RENDER, "(top image)"),
    "align": (SERIES, "upper lower"),
    "stack": (SERIES, "upper middle lower"),
}


def outcome(procedure, name, rest):
    """Runs a procedure, and records the image as `name`."""
    start, drawables = SUBJECTS[procedure]
    return f"""{start}
      (plug-in-acuity-{procedure} #:image image #:drawables (vector {drawables}) {rest})
      (say "{name}" (map (lambda (path) (vector-length (car (gimp-path-get-strokes path))))
                         (vector->list (car (gimp-image-get-paths image)))))
      (export-drawable (car (gimp-layer-new-from-visible image image "")) "{name}.tif")"""


@stored("plug-in-settings")
def test_saved_settings_do_what_the_same_arguments_do(gimp, scene, file):
    """Only a dialog loads a preset, but with the reader of the last-used values, so here it takes
    their place."""
    profile = gimp.folder / "profile"
    (profile / file.name).mkdir(parents=True)
    for ending in (".last", ".default"):
        forms, procedures = [], []
        for saved in file.glob(f"{SETTINGS}*{ending}"):
            text = saved.read_text(encoding="utf-8")
            copy = profile / file.name / f"{saved.stem}.last"
            copy.write_text(text.replace(STORED_FOLDER, gimp.folder.as_uri()), encoding="utf-8")
            name = saved.stem.removeprefix(SETTINGS)
            procedures.append(name)
            forms.append(outcome(name, f"{name}-saved", "#:run-mode RUN-WITH-LAST-VALS"))
            forms.append(outcome(name, f"{name}-named", " ".join(as_arguments(text))))
        said = gimp.run(*forms, env={"ACUITY_PROFILE": str(profile)})
        assert procedures
        assert not re.search("Loading last used values|is invalid or out of range", gimp.output)
        for name in procedures:
            assert said[f"{name}-saved"] == said[f"{name}-named"]
            saved, named = (gimp.read(f"{name}-{how}.tif") for how in ("saved", "named"))
            assert_array_equal(saved, named, err_msg=name + ending)
