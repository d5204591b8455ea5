"""acuity-batch as a user runs it, against SciPy, the procedures' own results and known scenes."""

import json
import os
import re
import shutil
from functools import partial
from pathlib import Path

import exr
import numpy as np
import oracle
import pytest
import tifffile
from harness import TOP, run_captured, with_build
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image, ImageCms
from scipy import ndimage

COMMAND = TOP / "plugin/batch/acuity-batch"
RENDERS = TOP / "tests/data/renders"
# Moves the picture one pixel to the right, in any colour space.
SHIFT = ["convolve", "--kernel", "0 0 1", "--border=wrap"]


def run_batch(folder, *arguments, status=0, env=None):
    done = run_captured(with_build("bash", COMMAND, *arguments), env, cwd=folder)
    assert done.returncode == status, done.stdout + done.stderr
    assert not re.search(r"\(acuity:\d+\)|Acuity-CRITICAL", done.stderr), done.stderr
    assert "execution error" not in done.stderr.lower(), done.stderr
    assert not list(folder.rglob(".acuity-*"))
    return done


@pytest.fixture
def batch(tmp_path):
    return partial(run_batch, tmp_path)


def save(path, pixels, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path, **options)
    return pixels


def load(path):
    return np.asarray(Image.open(path))


def levels(path):
    """From 0 to 255, at either depth."""
    pixels = load(path)
    return pixels * (255 / np.iinfo(pixels.dtype).max)


def noise(rng, height=12, width=16):
    return rng.integers(0, 256, (height, width, 3), np.uint8)


def scene(rng, side=300):
    blobs = sum(s * ndimage.gaussian_filter(rng.normal(size=(side, side)), s) for s in (2, 4, 9))
    return np.clip(128 + 90 * blobs, 0, 255).astype(np.uint8)


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_any_name_stays_a_name(batch, tmp_path, rng):
    odd = [
        "a b.png",
        "\"q\" 'r'.png",
        "été ñ 写真.PNG",
        "$(touch x);`y`\\.png",
        "-f.png",
        "#1 %d.png",
    ]
    folder = tmp_path / 'in ") (quit) ("'
    pictures = {name: save(folder / name, noise(rng), format="PNG") for name in odd}
    latin = os.fsdecode(b"caf\xe9.png")
    pictures[latin] = save(folder / latin, noise(rng))
    (folder / "notes.txt").write_text("no picture")
    (folder / "._a b.png").write_text("a Mac's own")

    done = batch(
        *SHIFT, folder.name, "-o", "new/out é", env={"LC_ALL": "de_DE.UTF-8", "LANGUAGE": "en"}
    )
    assert names(tmp_path / "new/out é") == sorted(pictures)
    for name, pixels in pictures.items():
        assert_array_equal(load(tmp_path / "new/out é" / name), np.roll(pixels, 1, 1))
    assert len(done.stdout.splitlines()) == len(pictures)
    assert "notes.txt" in done.stderr and "Written: 7. Skipped: 0. Failed: 0." in done.stderr


def test_bad_files_are_named_and_the_rest_go_on(batch, tmp_path, rng):
    good = save(tmp_path / "in/z.png", noise(rng))
    thumbnail = b"\xff\xd8\xff\xd9"
    save(tmp_path / "whole.jpg", noise(rng, 200, 200), comment=thumbnail)
    whole = (tmp_path / "whole.jpg").read_bytes()
    render = (RENDERS / "room_noisy.exr").read_bytes()
    bad = {
        "text.png": b"hello",
        "empty.tif": b"",
        "cut.jpg": whole[:9000],
        "cut.exr": render[:50000],
    }
    for name, content in bad.items():
        (tmp_path / "in" / name).write_bytes(content)
    (tmp_path / "in/trailer.jpg").write_bytes(whole + b"a phone's video \xff\xda")
    os.mkfifo(tmp_path / "in/pipe.png")

    done = batch(*SHIFT, "missing.png", "in", "-o", "out", status=1)
    assert names(tmp_path / "out") == ["trailer.jpg", "z.png"]
    assert_array_equal(load(tmp_path / "out/z.png"), np.roll(good, 1, 1))
    for name in ["missing.png", "in/pipe.png", *(f"in/{name}" for name in bad)]:
        assert re.search(rf"^{name}: \w", done.stderr, re.MULTILINE), done.stderr
    assert "Written: 2. Skipped: 0. Failed: 6." in done.stderr


