"""Paths are stored in few terms, and never farther off than the tolerance."""

import numpy as np
import pytest

from southpaw.cook.meshes.components import mixed_for_sparsity, principal_curves, sparse_terms

pytestmark = pytest.mark.host


def fitted(paths, tolerance):
    """Returns the average number of terms in a path, and the greatest error."""
    paths = np.float32(paths)
    curves = mixed_for_sparsity(principal_curves(paths, 64), paths, tolerance)
    terms, errors = sparse_terms(curves, paths, tolerance)
    measured = np.linalg.norm(terms @ curves.T - paths, axis=0).max(axis=1)
    np.testing.assert_allclose(errors, measured, atol=1e-6)
    return terms.any(axis=0).sum(axis=1).mean(), measured.max()


def test_paths_that_each_follow_one_of_eight_curves_get_about_one_term():
    random = np.random.default_rng(0)
    curves, _ = np.linalg.qr(random.normal(size=(40, 8)))
    paths = random.normal(size=(3, 6000, 1)) * 0.03 * curves.T[np.arange(6000) % 8]
    terms, error = fitted(paths, 1e-3)
    assert error <= 1e-3
    assert terms < 1.1  # Of the principal components, a path needs nearly all eight.


@pytest.mark.parametrize("samples", [50, 700])
def test_a_pulse_that_runs_along_a_rope_stays_within_the_tolerance(samples):
    distances = np.linspace(0, 1, 300)[:, None] - np.linspace(0, 1, samples)
    pulse = np.exp(-((distances / 0.05) ** 2))
    assert 0.5e-3 < fitted([0.2 * pulse, distances * pulse, 0 * pulse], 1e-3)[1] <= 1e-3
