"""What the results should be, by SciPy."""

import struct

import numpy as np
from scipy import ndimage

MODES = {"replicate": "nearest", "zero": "constant", "mirror": "reflect", "wrap": "wrap"}


def decode(values):
    return np.where(values <= 0.04045, values / 12.92, ((np.abs(values) + 0.055) / 1.055) ** 2.4)


def encode(light):
    return np.where(light <= 0.0031308, light * 12.92, 1.055 * np.abs(light) ** (1 / 2.4) - 0.055)


def psnr(picture, truth):
    """In dB, for values from 0 to 1."""
    return -10 * np.log10(np.mean((picture - truth) ** 2) + 1e-20)


def displayed_psnr(light, truth):
    """Of linear colours, after clipping and sRGB encoding."""
    return psnr(*(encode(one[..., :3].clip(0, 1)) for one in (light, truth)))


def filtered(pixels, kernel, border="replicate", flip=True):
    """Each channel alone."""
    method = ndimage.convolve if flip else ndimage.correlate
    return method(np.atleast_3d(pixels).astype(float), kernel[..., None], mode=MODES[border])


def blurred(pixels, kernel, to_light=decode, from_light=encode):
    """A picture of encoded values, blurred in linear light with colour weighted by alpha."""
    kernel = kernel / kernel.sum()
    if pixels.shape[2] % 2:
        return from_light(filtered(to_light(pixels), kernel))
    alpha = filtered(pixels[..., -1:], kernel)
    color = filtered(to_light(pixels[..., :-1]) * pixels[..., -1:], kernel) / np.maximum(
        alpha, 1e-30
    )
    return np.dstack([from_light(color), alpha])


def icc_profile(gammas):
    """A display profile with wide primaries and one power curve for each channel."""

    def fixed(*values):
        return struct.pack(f">{len(values)}i", *(round(v * 65536) for v in values))

    white = fixed(0.9642, 1.0, 0.8249)
    primaries = [(0.6097, 0.3111, 0.0195), (0.2053, 0.6257, 0.0609), (0.1492, 0.0632, 0.7445)]
    tags = {b"wtpt": b"XYZ \0\0\0\0" + white, b"desc": b"desc\0\0\0\0\0\0\0\5Test\0" + bytes(79)}
    for letter, primary, gamma in zip("rgb", primaries, gammas, strict=True):
        tags[f"{letter}XYZ".encode()] = b"XYZ \0\0\0\0" + fixed(*primary)
        tags[f"{letter}TRC".encode()] = b"curv\0\0\0\0" + struct.pack(
            ">IHH", 1, round(gamma * 256), 0
        )

    table, data = struct.pack(">I", len(tags)), b""
    for name, body in tags.items():
        table += name + struct.pack(">II", 132 + 12 * len(tags) + len(data), len(body))
        data += body
    head = struct.pack(
        ">I4xI12s12x4s28x", 128 + len(table) + len(data), 0x02100000, b"mntrRGB XYZ ", b"acsp"
    )
    return (head + white).ljust(128, b"\0") + table + data
