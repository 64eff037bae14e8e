"""Warns of animation that is in no clip. Geometry is measured, and warned of, with the meshes."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence

import bpy

from ...report import Code, SubjectKind
from ..job import Job
from ..links import constraints
from ..versions import action_slots
from .dependencies import DependencyGraph, Geometry, Part
from .drivers import Address, driver_inputs, drivers, path_exists, reads_the_frame
from .nodes import AnimatedNodes
from .plans import ClipPlan, Planner, assigned_actions, fits_any
from .values import ValueSource

_HELD = {
    "OBJECT": r"(delta_)?(location|scale|rotation_\w+)|(hide|show|display|empty|lock)(_\w+)?"
    r"|(pose|constraints|modifiers|particle_systems|rigid_body\w*|field|collision|soft_body)\b.*",
    "CAMERA": r"lens|ortho_scale|(show|display|passepartout)_\w+",
    "LIGHT": r"color|energy|exposure|(use_)?temperature",
    "SCENE": "",
}
"""By kind of data-block, the paths whose whole effect is in the tracks, or is not rendered. Any
other kind only changes geometry or shading, which is measured."""

_SUBJECT_KINDS: dict[str, SubjectKind] = {
    "MATERIAL": "material",
    "WORLD": "world",
    "SCENE": "scene",
}
_UNPLAYED = {
    "actions": "is in no clip, as it fits no rig and nothing plays it. Assign it, or remove it.",
    "nla": "is in no clip, as no unmuted strip plays it. Push it down to an NLA track.",
}
_LISTED = 3


def warn_of_unbaked(
    job: Job, graph: DependencyGraph, exported: Container[bpy.types.Object]
) -> None:
    """Warns of simulations that are not played, and of what follows their surfaces."""
    simulations = graph.simulations
    for owner in (part.object for part in graph.inputs if isinstance(part, Geometry)):
        if not simulations.is_left_out(owner):
            continue
        modifiers = simulations.modifiers(owner)
        names = " and ".join(repr(modifier.name) for modifier in modifiers)
        problem = 'is not baked, and so in no clip. Bake it, or export with clips="scene".'
        if any(modifier.type == "FLUID" for modifier in modifiers):
            problem = "is in no clip, since morphs cannot hold a liquid. Simulate it in the engine."
        for part in graph.downstream([Geometry(owner)]):
            if (subject := part.object if isinstance(part, Geometry) else part) in exported:
                whose = "its" if subject == owner else f"it follows {owner.name!r}, whose"
                text = f"{whose} simulation {names} {problem}"
                job.warnings.add(Code.UNSUPPORTED_ANIMATION, subject.name, text)


def warn_of_camera_markers(job: Job) -> None:
    if len({marker.camera for marker in job.scene.timeline_markers} - {None}) > 1:
        _warn(job, job.scene, ["the choice of camera by markers"])


def warn_of_unplayed_actions(
    job: Job,
    graph: DependencyGraph,
    planner: Planner,
    plans: Sequence[ClipPlan],
    animated: Iterable[bpy.types.ID],
) -> None:
    """Warns of actions in no clip, unless they serve a constraint or what is not exported."""
    played = {(use.action, use.slot) for plan in plans for use in plan.uses}
    slots = ((action, slot) for action in bpy.data.actions for slot in action_slots(action))
    if not (unplayed := [pair for pair in slots if pair not in played]):
        return
    unexported = (block for block in animated if block not in graph.inputs)
    foreign = {pair for block in unexported for pair in assigned_actions(block)}
    objects = [owner for owner in bpy.data.objects if owner.pose or owner.constraints]
    bound = {
        getattr(constraint, "action", None)
        for owner in objects
        for constraint in constraints(owner)
    }
    posables = [*(owner for owner in objects if owner.pose), *bpy.data.shape_keys]
    unexported_posables = [block for block in posables if block not in graph.inputs]
    for action, slot in unplayed:
        if (action, slot) in foreign or action in bound:
            continue
        curves = planner.curves(action, slot)
        if curves.paths and not fits_any(curves, unexported_posables):
            what = f"its slot {slot.name_display!r}" if len(action_slots(action)) > 1 else "it"
            text = f"{what} {_UNPLAYED[job.options.clips]}"
            job.warnings.add(Code.UNSUPPORTED_ANIMATION, action.name, text, "action")


def warn_of_lost_values(
    nodes: AnimatedNodes,
    graph: DependencyGraph,
    plans: Sequence[ClipPlan],
    timed: Sequence[Part],
    sources: Iterable[ValueSource],
    light_scatters: Container[bpy.types.Object],
) -> None:
    """Warns once for each subject that has keyed or driven values which no track holds.

    `light_scatters` are the objects that scatter lights, whose instances have no tracks at all.
    """
    uses = [use for plan in plans for use in plan.uses]
    keyed = dict.fromkeys((use.owner, path) for use in uses for path in use.curves.paths)
    live = set(graph.downstream([*(use.owner for use in uses), *timed]))
    curves = [
        (part, curve)
        for part in graph.inputs
        if isinstance(part, bpy.types.ID)
        for curve in drivers(part)
    ]
    reads = [list(_addresses(curve, nodes.job.scene)) for _, curve in curves]
    written = {*keyed, *((block, curve.data_path) for block, curve in curves)}
    changed = list(keyed)
    for (block, curve), addresses in zip(curves, reads, strict=True):
        if reads_the_frame(curve) or any(_changes(address, live, written) for address in addresses):
            changed.append((block, curve.data_path))
    # A custom property without a track is no loss if it is there to drive something.
    held = {address for addresses in reads for address in addresses}
    held.update((source.block, source.path) for source in sources)

    lost: dict[bpy.types.ID, list[str]] = {}
    for block, path in changed:
        is_held = (block, path) in held if _is_custom(path) else _is_held(block, path)
        if not is_held and path_exists(block, path):
            for subject in _subjects(nodes, block):
                lost.setdefault(subject, []).append(path)
        if block.id_type == "LIGHT" and not _is_custom(path) and path_exists(block, path):
            for part in graph.downstream([block]):
                if isinstance(part, Geometry) and part.object in light_scatters:
                    lost.setdefault(part.object, []).append(f"the {path} of its scattered lights")
    for subject, paths in lost.items():
        _warn(nodes.job, subject, list(dict.fromkeys(paths)))


def _warn(job: Job, subject: bpy.types.ID, paths: Sequence[str]) -> None:
    listed = ", ".join(paths[:_LISTED])
    listed += f" and {len(paths) - _LISTED} more" if len(paths) > _LISTED else ""
    text = (
        f"a clip cannot animate {listed}, so the file has it as on the current frame. "
        "Animate that in the engine."
    )
    kind = _SUBJECT_KINDS.get(subject.id_type, "object")
    job.warnings.add(Code.UNSUPPORTED_ANIMATION, subject.name, text, kind)


def _addresses(curve: bpy.types.FCurve, scene: bpy.types.Scene) -> Iterator[Address]:
    for *_, block, path in driver_inputs(curve, scene):
        yield block, re.sub(r"\[\d+\]$", "", path)


def _changes(address: Address, live: Container[Part], written: Container[Address]) -> bool:
    """A custom property, the usual switch on a rig, changes only if it is animated itself."""
    block, path = address
    return block in live and (address in written or not _is_custom(path))


def _is_custom(path: str) -> bool:
    return path.endswith('"]') and not path.startswith("modifiers")


def _is_held(block: bpy.types.ID, path: str) -> bool:
    return bool(re.fullmatch(_HELD.get(block.id_type, ".*"), path))


def _subjects(nodes: AnimatedNodes, block: bpy.types.ID) -> list[bpy.types.ID]:
    """Returns the exported objects, material, world or scene that show a data-block."""
    if block.id_type in _SUBJECT_KINDS:
        return [block]
    return list(dict.fromkeys(nodes.placements[node].object for node in nodes.using.get(block, ())))
