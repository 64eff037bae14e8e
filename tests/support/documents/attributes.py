"""Two triangles, of which only the second has attributes."""

from dataclasses import replace

import numpy as np

from southpaw.paw import model
from southpaw.paw.enums import Format, Semantic


def document():
    corners = np.identity(3, np.float32)
    positions = model.Stream(Semantic.POSITION, Format.FLOAT32X3, corners)
    bounds = np.array([(0, 0, 0), (1, 1, 1)], np.float32)
    plain = model.Mesh("Plain", [positions], [np.array([(0, 1, 2)], np.uint16)], bounds)
    attributes = [
        model.Attribute("_wind", corners / 2),
        model.Attribute("_id", np.array([[-1], [0], [2**30 + 1]], np.int32)),
    ]
    identity = np.identity(4)[None]
    return model.Document(
        "Attributes",
        [model.Node("Leaf", mesh=1, materials=(0,))],
        model.Transforms(identity, identity, identity, np.ones((1, 3))),
        meshes=[plain, replace(plain, name="Leaf", attributes=attributes)],
        materials=[model.Material()],
    )
