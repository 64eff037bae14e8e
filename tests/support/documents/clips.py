"""A rig with bone collections, and a looping clip with root motion and value tracks."""

import numpy as np

from southpaw.paw import model
from southpaw.paw.enums import Interpolation, Motion, ValueOwner

from .. import format as formats

TIMES = np.array([0, 2], np.float32)


def document():
    nodes = [
        model.Node("Rig", properties={"planted": 0.0}),
        model.Node("Hips", 0, bone=True, length=0.25),
        model.Node("Spine", 1, bone=True, length=0.5),
    ]
    codes = np.array([[0], [100], [900], [1000]], np.uint16)
    value_tracks = [
        model.ValueTrack(
            "planted",
            ValueOwner.NODE,
            0,
            True,
            TIMES,
            np.array([[0], [1]]),
            None,
            Interpolation.STEP,
        ),
        model.ValueTrack(
            "roughness",
            ValueOwner.MATERIAL,
            0,
            False,
            TIMES,
            np.array([[0], [0.001]]),
            codes,
            Interpolation.CUBIC,
        ),
        model.ValueTrack(
            "world_color", ValueOwner.SCENE, 0, False, TIMES, np.array([[0, 0, 0], [1, 0.5, 0.25]])
        ),
    ]
    walk = model.Clip(
        "Walk",
        duration=2,
        frame_rate=24,
        first_frame=1,
        tracks=[model.Track(1, Motion.TRANSLATION, TIMES, np.array([[0, 1, 0], [0, 1.5, 0]]))],
        loops=True,
        properties={"speed": 1.5},
        value_tracks=value_tracks,
        root_motions=[model.RootMotion(0, (1, 2), TIMES, np.array([[0, 0, 0], [1, 3, 0.5]]))],
    )
    return formats.document(
        nodes,
        clips=[model.Clip("Still", 0, 24, 1, []), walk],
        bone_collections=[
            model.BoneCollection("All", 0, [1, 2]),
            model.BoneCollection("Upper", 0, [2]),
        ],
    )
