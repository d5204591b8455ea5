"""Stack Layers: stack.py [core] [peers] [gimp] [floats] [pictures]

core      thirty layers in memory on each device
peers     five, beside NumPy and OpenCV
gimp      from the call to the finished layer, and the memory
floats    the same for the most memory: float layers, on the first device
pictures  the merges beside enfuse, on scenes whose true picture is known
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time

import numpy as np
import stack_oracle as oracle
from common import HEIGHT, WIDTH, header, native, row, verdict
from in_gimp import Gimp, measure
from oracle import psnr

LAYERS = 30
FEW = 5
ENFUSE_FOCUS = [
    "--exposure-weight=0",
    "--saturation-weight=0",
    "--contrast-weight=1",
    "--hard-mask",
]


def time_stack(device, layers, *modes):
    command = native("tests/core/stack/time-stack", device, layers, WIDTH, HEIGHT, *modes)
    lines = subprocess.check_output(command, text=True)
    return {mode: float(ms) for mode, ms in map(str.split, lines.splitlines())}


def core(_, devices):
    header(f"{LAYERS} layers of 24 MP in memory, 8-bit RGBA, ms", "Mode", *devices)
    times = [time_stack(device, LAYERS) for device in devices]
    for mode in times[0]:
        row(mode, *(each[mode] for each in times))


def beside_peers(_, devices):
    import cv2

    frames = np.random.default_rng(0).integers(0, 256, (FEW, HEIGHT, WIDTH, 3), np.uint8)
    peers = {
        "median": ("numpy.median", lambda: np.median(frames, axis=0)),
        "exposure": ("cv2.MergeMertens", lambda: cv2.createMergeMertens().process(list(frames))),
    }
    header(f"{FEW} layers of 24 MP in memory, ms", "Mode", *devices, "Peer", "Its time")
    times = [time_stack(device, FEW, *peers) for device in devices]
    for mode, (name, peer) in peers.items():
        start = time.perf_counter()
        peer()
        row(mode, *(each[mode] for each in times), name, 1000 * (time.perf_counter() - start))


def in_gimp(gimp, devices, modes=("median", "burst", "focus"), precision="U8-NON-LINEAR"):
    """The copies share their tiles in GIMP, but the plug-in cannot tell."""
    gimp.write("photo.tif", np.random.default_rng(0).integers(1, 256, (HEIGHT, WIDTH, 4), np.uint8))
    setup = f"""(let ((image (open "photo.tif")))
      (unless (= (car (gimp-image-get-precision image)) PRECISION-{precision})
        (gimp-image-convert-precision image PRECISION-{precision}))
      (do ((i 1 (+ i 1))) ((= i {LAYERS}) image)
        (gimp-image-insert-layer image (car (gimp-layer-copy (top image))) 0 0)
        (gimp-layer-set-offsets (top image) (* 3 i) (* -3 i))))"""
    calls = {
        (mode, device): oracle.stack(mode=mode, device=device)
        for mode in modes
        for device in devices
    }
    header(
        f"In GIMP, {LAYERS} layers of 24 MP, RGBA, {precision.lower()}",
        "Mode",
        "Device",
        "s",
        "MiB more",
        "Target",
    )
    for key, [(seconds, megabytes)] in measure(gimp, setup, calls, 1, watch_memory=True).items():
        row(*key, seconds, megabytes, verdict("under 2 GB", megabytes * 2**20 < 2e9))


def floats(gimp, devices):
    in_gimp(gimp, devices[:1], ["focus"], "FLOAT-LINEAR")


def both(gimp, frames, mode):
    """Our picture and enfuse's."""
    forms = oracle.open_series(gimp, [oracle.as_words(frame) for frame in frames])
    gimp.run(*forms, f'(export-drawable {oracle.stack(mode=mode)} "ours.tif")')
    options = ENFUSE_FOCUS if mode == "focus" else []
    files = [f"frame{i}.tif" for i in range(len(frames))]
    command = ["enfuse", *options, "--compression=deflate", "-o", "theirs.tif", *files]
    subprocess.run(command, cwd=gimp.folder, check=True, capture_output=True)
    return [gimp.read(name)[..., :3] for name in ("ours.tif", "theirs.tif")]


def pictures(gimp, _):
    if not shutil.which("enfuse"):
        print("Skipping the pictures: they need enfuse.")
        return
    rng = np.random.default_rng(0)
    header("Pictures, with noise of one 8-bit level", "Measure", "Acuity", "enfuse")

    def noisy(frames):
        return [frame + rng.normal(0, 1 / 255, frame.shape) for frame in frames]

    sharp, frames = oracle.focus_series(rng, 900, 600)
    results = both(gimp, noisy(frames), "focus")
    row("Focus, a tilted plane: PSNR, dB", *(psnr(each, sharp) for each in results))
    sharp, frames = oracle.edge_series(900, 600)
    halos = [
        np.abs(oracle.blur(each - sharp, 2)).max() for each in both(gimp, noisy(frames), "focus")
    ]
    row("Focus, bars on a plain ground: the worst halo, levels", *(255 * halo for halo in halos))
    results = both(gimp, noisy(oracle.bracket(rng, 900, 600)), "exposure")
    # The wall is evenly lit. The window spans columns 450 to 750 and rows 120 to 360.
    halos = [abs(each[120:360, 400:445].mean() - each[120:360, 250:300].mean()) for each in results]
    row(
        "Fusion: the wall beside a window against 150 px further, levels", *(255 * h for h in halos)
    )
    clipped = [100 * np.mean((each == 0) | (each == 1)) for each in results]
    row("Fusion: clipped values, %", *clipped)

    sharp, frames = oracle.glint_series(900, 600)
    errors = [oracle.blur(each - sharp, 1.5) for each in both(gimp, noisy(frames), "focus")]
    row("Focus, glints: the worst disc or ring, levels", *(255 * np.abs(e).max() for e in errors))
    light, frames = oracle.lively_bracket(rng, 900, 600)
    moved = both(gimp, noisy(frames), "exposure")
    still = both(gimp, [oracle.expose(light, ev) for ev in (0, -2, 2)], "exposure")
    ghosts = [
        255 * np.abs(oracle.blur(a - b, 1.5)).max() for a, b in zip(moved, still, strict=True)
    ]
    row("Fusion, a thing that moves: the worst ghost, levels", *ghosts)
    truth, frames, still = oracle.lively_burst(rng, 900, 600)
    results = both(gimp, frames, "burst")
    gains = [
        psnr(each[still], truth[still]) - psnr(frames[0][still], truth[still]) for each in results
    ]
    row("Burst of eight: the gain where still, dB", *gains)
    first = oracle.local_error(frames[0], truth, 24)
    worst = [20 * np.log10((first / oracle.local_error(each, truth, 24)).min()) for each in results]
    row("Burst of eight: the gain in the worst 24 px, dB", *worst)


def main():
    parts = {
        "core": core,
        "peers": beside_peers,
        "gimp": in_gimp,
        "floats": floats,
        "pictures": pictures,
    }
    with tempfile.TemporaryDirectory() as folder:
        gimp = Gimp(folder)
        os.environ["ACUITY_PROFILE"] = str(gimp.folder / "profile")
        devices = ["cuda", "cpu"] if gimp.has_gpu() else ["cpu"]
        for part in sys.argv[1:] or parts:
            parts[part](gimp, devices)


if __name__ == "__main__":
    main()
