"""Samples what Blender makes of a clip, frame by frame, in the studio."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import bpy
import numpy as np

from ...arrays import Floats, Mask
from ...cook.clips.recording import MatrixSplitter, Take
from ...paw.enums import Motion
from ...paw.schema import WIDTHS
from ...report import Warnings
from ..meshes.morphs import morph_weights
from ..objects.cameras import lens
from ..objects.lights import glow
from ..objects.transforms import Tree, excerpt
from .cast import Cast
from .routes import Route
from .studio import Studio

_CHUNK = 1 << 13
"""Matrices that are worked on together."""


@dataclass(frozen=True)
class _Reading:
    """Values other than a transform, which `read` takes from an evaluated object, end to end."""

    motions: tuple[Motion, ...]
    node: int
    owner: bpy.types.Object
    read: Callable[[bpy.types.Object], Any]

    def takes(self, values: Floats) -> Iterator[Take]:
        """From (frames, ...). The last motion takes what is left, each weight as a row."""
        left = values.reshape(len(values), -1)
        for motion in self.motions:
            part = left if motion is self.motions[-1] else left[:, : WIDTHS[motion]]
            rows, left = part.reshape(len(part), -1, WIDTHS[motion]), left[:, WIDTHS[motion] :]
            yield Take(motion, [self.node] * rows.shape[1], rows)


class Played:
    """A `Play` for the part of a route that is played."""

    def __init__(
        self,
        cast: Cast,
        studio: Studio,
        route: Route,
        sheared: Mask,
        report: Callable[[], None],
    ) -> None:
        self._cast, self._studio, self._plan, self._report = cast, studio, route.plan, report
        blocks, self._blinking = route.played, route.blinking
        objects = [each for each in blocks if isinstance(each, bpy.types.Object)]
        nodes = np.array(sorted(node for each in objects for node in blocks[each]), np.intp)
        placements, self._rows = excerpt(cast.placements, nodes.tolist())
        self._tree = Tree(cast.job, placements)
        self._split = MatrixSplitter(nodes, cast.transforms.signs[nodes], sheared[nodes])
        self._readings = [each for block in blocks for each in _readings(cast, block)]
        self._objects = [*self._tree.objects, *objects, *(each.owner for each in self._readings)]

    def __call__(self, frames: Floats) -> list[Take]:
        studio, tree = self._studio, self._tree
        studio.set_up(self._plan, self._objects)
        movers = [studio.evaluated(each) for each in tree.objects]
        readers = [(each.read, studio.evaluated(each.owner)) for each in self._readings]
        readers += [(_is_hidden, studio.evaluated(each)) for each in self._blinking]
        local = np.empty((len(frames), len(self._rows), 4, 4), np.float32)
        values, step = [], max(min(_CHUNK // max(len(self._rows), 1), 256), 1)
        for start in range(0, len(frames), step):
            self._report()
            found, chunk = [], frames[start : start + step].tolist()
            for frame in chunk:
                studio.go_to(frame)
                found.append(tree.read(movers))
                values.append([read(owner) for read, owner in readers])
            if movers:
                local[start : start + step] = self._local(np.array(found), chunk)
        columns = [np.array(column, float) for column in zip(*values, strict=True)]
        takes = self._split(local) if movers else []
        for reading, column in zip(self._readings, columns, strict=False):
            takes += reading.takes(column)
        return takes + self._visibility(columns[len(self._readings) :])

    def _local(self, found: Floats, frames: list[float]) -> Floats:
        visited = -1

        def evaluate(index: int, owner: bpy.types.Object) -> bpy.types.Object:
            nonlocal visited
            if index != visited:
                self._studio.go_to(frames[visited := index])
            return self._studio.evaluated(owner)

        tree = self._tree
        local = tree.local_matrices(tree.own_matrices(found), evaluate)
        return tree.converted(local)[:, self._rows]

    def _visibility(self, hidden: list[Floats]) -> list[Take]:
        """Of the objects whose switch is animated, and of the nodes in their frames."""
        if not hidden:
            return []
        switches = dict(zip(self._blinking, np.array(hidden, bool), strict=True))
        nodes = self._cast.nodes
        flags: dict[int, Mask] = {}
        for node in self._cast.hidden_with(self._blinking):
            each = self._cast.placements[node]
            above = each.frame is not None and flags.get(each.frame, nodes[each.frame].hidden)
            flags[node] = (
                above | each.concealed | switches.get(each.object, each.object.hide_render)
            )
        return [Take(Motion.VISIBLE, list(flags), ~np.array([list(flags.values())]).T)]


def _readings(cast: Cast, block: bpy.types.ID) -> Iterator[_Reading]:
    if isinstance(block, bpy.types.Object):
        return
    job = replace(cast.job, warnings=Warnings())  # The originals have given theirs.
    for node in cast.shown_by[block]:
        owner = cast.placements[node].object
        if isinstance(block, bpy.types.Key):
            yield _Reading((Motion.WEIGHT,), node, owner, morph_weights)
        elif owner.type == "CAMERA":
            yield _Reading((Motion.LENS,), node, owner, lambda e: lens(e.data, job.basis.unit))
        else:
            yield _Reading((Motion.COLOR, Motion.POWER), node, owner, partial(glow, job))


def _is_hidden(owner: bpy.types.Object) -> bool:
    return owner.hide_render
