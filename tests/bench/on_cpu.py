"""The core on the processor, beside OpenCV's filter2D on the same threads."""

import itertools
import os
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
from common import HEIGHT, WIDTH, header, median_ms, row, time_core, verdict

SIZES = [3, 5, 7, 9, 11, 15, 21, 31, 63, 127, 255]


def opencv_ms(image, size, threads):
    """filter2D uses one thread, so each of the threads gets a band of the image and its margins."""
    kernel = np.random.default_rng(size).random((size, size), np.float32)
    edges = np.linspace(0, HEIGHT, threads + 1, dtype=int)
    bands = [image[max(a - size // 2, 0) : b + size // 2] for a, b in itertools.pairwise(edges)]
    results = [np.empty_like(band) for band in bands]

    def one(band, result):
        cv2.filter2D(band, -1, kernel, result, borderType=cv2.BORDER_REPLICATE)

    with ThreadPoolExecutor(threads) as pool:
        return median_ms(lambda: list(pool.map(one, bands, results)), 3)


def main():
    threads = len(os.sched_getaffinity(0))
    cv2.setNumThreads(1)
    image = np.random.default_rng(0).random((HEIGHT, WIDTH, 4), np.float32)
    title = f"On the processor, {threads} threads, ms"
    header(title, "Kernel", "Method", "Acuity", f"OpenCV {cv2.__version__}", "Target")
    for size in SIZES:
        method, ms = time_core("cpu", threads, size)[size]
        peer = opencv_ms(image, size, threads)
        row(f"{size}x{size}", method, ms, peer, verdict("no slower", ms <= peer))


if __name__ == "__main__":
    main()
