"""Our render denoiser and Open Image Denoise, on arrays of height x width x channels."""

import ctypes
import os
import shlex
import subprocess

import numpy as np
from common import BUILD

GUIDES = {"albedo": "Albedo", "normal": "Normal", "depth": "Depth", "variance": "-", "pilot": "-"}
OIDN = os.environ.get("ACUITY_OIDN")


def render_core(*arguments):
    launcher = shlex.split(os.environ.get("ACUITY_NATIVE", ""))
    return [*launcher, BUILD / "tests/bench/render-core", *map(str, arguments)]


def read(path):
    """A Blender file's premultiplied colour and its guides, by role."""
    text, data = subprocess.check_output(render_core("read", path)).split(b"\n\n", 1)
    values, passes = np.frombuffer(data, np.float32), {}
    for line in text.decode().splitlines():
        width, height, channels, name = line.split(" ", 3)
        pixels, values = np.split(values, [int(width) * int(height) * int(channels)])
        role = next((role for role, word in GUIDES.items() if word in name), "color")
        passes.setdefault(role, pixels.reshape(int(height), int(width), -1))
    return passes


def denoise(passes, device="cpu", method="collaborative", runs=1):
    """The premultiplied result, and the milliseconds that it took."""
    color = passes["color"].copy()
    color[..., :3] /= np.where(color[..., 3:] > 0, color[..., 3:], 1)
    layers = [color, *(passes.get(role, color[..., :0]) for role in GUIDES)]
    shape = [color.shape[1], color.shape[0], *(layer.shape[2] for layer in layers)]
    command = render_core(device, len(os.sched_getaffinity(0)), method, runs, *shape)
    pixels = b"".join(layer.astype(np.float32).tobytes() for layer in layers)
    ms, data = subprocess.check_output(command, input=pixels).split(b"\n", 1)
    result = np.frombuffer(data, np.float32).reshape(passes["color"].shape)
    return result[..., :3] * result[..., 3:], float(ms)


class Oidn:
    """One of its filters on the processor, ready to run."""

    def __init__(self, clean_guides=False, **images):
        pointer, size = ctypes.c_void_p, ctypes.c_size_t
        self.library = library = ctypes.CDLL(OIDN)
        library.oidnNewDevice.restype = library.oidnNewFilter.restype = pointer
        self.device = pointer(library.oidnNewDevice(1))
        library.oidnSetDeviceInt(self.device, b"numThreads", len(os.sched_getaffinity(0)))
        library.oidnCommitDevice(self.device)
        self.filter = pointer(library.oidnNewFilter(self.device, b"RT"))
        self.images = {name: np.ascontiguousarray(image[..., :3]) for name, image in images.items()}
        self.images["output"] = np.empty_like(next(iter(self.images.values())))
        for name, image in self.images.items():
            shape = map(size, (image.shape[1], image.shape[0], 0, 0, 0))
            address = pointer(image.ctypes.data)
            library.oidnSetSharedFilterImage(self.filter, name.encode(), address, 3, *shape)
        library.oidnSetFilterBool(self.filter, b"hdr", "color" in images)
        library.oidnSetFilterBool(self.filter, b"cleanAux", clean_guides)
        library.oidnCommitFilter(self.filter)

    def run(self):
        message = ctypes.c_char_p()
        self.library.oidnExecuteFilter(self.filter)
        assert not self.library.oidnGetDeviceError(self.device, ctypes.byref(message)), (
            message.value
        )
        return self.images["output"]

    def __del__(self):
        self.library.oidnReleaseFilter(self.filter)
        self.library.oidnReleaseDevice(self.device)


def oidn_at_its_best(passes):
    guides = {role: Oidn(**{role: passes[role]}).run() for role in ("albedo", "normal")}
    return Oidn(True, color=passes["color"], **guides).run()