def test_no_input_and_no_other_result_is_written_over(batch, tmp_path, rng):
    first = save(tmp_path / "in/a.png", noise(rng))
    save(tmp_path / "in/b.png", noise(rng))
    save(tmp_path / "in/c.png", noise(rng))
    save(tmp_path / "more/a.png", noise(rng))
    (tmp_path / "out").mkdir()
    (tmp_path / "out/b.png").symlink_to("../in/c.png")
    (tmp_path / "out/c.png").hardlink_to(tmp_path / "in/b.png")
    before = {path: path.read_bytes() for path in (tmp_path / "in").iterdir()}

    done = batch(*SHIFT, "in", "./in/a.png", "more", "-o", "out", "--overwrite", status=1)
    assert done.stderr.count("is an input") == 2 and "result of another input" in done.stderr
    assert_array_equal(load(tmp_path / "out/a.png"), np.roll(first, 1, 1))
    assert batch(*SHIFT, "in", "-o", "in/", "--overwrite", status=1).stdout == ""
    assert before == {path: path.read_bytes() for path in (tmp_path / "in").iterdir()}


def test_an_old_result_is_replaced_only_on_request(batch, tmp_path, rng):
    pixels = save(tmp_path / "in/a.png", noise(rng))
    old = save(tmp_path / "out/a.png", noise(rng))
    assert "--overwrite" in batch(*SHIFT, "in", "-o", "out", status=1).stderr
    assert "Skipped: 1" in batch(*SHIFT, "in", "-o", "out", "--skip-existing").stderr
    assert_array_equal(load(tmp_path / "out/a.png"), old)

    (tmp_path / "reader").hardlink_to(tmp_path / "out/a.png")
    batch(*SHIFT, "in", "-o", "out", "--overwrite")
    assert_array_equal(load(tmp_path / "out/a.png"), np.roll(pixels, 1, 1))
    assert_array_equal(load(tmp_path / "reader"), old)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("blur in -o out", "denoise-photo"),
        ("convolve in", "--output"),
        ("convolve --shape=disk in -o out", "disc"),
        ("convolve --sigma=1,500 in -o out", "thousands"),
        ("convolve --sides=2 in -o out", "from 3 to 64"),
        ("convolve --luma=2 in -o out", "--luma"),
        ("convolve --kernel=1,x in -o out", '"x"'),
        ("convolve --format=doc in -o out", '"doc"'),
        ("convolve --bits=12 in -o out", '"12"'),
        ("stack --bits=16 in -o out.jpg", "16 bits"),
        ("stack --mode=hdr in -o out.png", "needs floats"),
        ("stack --mode=focus --result=layers in -o out.tif", "xcf"),
        ("stack --canvas=wide in -o out.png", "expand"),
        ("keypoints --descriptor=GLOH in -o out", "272"),
        ("denoise-photo in/a_###.png -o out", "no pictures"),
        ("denoise-photo in/#.png --frames=9-1 -o out", "9-1"),
        ("denoise-photo in/#.png --frames=1-999999999 -o out", "1000000"),
    ],
)
def test_a_wrong_command_does_nothing(batch, tmp_path, rng, arguments, cause):
    save(tmp_path / "in/1.png", noise(rng))
    assert cause in batch(*arguments.split(), status=2).stderr
    assert names(tmp_path) == ["in"]


def test_settings_as_they_are_typed(batch, tmp_path, rng):
    pixels = save(tmp_path / "a.png", noise(rng, 40, 40))
    settings = ["--sigma", "1,5", "--space=Perceptual", "--border", "MIRROR", "--offset", "-0.1"]
    batch("convolve", *settings, "--no-flip", "a.png", "--format=.TIF", "--output", "out")
    blurred = ndimage.gaussian_filter(pixels.astype(float), (1.5, 1.5, 0))
    assert_allclose(load(tmp_path / "out/a.tif"), blurred - 25.5, atol=0.7)
    assert "--wavelength" in batch("convolve", "--help").stdout


