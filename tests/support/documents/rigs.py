"""A random character in a level, with every kind of track, and a cape that is not below it."""

import numpy as np

from southpaw.paw import model
from southpaw.paw.enums import Format, Interpolation, Motion, Semantic
from southpaw.paw.track_kinds import WIDTHS

from .. import format as formats


def document(seed=0, bones=5, bystanders=1):
    """The armature is "Hero", on a tilted "Ship". Other nodes lie between its bones."""
    random = np.random.default_rng(seed)
    nodes = [model.Node("Ship"), model.Node("Hero", 0)]
    joints = [1]
    for number in range(bones):
        nodes.append(model.Node(f"bone{number}", int(random.choice(joints[-3:])), bone=True))
        joints.append(len(nodes) - 1)
        if number == bones // 2:
            nodes += [model.Node("Crate", 0, mesh=1, materials=(0,))] * bystanders
    binds = np.array([random_matrix(random) for _ in joints])
    body = {"mesh": 0, "materials": (0,), "weights": (0.25, 0)}
    nodes += [
        model.Node("Body", 1, skin=model.Skin(1, joints, binds), **body),
        model.Node("Cape", skin=model.Skin(1, joints, binds, True), **body),
        model.Node("Torch", joints[-1], light=0),
    ]
    placed = [index for index, node in enumerate(nodes) if node.name != "Crate"]
    return formats.document(
        nodes,
        {index: random_matrix(random, shear=random.random() < 0.2) for index in placed},
        meshes=[_skinned_mesh(random, len(joints)), formats.quad()],
        lights=formats.every_table().lights,
        scatters=[model.Scatter(len(nodes) - 1, binds[:2].astype("<f4"), 1, (0,))],
        clips=[_clip(random, name, joints, len(nodes)) for name in ("A", "B")],
        bone_collections=[model.BoneCollection("Upper", 1, joints[2::2])],
    )


def random_matrix(random, shear=False):
    size = random.uniform(0.9, 1.1, 3) * random.choice([1, -1], 3, p=[0.9, 0.1])
    turn = np.identity(4)
    turn[:3, :3] = np.linalg.qr(random.normal(size=(3, 3)))[0]
    return formats.matrix(scale=size, shear=0.2 * shear) @ turn @ formats.matrix(random.random(3))


def _skinned_mesh(random, joint_count):
    weights = random.dirichlet([1, 1, 1], 4)
    joints = random.integers(0, joint_count, (4, 4))
    joints[0, 0] = joint_count - 1
    streams = [
        formats.stream(Semantic.JOINTS, Format.UINT16X4, joints),
        formats.stream(Semantic.WEIGHTS, Format.FLOAT32X4, np.pad(weights, ((0, 0), (0, 1)))),
    ]
    morphs = [formats.morph(name, 1, random.normal(size=3)) for name in ("Smile", "Frown")]
    return formats.quad("Body", streams, morphs=morphs)


def _clip(random, name, joints, node_count):
    body, cape, torch = range(node_count - 3, node_count)
    moved = [(body, Motion.WEIGHT), (cape, Motion.WEIGHT), (cape, Motion.TRANSLATION)]
    moved += [(torch, Motion.COLOR), (torch, Motion.POWER), (body, Motion.VISIBLE)]
    chances = {Motion.TRANSLATION: 0.4, Motion.ROTATION: 0.7, Motion.SCALE: 0.3}
    for joint in joints:
        parts = [motion for motion, chance in chances.items() if random.random() < chance]
        moved += [(joint, motion) for motion in parts or [Motion.MATRIX] * (random.random() < 0.7)]
    return model.Clip(name, 2, 24, 0, [_track(random, *pair) for pair in moved])


def _track(random, node, motion):
    times = np.sort(random.integers(0, 17, random.integers(1, 6))) / 8
    interpolation = Interpolation(random.integers(3))
    rows = 3 * len(times) - 2 if interpolation == Interpolation.CUBIC else len(times)
    middle = {
        Motion.ROTATION: random.normal(size=4) * 2,
        Motion.MATRIX: random_matrix(random)[:, :3].ravel(),
    }.get(motion, np.ones(WIDTHS[motion]))
    values = middle + random.uniform(-0.15, 0.15, (rows, WIDTHS[motion]))
    more = {"interpolation": interpolation, "morph": int(motion == Motion.WEIGHT)}
    if random.random() < 0.5:
        more["codes"] = np.round((values - middle + 0.15) / 1e-5).astype("<u2")
        values = [middle - 0.15, np.full(len(middle), 1e-5)]
    return formats.track(node, motion, times, values, **more)
