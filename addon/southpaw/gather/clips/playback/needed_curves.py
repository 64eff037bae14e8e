"""Finds the curves that Blender needs in order to play a few nodes of a clip.

Evaluating curves is most of what a frame costs on a rig without constraints, such as one from
motion capture. Often only its hips or a thigh have to be played.
"""

from collections.abc import Collection, Iterable
from dataclasses import replace

import bpy

from ...links import constraints
from ..curves.keys import SlotCurves
from ..dependencies import DependencyGraph, Part
from ..drivers import drivers
from ..nodes import REST, AnimatedNodes
from ..plans import ActionUse, ClipPlan, member_path
from ..sampling_plan import SamplingPlan


def with_needed_curves(
    nodes: AnimatedNodes, graph: DependencyGraph, sampling: SamplingPlan, causes: Collection[Part]
) -> ClipPlan:
    """Returns the clip with only what can reach its played nodes, which depend on `causes`."""
    read_by_others = {source for part in causes for source in graph.inputs[part]}
    uses = [
        use
        if use.owner in read_by_others
        else _without_unplayed_bones(nodes, use, sampling.played.get(use.owner, ()))
        for use in sampling.plan.uses
        if use.owner in causes
    ]
    return replace(sampling.plan, uses=uses)


def _without_unplayed_bones(
    nodes: AnimatedNodes, use: ActionUse, played: Iterable[int]
) -> ActionUse:
    """Drops the channels of bones that lie above no played node, if only parents move bones."""
    rig = use.owner
    if not (isinstance(rig, bpy.types.Object) and rig.pose):
        return use
    if constraints(rig) or drivers(rig) or rig.data.animation_data:
        return use
    wanted = [nodes.placements[node] for node in played]
    if any(placement.segment is not None for placement in wanted):  # It bends towards a child.
        return use
    # With `bones="deform"`, a node's parent need not lie above it in Blender.
    parents = [placement.parent for placement in wanted if placement.bone]
    wanted += [nodes.placements[parent] for parent in parents if parent is not None]
    bones = [rig.data.bones[placement.bone] for placement in wanted if placement.bone]
    needed = {above.name for bone in bones for above in (bone, *bone.parent_recursive)}
    unplayed = (member_path("pose.bones", name) for name in set(rig.data.bones.keys()) - needed)
    dropped = {f"{bone_path}.{channel}" for bone_path in unplayed for channel in REST}
    paths = {path: curves for path, curves in use.curves.paths.items() if path not in dropped}
    return replace(use, curves=SlotCurves(paths))
