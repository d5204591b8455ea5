"""Frames of a made-up scene under known maps and exposures, and how far a map is from the truth.

Matrices lead from a frame to the reference, with the first pixel's centre at (0.5, 0.5).
"""

import cv2
import numpy as np
from features import leaves
from oracle import decode, encode

CENTRES = np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]])


def shift(x, y):
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1.0]])


def for_opencv(matrix):
    return np.linalg.inv(CENTRES) @ matrix @ CENTRES


def from_opencv(matrix):
    return CENTRES @ matrix @ np.linalg.inv(CENTRES)


def random_matrix(rng, size, model="homography"):
    """A shake of the hand, about the centre."""
    freedom = ["translation", "rigid", "similarity", "affine", "homography"].index(model)
    turn, zoom, squeeze, shear, *tilt = rng.uniform(-1, 1, 6) * (np.r_[1, 2, 3, 3, 4, 4] <= freedom)
    cos, sin = (1 + 0.03 * zoom) * np.array([np.cos(0.04 * turn), np.sin(0.04 * turn)])
    matrix = np.array([[cos, -sin, 0], [sin, cos, 0], [*(0.03 * np.array(tilt) / size), 1]])
    matrix[:2, :2] += 0.01 * np.array([[squeeze, shear], [shear, -squeeze]])
    centre = np.array(size) / 2
    matrix = shift(*centre * rng.uniform(0.95, 1.05, 2)) @ matrix @ shift(*-centre)
    return matrix / matrix[2, 2]


def corner_error(found, truth, size):
    """The mean distance in pixels."""
    corners = np.array([[[0, 0], [1, 0], [1, 1], [0, 1]]], float) * size
    places = [cv2.perspectiveTransform(corners, np.array(m, float)) for m in (found, truth)]
    return float(np.linalg.norm(places[0] - places[1], axis=2).mean())


class Scene:
    """A picture that reaches `margin` past the reference, and has twice its resolution: frames are
    binned from it as a sensor would, and owe nothing to any interpolation of each other."""

    def __init__(self, size, seed=0, margin=60, picture=None):
        self.size, self.margin = size, margin
        if picture is None:
            picture = leaves(2 * (size[0] + 2 * margin), 2 * (size[1] + 2 * margin), 9, seed, 3)
        self.light = decode(picture.astype(np.float32) / 255)

    def frame(self, matrix=None, ev=0, noise=2, blur=0, size=None, seed=0):
        """In 8-bit RGB, with `noise` in its levels."""
        width, height = size or self.size
        double = np.diag([2.0, 2, 1])
        matrix = shift(self.margin, self.margin) @ (np.eye(3) if matrix is None else matrix)
        light = cv2.warpPerspective(
            self.light,
            for_opencv(double @ matrix @ np.linalg.inv(double)),
            (2 * width, 2 * height),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REFLECT,
        )
        return expose(light, ev, noise, blur, seed)

    def bent(self, way):
        """The light of a frame, at twice its size, whose pixel (x, y) shows `way(x, y)`."""
        places = (2 * (np.float32(p) + self.margin) - 0.5 for p in way(*centres(self.size, 2)))
        return cv2.remap(self.light, *places, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)


def centres(size, fineness=1):
    return np.meshgrid(*((np.arange(fineness * side) + 0.5) / fineness for side in size))


def expose(light, ev=0, noise=2, blur=0, seed=0):
    """From light at twice the size. `blur` may be a function of the light."""
    light = cv2.resize(light, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    if blur:
        light = blur(light) if callable(blur) else cv2.GaussianBlur(light, (0, 0), blur)
    values = 255 * encode(np.clip(light * np.float32(2.0**ev), 0, 1))
    values += noise * np.random.default_rng(seed).standard_normal(values.shape, np.float32)
    return np.clip(values.round(), 0, 255).astype(np.uint8)


def moved(dx, dy):
    return lambda x, y: (x + dx, y + dy)


def lens(size, dx, dy, barrel=0.05):
    """A camera that turns behind a lens that distorts."""

    def straighten(x, y, sign):
        u, v = x - size[0] / 2, y - size[1] / 2
        bulge = sign * barrel * 4 * (u * u + v * v) / (size[0] ** 2 + size[1] ** 2)
        return x + u * bulge, y + v * bulge

    return lambda x, y: straighten(*moved(dx, dy)(*straighten(x, y, 1)), -1)


def shutter(size, dx, dy, wobble=3):
    """A hand that shakes while the rows are read."""
    return lambda x, y: (
        x + dx + wobble * np.sin(7 * y / size[1]),
        y + dy + wobble / 2 * np.cos(5 * y / size[1]),
    )


class Stage:
    """An oval before a wall. Each has a way from a frame's pixels to the reference's."""

    def __init__(self, size, radii, seed=0):
        self.size, self.radii = size, radii
        self.wall, self.oval = Scene(size, seed), Scene(size, seed + 100)

    def in_oval(self, x, y):
        return (
            np.hypot(
                *((p - s / 2) / r for p, s, r in zip((x, y), self.size, self.radii, strict=True))
            )
            < 1
        )

    def light(self, wall, oval):
        near = self.in_oval(*oval(*centres(self.size, 2)))[..., None]
        return np.where(near, self.oval.bent(oval), self.wall.bent(wall))

    def misses(self, places, wall, oval):
        """For each pixel of the reference, how far off what the frame has at `places` is. It is NaN
        where the frame does not show that pixel."""
        x, y = centres(self.size)
        near = self.in_oval(x, y)
        shown = np.where(near, oval(*places), wall(*places))
        u, v = x.copy(), y.copy()
        for _ in range(8):
            at = np.where(near, oval(u, v), wall(u, v))
            u, v = u + x - at[0], v + y - at[1]
        seen = (near | ~self.in_oval(*oval(u, v))) & (u > 0) & (v > 0)
        seen &= (u < self.size[0]) & (v < self.size[1])
        return np.where(seen, np.hypot(shown[0] - x, shown[1] - y), np.nan)
