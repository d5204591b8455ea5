"""Surfaces and volumes."""

import math
import random
from typing import Any

import bpy


def between(low: float, high: float) -> float:
    """Each doubling is as likely as any other."""
    return math.exp(random.uniform(math.log(low), math.log(high)))


def chance(share: float) -> bool:
    return random.random() < share


def color(low: float = 0.03, high: float = 0.9) -> tuple[float, ...]:
    grey, vivid = random.uniform(low, high), random.random()
    return (*(grey + vivid * (random.uniform(low, high) - grey) for _ in range(3)), 1)


def pattern(tree: Any, scale: float) -> Any:
    kind = random.choice(["Noise", "Noise", "Voronoi", "Checker", "Wave", "Magic", "Brick"])
    place, turn, texture = (
        tree.nodes.new("ShaderNode" + name) for name in ("TexCoord", "Mapping", "Tex" + kind)
    )
    turn.inputs["Rotation"].default_value = [random.uniform(0, 3) for _ in range(3)]
    texture.inputs["Scale"].default_value = scale
    if kind == "Noise":
        texture.inputs["Detail"].default_value = random.uniform(0, 5)
        texture.inputs["Roughness"].default_value = random.uniform(0.4, 0.9)
    tree.links.new(place.outputs["Object"], turn.inputs[0])
    tree.links.new(turn.outputs[0], texture.inputs["Vector"])
    return texture.outputs["Distance" if kind == "Voronoi" else "Factor"]


def ramp(tree: Any, height: Any, colors: list[tuple[float, ...]]) -> Any:
    node = tree.nodes.new("ShaderNodeValToRGB")
    width = between(0.03, 0.3)
    for stop, value, side in zip(node.color_ramp.elements, colors, (-1, 1), strict=True):
        stop.color, stop.position = value, 0.5 + side * width
    tree.links.new(height, node.inputs[0])
    return node.outputs[0]


def add_textures(tree: Any, shader: Any, kind: str, size: float) -> None:
    height = pattern(tree, size * between(0.7, 12))
    if kind in ("matte", "glossy") and chance(0.75):
        tree.links.new(ramp(tree, height, [color(), color()]), shader.inputs["Base Color"])
    if kind in ("metal", "glossy") and chance(0.3):
        tree.links.new(ramp(tree, height, [color(0, 0.3), color()]), shader.inputs["Roughness"])
    if chance(0.3):
        bump = tree.nodes.new("ShaderNodeBump")
        bump.inputs["Distance"].default_value = between(0.003, 0.04)
        tree.links.new(height, bump.inputs["Height"])
        tree.links.new(bump.outputs[0], shader.inputs["Normal"])


def surface(kind: str, size: float = 0.4) -> Any:
    """`size` is that of the thing that wears it."""
    made = bpy.data.materials.new(kind)
    shader = made.node_tree.nodes["Principled BSDF"]
    settings: dict[str, Any] = {
        "matte": {"Roughness": random.uniform(0.5, 1)},
        "glossy": {"Roughness": between(0.05, 0.5), "Coat Weight": chance(0.2)},
        "metal": {"Roughness": between(0.02, 0.5), "Metallic": 1, "Base Color": color(0.4, 1)},
        "glass": {
            "Roughness": random.choice([0, 0, 0, 0.05, 0.2]),
            "Transmission Weight": 1,
            "Base Color": color(0.7, 1),
        },
        "wax": {"Subsurface Weight": 1, "Subsurface Scale": between(0.02, 0.2)},
        "veil": {"Alpha": random.uniform(0.2, 0.8)},
        "lamp": {"Emission Color": color(0.2, 1), "Emission Strength": between(15, 400)},
        "screen": {"Emission Color": color(0.2, 1), "Emission Strength": between(0.3, 6)},
    }
    for name, value in ({"Base Color": color()} | settings[kind]).items():
        shader.inputs[name].default_value = value
    if kind != "lamp" and chance(0.7):
        add_textures(made.node_tree, shader, kind, size)
    return made


def with_shader(name: str, socket: str) -> tuple[Any, Any]:
    made = bpy.data.materials.new(name)
    tree = made.node_tree
    tree.nodes.remove(tree.nodes["Principled BSDF"])
    shader = tree.nodes.new("ShaderNode" + name)
    tree.links.new(shader.outputs[0], tree.nodes["Material Output"].inputs[socket])
    return made, shader


def hair() -> Any:
    made, shader = with_shader("BsdfHairPrincipled", "Surface")
    shader.inputs["Color"].default_value = color(0.02, 0.6)
    shader.inputs["Roughness"].default_value = between(0.15, 0.5)
    return made


def smoke(density: float, is_even: bool) -> Any:
    made, shader = with_shader("VolumePrincipled", "Volume")
    shader.inputs["Color"].default_value = color(0.4, 0.95)
    shader.inputs["Density"].default_value = density
    shader.inputs["Anisotropy"].default_value = random.uniform(0, 0.6)
    if not is_even:
        tree = made.node_tree
        clouds = tree.nodes.new("ShaderNodeTexNoise")
        clouds.inputs["Scale"].default_value = between(2, 6)
        thick = ramp(tree, clouds.outputs["Factor"], [(0, 0, 0, 1), (2 * density,) * 3 + (1,)])
        tree.links.new(thick, shader.inputs["Density"])
    return made
