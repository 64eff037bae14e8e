"""Meshes that only matrices move: each distinct one is compared once, and then its places."""

import zlib
from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ...arrays import Floats, Mask, Matrices
from ...paw.read.draws import Draw
from ...report import Code
from ..findings import Fault
from ..matching.comparison import compare
from ..matching.nearest import pair
from ..matching.shapes import blender_shape, file_shape, read_positions
from ..moment import Moment
from ..reference.drawn import Drawn
from ..reference.hair import turned_by_chance
from ..reference.space import ROUNDING, Space, moved

_PROBES = np.array([[0, 0, 0], [1, 1, 0], [1, 0, 1], [0, 1, 1]], bool)
"""Four corners of a box, which settle where all of it is."""
_MOST_MEASURED = 100


@dataclass(eq=False)
class _Expected:
    drawn: Drawn
    key: Hashable
    """Equal while its mesh is unchanged."""
    triangles: int
    box: Floats
    left: Mask
    turned: bool = False
    """Any turn about its origin will do."""

    def probes(self, matrices: Matrices) -> Floats:
        """(n, k) metres: where these matrices put the mesh."""
        corners = moved(np.where(_PROBES, self.box[1], self.box[0]), matrices)
        if not self.turned:
            return corners.reshape(-1, 12)
        origins = matrices[:, 3, :3]
        sides = np.linalg.norm(corners[:, :, None] - corners[:, None], axis=3).reshape(-1, 16)
        return np.hstack([origins, sides / 4])  # A side sums the rounding of six coordinates.


@dataclass(eq=False)
class _Found:
    """The draws that share a node's name, a mesh and its materials."""

    name: str
    draw: Draw
    key: Hashable
    triangles: int
    matrices: Matrices
    mirrored: Mask
    left: Mask = field(init=False)

    def __post_init__(self) -> None:
        self.left = np.ones(len(self.matrices), bool)

    @property
    def names(self) -> list[str]:
        return [self.name, self.name.removesuffix(" instances")]


class RigidMeshes:
    def __init__(self, space: Space, spare_streams: bool) -> None:
        self._space, self._spare_streams = space, spare_streams
        self._compared: dict[tuple[Hashable, Hashable], list[Fault]] = {}

    def check(self, moment: Moment, drawn: Iterable[Drawn], draws: Iterable[Draw]) -> None:
        expected, found = self._expected(moment, drawn), _found(draws)
        by_name, by_count = defaultdict(list), defaultdict(list)
        for each in found:
            by_name[each.name].append(each)
        for ours in expected:
            moment.count("triangle", ours.triangles * len(ours.left))
            self._match(moment, ours, by_name[ours.drawn.name] if ours.drawn.direct else [])
        for each in found:
            if each.left.any():
                by_count[each.triangles].append(each)
        boxes = {n: np.array([e.draw.mesh.bounds for e in group]) for n, group in by_count.items()}
        for ours in expected:
            if ours.left.any() and (alike := by_count.get(ours.triangles)):
                gaps = np.abs(boxes[ours.triangles] - ours.box).max(axis=(1, 2))
                self._match(moment, ours, (alike[index] for index in gaps.argsort(kind="stable")))
        found = [each for each in found if each.left.any()]
        for ours in (each for each in expected if each.left.any()):
            self._match_hair(moment, ours, found)
        for ours in expected:
            if ours.left.any():
                self._explain(moment, ours, found)
        for each in found:
            if count := np.count_nonzero(each.left):
                fault = Fault("the file draws what Blender does not", detail=_copies(count, each))
                moment.report(each.name, fault, each.names, [Code.INVALID_NUMBER])

    def _expected(self, moment: Moment, drawn: Iterable[Drawn]) -> list[_Expected]:
        meshes: dict[Any, tuple[Hashable, int, Floats]] = {}
        expected = []
        for each in drawn:
            if (mesh := each.data) not in meshes:
                positions = read_positions(mesh, self._space)
                box = np.array([positions.min(axis=0), positions.max(axis=0)], float)
                # In a clip only positions are read again, so they tell whether a mesh changed.
                mark = mesh.as_pointer() if moment.clip is None else 0
                key: Hashable = (each.name, mesh.name, zlib.crc32(positions.tobytes()), mark)
                meshes[mesh] = key, len(mesh.loop_triangles), box
            key, count, box = meshes[mesh]
            left = np.ones(len(each.matrices), bool)
            expected.append(_Expected(each, (key, count, each.materials), count, box, left))
        return expected

    def _faults(self, ours: _Expected, theirs: _Found) -> list[Fault]:
        key = ours.key, theirs.key
        if key not in self._compared:
            expected = blender_shape(ours.drawn, self._space, theirs.draw.mesh)
            found = file_shape(theirs.draw.mesh, theirs.draw.materials)
            self._compared[key] = compare(expected, found, self._spare_streams).faults
        return self._compared[key]

    def _match(self, moment: Moment, ours: _Expected, candidates: Iterable[_Found]) -> None:
        """Ticks off the places at which the file draws the same mesh."""
        for theirs in candidates:
            if theirs.triangles != ours.triangles or not theirs.left.any():
                continue
            rows, among = np.flatnonzero(ours.left), np.flatnonzero(theirs.left)
            matrices = ours.drawn.matrices[rows]
            tolerance = _tolerance(ours, matrices) + moment.slack.get(theirs.name, 0)
            pairs = pair(ours.probes(matrices), ours.probes(theirs.matrices[among]), tolerance)
            if (paired := pairs >= 0).any() and not self._faults(ours, theirs):
                among = among[pairs[paired]]
                ours.left[rows[paired]] = theirs.left[among] = False
                check_facing(moment, ours.drawn.label, matrices[paired], theirs.mirrored[among])
            if not ours.left.any():
                return

    def _match_hair(self, moment: Moment, ours: _Expected, found: list[_Found]) -> None:
        """Ticks off, by its root and size, the hair whose turn Blender leaves to chance."""
        free = ours.left & turned_by_chance(ours.drawn, moment.depsgraph, self._space)
        if count := np.count_nonzero(free):
            hair = replace(ours, left=free.copy(), turned=True)
            self._match(moment, hair, (each for each in found if each.draw.scatter))
            ours.left[free] = hair.left[free]
            if count := count - np.count_nonzero(hair.left):
                text = "Blender turns hair on n-gons by chance, so only roots and sizes agree"
                moment.findings.note(ours.drawn.label, Fault(text, detail=_copies(count, ours)))

    def _explain(self, moment: Moment, ours: _Expected, found: list[_Found]) -> None:
        """Says how the most likely counterpart differs, or that there is none."""
        drawn, names = ours.drawn, [ours.drawn.name, ours.drawn.owner]

        def likeness(each: _Found) -> tuple[bool, ...]:
            named = drawn.name == each.name or (drawn.owner in each.names and not drawn.direct)
            same = each.triangles == ours.triangles
            return named or (same and each.draw.scatter is not None), same, named

        likely = [each for each in found if each.left.any() and likeness(each)[0]]
        count, faults = np.count_nonzero(ours.left), []
        if likely:
            theirs = max(likely, key=lambda e: (likeness(e), not self._faults(ours, e)))
            among, names = np.flatnonzero(theirs.left)[:count], names + theirs.names
            faults += self._faults(ours, theirs)
            matrices = drawn.matrices[ours.left][:_MOST_MEASURED]
            places = ours.probes(theirs.matrices[theirs.left])
            gaps = np.array([np.abs(places - e).max(axis=1).min() for e in ours.probes(matrices)])
            if not (
                gaps <= _tolerance(ours, matrices)[:, 0] + moment.slack.get(theirs.name, 0)
            ).all():
                faults.append(Fault("it is out of place", float(np.nan_to_num(gaps).max())))
            theirs.left[among], count = False, count - len(among)
        if count or not faults:
            faults.append(Fault("the file lacks it", detail=_copies(count, ours)))
        codes = [] if np.isfinite(drawn.matrices[ours.left]).all() else [Code.INVALID_NUMBER]
        codes += [Code.UNSUPPORTED_GEOMETRY] if _lost_its_bake(moment, drawn) else []
        for fault in faults:
            moment.report(drawn.label, fault, names, codes)


