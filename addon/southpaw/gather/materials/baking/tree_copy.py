"""A copy of a material or world that reads nothing of the user's scene, and may be rewired."""

from collections.abc import Iterable, Mapping
from typing import Any

import bpy
from bpy.types import NodeSocket, ShaderNodeTree

from ....arrays import Matrices
from ....snapshot.formulas import Constant
from ...borrow.copies import Copies
from .. import pixels
from ..tree import Place, Scope, group_output, tree_of
from .meshes import placed_object
from .recipe import BakeRecipe

Wire = NodeSocket | Constant
"""What an input of a new node gets: a link, or a typed value."""

_SOCKET_TYPES: dict[str, Any] = {"RGBA": "NodeSocketColor", "VECTOR": "NodeSocketVector"}
_TRACE = 1e-20
_TYPED_NODES = {"RGBA": "ShaderNodeRGB", "VECTOR": "ShaderNodeCombineXYZ"}


class TreeCopy:
    """Every node group on the way is copied too, so none of the user's is changed."""

    def __init__(
        self, copies: Copies, recipe: BakeRecipe, references: Mapping[bpy.types.Node, Matrices]
    ) -> None:
        """`references` has the matrix of the object that a Texture Coordinate node refers to."""
        self._copies, self.block = copies, copies.block(recipe.source)
        self.block.animation_data_clear()
        self._trees: dict[tuple[str, ...], ShaderNodeTree] = {(): _detached(tree_of(self.block))}
        self.root = self._trees[()]
        for scope, node in recipe.dependencies.nodes:
            copied, image = self._node(scope, node.name), getattr(node, "image", None)
            if hasattr(node, "from_instancer"):  # What is baked has no instancer.
                copied.from_instancer = False
            if node in references:
                copied.object = placed_object(copies, None, references[node])
            if image and image.is_dirty and image.source == "FILE":
                copied.image = copies.keep(_painted_copy(image))
        for place, value in recipe.dependencies.replaced.items():
            self._replace(place, value)
        self._straight_colors = {
            place: self._reading_alpha(place) for place in recipe.dependencies.straight_colors
        }

    def lifted(self, place: Place, kind: str) -> NodeSocket:
        """Brings an output out of the groups around it, through a new output of each."""
        socket, scope = self._straight_colors.get(place) or self._output(place), place.scope
        while scope.parent:
            tree, socket_type = self._tree(scope), _SOCKET_TYPES.get(kind, "NodeSocketFloat")
            added = tree.interface.new_socket("Baked", in_out="OUTPUT", socket_type=socket_type)
            end = group_output(tree) or tree.nodes.new("NodeGroupOutput")
            tree.links.new(socket, _with_identifier(end.inputs, added.identifier))
            group = self._node(scope.parent, scope.path[-1])
            socket, scope = _with_identifier(group.outputs, added.identifier), scope.parent
        return socket

    def _tree(self, scope: Scope) -> ShaderNodeTree:
        if scope.parent and scope.path not in self._trees:
            tree = self._trees[scope.path] = _detached(self._copies.block(scope.tree))
            self._node(scope.parent, scope.path[-1]).node_tree = tree
        return self._trees[scope.path]

    def _node(self, scope: Scope, name: str) -> Any:
        """Returns the copy of a node, whose settings depend on its type."""
        return self._tree(scope).nodes[name]

    def _output(self, place: Place) -> NodeSocket:
        node = self._node(place.scope, place.node.name)
        return _with_identifier(node.outputs, place.socket.identifier)

    def _reading_alpha(self, place: Place) -> NodeSocket:
        """Adds a trace of an image's Alpha to its Color, or Cycles would multiply the two."""
        tree, color = self._tree(place.scope), self._output(place)
        targets = [link.to_socket for link in color.links if not link.is_muted]
        mix: Any = tree.nodes.new("ShaderNodeMixRGB")
        mix.blend_type = "ADD"
        alpha = self._node(place.scope, place.node.name).outputs["Alpha"]
        feed(mix.inputs[0], alpha)
        feed(mix.inputs[1], color)
        feed(mix.inputs[2], (_TRACE,))
        straight: NodeSocket = mix.outputs[0]
        for target in targets:
            feed(target, straight)
        return straight

    def _replace(self, place: Place, value: Constant | None) -> None:
        """Unplugs an output, and gives any `value` to the inputs that it fed."""
        tree, output = self._tree(place.scope), self._output(place)
        for link in output.links:
            target = link.to_socket
            tree.links.remove(link)
            if value:
                typed = tree.nodes.new(_TYPED_NODES.get(output.type, "ShaderNodeValue"))
                for socket, part in zip(typed.inputs, value, strict=False):
                    feed(socket, (part,))
                if not typed.inputs:
                    feed(typed.outputs[0], value)
                feed(target, typed.outputs[0])


def feed(socket: Any, wire: Wire) -> None:
    """Links a socket, or types a value into it in the form that its type takes."""
    if not isinstance(wire, tuple):
        socket.id_data.links.new(wire, socket)
    elif socket.type == "VALUE":
        socket.default_value = wire[0]
    else:
        socket.default_value[:3] = (wire * 3)[:3]


def _detached(tree: ShaderNodeTree) -> ShaderNodeTree:
    """Each bake would evaluate anew the objects that a driver or a node refers to."""
    tree.animation_data_clear()
    for node in tree.nodes[:]:
        if isinstance(node, bpy.types.ShaderNodeTexCoord):
            node.object = None
        elif node.type in ("OUTPUT_MATERIAL", "OUTPUT_WORLD"):
            tree.nodes.remove(node)
    return tree


def _painted_copy(image: bpy.types.Image) -> bpy.types.Image:
    """Cycles can read an image's file in the place of its unsaved pixels."""
    texels = pixels.rgba(image)
    height, width, _ = texels.shape
    copy = bpy.data.images.new("Southpaw", width, height, alpha=True, float_buffer=image.is_float)
    copy.colorspace_settings.name = image.colorspace_settings.name
    copy.alpha_mode = image.alpha_mode
    copy.pixels.foreach_set(texels.ravel().data)
    return copy


def _with_identifier(sockets: Iterable[NodeSocket], identifier: str) -> NodeSocket:
    return next(socket for socket in sockets if socket.identifier == identifier)
