"""Warnings for what Blender animates and no track can hold."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

import bpy

from ...report import Code, SubjectKind
from ..job import Job
from ..meshes.skins import armature_modifier, deforming_rig
from ..objects.hierarchy import repeats_children
from ..objects.scatters import SCATTERING
from . import dependencies as g
from .plans import Plan
from .users import Users

_HELD = {
    "OBJECT": r"(delta_)?(location|scale|rotation_\w+)|(pose|constraints|rigid_body\w*|field)\b.*"
    r"|(hide|show|display|empty|lock)(_\w+)?",
    "KEY": r"key_blocks\[.*\]\.(value|mute|slider_m..)",
    "CAMERA": r"lens|ortho_scale|(show|display|passepartout)_\w+",
    "LIGHT": r"color|energy|exposure|(use_)?temperature",
    "CURVE": r"eval_time",
    "ARMATURE": r".*",
}
"""By kind of data-block, the paths whose whole effect is in the tracks, or is not rendered."""

_TIMED_MODIFIERS = {
    *("BUILD", "CLOTH", "DYNAMIC_PAINT", "EXPLODE", "FLUID", "MESH_CACHE", "MESH_SEQUENCE_CACHE"),
    *("SOFT_BODY", "WAVE"),
}
_TIMED_NODES = {"GeometryNodeInputSceneTime", "GeometryNodeSimulationOutput"}
_KINDS: dict[str, SubjectKind] = {"MATERIAL": "material", "WORLD": "world", "SCENE": "scene"}
_LISTED = 3

Loss = tuple[bpy.types.ID, str]
"""The object, material, world or scene that a warning is about, and what it loses."""


def warn(job: Job, losses: Iterable[Loss]) -> None:
    """One warning for each subject."""
    causes: dict[bpy.types.ID, dict[str, None]] = {}
    for subject, what in losses:
        causes.setdefault(subject, {})[what] = None
    for subject, lost in causes.items():
        listed = ", ".join(list(lost)[:_LISTED])
        listed += f" and {len(lost) - _LISTED} more" if len(lost) > _LISTED else ""
        text = (
            f"a clip cannot animate {listed}, so the file has it as on the current frame. "
            "Animate that in the engine, or use bones or shape keys."
        )
        kind = _KINDS.get(subject.id_type, "object")
        job.warnings.add(Code.UNSUPPORTED_ANIMATION, subject.name, text, kind)


def lost_to_time(scene: bpy.types.Scene, modified: Iterable[bpy.types.Object]) -> Iterator[Loss]:
    """What changes on the timeline by itself."""
    for owner in modified:
        for modifier in owner.modifiers:
            if modifier.show_viewport and _follows_time(modifier):
                yield owner, f"modifier {modifier.name!r}"
    if len({each.camera for each in scene.timeline_markers} - {None}) > 1:
        yield scene, "the choice of camera by markers"


class Effects:
    """All that the plans, and the drivers of the time, set in motion."""

    def __init__(
        self, users: Users, graph: g.Graph, plans: Sequence[Plan], timed: Sequence[g.Part]
    ) -> None:
        self._users, self._graph = users, graph
        cues = [cue for plan in plans for cue in plan.cues]
        self._keyed = dict.fromkeys((cue.owner, path) for cue in cues for path in cue.curves.paths)
        self._live = dict.fromkeys(graph.downstream([*(cue.owner for cue in cues), *timed]))
        blocks = (each for each in graph.inputs if each in users.animated)
        self._drivers = [(e, c.data_path, c.driver) for e in blocks for c in g.drivers(e)]
        self._written = {*self._keyed, *(each[:2] for each in self._drivers)}
        self._changed = [*self._keyed, *(e[:2] for e in self._drivers if self._changes(e[2]))]
        changed = {block for block, _ in self._changed}
        objects = (each for each in self._live if isinstance(each, bpy.types.Object))
        self._movers = dict.fromkeys(e for e in objects if e in changed or not _only_follows(e))

    def lost_values(self) -> Iterator[Loss]:
        """Keyed and driven values that no kind of track holds."""
        read = {each for *_, driver in self._drivers for each in self._read_by(driver)}
        for block, path in self._changed:
            if not self._is_held(block, path, read) and (label := _label(block, path)):
                subjects = self._users.subjects(block)
                yield from ((e, label) for e in subjects if getattr(e, "type", "") != "LATTICE")

    def lost_shapes(
        self, sources: Mapping[bpy.types.Object, Sequence[bpy.types.Object]]
    ) -> Iterator[Loss]:
        """Modifiers and instancers that read an object which moves against theirs, or deforms."""
        inputs = self._graph.inputs
        for owner, scattered in sources.items():
            skin = armature_modifier(owner) if deforming_rig(owner) else None
            for each in (e for e in owner.modifiers if e.show_viewport and e != skin):
                if any(self._disturbs(owner, link.target) for link in g.modifier_links(each)):
                    yield owner, f"modifier {each.name!r}"
            if any(self._disturbs(owner, each) for each in g.lattice_parent(owner)):
                yield owner, "how its lattice deforms it"
            known = {getattr(e, "object", e) for e in (*inputs[owner], *inputs[g.Geometry(owner)])}
            for source in scattered:
                if source not in known and self._disturbs(owner, source):
                    yield owner, f"what its modifiers make of {source.name!r}"
                    yield from self.followers([owner])
        balls = [e for e in self._users.objects if e.type == "META"] if bpy.data.metaballs else []
        for ball in balls:
            family = ball.name.partition(".")[0]
            kin = (each for each in balls if each.name.partition(".")[0] == family)
            if ball.name == family and any(self._disturbs(ball, each) for each in kin):
                yield ball, "how its metaballs melt together"
        for owner in filter(repeats_children, self._users.objects):
            for child in owner.children_recursive:
                moving = any(self._disturbs(None, member) for member in _members(child))
                if moving or self._disturbs(owner, child):
                    yield owner, f"its instances of {child.name!r}"

    def followers(self, owners: Iterable[bpy.types.ID]) -> Iterator[Loss]:
        """What rides on the surfaces of these, which stand still in a clip."""
        for owner in owners:
            for part in self._graph.downstream([g.Geometry(owner)]):
                each = part.object if isinstance(part, g.Geometry) else part
                if each != owner and each in self._users.objects:
                    yield each, f"how it follows the surface of {owner.name!r}"

    def lost_instances(self, scattering: Iterable[bpy.types.Object]) -> Iterator[Loss]:
        """Those that sit on a surface which a clip deforms."""
        for owner in scattering:
            stack, skin = [e for e in owner.modifiers if e.show_viewport], armature_modifier(owner)
            later = stack[stack.index(skin) + 1 :] if skin in stack else stack
            carried = repeats_children(owner) or any(each.type in SCATTERING for each in later)
            morphed = getattr(owner.data, "shape_keys", None) in self._live
            if morphed or (carried and deforming_rig(owner) in self._movers):
                yield owner, "how its instances follow its surface"

    def _changes(self, driver: bpy.types.Driver) -> bool:
        """A custom property, the usual switch on a rig, changes only if it is animated itself."""
        return g.follows_time(driver) or any(
            block in self._live and ((block, path) in self._written or not path.endswith('"]'))
            for block, path in self._read_by(driver)
        )

    def _read_by(self, driver: bpy.types.Driver) -> Iterator[g.Address]:
        for *_, (block, path) in g.readings(driver, self._graph.scene):
            yield block, re.sub(r"\[\d+\]$", "", path)

    def _is_held(self, block: bpy.types.ID, path: str, read: set[g.Address]) -> bool:
        if path.endswith('"]') and not path.startswith("modifiers"):
            return (block, path) in read  # A custom property.
        if (owner := self._users.animated.get(block, block)) != block:
            return owner.id_type == "LIGHT"  # Nodes that do more than its tracks hold are named.
        if block.id_type == "KEY" and not (block.use_relative and block.user.id_type == "MESH"):
            return False
        return bool(re.fullmatch(_HELD.get(block.id_type, ""), path))

    def _disturbs(self, owner: bpy.types.Object | None, target: bpy.types.Object) -> bool:
        inputs = self._graph.inputs.get(g.Geometry(target), ())
        deforms = any(each in self._live for each in inputs if each != target)
        posed = target.type == "ARMATURE" and target in self._movers
        return deforms or posed or self._carrier(owner) != self._carrier(target)

    def _carrier(self, owner: bpy.types.Object | None) -> bpy.types.Object | None:
        while owner and owner not in self._movers:
            owner = owner.parent
        return owner


def _members(owner: bpy.types.Object) -> Iterator[bpy.types.Object]:
    """All that a collection instance repeats, at any depth."""
    if owner.instance_type == "COLLECTION" and owner.instance_collection:
        for member in owner.instance_collection.all_objects:
            yield member
            yield from _members(member)


def _label(block: bpy.types.ID, path: str) -> str:
    """Empty for a path that names nothing, which does nothing in Blender either."""
    try:
        block.path_resolve(path)
    except ValueError:
        return ""
    if path.endswith("].default_value"):
        socket = block.path_resolve(path.removesuffix(".default_value"))
        if isinstance(socket, bpy.types.NodeSocket):
            return f"{socket.name!r} of node {socket.node.name!r}"
    return f"its shape keys' {path}" if block.id_type == "KEY" else path


def _only_follows(owner: bpy.types.Object) -> bool:
    follows = owner.parent_type in {"OBJECT", "ARMATURE"} and not owner.rigid_body
    return follows and not g.constraints(owner)


def _follows_time(modifier: bpy.types.Modifier) -> bool:
    if modifier.type == "PARTICLE_SYSTEM":
        settings = modifier.particle_system.settings
        changing = settings.physics_type != "NO" or settings.frame_end > settings.frame_start
        return settings.type == "EMITTER" and changing
    timed = any(node.bl_idname in _TIMED_NODES for node in g.modifier_nodes(modifier))
    return timed or modifier.type in _TIMED_MODIFIERS
