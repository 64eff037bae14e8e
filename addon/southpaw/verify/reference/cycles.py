"""Has Cycles shade chosen points of the scene's own objects, all in one render.

The camera sees a screen with a square for each pixel. The first squares are ray portals, which send
their rays on to the points. The rest are swatches: a Principled BSDF with given inputs.
"""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, cast

import bpy
import numpy as np

from ...arrays import Floats
from ...gather.borrow.changes import Changes
from ...gather.borrow.paint import unsaved_paint_kept
from ...gather.borrow.private import scene_like
from ...gather.job import Job
from ...gather.versions import PASS_NAMES, uses_nodes
from .render import Render, render

OUTPUT = "Southpaw"
"""The name of a colour AOV, which is among the passes."""
_SQUARE = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]])

Sockets = Mapping[str, Floats]
"""Values (n, 1 or 3) for the inputs of a shader node, by name."""


@dataclass(frozen=True)
class Rays:
    """Rays (n, 3) in Blender's world."""

    origins: Floats
    directions: Floats
    width: float
    """The distance over which Bump measures a slope."""


def cycles_engine() -> Any:
    """Finds the engine class of the Cycles add-on, or None if that is not enabled."""
    return bpy.types.RenderEngine.bl_rna_get_subclass_py("CYCLES", None)


def render_passes(
    job: Job, owners: Collection[bpy.types.Object], rays: Rays, swatches: Sockets, samples: int
) -> dict[str, Floats]:
    """Renders a row of each of `PASS_NAMES` and `OUTPUT` for each ray, and then for each swatch."""
    count = len(rays.origins) + len(swatches["Base Color"])
    with Changes() as changes:
        scene = _scene(changes, job, count, rays, swatches)
        scene.world, scene.cycles.samples = None, samples
        scene.collection.children.link(changes.collection(owners))
        return _render(scene, count, {**PASS_NAMES, OUTPUT: OUTPUT})


def render_world(job: Job, directions: Floats) -> Floats:
    """Renders the colour (n, 3) of the scene's world in these directions of Blender's."""
    with Changes() as changes:
        rays = Rays(np.zeros_like(directions), directions, 1e-3)
        scene = _scene(changes, job, len(directions), rays, {})
        world = scene.world = job.scene.world.copy()
        changes.callback(bpy.data.worlds.remove, world)
        world.cycles.sampling_method = "NONE"  # Its map of the light would take a second to make.
        return _render(scene, len(directions), {"color": "Combined"})["color"][:, :3]


def _render(scene: bpy.types.Scene, count: int, labels: Mapping[str, str]) -> dict[str, Floats]:
    """Returns the first `count` pixels of the passes that have these labels."""
    cycles, passes = cycles_engine(), dict[str, Floats]()

    def run_cycles(render: Render) -> None:
        cycles.update(render.engine, bpy.data, render.depsgraph)
        try:
            cycles.render(render.engine, render.depsgraph)
        finally:
            cycles.__del__(render.engine)
        found = render.engine.get_result().layers[0].passes
        for name, label in labels.items():
            values = np.empty((scene.render.resolution_x**2, found[label].channels), np.float32)
            found[label].rect.foreach_get(values.ravel())
            passes[name] = values[:count]

    with unsaved_paint_kept():
        members = {"session": None, "update_render_passes": cycles.update_render_passes}
        render(scene.view_layers[0], run_cycles, members)
    return passes


def _scene(
    changes: Changes, job: Job, count: int, rays: Rays, swatches: Sockets
) -> bpy.types.Scene:
    scene, side = scene_like(changes, job.scene), max(4, math.isqrt(count) + 1)
    scene.frame_current, scene.frame_subframe = math.floor(job.frame), job.frame % 1
    picture, cycles, layer = scene.render, scene.cycles, scene.view_layers[0]
    picture.resolution_x = picture.resolution_y = side
    picture.resolution_percentage, picture.pixel_aspect_x, picture.pixel_aspect_y = 100, 1, 1
    cycles.use_denoising = cycles.use_adaptive_sampling = cycles.use_light_tree = False
    cycles.samples, cycles.max_bounces, cycles.filter_width = 1, 0, 0.01
    cycles.sample_clamp_indirect = 0  # Light that comes through the portal counts as indirect.
    # A ray passes the portal and meets the surface, but nothing behind that.
    cycles.transparent_max_bounces = 2 if bpy.app.version >= (5, 0) else 1
    layer.pass_alpha_threshold = 0.001
    for name in PASS_NAMES:
        setattr(layer, f"use_pass_{name}", True)
    layer.aovs.add().name = OUTPUT
    _add_screen(changes, scene, side, rays, swatches)
    return scene


def _add_screen(
    changes: Changes, scene: bpy.types.Scene, side: int, rays: Rays, swatches: Sockets
) -> None:
    """The screen faces up, from far below the points, and the camera hangs just over it."""
    first, count = len(rays.origins), side * side
    squares = np.arange(count)
    places = np.stack([squares % side - side / 2, squares // side - side / 2, 0 * squares], axis=1)
    mesh, lens = bpy.data.meshes.new("Southpaw"), bpy.data.cameras.new("Southpaw")
    screen, camera = (bpy.data.objects.new("Southpaw", data) for data in (mesh, lens))
    changes.callback(bpy.data.batch_remove, [screen, camera, mesh, lens])
    mesh.vertices.add(4 * count)
    mesh.loops.add(4 * count)
    mesh.polygons.add(count)
    mesh.vertices.foreach_set("co", ((places[:, None] + _SQUARE) * rays.width).ravel())
    mesh.loops.foreach_set("vertex_index", np.arange(4 * count, dtype=np.int32))
    mesh.polygons.foreach_set("loop_start", 4 * squares.astype(np.int32))
    mesh.polygons.foreach_set("material_index", (squares >= first).astype(np.int32))
    mesh.update(calc_edges=True)
    portals = {"Position": rays.origins, "Direction": rays.directions}
    _add_material(changes, mesh, "ShaderNodeBsdfRayPortal", portals, 0)
    _add_material(changes, mesh, "ShaderNodeBsdfPrincipled", swatches, first)
    depth = 3 * float(np.abs(rays.origins).max()) + 97
    screen.location.z, camera.location.z = -depth, -depth * 0.999
    lens.type, lens.ortho_scale = "ORTHO", side * rays.width
    lens.clip_start, lens.clip_end = 1e-3, depth
    scene.collection.objects.link(screen)
    scene.camera = camera


def _add_material(
    changes: Changes, mesh: bpy.types.Mesh, shader: str, sockets: Sockets, first: int
) -> None:
    """Feeds a shader from attributes, whose values start at the face numbered `first`."""
    material = bpy.data.materials.new("Southpaw")
    changes.callback(bpy.data.materials.remove, material)
    mesh.materials.append(material)
    material.cycles.emission_sampling = "NONE"
    if not uses_nodes(material):
        material.use_nodes = True
    tree = material.node_tree
    node = tree.nodes.new(shader)
    tree.links.new(node.outputs[0], tree.get_output_node("ALL").inputs["Surface"])
    for name in sockets.keys() & node.inputs.keys():
        values = np.zeros((len(mesh.polygons), 3), np.float32)
        values[first : first + len(sockets[name])] = sockets[name]
        attribute = mesh.attributes.new(name, "FLOAT_VECTOR", "FACE")
        cast(bpy.types.FloatVectorAttribute, attribute).data.foreach_set("vector", values.ravel())
        source = tree.nodes.new("ShaderNodeAttribute")
        source.attribute_name = name
        tree.links.new(source.outputs["Vector"], node.inputs[name])
