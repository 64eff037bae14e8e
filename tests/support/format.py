"""A small document that uses every table and every kind of value, and ways to alter its file."""

import io
import math

import numpy as np

from southpaw.paw import enums, model, schema
from southpaw.paw.write.document import write
from southpaw.space.projection import Optics

QUAD = np.array([[0, 0, 0], [0, 1, 0], [1, 1, 0], [1, 0, 0]], "<f4")
"""Faces -Z."""
QUAD_TRIANGLES = np.array([[0, 1, 2], [0, 2, 3]], "<u2")
PROPERTIES = {
    "solid": True,
    "lives": -3,
    "mass": 2.5,
    "label": "상자 📦",
    "target": model.Reference("Hero"),
    "switches": [True, False],
    "cell": [1, 2, 3],
    "tint": [0.25, 0.5],
    "loot": {"gold": 7, "items": ["key", {"name": "map"}], "none": []},
    "last": 1,
}


def matrix(translation=(0, 0, 0), scale=(1, 1, 1), turn=0.0, shear=0.0):
    """Scale, a shear of Y along X, a turn about Z that takes X towards Y, then translation."""
    result = np.diag([*scale, 1.0])
    result[1, 0] = shear
    cosine, sine = math.cos(turn), math.sin(turn)
    result[:2, :2] = result[:2, :2] @ [[cosine, sine], [-sine, cosine]]
    result[3, :3] = translation
    return result


def turned(angle):
    """The quaternion of `matrix(turn=angle)`."""
    return (0, 0, math.sin(angle / 2), math.cos(angle / 2))


def stream(semantic, format, rows, **more):
    return model.Stream(semantic, format, np.array(rows, schema.FORMATS[format][0]), **more)


def quad(name="Quad", streams=(), **more):
    positions = stream(enums.Semantic.POSITION, enums.Format.FLOAT32X3, QUAD)
    normals = stream(enums.Semantic.NORMAL, enums.Format.FLOAT32X3, [[0, 0, -1]] * 4)
    more.setdefault("submeshes", [QUAD_TRIANGLES])
    return model.Mesh(name, [positions, normals, *streams], bounds=QUAD[[0, 2]], **more)


def morph(name, vertex, offset):
    vectors = np.array([[offset], [[1, 0, 0]]], "<f4")
    return model.Morph(name, np.array([vertex], "<u4"), *vectors)


def track(node, motion, times, values, **more):
    values = np.array(values, "<f4").reshape(-1, schema.WIDTHS[motion])
    return model.Track(node, motion, np.array(times, "<f4"), values, **more)


def document(nodes, local=None, rest=None, **more):
    """`local` and `rest` map node indices to matrices; the others are the identity."""
    local, rest = local or {}, rest or {}
    locals_ = np.array([local.get(index, matrix()) for index in range(len(nodes))]).reshape(
        -1, 4, 4
    )
    rests, worlds = locals_.copy(), locals_.copy()
    for index, node in enumerate(nodes):
        rests[index] = rest.get(index, locals_[index])
        if node.parent is not None:
            worlds[index] = locals_[index] @ worlds[node.parent]
    transforms = model.Transforms(locals_, worlds, rests, np.ones((len(nodes), 3)))
    more.setdefault("materials", [model.Material()])
    return model.Document("Scene", nodes, transforms, **more)


def encoded(document):
    file = io.BytesIO()
    write(document, file)
    return file.getvalue()


