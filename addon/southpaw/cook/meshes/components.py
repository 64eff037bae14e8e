"""Reduces the recorded samples of a mesh to a few morph targets and their weights.

The targets are the principal components of the samples (Alexa and Müller, "Representing Animations
by Principal Components", 2000). Each vertex is in only as many of them as it needs.
"""

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Ints
from ...snapshot.deformation import Deformation
from ...snapshot.meshes import Deltas, ShapeKey
from ...threads import chunks

MAX_MORPHS = 64

_SHARE_FOR_MORPHS = 0.7
"""The morphs may use this share of the tolerance. The rest is for the time between samples."""
_SHARE_FOR_SIMULATIONS = 0.95
"""A simulation is held to whole frames only."""
_SHARE_OF_MOTION = 0.01
"""A motion that is small beside its mesh is still kept to this share of its own size."""
_NORMAL_ERROR = 0.1
"""Morphs are added while a sample's normals are off by more radians than this, on average."""
_STILL_NORMAL_ERROR = 0.005
"""This takes its place if only the normals move."""
_SHARE_DROPPED = 0.3
"""A normal leaves out the last morphs if they turn it by less than this share of that error."""
_MOST_SAMPLES = 512
"""The components come from an even choice of so many samples, and are checked on all."""
_COLUMNS = 3 << 10
"""So many numbers of each sample are worked on together, which keeps them in the cache."""


@dataclass(frozen=True)
class Morphs:
    keys: list[ShapeKey]
    weights: Floats
    """(samples, morphs). The greatest weight of each morph is 1."""
    error: float
    """The farthest that a vertex is from a sample."""


def reduce_to_morphs(deformation: Deformation) -> Morphs:
    samples, tolerance = deformation.samples, deformation.tolerance
    offsets = np.array([sample.positions.ravel() for sample in samples], np.float32)
    motion = _SHARE_OF_MOTION * float(max(offsets.max(), -offsets.min()))
    between_frames = any((clip.middles >= 0).any() for clip in deformation.clips)
    share = _SHARE_FOR_MORPHS if between_frames else _SHARE_FOR_SIMULATIONS
    allowed = float(min(share * tolerance.distance, max(motion, tolerance.noticeable)))
    weights = _position_weights(offsets, allowed)
    deltas, counts, error = _position_deltas(offsets, weights, allowed)
    del offsets

    turns = np.array([sample.normals.ravel() for sample in samples], np.float32)
    turn = _NORMAL_ERROR if counts.any() else _STILL_NORMAL_ERROR
    weights = _with_weights_for_normals(weights[:, : counts.max()], turns, turn)
    normal_deltas = np.linalg.pinv(weights) @ turns
    dropped = _dropped_squares(weights, normal_deltas)
    normal_counts = (dropped > (_SHARE_DROPPED * turn) ** 2).sum(axis=0)
    keys = [
        ShapeKey(
            f"Deformation.{number:03} of {deformation.name}",
            _sparse(deltas, counts, number, np.arange(len(counts))),
            _sparse(normal_deltas, normal_counts, number, deformation.normal_rows),
            (min(float(column.min()), 0), 1),
        )
        for number, column in enumerate(weights.T)
    ]
    return Morphs(keys, weights, error)


def _position_weights(offsets: Floats, allowed: float) -> Floats:
    """Components lower the average error. If all are too few, the worst vertices count for more."""
    weights = _principal_weights(offsets)
    if weights.shape[1] < MAX_MORPHS:
        return weights
    inverse, errors = np.linalg.pinv(weights), []
    for part in chunks(offsets.shape[1], _COLUMNS):
        columns = offsets[:, part]
        errors.append(_squares(columns - weights @ (inverse @ columns)).max(axis=0))
    squares = np.concatenate(errors)
    if squares.max() <= allowed**2:
        return weights
    return _principal_weights(offsets * np.maximum(10 * squares / squares.max(), 1).repeat(3))


