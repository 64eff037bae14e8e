"""Turns the objects that an artist named Name_LOD0, Name_LOD1... into the levels of one mesh."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from ....arrays import Matrices
from ....paw.enums import Motion
from ....paw.model import Clip, Document, Mesh, Node, Skin
from ....report import Code, Warnings
from ....snapshot.meshes import Farthest
from ....space.transform import inverses, is_flat, moved_boxes
from .merge import Level, merged

_NAME = re.compile(r"(.*)_LOD([0-9]+)(\.[0-9]+)?", re.IGNORECASE | re.DOTALL)
"""The last group is what Blender adds to the names of duplicates."""

_Moves = dict[tuple[int, int], tuple[int, int]]
"""Maps the node and index of a morph weight to where it went."""


class _MismatchError(Exception):
    """Says why a node cannot be a level of another."""


def merge_families(document: Document, farthest: Farthest, warnings: Warnings) -> Document:
    """Each LOD0 node gets all levels. The others stay without a mesh, so no node index changes."""
    nodes, meshes = list(document.nodes), list(document.meshes)
    shared: dict[Hashable, tuple[int, tuple[int, ...]]] = {}
    moves: _Moves = {}
    for first, *others in _families(nodes, warnings):
        levels, skin = {}, nodes[first].skin
        for index in (first, *others):
            try:
                levels[index], skin = _as_level(document, index, first, skin)
            except _MismatchError as reason:
                text = f"it is not a level of {nodes[first].name}, because {reason}."
                warnings.add(Code.UNMATCHED_LOD, nodes[index].name, text)
        if len(levels) < 2:
            continue
        key = tuple(level.key() for level in levels.values())
        if key not in shared:
            mesh, materials = merged(list(levels.values()), farthest)
            shared[key] = len(meshes), materials
            meshes.append(mesh)
        number, materials = shared[key]
        weights = _weights(nodes, levels, moves)
        for index in levels:
            nodes[index] = replace(
                nodes[index], mesh=None, materials=(), skin=None, weights=(), posed_bounds=None
            )
        nodes[first] = replace(
            document.nodes[first], mesh=number, materials=materials, skin=skin, weights=weights
        )
    if not shared:
        return document
    clips = [_retargeted(clip, nodes, moves) for clip in document.clips]
    return _with_meshes(document, replace(document, nodes=nodes, meshes=meshes, clips=clips))


def _families(nodes: Sequence[Node], warnings: Warnings) -> Iterator[list[int]]:
    """Yields the nodes of each family, finest first."""
    names: dict[tuple[str, str], dict[int, int]] = defaultdict(dict)
    for index, node in enumerate(nodes):
        if node.mesh is not None and (match := _NAME.fullmatch(node.name)):
            names[match[1], match[3] or ""][index] = int(match[2])
    for (stem, suffix), levels in names.items():
        for family in _copies(nodes, levels):
            if levels[family[0]] == 0 and len({levels[node] for node in family}) == len(family):
                yield family
                continue
            for index in family:
                if levels[index]:
                    text = f"it is drawn as it is. To be a level it needs one {stem}_LOD0{suffix}"
                    warnings.add(Code.UNMATCHED_LOD, nodes[index].name, f"{text} beside it.")


def _copies(nodes: Sequence[Node], levels: dict[int, int]) -> list[list[int]]:
    """Where collection instances repeat the names, a family is what hangs from one parent."""
    repeated = len(set(levels.values())) < len(levels)
    copies = defaultdict(list)
    for index in sorted(levels, key=levels.__getitem__):
        parent = nodes[index].parent
        while parent is not None and parent in levels:
            parent = nodes[parent].parent
        copies[parent if repeated else None].append(index)
    return list(copies.values())


def _as_level(
    document: Document, index: int, first: int, skin: Skin | None
) -> tuple[Level, Skin | None]:
    """Returns a node's mesh as a level of node `first`, and `skin` with the joints that it adds."""
    node, full = document.nodes[index], _mesh(document, first)
    mesh, world = _mesh(document, index), document.transforms.world
    if index == first:
        return Level(mesh, node.materials, np.identity(4), None), skin
    if not (sum(map(len, full.submeshes)) and sum(map(len, mesh.submeshes))):
        raise _MismatchError("one of them has no faces")
    if is_flat(world[[first, index]]).any():
        raise _MismatchError("one of them is scaled to zero")
    if (skin and skin.floating) != (node.skin and node.skin.floating):
        raise _MismatchError("an armature does not move both in the same way")
    relative = world[index] @ inverses(world[[first]])[0]
    placed = _placed(mesh, full, relative)
    if skin is None or node.skin is None:
        return Level(mesh, node.materials, placed, None), None
    binds = node.skin.inverse_binds
    if not skin.floating:
        binds = inverses(relative[None]) @ binds
    skin, joints = _with_joints(skin, node.skin.joints, binds)
    return Level(mesh, node.materials, placed, joints), skin


