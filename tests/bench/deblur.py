"""deblur.py [--photos FOLDER] [--every N] [--shaken FOLDER] [known] [blind] [speed] [lucy] [gimp]

Deblur's quality and speed. --photos has clean PNG files, such as CBSD68's, of which each Nth is
used; without it, three of scikit-image's are. --shaken has Levin and others' really shaken photos
as imI_kernelK_img.png, and their sharp ones as gt/imI.png. G'MIC takes part where it is installed.
"""

import argparse
import os
import resource
import statistics
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import blurs
import numpy as np
from blurs import placed_psnr, psnr
from common import HEIGHT, WIDTH, filter_pixels, header, row, verdict
from harness import Gimp, arguments, matrix_text
from in_gimp import measure
from PIL import Image
from skimage import data

PARTS = ["known", "blind", "speed", "lucy", "gimp"]
METHODS = ["learned", "wiener", "richardson-lucy"]
# Each makes the kernel for a photo's number.
KERNELS = {
    "Disc of radius 5": lambda i: blurs.disc(5),
    "Gaussian of 1.6": lambda i: blurs.gaussian(1.6),
    "Shakes of 20 px": lambda i: blurs.shake(20, 100 + i),
    "Shakes of 30 to 65 px": lambda i: blurs.shake(30 + 7 * (i % 6), 200 + i),
}


def deblur(picture, runs=1, kernel=None, **settings):
    """The result for RGB bytes, from 0 to 1, and each run's seconds."""
    settings = {"space": "perceptual", "device": "cpu", **settings}
    if kernel is not None:
        settings |= {"shape": "matrix", "kernel": matrix_text(kernel)}
    result, seconds = filter_pixels("deblur", picture, runs, **settings)
    return result / np.float32(255), seconds


def to_bytes(picture):
    return np.clip(np.round(255 * picture), 0, 255).astype(np.uint8)


def read(file):
    return np.asarray(Image.open(file).convert("RGB"), np.float32) / 255


def for_each(function, items):
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return list(pool.map(function, items))


def shots(photos, make_kernel):
    """Each blurred picture, with its truth and its kernel."""
    for i, photo in enumerate(photos):
        soft, truth = blurs.blurred(photo, make_kernel(i), seed=i)
        yield to_bytes(soft), truth, make_kernel(i)


def known_table(photos):
    import deblur_peers as peers

    titles = "scikit-image's Wiener", "Its Richardson-Lucy", "G'MIC"
    header("A known kernel and 1% noise, PSNR", "Blur", "Input", *titles, *METHODS, "Target")
    for name, make_kernel in list(KERNELS.items())[:3]:

        def scores(shot, sigma=1.6 if "Gaussian" in name else None):
            soft, truth, kernel = shot
            given = soft / np.float32(255), kernel
            theirs = peers.wiener(*given), peers.richardson_lucy(*given), peers.gmic(*given, sigma)
            ours = ([deblur(soft, 1, kernel, method=method)[0]] for method in METHODS)
            tries = [given[0]], *theirs, *ours
            return [max((psnr(x, truth) for x in some), default=np.nan) for some in tries]

        means = np.mean(for_each(scores, shots(photos, make_kernel)), 0)
        goal = verdict("1.5 dB more", means[4] >= np.nanmax(means[1:4]) + 1.5)
        row(name, *(f"{mean:.2f}" for mean in means), goal)


def blind_table(photos, shaken):
    def scores(shot):
        soft, truth, kernel = shot
        results = soft / np.float32(255), deblur(soft, 1, kernel)[0], deblur(soft)[0]
        return [placed_psnr(result, truth) for result in results]

    columns = "Input", "Known", "Estimated", "Within 1.5 dB", "Worse than the input"
    header("The estimate, PSNR", "Blur", *columns)
    shares = []
    for name, make_kernel in KERNELS.items():
        before, known, found = np.transpose(for_each(scores, shots(photos, make_kernel)))
        shares.append(np.mean(found >= known - 1.5))
        means = (f"{some.mean():.2f}" for some in (before, known, found))
        row(name, *means, f"{shares[-1]:.0%}", f"{np.mean(found < before - 0.1):.0%}")
    if shaken:
        pairs = []
        for file in sorted(shaken.glob("im*_img.png")):
            soft, truth = read(file), read(shaken / f"gt/{file.name.split('_')[0]}.png")
            pairs.append([placed_psnr(x, truth, 15) for x in (soft, deblur(to_bytes(soft))[0])])
        before, found = np.transpose(pairs)
        worse = f"{np.mean(found < before - 0.1):.0%}"
        row("Really shaken", f"{before.mean():.2f}", "", f"{found.mean():.2f}", "", worse)
    print(f"\n{np.mean(shares):.0%} in all.", verdict("Four fifths", np.mean(shares) >= 0.8))
    worst = min(psnr(deblur(to_bytes(x), space="linear")[0], x) for x in photos)
    print(f"The worst sharp photo: {worst:.1f} dB.", verdict("42 dB", worst >= 42))


