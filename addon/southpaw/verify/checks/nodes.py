"""The nodes as a hierarchy, and those that draw nothing, such as empties and bones."""

from collections import defaultdict
from collections.abc import Container
from dataclasses import replace

import bpy
import numpy as np

from ...arrays import Floats, Ints, Matrices
from ...options import Options, matches
from ...paw.enums import NodeFlag
from ...paw.read.tables import indices
from ...report import Code
from ..comparison import Comparison
from ..findings import Fault
from ..matching.nearest import find
from ..reference.drawn import Drawn
from ..reference.space import ROUNDING, array_of

_MOST_RIGS = 100
"""The copies of one armature whose bones are compared."""


def check_hierarchy(stored: Comparison) -> None:
    """An engine that multiplies the local matrices gets the stored world ones."""
    nodes = stored.file.tables["nodes"]
    local, world = nodes["local"].astype(float), nodes["world"].astype(float)
    above = np.concatenate([world, np.identity(4)[None]])[indices(nodes["parent"])]
    gaps = np.abs(local @ above - world)
    rounding = ROUNDING * (np.abs(local) @ np.abs(above)).max(axis=2, keepdims=True, initial=0)
    wrong = np.flatnonzero((gaps > rounding).any(axis=(1, 2)))
    # No local matrix can undo a parent's zero scale.
    lengths = np.linalg.svd(above[wrong, :3, :3], compute_uv=False)
    for index in wrong[lengths[:, 2] > ROUNDING * lengths[:, 0]].tolist():
        fault = Fault("its local matrix departs from its world matrix", gaps[index].max(), "")
        stored.report(stored.file.nodes[index].name, fault)
    stored.count("node", len(nodes))


def check_empties_and_bones(comparison: Comparison) -> None:
    copies = defaultdict(list)
    for drawn in comparison.drawn:
        is_itself = drawn.kind == drawn.source.type and not _is_repeated_instance(drawn.source)
        is_bare = drawn.kind in ("EMPTY", "ARMATURE") or (
            drawn.direct and not comparison.options.meshes
        )
        if is_itself and is_bare:
            copies[drawn.source].append(drawn)
    nodes, bones = _nodes_of(comparison, copies)
    exported = set(comparison.objects) if comparison.clip is None else copies
    for source, group in copies.items():
        matrices = np.concatenate([drawn.matrices for drawn in group])
        drawn = replace(group[0], matrices=matrices, reach=max(drawn.reach for drawn in group))
        if source not in exported and any(drawn.owner == source for drawn in group):
            comparison.report(drawn.name, Fault("the file lacks its node"))
        if nodes[source]:
            for holder, matrix in _check_object(comparison, drawn, np.array(nodes[source])):
                if source.pose:
                    _check_bones(comparison, drawn, matrix, bones[holder])


def _nodes_of(
    comparison: Comparison, sources: Container[bpy.types.Object]
) -> tuple[dict[bpy.types.Object | None, list[int]], dict[int, dict[str, int]]]:
    """Finds the shown nodes of these objects, and below each such node its bones by name."""
    tables, hidden = comparison.file.tables, comparison.pose.hidden
    records = tables["nodes"]
    is_bone = records["flags"] & NodeFlag.BONE.value > 0
    nodes, bones = defaultdict(list), defaultdict[int, dict[str, int]](dict)
    for index in np.flatnonzero(~hidden & ~is_bone).tolist():
        source = comparison.objects[index]
        if source in sources and tables.text(records["name"][index]) == source.name:
            nodes[source].append(index)
    armatures: dict[int, int] = {}
    chosen = np.flatnonzero(is_bone)
    parents, names = records["parent"][chosen].tolist(), tables.texts(records["name"][chosen])
    for index, parent, name in zip(chosen.tolist(), parents, names, strict=True):
        armatures[index] = armatures.get(parent, parent)
        bones[armatures[index]][name] = index
    return nodes, bones


