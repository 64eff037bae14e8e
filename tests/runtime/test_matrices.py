"""The header's matrices, against the Python functions and PyGLM."""

import itertools
import math

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import southpaw
from southpaw.space.projection import view_matrix
from southpaw.space.targets import TARGETS
from support.damage import FIXTURE
from support.header import Opened
from support.project import need_module

pytestmark = pytest.mark.host

OPTIONS = {0: {}, 1: {"reversed_z": True}, 2: {"infinite_far": True}}
OPTIONS[3] = OPTIONS[1] | OPTIONS[2]


@pytest.fixture(scope="module")
def file(c):
    return Opened(c, FIXTURE.read_bytes())


@pytest.fixture(scope="module")
def glm():
    return need_module("pyglm.glm")


def made(function, *arguments):
    out = np.full((4, 4), np.nan, np.float32)
    assert not function(out, *arguments)
    return out


def same(actual, expected):
    """PyGLM's column-major column-vector matrices have the same bytes."""
    if hasattr(expected, "to_bytes"):
        expected = np.frombuffer(expected.to_bytes(), np.float32).reshape(4, 4)
    assert_allclose(actual, expected, rtol=2e-5, atol=2e-5)


def affine(count):
    matrices = np.random.default_rng(1).normal(size=(count, 4, 4)).astype(np.float32)
    matrices[:, :, 3] = 0, 0, 0, 1
    return matrices


def test_projections_equal_pythons_on_every_target(c, file):
    for name, (bits, options) in itertools.product(TARGETS, OPTIONS.items()):
        target = c.find_target(file.scene, name)
        expected = southpaw.perspective(name, 0.9, 1.7, 0.25, 80, **options)
        same(made(c.perspective, target, 0.9, 1.7, 0.25, 80, bits), expected)
        if bits < 2:
            expected = southpaw.orthographic(name, 6, 4, -1, 30, **options)
            same(made(c.orthographic, target, 6, 4, -1, 30, bits), expected)


@pytest.mark.parametrize(("name", "depth"), [("opengl", "NO"), ("d3d11", "ZO")])
def test_projections_equal_glms(c, file, glm, name, depth):
    target = c.find_target(file.scene, name)
    perspective, ortho = getattr(glm, f"perspectiveLH_{depth}"), getattr(glm, f"orthoLH_{depth}")
    same(made(c.perspective, target, 0.9, 1.7, 0.25, 80, 0), perspective(0.9, 1.7, 0.25, 80))
    same(made(c.perspective, target, 0.9, 1.7, 0.25, 80, 1), perspective(0.9, 1.7, 80, 0.25))
    same(made(c.perspective, target, 0.9, 1.7, 0.25, 80, 2), perspective(0.9, 1.7, 0.25, 1e9))
    same(made(c.orthographic, target, 6, 4, 1, 30, 0), ortho(-3, 3, -2, 2, 1, 30))


def test_a_cameras_projection_equals_pythons_at_any_aspect(c, file):
    cases = itertools.product(file.paw.cameras, TARGETS, (0, 0.5, 2.4), OPTIONS.items())
    for camera, name, aspect, (bits, options) in cases:
        if bits < 2 or not camera.optics.orthographic:
            target = c.find_target(file.scene, name)
            actual = made(c.camera_projection, file.pointer(camera), target, aspect, bits)
            same(actual, camera.projection(name, aspect or None, **options))


@pytest.mark.parametrize(
    ("function", "arguments"),
    [
        ("perspective", (60, 1, 0.1, 10, 0)),
        ("perspective", (1, 0, 0.1, 10, 0)),
        ("perspective", (1, 1, 0, 10, 0)),
        ("perspective", (1, 1, 10, 10, 0)),
        ("perspective", (1, math.nan, 1, 10, 0)),
        ("orthographic", (1, 1, 0, 10, 2)),
    ],
)
def test_an_impossible_projection_is_an_error_and_the_identity(c, file, function, arguments):
    out = np.zeros((4, 4), np.float32)
    result = getattr(c, function)(out, c.find_target(file.scene, "metal"), *arguments)
    assert c.result_text(result) == b"an argument is out of range"
    assert_array_equal(out, np.identity(4))


def test_a_missing_camera_is_an_error_and_the_identity(c, file):
    out = np.zeros((4, 4), np.float32)
    result = c.camera_projection(out, None, c.find_target(file.scene, "metal"), 0, 0)
    assert c.result_text(result) == b"an argument is out of range"
    assert_array_equal(out, np.identity(4))


def test_look_at_equals_pythons_and_glms(c, glm):
    for eye, point, up in affine(20)[:, :3, :3].copy():
        same(made(c.look_at, eye, point, up), southpaw.look_at(eye, point, up))
        same(made(c.look_at, eye, point, up), glm.lookAtLH(*map(glm.vec3, (eye, point, up))))
    assert c.look_at(np.zeros(16, np.float32), eye, eye, up)


def test_products_normals_and_views_follow_arithmetic(c, glm):
    for a, b in itertools.pairwise(affine(20)):
        same(made(c.multiply, a, b), a @ b)
        same(made(c.multiply, a, b), glm.mat4(*b.ravel()) * glm.mat4(*a.ravel()))
        same(made(c.normal_matrix, a)[:3, :3], np.linalg.inv(a[:3, :3]).T)
        same(made(c.normal_matrix, a), glm.mat4(glm.inverseTranspose(glm.mat3(*a[:3, :3].flat))))
        same(made(c.view_matrix, a), view_matrix(a))
        same(made(c.transform_point, b[3], a)[0], b[3] @ a)
        assert c.is_mirrored(a) == (np.linalg.det(a) < 0)


def test_a_flattened_node_keeps_the_normal_of_its_plane(c):
    normal = (0, 1, 0) @ made(c.normal_matrix, np.diag([2, 0, 3, 1]).astype(np.float32))[:3, :3]
    assert np.sign(normal).tolist() == [0, 1, 0]


def test_a_result_may_replace_an_input(c):
    a, b = affine(2)
    for function, others in [(c.multiply, [b]), (c.normal_matrix, []), (c.view_matrix, [])]:
        function(replaced := a.copy(), replaced, *others)
        assert_array_equal(replaced, made(function, a, *others))


def test_upload_transposes_as_the_packing_and_the_order_require(c, file):
    [matrix] = affine(1)
    for target, (order, spelt) in itertools.product(TARGETS.values(), enumerate(["v*M", "M*v"])):
        transposed = southpaw.needs_transpose(target.packing, spelt)
        actual = made(c.upload_matrix, matrix, c.find_target(file.scene, target.name), order)
        assert_array_equal(actual, matrix.T if transposed else matrix)
        assert c.needs_transpose(target.packing == "column_major", order) == transposed
