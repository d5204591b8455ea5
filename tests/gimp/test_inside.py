"""The procedures at work in GIMP's process, and in the plug-in where GIMP lacks the module."""

import os
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import oracle
import pytest
from features import leaves
from harness import BUILD, Gimp, arguments, batch, convolve, live, with_build
from numpy.testing import assert_allclose, assert_array_equal

ALL = "(car (gimp-image-get-layers image))"
OPEN = '(define image (open "0.tif")) (add-layer image "1.tif") (add-layer image "2.tif")'
FILTERS = {
    "convolve": {"shape": "disc", "radius": 9},
    "deblur": {"shape": "disc", "radius": 2, "method": "wiener"},
    "denoise-photo": {},
    "denoise-render": {},
    "keypoints": {},
    "align": {},
    "stack": {"mode": "median"},
}


def call(name, **settings):
    drawables = ALL if name in ("align", "stack") else "(vector (top image))"
    rest = arguments(FILTERS[name] | settings)
    return f"(plug-in-acuity-{name} #:run-mode RUN-NONINTERACTIVE #:image image #:drawables {drawables} {rest})"  # noqa: E501


def without_module(*command):
    return with_build("bash", "-c", 'GEGL_PATH=${GEGL_PATH%:*} exec "$@"', "-", *command)


def write_frames(gimp, rng, width=333, height=250):
    scene = leaves(width + 9, height + 9, colors=3)
    frames = [scene[3 * i :, 4 * i :][:height, :width] for i in range(3)]
    frames = [np.clip(f + rng.normal(0, 6, f.shape), 0, 255).astype(np.uint8) for f in frames]
    for i, frame in enumerate(frames):
        gimp.write(f"{i}.tif", frame)
    return frames


def every_layer(prefix):
    export = f'(export-drawable layer (string-append "{prefix}-" (number->string i) ".tif"))'
    return f"(let ((i 0)) (for-each (lambda (layer) {export} (set! i (+ i 1))) (layers image)))"


def read_layers(gimp, prefix):
    return [gimp.read(file.name) for file in sorted(gimp.folder.glob(f"{prefix}-?.tif"))]


@pytest.mark.sanitized
def test_the_plug_in_alone_gives_the_same_pixels(gimp, rng, device):
    frames = write_frames(gimp, rng)
    ellipse = "(gimp-image-select-ellipse image CHANNEL-OP-REPLACE 31 17 200 150)"
    cases = {name: call(name, device=device) for name in FILTERS}
    cases["selected"] = ellipse + call("convolve", device=device, output="replace")
    has_module = '(say-error "module" (lambda () (gimp-drawable-filter-new (top image) "acuity:convolve" "")))'  # noqa: E501
    for side, launch in ("in", with_build), ("out", without_module):
        forms = [OPEN + form + every_layer(side + name) for name, form in cases.items()]
        said = Gimp(gimp.folder, launch).run(*forms, has_module)
        assert (said["module"] == "no error") == (side == "in")
    for name in cases:
        inside, outside = read_layers(gimp, "in" + name), read_layers(gimp, "out" + name)
        assert len(inside) == len(outside) >= 3
        for ours, theirs in zip(inside, outside, strict=True):
            assert_array_equal(ours, theirs, name)
        unchanged = [np.array_equal(a, b / 255) for a, b in zip(inside, frames[::-1], strict=False)]
        assert not all(unchanged), name


@pytest.mark.parametrize(("launch", "contexts"), [(with_build, 1), (without_module, 3)])
def test_gimp_keeps_one_context(gimp, rng, emulator, launch, contexts):
    write_frames(gimp, rng, 40, 30)
    gimp.launch = launch
    forms = [call(name, device="cuda") for name in ("stack", "keypoints", "convolve")]
    if launch is with_build:
        forms.append(live(device="cuda"))
    gimp.run(OPEN, *forms, env={**emulator, "EMULATOR_TRACE": "1"})
    assert gimp.output.count("emulator: created a context") == contexts


@pytest.mark.sanitized
def test_a_fault_of_the_card_costs_no_result_and_it_is_used_again(gimp, rng, emulator):
    frames = write_frames(gimp, rng, 60, 40)
    blur = convolve(shape="box", radius=1, device="cuda")
    gimp.run(
        *(f'{OPEN} {blur} (export-drawable (top image) "out{i}.tif")' for i in range(2)),
        env={**emulator, "EMULATOR_TRACE": "1", "EMULATOR_FAULT": "cuLaunchKernel:2:719:2"},
    )
    assert gimp.output.count("in place of the GPU") == 1
    assert gimp.output.count("emulator: created a context") == 2
    for i in range(2):
        expected = oracle.blurred(frames[2] / 255, np.ones((3, 3)))
        assert_allclose(gimp.read(f"out{i}.tif"), expected, atol=0.503 / 255)


@pytest.mark.sanitized
def test_more_layers_than_an_operation_has_pads(gimp):
    values = [(7 * i * i) % 251 for i in range(131)]
    fills = (
        f"(gimp-context-set-foreground '({v} {v} {v}))"
        '(let ((layer (car (gimp-layer-new image "" 9 7 RGB-IMAGE 100 LAYER-MODE-NORMAL))))'
        "(gimp-image-insert-layer image layer 0 0) (gimp-drawable-fill layer FILL-FOREGROUND))"
        for v in values
    )
    image = "(define image (car (gimp-image-new 9 7 RGB)))"
    gimp.run(image, *fills, call("stack"), '(export-drawable (top image) "out.tif")')
    assert_allclose(gimp.read("out.tif")[..., :3], np.median(values) / 255, atol=1e-4)


