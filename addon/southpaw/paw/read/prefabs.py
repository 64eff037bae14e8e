"""Follows the references of nodes to other .paw files, and places those files in the level."""

import os
from collections.abc import Callable, Iterator, Set
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath

import numpy as np

from ...errors import Error
from ..enums import NodeFlag
from ..schema.prefabs import MAX_PREFAB_DEPTH
from .pose import Pose, sampled_pose, stored_pose
from .records import named
from .tables import Tables
from .views import Node

MAX_PLACED_NODES = 1 << 22
"""Nested prefabs multiply, so a few small files can ask for billions of nodes."""

_INHERITED = NodeFlag.SHADOW_ONLY | NodeFlag.NO_SHADOW


@dataclass(frozen=True)
class Playing:
    """The clip that a level's pose was sampled from. Its prefabs play their clips of that name."""

    clip: str
    time: float
    nodes: Set[int] | None = None
    """Only the prefabs of these nodes play, if the pose is confined to a rig."""


class Prefabs:
    """The prefabs of one level, nested ones too. Each file is opened once, when it is needed."""

    def __init__(self, level: Tables, open_file: Callable[[Path], Tables]) -> None:
        self._level, self._open_file = level, open_file
        self._files: dict[str, Tables] = {}
        self._references: dict[Tables, dict[int, Tables]] = {}
        self._sizes: dict[Tables, int] = {}

    def of(self, node: Node) -> Tables:
        """Returns the file that a node places."""
        if not node.prefab:
            raise Error(f"The node {node.name} places no prefab.")
        if node.tables.path is None or PureWindowsPath(node.prefab).anchor:
            raise Error(f"Cannot find the prefab {node.prefab}: it must be relative to a .paw.")
        path = os.path.realpath(node.tables.path.parent / node.prefab)
        if path not in self._files:
            self._files[path] = self._open_file(Path(path))
        return self._files[path]

    def files(self) -> list[Tables]:
        """Opens and lists all of them."""
        if self._size(self._level, 0) > MAX_PLACED_NODES:
            raise Error(f"The prefabs expand to more than {MAX_PLACED_NODES:,} nodes.")
        return [tables for tables in self._sizes if tables is not self._level]

    def only_they_have(self, clip: str) -> bool:
        """Tells whether a clip of this name is in a prefab, and not in the level itself."""
        in_level = clip in self._level.names("clips")
        return not in_level and any(clip in tables.names("clips") for tables in self.files())

    def poses(self, level_pose: Pose, playing: Playing | None) -> Iterator[Pose]:
        """Yields the pose of each copy of each prefab, in the world of the level."""
        posed = {tables: _pose(tables, playing) for tables in self.files()}
        confined = playing.nodes if playing else None
        still = posed if confined is None else {tables: stored_pose(tables) for tables in posed}
        references = self._references[self._level]
        for slot in np.flatnonzero(np.isin(level_pose.subtree.nodes, list(references))).tolist():
            index = int(level_pose.subtree.nodes[slot])
            poses = posed if confined is None or index in confined else still
            yield from self._copies(poses[references[index]], level_pose, slot, poses)

    def close(self) -> None:
        for tables in self._files.values():
            tables.close()

    def _copies(
        self, alone: Pose, outer: Pose, slot: int, poses: dict[Tables, Pose]
    ) -> Iterator[Pose]:
        """Yields the prefab that one node of `outer` places, and then those nested in it."""
        flags = int(outer.tables["nodes"]["flags"][outer.subtree.nodes[slot]])
        pose = replace(
            alone,
            placement=outer.world[slot],
            visible=alone.visible * ~outer.hidden[slot],
            inherited=(outer.inherited | NodeFlag(flags)) & _INHERITED,
        )
        # These follow from the placement, but every copy can start from the same matrices.
        vars(pose).update(
            world=alone.world @ outer.world[slot], mirrored=alone.mirrored ^ outer.mirrored[slot]
        )
        yield pose
        for index, tables in self._references[alone.tables].items():
            yield from self._copies(poses[tables], pose, index, poses)

    def _size(self, tables: Tables, depth: int) -> int:
        """Returns how many nodes a file's prefabs add to it, and notes which node places which."""
        if depth > MAX_PREFAB_DEPTH:
            raise Error(
                f"The prefab {tables.path} places itself, "
                f"or prefabs are nested more than {MAX_PREFAB_DEPTH} deep."
            )
        if tables not in self._sizes:
            paths = tables.texts(tables["node_prefabs"]["prefab"])
            users = {path: index for index, path in enumerate(paths) if path}
            opened = {path: self.of(Node(tables, index)) for path, index in users.items()}
            placed = {index: opened[path] for index, path in enumerate(paths) if path}
            self._references[tables] = placed
            self._sizes[tables] = sum(
                len(prefab["nodes"]) + self._size(prefab, depth + 1) for prefab in placed.values()
            )
        return self._sizes[tables]


def _pose(tables: Tables, playing: Playing | None) -> Pose:
    if playing is None or playing.clip not in tables.names("clips"):
        return stored_pose(tables)
    return sampled_pose(tables, named(tables, "clips", playing.clip), playing.time)
