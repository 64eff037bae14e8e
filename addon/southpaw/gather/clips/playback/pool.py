"""Opens playback scenes as they are needed, and reuses them."""

from collections.abc import Sequence

from ...borrow.changes import Changes
from ..dependencies import DependencyGraph, Geometry, Part
from ..nodes import AnimatedNodes
from ..plans import Mode
from .scene import PlaybackScene


class PlaybackScenes:
    """The playback scenes of an export, which stay open until `close`."""

    def __init__(self, nodes: AnimatedNodes, graph: DependencyGraph, changes: Changes) -> None:
        self._nodes, self._graph = nodes, graph
        self._changes = changes.enter_context(Changes())
        self._scenes: list[PlaybackScene] = []

    def holding(self, parts: Sequence[Part], mode: Mode) -> PlaybackScene:
        """Returns a scene that plays these parts.

        One with geometry is slow, so transforms get another, unless that would simulate again.
        """
        wants_geometry = any(isinstance(part, Geometry) for part in parts)
        for scene in self._scenes:
            suits = scene.mode == mode and (wants_geometry or scene.parts.simulated)
            if suits and all(part in scene.parts.parts for part in parts):
                return scene
        self._scenes.append(PlaybackScene(self._nodes, self._graph, parts, mode, self._changes))
        return self._scenes[-1]

    def close(self) -> None:
        self._scenes.clear()
        self._changes.close()
