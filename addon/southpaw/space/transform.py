"""Arithmetic on arrays of affine row-vector matrices. Quaternions are x, y, z, w."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Mask, Matrices

_SHEAR = 1e-5
"""Differences below this share of a matrix's largest scale are float32 rounding."""

_FEW_ELEMENTS = 2000
_IDENTITY = np.identity(4)
_LEVI_CIVITA = np.cross(_IDENTITY[:3, None, :3], _IDENTITY[:3, :3])


def _quadratic_forms() -> Floats:
    """Returns the table (9, 16) that takes a quaternion's products to a rotation matrix."""
    forms = np.zeros((3, 3, 4, 4))
    for i, j, k in ((0, 1, 2), (1, 2, 0), (2, 0, 1)):
        forms[i, i] = np.diag([1 if axis in (i, 3) else -1 for axis in range(4)])
        forms[i, j, [i, j, k, 3], [j, i, 3, k]] = 1, 1, 1, 1
        forms[j, i, [i, j, k, 3], [j, i, 3, k]] = 1, 1, -1, -1
    return forms.reshape(9, 16)


_ROTATION_FORMS = _quadratic_forms()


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
    linear = matrices[..., :3, :3]
    if linear.size < _FEW_ELEMENTS:  # One call is quicker than twenty, but far slower per matrix.
        x, y, z = linear[..., 0, :], linear[..., 1, :], linear[..., 2, :]
        return np.einsum("ijk,...i,...j,...k", _LEVI_CIVITA, x, y, z)
    (a, b, c), (d, e, f), (g, h, i) = np.moveaxis(linear, (-2, -1), (0, 1)).astype(float, "C")
    return a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g)


def is_flat(matrices: Matrices) -> Mask:
    """Marks the matrices (..., 4, 4) that collapse an axis, and so have no useful inverse."""
    lengths = row_lengths(matrices)
    flat: Mask = np.abs(determinants(matrices)) <= 1e-6 * lengths.prod(axis=-1)
    return flat | (lengths.min(axis=-1) <= 1e-7 * lengths.max(axis=-1))


def inverses(matrices: Matrices) -> Matrices:
    """Inverts matrices (n, 4, 4), in float64. A collapsed axis stays collapsed."""
    linear, flat = matrices[:, :3, :3].astype(float), is_flat(matrices)
    result = np.zeros(matrices.shape)
    if flat.any():
        result[flat, :3, :3] = np.linalg.pinv(linear[flat], 1e-6)
        result[~flat, :3, :3] = np.linalg.inv(linear[~flat])
    else:
        result[:, :3, :3] = np.linalg.inv(linear)
    result[:, 3:, :3] = -matrices[:, 3:, :3] @ result[:, :3, :3]
    result[:, 3, 3] = 1
    return result


def compose(translation: Floats, rotation: Floats, scale: Floats) -> Matrices:
    """Makes matrices (..., 4, 4) from parts (..., 3), (..., 4) and (..., 3)."""
    result = np.zeros((*rotation.shape[:-1], 4, 4), rotation.dtype)
    result[..., :3, :3] = _scaled_rotations(rotation, scale)
    result[..., 3, :3] = translation
    result[..., 3, 3] = 1
    return result


def decompose(matrices: Matrices, signs: Floats | None = None) -> Parts:
    """Splits matrices (n, 4, 4) into parts, which are finite even at zero scale.

    `signs` (n, 3) proposes which axes have a negative scale. Where that does not fit the
    determinant, X changes sign.
    """
    linear = matrices[:, :3, :3].astype(float)
    lengths = row_lengths(linear)
    scale = lengths.copy() if signs is None else lengths * signs
    has_volume = lengths.all()
    axes = linear / (scale if has_volume else np.where(scale == 0, 1, scale))[..., None]
    if (mirrored := determinants(axes) < 0).any():
        scale[mirrored, 0] *= -1
        axes[mirrored, 0] *= -1
    if not has_volume:
        flat = ~scale.all(axis=1) & scale.any(axis=1)
        left, _, right = np.linalg.svd(axes[flat])
        left[:, :, 2] *= np.sign(determinants(left @ right))[:, None]
        axes[flat] = left @ right
    translation, rotation = matrices[:, 3, :3].astype(float), _quaternions(axes)
    error = np.abs(_scaled_rotations(rotation, scale) - linear).max(axis=(1, 2))
    return Parts(translation, rotation, scale, error > _SHEAR * lengths.max(axis=1))


def _scaled_rotations(rotation: Floats, scale: Floats) -> Floats:
    """Returns the 3 by 3 matrices that scale and then rotate."""
    products = rotation[..., :, None] * rotation[..., None, :]
    rotations = (products.reshape(-1, 16) @ _ROTATION_FORMS.T).reshape(*rotation.shape[:-1], 3, 3)
    return rotations * scale[..., None]


def _quaternions(rotations: Floats) -> Floats:
    """Each row of `products` is the quaternion times one of its parts; the largest is safest."""
    products = (rotations.reshape(-1, 9) @ _ROTATION_FORMS).reshape(-1, 4, 4) + _IDENTITY
    result: Floats = products[np.arange(len(products)), products.diagonal(0, 1, 2).argmax(axis=1)]
    lengths = np.sqrt(np.einsum("ij,ij->i", result, result))
    return result / np.copysign(lengths, result[:, 3])[:, None] + 0.0


def row_lengths(matrices: Matrices) -> Floats:
    """Returns how far matrices stretch their three axes (..., 3), in float64."""
    linear = matrices[..., :3, :3]
    return np.sqrt(np.einsum("...ij,...ij->...i", linear, linear, dtype=float))


def moved_boxes(boxes: Floats, matrices: Matrices) -> Floats:
    """Returns the boxes (n, 2, 3), as least and greatest corner, that hold the moved boxes."""
    centre, half = (boxes[:, 1:] + boxes[:, :1]) / 2, (boxes[:, 1:] - boxes[:, :1]) / 2
    centre = centre @ matrices[:, :3, :3] + matrices[:, 3:, :3]
    half = half @ np.abs(matrices[:, :3, :3])
    return np.concatenate([centre - half, centre + half], axis=1)
