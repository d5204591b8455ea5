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
        light = cv2.resize(light, (width, height), interpolation=cv2.INTER_AREA)
        if blur:
            light = cv2.GaussianBlur(light, (0, 0), blur)
        values = 255 * encode(np.clip(light * np.float32(2.0**ev), 0, 1))
        values += noise * np.random.default_rng(seed).standard_normal(values.shape, np.float32)
        return np.clip(values.round(), 0, 255).astype(np.uint8)