# ---- Lack of memory ----


@pytest.fixture
def scarce(gimp):
    library = BUILD / "tests/gimp/libscarce.so"
    preloaded = " ".join([os.environ.get("ACUITY_PRELOAD", ""), str(library)])
    return {"ACUITY_PRELOAD": preloaded, "SCARCE_FILE": str(gimp.folder / "scarce")}


def refuse_from(size):
    return f'(call-with-output-file (path "scarce") (lambda (port) (display {size} port)))'


PLENTY = refuse_from(1 << 50)


@pytest.mark.sanitized
def test_without_memory_each_filter_fails_and_nothing_changes(gimp, rng, scarce):
    frames = write_frames(gimp, rng)
    forms = [f'(say-error "{name}" (lambda () {call(name, device="cpu")}))' for name in FILTERS]
    again = convolve(shape="box", radius=1) + '(export-drawable (top image) "again.tif")'
    said = gimp.run(OPEN, refuse_from(20000), *forms, every_layer("out"), PLENTY, again, env=scarce)
    assert all("not enough memory" in said[name] for name in FILTERS), said
    for layer, frame in zip(read_layers(gimp, "out"), frames[::-1], strict=True):
        assert_array_equal(layer, frame / 255)
    expected = oracle.blurred(frames[2] / 255, np.ones((3, 3)))
    assert_allclose(gimp.read("again.tif"), expected, atol=0.503 / 255)


def test_little_memory_is_enough(gimp, rng, scarce):
    frames = write_frames(gimp, rng, 1500, 1000)
    blur = {"shape": "box", "radius": 2, "device": "cpu"}
    gimp.run(
        refuse_from(1 << 20),
        OPEN + live(**blur) + '(export-drawable (top image) "live.tif")',
        OPEN + convolve(**blur) + '(export-drawable (top image) "called.tif")',
        env=scarce,
    )
    expected = oracle.blurred(frames[2] / 255, np.ones((5, 5)))
    for name in "live.tif", "called.tif":
        assert_allclose(gimp.read(name)[..., :3], expected, atol=0.503 / 255)


@pytest.mark.sanitized
def test_a_live_filter_keeps_nothing_of_a_failure(gimp, rng, scarce):
    frames = write_frames(gimp, rng)
    shown = '(export-drawable (car (gimp-layer-new-from-visible image image "")) "out.tif")'
    blur = live("append", shape="box", radius=2, device="cpu")
    redraw = "(gimp-item-set-visible (top image) FALSE) (gimp-item-set-visible (top image) TRUE)"
    gimp.run(OPEN, refuse_from(1), blur, shown, PLENTY, redraw, shown, env=scarce)
    assert "not enough memory" in gimp.output
    expected = oracle.blurred(frames[2] / 255, np.ones((5, 5)))
    assert_allclose(gimp.read("out.tif")[..., :3], expected, atol=0.503 / 255)


# ---- Cancelling ----


def threads(session):
    """{(process's name, thread's name): (process, seconds of work)}"""
    found = {}
    for stat in Path("/proc").glob("[0-9]*/task/*/stat"):
        try:
            name, _, rest = stat.read_text().partition("(")[2].rpartition(")")
            owner = (stat.parents[2] / "comm").read_text().strip()
        except OSError:
            continue
        fields = rest.split()
        if int(fields[3]) == session:
            found[owner, name] = int(stat.parts[2]), int(fields[11]) / os.sysconf("SC_CLK_TCK")
    return found


@pytest.mark.parametrize(
    ("launch", "output"),
    [
        pytest.param(with_build, "replace", marks=pytest.mark.sanitized),
        (with_build, "new-layer"),
        (without_module, "replace"),
    ],
)
def test_cancel_stops_the_work_and_leaves_the_image_untouched(gimp, rng, launch, output):
    """Cancel is SIGKILL. It comes here with the small layer done and the large one under way."""
    large, small = (rng.integers(0, 256, (n, n, 3), np.uint8) for n in (4000, 20))
    gimp.write("in.tif", large)
    gimp.write("small.tif", small)
    slow = convolve("small layer", sigma=150, response="hmax", device="cpu", output=output)
    script = gimp.script(
        '(define image (open "in.tif")) (define layer (top image))',
        '(define small (add-layer image "small.tif"))',
        f'(say-error "end" (lambda () {slow}))',
        '(say "layers" (length (layers image)))',
        '(export-drawable layer "a.tif") (export-drawable small "b.tif")',
    )
    worker = ("gimp-console-3", "acuity-guest") if launch is with_build else ("acuity", "acuity")
    with subprocess.Popen(
        batch(script, launch), stdout=subprocess.PIPE, text=True, start_new_session=True
    ) as process:
        while (seen := threads(process.pid)).get(worker, (0, 0))[1] < 0.33:
            assert process.poll() is None
            time.sleep(0.005)
        os.kill(seen["acuity", "acuity"][0], signal.SIGKILL)
        while later := threads(process.pid).get(worker):
            assert later[1] < seen[worker][1] + 1
            time.sleep(0.005)
        said = process.stdout.read()
    assert "said layers 2" in said and "no error" not in said
    assert_array_equal(gimp.read("a.tif")[..., :3], large / 255)
    assert_array_equal(gimp.read("b.tif")[..., :3], small / 255)
