"""render_quality.py [--scenes FOLDER] [--films FOLDER]

Denoise Render's quality on the sample renders, and on what `training.render.cycles` has made to
`score` and to `film`. Those need Open Image Denoise, and FLIP needs PyPI's flip-evaluator.
"""

import argparse
import importlib.util
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from common import header, row, verdict
from denoiser import OIDN, denoise, oidn_at_its_best, read
from harness import TOP, with_build
from oracle import displayed_psnr, encode

RENDERS = TOP / "tests/data/renders"
SCENES = ["room", "bokeh", "cutout", "room128"]
PEER = "Open Image Denoise"


def alone(passes):
    return {"color": passes["color"]}


def with_fireflies(passes):
    """One in 2500 pixels, from 10 to 10,000 times white."""
    rng, color = np.random.default_rng(1), passes["color"].copy()
    is_hit = rng.random(color.shape[:2]) < 1 / 2500
    color[is_hit, :3] += 10 ** rng.uniform(1, 4, (is_hit.sum(), 1)) * color[is_hit, 3:]
    return {**passes, "color": color}


WAYS = {
    "Input": lambda passes, _: passes["color"][..., :3],
    PEER: lambda _, oidn: oidn[..., :3],
    "learned": lambda passes, _: denoise(passes)[0],
    "With that pilot": lambda passes, oidn: denoise({**passes, "pilot": oidn})[0],
    "With fireflies added": lambda passes, _: denoise(with_fireflies(passes))[0],
    "collaborative": lambda passes, _: denoise(passes, method="collaborative")[0],
    "adaptive": lambda passes, _: denoise(passes, method="adaptive")[0],
    "No guides": lambda passes, _: denoise(alone(passes))[0],
}


def shown(light):
    return encode(light[..., :3].clip(0, 1)).astype(np.float32)


def flip(light, truth):
    if not importlib.util.find_spec("flip_evaluator"):
        return np.nan
    import flip_evaluator

    return flip_evaluator.evaluate(shown(truth), shown(light), "LDR")[1]


def sample_scenes():
    header("Denoise Render, PSNR in dB", "", *SCENES)
    cases = [
        [read(RENDERS / f"{name}.exr") for name in names]
        for names in (
            (f"{s}_noisy", f"{s}_oidn", f"{s.removesuffix('128')}_reference") for s in SCENES
        )
    ]
    for name, way in WAYS.items():
        found = (displayed_psnr(way(p, oidn["color"]), truth["color"]) for p, oidn, truth in cases)
        row(name, *(f"{psnr:.2f}" for psnr in found))


def random_scenes(folder):
    ways = WAYS | {PEER + ", no guides": lambda passes, _: oidn_at_its_best(alone(passes))}
    files, figures = sorted(folder.glob("[0-9]*_[0-9]*.exr")), {name: [] for name in ways}
    seeds, samples = np.array([file.stem.split("_") for file in files], int).T
    for file, seed in zip(files, seeds, strict=True):
        passes, truth = read(file), read(folder / f"{seed}_reference.exr")["color"][..., :3]
        oidn = oidn_at_its_best(passes)
        for name, way in ways.items():
            light = way(passes, oidn)
            figures[name].append(
                (displayed_psnr(light, truth), flip(light, truth), light.mean() / truth.mean() - 1)
            )

    groups = {
        "2 to 8 samples": (2, 8),
        "16 to 64": (16, 64),
        "128 to 1024": (128, 1024),
        "All": (2, 1024),
    }
    title = f"{len(files)} renders of {len(set(seeds))} scenes: mean PSNR in dB"
    header(
        title,
        "",
        *groups,
        "The worst beside the peer",
        "The least gain",
        "FLIP",
        "Brightness: mean error",
        "Largest",
    )
    psnrs = {name: np.array(values)[:, 0] for name, values in figures.items()}
    for name, values in figures.items():
        psnr, flips, change = np.array(values).T
        means = [psnr[(low <= samples) & (samples <= high)].mean() for low, high in groups.values()]
        means += [min(psnr - psnrs[PEER]), min(psnr - psnrs["Input"])]
        changes = (f"{x:.1%}" for x in (abs(change).mean(), abs(change).max()))
        row(name, *(f"{mean:.2f}" for mean in means), f"{flips.mean():.4f}", *changes)
    lead = psnrs["learned"] - psnrs[PEER]
    print(
        verdict("0.3 dB ahead", lead.mean() >= 0.3),
        verdict("none 0.7 dB behind", min(lead) >= -0.7),
        sep="; ",
    )


def film_figures(lights, truths, seconds):
    """The mean PSNR, and the root mean square of the error's change from frame to frame.

    In the product of the errors against two references, their own noise cancels.
    """
    changes = [
        np.diff(shown(np.array(lights)) - shown(np.array(x)), axis=0) for x in (truths, seconds)
    ]
    return np.mean(list(map(displayed_psnr, lights, truths))), 255 * np.sqrt(
        np.mean(changes[0] * changes[1])
    )


def films(folder):
    header(
        "Animations: PSNR in dB, and flicker in levels of 255",
        "Film",
        PEER,
        "Frames alone",
        "Steadied",
        "Target",
    )
    files = sorted(folder.glob("[0-9]*_[0-9]*_*.exr"))
    with tempfile.TemporaryDirectory() as results:
        command = with_build(
            "bash",
            TOP / "plugin/batch/acuity-batch",
            "denoise-render",
            *files,
            "-o",
            results,
        )
        subprocess.run(list(map(str, command)), check=True, capture_output=True)
        for seed in sorted({file.stem.split("_")[0] for file in files}, key=int):
            frames = [file for file in files if file.stem.startswith(seed + "_")]
            references = [
                [read(file)["color"] for file in sorted(folder.glob(f"{seed}_{name}_*.exr"))]
                for name in ("reference", "second")
            ]
            peer, single, steady = (
                film_figures([way(file) for file in frames], *references)
                for way in (
                    lambda file: oidn_at_its_best(read(file)),
                    lambda file: denoise(read(file))[0],
                    lambda file: read(Path(results, file.name))["color"],
                )
            )
            goal = verdict("half the flicker", steady[1] <= peer[1] / 2 and steady[0] >= single[0])
            row(
                frames[0].stem.rpartition("_")[0],
                *("{:.2f}, {:.2f}".format(*x) for x in (peer, single, steady)),
                goal,
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--scenes", type=Path)
    parser.add_argument("--films", type=Path)
    options = parser.parse_args()
    assert OIDN or not (options.scenes or options.films), "Name its library in ACUITY_OIDN."
    if not options.films:
        sample_scenes()
    if options.scenes:
        random_scenes(options.scenes)
    if options.films:
        films(options.films)