def _meshes():
    crate = quad(
        "Crate",
        [
            stream(enums.Semantic.TANGENT, enums.Format.FLOAT32X4, [[1, 0, 0, -1]] * 4, name="Map"),
            stream(enums.Semantic.UV, enums.Format.FLOAT32X2, QUAD[:, :2], name="Map"),
            stream(enums.Semantic.UV, enums.Format.FLOAT32X2, QUAD[:, :2] * 2, name="Lightmap"),
            stream(
                *(enums.Semantic.COLOR, enums.Format.UNORM8X4, [[255, 51, 0, 255]] * 4),
                name="Paint",
                color_space=enums.ColorSpace.SRGB,
            ),
        ],
        submeshes=[QUAD_TRIANGLES[:1], QUAD_TRIANGLES[1:]],
        lods=[model.Lod([QUAD_TRIANGLES[:1], QUAD_TRIANGLES[:0]], 0.5)],
        properties={"kind": "wood"},
    )
    body = quad(
        "Body",
        [
            stream(enums.Semantic.JOINTS, enums.Format.UINT8X4, [[0, 0, 0, 0], [1, 0, 0, 0]] * 2),
            stream(enums.Semantic.JOINTS, enums.Format.UINT16X4, [[1, 0, 0, 0]] * 4),
            stream(
                enums.Semantic.WEIGHTS,
                enums.Format.FLOAT32X4,
                [[1, 0, 0, 0]] * 2 + [[0.5, 0, 0, 0]] * 2,
            ),
            stream(
                enums.Semantic.WEIGHTS,
                enums.Format.FLOAT32X4,
                [[0, 0, 0, 0]] * 2 + [[0.5, 0, 0, 0]] * 2,
            ),
        ],
        morphs=[morph("Smile", 2, (0, 0, 2)), morph("Frown", 0, (0, -1, 0))],
    )
    signed = {
        "scale": (2, 2, 2, 2),
        "offset": (-1, -1, -1, -1),
        "mapping": enums.Mapping.OCTAHEDRAL,
    }
    folded = [[32768, 32768], [65535, 65535], [65535, 32768], [0, 16384]]
    compact = [
        stream(
            *(
                enums.Semantic.POSITION,
                enums.Format.UNORM16X4,
                np.pad(QUAD, ((0, 0), (0, 1))) * 65535,
            ),
            scale=(2, 3, 1, 1),
            offset=(-1, 0, 5, 0),
            error=1e-4,
        ),
        stream(enums.Semantic.NORMAL, enums.Format.UNORM16X2, folded, **signed),
        stream(enums.Semantic.TANGENT, enums.Format.UNORM8X4, [[255, 128, 0, 0]] * 4, **signed),
        stream(enums.Semantic.UV, enums.Format.UNORM16X2, QUAD[:, :2] * 65535, scale=(4, 4, 1, 1)),
    ]
    bounds = np.array([[-1, 0, 5], [1, 3, 5]])
    return [crate, body, model.Mesh("Pebble", compact, [QUAD_TRIANGLES], bounds)]


def _clips():
    step = enums.Interpolation.STEP
    codes = np.array([[0, 0, 0], [100, 200, 0]], "<u2")
    sheared = [matrix()[:, :3], matrix((0, 0, 1), (1, 2, 1), 1.0, 0.5)[:, :3]]
    eased = [[x, 0, 0] for x in (0, 0, 0, 2, 4, 4, 4)]
    walk = [
        track(3, enums.Motion.TRANSLATION, [0, 2], [[0, 0, 1], [0.01, 0.01, 0]], codes=codes),
        track(
            5, enums.Motion.ROTATION, [0, 1, 2], [turned(0), turned(math.pi / 2), turned(math.pi)]
        ),
        track(4, enums.Motion.SCALE, [0, 1], [[1, 1, 1], [2, 2, 2]], interpolation=step),
        track(6, enums.Motion.WEIGHT, [0, 2], [0, 1], morph=1),
        track(
            7, enums.Motion.TRANSLATION, [0, 1, 2], eased, interpolation=enums.Interpolation.CUBIC
        ),
    ]
    stage = [
        track(0, enums.Motion.MATRIX, [0, 1], sheared),
        track(1, enums.Motion.VISIBLE, [0, 0.5], [1, 0], interpolation=step),
        track(2, enums.Motion.VISIBLE, [0], [1]),
        track(
            8, enums.Motion.SCALE, [0, 0.5, 0.5, 1], [[1, 1, 1], [2, 1, 1], [-1, 1, 1], [-2, 1, 1]]
        ),
        track(9, enums.Motion.LENS, [0, 1], [50, 100]),
        track(11, enums.Motion.COLOR, [0, 1], [[1, 1, 1], [1, 0, 0]]),
        track(11, enums.Motion.POWER, [0, 1], [10, 20]),
    ]
    return [
        model.Clip("Walk", 2, 24, 1, walk, [model.Event("Step", 0.5)]),
        model.Clip("Stage", 1, 30, 0, stage),
    ]


