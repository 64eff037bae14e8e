"""Makes docs/images/baking.png: one procedural scene in Cycles, baked, and without a bake.

It needs bpy and the preview extra.
"""

import sys
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import bpy
from PIL import Image, ImageDraw, ImageFont

ROOT = Path(__file__).resolve().parents[1]

WIDTH, HEIGHT, CAPTION, GAP = 520, 390, 44, 8


def main() -> None:
    sys.path.insert(0, str(ROOT / "addon"))
    southpaw, preview = map(import_module, ("southpaw", "southpaw.preview"))
    scene = _build()
    with TemporaryDirectory() as folder:
        scene.render.filepath = str(Path(folder, "blender.png"))
        bpy.ops.render.render(write_still=True)
        pictures = {"Blender": Image.open(scene.render.filepath).convert("RGB")}
        for title, bake in (("Southpaw", "auto"), ('bake="none"', "none")):
            path = southpaw.export(Path(folder, "scene.paw"), bake=bake).path
            preview.render(path, drawn := Path(folder, f"{bake}.png"), size=(2 * WIDTH, 2 * HEIGHT))
            pictures[title] = Image.open(drawn).convert("RGB").reduce(2)
    sheet = Image.new("RGB", (3 * (WIDTH + GAP) - GAP, HEIGHT + CAPTION), "#11141e")
    for index, (title, picture) in enumerate(pictures.items()):
        left, font = index * (WIDTH + GAP), ImageFont.load_default(22)
        sheet.paste(picture, (left, 0))
        ImageDraw.Draw(sheet).text((left + 14, HEIGHT + CAPTION - 14), title, "#ffffff", font, "ls")
    sheet.save(ROOT / "docs" / "images" / "baking.png", optimize=True)


def _build() -> Any:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene: Any = bpy.context.scene
    add = bpy.ops.mesh
    add.primitive_plane_add(size=8)
    _dress("TexChecker", 1, (0.55, 0.55, 0.5), (0.1, 0.13, 0.16))
    add.primitive_cube_add(size=1.6, location=(-1.9, 0.4, 0.8), rotation=(0, 0, 0.5))
    _dress("TexVoronoi", 4, (0.6, 0.45, 0.25), (0.12, 0.03, 0.01), bump=-0.05)
    add.primitive_uv_sphere_add(segments=64, ring_count=32, location=(0.2, -0.6, 1))
    bpy.ops.object.shade_smooth()
    _dress("TexNoise", 3, (0.0, 0.02, 0.2), (0.4, 0.9, 0.7), bump=0.15)
    add.primitive_torus_add(minor_radius=0.35, location=(2.1, 0.8, 1.3), rotation=(1.3, 0, -0.3))
    bpy.ops.object.shade_smooth()
    _dress("TexWave", 1.5, (0.7, 0.05, 0.02), (0.9, 0.7, 0.3))
    bpy.ops.object.light_add(type="SUN", rotation=(0.8, 0, -0.6))
    scene.objects["Sun"].data.energy = 2.5
    bpy.ops.object.camera_add(location=(0, -9, 4.2), rotation=(1.22, 0, 0))
    scene.camera = bpy.context.object
    scene.world = _sky()
    scene.render.engine, scene.render.resolution_x, scene.render.resolution_y = (
        "CYCLES",
        WIDTH,
        HEIGHT,
    )
    scene.cycles.samples, scene.cycles.use_denoising = 64, False
    scene.view_settings.view_transform = "Standard"
    return scene


def _dress(kind: str, scale: float, *colors: tuple[float, ...], bump: float = 0.0) -> None:
    """Gives the active object a texture in Object coordinates, through a ramp of two colours."""
    material = bpy.data.materials.new(kind)
    tree, texture, ramp = _ramped(material, kind, "Object", colors)
    texture.inputs["Scale"].default_value = scale
    surface = tree.nodes["Principled BSDF"].inputs
    tree.links.new(ramp, surface["Base Color"])
    if bump:
        node = tree.nodes.new("ShaderNodeBump")
        node.inputs["Distance"].default_value, node.invert = abs(bump), bump < 0
        tree.links.new(texture.outputs[0], node.inputs["Height"])
        tree.links.new(node.outputs[0], surface["Normal"])
    owner: Any = bpy.context.object
    owner.data.materials.append(material)


def _sky() -> bpy.types.World:
    world = bpy.data.worlds.new("Sky")
    tree, _, ramp = _ramped(world, "TexNoise", "Generated", ((0.0, 0.08, 0.4), (0.6, 0.6, 0.6)))
    tree.links.new(ramp, tree.nodes["Background"].inputs[0])
    return world


def _ramped(
    owner: Any, kind: str, coordinates: str, colors: tuple[tuple[float, ...], ...]
) -> tuple[Any, Any, Any]:
    """Returns the owner's tree, a new texture node in it, and the output of that texture's ramp."""
    if owner.node_tree is None:
        owner.use_nodes = True
    tree = owner.node_tree
    place, texture, ramp = (
        tree.nodes.new(f"ShaderNode{name}") for name in ("TexCoord", kind, "ValToRGB")
    )
    for stop, color, position in zip(ramp.color_ramp.elements, colors, (0.3, 0.7), strict=True):
        stop.color, stop.position = (*color, 1), position
    tree.links.new(place.outputs[coordinates], texture.inputs["Vector"])
    tree.links.new(texture.outputs[0], ramp.inputs[0])
    return tree, texture, ramp.outputs[0]


if __name__ == "__main__":
    main()