def test_a_photo_keeps_its_profile_its_exif_data_and_its_way_up(batch, tmp_path, rng):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    profile = profile.replace("sRGB".encode("utf-16-be"), "Mine".encode("utf-16-be"))
    tags = Image.Exif()
    tags[0x0110], tags[0x0112] = "Camera", 6
    stored = np.stack([scene(rng)[:100, :200]] * 3, 2)
    save(tmp_path / "a.jpg", stored, exif=tags, icc_profile=profile, quality=95)

    batch("convolve", "--kernel=1", "a.jpg", "-o", "out")
    result = Image.open(tmp_path / "out/a.jpg")
    assert result.info["icc_profile"] == profile
    assert result.getexif()[0x0110] == "Camera" and result.getexif().get(0x0112, 1) == 1
    assert np.abs(np.asarray(result) - np.rot90(stored, -1).astype(int)).mean() < 2


def decoded(path, height, width, channels="RGB"):
    """By OpenEXR's C++ library."""
    exr.recode(path, path.with_suffix(".plain"), 0)
    like = exr.Part({name: np.zeros((height, width), "<f4") for name in channels})
    planes = exr.read(path.with_suffix(".plain"), like)
    return np.stack([planes[name] for name in "RGB"], 2)


def test_exr_keeps_its_values_windows_and_primaries(batch, tmp_path, rng):
    # Noise, which does not compress, above a flat part, which does.
    pixels = rng.normal(0, 50, (300, 21, 3)).astype("<f4")
    pixels[150:] = 3
    primaries = (0.713, 0.293, 0.165, 0.83, 0.128, 0.044, 0.32168, 0.33767)
    part = exr.Part(exr.named("", "RGB", pixels), at=(-3, 5))
    exr.write(tmp_path / "a.exr", part, display=(0, 0, 15, 400), primaries=primaries)

    batch(*SHIFT, "a.exr", "-o", "out")
    written = (tmp_path / "out/a.exr").read_bytes()
    for field in [
        ("chromaticities", "chromaticities", np.array(primaries, "<f4").tobytes()),
        ("dataWindow", "box2i", exr.box(-3, 5, 21, 300)),
        ("displayWindow", "box2i", exr.box(0, 0, 15, 400)),
    ]:
        assert exr.attribute(*field) in written
    assert_array_equal(decoded(tmp_path / "out/a.exr", 300, 21), np.roll(pixels, 1, 1))


def test_a_sequence_of_renders(batch, tmp_path, gimp):
    for name in ["f_0009.exr", "f_0010.exr", "f_10.exr", "f_0012.exr"]:
        (tmp_path / name).symlink_to(RENDERS / "room_noisy.exr")
    done = batch("denoise-render", "f_####.exr", "-o", "all")
    assert done.stdout.split() == ["all/f_0009.exr", "all/f_0010.exr", "all/f_0012.exr"]
    done = batch(
        "denoise-render", "f_%04d.exr", "--frames=10-11", "-o", "some", "-f", "png", status=1
    )
    assert done.stdout.split() == ["some/f_0010.png"] and "f_0011.exr: " in done.stderr

    gimp.run(
        '(define image (open-passes "f_0009.exr"))',
        "(plug-in-acuity-denoise-render #:run-mode RUN-NONINTERACTIVE #:image image"
        "  #:drawables (vector (top image)))",
        '(export-drawable (top image) "scripted.tif")',
    )
    scripted = gimp.read("scripted.tif")
    (written,) = exr.load(tmp_path / "all/f_0012.exr")
    linear = exr.stacked(written, "ViewLayer.Combined.", "RGB")
    stored = (scripted[..., :3] * scripted[..., 3:]).astype(written["ViewLayer.Combined.R"].dtype)
    assert_allclose(linear, stored, rtol=1e-5, atol=1e-6)
    encoded = oracle.encode(np.clip(linear, 0, 1))
    assert_allclose(load(tmp_path / "some/f_0010.png")[..., :3], 255 * encoded, atol=1.5)


def test_each_frame_gets_its_own_guides(batch, tmp_path, rng):
    def write(name, pixels):
        exr.write(tmp_path / name, exr.Part(exr.named("", "RGB", pixels.astype("<f4"))))

    albedos = {frame: rng.uniform(0.2, 0.9, (64, 64, 3)) for frame in (1, 2, 3)}
    for frame, albedo in albedos.items():
        write(f"v2_beauty.{frame}.exr", albedo * rng.gamma(8, 1 / 8, (64, 64, 1)))
        if frame < 3:
            write(f"albedo.{frame:03}.exr", albedo)
    done = batch(
        "denoise-render", "v2_beauty.#.exr", "--albedo=albedo.###.exr", "-o", "out", status=1
    )
    assert re.search(r"v2_beauty.3.exr: .*albedo.003.exr", done.stderr)
    for frame in (1, 2):
        result = decoded(tmp_path / f"out/v2_beauty.{frame}.exr", 64, 64)
        assert np.std(result / albedos[frame]) < 0.1  # It was 0.35.


