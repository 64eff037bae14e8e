"""Turns Blender's rotation channels into quaternions (4, ...), as x, y, z, w."""

import numpy as np

from ....arrays import Floats


def from_channels(mode: str, channels: Floats) -> Floats:
    """Returns the quaternions of channels (4, ...) in one of Blender's rotation modes.

    A keyed quaternion keeps its length, unless that is far from 1: as it stands it is a cubic
    between keys, and normalised it is not.
    """
    if mode == "QUATERNION":
        lengths = np.sqrt((channels * channels).sum(axis=0))
        result = channels[[1, 2, 3, 0]] * (lengths.clip(0.5, 2) / lengths.clip(min=1e-30))
        result[0, lengths == 0] = 1  # As Blender does.
        return result
    if mode == "AXIS_ANGLE":
        lengths = np.linalg.norm(channels[1:], axis=0)
        half = channels[0] / 2 * (lengths > 0)
        return np.array([*(channels[1:] * np.sin(half) / lengths.clip(min=1e-30)), np.cos(half)])
    cosines, sines = np.cos(channels / 2), np.sin(channels / 2)
    i, j, k = map("XYZ".index, mode)
    (ci, cj, ck), (si, sj, sk) = cosines[[i, j, k]], sines[[i, j, k]]
    parity = 1 if (j - i) % 3 == 1 else -1
    result = np.empty((4, *channels.shape[1:]), channels.dtype)
    result[i] = si * cj * ck - parity * ci * sj * sk
    result[j] = ci * sj * ck + parity * si * cj * sk
    result[k] = ci * cj * sk - parity * si * sj * ck
    result[3] = ci * cj * ck + parity * si * sj * sk
    return result


def followed_by(second: Floats) -> Floats:
    """Returns matrices (n, 4, 4) that turn a quaternion, as a row, further by `second` (n, 4)."""
    x, y, z, w = second.T
    elements = np.array([[w, z, -y, -x], [-z, w, x, -y], [y, -x, w, -z], [x, y, z, w]])
    return elements.transpose(2, 0, 1)
