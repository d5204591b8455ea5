"""A camera: a sensor's noise, and the processing that picture and noise then go through together.

The truth is the clean picture after the same processing, as the mean of many frames would be. So a
network learns to remove noise, and not to invent what the camera has smoothed away.
"""

import torch
from torch import Tensor

from training.photo.jpeg import FROM_YCC, TO_YCC
from training.tools import blur, constant, energy, mix, often, spread, uniform


def sensor_noise(clean: Tensor) -> Tensor:
    """Shot noise, read noise and specks on a Bayer mosaic, demosaiced, in encoded values."""
    light = clean.clamp(min=0) ** 2.2
    mosaic = torch.zeros_like(clean[:1, :1])
    mosaic[..., 0, ::2, ::2] = mosaic[..., 2, 1::2, 1::2] = 1
    mosaic[..., 1, ::2, 1::2] = mosaic[..., 1, 1::2, ::2] = 1
    shot = spread(clean, 5e-5, 3e-2).where(often(clean, 0.4), spread(clean, 8e-4, 1.2e-2))
    floor = shot * spread(clean, 1e-3, 2e-2) + shot**2 * spread(clean, 0.5, 20)
    gains = uniform(clean, 1.2, 2.6, 3)
    gains[:, :, 1] = 1
    seen = light.lerp(light.mean(2, True), 0.4)  # A sensor's colours are pale.
    raw = torch.randn_like(clean[:, :, :1])
    raw *= 1 + 3 * (torch.rand_like(raw) < spread(clean, 1e-4, 1e-2) * often(clean, 0.25))
    raw = raw * (gains * (shot * seen + gains * floor)).sqrt_() * mosaic

    # Green follows the lesser slope, which makes mazes. Red and blue follow green.
    known = raw[:, :, 1:2]
    guide = known + light[:, :, 1:2]
    slopes = [(guide.roll(1, axis) - guide.roll(-1, axis)).abs_() for axis in (-1, -2)]
    across, down = ((known.roll(1, axis) + known.roll(-1, axis)) / 2 for axis in (-1, -2))
    share = 0.5 + (slopes[0] - slopes[1]).sign_() * uniform(clean, 0, 0.5) * often(clean, 0.7)
    green = known + across.lerp_(down, share)
    width = uniform(clean, 0.6, 1.5)
    base = green * uniform(clean, 0.3, 1).where(often(clean, 0.3), 1)
    noise = base + 4 * blur(raw - base * mosaic, width)
    noise[:, :, 1:2] = green + (noise[:, :, 1:2] - base) * 0.5
    noise = noise.lerp(noise.mean(2, True), uniform(clean, -0.8, 0.1))

    # The tone curve's slope, with a toe and a shoulder.
    toe = spread(clean, 2e-3, 4e-2) + floor.sqrt()
    slope = (light.lerp(light.mean(2, True), uniform(clean, 0, 0.6)) + toe) ** (-1.2 / 2.2) / 2.2
    return noise * slope * (1 - uniform(clean, 0, 0.85) * clean.clamp(0, 1) ** 2)


def smooth(truth: Tensor, noise: Tensor, width: Tensor, guide: Tensor) -> tuple[Tensor, Tensor]:
    """Weakens what is finer than `width` where little is going on, so noise stays along edges."""
    truth_detail, noise_detail = truth - blur(truth, width), noise - blur(noise, width)
    usual = energy(noise_detail) + 1e-12
    limit = usual * spread(truth, 0.6, 20)
    least = spread(truth, 0.03, 1).where(often(truth, 0.85), 1)
    most = uniform(truth, 0, 1).where(often(truth, 0.25), 1).maximum(least)
    window = spread(truth, 0.5, 3)
    losses = []
    for detail, more in ((truth_detail, usual), (truth_detail + noise_detail, 0)):
        busy = (blur(detail.square().mean(2, True), window) + guide + more) / limit
        losses.append(1 - most + (most - least) / (1 + busy.square_()))
    lost = truth_detail * losses[0]
    return truth - lost, noise + lost - (truth_detail + noise_detail) * losses[1]


def photograph(clean: Tensor) -> tuple[Tensor, Tensor]:
    """The truth and the noisy picture, before they are clipped and stored."""
    to_ycc = constant(TO_YCC, clean.device)
    truth, noise = mix(to_ycc, clean), mix(to_ycc, sensor_noise(clean))
    luma, luma_noise = truth[:, :, :1], noise[:, :, :1]
    chroma, chroma_noise = truth[:, :, 1:], noise[:, :, 1:]
    luma_noise = blur(luma_noise, spread(clean, 0.25, 0.9))
    edges = blur((luma - blur(luma, 1.5)).square_(), 1.5) * spread(clean, 0.01, 1)

    luma, luma_noise = smooth(luma, luma_noise, spread(clean, 0.7, 3), torch.zeros_like(edges))
    wider = smooth(luma, luma_noise, spread(clean, 2, 5), edges)
    share = uniform(clean, 0, 0.8) * often(clean, 0.4)
    luma, luma_noise = luma.lerp(wider[0], share), luma_noise.lerp(wider[1], share)
    width = spread(clean, 0.3, 2)
    chroma, chroma_noise = blur(chroma, width * 0.7), blur(chroma_noise, width)
    chroma, chroma_noise = smooth(chroma, chroma_noise, spread(clean, 1.2, 7), edges)

    width, amount = uniform(clean, 0.6, 1.6), uniform(clean, 0, 1.6) * often(clean, 0.75)
    luma = luma.lerp(blur(luma, width), -amount)
    luma_noise = luma_noise.lerp(blur(luma_noise, width), -amount)

    from_ycc = constant(FROM_YCC, clean.device)
    truth = mix(from_ycc, torch.cat([luma, chroma], 2))
    return truth, truth + mix(from_ycc, torch.cat([luma_noise, chroma_noise], 2))
