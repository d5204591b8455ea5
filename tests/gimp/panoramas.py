"""Frames of a made-up world from known cameras, and what a panorama of it should show.

Angles are in degrees. A ray has x to the right, y down and z ahead.
"""

import cv2
import numpy as np
from oracle import decode, encode
from scipy import ndimage
from scipy.spatial.transform import Rotation


def texture(width, height, seed=0, coarsest=64):
    """8-bit RGB with detail at every scale and no repeats, short of black and white."""
    rng = np.random.default_rng(seed)
    total = np.zeros((1, 1, 3), np.float32)
    for side in coarsest >> np.arange(int(np.log2(coarsest)) - 1):
        shape = height // side + 2, width // side + 2
        total = cv2.resize(total, shape[::-1], interpolation=cv2.INTER_CUBIC)
        total += rng.standard_normal((*shape, 1), np.float32)
        total += 0.3 * rng.standard_normal((*shape, 3), np.float32)
    total = (125 + 75 * np.tanh(0.5 * total)).astype(np.uint8)
    return cv2.resize(total, (width, height), interpolation=cv2.INTER_CUBIC)


def pixel_centres(size, step=1):
    """From the middle of the picture."""
    return np.meshgrid(*(np.arange(step / 2, side, step) - side / 2 for side in size))


def expose(frame, gain=1.0, vignette=0.0):
    """`gain` may have a number for each color; `vignette` is the light that the corners lose."""
    x, y = pixel_centres(frame.shape[1::-1])
    falloff = 1 - vignette * (x**2 + y**2) / (x**2 + y**2).max()
    light = decode(frame / 255) * gain * falloff[..., None]
    return (255 * encode(light.clip(0, 1))).round().astype(np.uint8)


class World:
    """All around the camera, up to `reach` above and below the horizon."""

    def __init__(self, density, reach=90, seed=0):
        width = round(2 * np.pi * density)
        self.density = width / (2 * np.pi)
        self.picture = texture(width, round(width * reach / 180), seed)
        # No frame could hold the detail that rows have near a pole.
        for row, latitude in zip(
            self.picture, np.linspace(-reach, reach, len(self.picture)), strict=True
        ):
            if abs(latitude) > 60:
                length = min(int(4 / np.cos(np.radians(latitude))) | 1, width)
                row[:] = ndimage.uniform_filter1d(row, length, axis=0, mode="wrap")

    def places(self, rays):
        x, y, z = np.moveaxis(rays, -1, 0)
        angles = np.arctan2(x, z), np.arctan2(y, np.hypot(x, z))
        sides = self.picture.shape[1::-1]
        return [a * self.density + s / 2 - 0.5 for a, s in zip(angles, sides, strict=True)]

    def look_up(self, x, y):
        places = np.float32(x), np.float32(y)
        return cv2.remap(self.picture, *places, cv2.INTER_CUBIC, borderMode=cv2.BORDER_WRAP)

    def frame(self, size, focal, yaw, pitch=0, roll=0, barrel=0, step=1):
        """`barrel` is how much further out the corners see. Rays are traced every `step`."""
        x, y = pixel_centres(np.add(size, 2 * step), step)
        swelling = (1 + barrel * (x**2 + y**2) * 4 / np.dot(size, size)) / focal
        turn = Rotation.from_euler("YXZ", [yaw, pitch, roll], degrees=True).as_matrix()
        x, y = self.places(np.dstack([x * swelling, y * swelling, np.ones_like(x)]) @ turn.T)
        x = np.unwrap(x, period=self.picture.shape[1])
        x, y = (cv2.resize(np.float32(p), None, fx=step, fy=step) for p in (x, y))
        return self.look_up(*(p[step:-step, step:-step] for p in (x, y)))

    def ring(self, size, projection, middle_row, yaw=0):
        """A full circle of that size, whose middle looks towards `yaw`."""
        x, y = np.meshgrid(np.arange(size[0]) + 0.5 - size[0] / 2, np.arange(size[1]) + 0.5)
        across, down = np.array([x, y - middle_row]) * 2 * np.pi / size[0]
        across += np.radians(yaw)
        height = down if projection == "cylinder" else np.tan(down.clip(-1.57, 1.57))
        return self.look_up(*self.places(np.dstack([np.sin(across), height, np.cos(across)])))
