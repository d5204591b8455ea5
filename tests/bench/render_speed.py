"""Denoise Render from host memory to host memory: on the card, and beside Open Image Denoise."""

import os
import shutil
import subprocess

import numpy as np
from common import header, median_ms, row, verdict
from denoiser import OIDN, Oidn, denoise, read
from oracle import displayed_psnr
from render_quality import RENDERS, SCENES

METHODS = ["learned", "collaborative", "adaptive"]
ROLES = ["color", "albedo", "normal"]


def frame(width, height):
    """The sample scenes side by side, over and over."""
    scenes = [read(RENDERS / f"{name}_noisy.exr") for name in SCENES]
    strips = {role: np.hstack([scene[role] for scene in scenes]) for role in ROLES}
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


def table(device, passes, runs):
    """Returns each method's result."""
    title = f"Denoise Render at 1920x1080, {device}, {len(os.sched_getaffinity(0))} threads"
    header(title, "", "ms", "Target")
    results, peer = {}, None
    for is_prefiltered in (False, True) if OIDN else ():
        peer = median_ms(Oidn(is_prefiltered, device == "cuda", **passes).run, runs)
        row("Open Image Denoise" + ", prefiltered guides" * is_prefiltered, peer, "")
    for method in METHODS:
        results[method], ms = denoise(
            passes, device, method, 1 if method == "adaptive" and device == "cpu" else runs + 1
        )
        row(method, ms, verdict("faster", ms < peer) if peer and method == "learned" else "")
    return results


def main():
    passes = frame(1920, 1080)
    on_cpu = table("cpu", passes, 2)
    if shutil.which("nvidia-smi"):
        for method, result in table("cuda", passes, 11).items():
            print(f"{method}: {displayed_psnr(result, on_cpu[method]):.0f} dB from the processor's")
        large = frame(7680, 4320)
        (_, ms), mib = card_mib_during(lambda: denoise(large, "cuda", runs=2))
        print(f"7680x4320: {ms:.0f} ms in {mib} MiB on the card;", verdict("1 GB", mib < 954))


if __name__ == "__main__":
    main()
