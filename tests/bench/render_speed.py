"""Denoise Render from host memory to host memory: on the card, and beside Open Image Denoise."""

import os
import shutil
import subprocess

import numpy as np
from common import header, median_ms, row, verdict
from denoiser import OIDN, Oidn, denoise, read
from oracle import displayed_psnr
from render_quality import RENDERS, SCENES

METHODS = {"collaborative": 25, "adaptive": 100}


def frame(width, height):
    """The sample scenes side by side, over and over."""
    scenes = [read(RENDERS / f"{name}_noisy.exr") for name in SCENES]
    strips = {role: np.hstack([scene[role] for scene in scenes]) for role in scenes[0]}
    repeats = (height // 240 + 1, width // 1280 + 1, 1)
    return {role: np.tile(strip, repeats)[:height, :width] for role, strip in strips.items()}


def card_mib_during(work):
    """The most memory in use on the card, the context included, less what was in use before."""
    query = ["nvidia-smi", "--query-gpu=memory.used", "--format=csv,noheader,nounits", "--id=0"]
    before = int(subprocess.check_output(query))
    with subprocess.Popen([*query, "--loop-ms=20"], stdout=subprocess.PIPE) as watch:
        result = work()
        watch.terminate()
        return result, max(map(int, watch.stdout.read().split())) - before


def on_the_card(passes, on_cpu):
    header("Denoise Render on the card", "Frame", "Method", "ms", "Also", "Target")
    for method, target in METHODS.items():
        result, ms = denoise(passes, "cuda", method, 12)
        agreement = displayed_psnr(result, on_cpu[method])
        met = verdict(f"{target} ms, 50 dB", ms <= target and agreement >= 50)
        row("1920x1080", method, ms, f"{agreement:.0f} dB from the processor's", met)
    large = frame(7680, 4320)
    (_, ms), mib = card_mib_during(lambda: denoise(large, "cuda", runs=2))
    row("7680x4320", "collaborative", ms, f"{mib} MiB on the card", verdict("1 GB", mib < 954))


def main():
    passes, results = frame(1920, 1080), {}
    images = {role: passes[role] for role in ("color", "albedo", "normal")}
    peer = median_ms(Oidn(**images).run, 3) if OIDN else None
    title = f"Denoise Render at 1920x1080 on the processor, {len(os.sched_getaffinity(0))} threads"
    header(title, "Method", "ms", "Open Image Denoise", "Target")
    for method in METHODS:
        is_default = method == "collaborative"
        results[method], ms = denoise(passes, "cpu", method, 4 if is_default else 1)
        met = verdict("1.5x", 1.5 * ms <= peer) if peer and is_default else ""
        row(method, ms, peer or "not installed", met)
    if shutil.which("nvidia-smi"):
        on_the_card(passes, results)


if __name__ == "__main__":
    main()