def _lost_its_bake(moment: Moment, drawn: Drawn) -> bool:
    """Without the files of their bake, a render shows particles that the viewport does not."""
    owner = moment.depsgraph.objects.get(drawn.owner)
    systems = owner.particle_systems if owner and not drawn.direct else ()
    baked = (each for each in systems if each.point_cache.is_baked)
    return any(not any(particle.is_visible for particle in each.particles) for each in baked)


def check_facing(moment: Moment, label: str, matrices: Matrices, mirrored: Mask) -> None:
    """The file's flags against Blender's matrices, where those do not flatten the mesh."""
    linear = matrices[:, :3, :3]
    volumes = np.linalg.det(linear)
    clear = np.abs(volumes) > ROUNDING * np.abs(linear).max(axis=(1, 2)) ** 3
    if count := np.count_nonzero(clear & ((volumes < 0) != mirrored)):
        detail = f"{count:,} of {len(matrices):,} copies have the wrong mirrored flag"
        moment.report(label, Fault("it faces the wrong way", detail=detail))


def _found(draws: Iterable[Draw]) -> list[_Found]:
    groups = defaultdict(list)
    for draw in draws:
        record = (draw.scatter or draw.node).raw
        slots = draw.node.tables.span("slots", record["materials"])
        groups[draw.node.name, (int(record["mesh"]), slots.tobytes())].append(draw)
    return [
        _Found(
            name,
            group[0],
            key,
            len(group[0].mesh.triangles()),
            np.concatenate([draw.matrices for draw in group]),
            np.repeat([draw.mirrored for draw in group], [len(draw.matrices) for draw in group]),
        )
        for (name, key), group in groups.items()
    ]


def _tolerance(ours: _Expected, matrices: Matrices) -> Floats:
    """(n, 1) metres."""
    spread = np.abs(matrices[:, :3, :3]).max(axis=(1, 2)) * np.abs(ours.box).max()
    reach = np.abs(matrices[:, 3, :3]).max(axis=1) + spread + ours.drawn.reach
    return ROUNDING * reach[:, None]


def _copies(count: int | np.integer[Any], group: _Expected | _Found) -> str:
    return f"{count:,} of {len(group.left):,} copies of {group.triangles:,} triangles"
