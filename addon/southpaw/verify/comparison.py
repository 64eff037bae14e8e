"""What every check is given: one state of the scene, as Blender and the file each have it."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property

import bpy

from ..arrays import Matrices
from ..options import Options
from ..paw.read.draws import Draw
from ..paw.read.pose import Pose
from ..paw.read.scene import Scene
from ..paw.read.views import Node
from ..report import Code
from .findings import Excuse, Fault, Findings, excuses_of
from .reference.drawn import Drawn
from .reference.scope import Scope


@dataclass(frozen=True)
class Pair:
    """A mesh that Blender and the file both draw. The `data` of `drawn` is no longer valid."""

    drawn: Drawn
    draw: Draw
    matrix: Matrices
    """(4, 4): one place at which both draw it."""
    depends_on_pose: bool = False
    """Whether a modifier works out its UVs or normals from the pose."""


@dataclass(frozen=True)
class Comparison:
    """The stored pose, or one frame of a clip.

    In a clip, `drawn` leaves out and `pose` hides whatever has not moved on either side.
    """

    file: Scene
    options: Options
    scope: Scope
    findings: Findings
    objects: Sequence[bpy.types.Object | None]
    """The original object of each node of the file. A bone has its armature."""
    depsgraph: bpy.types.Depsgraph
    """The dependency graph of a render."""
    drawn: list[Drawn]
    pose: Pose
    clip: str | None = None
    frame: float = 0.0
    slack: Mapping[str, float] = field(default_factory=dict)
    """Metres by which dropping keys may move the nodes of each name."""
    updated: Set[bpy.types.ID] = frozenset()
    """The original data-blocks that Blender has evaluated again since the clip began."""
    ignored: Set[str] = frozenset()
    """The names of the objects that are compared in another clip, and not in this one."""

    @property
    def lost_animation(self) -> list[Code]:
        """The code of the warning that excuses what a clip fails to change."""
        return [] if self.clip is None else [Code.UNSUPPORTED_ANIMATION]

    @cached_property
    def object_nodes(self) -> list[tuple[Node, bpy.types.Object]]:
        """Each node that stands for an object itself, and not for a bone or a scatter of it."""
        pairs = zip(self.file.nodes, self.objects, strict=True)
        return [
            (node, source)
            for node, source in pairs
            if source and node.name == source.name and not node.bone
        ]

    def report(
        self,
        label: str,
        fault: Fault,
        names: Sequence[str] = (),
        codes: Sequence[Code] = (),
    ) -> None:
        """Records a fault. A warning with one of `codes` on one of these objects excuses it."""
        if self.ignored.isdisjoint(names):
            self.add(label, fault, excuses_of(codes, names))

    def add(self, label: str, fault: Fault, excuses: Sequence[Excuse]) -> None:
        """Records a fault that these warnings excuse, with its frame and clip."""
        if self.clip is not None and self.frame % 1:
            excuses = [*excuses, Excuse(Code.APPROXIMATE_CLIP, self.clip, "action")]
        when = "" if self.clip is None else f" on frame {self.frame:g} of clip {self.clip!r}"
        self.findings.add(label, fault, excuses, when)

    def report_change(
        self, drawn: Drawn, fault: Fault, codes: Sequence[Code] = (), label: str = ""
    ) -> None:
        """Records a fault of a kind that animation can cause, so that its warning excuses it."""
        self.report(label or drawn.label, fault, drawn.names, [*codes, *self.lost_animation])

    def report_place(
        self, drawn: Drawn, fault: Fault, codes: Sequence[Code] = (), label: str = ""
    ) -> None:
        """Records a wrong matrix. No warning excuses one that only keys and parents give."""
        is_whole = drawn.direct and (drawn.kind == drawn.source.type or not drawn.source.modifiers)
        if is_whole and all(map(_follows_only_keys, (drawn.source, drawn.owner))):
            self.report(label or drawn.label, fault, drawn.names, codes)
        else:
            self.report_change(drawn, fault, codes, label)

    def count(self, what: str, number: int = 1) -> None:
        """Adds to the summary, which counts each thing once however many clips it is in."""
        if self.clip is None:
            self.findings.checked[what] += number


def _follows_only_keys(placed: bpy.types.Object | None) -> bool:
    while placed:
        bones = placed.pose.bones if placed.pose else ()
        if placed.constraints or placed.rigid_body or any(bone.constraints for bone in bones):
            return False
        if placed.animation_data and placed.animation_data.drivers:
            return False
        if placed.parent and (placed.parent.type == "CURVE" or "VERTEX" in placed.parent_type):
            return False
        placed = placed.parent
    return True
