"""Meshes that only matrices move: each distinct one is compared once, and then its places."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import replace

import bpy
import numpy as np

from ...arrays import Ints, Mask, Matrices
from ...paw.read.draws import Draw
from ...report import Code
from ...threads import chunks
from ..comparison import Comparison, Pair
from ..findings import Fault
from ..matching.copies import Expected, Found, expected_meshes, found_meshes
from ..matching.nearest import distance, pair
from ..matching.shapes import POSITIONS, Shape, blender_shape, file_shape
from ..matching.tolerances import MEASURED_TOLERANCE
from ..matching.triangles import MISPLACED, compare
from ..reference.drawn import CACHED_MATRICES, Drawn
from ..reference.hair import turned_by_chance
from ..reference.scope import Scope
from ..reference.space import ROUNDING

_MOST_MEASURED = 100


class RigidMeshes:
    """Remembers which meshes it has compared, from one pose to the next."""

    def __init__(self, scope: Scope, spare_streams: bool) -> None:
        self._scope, self._space, self._spare_streams = scope, scope.space, spare_streams
        self._compared: dict[tuple[Hashable, Hashable], list[Fault]] = {}
        self._in_clip = False
        self.pairs: dict[Hashable, Pair] = {}
        """The meshes that were found to be equal."""

    def check(
        self,
        comparison: Comparison,
        drawn: Iterable[Drawn],
        draws: Iterable[Draw],
        revisions: Counter[bpy.types.ID],
    ) -> None:
        expected, found = expected_meshes(drawn, self._space, revisions), found_meshes(draws)
        self._in_clip = comparison.clip is not None
        by_name = defaultdict(list)
        for group in found:
            by_name[group.name].append(group)
        for mesh in expected:
            comparison.count("triangle", mesh.triangles * len(mesh.unmatched))
            self._match(comparison, mesh, by_name[mesh.drawn.name] if mesh.drawn.direct else [])
        expected = [mesh for mesh in expected if mesh.unmatched.any()]
        found = [group for group in found if group.unmatched.any()]
        self._match_by_shape(comparison, expected, found)
        for mesh in expected:
            if mesh.unmatched.any():
                self._match_hair(comparison, mesh, found)
        for mesh in sorted(expected, key=lambda mesh: not mesh.drawn.direct):
            if mesh.unmatched.any():
                self._explain(comparison, mesh, found)
        for group in found:
            if count := int(group.unmatched.sum()):
                fault = Fault("the file draws what Blender does not", detail=_copies(count, group))
                codes = [Code.INVALID_NUMBER, *comparison.lost_animation]
                comparison.report(group.name, fault, [group.object_name], codes)

    def _faults(self, mesh: Expected, group: Found) -> list[Fault]:
        if mesh.is_collapsed:
            return []
        key = mesh.key, group.key
        if key not in self._compared:
            expected = blender_shape(mesh.drawn, self._scope, group.draw.mesh)
            found = file_shape(group.draw.mesh, group.draw.materials)
            faults = compare(expected, found, self._spare_streams).faults
            if self._in_clip and (mesh.drawn.source, mesh.drawn.owner, group.key) in self.pairs:
                faults = _beyond_tolerance(faults, expected, found)
            self._compared[key] = faults
        return self._compared[key]

    def _match(self, comparison: Comparison, mesh: Expected, groups: Iterable[Found]) -> None:
        """Marks as matched the places at which the file draws the same mesh."""
        for group in groups:
            if group.triangles != mesh.triangles or not group.unmatched.any():
                continue
            rows, among = mesh.unmatched.nonzero()[0], group.unmatched.nonzero()[0]
            if len(rows) == len(among) > CACHED_MATRICES:  # Most scatters keep Blender's order.
                for chunk in chunks(len(rows), CACHED_MATRICES):
                    if not self._match_copies(comparison, mesh, rows[chunk], group, among[chunk]):
                        break
                rows, among = mesh.unmatched.nonzero()[0], group.unmatched.nonzero()[0]
            if not len(rows) or self._match_copies(comparison, mesh, rows, group, among):
                return

    def _match_copies(
        self, comparison: Comparison, mesh: Expected, rows: Ints, group: Found, among: Ints
    ) -> bool:
        """Pairs some copies of each side, and tells whether all of Blender's found a partner."""
        matrices = mesh.drawn.matrices[rows]
        tolerance = mesh.tolerance(matrices) + group.slack(comparison)
        partners = pair(mesh.probes(matrices), mesh.probes(group.matrices[among]), tolerance)
        if not (paired := partners >= 0).any() or self._faults(mesh, group):
            return False
        among = among[partners[paired]]
        mesh.unmatched[rows[paired]] = group.unmatched[among] = False
        check_facing(comparison, mesh.drawn, matrices[paired], group.mirrored[among], group)
        if (key := (mesh.drawn.source, mesh.drawn.owner, group.key)) not in self.pairs:
            self.pairs[key] = Pair(mesh.drawn, group.draw, group.matrices[among[0]].copy())
        return bool(paired.all())

    def _match_by_shape(
        self, comparison: Comparison, expected: list[Expected], found: list[Found]
    ) -> None:
        """A scatter bears its owner's name, so its mesh is sought among those of the same size."""
        by_count = defaultdict(list)
        for group in found:
            by_count[group.triangles].append(group)
        boxes = {
            count: np.array([group.draw.mesh.bounds for group in groups])
            for count, groups in by_count.items()
        }
        for mesh in expected:
            if alike := by_count.get(mesh.triangles):
                gaps = np.abs(boxes[mesh.triangles] - mesh.box).max(axis=(1, 2))
                owner = mesh.drawn.owner.name
                strangers = [group.object_name != owner for group in alike]
                self._match(comparison, mesh, (alike[i] for i in np.lexsort((gaps, strangers))))

    def _match_hair(self, comparison: Comparison, mesh: Expected, found: list[Found]) -> None:
        """Matches by its root and size the hair whose turn Blender leaves to chance."""
        free = mesh.unmatched & turned_by_chance(mesh.drawn, comparison.depsgraph, self._space)
        if free.any():
            hair = replace(mesh, unmatched=free.copy(), any_turn=True)
            self._match(comparison, hair, (group for group in found if group.draw.scatter))
            mesh.unmatched[free] = hair.unmatched[free]
            if count := int(free.sum() - hair.unmatched.sum()):
                text = "Blender turns hair on n-gons by chance, so only roots and sizes agree"
                comparison.findings.note(mesh.drawn.label, Fault(text, detail=_copies(count, mesh)))

    def _explain(self, comparison: Comparison, mesh: Expected, found: list[Found]) -> None:
        """Says how the most likely counterpart differs, or that there is none."""
        drawn, count = mesh.drawn, int(mesh.unmatched.sum())
        codes = [] if np.isfinite(drawn.matrices[mesh.unmatched]).all() else [Code.INVALID_NUMBER]
        if not drawn.direct and _lost_its_bake(comparison, drawn):
            codes.append(Code.UNSUPPORTED_GEOMETRY)
        faults, misplaced, names = [], False, drawn.names
        if group := self._counterpart(comparison, mesh, found):
            # In a collection instance, a scatter's warning names the member that made it.
            names.append(group.object_name)
            faults += self._faults(mesh, group)
            matrices = drawn.matrices[mesh.unmatched][:_MOST_MEASURED]
            places = mesh.probes(group.matrices[group.unmatched])
            gaps = np.array(
                [np.abs(places - row).max(axis=1).min() for row in mesh.probes(matrices)]
            )
            tolerance = mesh.tolerance(matrices)[:, 0] + group.slack(comparison)
            if misplaced := not (gaps <= tolerance).all():
                fault = Fault("it is out of place", float(np.nan_to_num(gaps).max()))
                if group.draw.scatter:
                    faults.append(fault)
                else:
                    comparison.report_place(drawn, fault, codes)
            taken = group.unmatched.nonzero()[0][:count]
            group.unmatched[taken], count = False, count - len(taken)
        if count or not (faults or misplaced or mesh.is_collapsed):
            faults.append(Fault("the file lacks it", detail=_copies(count, mesh)))
            names += _scattering_members(drawn.owner)
        for fault in faults:
            comparison.report(drawn.label, fault, names, [*codes, *comparison.lost_animation])

    def _counterpart(
        self, comparison: Comparison, mesh: Expected, found: list[Found]
    ) -> Found | None:
        name, owner = mesh.drawn.names

        def likeness(group: Found) -> tuple[bool, ...]:
            named = group.name == name or (group.object_name == owner and not mesh.drawn.direct)
            same = group.triangles == mesh.triangles
            is_scatter = group.draw.scatter is not None
            source = comparison.objects[group.draw.node.index]
            is_own = source == (mesh.drawn.source if mesh.drawn.direct else mesh.drawn.owner)
            is_likely = named or (same and is_scatter)
            return is_likely, is_own, same, is_scatter != mesh.drawn.direct, named

        likely = [group for group in found if likeness(group)[0] and group.unmatched.any()]
        return max(
            likely, key=lambda group: (likeness(group), not self._faults(mesh, group)), default=None
        )


