"""Blends and adds arrays (n, 4) of quaternions, which are x, y, z, w."""

import numpy as np

from ...arrays import Floats, normalized

_IDENTITY = np.array([0.0, 0, 0, 1])
_CONJUGATE = np.array([-1.0, -1, -1, 1])


def mixed(start: Floats, end: Floats, shares: Floats) -> Floats:
    """Returns the rotations that lie `shares` (n, 1) along the shorter way from start to end."""
    signs = np.where((start * end).sum(axis=1, keepdims=True) < 0, -1, 1)
    return normalized(start * (1 - shares) + end * signs * shares)


def added(base: Floats, end: Floats, start: Floats, shares: Floats) -> Floats:
    """Turns `base`, in its own space, by `shares` (n, 1) of the turn from start to end."""
    turn = mixed(_IDENTITY, _product(start * _CONJUGATE, end), shares)
    return normalized(_product(base, turn))


def _product(second: Floats, first: Floats) -> Floats:
    result: Floats = second * first[:, 3:] + first * second[:, 3:]
    result[:, :3] += np.cross(second[:, :3], first[:, :3])
    result[:, 3] -= (second * first).sum(axis=1)
    return result
