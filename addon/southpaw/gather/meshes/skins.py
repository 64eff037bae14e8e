"""Which rig deforms a mesh, and how the mesh is bound to it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial

import bpy
import numpy as np

from ...arrays import Matrices
from ...snapshot.clips import SkinBinding
from ..job import Job
from ..objects.placements import Placement
from ..skeleton import JointMatrices, segment_joints


@dataclass(frozen=True, slots=True)
class Binding:
    """What a mesh's joint numbers stand for: joints of its rig, or "" for the armature itself."""

    joints: tuple[str, ...]
    lost_weight: float = 0.0
    """The most weight that a vertex has lost to the limit on influences."""
    goes_by_place: bool = False
    """Whether Blender weighs any vertex by where it is, as envelopes and bendy bones do."""


def armature_modifier(owner: bpy.types.Object) -> bpy.types.ArmatureModifier | None:
    """Returns the first Armature modifier that does anything."""
    for modifier in owner.modifiers[:]:
        if (
            isinstance(modifier, bpy.types.ArmatureModifier)
            and modifier.show_viewport
            and _is_rig(modifier.object)
        ):
            return modifier
    return None


def binding_modifier(owner: bpy.types.Object) -> bpy.types.ArmatureModifier | None:
    """Returns the modifier whose settings bind a skinned mesh, unless its parent deforms it."""
    return None if owner.parent_type == "ARMATURE" else armature_modifier(owner)


def deforming_rig(owner: bpy.types.Object) -> bpy.types.Object | None:
    """Returns the armature that deforms a mesh object, as its parent or through a modifier."""
    if owner.type != "MESH":
        return None
    if owner.parent_type == "ARMATURE" and _is_rig(owner.parent):
        return owner.parent
    modifier = armature_modifier(owner)
    return modifier.object if modifier else None


def _is_rig(owner: bpy.types.Object | None) -> bool:
    return owner is not None and owner.type == "ARMATURE"


def read_skins(
    job: Job, placements: Sequence[Placement], bindings: Mapping[bpy.types.Object, Binding]
) -> list[SkinBinding]:
    """Finds the joints of each node whose object has a binding."""
    if not bindings:
        return []
    bones = {
        (placement.frame, placement.joint.name): node
        for node, placement in enumerate(placements)
        if placement.bone
    }
    skins, rest_matrices = [], cache(partial(_rest_matrices, job))
    for node, placement in enumerate(placements):
        if (rig := placement.rig) is not None and (binding := bindings.get(placement.object)):
            joints = [bones[rig, name] if name else rig for name in binding.joints]
            rest = rest_matrices(placements[rig].object)
            skins.append(
                SkinBinding(node, rig, joints, np.array([rest[name] for name in binding.joints]))
            )
    return skins


def _rest_matrices(job: Job, rig: bpy.types.Object) -> dict[str, Matrices]:
    """Returns each unposed joint in the armature's space, and the identity for ""."""
    evaluated = rig.evaluated_get(job.depsgraph)
    reader = JointMatrices(
        evaluated, (bone.name for bone in rig.data.bones if segment_joints(bone))
    )
    matrices = job.basis.matrices(reader.read(evaluated, posed=False).astype(float))
    names = (joint.name for joint in reader.joints)
    return {"": np.identity(4), **dict(zip(names, matrices, strict=True))}
