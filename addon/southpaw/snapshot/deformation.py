"""How a mesh's vertices move in clips, beyond what its shape keys do."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..arrays import Floats, Ints

MAX_MORPHS = 64
"""A deformation is reduced to at most so many."""


@dataclass(frozen=True, slots=True)
class Sample:
    """A sample is Blender's mesh at one moment, less the mesh that the file has without morphs."""

    positions: Floats
    """(vertices, 3)."""
    normals: Floats
    """(n, 3). The deformation's `normal_rows` say whose they are."""


@dataclass(frozen=True, slots=True)
class DeformedClip:
    """The samples of one clip. They are given by their index in the deformation."""

    clip: int
    times: Floats
    """(keys,), in seconds."""
    keys: Ints
    """(keys,): the sample at each time."""
    middles: Ints
    """(keys - 1,): the sample halfway to the next key, or -1 where a simulation has none."""


@dataclass(frozen=True, slots=True)
class Tolerance:
    """How far the vertices of one object may be from Blender's, in the space of its mesh."""

    distance: float
    millimetres: float
    """How long one unit of that space is in the world."""

    @property
    def noticeable(self) -> float:
        """A motion of this size is kept. It is a fifth of the tolerance, or of a millimetre."""
        return min(self.distance, 1 / self.millimetres) / 5

    def text(self, distance: float) -> str:
        """Returns a distance as a warning states it."""
        size = distance * self.millimetres
        return f"{size:.0f} mm" if size >= 10 else f"{size:.2g} mm"


@dataclass(frozen=True, slots=True)
class Deformation:
    """All that one object's mesh does in the clips of an export."""

    name: str
    nodes: Sequence[int]
    samples: Sequence[Sample]
    """The first is the stored pose."""
    normal_rows: Ints
    """For each normal of the mesh, its row in a sample. The corners of a flat face share one."""
    clips: Sequence[DeformedClip]
    tolerance: Tolerance
    missed: float = 0.0
    """How far the mesh may be from its samples between them, if there was no room for enough."""