def large_photo(kernel, width=WIDTH, height=HEIGHT):
    reach = len(kernel) // 2
    periodic = np.pad(data.astronaut() / 255, ((reach, reach), (reach, reach), (0, 0)), "wrap")
    soft = to_bytes(blurs.blurred(periodic, kernel)[0])
    return np.ascontiguousarray(np.tile(soft, (8, 12, 1))[:height, :width])


def speed_table(devices):
    header(
        "24 MP of 8-bit RGB and a shake of 20 px, from host memory to host memory, s",
        "Device",
        *METHODS,
        "learned, estimated",
    )
    kernel = blurs.shake(20, 1)
    photo = large_photo(kernel)
    for device in devices:
        ways = [{"kernel": kernel, "method": method} for method in METHODS] + [{}]
        runs = 3 if device == "cuda" else 1
        row(device, *(statistics.median(deblur(photo, runs, device=device, **w)[1]) for w in ways))


def lucy_table(megapixels):
    import deblur_peers as peers

    scale = (megapixels / 24) ** 0.5
    photo = large_photo(blurs.gaussian(2), round(WIDTH * scale), round(HEIGHT * scale))
    header(
        f"30 Richardson-Lucy steps on {megapixels} MP, with a Gaussian of 2", "", "s", "Processor s"
    )
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    [seconds] = deblur(photo, shape="gaussian", sigma=2, method="richardson-lucy")[1]
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    row("Acuity", seconds, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
    if peers.HAS_GMIC:
        idle = peers.run_gmic([photo], "")[1:]
        times = [peers.run_gmic([photo], f"deblur_richardsonlucy 2,30,{k}")[1:] for k in (0, 1)]
        theirs = (np.min(times, 0) - idle).tolist()
        row("G'MIC, with the faster of its Gaussians", *theirs)
        print("\n" + verdict("5 times faster", 5 * seconds <= theirs[0]))


def gimp_table(gimp, device):
    def call(**settings):
        rest = arguments({"device": device, "space": "perceptual", **settings})
        return f"(plug-in-acuity-deblur #:run-mode RUN-NONINTERACTIVE #:image image #:drawables (vector (top image)) {rest})"  # noqa: E501

    gimp.write("photo.tif", large_photo(blurs.disc(5)))
    calls = {"Known": call(shape="disc", radius=5), "Estimated": call()}
    times = measure(gimp, '(open "photo.tif")', calls, 3 if device == "cuda" else 1, True)
    header(f"24 MP and a disc of radius 5 in GIMP, {device}", "Kernel", "s", "MiB more", "Target")
    for (name, runs), most in zip(times.items(), (0.5, 1.5), strict=True):
        seconds, megabytes = np.median(runs, 0).tolist()
        goal = verdict(f"{most} s", seconds <= most) if device == "cuda" else ""
        row(name, seconds, round(megabytes), goal)


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--photos", type=Path)
    parser.add_argument("--every", type=int, default=1)
    parser.add_argument("--shaken", type=Path)
    parser.add_argument("--megapixels", type=int, default=24, help="for lucy")
    parser.add_argument("--device", choices=["cuda", "cpu"], help="for speed and gimp")
    parser.add_argument("parts", nargs="*", choices=PARTS)
    options = parser.parse_args()
    parts = options.parts or PARTS
    photos = [x / np.float32(255) for x in (data.astronaut(), data.coffee(), data.chelsea())]
    if options.photos:
        photos = [read(file) for file in sorted(options.photos.glob("*.png"))[:: options.every]]
    if "known" in parts:
        known_table(photos)
    if "blind" in parts:
        blind_table(photos, options.shaken)
    if "lucy" in parts:
        lucy_table(options.megapixels)
    if {"speed", "gimp"} & set(parts):
        with tempfile.TemporaryDirectory() as folder:
            gimp = Gimp(folder)
            devices = [options.device] if options.device else ["cuda"] * gimp.has_gpu() + ["cpu"]
            if "speed" in parts:
                speed_table(devices)
            if "gimp" in parts:
                gimp_table(gimp, devices[0])


if __name__ == "__main__":
    main()