def _check_object(comparison: Comparison, drawn: Drawn, nodes: Ints) -> list[tuple[int, Matrices]]:
    """Pairs nodes with copies, and returns as many of each as the side with fewer has.

    Scatters repeat objects too, and an instance also gets a copy of a rig that it needs.
    """
    # An empty has no size, so a clip only answers for its origin.
    length = comparison.scope.space.unit * (comparison.clip is None)
    world = comparison.pose.world[nodes]
    rows, among = _probes(world, length), _probes(drawn.matrices, length)
    if swapped := len(rows) > len(among):
        rows, among = among, rows
    tolerance = _tolerance(comparison, drawn, among)
    is_first = (np.abs(rows - among[0]) <= tolerance).all()
    if not is_first and len(wrong := rows[find(rows, among, tolerance) < 0]):
        _report(comparison, drawn, drawn.name, np.abs(among - wrong[0]).max(axis=1).min())
    if not drawn.source.pose or len(among) == 1:
        return [(int(nodes[0]), drawn.matrices[0])]
    fewer, more = (drawn.matrices, world) if swapped else (world, drawn.matrices)
    nearest = [np.abs(more - matrix).max(axis=(1, 2)).argmin() for matrix in fewer[:_MOST_RIGS]]
    holders, matrices = (nodes[nearest], fewer) if swapped else (nodes, more[nearest])
    return [(int(holders[row]), matrices[row]) for row in range(len(nearest))]


def _check_bones(
    comparison: Comparison, drawn: Drawn, matrix: Matrices, nodes: dict[str, int]
) -> None:
    """`matrix` places one copy of the armature, and `nodes` are the file's bones for that copy."""
    bones = drawn.source.evaluated_get(comparison.depsgraph).pose.bones
    space, names = comparison.scope.space, bones.keys()
    if comparison.clip is None and drawn.owner == drawn.source:
        for bone in bones:
            if bone.name not in nodes and _is_kept(bone.bone, comparison.options):
                comparison.report(f"{drawn.name}/{bone.name}", Fault("the file lacks its node"))
    kept = [number for number, name in enumerate(names) if name in nodes]
    if not kept:
        return
    columns = array_of(bones, "matrix", 16)[kept].reshape(-1, 4, 4)
    posed = replace(space, origin=np.zeros(3)).from_columns(columns) @ matrix
    rest = drawn.source.data.bones
    lengths = array_of(rest, "length", 1)[[rest.find(names[number]) for number in kept], None]
    expected = _probes(posed, lengths * space.unit)
    world = comparison.pose.world[[nodes[names[number]] for number in kept]]
    gaps = np.abs(_probes(world, lengths * space.unit) - expected).max(axis=1)
    for row in np.flatnonzero(~(gaps <= _tolerance(comparison, drawn, expected))):
        _report(comparison, drawn, f"{drawn.name}/{names[kept[row]]}", gaps[row])


def _is_kept(bone: bpy.types.Bone, options: Options) -> bool:
    named = bone.name.startswith("SOCKET_") or matches(options.keep_bones, bone.name)
    return options.bones == "all" or bone.use_deform or named


def _tolerance(comparison: Comparison, drawn: Drawn, probes: Floats) -> float:
    largest = float(np.abs(np.nan_to_num(probes)).max())
    return ROUNDING * (largest + drawn.reach) + comparison.slack.get(drawn.name, 0)


def _report(comparison: Comparison, drawn: Drawn, label: str, size: float) -> None:
    codes = [] if np.isfinite(size) else [Code.INVALID_NUMBER]
    fault = Fault("its node is out of place", float(np.nan_to_num(size)))
    comparison.report_place(drawn, fault, codes, label)


def _probes(matrices: Matrices, length: float | Floats) -> Floats:
    """Returns the origin and the ends of axes of this length, as (n, 12)."""
    ends = matrices[:, 3:, :3] + length * matrices[:, :3, :3]
    return np.concatenate([matrices[:, 3:, :3], ends], axis=1).reshape(-1, 12)


def _is_repeated_instance(source: bpy.types.Object) -> bool:
    """Blender lists only the copies of such an empty. Its members show where its own node is."""
    repeated = source.parent and source.parent.instance_type in ("VERTS", "FACES")
    return bool(repeated) and source.instance_type == "COLLECTION"
