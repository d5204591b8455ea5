"""Things, lights and a camera, in a room or under the sky."""

import random
from pathlib import Path
from typing import Any

import bpy
from mathutils import Vector

from training.render.cycles.materials import between, chance, color, hair, smoke, surface

# What a scene is about. Any may also have a little of the others.
THEMES = ["plain", "glass", "caustics", "hair", "volume", "night", "motion", "focus"]
SHAPES = ["uv_sphere", "uv_sphere", "cube", "torus", "monkey", "cone", "cylinder", "ico_sphere"]
Triple = tuple[float, float, float]


def add(shape: str, paint: Any, place: Triple, size: Triple, turn: Triple = (0, 0, 0)) -> Any:
    getattr(bpy.ops.mesh, f"primitive_{shape}_add")(location=place, rotation=turn)
    thing = bpy.context.object
    thing.scale = size
    thing.data.materials.append(paint)
    if shape not in ("cube", "plane", "ico_sphere"):
        thing.data.shade_smooth()
        thing.data.set_sharp_from_angle(angle=1.2)
    return thing


def somewhere(height: float) -> Triple:
    return (random.uniform(-1.5, 1.5), random.uniform(-1.2, 2), height)


def tilt(spread: float) -> Triple:
    return (random.gauss(0, spread), random.gauss(0, spread), random.uniform(0, 6))


def jitter(spread: float) -> Any:
    return Vector([random.gauss(0, spread) for _ in range(3)])


def aim(thing: Any, target: Triple) -> None:
    thing.rotation_euler = (Vector(target) - thing.location).to_track_quat("-Z", "Y").to_euler()


def move(thing: Any, step: Any, turn: Any) -> None:
    """By so much a frame."""
    for frame in (0, 16):
        thing.keyframe_insert("location", frame=frame)
        thing.keyframe_insert("rotation_euler", frame=frame)
        thing.location += 16 * step
        thing.rotation_euler = Vector(thing.rotation_euler) + 16 * turn


def add_fur(is_grass: bool) -> None:
    size, count, length = between(0.25, 0.5), int(between(300, 6000)), between(0.1, 0.6)
    centre = Vector(somewhere(size + length / 2)) * Vector((0.6, 0.6, not is_grass))
    if not is_grass:
        add("uv_sphere", surface("matte"), centre, (size,) * 3)
    curl, points = between(0.05, 0.6), []
    for _ in range(count):
        way = Vector((0, 0, 1)) if is_grass else jitter(1).normalized()
        point = centre + (jitter(2 * size) * Vector((1, 1, 0)) if is_grass else size * way)
        for _ in range(4):
            points += list(point)
            way = (way + jitter(curl) - Vector((0, 0, 0.3))).normalized()
            point += way * length / 3
    curves = bpy.data.hair_curves.new("fur")
    curves.add_curves([4] * count)
    curves.attributes["position"].data.foreach_set("vector", points)
    widths = [between(0.001, 0.008) * share for share in (1, 0.9, 0.7, 0.3)]
    curves.attributes.new("radius", "FLOAT", "POINT").data.foreach_set("value", widths * count)
    curves.materials.append(surface("glossy") if is_grass or chance(0.3) else hair())
    bpy.context.collection.objects.link(bpy.data.objects.new("fur", curves))


def add_crowd(kind: str) -> None:
    """Leaves, pebbles, railings or slats."""
    (x, y, _), spread, width = somewhere(0), random.choice([0, 0.3, 0.6]), between(0.006, 0.08)
    size = random.choice(
        [(width, width, width), (width, width / 9, width), (width / 2,) * 2 + (0.8,)]
    )
    first = add(random.choice(SHAPES), surface(kind), (x, y, 0.6), size)
    for i in range(int(between(10, 30 if size[2] > 0.5 or not spread else 500))):
        thing = first.copy()
        thing.location += jitter(spread) + Vector((i * 0.1 * (not spread), 0, 0))
        thing.rotation_euler = tilt(spread)
        bpy.context.collection.objects.link(thing)