def _mesh(document: Document, index: int) -> Mesh:
    number = document.nodes[index].mesh
    assert number is not None
    return document.meshes[number]


def _placed(mesh: Mesh, full: Mesh, relative: Matrices) -> Matrices:
    """Returns where the level stands. Levels that were laid out apart move to the same origin."""
    at_origin = relative.copy()
    at_origin[3, :3] = 0
    reach = np.linalg.norm(full.bounds[1] - full.bounds[0])
    boxes = moved_boxes(np.array([mesh.bounds] * 2), np.array([relative, at_origin]))
    for matrix, (low, high) in zip((relative, at_origin), boxes, strict=True):
        # The margin lets in a flat level, and a flat mesh at full detail.
        gaps = np.maximum(full.bounds[0] - high, low - full.bounds[1])
        if (gaps <= 0.01 * reach).all():
            return matrix
    raise _MismatchError("it lies apart from it. Give the two the same place or the same origin")


def _with_joints(skin: Skin, joints: Sequence[int], binds: Matrices) -> tuple[Skin, list[int]]:
    """Returns the skin with these joints in it, and their indices there."""
    all_joints, all_binds = list(skin.joints), list(skin.inverse_binds)
    known, indices = {joint: index for index, joint in enumerate(all_joints)}, []
    for joint, bind in zip(joints, binds, strict=True):
        if joint not in known or not np.allclose(all_binds[known[joint]], bind, atol=1e-5):
            known[joint] = len(all_joints)
            all_joints.append(joint)
            all_binds.append(bind)
        indices.append(known[joint])
    return replace(skin, joints=all_joints, inverse_binds=np.array(all_binds)), indices


def _weights(nodes: Sequence[Node], levels: dict[int, Level], moves: _Moves) -> tuple[float, ...]:
    """Returns a family's morph weights. The finest level that has a morph decides its weight."""
    first, weights = next(iter(levels)), dict[str, float]()
    for index, level in levels.items():
        for number, morph in enumerate(level.mesh.morphs):
            if morph.name not in weights:
                moves[index, number] = first, len(weights)
                weights[morph.name] = nodes[index].weights[number]
    return tuple(weights.values())


def _retargeted(clip: Clip, nodes: Sequence[Node], moves: _Moves) -> Clip:
    tracks = []
    for track in clip.tracks:
        if track.motion != Motion.WEIGHT or nodes[track.node].mesh is not None:
            tracks.append(track)
        elif moved := moves.get((track.node, track.morph)):
            tracks.append(replace(track, node=moved[0], morph=moved[1]))
    return replace(clip, tracks=sorted(tracks, key=lambda track: track.node))


def _with_meshes(before: Document, after: Document) -> Document:
    """Gives scatters of a LOD0 object its levels too, and drops the meshes that nothing draws."""
    merges = {
        (old.mesh, old.materials): new
        for old, new in zip(before.nodes, after.nodes, strict=True)
        if new.mesh not in (None, old.mesh) and new.skin is None and not new.weights
    }
    scatters = [
        replace(scatter, mesh=node.mesh, materials=node.materials)
        if (node := merges.get((scatter.mesh, scatter.materials)))
        else scatter
        for scatter in after.scatters
    ]
    drawn = {node.mesh for node in after.nodes} | {scatter.mesh for scatter in scatters}
    used = sorted(number for number in drawn if number is not None)
    numbers: dict[int | None, int] = {old: new for new, old in enumerate(used)}
    return replace(
        after,
        meshes=[after.meshes[number] for number in used],
        nodes=[replace(node, mesh=numbers.get(node.mesh)) for node in after.nodes],
        scatters=[replace(scatter, mesh=numbers.get(scatter.mesh)) for scatter in scatters],
    )
