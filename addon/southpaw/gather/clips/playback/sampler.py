"""Reads the nodes that Blender has to play, frame by frame."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import bpy
import numpy as np

from ....arrays import Floats, Mask, Matrices
from ....paw.enums import Motion
from ....report import Warnings
from ....snapshot.signals import AnySubject, Subject, ValueSubject
from ...job import Job
from ...meshes.morphs import morph_keys, morph_weights
from ...objects.cameras import lens
from ...objects.lights import glow
from ...objects.transforms import NodeMatrices, with_parents
from ..nodes import AnimatedNodes
from ..root_motion import RootMotionSplitter
from ..sampling_plan import SamplingPlan
from .recording import MatrixSplitter, Recorded
from .scene import PlaybackScene

_CHUNK = 1 << 13
"""So many matrices are converted together."""


@dataclass(frozen=True)
class _Reader:
    """Takes the numbers of some subjects from one evaluated data-block."""

    subjects: Sequence[AnySubject]
    block: bpy.types.ID
    read: Callable[[Any], Sequence[Sequence[float] | float]]

    def recorded(self, frames: Sequence[Sequence[Sequence[float] | float]]) -> Iterator[Recorded]:
        """Takes what `read` gave at each frame."""
        for subject, values in zip(self.subjects, zip(*frames, strict=True), strict=True):
            yield Recorded([subject], np.array(values, float).reshape(len(frames), 1, -1))


class PlaybackSampler:
    """Plays the part of one clip that cannot be read from curves."""

    def __init__(
        self,
        nodes: AnimatedNodes,
        scene: PlaybackScene,
        sampling: SamplingPlan,
        report: Callable[[], None],
    ) -> None:
        self._nodes, self._scene, self._plan, self._report = nodes, scene, sampling.plan, report
        played, self._switched, clip = sampling.played, sampling.switched, sampling.plan.index
        objects = [block for block in played if isinstance(block, bpy.types.Object)]
        moved = np.array(sorted(node for owner in objects for node in played[owner]), np.intp)
        above_rigs = [node for rig in sampling.rigs for node in rig.ancestors]
        placements, rows = with_parents(nodes.placements, [*moved.tolist(), *above_rigs])
        self._rows = rows[: len(moved)]
        self._tree = NodeMatrices(nodes.job, placements)
        self._splitter = MatrixSplitter(
            clip, moved, nodes.transforms.rest[moved], nodes.transforms.signs[moved]
        )
        self._readers = [reader for block in played for reader in _readers(nodes, block, clip)]
        for source in sampling.sources:
            subjects = [ValueSubject(clip, value) for value in source.values]
            self._readers.append(_Reader(subjects, source.block, source.read))
        self._wanted = [*self._tree.objects, *objects, *(reader.block for reader in self._readers)]
        columns = {node: column for column, node in enumerate(moved.tolist())}
        self._roots = {
            RootMotionSplitter(clip, rig, columns): self._rows[columns[rig.armature]]
            for rig in sorted(sampling.rigs, key=lambda rig: rig.armature)
        }

    def play(self, frames: Floats) -> list[Recorded]:
        scene, tree = self._scene, self._tree
        scene.set_up(self._plan, self._wanted)
        movers = [scene.evaluated(owner) for owner in tree.objects]
        readers = [(reader.read, scene.evaluated(reader.block)) for reader in self._readers]
        switched = [scene.evaluated(owner) for owner in self._switched]
        local = np.empty((len(frames), len(self._rows), 4, 4), np.float32)
        armatures = np.empty((len(self._roots), len(frames), 4, 4))
        values, hidden, step = [], [], max(min(_CHUNK // max(len(self._rows), 1), 256), 1)
        for start in range(0, len(frames), step):
            self._report()
            matrices, chunk = [], frames[start : start + step].tolist()
            for frame in chunk:
                scene.go_to(frame)
                matrices.append(tree.read(movers))
                values.append([read(block) for read, block in readers])
                hidden.append([owner.hide_render for owner in switched])
            if movers:
                own = tree.own_matrices(np.array(matrices))
                local[start : start + step] = self._local_matrices(own, chunk)
            if self._roots:
                world = tree.world_matrices(own.swapaxes(0, 1))[list(self._roots.values())]
                armatures[:, start : start + step] = self._nodes.job.basis.matrices(world)
        recorded = list(self._root_motions(frames, local, armatures))
        recorded += self._splitter.split(local) if movers else []
        for reader, column in zip(self._readers, zip(*values, strict=True), strict=True):
            recorded += reader.recorded(column)
        return [*recorded, self._visibility(np.array(hidden, bool).T)] if switched else recorded

    def _local_matrices(self, own: Matrices, frames: list[float]) -> Matrices:
        visited = -1

        def evaluate(index: int, owner: bpy.types.Object) -> bpy.types.Object:
            nonlocal visited
            if index != visited:
                self._scene.go_to(frames[visited := index])
            return self._scene.evaluated(owner)

        return self._tree.converted(self._tree.local_matrices(own, evaluate))[:, self._rows]

    def _root_motions(
        self, frames: Floats, local: Matrices, armatures: Matrices
    ) -> Iterator[Recorded]:
        """Takes them out of `local`. `armatures` has each rig's world matrices.

        A rig that rides on a travelling one loses that one's travel with it, and no other.
        """
        carriers: set[int] = set()
        for splitter, world in zip(self._roots, armatures, strict=True):
            if carriers.isdisjoint(splitter.rig.ancestors):
                subject, travel = splitter.split(frames, local, world)
                carriers.update(splitter.carriers)
                yield Recorded([subject], travel[:, None])

    def _visibility(self, hidden: Mask) -> Recorded:
        """Records the objects whose switch (objects, frames) changes, and the nodes within them."""
        switches = dict(zip(self._switched, hidden, strict=True))
        flags: dict[int, Mask] = {}
        for node in self._nodes.hidden_with(self._switched):
            placement = self._nodes.placements[node]
            frame, owner = placement.frame, placement.object
            above = frame is not None and flags.get(frame, self._nodes.records[frame].hidden)
            flags[node] = above | placement.concealed | switches.get(owner, owner.hide_render)
        subjects = [Subject(self._plan.index, node, Motion.VISIBLE) for node in flags]
        return Recorded(subjects, ~np.array([list(flags.values())]).T)


def _readers(nodes: AnimatedNodes, block: bpy.types.ID, clip: int) -> Iterator[_Reader]:
    if isinstance(block, bpy.types.Object):
        return
    job = replace(nodes.job, warnings=Warnings())  # The originals have given their warnings.
    for node in nodes.showing[block]:
        owner = nodes.placements[node].object
        if isinstance(block, bpy.types.Key):
            morphs = range(len(morph_keys(owner)))
            if subjects := [Subject(clip, node, Motion.WEIGHT, morph) for morph in morphs]:
                yield _Reader(subjects, owner, morph_weights)
        elif owner.type == "CAMERA":
            subjects = [Subject(clip, node, Motion.LENS)]
            yield _Reader(subjects, owner, lambda camera: [lens(camera.data, job.basis.unit)])
        else:
            subjects = [Subject(clip, node, Motion.COLOR), Subject(clip, node, Motion.POWER)]
            yield _Reader(subjects, owner, partial(_color_and_power, job))


def _color_and_power(job: Job, light: bpy.types.Object) -> tuple[Sequence[float], float]:
    *color, power = glow(job, light)
    return color, power
