"""Blurs for Deblur's tests and its benchmark. They are not made as the training's are."""

import numpy as np
from scipy import ndimage, signal


def unit(kernel):
    return kernel / kernel.sum()


def radii(reach):
    return np.hypot(*np.mgrid[-reach : reach + 1, -reach : reach + 1])


def disc(radius):
    return unit(np.clip(radius + 0.5 - radii(int(radius + 0.5)), 0, 1))


def gaussian(sigma):
    return unit(np.exp(-0.5 * (radii(int(4 * sigma + 0.5)) / sigma) ** 2))


def shake(length, seed):
    """A hand with inertia, which spans `length` pixels. Its centre of mass is in the middle."""
    random = np.random.default_rng(seed)
    speed = random.standard_normal((2, 1)) + 0.1 * random.standard_normal((2, 300)).cumsum(1)
    path = speed.cumsum(1)
    path *= (length - 1) / np.ptp(path, axis=1).max()
    path -= path.mean(1, keepdims=True)
    reach = int(np.abs(path).max() + 2.5)
    down, across = np.exp(-2 * (np.arange(-reach, reach + 1) - path[..., None]) ** 2)
    return unit(down.T @ across)


def blurred(picture, kernel, noise=0.01, seed=0):
    """With the truth. Both lose a rim, so that light comes in from outside, as in a camera."""
    soft = signal.fftconvolve(picture, kernel[..., None], "valid", (0, 1))
    top, left = (side // 2 for side in kernel.shape)
    soft += noise * np.random.default_rng(seed).standard_normal(soft.shape)
    truth = picture[top : top + soft.shape[0], left : left + soft.shape[1]]
    return soft.astype(np.float32), truth


def psnr(picture, truth):
    return -10 * np.log10(np.mean((picture.clip(0, 1) - truth) ** 2) + 1e-10)


def placed_psnr(picture, truth, rim=4):
    """No picture tells where its kernel lay, so a result may first be moved by a little."""
    inner = np.s_[rim:-rim, rim:-rim]
    picture = picture.clip(0, 1)
    grey, wanted = picture.mean(2), truth.mean(2)[inner]
    slopes = np.stack([slope.ravel() for slope in np.gradient(ndimage.gaussian_filter(wanted, 1))])
    move = np.zeros(2)
    for _ in range(4):
        error = ndimage.gaussian_filter(ndimage.shift(grey, move, order=1)[inner] - wanted, 1)
        move = np.clip(move + np.linalg.solve(slopes @ slopes.T, slopes @ error.ravel()), -3, 3)
    planes = [ndimage.shift(plane, move, mode="nearest") for plane in np.moveaxis(picture, 2, 0)]
    return max(psnr(np.dstack(planes)[inner], truth[inner]), psnr(picture[inner], truth[inner]))
