"""Instances whose turn Blender leaves to chance.

Hair takes its turn from the normal under its root. On an n-gon, Blender picks the flat or the
smooth normal by a flag that it never sets, so two evaluations of one scene can differ.
"""

import bpy
import numpy as np
from mathutils.bvhtree import BVHTree

from ...arrays import Mask
from .drawn import Drawn
from .meshes import read_positions
from .space import Space, moved


def turned_by_chance(drawn: Drawn, depsgraph: bpy.types.Depsgraph, space: Space) -> Mask:
    """Tells whether each copy is hair on an n-gon. Children take after hair on any face."""
    found = np.zeros(len(drawn.matrices), bool)
    emitter = None if drawn.direct else drawn.owner.evaluated_get(depsgraph)
    if not emitter:
        return found
    systems = [system.settings for system in emitter.particle_systems]
    systems = [settings for settings in systems if _repeats(settings, drawn)]
    has_children = any(settings.child_type != "NONE" for settings in systems)
    # Hair grows before or after the other modifiers.
    for mesh in (emitter.original.data, emitter.data) if systems else ():
        assert isinstance(mesh, bpy.types.Mesh)
        faces = [face.vertices[:] for face in mesh.polygons]
        if has_children:
            found |= any(len(face) > 4 for face in faces)
            continue
        points = moved(read_positions(mesh, space), space.matrices(emitter.matrix_world)[0])
        surface = BVHTree.FromPolygons(points.tolist(), faces)
        nearest = (surface.find_nearest(root)[2] for root in drawn.matrices[:, 3, :3].tolist())
        found |= [face is not None and len(faces[face]) > 4 for face in nearest]
    return found


def _repeats(settings: bpy.types.ParticleSettings, drawn: Drawn) -> bool:
    if settings.type != "HAIR" or settings.emit_from == "VERT":
        return False
    if settings.render_type == "COLLECTION" and settings.instance_collection:
        return drawn.name in settings.instance_collection.all_objects
    return (
        settings.instance_object is not None and settings.instance_object.original == drawn.source
    )