def every_table():
    binds = np.array([matrix(), matrix((0, -1, 0))])
    body = {"mesh": 1, "materials": (0,)}
    nodes = [
        model.Node("Crate", mesh=0, materials=(0, 1), collections=(0, 1), properties=PROPERTIES),
        model.Node("Lid/left", 0, mesh=0, materials=(1, 1)),
        model.Node("Ghost", 0, hidden=True, mesh=2, materials=(0,)),
        model.Node("Hero"),
        model.Node("arm.L", 3, bone=True),
        model.Node("hand.L", 4, bone=True),
        model.Node("Body", 3, skin=model.Skin(3, (4, 5), binds), weights=(0.5, 0), **body),
        model.Node("Cape", skin=model.Skin(3, (4, 5), binds, True), weights=(0, 0), **body),
        model.Node("Field"),
        model.Node("Camera", camera=Optics(False, "auto", 50, 36, (0.1, -0.05), 1.5, 0.1, 100)),
        model.Node("Plan", camera=Optics(True, "vertical", 8, 36, (0, 0.25), 1.5, 1, 11)),
        model.Node("Lamp", light=0),
    ]
    local = {
        0: matrix((1, 2, 3), (2, 3, 4), math.pi / 2),
        1: matrix((0, 1, 0), (-1, 1, 1), 0.3, 0.25),
        5: matrix((0, 1, 0), turn=math.pi / 2),
        8: matrix((10, 0, 0)),
        9: matrix((0, 2, -10), (2, 2, 2), 0.2),
    }
    copies = np.array([matrix(), matrix((0, 5, 0), (1, -1, 1)), matrix((0, 9, 0))], "<f4")
    maps = {
        "base_color": model.Texture(0, uv_set="Map", wrap=enums.Wrap.MIRROR),
        "roughness": model.Texture(1, enums.Channel.RED, transform=((2, 0), (0, 2), (0.5, 0))),
    }
    levels = [model.Level(8, 8, 4, 16, 1), model.Level(24, 4, 2, 8, 1)]
    images = [
        model.Image(
            "Wood", enums.Container.PNG, 1, 1, enums.ColorSpace.SRGB, b"outside", "maps/wood.png"
        ),
        model.Image(
            *("Rough", enums.Container.DDS, 8, 4, enums.ColorSpace.DATA, bytes(range(32)), ""),
            *(enums.Compression.BC4, 80, 139, 0x8DBB, levels),
        ),
    ]
    wood = model.Material(
        "Wood",
        enums.MaterialFlag.CULL_BACK_FACES,
        factors={"ior": (1.25,), "specular": (0.5,)},
        maps=maps,
        properties={"a": 1},
    )
    return document(
        nodes,
        local,
        {5: matrix((0, 1, 0))},
        active_camera=9,
        meshes=_meshes(),
        scatters=[model.Scatter(8, copies, 2, (1,)), model.Scatter(8, copies[:1], light=0)],
        lights=[model.Light("Bulb", enums.LightKind.SPOT, (1, 1, 1), 10, properties={"on": True})],
        collections=[model.Collection("Props"), model.Collection("Wooden", 0, {"layer": 2})],
        materials=[model.Material(), wood],
        world=model.World((0.5, 0.25, 0.125), 0),
        images=images,
        clips=_clips(),
        properties={"gravity": 9.81},
    )


