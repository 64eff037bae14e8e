"""Reduces the recorded frames of a mesh to a few morph targets, with tracks for their weights.

The targets are the principal components of the frames (Alexa and Müller, "Representing Animations
by Principal Components", 2000), and there are as few as keep every vertex within the tolerance.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Floats, Ints, longest
from ...paw import model
from ...paw.enums import Interpolation, Motion
from ...report import Code, Warnings
from ...snapshot.deformation import Deformation, DeformedClip
from ...snapshot.meshes import Deltas, ShapeKey
from ...snapshot.scene import Snapshot
from ...threads import chunks

MAX_MORPHS = 64

_SHARE_FOR_MORPHS = 0.7
"""The morphs may use this share of the tolerance. The rest is for the time between samples."""
_SHARE_OF_MOTION = 0.01
"""A motion that is small beside its mesh is still kept to this share of its own size."""
_NORMAL_TOLERANCE = 0.1
"""Morphs are added while a sample's normals are off by more radians than this, on average."""
_MOST_SAMPLES = 512
"""The components come from an even choice of so many samples, and are checked on all."""


@dataclass(frozen=True)
class _Morphs:
    keys: list[ShapeKey]
    weights: Floats
    """(samples, morphs)."""
    error: float


def with_deformation_morphs(
    snapshot: Snapshot, warnings: Warnings
) -> tuple[Snapshot, dict[int, list[model.Track]]]:
    """Returns the snapshot with morphs after the shape keys, and their tracks for each clip."""
    if not snapshot.deformations:
        return snapshot, {}
    meshes, nodes = list(snapshot.meshes), list(snapshot.nodes)
    tracks: dict[int, list[model.Track]] = defaultdict(list)
    users = Counter(node.mesh for node in nodes)
    users.update(scatter.mesh for scatter in snapshot.scatters)
    for deformation in snapshot.deformations:
        morphs = _reduce(deformation)
        _warn_of_error(warnings, deformation, morphs)
        own_users, numbers = Counter(nodes[node].mesh for node in deformation.nodes), {}
        for number in (number for number in own_users if number is not None):
            mesh = replace(meshes[number], shape_keys=(*meshes[number].shape_keys, *morphs.keys))
            users[number] -= own_users[number]
            numbers[number] = len(meshes) if users[number] else number
            meshes[numbers[number] : numbers[number] + 1] = [mesh]
        for index in deformation.nodes:
            node, first = nodes[index], len(nodes[index].weights)
            assert node.mesh is not None
            weights = (*node.weights, *morphs.weights[0].tolist())
            nodes[index] = replace(node, mesh=numbers[node.mesh], weights=weights)
            for clip in deformation.clips:
                tracks[clip.clip] += _tracks(clip, morphs.weights, index, first)
    return replace(snapshot, meshes=meshes, nodes=nodes), tracks


def _reduce(deformation: Deformation) -> _Morphs:
    samples, tolerance = deformation.samples, deformation.tolerance
    vertices, offsets = _changing(
        [sample.positions for sample in samples], tolerance.noticeable / 20
    )
    motion = max(_SHARE_OF_MOTION * longest(offsets), tolerance.noticeable)
    allowed = min(_SHARE_FOR_MORPHS * tolerance.distance, motion)
    weights = _principal_weights(offsets)
    deltas = np.linalg.pinv(weights) @ offsets

    def error_with(count: int) -> float:
        return longest(offsets - weights[:, :count] @ deltas[:count])

    count = bisect_left(
        range(weights.shape[1]), True, key=lambda count: error_with(count) <= allowed
    )
    rows, turns = _changing([sample.normals for sample in samples], 1e-4)
    weights = _with_weights_for_normals(weights[:, :count], turns)
    inverse = np.linalg.pinv(weights)
    deltas, normal_deltas = inverse @ offsets, inverse @ turns
    keys = [
        ShapeKey(
            f"Deformation.{number:03} of {deformation.name}",
            Deltas(vertices, deltas[number].reshape(-1, 3)),
            Deltas(rows, normal_deltas[number].reshape(-1, 3)),
            (min(float(column.min()), 0), 1),
        )
        for number, column in enumerate(weights.T)
    ]
    return _Morphs(keys, weights, error_with(len(keys)))


