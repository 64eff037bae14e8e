"""Gives each deformed mesh its morph targets, and each clip the tracks of their weights."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...arrays import Floats
from ...paw import model
from ...paw.enums import Interpolation, Motion
from ...report import Code, Warnings
from ...snapshot.deformation import Deformation, DeformedClip
from ...snapshot.meshes import CornerMesh, MeshHandover
from ...snapshot.scene import Snapshot


def with_deformation_morphs(
    snapshot: Snapshot, warnings: Warnings
) -> tuple[Snapshot, dict[int, list[model.Track]]]:
    """Returns the snapshot with morphs after the shape keys, and their tracks for each clip."""
    if not snapshot.deformations:
        return snapshot, {}
    from .morph_fitting import reduce_to_morphs  # Most scenes need not wait for this import.

    meshes, nodes = list(snapshot.meshes), list(snapshot.nodes)
    tracks: dict[int, list[model.Track]] = defaultdict(list)
    users = Counter(node.mesh for node in nodes)
    users.update(scatter.mesh for scatter in snapshot.scatters)
    for group in _equal_deformations(snapshot):
        strictest = min(group, key=lambda member: member.tolerance.distance)
        shared = nodes[strictest.nodes[0]].mesh
        assert shared is not None
        morphs = reduce_to_morphs(strictest, _ready_for(strictest, meshes[shared]))
        for deformation in group:
            _warn_of_error(warnings, deformation, len(morphs.keys), morphs.error)
        if not morphs.keys:
            continue
        own_nodes = [node for deformation in group for node in deformation.nodes]
        own_users, numbers = Counter(nodes[node].mesh for node in own_nodes), {}
        for number in (number for number in own_users if number is not None):
            mesh = _ready_for(strictest, meshes[number])
            mesh = replace(mesh, shape_keys=(*mesh.shape_keys, *morphs.keys))
            users[number] -= own_users[number]
            numbers[number] = len(meshes) if users[number] else number
            meshes[numbers[number] : numbers[number] + 1] = [mesh]
        for deformation in group:
            for index in deformation.nodes:
                node, first = nodes[index], len(nodes[index].weights)
                assert node.mesh is not None
                weights = (*node.weights, *morphs.weights[0].tolist())
                nodes[index] = replace(node, mesh=numbers[node.mesh], weights=weights)
                for clip in deformation.clips:
                    tracks[clip.clip] += _tracks(clip, morphs.weights, index, first)
    return replace(snapshot, meshes=MeshHandover(meshes), nodes=nodes), tracks


def _ready_for(deformation: Deformation, mesh: CornerMesh) -> CornerMesh:
    """A mesh that is all smooth as stored can get creases in a clip."""
    has_its_normals = len(deformation.normal_rows) == len(mesh.normals.data)
    return mesh if has_its_normals else mesh.with_corner_normals()


def _equal_deformations(snapshot: Snapshot) -> list[list[Deformation]]:
    """Groups the objects that have the same samples of one mesh, which can then share morphs."""
    groups: dict[object, list[Deformation]] = defaultdict(list)
    meshes = [snapshot.nodes[deformation.nodes[0]].mesh for deformation in snapshot.deformations]
    counts = Counter(meshes)
    for mesh, deformation in zip(meshes, snapshot.deformations, strict=True):
        digest = hashlib.sha256()
        for sample in deformation.samples if counts[mesh] > 1 else ():
            digest.update(sample.positions.tobytes() + sample.normals.tobytes())
        groups[mesh, digest.digest()].append(deformation)
    return list(groups.values())


def _warn_of_error(
    warnings: Warnings, deformation: Deformation, count: int, fit_error: float
) -> None:
    tolerance, error = deformation.tolerance, max(fit_error, deformation.missed)
    if error > tolerance.distance:
        lack = f"{count} morphs" if error == fit_error else "its samples"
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
