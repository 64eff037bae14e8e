"""The nodes as a hierarchy, and those that draw nothing: empties, armatures and bones."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import bpy
import numpy as np

from ...arrays import Floats, Matrices
from ...paw.read.scene import Scene
from ...paw.read.tables import indices
from ...report import Code
from ..findings import Fault, Findings
from ..matching.nearest import find
from ..moment import Moment
from ..reference.drawn import Drawn
from ..reference.space import ROUNDING, Space, array_of


def check_hierarchy(file: Scene, findings: Findings) -> None:
    """An engine that multiplies the local matrices gets the stored world ones."""
    nodes = file.tables["nodes"]
    local, world = nodes["local"].astype(float), nodes["world"].astype(float)
    above = np.concatenate([world, np.identity(4)[None]])[indices(nodes["parent"])]
    gaps = np.abs(local @ above - world)
    rounding = ROUNDING * (np.abs(local) @ np.abs(above)).max(axis=2, keepdims=True, initial=0)
    # No local matrix can undo a parent's zero scale.
    lengths = np.linalg.svd(above[:, :3, :3], compute_uv=False)
    flat = lengths[:, 2] <= ROUNDING * lengths[:, 0]
    for index in np.flatnonzero((gaps > rounding).any(axis=(1, 2)) & ~flat).tolist():
        fault = Fault("its local matrix departs from its world matrix", gaps[index].max(), "")
        findings.add(file.nodes[index].name, fault)
    findings.checked["node"] += len(nodes)


def object_names(file: Scene) -> list[str]:
    """For each node its name, or for a bone that of its armature."""
    names: list[str] = []
    for node in file.nodes:
        names.append(names[node.parent.index] if node.bone else node.name)
    return names


def _is_repeated_instance(source: bpy.types.Object) -> bool:
    """Blender lists only the copies of such an empty. Its members show where its own node is."""
    repeated = source.parent and source.parent.instance_type in ("VERTS", "FACES")
    return bool(repeated) and source.instance_type == "COLLECTION"


class Frames:
    """Compares the matrices of empties, armatures and bones."""

    def __init__(self, file: Scene, space: Space, all_bones: bool) -> None:
        self._space, self._all_bones = space, all_bones
        self._nodes = defaultdict(list)
        for node, name in zip(file.nodes, object_names(file), strict=True):
            self._nodes[name, node.name if node.bone else None].append(node.index)

    def check(self, moment: Moment) -> None:
        """Scatters repeat objects too, so Blender may have more copies than the file."""
        groups = defaultdict(list)
        for drawn in moment.drawn:
            framed = drawn.kind == drawn.source.type and drawn.kind in ("EMPTY", "ARMATURE")
            if framed and not _is_repeated_instance(drawn.source):
                for bone, matrices, length in self._frames(moment, drawn):
                    groups[drawn.name, bone].append((drawn, matrices, length))
        for (name, bone), group in groups.items():
            label = name if bone is None else f"{name}/{bone}"
            nodes = np.array(self._nodes.get((name, bone), ()), int)
            if not len(nodes) and any(drawn.owner == name for drawn, _, _ in group):
                moment.report(label, Fault("the file lacks its node"), [name])
            length, reach = group[0][2], max(drawn.reach for drawn, _, _ in group)
            among = _probes(np.concatenate([matrices for _, matrices, _ in group]), length)
            rows = _probes(moment.pose.world[nodes[~moment.pose.hidden[nodes]]], length)
            if len(rows) > len(among):  # An instance also gets a copy of a rig that it needs.
                rows, among = among, rows
            tolerance = ROUNDING * (np.abs(among).max() + reach) + moment.slack.get(name, 0)
            if (np.abs(rows - among[0]) <= tolerance).all():
                continue
            if len(wrong := rows[find(rows, among, tolerance) < 0]):
                size = np.nan_to_num(np.abs(among - wrong[0]).max(axis=1).min())
                codes = [] if np.isfinite(among).all() else [Code.INVALID_NUMBER]
                moment.report(label, Fault("its node is out of place", size), [name], codes)

    def _frames(self, moment: Moment, drawn: Drawn) -> Iterator[tuple[str | None, Matrices, float]]:
        """The object and its bones, each with its matrices and the length of its axes in metres."""
        space = self._space
        # An empty has no size, so a clip only answers for its origin.
        yield None, drawn.matrices, space.unit if moment.clip is None else 0.0
        if pose := drawn.source.evaluated_get(moment.depsgraph).pose:
            posed = array_of(pose.bones, "matrix", 16).reshape(-1, 4, 4).swapaxes(1, 2)
            inside = replace(space, origin=np.zeros(3)).matrices(posed)
            for bone, matrix in zip(pose.bones, inside, strict=True):
                if self._all_bones or bone.bone.use_deform:
                    yield bone.name, matrix @ drawn.matrices, bone.bone.length * space.unit


def _probes(matrices: Matrices, length: float) -> Floats:
    """(n, 12): the origin, and the ends of axes of this length."""
    ends = matrices[:, 3:, :3] + length * matrices[:, :3, :3]
    return np.concatenate([matrices[:, 3:, :3], ends], axis=1).reshape(-1, 12)
