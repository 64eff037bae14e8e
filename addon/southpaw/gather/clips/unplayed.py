"""Warnings for animation that a clip could hold, but that the chosen clips leave out."""

from collections.abc import Iterable, Sequence
from itertools import chain

import bpy

from ...report import Code
from ..job import Job
from ..versions import action_slots, slot_curves
from .cast import Cast
from .dependencies import Geometry, Graph, Part, constraints, drivers
from .plans import Plan, Planner, fits_any, uses

_REASONS = {
    "actions": "is in no clip, as it fits no rig and nothing plays it. Assign it, or remove it.",
    "nla": "is in no clip, as no unmuted strip plays it. Push it down to an NLA track.",
}
_SWITCHES = {"rigid_body.enabled", "rigid_body.kinematic"}


def warn_of_actions(
    job: Job, graph: Graph, planner: Planner, plans: Sequence[Plan], animated: Iterable[Part]
) -> None:
    """Those in no clip, unless they serve a constraint or something that is not exported."""
    played = {(cue.action, cue.slot) for plan in plans for cue in plan.cues}
    idle = [(a, s) for a in bpy.data.actions for s in action_slots(a) if (a, s) not in played]
    if not idle:
        return
    foreign = {use for each in animated if each not in graph.inputs for use in uses(each)}
    objects = [each for each in bpy.data.objects if each.pose or each.constraints]
    bound = {getattr(each, "action", None) for owner in objects for each in constraints(owner)}
    wearers = [*(each for each in objects if each.pose), *bpy.data.shape_keys]
    strangers = [each for each in wearers if each not in graph.inputs]
    for action, slot in idle:
        if (action, slot) in foreign or action in bound:
            continue
        if (curves := planner.curves(action, slot)).paths and not fits_any(curves, strangers):
            what = f"its slot {slot.name_display!r}" if len(action_slots(action)) > 1 else "it"
            text = f"{what} {_REASONS[job.options.clips]}"
            job.warnings.add(Code.UNSUPPORTED_ANIMATION, action.name, text, "action")


def warn_of_timeline(cast: Cast, driven: Iterable[Part], physics: Iterable[Part]) -> None:
    """What moves without an action."""
    bodies = (each.object for each in physics if isinstance(each, Geometry))
    falling = (each for each in bodies if _is_dynamic(each))
    for blocks, cause in ((driven, "a driver or a recording"), (falling, "its rigid body")):
        for node in (node for each in blocks for node in cast.shown_by.get(each, ())[:1]):
            text = f'{cause} moves it on the timeline only. Export with clips="scene".'
            name = cast.placements[node].object.name
            cast.job.warnings.add(Code.UNSUPPORTED_ANIMATION, name, text)


def _is_dynamic(owner: bpy.types.Object) -> bool:
    """On any frame."""
    body = owner.rigid_body
    if not (body and body.type == "ACTIVE"):
        return False
    keyed = (e for use in (uses(owner) if owner.animation_data else ()) for e in slot_curves(*use))
    switched = any(each.data_path in _SWITCHES for each in chain(drivers(owner), keyed))
    return switched or (body.enabled and not body.kinematic)