def add_things(theme: str, speed: float) -> None:
    kinds = ["matte"] * 4 + ["glossy"] * 3 + ["metal", "metal", "glass", "wax", "veil", "screen"]
    kinds += ["glass"] * 12 * (theme in ("glass", "caustics"))
    for _ in range(random.randint(4, 12)):
        size = between(0.15, 0.55)
        paint, place = surface(random.choice(kinds)), somewhere(size * between(1, 2))
        thing = add(random.choice(SHAPES), paint, place, (size,) * 3, tilt(0.5))
        if speed and chance(0.5):
            move(thing, jitter(speed) * Vector((1, 1, 0.2)), jitter(speed))
    for _ in range(random.randint(0, 3)):
        add_crowd(random.choice(kinds[:9]))
    for i in range(random.randint(1, 3) if theme == "hair" else chance(0.1)):
        add_fur(i > 0 and chance(0.6))
    if theme == "volume" and chance(0.5):
        add("cube", smoke(between(0.03, 0.25), True), (0, 0.5, 1.5), (2.8, 2.6, 1.45))
    elif theme == "volume":
        add("uv_sphere", smoke(between(1, 5), chance(0.3)), somewhere(0.8), (between(0.5, 1),) * 3)
    for _ in range(random.randint(8, 25) if theme == "night" else random.choice([0, 0, 0, 2, 10])):
        x, y, z = somewhere(random.uniform(0.3, 1.8))
        y += random.uniform(0, 5) if theme == "night" else 1
        add("ico_sphere", surface("lamp"), (x, y, z), (between(0.015, 0.05),) * 3)


def add_sky(scene: Any, theme: str) -> None:
    scene.world = bpy.data.worlds.new("sky")
    tree = scene.world.node_tree
    sky = tree.nodes["Background"].inputs
    sky[0].default_value = color(0.4, 1)
    sky[1].default_value = between(0.05, 1) * (0.1 if theme in ("night", "caustics") else 1)
    if chance(0.35):
        folder = Path(bpy.utils.system_resource("DATAFILES"), "studiolights", "world")
        view = tree.nodes.new("ShaderNodeTexEnvironment")
        view.image = bpy.data.images.load(str(random.choice(sorted(folder.glob("*.exr")))))
        tree.links.new(view.outputs[0], sky[0])


def add_lights(theme: str, indoors: bool) -> None:
    for _ in range(random.randint(1, 3)):
        kind = random.choice(["AREA", "AREA", "POINT", "SPOT", "SPOT" if indoors else "SUN"])
        kind = "AREA" if theme == "caustics" else kind
        place = (random.uniform(-2.7, 2.7), random.uniform(-3, 2.5), random.uniform(1.5, 2.9))
        bpy.ops.object.light_add(type=kind, location=place)
        light = bpy.context.object
        light.data.color = color(0.6, 1)[:3]
        light.data.energy = between(0.5, 3) * {"SUN": 1, "AREA": 30, "POINT": 60, "SPOT": 200}[kind]
        if kind == "AREA":
            light.data.size = between(0.2, 0.6 if theme == "caustics" else 2)
        else:
            light.data.shadow_soft_size = between(0.02, 0.3)
        aim(light, somewhere(4 if indoors and theme != "caustics" and chance(0.3) else 0))


def add_camera(scene: Any, theme: str) -> None:
    bpy.ops.object.camera_add(location=(random.uniform(-1.5, 1.5), -4, random.uniform(0.7, 2.4)))
    scene.camera = bpy.context.object
    aim(scene.camera, (0, 0.3, 0.6))
    lens = scene.camera.data
    lens.lens = between(35, 130)
    lens.dof.use_dof = chance(0.15) or theme in ("night", "focus")
    lens.dof.aperture_fstop = between(0.3, 1.5) * lens.lens / 50
    lens.dof.focus_distance = random.uniform(2.8, 5)


def build(theme: str, speed: float) -> Any:
    """Things move by about `speed` a frame."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    indoors = chance(0.45) and theme != "night"
    scene.render.film_transparent = not indoors and chance(0.35) and theme != "night"
    floor = 1.8 if scene.render.film_transparent else 12
    add("plane", surface(random.choice(["matte", "glossy"]), floor), (0, 0, 0), (floor,) * 3)
    walls = [((0, 3.3, 0), (4, 0.1, 4)), ((0, 0, 3.1), (4, 5, 0.1))]
    for place, size in [*walls, *(((x, 0, 0), (0.1, 5, 4)) for x in (-3, 3))] * indoors:
        add("cube", surface("matte", 3), place, size)
    add_things(theme, speed)
    add_sky(scene, theme)
    add_lights(theme, indoors)
    add_camera(scene, theme)
    return scene
