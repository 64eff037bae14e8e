"""What a mesh of the file must satisfy in itself: tangents, weights and stated errors."""

from collections.abc import Iterator

import numpy as np

from ...paw.enums import Semantic
from ...paw.read.meshes import Mesh, Stream
from ..comparison import Comparison
from ..findings import Fault
from ..reference.space import ROUNDING

_TOLERANCE = 1e-3
_MOST_TRIANGLES = 20_000
"""The sample from which the way that most tangents point is judged."""


def check_streams(stored: Comparison) -> None:
    for mesh in stored.file.meshes:
        for fault in _faults(mesh, stored.options.compact):
            stored.report(mesh.name, fault)


def _faults(mesh: Mesh, compact: bool) -> Iterator[Fault]:
    for stream in mesh.streams:
        if stream.error and not compact:
            yield Fault(f"its {stream.semantic.name} stream is quantised", stream.error, "")
        if stream.semantic == Semantic.TANGENT:
            yield from _tangent_faults(mesh, stream)
    if (normals := mesh.normals) is not None:
        gap = float(np.abs(np.sqrt(np.einsum("ij,ij->i", normals, normals)) - 1).max(initial=0))
        if not gap <= _TOLERANCE:
            yield Fault("the length of its normals is off", gap, "")
    positions, (low, high) = mesh.positions, mesh.bounds
    outside = float(np.maximum(low - positions, positions - high).max(initial=0))
    if outside > mesh.streams[0].error + ROUNDING * np.abs(mesh.bounds).max():
        yield Fault("it reaches out of its bounds", outside)
    weights = mesh.weights
    if weights is not None and (gap := float(np.abs(weights.sum(axis=1) - 1).max())) > ROUNDING:
        yield Fault("the sum of a vertex's weights is off", gap, "")


def _tangent_faults(mesh: Mesh, stream: Stream) -> Iterator[Fault]:
    """Tangents have unit length, are square to the normal, and point as U rises and V falls."""
    tangents, normals, uv_stream = (
        stream.values,
        mesh.normals,
        mesh.stream(Semantic.UV, stream.name),
    )
    if normals is None:
        return
    along = tangents[:, :3]
    lengths, slants = np.linalg.norm(along, axis=1), (along * normals).sum(axis=1)
    gap = float(np.abs([lengths - 1, slants, np.abs(tangents[:, 3]) - 1]).max())
    if not gap <= _TOLERANCE + 2 * stream.error:
        yield Fault("its tangents are not unit vectors square to its normals", gap, "")
    if uv_stream is None:
        return
    triangles, uvs = mesh.triangles(), uv_stream.values
    corners = triangles[:: len(triangles) // _MOST_TRIANGLES + 1].T
    (a, b, c), (p, q, r) = mesh.positions[corners], uvs[corners]
    (du1, dv1), (du2, dv2) = (q - p).T[:, :, None], (r - p).T[:, :, None]
    # A triangle whose UV area is no more than rounding has no direction.
    uv_error = uv_stream.error + ROUNDING * np.abs(uvs).max()
    area, sides = du1 * dv2 - du2 * dv1, np.abs([du1, dv1, du2, dv2]).sum(axis=0)
    sign = np.sign(area) * (np.abs(area) > uv_error * sides)
    u_rising = ((b - a) * dv2 - (c - a) * dv1) * sign
    v_rising = ((c - a) * du1 - (b - a) * du2) * sign
    across = np.cross(normals, along) * tangents[:, 3:]
    outward = np.sign((np.cross(b - a, c - a) * normals[corners[0]]).sum(axis=1))
    for name, stored, wanted in (
        ("tangents", along, u_rising),
        ("bitangents", across, -v_rising * outward[:, None]),
    ):
        # Where triangles are slivers or folded, a shared tangent cannot suit them all.
        agreement = (stored[corners[0]] * wanted).sum(axis=1)
        if (wrong := np.count_nonzero(agreement < 0)) > len(agreement) / 2:
            detail = f"{wrong:,} of {len(agreement):,} triangles"
            yield Fault(f"its {name} point against its UVs", detail=detail)