def _floating(scale, turn=0.0):
    """A quad whose one bone stands 2 along its armature's X. `turn` is below the scale."""
    streams = [
        stream(enums.Semantic.JOINTS, enums.Format.UINT8X4, [[0] * 4] * 4),
        stream(enums.Semantic.WEIGHTS, enums.Format.FLOAT32X4, [[1, 0, 0, 0]] * 4),
    ]
    skin = model.Skin(1, (2,), np.array([matrix()]), True)
    nodes = [model.Node("Press"), model.Node("Rig", 0), model.Node("Bone", 1, bone=True)]
    nodes.append(model.Node("Cape", mesh=0, materials=(0,), skin=skin))
    local = [matrix((0, 0, 5), scale, 0.3), matrix(turn=turn), matrix((2, 0, 0)), matrix((0, 3, 0))]
    still = model.Clip("Still", 1, 24, 0, [])
    return document(nodes, dict(enumerate(local)), meshes=[quad(streams=streams)], clips=[still])


def _floating_case(scale, turn, flat):
    rig = matrix(turn=turn) @ matrix((0, 0, 5), scale, 0.3)
    moved = 2 * rig[0, :3]
    corners = np.tile(rig[3, :3] + moved, (4, 1)) if flat else QUAD + np.add(moved, (0, 3, 0))
    return _floating(scale, turn), corners[QUAD_TRIANGLES]


FLOATING = {
    "flat on X": _floating_case((0, 2, 1), 0, True),
    "flat on Z": _floating_case((1, 2, 0), 0, True),
    "flat across its axes": _floating_case((1, 0, 2), 0.7, True),
    "flat but for rounding": _floating_case((1, 1e-9, 2), 0, True),
    "a line": _floating_case((3, 0, 0), 0.7, True),
    "a point": _floating_case((0, 0, 0), 0, True),
    "thin but not flat": _floating_case((1, 1, 2**-14), 0.7, False),
}
"""A file, and its triangles: the bone carries the quad, or if the armature is flat its origin."""


def namesakes():
    """Nodes whose names repeat or hold slashes. `PATHS` says what each look-up finds."""
    links = [("A", None), ("X", 0), ("B", 1), ("B", 0), ("C", None), ("B", 4), ("x/y", 5), ("A", 0)]
    return document([model.Node(*link) for link in [*links, ("B", 7), ("C/B", None)]])


PATHS = {
    "B": 2,
    "A/B": 3,
    "A/X/B": 2,
    "X/B": 2,
    "A/A/B": 8,
    "C/B": 9,
    "x/y": 6,
    "C/x/y": 6,
    "y": None,
    "B/A": None,
    "C/X/B": None,
    "/B": None,
    "A/": None,
    "": None,
}


def rigs(names, bones=("arm", "hand"), morphs=("Smile", "Frown"), tracks=()):
    """For each name an armature, its bones and a mesh with morphs; and the clip "Wave"."""
    nodes = []
    for name in names:
        top = len(nodes)
        face = model.Node("Face", top, mesh=0, materials=(0,), weights=(0,) * len(morphs))
        nodes += [model.Node(name), *(model.Node(bone, top, bone=True) for bone in bones), face]
    mesh = quad(morphs=[morph(name, 0, (0, 0, 1)) for name in morphs])
    return document(nodes, meshes=[mesh], clips=[model.Clip("Wave", 1, 24, 0, tracks)])


def lifts(*nodes):
    """Tracks that hold each of these nodes at a height of its own index plus 1."""
    return [track(node, enums.Motion.TRANSLATION, [0], [0, node + 1, 0]) for node in nodes]


def _case(names, lifted, heights, onto=("Hero",), bones=("arm", "hand"), rig=None):
    return rigs(names, tracks=lifts(*lifted)), rigs(onto, bones), rig, heights


RETARGETS = {
    "bones in another order": _case(["Hero"], [1], {2: 2}, bones=["hand", "arm"]),
    "an armature of another name": _case(["Rig"], [0, 2], {0: 1, 2: 3}),
    "the namesake of two rigs": _case(["Foe"], [1], {5: 2}, ["Hero", "Foe"]),
    "the rig that is asked for": _case(["Hero"], [1], {5: 2}, ["Hero", "Foe"], rig="Foe"),
    "no second rig fills the gaps": _case(["Foe", "Hero"], [1, 6], {2: 7}),
    "a missing bone": _case(["Hero"], [1, 2], {1: 3}, bones=["hand"]),
}
"""The file with the clip, the file to play it on, the rig, and the height of each node it lifts."""
