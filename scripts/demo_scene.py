"""Saves the demo's scene, an island with a windmill: demo_scene.py FILE.blend"""

import math
import random
import sys
from typing import Any

import bpy
import numpy as np
from mathutils import Vector

Color = tuple[float, float, float]


def main(path: str) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    add_island()
    add_windmill()
    add_trees()
    add_lettering()
    add_camera_and_light()
    bpy.context.preferences.filepaths.save_version = 0
    bpy.ops.wm.save_as_mainfile(filepath=path)


def add_island() -> None:
    shape("Sea", "circle", paint("Water", (0.05, 0.36, 0.55), 0.5), radius=80, fill_type="NGON")
    sand = paint("Sand", (0.85, 0.68, 0.40))
    shape("Beach", "cone", sand, vertices=28, radius1=7.4, radius2=6.2, depth=0.6)
    lawn = shape("Lawn", "cone", mown_grass(), vertices=28, radius1=5.9, radius2=5.6, depth=1)
    lawn["walkable"] = True


def add_windmill() -> None:
    plaster, red = paint("Plaster", (0.9, 0.85, 0.75)), paint("Tiles", (0.65, 0.1, 0.05))
    wood = paint("Wood", (0.25, 0.11, 0.04))
    tower = shape(
        "Windmill",
        "cone",
        plaster,
        at=(1.2, 1.2, 2.2),
        vertices=8,
        radius1=1.3,
        radius2=0.8,
        depth=3.4,
    )
    shape("Roof", "cone", red, at=(0, 0, 2.3), vertices=8, radius1=1.1, depth=1.2).parent = tower
    door = shape("Door", "cube", wood, at=(0, -1.18, -1.2), size=1)
    door.parent, door.scale = tower, (0.55, 0.35, 1)
    hub = shape("Hub", "ico_sphere", wood, at=(0, -1.25, 1.4), radius=0.28)
    hub.parent = tower
    sail = shape("Sail", "cube", paint("Canvas", (0.95, 0.6, 0.15)), size=1)
    for vertex in sail.data.vertices:
        vertex.co = vertex.co * Vector((0.5, 0.05, 1.9)) + Vector((0.2, 0, 1.1))
    for quarter in range(4):
        if quarter:
            sail = sail.copy()
            bpy.context.collection.objects.link(sail)
        sail.parent, sail.rotation_euler.y = hub, quarter * math.pi / 2
    for frame in range(1, 98):
        hub.rotation_euler.y = 0.5 + math.tau * (frame - 1) / 96
        hub.keyframe_insert("rotation_euler", index=1, frame=frame)
    hub.animation_data.action.name = "Turn"
    bpy.context.scene.frame_set(1)


def add_trees() -> None:
    """Instances of one collection, every other one mirrored."""
    tree = bpy.data.collections.new("Tree")
    needles, wood = paint("Needles", (0.04, 0.28, 0.1)), bpy.data.materials["Wood"]
    for part in (
        shape("Trunk", "cylinder", wood, at=(0, 0, 0.3), vertices=6, radius=0.13, depth=0.6),
        shape("Boughs", "cone", needles, at=(0, 0, 1.1), vertices=7, radius1=0.7, depth=1.3),
        shape("Top", "cone", needles, at=(0.04, 0, 1.7), vertices=7, radius1=0.5, depth=1.1),
    ):
        bpy.context.collection.objects.unlink(part)
        tree.objects.link(part)
    chance = random.Random(1)
    for index in range(12):
        angle, distance = -0.1 + index * 0.3, chance.uniform(3.8, 5)
        place = (distance * math.cos(angle), distance * math.sin(angle), 0.5)
        bpy.ops.object.collection_instance_add(collection=tree.name, location=place)
        size = chance.uniform(0.75, 1.3)
        bpy.context.object.scale = (size * (-1) ** index, size, size)


def add_lettering() -> None:
    bpy.ops.object.text_add(location=(0, -2.9, 0.75), rotation=(math.radians(70), 0, 0))
    sign = bpy.context.object
    sign.name, sign.data.body, sign.data.align_x = "Sign", "Southpaw", "CENTER"
    sign.data.size, sign.data.extrude, sign.data.offset = 1.8, 0.1, 0.015
    sign.data.materials.append(bpy.data.materials["Plaster"])


def add_camera_and_light() -> None:
    scene = bpy.context.scene
    eye, target = Vector((2.5, -19, 10)), Vector((0, 0, 0.6))
    bpy.ops.object.camera_add(
        location=eye, rotation=(eye - target).to_track_quat("Z", "Y").to_euler()
    )
    scene.camera = bpy.context.object
    scene.camera.data.lens = 40
    scene.render.resolution_x, scene.render.resolution_y = 1280, 720
    bpy.ops.object.light_add(type="SUN", rotation=(0.9, 0, -0.6))
    bpy.context.object.data.energy = 2.6
    scene.world = bpy.data.worlds.new("Sky")
    node(scene.world, "Background").inputs["Color"].default_value = (0.25, 0.32, 0.42, 1)


def mown_grass() -> bpy.types.Material:
    """A material with a packed image."""
    grass = paint("Grass", (0.2, 0.45, 0.06))
    stripes = np.indices((256, 256)).sum(axis=0) // 8 % 2
    image = bpy.data.images.new("Stripes", 256, 256)
    greens = np.array([(0.47, 0.69, 0.27, 1), (0.52, 0.73, 0.30, 1)], np.float32)
    image.pixels.foreach_set(greens[stripes].ravel())
    image.pack()
    texture = grass.node_tree.nodes.new("ShaderNodeTexImage")
    texture.image = image
    base_color = node(grass, "Principled BSDF").inputs["Base Color"]
    grass.node_tree.links.new(texture.outputs["Color"], base_color)
    return grass


def paint(name: str, color: Color, roughness: float = 0.85) -> bpy.types.Material:
    material = bpy.data.materials.new(name)
    inputs = node(material, "Principled BSDF").inputs
    inputs["Base Color"].default_value = material.diffuse_color = (*color, 1)
    inputs["Roughness"].default_value = roughness
    return material


def node(owner: bpy.types.ID, name: str) -> bpy.types.Node:
    if owner.node_tree is None:  # before Blender 5
        owner.use_nodes = True
    return owner.node_tree.nodes[name]


def shape(
    name: str,
    primitive: str,
    material: bpy.types.Material,
    at: tuple[float, float, float] = (0, 0, 0),
    **size: Any,
) -> bpy.types.Object:
    getattr(bpy.ops.mesh, f"primitive_{primitive}_add")(location=at, **size)
    added = bpy.context.object
    assert added
    added.name = added.data.name = name
    added.data.materials.append(material)
    return added


if __name__ == "__main__":
    main(sys.argv[1])
