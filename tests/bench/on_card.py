"""The weighted sums on the card, beside a copy, cuDNN, PyTorch, CuPy and cuFFT.

Each peer is timed twice. "Usual" is the one call that its documentation leads to: conv2d with one
group a channel, ndimage.correlate, or rfft2 with the kernel's spectrum cached. "Tuned" is the best
of other layouts that were found to be faster: one plane an image, channels last, and two planes as
one complex image. The targets are set against the usual calls.
"""

import cupy
import cupyx.scipy.ndimage
import scipy.fft
import torch
from common import HEIGHT, WIDTH, header, median_ms, row, time_core, verdict
from torch.fft import fft2, ifft2, irfft2, rfft2
from torch.nn.functional import conv2d

SIZES = [3, 5, 7, 9, 11, 13, 15, 21, 31, 63, 127, 255]
REPEATS = 10


def time_ms(work):
    def repeat():
        for _ in range(REPEATS):
            work()
        torch.cuda.synchronize()

    return median_ms(repeat, 3) / REPEATS


def direct_ms(image, size):
    """The best usual and the best tuned time of cuDNN, PyTorch's own kernels and CuPy."""
    padded = torch.rand(1, 4, HEIGHT + size - 1, WIDTH + size - 1, device="cuda")
    channels_last = padded.contiguous(memory_format=torch.channels_last)
    weights = torch.rand(4, 1, size, size, device="cuda")
    source, taps = cupy.asarray(image), cupy.asarray(weights[0])
    result = cupy.empty_like(source)
    usual = [time_ms(lambda: cupyx.scipy.ndimage.correlate(source, taps, result, "nearest"))]
    for torch.backends.cudnn.enabled in (False, True):
        usual.append(time_ms(lambda: conv2d(padded, weights, groups=4)))
    tuned = [
        time_ms(lambda: conv2d(padded.transpose(0, 1), weights[:1])),
        time_ms(lambda: conv2d(channels_last, weights, groups=4)),
    ]
    return min(usual), min(usual + tuned)


def transforms_ms(shape):
    """The input is padded already."""
    planes = torch.rand(4, *shape, device="cuda")
    pairs = torch.complex(planes[:2], planes[2:])
    half, whole = rfft2(planes[0]), fft2(planes[0])
    return (
        time_ms(lambda: irfft2(rfft2(planes) * half, shape)),
        time_ms(lambda: ifft2(fft2(pairs).mul_(whole), norm="forward")),
    )


def cufft_ms(size):
    """The usual and the tuned time, each at the better of two fast sizes."""
    needed = [HEIGHT + size - 1, WIDTH + size - 1]
    shapes = {
        tuple(scipy.fft.next_fast_len(n, real=True) for n in needed),
        tuple(-(-n // 512) * 512 for n in needed),
    }
    return tuple(map(min, zip(*map(transforms_ms, shapes), strict=True)))


def target(size, ours, copy, best, cufft):
    goals = [verdict("1.3x the copy", ours <= 1.3 * copy)] if size <= 5 else []
    if size <= 15:
        goals.append(verdict("4x the best", best >= 4 * ours))
    if size >= 31:
        goals.append(verdict("1.5x cuFFT", cufft >= 1.5 * ours))
    return "; ".join(goals)


def main():
    ours = time_core("card", *SIZES)
    torch.backends.cudnn.benchmark = True
    torch.backends.cudnn.allow_tf32 = False
    image = torch.rand(4, HEIGHT, WIDTH, device="cuda")
    twin = torch.empty_like(image)
    copy = time_ms(lambda: twin.copy_(image))

    title = f"On the card ({torch.cuda.get_device_name()}), ms; a copy takes {copy:.3f}"
    peers = ["Direct, usual", "Direct, tuned", "cuFFT, usual", "cuFFT, tuned"]
    header(title, "Kernel", "Method", "Acuity", *peers, "Target")
    for size, (method, ms) in ours.items():
        direct = direct_ms(image, size) if size <= 15 else ()
        cufft = cufft_ms(size)
        goal = target(size, ms, copy, min([*direct[:1], cufft[0]]), cufft[0])
        row(f"{size}x{size}", method, ms, *(direct or ["", ""]), *cufft, goal)


if __name__ == "__main__":
    main()
