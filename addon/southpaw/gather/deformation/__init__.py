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
from ..objects.instance_sources import MESHED_TYPES
from ..objects.placements import Placement, Role
from .plain import animated_inputs, has_instances, is_plain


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
    animated = animated_inputs(animation.plans, drawn)
    measured = [
        owner
        for owner in drawn
        if owner.type in MESHED_TYPES
        and (
            owner in animated or owner.data in animated or not is_plain(owner, bindings.get(owner))
        )
    ]
    if not (scattering or measured):
        return []
    # Most scenes need not wait for these imports.
    from .instances import warn_of_moving_instances
    from .recording import record_deformations
    from .shapes import ExportedShape
    from .skins import measure_skins

    warn_of_moving_instances(job, animation, scattering)
    shapes = []
    for owner in measured:
        number = nodes[drawn[owner][0]].mesh
        mesh = None if number is None else meshes[number]
        shapes.append(ExportedShape(job, owner, drawn[owner], mesh, bindings.get(owner)))
    measure_skins(job, animation, [shape for shape in shapes if shape.rig])
    return record_deformations(job, animation, [shape for shape in shapes if not shape.rig])


def _is_ever_drawn(placement: Placement, node: model.Node) -> bool:
    """Tells whether it is an object's own node, and shows now or may show in a clip."""
    stays_hidden = placement.concealed or not _may_render(placement.object)
    return placement.role is Role.OBJECT and not (node.hidden and stays_hidden)


def _may_render(owner: bpy.types.Object) -> bool:
    """A key or a driver can enable an object that is disabled in renders now."""
    return not owner.hide_render or owner.animation_data is not None
