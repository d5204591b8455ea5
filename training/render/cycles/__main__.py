"""Renders random scenes as SEED_SAMPLES.exr and SEED_reference.exr. It needs Blender 5's `bpy`.

Each use has seeds of its own, so no scene that is scored can be trained on. The frames of a film
have their number after a further underscore.
"""

import argparse
import random
from pathlib import Path
from typing import Any

import bpy

from training.render.cycles.materials import between, chance
from training.render.cycles.scenes import THEMES, build, jitter, move

SCORED_SAMPLES = [(2, 16), (4, 64), (64, 1024), (8, 32), (2, 128), (16, 256), (4, 32)]
LIGHT_PASSES = ["diffuse_direct", "diffuse_indirect", "glossy_direct", "glossy_indirect"]
FRAMES = range(5, 11)
CLOSE_UPS = 4  # The first films. In the others the lens is wide, and things move half as fast.


def set_up(scene: Any, width: int, height: int) -> None:
    """The rest is as Blender has it by default."""
    scene.render.engine = "CYCLES"
    scene.render.resolution_x, scene.render.resolution_y = width, height
    scene.render.use_persistent_data = True
    scene.render.image_settings.media_type = "MULTI_LAYER_IMAGE"
    scene.view_layers[0].cycles.denoising_store_passes = True
    scene.cycles.use_denoising, scene.cycles.use_light_tree = False, chance(0.7)
    scene.cycles.max_bounces, scene.cycles.diffuse_bounces = 8, 2
    scene.cycles.volume_bounces = random.choice([0, 0, 2])
    scene.cycles.volume_biased, scene.cycles.volume_step_rate = True, 2  # Much the faster.
    if chance(0.25):  # Blender's noise is blue; that of most other renderers is white.
        scene.cycles.sampling_pattern = "TABULATED_SOBOL"
    if chance(0.25):
        scene.cycles.sample_clamp_indirect = 0


def render(scene: Any, samples: int, path: Path, is_adaptive: bool = False) -> None:
    """A file takes its name once it is whole."""
    scene.cycles.samples, scene.cycles.seed = samples, random.randrange(1 << 20)
    scene.cycles.use_adaptive_sampling = is_adaptive
    scene.render.filepath = str(path.with_name("." + path.name))
    bpy.ops.render.render(write_still=True)
    Path(scene.render.filepath).rename(path)


def still(seed: int, width: int, height: int) -> Any:
    theme = THEMES[seed % len(THEMES)]
    scene = build(theme, 0.25 * (theme == "motion"))
    scene.render.use_motion_blur = theme == "motion"
    scene.frame_set(3)
    set_up(scene, width, height)
    return scene


def to_train(seed: int, folder: Path) -> None:
    scene = still(seed, 144, 144)
    for name in LIGHT_PASSES * chance(0.1):
        setattr(scene.view_layers[0], "use_pass_" + name, True)
    is_fine = chance(0.15)
    scene.cycles.adaptive_threshold = between(0.02, 0.1)
    rough = [random.choice(counts) for counts in ([1, 2, 2, 2, 3], [4, 4, 6], [8, 10], [16, 32])]
    for samples in (rough[1], 16, 64, 160) if is_fine else rough:
        render(scene, samples, folder / f"{seed}_{samples}.exr", samples > 32 and chance(0.3))
    render(scene, 512 if is_fine else 192, folder / f"{seed}_reference.exr")


def to_score(seed: int, folder: Path) -> None:
    scene = still(seed, 160, 112)
    counts = SCORED_SAMPLES[seed % len(SCORED_SAMPLES)]
    for samples in counts:
        render(scene, samples, folder / f"{seed}_{samples}.exr")
    render(scene, max(1024, 3 * counts[-1]), folder / f"{seed}_reference.exr")


def to_film(seed: int, folder: Path) -> None:
    is_wide = seed >= CLOSE_UPS
    scene = build(THEMES[seed // 2 % 4 if is_wide else seed], 0.02 if is_wide else 0.04)
    set_up(scene, 144, 112)
    if is_wide:
        scene.camera.data.lens = between(28, 45)
    scene.view_layers[0].use_pass_vector = True
    if seed % 2:
        move(scene.camera, jitter(0.02), jitter(0.003))
    samples = (8, 16, 32)[seed % 3]
    for frame in FRAMES:
        scene.frame_set(frame)
        render(scene, samples, folder / f"{seed}_{samples}_{frame:02}.exr")
        render(scene, 384, folder / f"{seed}_reference_{frame:02}.exr")
    for frame in FRAMES:  # With a second reference, the first one's noise can be told from flicker.
        scene.frame_set(frame)
        render(scene, 64, folder / f"{seed}_second_{frame:02}.exr")


def main() -> None:
    uses = {"train": to_train, "score": to_score, "film": to_film}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("use", choices=uses)
    parser.add_argument("folder", type=Path)
    parser.add_argument("first", type=int, help="seed")
    parser.add_argument("last", type=int, help="seed")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    for seed in range(options.first, options.last + 1):
        random.seed(f"{options.use} {seed}")
        uses[options.use](seed, options.folder.resolve())


if __name__ == "__main__":
    main()