def _beyond_tolerance(faults: list[Fault], expected: Shape, found: Shape) -> list[Fault]:
    """A mesh that was equal before may move a little, which can also recut or turn its slivers."""
    if not faults or len(expected.triangles) != len(found.triangles):
        return faults
    points = [shape.attributes[POSITIONS] for shape in (expected, found)]
    size = float(np.ptp(points[1].values, axis=0).max())
    gap = distance(*(corners.values[np.unique(corners.rows)] for corners in points))
    if gap > MEASURED_TOLERANCE * size:
        return faults
    a, b, c = points[0].at(slice(None)).swapaxes(0, 1)
    if np.linalg.norm(np.cross(b - a, c - a), axis=1).min() < 1e-6 * size**2:
        return []
    return [fault for fault in faults if fault.text != MISPLACED]


def _scattering_members(instancer: bpy.types.Object) -> list[str]:
    """Names the scatters in a collection instance. Blender lists their copies as the instance's."""
    members = [instancer]
    for member in members:
        if member.instance_type == "COLLECTION" and member.instance_collection:
            members += set(member.instance_collection.all_objects).difference(members)
    return [
        member.name
        for member in members[1:]
        if member.instance_type in ("VERTS", "FACES")
        or any(modifier.type in ("NODES", "PARTICLE_SYSTEM") for modifier in member.modifiers)
    ]


