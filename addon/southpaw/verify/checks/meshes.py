"""Sorts what is drawn into rigid meshes, deformed ones and levels of detail, and compares each."""

from collections import Counter
from collections.abc import Callable, Collection

import bpy

from ...gather.borrow.changes import Changes
from ...paw.enums import Motion
from ...paw.read.draws import Draw, draws
from ...report import Code
from ..comparison import Comparison, Pair
from ..findings import Fault, excuses_of
from ..matching.triangles import MISPLACED
from ..reference.drawn import Drawn
from ..reference.simulations import has_simulation
from ..reference.unposed import unpose
from .deformed import APPROXIMATE, DeformedMeshes, Match, has_modifiers_after_armature, is_deformed
from .lods import check_folded, folded_levels
from .morphs import check_morphs
from .rigid import RigidMeshes

_NOT_TRIANGLES = ("GPENCIL", "GREASEPENCIL", "VOLUME")

ReadDrawn = Callable[[Collection[bpy.types.Object]], Comparison]
"""Evaluates the stored frame again, and lists what these objects draw."""


class Meshes:
    """Call `check_unposed` once, and then `check` for each pose."""

    def __init__(self, stored: Comparison) -> None:
        scope, spare_streams = stored.scope, stored.options.lods > 0
        self._rigid = RigidMeshes(scope, spare_streams)
        self._deformed = DeformedMeshes(scope, spare_streams)
        self._folded = folded_levels(stored) if stored.options.lods else {}
        self._draws: dict[bpy.types.Object, list[Draw]] = {}
        """For each deformed object, one draw of each of its meshes."""
        for node, source in zip(stored.file.nodes, stored.objects, strict=True):
            if source and is_deformed(node) and stored.options.meshes:
                known = self._draws.setdefault(source, [])
                if all(draw.mesh != node.mesh for draw in known):
                    known.append(Draw(stored.pose, node))
        self.revisions = Counter[bpy.types.ID]()
        """How often Blender has evaluated each object's geometry again. The caller counts."""

    @property
    def pairs(self) -> list[Pair]:
        return [*self._rigid.pairs.values(), *self._deformed.pairs.values()]

    def check_unposed(
        self, stored: Comparison, read: ReadDrawn, evaluate: Callable[[], object]
    ) -> None:
        """Compares the whole of each deformed mesh, and each of its morphs."""
        stored.findings.checked["morph"] += len(stored.file.tables["morphs"])
        if not (self._draws or self._folded):
            return
        tracks = stored.file.tables["tracks"]
        blinking = {
            stored.objects[node] for node in tracks["node"][tracks["motion"] == Motion.VISIBLE]
        }

        def attempt(sources: Collection[bpy.types.Object], posed: bool) -> dict[Drawn, list[Fault]]:
            with Changes() as changes:
                unpose(changes, () if posed else sources)
                comparison = read(sources)
                check_folded(comparison, self._folded)
                matches, faults = self._match(comparison, posed)
                if not posed:
                    check_morphs(stored, matches, evaluate)
                return faults

        with Changes() as changes:
            for source in filter(None, blinking):
                changes.set(source, "hide_render", False)
            failed = attempt({*self._draws, *self._folded}, posed=False)
            if failed:  # The file's mesh may have been worked back from the stored pose.
                failed = attempt({drawn.source for drawn in failed}, posed=True)
            for source in [drawn.source for drawn in failed]:  # A modifier may aim at a posed mesh.
                if has_simulation(source):
                    continue  # Its shape depends on a cache, and is compared where it is posed.
                for drawn, faults in attempt({source}, posed=False).items():
                    _report_unposed(stored, drawn, faults)

    def _match(
        self, comparison: Comparison, posed: bool
    ) -> tuple[list[Match], dict[Drawn, list[Fault]]]:
        matches, faults = [], {}
        own = {
            drawn.source: drawn for drawn in comparison.drawn if drawn.direct and drawn.has_faces
        }
        for source, drawn in own.items():
            for draw in self._draws.get(source, ()):
                if isinstance(result := self._deformed.match(drawn, draw, posed), Match):
                    matches.append(result)
                else:
                    faults[drawn] = result
        return matches, faults

    def check(self, comparison: Comparison, surfaces: bool = True) -> None:
        """With `surfaces`, the UVs, colours and normals of posed meshes are compared too."""
        if not comparison.options.meshes:
            return
        rigid, deformed = list[Drawn](), list[Drawn]()
        for drawn in comparison.drawn:
            if drawn.kind in _NOT_TRIANGLES:
                _check_loss(comparison, drawn)
            elif drawn.has_faces and not (drawn.direct and drawn.source in self._folded):
                (deformed if drawn.direct and drawn.source in self._draws else rigid).append(drawn)
        rigid_draws, deformed_draws = list[Draw](), list[Draw]()
        for draw in draws(comparison.pose):
            deforms = not draw.scatter and comparison.objects[draw.node.index] in self._draws
            (deformed_draws if deforms else rigid_draws).append(draw)
        rigid += self._deformed.check(comparison, deformed, deformed_draws, surfaces)
        self._rigid.check(comparison, rigid, rigid_draws, self.revisions)


def _report_unposed(stored: Comparison, drawn: Drawn, faults: list[Fault]) -> None:
    """Only misplaced vertices can be excused. If they were worked back, only poses tell."""
    for fault in faults:
        if fault.text != MISPLACED:
            stored.report(drawn.name, fault)
        elif not has_modifiers_after_armature(drawn.source):
            stored.report(drawn.name, fault, [drawn.name], APPROXIMATE)


def _check_loss(comparison: Comparison, drawn: Drawn) -> None:
    """Nothing vanishes silently. With its warning it is no approximation, so it gets no note."""
    excuses = excuses_of([Code.UNSUPPORTED_GEOMETRY], drawn.names)
    if comparison.clip is None and not comparison.findings.is_excused(excuses) and _shows(drawn):
        fault = Fault(f"its {drawn.kind} geometry is lost without a warning")
        comparison.report(drawn.label, fault)


def _shows(drawn: Drawn) -> bool:
    if drawn.kind == "VOLUME":
        drawn.data.grids.load()
        return len(drawn.data.grids) > 0
    return True