def _principal_weights(values: Floats) -> Floats:
    """Returns the weight (samples, components) of each principal component, the largest first."""
    chosen = values[:: -(-len(values) // _MOST_SAMPLES)]
    products = np.zeros((len(chosen), len(chosen)))
    for part in chunks(values.shape[1], _COLUMNS):
        columns = chosen[:, part].astype(float)  # Float32 would lose the small components.
        products += columns @ columns.T
    energies, vectors = np.linalg.eigh(products)
    count = min(int((energies > energies[-1] * 1e-11).sum()), MAX_MORPHS)
    vectors = vectors[:, ::-1][:, :count]
    if len(chosen) < len(values):
        parts = chunks(values.shape[1], _COLUMNS)
        terms = (values[:, part] @ (chosen[:, part].T @ vectors) for part in parts)
        vectors, _ = np.linalg.qr(sum(terms, np.zeros((len(values), count))))
    vectors[np.abs(vectors) < 1e-9] = 0
    return (vectors / vectors[np.abs(vectors).argmax(axis=0), range(count)]).astype(np.float32)


def _position_deltas(
    offsets: Floats, weights: Floats, allowed: float
) -> tuple[Floats, Ints, float]:
    """Returns the deltas (morphs, 3 * vertices), the morphs that each vertex needs, and the error.

    A vertex's average error is cheap to know for any number of morphs, but its greatest is not. So
    the average is lowered for those vertices whose greatest is still too large.
    """
    deltas = np.linalg.pinv(weights) @ offsets
    counts, errors = np.full(offsets.shape[1] // 3, -1), [0.0]
    for part in chunks(len(counts), _COLUMNS // 3):
        vertices, average = np.arange(part.start, part.stop), allowed / 2.5
        columns: slice | Ints = slice(3 * part.start, 3 * part.stop)
        while len(vertices):
            own = deltas[:, columns]
            needed = (_dropped_squares(weights, own) > average**2).sum(axis=0)
            counts[vertices] = needed = np.maximum(needed, counts[vertices] + 1)
            kept = own * (np.arange(len(own))[:, None] < needed.repeat(3))
            squares = _squares(offsets[:, columns] - weights @ kept).max(axis=0)
            done = (squares <= allowed**2) | (needed >= len(own))
            errors.append(float(np.sqrt(squares[done].max(initial=0))))
            vertices, average = vertices[~done], average * 0.7
            columns = (3 * vertices[:, None] + np.arange(3)).ravel()
    return deltas, counts, max(errors)


def _squares(vectors: Floats) -> Floats:
    """Returns the squared lengths (rows, n) of vectors that lie end to end, as (rows, 3 * n)."""
    squares = np.square(vectors)
    return squares[:, 0::3] + squares[:, 1::3] + squares[:, 2::3]


def _dropped_squares(weights: Floats, deltas: Floats) -> Floats:
    """Row k has each vertex's mean squared error if it leaves out morph k and all after it."""
    squares = _squares(deltas) * np.square(weights).mean(axis=0)[:, None]
    return squares[::-1].cumsum(axis=0)[::-1]


def _with_weights_for_normals(weights: Floats, turns: Floats, error: float) -> Floats:
    """Adds components if those of the positions leave the normals too far off."""
    if weights.shape[1] == MAX_MORPHS:
        return weights
    left = turns - weights @ (np.linalg.pinv(weights) @ turns)
    squares = np.einsum("ij,ij->i", left, left)
    allowed = error**2 * np.count_nonzero(turns.any(axis=0).reshape(-1, 3).any(axis=1))
    if squares.max() <= allowed:
        return weights
    more = _principal_weights(left)[:, : MAX_MORPHS - weights.shape[1]]
    sizes = np.square(np.linalg.pinv(more) @ left).sum(axis=1)
    remaining = (squares[:, None] - (np.square(more) * sizes).cumsum(axis=1)).max(axis=0)
    return np.hstack([weights, more[:, : np.count_nonzero(remaining > allowed) + 1]])


def _sparse(deltas: Floats, counts: Ints, morph: int, sources: Ints) -> Deltas:
    """Returns one morph's deltas for the rows that need it. `sources` has where each row's lie."""
    rows = np.flatnonzero((counts > morph).take(sources))
    return Deltas(rows, deltas[morph : morph + 1].reshape(-1, 3).take(sources.take(rows), axis=0))
