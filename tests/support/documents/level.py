"""Two joined bodies, a trigger, a path, points, a scatter of colliders, a camera and a light."""

import math

import numpy as np

from southpaw.paw import model
from southpaw.paw.enums import BodyKind, ColliderShape, CurveKind, EmptyShape, JointKind, LightKind
from southpaw.space.projection import Optics


def document():
    identity, ones = np.identity(4, np.float32), np.ones(3, np.float32)
    triangle = model.CollisionMesh(np.identity(3, np.float32), np.array([(0, 1, 2)]))
    box = model.Collider(ColliderShape.BOX, ones / 2, identity)
    floor = model.Collider(ColliderShape.MESH, ones, identity, 0.04, triangle)
    locked, limit = np.zeros((2, 3)), np.array([(0, 0, 0), (0, 1.5, 0)])
    hinge = model.Joint(
        JointKind.HINGE, 0, 1, identity, identity, -limit, limit, *[locked] * 4, math.inf
    )
    door = model.Reference("Door")
    door.node = 1
    nodes = [
        model.Node("Floor", body=model.Body(BodyKind.STATIC), colliders=(floor,)),
        model.Node("Door", body=model.Body(BodyKind.DYNAMIC, 20), colliders=(box, box)),
        model.Node("Hinge", joint=hinge, shape=EmptyShape.ARROWS, size=1),
        model.Node("Trigger", shape=EmptyShape.CUBE, size=2, properties={"opens": door}),
        model.Node("Path", curves=range(2), points=range(2), no_shadow=True),
        model.Node("Lamp", light=0),
        model.Node(
            "Camera",
            camera=Optics(False, "auto", 50, 36, (0, 0), 1.5, 0.1, 100),
            camera_settings=model.CameraSettings(True, 4, 1.4, {"shake": 0.5}),
        ),
    ]
    corners = np.array([(0, 0, 0), (3, 0, 0), (3, 0, 4), (0, 0, 0), (1, 1, 1)], np.float32)
    lines = np.column_stack([corners, [0, 0.5, 1, 0, 0], [1] * 5, [0, 3, 7, 12, 0]])
    controls = np.column_stack([np.tile(corners, 3), lines[:, 3:5], [1] * 5])[[0, 1, 2, 4]]
    curves = model.Curves(
        kinds=np.array([CurveKind.POLY] * 2),
        closed=np.array([True, False]),
        orders=np.zeros(2, int),
        control_counts=np.array([3, 1]),
        controls=controls.astype(np.float32),
        line_counts=np.array([4, 1]),
        lines=lines.astype(np.float32),
    )
    phases = model.Attribute("_phase", np.array([[0.25], [0.75]], np.float32))
    matrices = np.tile(identity, (len(nodes), 1, 1))
    return model.Document(
        "Level",
        nodes,
        model.Transforms(matrices, matrices, matrices, np.ones((len(nodes), 3))),
        scatters=[model.Scatter(0, matrices[:2], colliders=(box,), attributes=[phases])],
        lights=[model.Light("Lamp", LightKind.POINT, (1, 1, 1), 10, range=8)],
        gravity=(0, -1.62, 0),
        points=np.array([(1, 2, 3, 0.1), (4, 5, 6, 0)], np.float32),
        curves=curves,
    )
