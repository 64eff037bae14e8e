"""Measures whether the simulation zones of Geometry Nodes are baked, which Blender does not say."""

from typing import TypeVar

import bpy
import numpy as np

from ..borrow.caches import locked_caches
from ..borrow.changes import Changes
from ..borrow.copies import Copies
from ..borrow.private import play, private_job
from ..buffers import read
from ..job import Job

Tree = TypeVar("Tree", bound=bpy.types.NodeTree)


def has_baked_zones(job: Job, modifier: bpy.types.NodesModifier) -> bool:
    """A baked zone moves the mesh without simulating, and even when nothing is linked into it."""
    owner = modifier.id_data
    assert isinstance(owner, bpy.types.Object)
    if owner.type != "MESH" or modifier.node_group is None:
        return False
    stack = owner.modifiers[: owner.modifiers.find(modifier.name) + 1]
    with Changes() as changes:
        copies = Copies(job, changes)
        intact, cut = copies.object(owner, stack), copies.object(owner, stack)
        for copy in (intact, cut):
            copied = copy.modifiers[modifier.name]
            assert isinstance(copied, bpy.types.NodesModifier)
            copied.bake_directory = modifier.bake_directory  # Blender leaves it out of a copy.
            if copy == cut:
                copied.node_group = _with_cut_zones(copies, modifier.node_group)
        private = private_job(changes, job, (), [intact, cut])

        def positions(copy: bpy.types.Object, frame: int) -> bytes:
            with locked_caches():
                play(private, [frame])
            mesh = copy.evaluated_get(private.depsgraph).data
            return read(mesh.vertices, "co", np.float32, 3).tobytes()

        first, last = job.scene.frame_start, job.scene.frame_end
        return positions(intact, first) != positions(intact, last) == positions(cut, last)


def _with_cut_zones(copies: Copies, tree: Tree) -> Tree:
    copy = copies.block(tree)
    for link in copy.links[:]:
        if link.to_node.type == "SIMULATION_OUTPUT":
            copy.links.remove(link)
    for node in copy.nodes:
        if isinstance(node, bpy.types.GeometryNodeGroup) and node.node_tree:
            node.node_tree = _with_cut_zones(copies, node.node_tree)
    return copy
