"""Scenes for Stack Layers, a textbook exposure fusion, and the procedure's call."""

import numpy as np
from harness import arguments
from oracle import encode
from scipy import ndimage, signal

KERNEL = np.array([1, 4, 6, 4, 1]) / 16


def stack(drawables="(car (gimp-image-get-layers image))", **settings):
    """A call on `image`, whose value is the new layer."""
    return f"(car (plug-in-acuity-stack #:run-mode RUN-NONINTERACTIVE #:image image #:drawables {drawables} {arguments(settings)}))"  # noqa: E501


def keep(name, *drawables, **settings):
    """Saves the result, and takes it out of the image again."""
    call = stack(*drawables, **settings)
    return f'(let ((new {call})) (export-drawable new "{name}.tif") (gimp-image-remove-layer image new))'  # noqa: E501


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


def as_bytes(values):
    return np.round(np.clip(values, 0, 1) * 255).astype(np.uint8)


def with_thing(picture, thing, x, y):
    picture = picture.copy()
    picture[y : y + thing.shape[0], x : x + thing.shape[1]] = thing
    return picture


def local_error(picture, truth, side):
    """The root mean square over the square around each pixel."""
    return np.sqrt(ndimage.uniform_filter(((picture - truth) ** 2).mean(axis=2), side).clip(0))


def lively_burst(rng, width, height, count=8):
    """The first frame's true picture, the frames, and where all of them show the same. Noise is
    grainy and grows in the darks. One thing moves, a faint one appears, and a strip shifts."""
    ground = 0.1 + 0.8 * blur(texture(rng, width, height), 1) * np.linspace(0.3, 1, width)[:, None]
    thing = texture(rng, 40, 40)
    still = np.ones((height, width), bool)
    truth = with_thing(ground, thing, 10, 20)
    frames = []
    for i in range(count):
        clean = with_thing(ground, thing, 10 + 15 * i, 20)
        clean[-50:] = ndimage.shift(ground[-50:], (0, 0.7 * i, 0), order=1, mode="nearest")
        clean[20:50, -60:-30] += 0.03 * (i > 0)
        still &= (clean == truth).all(axis=2)
        grain = blur(rng.normal(size=clean.shape), 0.6)
        frames.append(clean + grain / grain.std() * (0.03 - 0.02 * clean))
    return truth, frames, ndimage.binary_erosion(still, iterations=8, border_value=1)


def lively_bracket(rng, width, height, stops=(0, -2, 2)):
    """The light of the first frame's scene, and frames in which a thing crosses the dim room."""
    light = np.geomspace(0.03, 0.3, width)[None, :, None] * np.ones((height, 1, 1))
    light[height // 8 : height // 2, width // 2 : 5 * width // 6] = 2
    room = light * (0.2 + texture(rng, width, height))
    thing = 0.15 * (0.1 + texture(rng, 40, 50))
    scenes = [with_thing(room, thing, 20 + 70 * i, height - 70) for i in range(len(stops))]
    return scenes[0], [expose(scene, ev) for scene, ev in zip(scenes, stops, strict=True)]


def expose(light, stops):
    return encode(np.minimum(light * 2.0**stops, 1))


def glint_series(width, height, radii=(13, 8, 0, 8, 13)):
    """Points of light on a dark ground, which clip in focus and become discs out of it."""
    light = np.full((height, width), 0.01)
    light[40::70, 40::70] = 200
    light[75::70, 75::70] = 6
    y, x = np.mgrid[-16:17, -16:17]
    frames = []
    for radius in radii:
        disc = np.clip(max(radius, 1.5) + 0.5 - np.hypot(x, y), 0, 1)
        spread = signal.fftconvolve(light - 0.01, disc / disc.sum(), "same") + 0.01
        frames.append(expose(spread, 0)[..., None].repeat(3, axis=2))
    return frames[radii.index(0)], frames