def test_keypoints_in_each_format(batch, tmp_path, rng, gimp):
    save(tmp_path / "a.png", np.stack([scene(rng)] * 3, 2))
    gimp.run(
        '(define image (open "a.png"))',
        "(plug-in-acuity-keypoints #:run-mode RUN-NONINTERACTIVE #:image image"
        ' #:drawables (vector (top image)) #:max-keypoints 50 #:export-file (path "own.txt"))',
    )
    for extension in [None, "json", "npy", "png"]:
        chosen = ["--format", extension] if extension else []
        batch("keypoints", "--max-keypoints=50", "a.png", "-o", "out", *chosen)
    out = tmp_path / "out"
    assert (out / "a.png.txt").read_text() == (tmp_path / "own.txt").read_text()
    assert json.loads((out / "a.png.json").read_text())["count"] == 50
    assert np.load(out / "a.png.npy").shape == (50, 32, 32)
    drawn = load(out / "a.png").astype(int)
    assert 0.005 < np.mean(drawn[..., 0] - drawn[..., 2] > 50) < 0.3


@pytest.fixture
def burst(tmp_path, rng):
    """Three views of one scene, of which the second is returned, and a stranger."""
    whole = scene(rng, 340)
    for index, (x, y) in enumerate([(3, 30), (20, 20), (31, 12)]):
        save(tmp_path / f"in/{index}.png", whole[y : y + 300, x : x + 300])
    save(tmp_path / "in/3.png", scene(rng))
    return whole


def test_align_writes_each_frame_that_fits(batch, tmp_path, burst):
    done = batch("align", "in", "--reference=in/1.png", "--canvas=crop", "-o", "out", status=1)
    assert "in/3.png: " in done.stderr
    assert names(tmp_path / "out") == ["0.png", "1.png", "2.png"]
    reference = load(tmp_path / "out/1.png")
    assert_allclose(reference.shape, (282, 272), atol=1)
    for name in ("0.png", "2.png"):
        assert np.abs(load(tmp_path / "out" / name) - reference.astype(int)).mean() < 0.3


def test_stack_makes_one_file(batch, tmp_path, burst):
    frames = [load(path) for path in sorted((tmp_path / "in").iterdir())]
    batch("stack", "--mode=maximum", "in", "-o", "max.png")
    assert_array_equal(load(tmp_path / "max.png"), np.max(frames, 0))
    batch("stack", "--align", "in", "-o", "out/burst.png", status=1)
    assert np.abs(levels(tmp_path / "out/burst.png") - burst[30:330, 3:303]).mean() < 0.3


