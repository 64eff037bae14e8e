"""Decides, node by node, whether a clip is read from its curves or played by Blender."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace

import bpy

from .curves.bindings import BlockBindings, BoneSlider
from .curves.keys import CurvesByPath
from .curves.sampler import CurveRow
from .nodes import AnimatedNodes
from .plans import ActionUse, ClipPlan
from .root_motion import Rig
from .values import ValueSource


@dataclass(frozen=True)
class SamplingPlan:
    """How the data-blocks that one clip changes are sampled."""

    plan: ClipPlan
    blocks: Set[bpy.types.ID]
    """Any value of these that is neither in `rows` nor played is at rest."""
    rows: Sequence[CurveRow]
    played: Mapping[bpy.types.ID, set[int]]
    """The nodes of each data-block that Blender has to play."""
    switched: Sequence[bpy.types.Object]
    """The played objects whose Disable in Renders switch changes."""
    sources: Sequence[ValueSource] = ()
    """The other values that may change. They are always played."""
    rigs: Sequence[Rig] = ()
    """The rigs whose root motion is taken out."""


class SamplingPlanner:
    """Makes the sampling plan of one clip. Blender plays the `forced` nodes in any case."""

    def __init__(
        self,
        nodes: AnimatedNodes,
        bindings: Mapping[bpy.types.ID, BlockBindings],
        plan: ClipPlan,
        forced: Mapping[bpy.types.ID, Iterable[int]],
    ) -> None:
        self._nodes, self._bindings, self._plan, self._forced = nodes, bindings, plan, forced
        self._uses: dict[bpy.types.ID, list[ActionUse]] = {}
        for use in plan.uses:
            self._uses.setdefault(use.owner, []).append(use)
        self._played: dict[bpy.types.ID, set[int]] = {}

    def sampling_plan(self, candidates: Iterable[bpy.types.ID]) -> SamplingPlan:
        """`candidates` are the data-blocks that the clip may change."""
        blocks = list(filter(self._is_sampled, candidates))
        rows = [row for block in blocks for row in self._rows(block)]
        switched = [
            block
            for block in blocks
            if isinstance(block, bpy.types.Object) and self._changes_visibility(block)
        ]
        played = {block: nodes for block in blocks if (nodes := self._played_nodes(block))}
        played = {block: set[int]() for block in switched} | played
        return SamplingPlan(self._plan, set(blocks), rows, played, switched)

    def _is_sampled(self, block: bpy.types.ID) -> bool:
        bindings = self._bindings[block]
        chosen = block in self._uses or block in self._forced or block in self._nodes.reset_channels
        return chosen or bool(bindings.played_nodes or bindings.driven_paths)

    def _changes_visibility(self, owner: bpy.types.Object) -> bool:
        keyed = (use.curves.paths for use in self._uses.get(owner, ()))
        return any("hide_render" in paths for paths in (self._bindings[owner].driven_paths, *keyed))

    def _rows(self, block: bpy.types.ID) -> Iterator[CurveRow]:
        bindings, curves = self._bindings[block], self._curves(block)
        played = self._played_nodes(block)
        for path in dict.fromkeys([*curves, *bindings.posed_paths]):
            for binding in bindings.by_path.get(path, ()):
                if binding.node not in played:
                    yield CurveRow(self._plan, binding, curves.get(path, {}))
        for slider in () if played else bindings.sliders:
            unkeyed = self._bindings[slider.rig].by_path[slider.path][0].unkeyed[slider.index]
            curve = self._curves(slider.rig).get(slider.path, {}).get(slider.index)
            binding = replace(slider.binding, unkeyed=[unkeyed])
            yield CurveRow(self._plan, binding, {0: curve} if curve else {})

    def _curves(self, block: bpy.types.ID) -> CurvesByPath:
        return self._uses[block][0].curves.paths if block in self._uses else {}

    def _played_nodes(self, block: bpy.types.ID) -> set[int]:
        if block not in self._played:
            bindings, uses = self._bindings[block], self._uses.get(block, [])
            mixed = len(uses) > 1 or not all(use.unmixed for use in uses)
            if mixed or not all(map(self._is_bound, bindings.sliders)):
                self._played[block] = set(self._nodes.showing[block])
            else:
                unbound = (path for path in self._curves(block) if path not in bindings.by_path)
                self._played[block] = bindings.played_nodes.union(
                    bindings.invalidated_by(unbound), self._forced.get(block, ())
                )
        return self._played[block]

    def _is_bound(self, slider: BoneSlider) -> bool:
        """Tells whether the bone that a slider reads is itself read from curves."""
        rig = self._bindings.get(slider.rig)
        bindings = rig.by_path.get(slider.path) if rig else None
        return bindings is not None and bindings[0].node not in self._played_nodes(slider.rig)
