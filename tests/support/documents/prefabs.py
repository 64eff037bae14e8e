"""A level in which one of two nodes places a prefab."""

import numpy as np

from southpaw.paw import model


def document():
    nodes = [model.Node("Ground"), model.Node("Statue", 0, prefab="prefabs/Statue.paw")]
    matrices = np.tile(np.identity(4), (2, 1, 1))
    return model.Document("Level", nodes, model.Transforms(*[matrices] * 3, np.ones((2, 3))))
