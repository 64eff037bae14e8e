"""Builds the benchmark's scenes in an empty Blender file. Each function takes its case's count."""

import math
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from . import baking, levels, shapes


def smooth(triangles: int) -> None:
    shapes.place("Smooth", shapes.torus(triangles))


def faceted(triangles: int) -> None:
    mesh = shapes.torus(triangles)
    mesh.shade_flat()
    shapes.stripe(mesh, 8)
    shapes.place("Faceted", mesh)


def cloth(vertices: int) -> None:
    """It has Blender's default settings, and is baked."""
    cuts = math.isqrt(vertices) - 1
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=cuts, y_subdivisions=cuts)
    sheet: Any = bpy.context.object
    sheet.data.shade_smooth()
    sheet.vertex_groups.new(name="Pins").add([0, cuts], 1, "REPLACE")
    modifier = sheet.modifiers.new("Cloth", "CLOTH")
    modifier.settings.vertex_group_mass = "Pins"
    modifier.point_cache.frame_end = bpy.context.scene.frame_end = 120
    bpy.ops.ptcache.bake_all()


def faceted_cloth(vertices: int) -> None:
    cloth(vertices)
    bpy.data.meshes[0].shade_flat()


def meshes(count: int) -> None:
    """All differ, half are flat-shaded, and each has ten children and one of 40 materials."""
    nodes: list[Any] = []
    materials = [shapes.material(f"Paint{index}", index / 40) for index in range(40)]
    for index in range(count):
        mesh = shapes.torus(200, thickness=0.2 + 0.2 * index / count)
        mesh.materials.append(materials[index % len(materials)])
        if index % 2:
            mesh.shade_flat()
        nodes.append(
            shapes.place(f"Part{index}", mesh, nodes[(index - 1) // 10] if index else None)
        )
        nodes[-1].location = (index % 4, 1, 0.5)
        nodes[-1].rotation_euler = (0, 0.1, index)


def objects(count: int) -> None:
    shared = [shapes.torus(200, thickness=0.1 + index / 40) for index in range(10)]
    for index in range(count):
        node = shapes.place(f"Copy{index}", shared[index % 10])
        node.location = (3 * (index % 150), 3 * (index // 150), 0)


def level(props: int) -> None:
    levels.add_level_data(levels.build(props), "bodies")


def town(houses: int) -> None:
    baking.town(houses)


def hidden(count: int) -> None:
    """Every other one is disabled in the viewport."""
    objects(count)
    bpy.data.objects.foreach_set("hide_viewport", [index % 2 == 0 for index in range(count)])


def movers(count: int) -> None:
    """Each has an action of its own."""
    objects(count)
    random = np.random.default_rng(0)
    for node in bpy.data.objects:
        for frame in (1, 20, 60):
            node.location, node.rotation_euler = random.uniform(-3, 3, (2, 3))
            node.keyframe_insert("location", frame=frame)
            node.keyframe_insert("rotation_euler", frame=frame)
    bpy.context.scene.frame_end = 60


def chain(depth: int) -> None:
    mesh, node = shapes.torus(200), None
    for index in range(depth):
        node = shapes.place(f"Link{index}", mesh, node)
        node.location, node.rotation_euler = (1, 0, 0.01), (0, 0, 0.02)


def instances(count: int) -> None:
    """Geometry Nodes put an object on each point. USD would skip bare geometry."""
    points = bpy.data.meshes.new("Points")
    points.vertices.add(count)
    places = np.random.default_rng(0).uniform(-500, 500, 3 * count).astype(np.float32)
    points.attributes["position"].data.foreach_set("vector", places)
    tree = bpy.data.node_groups.new("Scatter", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    source, prop, scatter, result = map(
        tree.nodes.new,
        (
            "NodeGroupInput",
            "GeometryNodeObjectInfo",
            "GeometryNodeInstanceOnPoints",
            "NodeGroupOutput",
        ),
    )
    prop.inputs["Object"].default_value = shapes.place("Prop", shapes.torus(200))
    prop.inputs["As Instance"].default_value = True
    tree.links.new(source.outputs[0], scatter.inputs["Points"])
    tree.links.new(prop.outputs["Geometry"], scatter.inputs["Instance"])
    tree.links.new(scatter.outputs[0], result.inputs[0])
    shapes.place("Scatter", points).modifiers.new("Scatter", "NODES").node_group = tree


def nested_instances(count: int) -> None:
    """Object Info repeats a whole scatter of up to 1,000 instances on each point of another."""
    inner_count = min(count, 1000)
    instances(inner_count)
    inner = bpy.data.objects["Scatter"]
    instances(count // inner_count)
    tree = bpy.data.objects["Scatter.001"].modifiers[0].node_group
    tree.nodes["Object Info"].inputs["Object"].default_value = inner


def materials(count: int) -> None:
    mesh = shapes.torus(200 * count)
    shapes.stripe(mesh, count)
    shapes.place("Patchwork", mesh)


def uv_sets(triangles: int) -> None:
    mesh = shapes.torus(triangles)
    uvs = np.empty(2 * len(mesh.loops), np.float32)
    mesh.uv_layers[0].uv.foreach_get("vector", uvs)
    for index in range(2, 9):
        mesh.uv_layers.new(name=f"Set{index}").uv.foreach_set("vector", uvs * index)
    shapes.place("Layers", mesh)


def ngons(count: int) -> None:
    """Six-pointed stars."""
    star = np.exp(1j * np.arange(12) * math.tau / 12) * np.tile([0.5, 0.25], 6)
    corners = (np.arange(count) % 250 + 1j * (np.arange(count) // 250))[:, None] + star
    places = np.stack([corners.real, corners.imag, np.zeros(corners.shape)], axis=-1)
    mesh = shapes.polygons(places, np.arange(12 * count).reshape(-1, 12), places[..., :2])
    shapes.place("Stars", mesh)


def textures(pixels: int) -> None:
    """The images lie beside the .blend."""
    side = math.isqrt(pixels)
    texels = np.ones((side, side, 4), np.float32)
    for index in range(8):
        waves = np.sin(np.arange(side) / (20 + index))
        grain = np.random.default_rng(index).random((side, side), np.float32)
        texels[..., :3] = (0.5 + 0.4 * np.outer(waves, waves) + 0.02 * grain)[..., None]
        image = bpy.data.images.new(f"Map{index}", side, side)
        image.pixels.foreach_set(texels.ravel())
        path = str(Path(f"map{index}.png").resolve())
        image.save(filepath=path)
        bpy.data.images.remove(image)
        mesh = shapes.torus(200)
        mesh.materials.append(shapes.material(f"Textured{index}", 0.5, bpy.data.images.load(path)))
        shapes.place(f"Textured{index}", mesh).location.x = 3 * index


def morphs(count: int) -> None:
    shapes.add_shape_keys(shapes.place("Face", shapes.torus(20_000)), count)


def mirrored_morphs(count: int) -> None:
    for index in range(count):
        node = shapes.place(f"Half{index}", shapes.torus(200, 0.2 + 0.2 * index / count))
        shapes.add_shape_keys(node, 3)
        node.modifiers.new("Mirror", "MIRROR").use_mirror_merge = False


def crowd(count: int) -> None:
    """They share one mesh and one armature."""
    rig = shapes.add_rig(body := shapes.place("Body", shapes.torus(5_000)), 20)
    for index in range(1, count):
        copy = shapes.place(f"Rig{index}", rig.data)
        copy.location.x = 3 * index
        skinned = shapes.place(f"Body{index}", body.data, copy)
        skinned.modifiers.new("Armature", "ARMATURE").object = copy


def character(triangles: int) -> None:
    body = shapes.place("Body", shapes.torus(triangles))
    shapes.add_shape_keys(body, 20)
    rig = shapes.add_rig(body, 100)
    for index in range(10):
        shapes.add_action(rig, f"Move{index}", 120, index)
        track = rig.animation_data.nla_tracks.new()
        track.strips.new(f"Move{index}", 1, rig.animation_data.action)
        track.mute, rig.animation_data.action = True, None


def long_clip(frames: int) -> None:
    _one_clip(30, frames)


def bones(count: int) -> None:
    _one_clip(count, 60)


def _one_clip(bone_count: int, frames: int) -> None:
    rig = shapes.add_rig(shapes.place("Body", shapes.torus(5_000)), bone_count)
    shapes.add_action(rig, "Move", frames, 0)
    bpy.context.scene.frame_end = frames
