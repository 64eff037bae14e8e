"""From Blender's right-handed, Z-up, column-vector space to the file's."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, Mask, Matrices

_AXES = [0, 2, 1, 3]
_ELEMENTS = np.add.outer(np.multiply(_AXES, 4), _AXES).ravel()
_SIGNS = {"+y": (1.0, 1.0, 1.0, 1.0), "-y": (-1.0, 1.0, -1.0, 1.0)}
_BASES = {
    forward: np.array([np.identity(4)[:, _AXES] * signs, np.diag([1, 1, -1, 1])])
    for forward, signs in _SIGNS.items()
}
"""For each forward axis, the basis of most nodes and then that of cameras and lights."""


@dataclass(frozen=True)
class Basis:
    """Converts whole arrays to the file's space. Every result is a new array."""

    forward: str
    unit: float
    """File metres for one Blender unit."""

    def points(self, points: Floats) -> Floats:
        """Converts positions or offsets (n, 3)."""
        return self._permuted(points, [self.unit] * 3)

    def directions(self, directions: Floats) -> Floats:
        """Converts normals or other unit vectors (n, 3)."""
        return self._permuted(directions, (1, 1, 1))

    def tangents(self, tangents: Floats) -> Floats:
        """Converts tangents (n, 4). The last number is the bitangent's sign, which flips."""
        return self._permuted(tangents, (1, 1, 1, -1))

    def matrices(
        self, transposed: Matrices, looks: Mask | bool = False, parent_looks: Mask | bool = False
    ) -> Matrices:
        """Converts Blender's matrices (..., n, 4, 4), given transposed as Blender stores them.

        `looks` marks cameras and lights, which look along +Z. For local matrices, `parent_looks`
        says the same of each parent.
        """
        if not (np.any(looks) or np.any(parent_looks)):
            signs = np.array(_SIGNS[self.forward], np.float32)
            result: Matrices = transposed.reshape(-1, 16).take(_ELEMENTS, axis=1)
            result = result.reshape(transposed.shape)
            result *= signs[:, None] * signs
        else:
            own, parent = (
                _BASES[self.forward].take(mask, axis=0) for mask in (looks, parent_looks)
            )
            result = own.swapaxes(-1, -2) @ transposed @ parent
        if self.unit != 1:
            result[..., 3, :3] *= self.unit
        result += 0.0  # Clears negative zeros.
        return result

    @staticmethod
    def scales(scales: Sequence[float], looks: bool) -> list[float]:
        """Puts three scale factors in the order of a node's own axes."""
        return list(scales) if looks else [scales[axis] for axis in _AXES[:3]]

    def _permuted(self, vectors: Floats, factors: Sequence[float]) -> Floats:
        result, signs = np.empty_like(vectors), _SIGNS[self.forward]
        for axis, factor in enumerate(factors):
            np.multiply(vectors[:, _AXES[axis]], signs[axis] * factor, out=result[:, axis])
        return result


def flip_v(uvs: Floats) -> Floats:
    """Converts UVs (n, 2) from Blender's origin at the bottom row to one at the top row."""
    result = uvs.copy()
    np.subtract(1, uvs[:, 1], out=result[:, 1])
    return result


def clockwise(triangles: Ints) -> Ints:
    """Returns a view of Blender's triangles (n, 3) that is clockwise once they are mirrored."""
    return triangles[:, ::-1]
