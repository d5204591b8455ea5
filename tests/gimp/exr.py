"""Uncompressed OpenEXR files, written and read by the format's description."""

import io
import struct
import subprocess

import numpy as np
from harness import BUILD

TYPES = [np.dtype("<u4"), np.dtype("<f2"), np.dtype("<f4")]
UPWARDS = "lineOrder", b"\1"


def attribute(name, kind, data):
    return f"{name}\0{kind}\0".encode() + struct.pack("<i", len(data)) + data


def box(x, y, width, height):
    return struct.pack("<4i", x, y, x + width - 1, y + height - 1)


def text(value):
    return "string", value.encode()


def texts(*values):
    return "stringvector", b"".join(struct.pack("<i", len(v)) + v.encode() for v in values)


def number(value):
    return "float", struct.pack("<f", value)


class Part:
    """Channels by name. A smaller one is subsampled. Further keywords are attributes, each a type
    and bytes. A deep part has one sample a pixel."""

    def __init__(self, channels, name=None, at=(0, 0), claims=None, kind="scanlineimage", **own):
        self.attributes = own
        self.channels = dict(sorted(channels.items()))
        self.height, self.width = max(pixels.shape for pixels in channels.values())
        self.name, self.at, self.kind = name, at, kind
        self.claims = claims or (self.width, self.height)

    def header(self, display, more):
        listed = b"".join(
            name.encode(errors="surrogateescape")
            + struct.pack(
                "<xiB3x2i", TYPES.index(pixels.dtype), 0, *[self.height // len(pixels)] * 2
            )
            for name, pixels in self.channels.items()
        )
        fields = [
            ("channels", "chlist", listed + b"\0"),
            ("compression", "compression", b"\0"),
            ("dataWindow", "box2i", box(*self.at, *self.claims)),
            ("displayWindow", "box2i", box(*display)),
            ("lineOrder", "lineOrder", b"\0"),
            ("pixelAspectRatio", "float", struct.pack("<f", 1)),
            ("screenWindowCenter", "v2f", bytes(8)),
            ("screenWindowWidth", "float", struct.pack("<f", 1)),
            *more,
        ]
        if self.name:
            fields += [
                ("name", "string", self.name.encode()),
                ("type", "string", self.kind.encode()),
                ("chunkCount", "int", struct.pack("<i", self.height)),
                ("version", "int", struct.pack("<i", 1)),
            ]
        merged = {name: value for name, *value in fields} | self.attributes
        return b"".join(attribute(name, *value) for name, value in merged.items()) + b"\0"

    def chunks(self):
        for y in range(self.height):
            steps = ((pixels, self.height // len(pixels)) for pixels in self.channels.values())
            row = b"".join(pixels[y // step].tobytes() for pixels, step in steps if y % step == 0)
            if "deep" in self.kind:
                counts = np.arange(1, self.width + 1, dtype="<i4").tobytes()
                sizes = struct.pack("<3q", len(counts), len(row), len(row))
                yield struct.pack("<i", self.at[1] + y) + sizes + counts + row
            else:
                yield struct.pack("<2i", self.at[1] + y, len(row)) + row


def write(path, *parts, display=None, primaries=None):
    several = len(parts) > 1
    flags = 0x400 | 0x1000 * several | 0x800 * any("deep" in part.kind for part in parts)
    more = (
        [("chromaticities", "chromaticities", struct.pack("<8f", *primaries))] if primaries else []
    )
    display = display or (0, 0, *parts[0].claims)
    start = struct.pack("<2i", 20000630, 2 | flags)
    start += b"".join(part.header(display, more) for part in parts) + b"\0" * several
    chunks = [
        struct.pack("<i", i) * several + chunk
        for i, part in enumerate(parts)
        for chunk in part.chunks()
    ]
    step = -1 if parts[0].attributes.get("lineOrder") == UPWARDS else 1
    chunks = chunks[::step]
    offsets = len(start) + 8 * len(chunks) + np.cumsum([0, *map(len, chunks[:-1])])
    path.write_bytes(start + offsets[::step].astype("<u8").tobytes() + b"".join(chunks))


def read(path, like):
    """The channels of a file with the layout of the part `like`, whose rows end the file."""
    row = [("start", "<i4", 2)] + [(n, p.dtype, like.width) for n, p in like.channels.items()]
    rows = np.frombuffer(path.read_bytes()[-np.dtype(row).itemsize * like.height :], row)
    return {name: rows[name] for name in like.channels}


def recode(source, target, compression, tile=0, level=0):
    """By OpenEXR's C++ library. A `tile` below 0 makes a mipmap."""
    numbers = map(str, [compression, tile, level])
    subprocess.run([BUILD / "tests/gimp/recode-exr", source, target, *numbers], check=True)


def can_recode(source, compression):
    """Whether the library has that compression."""
    numbers = [str(compression), "0", "0"]
    command = [BUILD / "tests/gimp/recode-exr", source, source.with_suffix(".tried"), *numbers]
    return subprocess.run(command, check=False, capture_output=True).returncode == 0


def read_name(stream):
    return b"".join(iter(lambda: stream.read(1), b"\0")).decode(errors="surrogateescape")


def unpack(stream, layout):
    return struct.unpack(layout, stream.read(struct.calcsize(layout)))


def read_headers(stream):
    several = unpack(stream, "<2i")[1] & 0x1000
    found = []
    while several or not found:
        header = {
            name: (read_name(stream), stream.read(*unpack(stream, "<i")))
            for name in iter(lambda: read_name(stream), "")
        }
        if not header:
            break
        found.append(header)
    return found


def headers(path):
    """Each part's attributes, as types and bytes, less those that any writer may add."""
    found = read_headers(io.BytesIO(path.read_bytes()))
    return [{k: v for k, v in h.items() if k not in ("type", "chunkCount")} for h in found]


def read_part(stream, header, offsets, lead):
    left, top, right, _ = struct.unpack("<4i", header["dataWindow"][1])
    listed, width = io.BytesIO(header["channels"][1]), right - left + 1
    layout = {name: unpack(listed, "<i4x2i") for name in iter(lambda: read_name(listed), "")}
    is_deep = b"deep" in header.get("type", ("", b""))[1]
    rows = {name: [] for name in layout}
    for y, offset in enumerate(offsets, top):
        stream.seek(offset + lead + (28 + 4 * width if is_deep else 8))
        for name, (kind, across, down) in layout.items():
            if y % down == 0:
                data = stream.read(TYPES[kind].itemsize * (width // across))
                rows[name].append(np.frombuffer(data, TYPES[kind]))
    return {name: np.array(found) for name, found in rows.items()}


def load(path, level=0):
    """Each part's channels, as OpenEXR's C++ library decodes them."""
    plain = path.with_suffix(".plain")
    recode(path, plain, 0, level=level)
    stream = io.BytesIO(plain.read_bytes())
    found = read_headers(stream)
    windows = [struct.unpack("<4i", header["dataWindow"][1]) for header in found]
    tables = [unpack(stream, f"<{bottom - top + 1}Q") for _, top, _, bottom in windows]
    lead = 4 * (len(found) > 1)
    return [read_part(stream, *part, lead) for part in zip(found, tables, strict=True)]


def stacked(channels, prefix, endings="RGBA"):
    return np.dstack([channels[prefix + ending] for ending in endings]).astype(float)


def assert_same_bits(found, expected, but=()):
    """Two parts' channels, less those whose names start with one of `but`."""
    assert sorted(found) == sorted(expected)
    for name, pixels in expected.items():
        assert (found[name].dtype, found[name].shape) == (pixels.dtype, pixels.shape), name
        assert name.startswith(but) or found[name].tobytes() == pixels.tobytes(), name


def named(prefix, endings, pixels):
    return {prefix + ending: pixels[..., i] for i, ending in enumerate(endings)}
