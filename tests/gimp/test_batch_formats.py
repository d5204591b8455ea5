"""A batch gives back the same file, filtered. Inputs are written, and results read, by Pillow,
tifffile and ImageMagick. Each fixture is one batch of many files."""

import io
import re
import subprocess
from types import SimpleNamespace

import numpy as np
import pytest
import tifffile
from harness import Gimp
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image, ImageCms, ImageOps, ImageSequence, PngImagePlugin
from test_batch import SHIFT, noise, run_batch, scene

RNG = np.random.default_rng(2)
NOISE = noise(RNG, 70, 90)
DEEP = RNG.integers(0, 65536, (70, 90, 3), np.uint16)
CLEAR = np.dstack([NOISE, RNG.integers(1, 256, (70, 90), np.uint8)])
SMOOTH = np.dstack([scene(RNG)[:64, :96] // 4 + 40 * i for i in (1, 2, 3)]) // 2 + np.uint8(60)
FEW = NOISE // 64 * 85
PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
PROFILE = PROFILE.replace("sRGB".encode("utf-16-be"), "Mine".encode("utf-16-be"))
XMP = (
    b'<x:xmpmeta xmlns:x="adobe:ns:meta/">'
    b'<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
    b'<rdf:Description xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:Label="Keeper"/>'
    b"</rdf:RDF></x:xmpmeta>"
)
MODEL, DESCRIPTION, ORIENTATION, WINDOWS_TITLE = 0x0110, 0x010E, 0x0112, 0x9C9B


def shifted(pixels):
    return np.roll(pixels, 1, 1)


def magick(*arguments, data=None):
    done = subprocess.run(["magick", *arguments], input=data, capture_output=True, check=True)
    return done.stdout


def read_with_magick(path):
    """As RGBA from 0 to 1."""
    plain = magick(f"{path}[0]", "-set", "colorspace", "sRGB", "-type", "TrueColorAlpha",
                   "-depth", "16", "-compress", "none", "tiff:-")  # fmt: skip
    return tifffile.imread(io.BytesIO(plain)) / 65535


def write_with_magick(path, pixels, *options):
    plain = io.BytesIO()
    has_alpha = pixels.shape[2:] == (4,)
    tifffile.imwrite(plain, pixels, extrasamples=["unassalpha"] if has_alpha else None)
    magick("tiff:-", "-strip", *options, path, data=plain.getvalue())


def frames_of(path):
    """Each frame as it shows, with its duration."""
    return [
        (np.asarray(frame.convert("RGBA")), frame.info.get("duration"))
        for frame in ImageSequence.Iterator(Image.open(path))
    ]


def batch_of(factory, make, *options, status=0):
    folder = factory.mktemp("batch")
    (folder / "in").mkdir()
    make(folder / "in")
    done = run_batch(folder, *SHIFT, "in", "-o", "out", *options, status=status)
    return SimpleNamespace(old=folder / "in", new=folder / "out", said=done.stderr)


def cause(batch, name):
    (line,) = re.findall(rf"^in/{re.escape(name)}: (.*)", batch.said, re.MULTILINE)
    assert not (batch.new / name).exists()
    return line


# ---- Every format ----

BITS = (NOISE[..., 0] > 127) * np.uint8(255)
# The pixels, ImageMagick's options, and how far a value may be off.
ROUND_TRIPS = {
    "a.png": (CLEAR, [], 0),
    "deep.png": (DEEP, ["-interlace", "PNG"], 0),
    "grey.png": (NOISE[..., 0], [], 0),
    "palette.png": (FEW, [], 0),
    "a.jpg": (SMOOTH, ["-quality", "95"], 0.03),
    "a.tif": (CLEAR, [], 0),
    "deep.tiff": (DEEP, [], 0),
    "a.webp": (CLEAR, ["-define", "webp:lossless=true"], 0),
    "a.gif": (FEW, [], 0),
    "a.bmp": (NOISE, [], 0),
    "clear.bmp": (CLEAR, [], 0),
    "runs.bmp": (FEW, ["-type", "Palette", "-compress", "RLE"], 0),
    "a.tga": (CLEAR, ["-orient", "TopLeft"], 0),
    "runs.tga": (FEW, ["-orient", "TopLeft", "-compress", "RLE"], 0),
    "a.pbm": (BITS, [], 0),
    "a.pgm": (DEEP[..., 0], [], 0),
    "a.ppm": (DEEP, [], 0),
    "text.ppm": (NOISE, ["-compress", "none"], 0),
    "a.pnm": (NOISE, [], 0),
    "a.pam": (CLEAR, [], 0),
    "a.pfm": (DEEP, [], 1e-4),
    "a.hdr": (NOISE, [], 1e-4),
    "runs.hdr": (FEW.repeat(9, 1), [], 1e-4),
    "a.psd": (NOISE, [], 0),
    "deep.psd": (DEEP, [], 0),
    "a.ff": (DEEP, [], 0),
    "a.qoi": (CLEAR, [], 0),
    "a.sgi": (NOISE, [], 0),
    "a.ras": (NOISE, [], 0),
    "a.pcx": (NOISE, [], 0),
    "a.dds": (CLEAR, ["-define", "dds:compression=none", "-define", "dds:mipmaps=0"], 0),
    "blocks.dds": (SMOOTH[:64, :64], ["-define", "dds:compression=dxt1"], 0.08),
    "a.ico": (CLEAR[:32, :32], [], 0),
    "a.xbm": (BITS, [], 0),
    "a.xwd": (NOISE, [], 0),
}


@pytest.fixture(scope="module")
def every_format(tmp_path_factory):
    def make(folder):
        for name, (pixels, options, _) in ROUND_TRIPS.items():
            write_with_magick(folder / name, pixels, *options)

    return batch_of(tmp_path_factory, make)


@pytest.mark.parametrize("name", ROUND_TRIPS)
def test_a_round_trip(every_format, name):
    old, new = every_format.old / name, every_format.new / name
    tolerance = ROUND_TRIPS[name][2]
    assert_allclose(read_with_magick(new), shifted(read_with_magick(old)), rtol=0, atol=tolerance)
    # GIMP chooses how these are packed, always without loss.
    kept = "%m %z" if name.endswith((".bmp", ".psd")) else "%m %z %C %[interlace]"
    assert magick(f"{new}[0]", "-format", kept, "info:") == magick(
        f"{old}[0]", "-format", kept, "info:"
    )


def test_a_cut_file_of_any_format_is_refused(every_format, tmp_path_factory):
    names = []

    def make(folder):
        whole = tmp_path_factory.mktemp("whole")
        for name in ["a.fits", "a.wbmp", "a.jp2"]:
            write_with_magick(whole / name, NOISE)
        tifffile.imwrite(whole / "early.tif", NOISE)  # Its directory comes before the pixels.
        tifffile.imwrite(whole / "tiles.tif", NOISE, tile=(16, 16), bigtiff=True)
        gimp = Gimp(whole)
        gimp.write("small.tif", NOISE[:20, :20])
        gimp.run(
            '(gimp-file-save RUN-NONINTERACTIVE (open "early.tif") (path "a.xcf"))',
            '(gimp-file-save RUN-NONINTERACTIVE (open "small.tif") (path "small.xcf"))',
        )
        (whole / "script.scm").unlink()
        files = [*whole.iterdir(), *every_format.old.iterdir()]
        # What GIMP itself writes is stored in other ways.
        for path in files + [every_format.new / name for name in ["a.psd", "a.sgi", "a.tga"]]:
            content = path.read_bytes()
            names.append(f"{len(names)}-{path.name}")
            (folder / names[-1]).write_bytes(content[: len(content) * 3 // 5])

    batch = batch_of(tmp_path_factory, make, "--format=png", status=1)
    assert not list(batch.new.iterdir())
    for name in names:
        assert not re.search("execution error", cause(batch, name), re.IGNORECASE)


def test_formats_that_only_gimp_writes(tmp_path):
    """JPEG XL is read back by GIMP too, for want of another reader."""
    gimp = Gimp(tmp_path)
    gimp.write("a.tif", DEEP)
    gimp.write("b.tif", SMOOTH)
    export = "(file-jpegxl-export #:run-mode RUN-NONINTERACTIVE"
    gimp.run(
        f'{export} #:image (open "a.tif") #:file (path "a.jxl")'
        " #:lossless TRUE #:save-bit-depth 16)",
        f'{export} #:image (open "b.tif") #:file (path "b.jxl"))',
        '(gimp-file-save RUN-NONINTERACTIVE (open "a.tif") (path "a.xcf"))',
    )
    run_batch(tmp_path, *SHIFT, "a.jxl", "b.jxl", "a.xcf", "-o", "out")
    run_batch(tmp_path, *SHIFT, "out/a.jxl", "out/b.jxl", "-o", "jxl", "-f", "png")
    run_batch(tmp_path, *SHIFT, "out/a.xcf", "-o", "xcf", "-f", "png")
    for folder in ("jxl", "xcf"):
        result = read_with_magick(tmp_path / folder / "a.png")[..., :3]
        assert_array_equal(result, np.roll(DEEP, 2, 1) / 65535)
    assert (tmp_path / "out/b.jxl").stat().st_size < 1.5 * (tmp_path / "b.jxl").stat().st_size
    lossy = np.asarray(Image.open(tmp_path / "jxl/b.png"), int)
    assert np.abs(lossy - np.roll(SMOOTH, 2, 1)).mean() < 3


# ---- What a file has beside its pixels ----


def tags(**more):
    exif = Image.Exif()
    exif[MODEL], exif[DESCRIPTION] = "Camera", "A description"
    exif.update({int(tag): value for tag, value in more.items()})
    return exif


def exif_with_thumbnail(thumbnail):
    first = b"II*\0\x08\0\0\0" + b"\1\0" + b"\x12\x01\3\0\1\0\0\0\6\0\0\0" + b"\x1a\0\0\0"
    offset = b"\1\2\4\0\1\0\0\0\x38\0\0\0"
    size = b"\2\2\4\0\1\0\0\0" + len(thumbnail).to_bytes(4, "little")
    return b"Exif\0\0" + first + b"\2\0" + offset + size + b"\0\0\0\0" + thumbnail


@pytest.fixture(scope="module")
def tagged(tmp_path_factory):
    def make(folder):
        picture = Image.fromarray(SMOOTH)
        exif = tags(**{str(WINDOWS_TITLE): "Title".encode("utf-16-le")})
        exif.get_ifd(0x8769)[0x927C] = b"A maker's own note"
        common = {"exif": exif.tobytes(), "icc_profile": PROFILE, "xmp": XMP}
        picture.save(folder / "a.jpg", comment="Grüße", subsampling=2, dpi=(72, 72), **common)
        picture.save(folder / "a.jfif", "JPEG", quality=98, subsampling=0, progressive=True)
        picture.save(folder / "two.jpg", "MPO", save_all=True, append_images=[picture])
        picture.save(folder / "a.webp", quality=80, **common)
        picture.convert("CMYK").save(folder / "inks.jpg", quality=95)
        picture.convert("CMYK").save(folder / "inks.tif")
        picture.save(folder / "thumb.jpg", exif=exif_with_thumbnail(b"\xff\xd8a secret\xff\xd9"))
        texts = PngImagePlugin.PngInfo()
        texts.add_text("Title", "A title")
        texts.add_text("Comment", "A comment", zip=True)
        texts.add_itxt("parameters", "写真")
        texts.add_itxt("XML:com.adobe.xmp", XMP.decode())
        picture.save(folder / "a.png", pnginfo=texts, dpi=(254, 254), **common)
        picture.save(folder / "bare.png")
        Image.fromarray(FEW).save(folder / "a.gif", comment="A comment")
        info = {MODEL: "Camera", DESCRIPTION: "A description", 700: XMP}
        picture.save(folder / "a.tif", tiffinfo=info, icc_profile=PROFILE, dpi=(600, 600))
        for compression in COMPRESSIONS:
            picture.save(folder / f"{compression}.tif", compression=compression)
        tifffile.imwrite(folder / "big.tif", DEEP, bigtiff=True)
        tifffile.imwrite(folder / "float.tif", DEEP.astype("f4") / 99 - 9, photometric="rgb")
        tifffile.imwrite(folder / "half.tif", (DEEP / 9999).astype("f2"), photometric="rgb")

    return batch_of(tmp_path_factory, make)


COMPRESSIONS = ["raw", "tiff_lzw", "tiff_adobe_deflate", "packbits", "jpeg"]


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.tif", "a.webp"])
def test_profile_and_tags_are_kept(tagged, name):
    old, new = Image.open(tagged.old / name), Image.open(tagged.new / name)
    assert np.abs(np.asarray(new, int) - shifted(np.asarray(old))).mean() < 2
    assert new.info["icc_profile"] == PROFILE
    assert new.info.get("dpi") == old.info.get("dpi")
    assert b"Keeper" in new.info["xmp"]
    assert new.getexif()[MODEL] == "Camera" and new.getexif()[DESCRIPTION] == "A description"


def test_comments_are_kept_and_none_is_invented(tagged):
    old, new = Image.open(tagged.old / "a.jpg"), Image.open(tagged.new / "a.jpg")
    assert new.info["comment"].decode() == "Grüße" and new.info["exif"] == old.info["exif"]
    texts = Image.open(tagged.new / "a.png").text
    assert [texts[key] for key in ("Title", "Comment", "parameters")] == [
        "A title",
        "A comment",
        "写真",
    ]
    assert Image.open(tagged.new / "a.gif").info["comment"] == b"A comment"
    bare = Image.open(tagged.new / "bare.png")
    assert not bare.text and not {"icc_profile", "dpi", "exif"} & set(bare.info)
    assert not {"comment", "icc_profile", "exif"} & set(Image.open(tagged.new / "a.jfif").info)


def test_the_thumbnail_of_the_old_picture_is_gone(tagged):
    new = Image.open(tagged.new / "thumb.jpg")
    assert new.size == SMOOTH.shape[:2] and dict(new.getexif()) == {ORIENTATION: 1}
    assert b"a secret" not in (tagged.new / "thumb.jpg").read_bytes()


def test_a_second_picture_in_a_jpeg_is_named(tagged):
    assert re.findall(r'in/(.*)": What follows', tagged.said) == ["two.jpg"]
    assert Image.open(tagged.new / "two.jpg").format == "JPEG"


def test_compression_is_kept(tagged):
    for name in ["a.jpg", "a.jfif"]:
        old, new = Image.open(tagged.old / name), Image.open(tagged.new / name)
        assert new.layer == old.layer and new.info.get("progressive") == old.info.get("progressive")
    assert new.quantization == old.quantization
    for compression in COMPRESSIONS:
        assert Image.open(tagged.new / f"{compression}.tif").info["compression"] == compression
    assert b"VP8 " in (tagged.new / "a.webp").read_bytes()
    with tifffile.TiffFile(tagged.new / "big.tif") as big:
        assert big.is_bigtiff
    # Floats go to linear light and back.
    for name, tolerance in [("big.tif", 0), ("float.tif", 1e-5), ("half.tif", 0)]:
        old, new = tifffile.imread(tagged.old / name), tifffile.imread(tagged.new / name)
        assert_allclose(new, shifted(old), rtol=tolerance, strict=True)


@pytest.mark.parametrize("name", ["inks.jpg", "inks.tif"])
def test_cmyk_stays_cmyk_with_a_note(tagged, name):
    new = Image.open(tagged.new / name)
    assert new.mode == "CMYK" and re.search(rf"in/{name}.*CMYK", tagged.said)
    assert np.abs(np.asarray(new.convert("RGB"), int) - shifted(SMOOTH)).mean() < 2


def test_another_format_keeps_what_it_holds(tagged, tmp_path):
    files = [tagged.old / name for name in ("a.jpg", "inks.tif", "bare.png")]
    done = run_batch(tmp_path, *SHIFT, *files, "-o", ".", "-f", "webp")
    new = Image.open(tmp_path / "a.webp")
    assert new.info["icc_profile"] == PROFILE and b"Keeper" in new.info["xmp"]
    assert new.getexif()[MODEL] == "Camera" and new.getexif()[DESCRIPTION] == "A description"
    assert b"VP8 " in (tmp_path / "a.webp").read_bytes()
    assert_array_equal(Image.open(tmp_path / "bare.webp"), shifted(SMOOTH))
    assert re.search(r"inks.tif.*from CMYK to RGB", done.stderr)


def test_a_photo_is_turned_upright_whatever_gimp_prefers(tmp_path):
    (tmp_path / "profile").mkdir()
    (tmp_path / "profile/gimprc").write_text("(metadata-rotation-policy keep)")
    (tmp_path / "in").mkdir()
    picture = Image.fromarray(NOISE)
    for orientation in range(1, 9):
        exif = tags(**{str(ORIENTATION): orientation})
        picture.save(tmp_path / f"in/{orientation}.png", exif=exif)
        picture.save(tmp_path / f"in/{orientation}.tif", exif=exif)
    run_batch(tmp_path, *SHIFT, "in", "-o", "out", env={"ACUITY_PROFILE": f"{tmp_path}/profile"})
    for path in (tmp_path / "in").iterdir():
        upright = ImageOps.exif_transpose(Image.open(path.with_suffix(".png")))
        new = Image.open(tmp_path / "out" / path.name)
        assert new.getexif().get(ORIENTATION, 1) == 1
        assert_array_equal(new, shifted(np.asarray(upright)), path.name)


# ---- Pages and frames ----

PAGES = [DEEP, DEEP[:40, :50] // 2, DEEP[::-1]]
DURATIONS = [40, 250, 90]


def moving_square():
    frames = np.zeros((3, 30, 40, 4), np.uint8)
    for index, frame in enumerate(frames):
        frame[5:15, 8 * index : 8 * index + 12] = (255, 80 * index, 0, 255)
    return frames


@pytest.fixture(scope="module")
def paged(tmp_path_factory):
    def animate(path, frames, **options):
        first, *rest = map(Image.fromarray, frames)
        first.save(path, save_all=True, append_images=rest, duration=DURATIONS, **options)

    def write_pages(path, pages, reduced=()):
        with tifffile.TiffWriter(path) as file:
            for index, page in enumerate(pages):
                file.write(page, metadata=None, subfiletype=int(index in reduced))

    def make(folder):
        write_pages(folder / "pages.tif", PAGES)
        write_pages(folder / "preview.tif", [DEEP, DEEP[::8, ::8], *PAGES[1:]], [1])
        write_pages(folder / "pyramid.tif", [DEEP, DEEP[::2, ::2], DEEP[::4, ::4]], [1, 2])
        stack = DEEP.transpose(2, 0, 1)
        tifffile.imwrite(folder / "shaped.tif", stack, photometric="minisblack")
        tifffile.imwrite(folder / "imagej.tif", stack, imagej=True, metadata={"axes": "ZYX"})
        tifffile.imwrite(folder / "one-run.tif", stack, imagej=True, truncate=True)
        square = moving_square()
        on_noise = np.where(square[..., 3:], square[..., :3], FEW[:30, :40])
        animate(folder / "patches.gif", on_noise, loop=3)
        animate(folder / "wiped.gif", square, disposal=2, loop=0)
        animate(folder / "undone.gif", on_noise, disposal=[1, 3, 1])
        animate(folder / "palettes.gif", [noise(RNG, 16, 16) for _ in range(3)], loop=0)
        animate(folder / "a.webp", square, lossless=True, loop=3)
        Image.fromarray(CLEAR[:48, :48]).save(folder / "a.ico", sizes=[(16, 16), (48, 48)])

        animate(folder / "moving.png", on_noise)
        write_pages(folder / "depths.tif", [NOISE, DEEP])
        write_pages(folder / "kinds.tif", [NOISE[..., 0], NOISE])
        tifffile.imwrite(folder / "signed.tif", DEEP[..., 0].view(np.int16))
        bands = np.dstack([NOISE, NOISE])
        tifffile.imwrite(folder / "bands.tif", bands, photometric="rgb", planarconfig="contig")
        Image.fromarray(NOISE, "LAB").save(folder / "lab.tif")
        write_with_magick(folder / "deep.sgi", DEEP)
        write_with_magick(folder / "a.fits", DEEP[..., 0])

    return batch_of(tmp_path_factory, make, status=1)


@pytest.mark.parametrize(
    ("name", "pages"), [("pages.tif", PAGES), ("preview.tif", PAGES), ("pyramid.tif", [DEEP])]
)
def test_every_page_is_filtered(paged, name, pages):
    with tifffile.TiffFile(paged.new / name) as file:
        for new, old in zip(file.pages, pages, strict=True):
            assert_array_equal(new.asarray(), shifted(old))


@pytest.mark.parametrize(
    "name", ["patches.gif", "wiped.gif", "undone.gif", "palettes.gif", "a.webp"]
)
def test_every_frame_is_filtered_as_it_shows(paged, name):
    old, new = frames_of(paged.old / name), frames_of(paged.new / name)
    assert [duration for _, duration in new] == DURATIONS
    for (before, _), (after, _) in zip(old, new, strict=True):
        assert_array_equal(after * (after[..., 3:] > 0), shifted(before * (before[..., 3:] > 0)))
    loops = [Image.open(folder / name).info.get("loop") for folder in (paged.old, paged.new)]
    assert loops[0] == loops[1]


def test_a_stack_of_slices_is_still_one(paged):
    for name in ["shaped.tif", "imagej.tif"]:
        assert_array_equal(tifffile.imread(paged.new / name), shifted(DEEP).transpose(2, 0, 1))
    with tifffile.TiffFile(paged.new / "imagej.tif") as file:
        assert file.imagej_metadata["slices"] == 3 and "images" not in file.imagej_metadata


def test_every_size_of_an_icon_is_filtered(paged):
    old, new = Image.open(paged.old / "a.ico"), Image.open(paged.new / "a.ico")
    for size in [(16, 16), (48, 48)]:
        assert_array_equal(new.ico.getimage(size), shifted(np.asarray(old.ico.getimage(size))))


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("moving.png", "animated"),
        ("one-run.tif", "only the first"),
        ("depths.tif", "differ in depth"),
        ("kinds.tif", "1 of its 2"),
        ("signed.tif", "signed"),
        ("bands.tif", "extra channels"),
        ("lab.tif", "Lab"),
        ("deep.sgi", "8 bits"),
        ("a.fits", "header"),
    ],
)
def test_what_cannot_be_kept_is_a_failure(paged, name, reason):
    assert reason in cause(paged, name)


def test_pages_are_never_merged(paged, tmp_path):
    files = [paged.old / name for name in ("pages.tif", "a.webp")]
    for command in [[*SHIFT, "-f", "png"], ["keypoints"]]:
        done = run_batch(tmp_path, *command, *files, "-o", "out", status=1)
        assert done.stderr.count("3 pages or frames") == 2 and not done.stdout
    first, *rest = (Image.new("L", (20, 20), 100 * index) for index in range(3))
    first.save(tmp_path / "b.pdf", save_all=True, append_images=rest)
    run_batch(tmp_path, "denoise-render", *files, "b.pdf", "-o", "out", "-f", "tif")
    tones = [pixels[10, 10, 0] for pixels, _ in frames_of(tmp_path / "out/b.tif")]
    assert_allclose(tones, [0, 100, 200], atol=3)
    for name in ("pages.tif", "a.tif"):
        with tifffile.TiffFile(tmp_path / "out" / name) as file:
            assert len(file.pages) == 3


# ---- Layers ----


def test_a_file_is_taken_as_it_shows(tmp_path):
    gimp = Gimp(tmp_path)
    gimp.write("a.tif", NOISE)
    (tmp_path / "in").mkdir()
    changes = {
        "invert": '(gimp-drawable-append-new-filter layer "gegl:invert-gamma" ""'
        " LAYER-MODE-REPLACE 1.0)",
        "mask": "(let ((mask (car (gimp-layer-create-mask layer ADD-MASK-WHITE))))"
        " (gimp-layer-add-mask layer mask)"
        " (gimp-image-select-rectangle image CHANNEL-OP-REPLACE 0 0 30 70)"
        " (gimp-drawable-edit-fill mask FILL-FOREGROUND))",
        "faint": "(gimp-layer-set-opacity layer 40)",
        "group": '(let ((group (car (gimp-group-layer-new image "Group"))))'
        " (gimp-image-insert-layer image group 0 0) (gimp-image-reorder-item image layer group 0)"
        " (gimp-layer-set-opacity group 40))",
        "small": "(gimp-image-resize image 100 80 7 3)",
        "locked": "(gimp-item-set-lock-content layer TRUE)",
        "hidden": "(gimp-item-set-visible layer FALSE)",
    }
    gimp.run(
        *(
            f'(let* ((image (open "a.tif")) (layer (top image))) {change}'
            f' (gimp-file-save RUN-NONINTERACTIVE image (path "in/{name}.xcf")))'
            for name, change in changes.items()
        )
    )
    plain, offset = io.BytesIO(), io.BytesIO()
    Image.fromarray(NOISE).save(plain, "PNG")
    PngImagePlugin.putchunk(offset, b"oFFs", b"\0\0\0\x09\0\0\0\x05\0")
    png = plain.getvalue()
    (tmp_path / "in/offset.png").write_bytes(png[:33] + offset.getvalue() + png[33:])

    done = run_batch(tmp_path, *SHIFT, "in", "-o", "out", "-f", "png", status=1)
    assert "hidden.xcf: It has no visible layer" in done.stderr and "Failed: 1" in done.stderr
    opaque = np.dstack([NOISE, np.full((70, 90), 255)])
    expected = {
        "invert": 255 - NOISE,
        "mask": opaque * (np.arange(90) >= 30)[:, None],
        "faint": opaque * (1, 1, 1, 0.4),
        "group": opaque * (1, 1, 1, 0.4),
        "small": np.pad(opaque, [(3, 7), (7, 3), (0, 0)]),
        "locked": NOISE,
        "offset": NOISE,
    }
    for name, pixels in expected.items():
        result = np.asarray(Image.open(tmp_path / f"out/{name}.png"))
        if result.shape[2] == 4:
            result = result * (result[..., 3:] > 0)
        assert_array_equal(result, shifted(pixels), name)
    assert b"oFFs\0\0\0\x09\0\0\0\x05" in (tmp_path / "out/offset.png").read_bytes()
