"""Scenes for Stack Layers, a textbook exposure fusion, and the procedure's call."""

import numpy as np
from harness import arguments
from oracle import encode
from scipy import ndimage

KERNEL = np.array([1, 4, 6, 4, 1]) / 16


def stack(drawables="(car (gimp-image-get-layers image))", **settings):
    """A call on `image`, whose value is the new layer."""
    return f"(car (plug-in-acuity-stack #:run-mode RUN-NONINTERACTIVE #:image image #:drawables {drawables} {arguments(settings)}))"  # noqa: E501


def open_series(gimp, frames, prefix="frame"):
    """Forms that define `image`, with the first frame lowest."""
    for i, frame in enumerate(frames):
        gimp.write(f"{prefix}{i}.tif", frame)
    rest = (f'(add-layer image "{prefix}{i}.tif")' for i in range(1, len(frames)))
    return [f'(define image (open "{prefix}0.tif"))', *rest]


def as_words(values):
    return np.round(np.clip(values, 0, 1) * 65535).astype(np.uint16)


def blur(picture, sigma):
    return ndimage.gaussian_filter(picture, (sigma, sigma, 0), mode="nearest")


def texture(rng, width, height):
    """Detail at every scale, between 0 and 1."""
    noise = sum(s * blur(rng.normal(size=(height, width, 3)), s) for s in (0.7, 2, 6))
    return 0.5 + 0.45 * np.tanh(noise)


def smooth(picture):
    for axis in (0, 1):
        picture = ndimage.correlate1d(picture, KERNEL, axis, mode="constant")
    return picture


def expand(picture, like):
    spread = np.zeros_like(like)
    spread[::2, ::2] = picture
    return 4 * smooth(spread)


def fuse(frames, weights, coverage, levels):
    """Burt and Adelson's blend of whole pictures, which are zero where `coverage` is."""

    def share(values, total):
        return values / np.maximum(total, 1e-300)

    def halve(picture):
        return smooth(picture)[::2, ::2]

    def grow(picture):
        return np.pad(picture, [(16, 24), (16, 24), (0, 0)])

    # Room for the kernel's tails, which also sets which pixels the next three levels keep.
    starts_round = levels % 3 == 0
    if starts_round:
        frames, weights, coverage = [*map(grow, frames)], [*map(grow, weights)], grow(coverage)
    bands = [share(frame, coverage) for frame in frames]
    coarse = 0
    if levels > 1:
        smaller, less = [*map(halve, frames)], halve(coverage)
        bands = [b - expand(share(s, less), b) for b, s in zip(bands, smaller, strict=True)]
        coarse = expand(fuse(smaller, [*map(halve, weights)], less, levels - 1), bands[0])
    result = coarse + share(sum(w * b for w, b in zip(weights, bands, strict=True)), sum(weights))
    return result[16:-24, 16:-24] if starts_round else result


def exposure_weights(frames):
    frames = np.array(frames)
    bell = np.exp(-((frames.mean(axis=3, keepdims=True) - 0.5) ** 2) / (2 * 0.2**2))
    weights = bell + 0.2 * np.ptp(frames, axis=3, keepdims=True)
    return weights / weights.sum(axis=0)


def focus_series(rng, width, height, count=5):
    """A tilted plane, and the frames in which its depth is blurred away from each focus."""
    sharp = texture(rng, width, height)
    sigmas = np.linspace(0, 6, 25)
    blurred = np.array([blur(sharp, sigma) for sigma in sigmas])
    columns = np.arange(width)
    frames = []
    for focus in np.linspace(0.1, 0.9, count):
        level = np.round(np.abs(columns / width - focus) * 24).astype(int)
        frames.append(blurred[level, :, columns].transpose(1, 0, 2))
    return sharp, frames


def edge_series(width, height):
    """Dark bars on a plain light ground, sharp and ever more blurred: where halos show most."""
    sharp = np.full((height, width, 3), 0.85)
    sharp[height // 4 : 3 * height // 4, width // 8 : width // 3] = 0.1
    sharp[:, 2 * width // 3 : 2 * width // 3 + 5] = 0.1
    return sharp, [blur(sharp, sigma) for sigma in (12, 4, 0, 7)]


def bracket(rng, width, height):
    """A dim room with a bright window, three stops apart."""
    light = np.full((height, width, 1), 0.06)
    light[height // 5 : 3 * height // 5, width // 2 : 5 * width // 6] = 3
    scene = light * (0.2 + texture(rng, width, height))
    return [encode(np.minimum(scene * 2.0**stops, 1)) for stops in (-3, 0, 3)]
