"""Bounds in a pose against the posed vertices, and the frustum test against clipped points."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose

import southpaw
from southpaw.paw import model
from southpaw.paw.enums import Format, Motion, Semantic
from support import damage
from support.documents import rigs as random_rigs
from support.format import document, encoded, matrix, morph, quad, stream, track
from support.header import Opened

pytestmark = pytest.mark.host


def both_bounds(file, node, clip, time):
    """Returns Python's bounds, once those of the header's two kinds of pose are the same."""
    expected, found = file.paw.pose(clip, time).bounds(node), np.zeros((2, 2, 3), np.float32)
    pose, rig_pose = file.pose(clip, time), file.rig().pose(clip, time)
    rig_pose.world()
    file.c.bounds(found[0], file.scene, pose.pose, file.pointer(node))
    file.c.rig_bounds(found[1], rig_pose.pose, file.pointer(node))
    assert_allclose(found, [expected] * 2, rtol=1e-4, atol=1e-4)
    return expected


@pytest.mark.parametrize("seed", [None, 1, 2], ids=["a file without boxes", "1", "2"])
def test_bounds_hold_every_posed_vertex(c, seed):
    file = Opened(
        c, encoded(random_rigs.document(seed, 20)) if seed else damage.FIXTURE.read_bytes()
    )
    for clip, time in itertools.product(file.paw.clips, [0.3, 1.6]):
        for draw in file.paw.draws(file.paw.pose(clip, time)):
            least, greatest = both_bounds(file, draw.node, clip.name, time)
            assert (least <= draw.positions()).all() and (draw.positions() <= greatest).all()


def test_bounds_follow_each_joint_and_morph_closely(c):
    """The quad's lower edge is on a bone that falls 10, and a morph pushes a corner 2 along Z."""
    streams = [
        stream(Semantic.JOINTS, Format.UINT8X4, [[0, 1, 0, 0], *[[2, 0, 0, 0]] * 2, [0, 1, 0, 0]]),
        stream(Semantic.WEIGHTS, Format.FLOAT32X4, [[1, 0, 0, 0]] * 4),
    ]
    skin = model.Skin(0, (1, 2, 0), np.array([matrix()] * 3))
    nodes = [model.Node("Rig"), *(model.Node(name, 0, bone=True) for name in ("Foot", "Unused"))]
    nodes.append(model.Node("Body", 0, mesh=0, materials=(0,), skin=skin, weights=(0,)))
    tracks = [
        track(1, Motion.TRANSLATION, [0], [0, -10, 0]),
        track(2, Motion.TRANSLATION, [0], [50, 0, 0]),
        track(3, Motion.WEIGHT, [0], [-1.5]),
    ]
    mesh = quad(streams=streams, morphs=[morph("Push", 0, (0, 0, 2))])
    clip = model.Clip("Fall", 1, 24, 0, tracks)
    file = Opened(c, encoded(document(nodes, meshes=[mesh], clips=[clip])))
    body, foot = file.paw.node("Body"), file.paw.node("Foot")
    assert_allclose(both_bounds(file, body, "Fall", 0), [[0, -10, -3], [1, 1, 0]], atol=1e-5)
    assert_allclose(both_bounds(file, foot, "Fall", 0), [[0, -10, 0]] * 2)


@pytest.mark.parametrize("options", ["", "reversed_z", "infinite_far", "reversed_z infinite_far"])
def test_the_frustum_test_is_the_same_for_every_target(c, options):
    """The camera stands at z = -5 and sees 90 degrees, from 1 to 100."""
    file = Opened(c, damage.FIXTURE.read_bytes())
    seen = {(0, 0, 0): True, (5.9, 0, 0): True, (0, -5.9, 0): True, (0, 0, -4.4): True}
    seen |= {(0, 0, 95.4): True, (0, 0, 95.6): "infinite" in options, (0, 0, -4.6): False}
    seen |= dict.fromkeys([(6.1, 0, 0), (-6.1, 0, 0), (0, 6.1, 0), (0, -6.1, 0), (0, 0, -9)], False)
    for target in file.paw.targets:
        switches = dict.fromkeys(options.split(), True)
        projection = southpaw.perspective(target, np.pi / 2, 1, 1, 100, **switches)
        camera = (matrix((0, 0, 5)) @ projection).astype(np.float32)
        for centre, expected in seen.items():
            box = np.add(centre, [[-0.5], [0.5]]).astype(np.float32)
            assert southpaw.in_frustum(box, camera, target.name) == expected, (target.name, centre)
            assert c.in_frustum(box, camera, c.find_target(file.scene, target.name)) == expected
