"""Binds meshes to their joints."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from ..arrays import Matrices
from ..paw import model
from ..paw.track_kinds import TRANSFORM_MOTIONS
from ..snapshot.scene import Snapshot
from ..space.transform import inverses


def bind_skins(
    snapshot: Snapshot, nodes: Sequence[model.Node], clips: Iterable[model.Clip]
) -> list[model.Node]:
    """Returns the nodes with their skins. A skin floats if it can move against its armature."""
    bound, local = list(nodes), snapshot.transforms.local
    tracks = (track for clip in clips for track in clip.tracks) if snapshot.skins else ()
    moving = {track.node for track in tracks if track.motion in TRANSFORM_MOTIONS}
    for binding in snapshot.skins:
        binds = inverses(binding.rest)
        up, down = paths_to_common_ancestor(nodes, binding.node, binding.armature)
        floating = any(node in moving or nodes[node].bone for node in (*up, *down))
        if not floating:
            binds = _product(local[up]) @ inverses(_product(local[down])) @ binds
        skin = model.Skin(binding.armature, binding.joints, binds, floating)
        bound[binding.node] = replace(nodes[binding.node], skin=skin)
    return bound


def paths_to_common_ancestor(
    nodes: Sequence[model.Node], first: int, second: int
) -> tuple[list[int], list[int]]:
    """Each path starts at its node, and stops short of the ancestor."""
    ends, paths = [first, second], (list[int](), list[int]())
    while ends[0] != ends[1]:
        later = int(ends[1] > ends[0])  # Parents come first, so this is not the ancestor.
        paths[later].append(ends[later])
        parent = nodes[ends[later]].parent
        ends[later] = -1 if parent is None else parent
    return paths


def _product(matrices: Matrices) -> Matrices:
    product = np.identity(4)[None]
    for matrix in matrices:
        product = product @ matrix
    return product
