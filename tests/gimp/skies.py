"""Made-up night skies, drawn where each frame has them."""

import cv2
import numpy as np
from features import leaves
from warps import centres, shift


def turn(size, degrees, dx=0, dy=0):
    """About the centre, and then a shift."""
    about = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), -degrees, 1)
    return shift(dx, dy) @ np.r_[about, [[0, 0, 1]]]


def apply(matrix, points):
    return cv2.perspectiveTransform(np.array([points], float), np.array(matrix, float))[0]


def add_stars(picture, places, peaks, width):
    reach = int(4 * width) + 1
    for (x, y), peak in zip(places, peaks, strict=True):
        ys, xs = (
            np.arange(max(int(p) - reach, 0), min(int(p) + reach + 1, side))
            for p, side in zip((y, x), picture.shape, strict=True)
        )
        squares = (ys[:, None] + 0.5 - y) ** 2 + (xs + 0.5 - x) ** 2
        picture[np.ix_(ys, xs)] += peak * np.exp(-squares / (2 * width**2))


def hot_pixels(size, count, seed=0):
    """As demosaicing leaves them."""
    rng = np.random.default_rng(seed)
    picture = np.zeros(size[::-1], np.float32)
    picture.flat[rng.integers(0, picture.size, count)] = rng.uniform(60, 250, count)
    return cv2.sepFilter2D(picture, -1, np.r_[0.5, 1, 0.5], np.r_[0.5, 1, 0.5])


def develop(picture, noise, seed):
    noisy = picture + noise * np.random.default_rng(seed).standard_normal(picture.shape)
    return np.clip(noisy.round(), 0, 255).astype(np.uint8)


class Sky:
    """About `stars` of them are in view. The ground is dark hills with a mast, and stands still."""

    def __init__(self, size, stars, hot=0, ground=False, seed=0):
        rng = np.random.default_rng(seed)
        count = round(stars * 1.2**2)
        self.size = size
        self.stars = rng.uniform(-0.1, 1.1, (count, 2)) * size
        self.peaks = np.minimum(25 / rng.random(count) ** 0.7, 400)
        self.hot = hot_pixels(size, hot, seed + 1)
        x, y = (p / side for p, side in zip(centres(size), size, strict=True))
        hills = y > 0.7 + 0.06 * np.sin(9 * x) + 0.015 * np.sin(47 * x)
        self.is_ground = (hills | ((abs(x - 0.3) < 0.008) & (y > 0.35))) & ground
        self.ground = 6 + 0.08 * leaves(*size, 6, seed) if ground else 0
        self.glow = 35 + 20 * y - 30 * (x - 0.5) ** 2

    def frame(self, matrix=None, noise=3, width=1.2, seed=0, lens=lambda places: places):
        """`matrix` leads from it to the reference. `lens` takes straight places to pixels."""
        picture = self.glow.copy()
        places = self.stars if matrix is None else apply(np.linalg.inv(matrix), self.stars)
        add_stars(picture, lens(places), self.peaks, width)
        cover = cv2.GaussianBlur(np.float32(self.is_ground), (0, 0), 0.8)
        return develop(picture + cover * (self.ground - picture) + self.hot, noise, seed)


def planet(size, radius, matrix, hot=0, seed=0):
    """Banded, with a dark limb."""
    x, y = apply(matrix, np.dstack(centres(size)).reshape(-1, 2)).T.reshape(2, *size[::-1])
    u, v = (x - 0.45 * size[0]) / radius, (y - 0.55 * size[1]) / radius
    disc = np.clip((1 - np.hypot(u, v)) * radius / 3, 0, 1) * np.sqrt(
        np.maximum(1.3 - u * u - v * v, 0)
    )
    bands = 140 + 25 * np.sin(11 * v) + 12 * np.sin(7 * u + 5 * v) * np.sin(13 * v - 4 * u)
    return develop(5 + disc * bands + hot_pixels(size, hot), 2, seed)
