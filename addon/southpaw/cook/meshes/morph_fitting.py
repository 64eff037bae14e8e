"""Reduces the recorded samples of a mesh to a few morph targets and their weights.

Each curve that `components` finds becomes a morph's weight, and the terms become its deltas.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Ints
from ...snapshot.deformation import MAX_MORPHS, Deformation
from ...snapshot.meshes import CornerMesh, Deltas, ShapeKey
from ...threads import in_chunks
from .blas import without_blas_threads
from .components import mixed_for_sparsity, moving_sample, principal_curves, sparse_terms, squares

_SHARE_FOR_MORPHS = 0.7
"""The morphs may use this share of the tolerance. The rest is for the time between samples."""
_SHARE_FOR_SIMULATIONS = 0.98
"""A simulation is held to whole frames only."""
_SHARE_OF_MOTION = 0.01
"""A motion that is small beside its mesh is still kept to this share of its own size."""
_NORMAL_ERROR = 0.1
"""Morphs are added while a sample's normals are off by more radians than this, on average."""
_STILL_NORMAL_ERROR = 0.005
"""This takes its place if only the normals move."""
_MEASURED_NORMALS = 2048


@dataclass(frozen=True)
class Morphs:
    keys: list[ShapeKey]
    weights: Floats
    """(samples, morphs). The greatest weight of each morph is 1."""
    error: float
    """The farthest that a vertex is from a sample."""


@without_blas_threads()
def reduce_to_morphs(deformation: Deformation, mesh: CornerMesh) -> Morphs:
    curves, offsets, error = _fit_positions(deformation)
    moved = offsets.any(axis=0).T
    used = np.flatnonzero(moved.any(axis=1))

    paths = _paths([sample.normals for sample in deformation.samples])
    allowed = _NORMAL_ERROR if len(used) else _STILL_NORMAL_ERROR
    curves = _with_curves_for_normals(curves[:, used], paths, allowed)
    turns = paths @ curves
    # A normal can leave out all terms whose size is below 1, and still be within what is allowed.
    sizes = np.sqrt(squares(turns).T * (MAX_MORPHS / len(curves))) / allowed
    vertices = mesh.corner_vertices if mesh.normals.on_corners else np.arange(len(mesh.positions))

    curves[np.abs(curves) < 1e-8] = 0
    peaks = curves[np.abs(curves).argmax(axis=0), range(curves.shape[1])]
    keys, weights = [], curves / peaks
    for number, peak in enumerate(peaks):
        positions, least = Deltas.none(), np.ones(1, np.float32)
        if number < len(used):
            rows = np.flatnonzero(moved[used[number]])
            positions = _deltas(offsets[:, :, used[number]] * peak, rows, rows)
            # A vertex that the morph moves has room for a normal's delta anyway.
            least = np.where(moved[used[number]], np.float32(0.1), np.float32(1)).take(vertices)
        rows = np.flatnonzero(sizes[number].take(deformation.normal_rows) > least)
        normals = _deltas(turns[:, :, number] * peak, rows, deformation.normal_rows.take(rows))
        name, lowest = f"Deformation.{number:03} of {deformation.name}", weights[:, number].min()
        keys.append(ShapeKey(name, positions, normals, (min(float(lowest), 0), 1)))
    return Morphs(keys, weights, error)


def _fit_positions(deformation: Deformation) -> tuple[Floats, Floats, float]:
    """Returns the curves, the terms of the vertices, and the greatest error."""
    paths = _paths([sample.positions for sample in deformation.samples])
    tolerance = deformation.tolerance
    motion = _SHARE_OF_MOTION * float(max(paths.max(), -paths.min()))
    between_frames = any((clip.middles >= 0).any() for clip in deformation.clips)
    share = _SHARE_FOR_MORPHS if between_frames else _SHARE_FOR_SIMULATIONS
    allowed = float(min(share * tolerance.distance, max(motion, tolerance.noticeable)))

    def fit(emphasized: Floats) -> tuple[Floats, Floats, Floats]:
        curves = mixed_for_sparsity(principal_curves(emphasized, MAX_MORPHS), paths, allowed)
        return curves, *sparse_terms(curves, paths, allowed)

    curves, terms, errors = fit(paths)
    if errors.max() > allowed:  # All morphs are too few, so the worst vertices count for more.
        emphasis = np.maximum(10 * (errors / errors.max()) ** 2, 1, dtype=np.float32)
        curves, terms, errors = fit(paths * emphasis[:, None])
    return curves, terms, float(errors.max())


def _paths(samples: Sequence[Floats]) -> Floats:
    """Returns (3, n, samples) from samples of (n, 3). Parts are quicker to transpose than all."""
    paths = np.empty((3, len(samples[0]), len(samples)), np.float32)

    def fill(part: slice) -> None:
        paths[:, part] = np.array([sample[part] for sample in samples]).T

    in_chunks(fill, len(samples[0]), 1024)
    return paths


def _with_curves_for_normals(curves: Floats, paths: Floats, error: float) -> Floats:
    """Adds curves if those of the positions leave the normals too far off."""
    left = moving_sample(paths, _MEASURED_NORMALS)
    left -= left @ curves @ curves.T
    totals, allowed = squares(left).sum(axis=0), error**2 * left.shape[1]
    if totals.max() <= allowed:
        return curves
    more = principal_curves(left, MAX_MORPHS - curves.shape[1])
    sizes = squares(left @ more).sum(axis=0)
    remaining = (totals[:, None] - (np.square(more) * sizes).cumsum(axis=1)).max(axis=0)
    return np.hstack([curves, more[:, : np.count_nonzero(remaining > allowed) + 1]])


def _deltas(terms: Floats, rows: Ints, sources: Ints) -> Deltas:
    """`sources` says which of the terms (3, n) each row gets."""
    return Deltas(rows, np.ascontiguousarray(terms.T).take(sources, axis=0))
