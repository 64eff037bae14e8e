"""Warnings for what deforms a mesh in ways that a linear skin or a morph cannot."""

from collections.abc import Iterator

import bpy

from ...report import Code
from ..clips.dependencies import modifier_nodes
from ..job import Job
from .skins import binding_modifier
from .weights import Skin

SIMULATIONS = {"CLOTH", "SOFT_BODY", "FLUID", "DYNAMIC_PAINT", "EXPLODE"}
_KEEP_POSITIONS = {
    *("COLLISION", "DATA_TRANSFER", "EDGE_SPLIT", "MASK", "NORMAL_EDIT", "PARTICLE_SYSTEM"),
    *("TRIANGULATE", "UV_PROJECT", "UV_WARP", "WEIGHTED_NORMAL"),
}
_SHADING_GROUPS = ("Smooth by Angle", "Auto Smooth")


def warn_of_skin(job: Job, owner: bpy.types.Object, skin: Skin) -> None:
    """Each warning names a cause and its remedy."""
    for cause, remedy in _causes(owner, skin, job.options.influences):
        text = f"{cause}, so the skin is approximate. {remedy}."
        job.warnings.add(Code.APPROXIMATE_SKIN, owner.name, text)


def _causes(owner: bpy.types.Object, skin: Skin, limit: int) -> Iterator[tuple[str, str]]:
    modifier = binding_modifier(owner)
    if modifier and modifier.use_deform_preserve_volume:
        yield "Preserve Volume is on", "Turn it off to see what an engine draws"
    if modifier and modifier.use_bone_envelopes:
        yield "bone envelopes became fixed weights", "Bind it to vertex groups"
    if skin.bendy_bone:
        yield f"bendy bones such as {skin.bendy_bone!r} stay straight", "Use plain bones"
    stack = owner.modifiers[:]
    place = stack.index(modifier) if modifier else -1
    for earlier in filter(_simulates, stack[: place + 1]):
        yield f"{earlier.name} is a simulation", "Simulate that in the engine"
    for later in stack[place + 1 :]:
        if later.type == "ARMATURE" and later.show_viewport and later.object:
            yield f"{later.name} is a second armature", "Join the rigs"
        elif later.type != "ARMATURE" and moves_vertices(later):
            yield f"{later.name} comes after the armature", "Move it above the armature"
    if skin.influences > limit:
        cause = f"a vertex has {skin.influences} influences and only the largest {limit} are kept"
        yield cause, "Use Limit Total on its weights"


def warn_of_simulations(job: Job, owner: bpy.types.Object) -> None:
    """For a mesh that has shape keys and no skin."""
    for modifier in owner.modifiers:
        if _simulates(modifier):
            text = f"{modifier.name} is left out, as shape keys cannot pass through a simulation."
            job.warnings.add(Code.APPROXIMATE_MORPH, owner.name, text)


def _simulates(modifier: bpy.types.Modifier) -> bool:
    zoned = any(node.type == "SIMULATION_OUTPUT" for node in modifier_nodes(modifier))
    return modifier.show_viewport and (zoned or modifier.type in SIMULATIONS)


def moves_vertices(modifier: bpy.types.Modifier) -> bool:
    """False for a modifier that is off, or only changes shading or drops and splits faces."""
    if modifier.type == "NODES":
        group = modifier.node_group
        return bool(modifier.show_viewport and group and not group.name.startswith(_SHADING_GROUPS))
    return modifier.show_viewport and modifier.type not in _KEEP_POSITIONS
