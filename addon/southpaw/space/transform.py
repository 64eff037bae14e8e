"""Arithmetic on arrays of affine row-vector matrices. Quaternions are x, y, z, w.

The work is done on planes (3, 3, ...), which hold each element of all matrices together. That is
several times faster than short last axes, and starts none of the threads of a matrix product.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Mask, Matrices

_SHEAR = 1e-5
"""Differences below this share of a matrix's largest scale are float32 rounding."""

_NEXT, _LAST = np.array([1, 2, 0]), np.array([2, 0, 1])
_DIAGONAL = np.arange(3), np.arange(3)


@dataclass(frozen=True)
class Parts:
    """Matrices as scale, then rotation, then translation."""

    translation: Floats
    rotation: Floats
    scale: Floats
    sheared: Mask
    """It marks the matrices that the three parts do not give back."""


def determinants(matrices: Matrices) -> Floats:
    """Returns the determinants of the 3 by 3 parts of matrices (..., 4, 4), in float64."""
    return _determinants(_planes(matrices))


def row_lengths(matrices: Matrices) -> Floats:
    """Returns how far matrices stretch their three axes (..., 3), in float64."""
    linear = matrices[..., :3, :3]
    return np.sqrt(np.einsum("...ij,...ij->...i", linear, linear, dtype=float))


def is_flat(matrices: Matrices) -> Mask:
    """Marks the matrices (..., 4, 4) that collapse an axis, and so have no useful inverse."""
    planes = _planes(matrices)
    return _is_flat(planes, _determinants(planes))


def inverses(matrices: Matrices) -> Matrices:
    """Inverts matrices (n, 4, 4), in float64. A collapsed axis stays collapsed."""
    planes, result = _planes(matrices), np.zeros(matrices.shape)
    cofactors = np.array([_cross(planes[row - 2], planes[row - 1]) for row in range(3)])
    volumes = (planes[0] * cofactors[0]).sum(axis=0)
    flat = _is_flat(planes, volumes)
    result[:, :3, :3] = (cofactors / np.where(flat, 1, volumes)).T
    if flat.any():
        result[flat, :3, :3] = np.linalg.pinv(matrices[flat, :3, :3].astype(float), 1e-6)
    result[:, 3:, :3] = -matrices[:, 3:, :3] @ result[:, :3, :3]
    result[:, 3, 3] = 1
    return result


def compose(translation: Floats, rotation: Floats, scale: Floats) -> Matrices:
    """Makes matrices (..., 4, 4) from parts (..., 3), (..., 4) and (..., 3)."""
    result = np.zeros((*rotation.shape[:-1], 4, 4), rotation.dtype)
    rotations = _rotations(rotation.T.astype(float, "C")).T.swapaxes(-1, -2)
    result[..., :3, :3] = rotations * scale[..., None]
    result[..., 3, :3] = translation
    result[..., 3, 3] = 1
    return result


def decompose(matrices: Matrices, signs: Floats | None = None) -> Parts:
    """Splits matrices (n, 4, 4) into parts, which are finite even at zero scale.

    `signs` (n, 3) proposes which axes have a negative scale. Where that does not fit the
    determinant, X changes sign.
    """
    planes = _planes(matrices)
    lengths = _lengths(planes)
    scale = lengths.copy() if signs is None else lengths * signs.T
    has_volume = lengths.all()
    axes = planes / (scale if has_volume else np.where(scale == 0, 1, scale))[:, None]
    if (mirrored := _determinants(axes) < 0).any():
        scale[0, mirrored] *= -1
        axes[0][:, mirrored] *= -1
    if not has_volume:
        flat = ~scale.all(axis=0) & scale.any(axis=0)
        left, _, right = np.linalg.svd(axes.transpose(2, 0, 1)[flat])
        left[:, :, 2] *= np.sign(determinants(left @ right))[:, None]
        axes.transpose(2, 0, 1)[flat] = left @ right
    rotation = _quaternions(axes)
    error = np.abs(_rotations(rotation) * scale[:, None] - planes).max(axis=(0, 1))
    sheared = error > _SHEAR * lengths.max(axis=0)
    return Parts(matrices[:, 3, :3].astype(float), rotation.T, scale.T, sheared)


def _planes(matrices: Matrices) -> Floats:
    return matrices[..., :3, :3].transpose(-2, -1, *range(matrices.ndim - 2)).astype(float, "C")


def _lengths(planes: Floats) -> Floats:
    return np.sqrt(np.einsum("ij...,ij...->i...", planes, planes))


def _cross(first: Floats, second: Floats) -> Floats:
    return first[_NEXT] * second[_LAST] - first[_LAST] * second[_NEXT]


def _determinants(planes: Floats) -> Floats:
    volumes: Floats = (planes[0] * _cross(planes[1], planes[2])).sum(axis=0)
    return volumes


def _is_flat(planes: Floats, volumes: Floats) -> Mask:
    lengths = _lengths(planes)
    flat: Mask = np.abs(volumes) <= 1e-6 * lengths.prod(axis=0)
    return flat | (lengths.min(axis=0) <= 1e-7 * lengths.max(axis=0))


def _rotations(quaternions: Floats) -> Floats:
    """Returns the planes of the rotations by quaternions (4, ...)."""
    vector, w = quaternions[:3], quaternions[3]
    planes, turn = 2 * vector[:, None] * vector, 2 * w * vector
    planes[_DIAGONAL] += w * w - (vector * vector).sum(axis=0)
    planes[_NEXT, _LAST] += turn
    planes[_LAST, _NEXT] -= turn
    return planes


def _quaternions(planes: Floats) -> Floats:
    """Each row of `products` is the quaternion times one of its parts; the largest is safest."""
    products, trace = np.empty((4, 4, planes.shape[2])), planes.trace()
    np.add(planes, planes.swapaxes(0, 1), out=products[:3, :3])
    products[_DIAGONAL] += 1 - trace
    products[3, :3] = products[:3, 3] = planes[_NEXT, _LAST] - planes[_LAST, _NEXT]
    products[3, 3] = 1 + trace
    largest = products.diagonal().argmax(axis=1)
    result: Floats = products.reshape(4, -1).take(largest * len(trace) + np.arange(len(trace)), 1)
    return result / np.copysign(np.sqrt((result * result).sum(axis=0)), result[3]) + 0.0


def moved_boxes(boxes: Floats, matrices: Matrices) -> Floats:
    """Returns the boxes (n, 2, 3), as least and greatest corner, that hold the moved boxes."""
    centre, half = (boxes[:, 1:] + boxes[:, :1]) / 2, (boxes[:, 1:] - boxes[:, :1]) / 2
    centre = centre @ matrices[:, :3, :3] + matrices[:, 3:, :3]
    half = half @ np.abs(matrices[:, :3, :3])
    return np.concatenate([centre - half, centre + half], axis=1)
