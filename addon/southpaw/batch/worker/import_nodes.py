"""The files that the Import nodes of Geometry Nodes read."""

from collections.abc import Iterator

import bpy


def imported_paths() -> Iterator[tuple[bpy.types.NodeTree, str | None]]:
    """Yields each path after the tree that reads it. None is a path that other nodes work out."""
    for tree in bpy.data.node_groups:
        for node in tree.nodes:
            if node.bl_idname.startswith("GeometryNodeImport"):
                yield from ((tree, path) for path in _texts(tree, node.inputs["Path"]))


def _texts(tree: bpy.types.NodeTree, socket: bpy.types.NodeSocket) -> Iterator[str | None]:
    """Yields every value that an input can have, wherever its tree is used."""
    links = [link for link in socket.links if not link.is_muted]
    if not links:
        yield getattr(socket, "default_value", None)
    elif isinstance(node := links[0].from_node, bpy.types.FunctionNodeInputString):
        yield node.string
    elif node.type == "REROUTE":
        yield from _texts(tree, node.inputs[0])
    elif node.type == "GROUP_INPUT" and links[0].from_socket.type == "STRING":
        yield from _arguments(tree, links[0].from_socket.identifier)
    else:
        yield None


def _arguments(tree: bpy.types.NodeTree, identifier: str) -> Iterator[str | None]:
    """Yields what modifiers and group nodes give to one input of a tree."""
    for owner in bpy.data.objects:
        for modifier in owner.modifiers:
            if isinstance(modifier, bpy.types.NodesModifier) and modifier.node_group == tree:
                yield _modifier_input(modifier, identifier)
    for outer in bpy.data.node_groups:
        for node in outer.nodes:
            if isinstance(node, bpy.types.GeometryNodeGroup) and node.node_tree == tree:
                sockets = {socket.identifier: socket for socket in node.inputs}
                yield from _texts(outer, sockets[identifier])


def _modifier_input(modifier: bpy.types.Modifier, identifier: str) -> str:
    """Before Blender 5.2, inputs are custom properties."""
    if hasattr(modifier, "properties"):
        return getattr(modifier.properties.inputs, identifier).value
    return modifier[identifier]
