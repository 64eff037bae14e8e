"""Compares what the file gives with what Blender evaluates, wherever geometry may change.

What a mesh without a skin misses is recorded, and `cook` makes morphs of it. What a skin misses,
and what no morph can hold, gets a warning with its size.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import bpy

from ...paw import model
from ...snapshot.deformation import Deformation
from ...snapshot.meshes import MeshHandover
from ..clips.animation import SceneAnimation
from ..job import Job
from ..meshes.skins import Binding
from ..objects.placements import Placement, Role
from ..objects.scatters import MESHED_TYPES
from .instances import warn_of_moving_instances
from .plain import animated_inputs, has_instances, is_plain
from .recording import record_deformations
from .shapes import ExportedShape
from .skins import measure_skins


def read_deformations(
    job: Job,
    animation: SceneAnimation,
    placements: Sequence[Placement],
    nodes: Sequence[model.Node],
    meshes: MeshHandover,
    bindings: Mapping[bpy.types.Object, Binding],
) -> list[Deformation]:
    """A scene of plain skins, plain shape keys and still meshes is not evaluated at all."""
    changing, drawn = animation.changing_geometry, defaultdict(list)
    for index, (placement, node) in enumerate(zip(placements, nodes, strict=False)):
        may_deform = node.weights or placement.object in changing or placement.object in bindings
        if may_deform and _is_ever_drawn(placement, node):
            drawn[placement.object].append(index)
    scattering = [owner for owner in changing if has_instances(owner) and _may_render(owner)]
    warn_of_moving_instances(job, animation, scattering)

    shapes, animated = [], animated_inputs(animation.plans, drawn)
    for owner, own_nodes in drawn.items():
        number, binding = nodes[own_nodes[0]].mesh, bindings.get(owner)
        is_animated = owner in animated or owner.data in animated
        if owner.type in MESHED_TYPES and (is_animated or not is_plain(owner, binding)):
            mesh = None if number is None else meshes[number]
            shapes.append(ExportedShape(job, owner, own_nodes, mesh, binding))
    measure_skins(job, animation, [shape for shape in shapes if shape.rig])
    return record_deformations(job, animation, [shape for shape in shapes if not shape.rig])


def _is_ever_drawn(placement: Placement, node: model.Node) -> bool:
    """Tells whether it is an object's own node, and shows now or may show in a clip."""
    stays_hidden = placement.concealed or not _may_render(placement.object)
    return placement.role is Role.OBJECT and not (node.hidden and stays_hidden)


def _may_render(owner: bpy.types.Object) -> bool:
    """A key or a driver can enable an object that is disabled in renders now."""
    return not owner.hide_render or owner.animation_data is not None
