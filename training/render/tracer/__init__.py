"""Compiles the path tracer beside this file, and calls it."""

import ctypes
import random
import subprocess
import tempfile
from pathlib import Path

import torch
from PIL import Image, ImageOps
from torch import Tensor

PHOTO_SIDE = 512
PLANES = 11  # Premultiplied colour, alpha, albedo, normal and depth.
COMPILERS = {
    "cuda": ["nvcc", "-arch=native", "--use_fast_math", "-Xcompiler=-fPIC"],
    "cpu": ["c++", "-x", "c++", "-fPIC"],
}


def address(tensor: Tensor) -> ctypes.c_void_p:
    return ctypes.c_void_p(tensor.data_ptr())


class Tracer:
    """The photos are its textures and skies."""

    def __init__(self, paths: list[Path], device: str) -> None:
        with tempfile.TemporaryDirectory() as folder:
            source, library = Path(__file__).with_name("tracer.cu"), f"{folder}/tracer.so"
            options = ["-O3", "-std=c++17", "-shared", str(source), "-o", library]
            subprocess.run([*COMPILERS[device], *options], check=True)
            self.library = ctypes.CDLL(library)
        photos = (
            ImageOps.fit(Image.open(path).convert("RGB"), (PHOTO_SIDE,) * 2) for path in paths
        )
        data = bytearray().join(photo.tobytes() for photo in photos)
        self.photos = torch.frombuffer(data, dtype=torch.uint8).to(device).view(len(paths), -1)

    def compose(self, count: int) -> Tensor:
        scenes = torch.empty(count, self.library.scene_bytes(), dtype=torch.uint8)
        for scene in scenes:
            self.library.compose(random.getrandbits(31), len(self.photos), address(scene))
        return scenes.to(self.photos.device)

    def trace(self, scenes: Tensor, samples: list[int], size: int) -> Tensor:
        """As (scenes, rows, columns, PLANES)."""
        counts = torch.tensor(samples, dtype=torch.int32, device=scenes.device)
        pixels = torch.empty(len(scenes), size, size, PLANES, device=scenes.device)
        tensors = map(address, (scenes, self.photos, counts, pixels))
        if error := self.library.trace(*tensors, len(scenes), size, random.getrandbits(31)):
            raise RuntimeError(f"CUDA error {error} in the path tracer")
        return pixels.nan_to_num_(0, 0, 0)
