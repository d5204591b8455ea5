"""Our render denoiser and Open Image Denoise, on arrays of height x width x channels."""

import ctypes
import os
import subprocess

import numpy as np
from common import native

GUIDES = {"albedo": "Albedo", "normal": "Normal", "depth": "Depth", "variance": "-", "pilot": "-"}
OIDN = os.environ.get("ACUITY_OIDN")


def render_core(*arguments):
    return native("tests/bench/render-core", *arguments)


def read(path):
    """A Blender file's premultiplied colour and its guides, by role; and other passes by name."""
    text, data = subprocess.check_output(render_core("read", path)).split(b"\n\n", 1)
    values, passes = np.frombuffer(data, np.float32), {}
    for line in text.decode().splitlines():
        width, height, channels, name = line.split(" ", 3)
        pixels, values = np.split(values, [int(width) * int(height) * int(channels)])
        role = next((role for role, word in GUIDES.items() if word in name), "color")
        role = name.partition(".")[2] if role in passes else role
        passes.setdefault(role, pixels.reshape(int(height), int(width), -1))
    return passes


def with_alpha(color):
    return np.dstack([color, np.ones_like(color[..., :1])])[..., :4].copy()


def denoise(passes, device="cpu", method="learned", runs=1, radius=8):
    """The premultiplied result, and the milliseconds that it took."""
    color = with_alpha(passes["color"])
    color[..., :3] /= np.where(color[..., 3:] > 0, color[..., 3:], 1)
    layers = [color, *(passes.get(role, color[..., :0]) for role in GUIDES)]
    shape = [color.shape[1], color.shape[0], *(layer.shape[2] for layer in layers)]
    command = render_core(device, len(os.sched_getaffinity(0)), method, radius, runs, *shape)
    pixels = b"".join(layer.astype(np.float32).tobytes() for layer in layers)
    ms, data = subprocess.check_output(command, input=pixels).split(b"\n", 1)
    result = np.frombuffer(data, np.float32).reshape(color.shape)
    return result[..., :3] * result[..., 3:], float(ms)


class Oidn:
    """One of its filters, with quality `high`, ready to run. A run includes the copies."""

    def __init__(self, clean_guides=False, on_card=False, **images):
        pointer, size = ctypes.c_void_p, ctypes.c_size_t
        self.library = library = ctypes.CDLL(OIDN)
        for name in ("Device", "Filter", "Buffer"):
            getattr(library, "oidnNew" + name).restype = pointer
        self.device = pointer(library.oidnNewDevice(3 if on_card else 1))
        if not on_card:
            library.oidnSetDeviceInt(self.device, b"numThreads", len(os.sched_getaffinity(0)))
        library.oidnCommitDevice(self.device)
        self.images = {name: np.ascontiguousarray(image[..., :3]) for name, image in images.items()}
        self.output = np.empty_like(self.images["color"])
        self.buffers = {
            name: pointer(library.oidnNewBuffer(self.device, size(self.output.nbytes)))
            for name in [*images, "output"]
        }
        guides = [name for name in images if name != "color" and clean_guides]
        self.filters = [self.filter(False, **{name: name, "output": name}) for name in guides]
        self.filters.append(self.filter(bool(guides), **{name: name for name in self.buffers}))

    def filter(self, has_clean_guides, **buffers):
        made = ctypes.c_void_p(self.library.oidnNewFilter(self.device, b"RT"))
        for role, name in buffers.items():
            shape = map(ctypes.c_size_t, (*self.output.shape[1::-1], 0, 0, 0))
            self.library.oidnSetFilterImage(made, role.encode(), self.buffers[name], 3, *shape)
        self.library.oidnSetFilterBool(made, b"hdr", "color" in buffers)
        self.library.oidnSetFilterBool(made, b"cleanAux", has_clean_guides)
        self.library.oidnCommitFilter(made)
        return made

    def copy(self, function, name, image):
        span = map(ctypes.c_size_t, (0, image.nbytes))
        function(self.buffers[name], *span, ctypes.c_void_p(image.ctypes.data))

    def run(self):
        message = ctypes.c_char_p()
        for name, image in self.images.items():
            self.copy(self.library.oidnWriteBuffer, name, image)
        for one in self.filters:
            self.library.oidnExecuteFilter(one)
        self.copy(self.library.oidnReadBuffer, "output", self.output)
        assert not self.library.oidnGetDeviceError(self.device, ctypes.byref(message)), (
            message.value
        )
        return self.output

    def __del__(self):
        for one in self.filters:
            self.library.oidnReleaseFilter(one)
        for one in self.buffers.values():
            self.library.oidnReleaseBuffer(one)
        self.library.oidnReleaseDevice(self.device)


def oidn_at_its_best(passes):
    roles = [role for role in ("color", "albedo", "normal") if role in passes]
    return Oidn(True, **{role: passes[role] for role in roles}).run()
