"""Image nodes: which image they read, and where."""

from dataclasses import replace
from functools import lru_cache
from typing import TypeGuard

import numpy as np
from bpy.types import NodeSocket

from ...arrays import Floats
from ...paw.enums import Channel, ColorSpace, Filter, Wrap
from ...paw.model import Texture
from ...report import Code
from ...snapshot.formulas import (
    ONE,
    Attribute,
    Coordinate,
    Leaf,
    Sample,
    Value,
    as_tuples,
    evaluate,
    leaves,
)
from ...snapshot.image_source import ImageSource
from . import algebra
from .reader import Node

_WRAPS = {"EXTEND": Wrap.CLAMP, "CLIP": Wrap.BORDER, "MIRROR": Wrap.MIRROR}
_FILTERS = {"Linear": Filter.LINEAR, "Closest": Filter.NEAREST}
_UNMAPPED = ((0, 0, 0), (0, 0, 0), (1, 1, 1))
_POINTS = np.array(
    [
        (0, 0, 0),
        (1, 0, 0),
        (0, 1, 0),
        (0, 0, 1),
        (0.31, 0.77, 0.13),
        (-37.3, 41.9, -5.7),
        (23.1, -19.6, 7.9),
    ]
)
"""The origin and the axes, which fix an affine map, then points that show whether it is one."""
_PROBES = {2: _POINTS * (1, 1, 0), 3: _POINTS}
_FLIP_V = np.array([[1.0, 0, 0], [0, -1, 0], [0, 1, 1]])
_PLAIN = Texture(0).transform


def image(node: Node, output: NodeSocket) -> Value | None:
    """Reads an Image Texture node as the renderer does."""
    value = stored_image(node, output)
    if not isinstance(value, Sample) or value.alpha:
        return value
    if not alpha_affects_color(node, value.source) or reads_alpha(node):
        return value
    return replace(value, source=_premultiplied(node, value.source))


def _premultiplied(node: Node, source: ImageSource) -> ImageSource:
    """Returns a node's image as its Color shows it where nothing reads its Alpha."""
    images, data = node.reader.settings.images, node.data
    if data.image.alpha_mode == "PREMUL" and not data.image.is_dirty:
        return images.find(data, alpha=False) or source
    straight = images.find(data, alpha=True) or source
    if not alpha_affects_color(node, straight):
        return source
    return images.premultiplied(straight, node.reader.settings.target) or source


def alpha_affects_color(node: Node, source: ImageSource) -> bool:
    """Returns whether an image node's Color is darker where nothing reads its Alpha."""
    is_opacity = node.data.image.alpha_mode in ("STRAIGHT", "PREMUL")
    return is_opacity and source.header.alpha and source.color_space != ColorSpace.DATA


def reads_alpha(node: Node) -> bool:
    """Returns whether an image node's Alpha reaches the material's output."""
    return node.scope.reaches_output(node.data.outputs["Alpha"], node.reader.settings.target)


def stored_image(node: Node, output: NodeSocket) -> Value | None:
    """Reads an Image Texture node with straight alpha, whatever it feeds."""
    data = node.data
    if node.reader.kind == "world":
        return node.needs_bake()
    if (source := image_source(node)) is None:
        return None
    if data.projection != "FLAT":
        node.needs_bake(f"{data.projection.title()} projection")
    uv_set, affine = _placement(node, 2)
    transform, (columns, rows), (left, bottom) = _PLAIN, source.header.grid, source.first_tile
    if affine is not None or (columns, rows, left, bottom) != (1, 1, 0, 0):
        into_tiles = np.array([[1, 0, 0], [0, 1, 0], [-left, -bottom, 1]]) / (columns, rows, 1)
        matrix = into_tiles if affine is None else affine @ into_tiles
        transform = as_tuples((_FLIP_V @ matrix @ _FLIP_V)[:, :2])
    wrap = _WRAPS.get(data.extension, Wrap.REPEAT)
    sampler = Texture(0, Channel.RGB, uv_set, transform, wrap, _filter(node))
    if output.name == "Alpha" and not source.header.alpha and wrap != Wrap.BORDER:
        return ONE
    if output.name == "Alpha" and data.image.alpha_mode == "NONE":
        # Only the border is transparent, so a file that has alpha cannot pass through.
        header = replace(source.header, container=None)
        source = replace(source, header=header, settings=f"{source.settings} opaque")
    return Sample(source, sampler, output.name == "Alpha")


def environment(node: Node, output: NodeSocket) -> Value | None:
    """The sampler's transform is (3, 3), and takes Blender's directions to the image's."""
    if node.reader.kind != "world" or node.data.projection != "EQUIRECTANGULAR":
        return node.needs_bake()
    if (source := image_source(node)) is None:
        return None
    _, affine = _placement(node, 3)
    if affine is not None and affine[3, :3].any():
        node.needs_bake("Mapping location")
    turn = np.identity(3) if affine is None else affine[:3, :3]
    sampler = Texture(0, transform=as_tuples(turn), filter=_filter(node))
    return Sample(_premultiplied(node, source), sampler)


def image_source(node: Node) -> ImageSource | None:
    if node.data.image is None:
        node.lose(Code.MISSING_IMAGE, "image")
        return None
    return node.reader.settings.images.find(node.data, alpha=node.reader.kind != "world")


def _filter(node: Node) -> Filter:
    return _FILTERS.get(node.data.interpolation, Filter.CUBIC)


def _vector(node: Node) -> Value:
    """Reads the Vector input, after the mapping that the sidebar offers on the node itself."""
    vector = node.linked("Vector")
    # A group's Vector input that nothing feeds leaves the node its usual coordinates.
    if vector is None or (algebra.equals(vector, 0) and node.origin("Vector") is None):
        vector = Coordinate()
    own = node.data.texture_mapping
    parts = (own.translation[:], own.rotation[:], own.scale[:])
    return vector if parts == _UNMAPPED else algebra.mapping(own.vector_type, vector, *parts)


def _placement(node: Node, width: int) -> tuple[str, Floats | None]:
    """Returns the coordinates that an image node reads, and any map that it applies to them."""
    vector = _vector(node)
    first, *others = leaves(vector) or (Coordinate(),)
    if others or not _can_be_uv_set(first):
        return "", node.needs_bake("Vector input")
    if vector == first:
        return first.name, None
    affine = _affine(vector, width)
    return first.name, node.needs_bake("Vector input") if affine is None else affine


def _can_be_uv_set(leaf: Leaf) -> TypeGuard[Attribute | Coordinate]:
    """An Attribute node reads a UV set by its name, through the Color output too."""
    if isinstance(leaf, Attribute):
        return bool(leaf.name) and not leaf.alpha
    return isinstance(leaf, Coordinate)


@lru_cache(4)  # The images of a material tend to share one Mapping node.
def _affine(vector: Value, width: int) -> Floats | None:
    """Returns `vector` as a matrix on its one leaf, with the offset last, if it is affine."""
    probes = _PROBES[width]
    points = (np.zeros(probes.shape) + evaluate(vector, lambda _: probes, np.float64))[:, :width]
    moves = points - points[0]
    matrix = np.zeros((width + 1, width + 1))
    matrix[:width, :width], matrix[width, :width] = moves[1 : 1 + width], points[0]
    matrix[width, width] = 1
    fits = abs(probes[:, :width] @ matrix[:width, :width] - moves) <= 1e-6 * (1 + abs(moves))
    return matrix if fits.all() else None
