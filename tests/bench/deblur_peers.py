"""scikit-image's and G'MIC's deblurring. Each yields a result for each of several settings."""

import resource
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
from scipy import ndimage
from skimage import restoration

HAS_GMIC = shutil.which("gmic") is not None


def with_rim(picture, kernel):
    """The edges go on and fade into each other, since these take the picture as periodic."""
    rim = 2 * max(kernel.shape)
    padded = np.pad(picture, ((rim, rim), (rim, rim), (0, 0)), "edge")
    calm = ndimage.uniform_filter(padded, (rim, rim, 0), mode="wrap")
    steps = (np.arange(n, dtype=np.float32) for n in padded.shape[:2])
    fades = (np.minimum(some, some[::-1]).clip(0, rim) / rim for some in steps)
    return calm + (padded - calm) * np.outer(*fades)[..., None], np.s_[rim:-rim, rim:-rim]


def wiener(picture, kernel):
    padded, inner = with_rim(picture, kernel)
    for balance in 0.001, 0.003, 0.008, 0.02, 0.06:
        planes = np.moveaxis(padded, 2, 0)
        yield np.dstack([restoration.wiener(y, kernel, balance, clip=False) for y in planes])[inner]


def richardson_lucy(picture, kernel):
    padded, inner = with_rim(picture, kernel)
    kernel = kernel.astype(np.float32)
    for steps in 8, 16, 32:
        planes = np.moveaxis(padded.clip(1e-4), 2, 0)
        yield np.dstack([restoration.richardson_lucy(y, kernel, steps) for y in planes])[inner]


def run_gmic(pictures, command):
    """The first picture after it, its seconds, and its seconds of processor time."""
    with tempfile.TemporaryDirectory() as folder:
        files = [str(Path(folder) / f"{i}.pfm") for i in range(len(pictures))]
        for file, picture in zip(files, pictures, strict=True):
            cv2.imwrite(file, picture.astype(np.float32))
        words = ["gmic", "v", "-1", *files, *command.split(), "output[0]", files[0]]
        start, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run(words, check=True)
        seconds, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
        busy = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        return cv2.imread(files[0], cv2.IMREAD_UNCHANGED), seconds, busy


def gmic(picture, kernel, sigma=None):
    """Only one of its methods takes a kernel. The others need a Gaussian's `sigma`."""
    padded, inner = with_rim(picture, kernel)
    commands = [f"deconvolve_fft[0] [1],{balance}" for balance in (0.005, 0.015, 0.04)]
    if sigma:
        commands += [f"deblur_richardsonlucy[0] {sigma},{steps},1" for steps in (10, 25)]
        commands += [f"deblur[0] {sigma},20,20,{calm}" for calm in (0.03, 0.1)]
    for command in commands if HAS_GMIC else []:
        yield run_gmic([255 * padded, kernel], command)[0][inner] / 255
