"""Tells which meshes the file holds exactly, so that they need no measuring.

These rules only save time. A mesh that they do not know is measured.
"""

from collections.abc import Iterable, Sequence

import bpy

from ..clips.drivers import drivers
from ..clips.plans import ClipPlan
from ..links import (
    active_modifiers,
    modifier_links,
    playable_modifiers,
    repeats_children,
    repeats_objects,
)
from ..meshes.modifiers import (
    KEEP_THE_POSE,
    LINEAR,
    SELF_CONTAINED,
    after_armature,
    are_among,
    only_shades,
)
from ..meshes.morphs import morph_keys
from ..meshes.skins import Binding, binding_modifier, deforming_rig


def is_plain(owner: bpy.types.Object, binding: Binding | None) -> bool:
    """Tells whether the object's skin and shape keys hold all, apart from `animated_inputs`."""
    if owner.type != "MESH":
        return False
    if owner.data.shape_keys and not owner.data.shape_keys.use_relative:
        return False
    earlier = active_modifiers(owner)
    if binding:
        later, armature = after_armature(owner), binding_modifier(owner)
        is_linear = not (armature and armature.use_deform_preserve_volume)
        is_exact = is_linear and binding.lost_weight < 1e-6 and not binding.goes_by_place
        if not (is_exact and are_among(later, KEEP_THE_POSE)):
            return False
        earlier = [modifier for modifier in earlier if modifier not in (armature, *later)]
    elif deforming_rig(owner):
        return False
    return are_among(earlier, LINEAR if morph_keys(owner) else SELF_CONTAINED)


def is_only_carried(owner: bpy.types.Object, plan: ClipPlan) -> bool:
    """Tells whether a clip only moves a mesh as a whole, though Blender may evaluate it anew.

    Its modifiers may read objects that it carries along, such as the cutters of a Boolean.
    """
    if owner.type != "MESH" or any(drivers(owner)) or animated_inputs([plan], [owner]):
        return False
    if owner.data.shape_keys:
        return False
    for modifier in playable_modifiers(owner):
        if modifier.type not in {*SELF_CONTAINED, "BOOLEAN"} and not only_shades(modifier):
            return False
        for link in () if only_shades(modifier) else modifier_links(modifier):
            target = link.target
            if not isinstance(target, bpy.types.Object) or target.parent != owner:
                return False
            if target.animation_data or target.constraints:
                return False
    return True


def animated_inputs(
    plans: Sequence[ClipPlan], objects: Iterable[bpy.types.Object]
) -> set[bpy.types.ID]:
    """Returns the objects whose modifiers, and the meshes whose values, are keyed or driven."""
    blocks = {block for owner in objects for block in (owner, owner.data) if block}
    keyed = ((use.owner, path) for plan in plans for use in plan.uses for path in use.curves.paths)
    driven = ((block, curve.data_path) for block in blocks for curve in drivers(block))
    return {
        block
        for block, path in (*keyed, *driven)
        if (path[:1] != "[" if block.id_type == "MESH" else path.startswith("modifiers"))
    }


def has_instances(owner: bpy.types.Object) -> bool:
    """Tells whether the object may have instances, other than those of a collection."""
    makers = (modifier for modifier in active_modifiers(owner) if not only_shades(modifier))
    return repeats_children(owner) or any(map(_can_instance, makers))


def _can_instance(modifier: bpy.types.Modifier) -> bool:
    if isinstance(modifier, bpy.types.ParticleSystemModifier):
        return repeats_objects(modifier.particle_system.settings)
    return modifier.type == "NODES"
