"""Finds a few curves over time of which the path of every vertex is nearly a weighted sum.

The curves start as the principal components of the samples (Alexa and Müller, "Representing
Animations by Principal Components", 2000). They are then mixed, so that each path needs only some.

Paths are arrays of (3, vertices, samples). Curves are orthonormal, and are (samples, curves).
"""

import numpy as np

from ...arrays import Floats, Mask, spread_indices
from ...threads import chunks, in_parallel

_MOST_SAMPLES = 512
"""The components come from an even choice of so many samples."""
_CHUNK_NUMBERS = 1 << 18
"""So many numbers are worked on together, which keeps them in the processor's cache."""

_MIXING_STEPS = 60
_VERTICES_A_STEP = 256
_NEGLIGIBLE_SIZES = 3, 0.18
"""In the first and the last step, a term is negligible if it averages so many tolerances."""
_MOMENTUM = 0.9

_FIRST_GUESS = 0.6
"""A path starts with enough curves to be within this share of the tolerance on average."""
_AIM = 0.82
"""A path is pulled towards this share of the tolerance, so that it soon comes within the whole."""
_NEAR = 1.35
_PULLS = 4
"""A path within `_NEAR` tolerances is pulled so many times before it gets another curve."""


def principal_curves(paths: Floats, most: int) -> Floats:
    """Returns up to `most` principal components of the paths, the largest first."""
    rows = paths.reshape(-1, paths.shape[2])
    step, parts = -(-rows.shape[1] // _MOST_SAMPLES), _parts(len(rows), rows.shape[1])

    def products(part: slice) -> Floats:
        chosen = rows[part, ::step].astype(float)  # Float32 would lose the small components.
        return chosen.T @ chosen

    # Each part's products take memory until all are summed.
    groups = (in_parallel(products, parts[group]) for group in chunks(len(parts), 32))
    energies, curves = np.linalg.eigh(sum(map(sum, groups)))
    curves = curves[:, energies > energies[-1] * 1e-11][:, ::-1][:, :most]
    if step > 1:
        curves, _ = np.linalg.qr(
            sum(rows[part].T @ (rows[part, ::step] @ curves) for part in parts)
        )
    return curves.astype(np.float32)


def mixed_for_sparsity(curves: Floats, paths: Floats, tolerance: float) -> Floats:
    """Rotates the curves among themselves, so that more of the paths' terms become negligible.

    Each step shrinks the small terms of some paths, and then finds the rotation that comes nearest
    to what is left, which is the orthogonal Procrustes problem. A small mesh is worth few steps.
    """
    steps = min(paths.shape[1] // 100, _MIXING_STEPS)
    sizes = np.geomspace(*_NEGLIGIBLE_SIZES, steps) * tolerance * len(curves) ** 0.5
    if not steps:
        return curves
    terms = (moving_sample(paths, 4 * _VERTICES_A_STEP) @ curves).astype(float)
    count = int(np.sum(squares(terms).max(axis=0, initial=0) > sizes[-1] ** 2))
    rotation = before = np.identity(count)
    for step, size in enumerate(sizes if count > 1 else ()):
        chosen = terms[:, step % 4 :: 4, :count].reshape(-1, count)
        mixed = (chosen @ (rotation + _MOMENTUM * (rotation - before))).reshape(3, -1, count)
        mixed *= 1 - (size**2 / (squares(mixed) + size**2)) ** 2
        # The last term holds still the curves that none of these paths has.
        left, _, right = np.linalg.svd(chosen.T @ mixed.reshape(-1, count) + size**2 * rotation)
        before, rotation = rotation, left @ right
    return np.hstack([curves[:, :count] @ rotation, curves[:, count:]], dtype=np.float32)


def sparse_terms(curves: Floats, paths: Floats, tolerance: float) -> tuple[Floats, Floats]:
    """Returns how much (3, vertices, curves) of each curve is in each path, and each path's error.

    A path has as few terms other than zero as keep all of its samples within the tolerance.
    """
    terms = np.empty((*paths.shape[:2], curves.shape[1]), np.float32)
    errors = np.empty(paths.shape[1])

    def fit(part: slice) -> None:
        terms[:, part], errors[part] = _fit(curves, paths[:, part], tolerance)

    in_parallel(fit, _parts(paths.shape[1], 3 * len(curves)))
    return terms, errors


def _fit(curves: Floats, paths: Floats, tolerance: float) -> tuple[Floats, Floats]:
    """Starts from the least average error, and then pulls at the samples that are too far off."""
    all_terms = paths @ curves
    used = _largest(squares(all_terms), len(curves) * (_FIRST_GUESS * tolerance) ** 2)
    terms, waiting = all_terms * used, np.arange(len(used))
    result, errors, rounds = np.empty_like(terms), np.empty(len(used)), 0
    while True:
        misses = paths.take(waiting, axis=1)
        misses -= terms @ curves.T
        lengths = np.sqrt(squares(misses))
        errors[waiting] = worst = lengths.max(axis=1)
        rounds += 1
        is_far = worst > _NEAR * tolerance
        grows = is_far | (rounds % _PULLS == 0)
        is_hopeless = used.all(axis=1) & (is_far | (rounds % _PULLS**2 == 0))
        goes_on = (worst > tolerance) & ~is_hopeless
        result[:, waiting[~goes_on]] = terms[:, ~goes_on]
        if not goes_on.any():
            return result, errors
        waiting, used, grows, worst = (
            waiting[goes_on],
            used[goes_on],
            grows[goes_on],
            worst[goes_on],
        )
        aim, misses = np.float32(_AIM * tolerance), misses.compress(goes_on, axis=1)
        # Twice the excess is the longest step that cannot diverge.
        misses *= 2 - 2 * aim / np.maximum(lengths[goes_on], aim)
        pulls, own_terms = misses @ curves, all_terms.take(waiting, axis=1)
        gains = np.where(used, -np.inf, np.einsum("ijk,ijk->jk", pulls, own_terms).clip(min=0))
        # The farther a path is from its samples, the more curves it gets at once.
        least = gains.max(axis=1).clip(min=0) * np.minimum(_NEAR * tolerance / worst, 1)
        added = (gains >= least[:, None]) & grows[:, None]
        terms = (terms.compress(goes_on, axis=1) + pulls) * used + own_terms * added
        used |= added


def _largest(energies: Floats, spare: float) -> Mask:
    """Marks all in each row but its smallest, which add up to no more than `spare`."""
    rising = np.sort(energies, axis=1)
    least = np.where(rising.cumsum(axis=1) > spare, rising, np.inf).min(axis=1, initial=np.inf)
    return energies >= least[:, None]


def moving_sample(paths: Floats, most: int) -> Floats:
    """Returns an even choice of the paths that are not zero throughout."""
    moving = np.flatnonzero(np.einsum("ijk,ijk->j", paths, paths))
    if len(moving) > most:
        moving = moving[spread_indices(most, len(moving))]
    return paths.take(moving, axis=1)


def squares(vectors: Floats) -> Floats:
    """Returns the squared lengths (n, m) of vectors (3, n, m)."""
    return np.einsum("ijk,ijk->jk", vectors, vectors)


def _parts(count: int, numbers_in_each: int) -> list[slice]:
    return chunks(count, _CHUNK_NUMBERS // numbers_in_each + 1)