def _changing(samples: list[Floats], least: float) -> tuple[Ints, Floats]:
    """Returns the rows that any sample changes, and their values as (samples, 3 * rows)."""
    values = np.array(samples, np.float32)
    rows = np.flatnonzero(np.maximum(values.max(axis=0), -values.min(axis=0)).max(axis=1) > least)
    chosen = values if len(rows) == values.shape[1] else values.take(rows, axis=1)
    return rows, chosen.reshape(len(samples), -1)


def _principal_weights(values: Floats) -> Floats:
    """Returns the weight (samples, components) of each principal component, the largest first.

    Each component is scaled so that its greatest weight is 1.
    """
    chosen = values[:: -(-len(values) // _MOST_SAMPLES)]
    products = np.zeros((len(chosen), len(chosen)))
    for part in chunks(values.shape[1], 4096):  # Float32 would lose the small components.
        columns = chosen[:, part].astype(float)
        products += columns @ columns.T
    energies, vectors = np.linalg.eigh(products)
    count = min(int((energies > energies[-1] * 1e-11).sum()), MAX_MORPHS)
    vectors = vectors[:, ::-1][:, :count]
    if len(chosen) < len(values):
        parts = chunks(values.shape[1], 4096)
        terms = (values[:, part] @ (chosen[:, part].T @ vectors) for part in parts)
        vectors = sum(terms, np.zeros((len(values), count)))
    vectors[~values.any(axis=1)] = 0
    return (vectors / vectors[np.abs(vectors).argmax(axis=0), range(count)]).astype(np.float32)


def _with_weights_for_normals(weights: Floats, turns: Floats) -> Floats:
    """Adds components if those of the positions leave the normals too far off."""
    left = turns - weights @ (np.linalg.pinv(weights) @ turns)
    squares = np.einsum("ij,ij->i", left, left)
    allowed = _NORMAL_TOLERANCE**2 * turns.shape[1] / 3
    if squares.max() <= allowed:
        return weights
    more = _principal_weights(left)[:, : MAX_MORPHS - weights.shape[1]]
    sizes = np.square(np.linalg.pinv(more) @ left).sum(axis=1)
    remaining = (squares[:, None] - (np.square(more) * sizes).cumsum(axis=1)).max(axis=0)
    return np.hstack([weights, more[:, : np.count_nonzero(remaining > allowed) + 1]])


def _warn_of_error(warnings: Warnings, deformation: Deformation, morphs: _Morphs) -> None:
    tolerance, error = deformation.tolerance, max(morphs.error, deformation.missed)
    if error > tolerance.distance:
        lack = f"{len(morphs.keys)} morphs" if error == morphs.error else "its samples"
        text = (
            f"its deformation is up to {tolerance.text(error)} from Blender's, since {lack} cannot "
            "hold it all. Shorten the clip, or make the motion smoother."
        )
        warnings.add(Code.APPROXIMATE_MORPH, deformation.name, text)


def _tracks(clip: DeformedClip, weights: Floats, node: int, first: int) -> Iterator[model.Track]:
    """Yields a track for each morph, whose spans are parabolas through their middle samples."""
    keys = weights[clip.keys]
    starts, ends = keys[:-1], keys[1:]
    # Without a sample, the middle lies on the cubic through the four nearest keys.
    bends = np.pad(np.diff(keys, 2, axis=0), ((1, 1), (0, 0)))[: len(keys)]
    guessed = (starts + ends) / 2 - (bends[:-1] + bends[1:]) / 16
    middles = np.where(clip.middles[:, None] < 0, guessed, weights[clip.middles])
    bulges = (middles - (starts + ends) / 2) * 4 / 3
    points = [starts, (2 * starts + ends) / 3 + bulges, (starts + 2 * ends) / 3 + bulges]
    curves = np.vstack([np.stack(points, axis=1).reshape(-1, keys.shape[1]), keys[-1:]])
    times = clip.times.astype(np.float32)
    for morph in range(keys.shape[1]):
        values, kind = curves[:, morph : morph + 1], Interpolation.CUBIC
        if np.ptp(values) < 1e-6:
            values, kind = values[:1], Interpolation.STEP
        elif np.abs(bulges[:, morph]).max() < 1e-5:
            values, kind = values[::3], Interpolation.LINEAR
        own_times = times[: len(values)]
        yield model.Track(node, Motion.WEIGHT, own_times, values, None, kind, first + morph)
