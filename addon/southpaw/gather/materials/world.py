"""The background."""

import bpy
import numpy as np

from ...paw.model import World
from ...report import Code
from ...space.basis import Basis
from ..colors import rec709
from ..versions import uses_nodes
from .material import as_color
from .reader import Reader
from .sampling import as_tuples
from .surface import read_surface
from .terms import Terms


def read_world(world: bpy.types.World, reader: Reader, terms: Terms, basis: Basis) -> World:
    if not uses_nodes(world):
        return World(as_color(rec709(world.color[:])))
    if (output := reader.output(world.node_tree)) is None:
        return World()
    if output.origin("Volume"):
        reader.lose(Code.UNSUPPORTED_SHADER, "its volume")
    split = terms.split({"environment": read_surface(output, "Surface").emission}, reader)
    color, texture = as_color(split.factors["environment"]), split.textures.get("environment")
    if texture is None:
        return World(color)
    # The image's own space is the file's as it is with forward="+y".
    axes = basis.directions(np.identity(3)).T @ np.array(texture.transform)
    matrix = Basis("+y", 1.0).directions(axes)
    return World(color, texture.image, as_tuples(matrix))