def test_stack_takes_the_settings_of_align(batch, tmp_path, burst):
    # A reference that is no input, and would darken the mean if it were stacked.
    save(tmp_path / "dark.png", burst[16:316, 10:310] // 2)
    (tmp_path / "in/3.png").unlink()
    options = ["--reference=dark.png", "--model=translation", "--canvas=expand", "--bits=16"]
    batch("stack", "--mode=mean", *options, "in", "-o", "wide.tif")
    wide = tifffile.imread(tmp_path / "wide.tif")
    assert wide.dtype == np.uint16
    assert_allclose(wide.shape[:2], (318, 328), atol=2)
    errors = [
        np.abs(wide[y + 30 : y + 280, x + 30 : x + 280, 0] / 257 - burst[42:292, 33:283]).mean()
        for x in (0, 1)
        for y in (0, 1)
    ]
    assert min(errors) < 0.3


def test_align_gives_each_file_of_a_mixed_series_its_own_kind(batch, tmp_path, rng):
    grey = scene(rng, 340)
    colors = np.dstack([grey, grey // 4 * 3, 255 - grey // 2])
    colors[100:140, 100:140] = (0, 255, 0)  # Out of sRGB's gamut, with the profile below.
    deep = colors * np.uint16(256) + np.uint16(100)
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    green = int.from_bytes(srgb[srgb.index(b"gXYZ") + 4 :][:4], "big") + 8
    red = int.from_bytes(srgb[srgb.index(b"rXYZ") + 4 :][:4], "big") + 8
    wide = bytearray(srgb)
    for at, change in [(green, -9000), (red, 9000)]:
        wide[at : at + 4] = (int.from_bytes(srgb[at : at + 4], "big") + change).to_bytes(4, "big")
    save(tmp_path / "in/0.png", colors[20:320, 20:320])
    save(tmp_path / "in/1.png", colors[25:325, 10:310], icc_profile=bytes(wide))
    save(tmp_path / "in/2.png", colors[12:312, 27:327, 0])
    tifffile.imwrite(tmp_path / "in/3.tif", deep[18:318, 24:324], compression="zlib")

    batch("align", "in", "--model=translation", "--canvas=crop", "-o", "out")
    first, second, third = (Image.open(tmp_path / f"out/{index}.png") for index in range(3))
    assert (first.mode, second.mode, third.mode) == ("RGB", "RGB", "L")
    assert "icc_profile" not in first.info and second.info["icc_profile"] == wide
    reference = np.asarray(first, int)
    assert_array_equal(reference[100, 100], (0, 255, 0))
    assert_allclose(np.asarray(second)[100, 100], (0, 255, 0), atol=1)
    assert np.abs(second - reference).mean() < 0.3
    assert np.abs(third - reference[..., 0]).mean() < 0.3
    with tifffile.TiffFile(tmp_path / "out/3.tif") as file:
        assert file.pages[0].compression == tifffile.COMPRESSION.ADOBE_DEFLATE
        assert np.median(np.abs(file.asarray() - (reference * 256 + 100))) < 40


def test_bits_are_raised_before_the_filter_and_lowered_after(batch, tmp_path, rng):
    pixels = save(tmp_path / "a.png", noise(rng))
    deep = rng.integers(0, 65536, (12, 16, 3), np.uint16)
    tifffile.imwrite(tmp_path / "b.tif", deep)
    save(tmp_path / "c.jpg", pixels)
    halves = ["convolve", "--kernel=0 0.5 0.5", "--border=wrap", "--space=perceptual"]
    for bits, kind, top in [(8, np.uint8, 255), (16, np.uint16, 65535), (32, np.float32, 1)]:
        batch(*halves, "a.png", "b.tif", f"--bits={bits}", "-f", "tif", "-o", str(bits))
        for name, old in [("a.tif", pixels / 255), ("b.tif", deep / 65535)]:
            new = tifffile.imread(tmp_path / str(bits) / name)
            assert new.dtype == kind
            step = 1e-5 if bits == 32 else 0.51 / top + (bits == 8) / 65535
            assert_allclose(new / top, (old + np.roll(old, 1, 1)) / 2, rtol=0, atol=step)
    save(tmp_path / "d.tif", pixels, compression="jpeg")
    assert "16 bits" in batch(*halves, "c.jpg", "d.tif", "--bits=16", "-o", "out", status=1).stderr
    assert tifffile.imread(tmp_path / "out/d.tif").dtype == np.uint16


def test_the_gpu_starts_once(batch, tmp_path, rng, emulator):
    pictures = [save(tmp_path / f"in/{index}.png", noise(rng)) for index in range(3)]
    traced = {**emulator, "LD_DEBUG": "files", "LD_DEBUG_OUTPUT": str(tmp_path / "loaded")}
    done = batch(*SHIFT, "--device=cuda", "in", "-o", "out", env=traced)
    assert "processor" not in done.stderr
    logs = "".join(path.read_text() for path in tmp_path.glob("loaded.*"))
    assert len(re.findall(r"calling init: .*libcuda", logs)) == 1
    assert_array_equal(load(tmp_path / "out/2.png"), np.roll(pictures[2], 1, 1))


def test_the_manual_s_recipe_for_gnu_parallel(tmp_path):
    page = (TOP / "docs/batch.md").read_text()
    (recipe,) = re.findall(r"```sh\n([^`]*CUDA_VISIBLE_DEVICES[^`]*)```", page)
    frames = ["it's 1.exr", 'é "2".exr', "3.exr"]
    (tmp_path / "frames").mkdir()
    for name in frames:
        shutil.copy(RENDERS / "room_noisy.exr", tmp_path / "frames" / name)
    env = {"PATH": f"{COMMAND.parent}:{os.environ['PATH']}", "PARALLEL_HOME": str(tmp_path)}
    done = run_captured(with_build("bash", "-c", recipe), env, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("Written: ") == 2
    assert names(tmp_path / "clean") == sorted(frames)
    assert len({Path(path).read_bytes() for path in (tmp_path / "clean").iterdir()}) == 1