def _lost_its_bake(comparison: Comparison, drawn: Drawn) -> bool:
    """Without the files of their bake, a render shows particles that the viewport does not."""
    emitter = drawn.owner.evaluated_get(comparison.depsgraph)
    baked = (system for system in emitter.particle_systems if system.point_cache.is_baked)
    return any(not any(particle.is_visible for particle in system.particles) for system in baked)


def check_facing(
    comparison: Comparison,
    drawn: Drawn,
    matrices: Matrices,
    mirrored: Mask,
    group: Found | None = None,
) -> None:
    """Compares the file's flags with Blender's matrices, where those do not flatten the mesh."""
    linear = matrices[:, :3, :3]
    volumes = np.linalg.det(linear)
    if (wrong := (volumes < 0) != mirrored).any():
        wrong &= np.abs(volumes) > ROUNDING * np.abs(linear).max(axis=(1, 2)) ** 3
        if count := np.count_nonzero(wrong):
            detail = f"{count:,} of {len(matrices):,} copies have the wrong mirrored flag"
            fault = Fault("it faces the wrong way", detail=detail)
            if group and group.draw.scatter:  # Its warning names the object that made it.
                names = [*drawn.names, group.object_name]
                comparison.report(drawn.label, fault, names, comparison.lost_animation)
            else:
                comparison.report_place(drawn, fault)


def _copies(count: int, group: Expected | Found) -> str:
    return f"{count:,} of {len(group.unmatched):,} copies of {group.triangles:,} triangles"
