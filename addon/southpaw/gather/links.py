"""Finds the pointers from one data-block to others, so that they can be followed or redirected."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import bpy

from .versions import node_modifier_inputs

_FOLLOWED = (
    bpy.types.Object,
    bpy.types.Collection,
    bpy.types.NodeTree,
    bpy.types.Texture,
    bpy.types.ParticleSettings,
)
"""The kinds of data-block through which one part of a scene can move another."""
_NESTED = (
    *("targets", "projectors", "particle_system", "settings"),
    *("collision_settings", "effector_weights"),
)
"""The settings within a constraint or modifier that hold more pointers."""
_READ_GEOMETRY = {"CLAMP_TO", "FOLLOW_PATH", "GEOMETRY_ATTRIBUTE", "SHRINKWRAP", "SPLINE_IK"}
_INVERSES = {"parent": "matrix_parent_inverse", "object": "matrix_inverse"}
"""Setting a parent or a hook's object resets these."""


@dataclass(frozen=True, slots=True)
class Link:
    """The pointer `holder.name`, or with `is_item` the pointer `holder[name]`."""

    holder: bpy.types.bpy_struct
    name: str
    target: bpy.types.ID
    reads_geometry: bool
    """Whether more is read of a target object than its transform and pose."""
    is_item: bool = False

    def redirect(self, target: bpy.types.ID) -> None:
        if self.is_item:
            self.holder[self.name] = target
            return
        inverse_name = _INVERSES.get(self.name, "")
        inverse = getattr(self.holder, inverse_name, None)
        inverse = inverse and inverse.copy()
        setattr(self.holder, self.name, target)
        if inverse:
            setattr(self.holder, inverse_name, inverse)


def block_links(block: bpy.types.ID) -> Iterator[Link]:
    """Yields a data-block's own pointers. An object's are those that place it and its bones."""
    if isinstance(block, bpy.types.Object):
        yield from _transform_links(block)
    elif isinstance(block, bpy.types.NodeTree):
        yield from _node_links(block)
    elif isinstance(block, bpy.types.Curve | bpy.types.Curves | bpy.types.ParticleSettings):
        yield from _links(block, reads_geometry=True)


def geometry_links(owner: bpy.types.Object) -> Iterator[Link]:
    """Yields the pointers of an object's modifiers, and to the collection that it instances."""
    for modifier in playable_modifiers(owner):
        yield from modifier_links(modifier)
    if owner.instance_type == "COLLECTION" and owner.instance_collection:
        yield Link(owner, "instance_collection", owner.instance_collection, True)


def modifier_links(modifier: bpy.types.Modifier) -> Iterator[Link]:
    if isinstance(modifier, bpy.types.NodesModifier):
        # The inputs come first, since redirecting the node group rebuilds them.
        for holder, name, is_item in node_modifier_inputs(modifier):
            target = holder[name] if is_item else getattr(holder, name)
            if isinstance(target, _FOLLOWED):
                yield Link(holder, name, target, True, is_item)
    yield from _links(modifier, reads_geometry=True)


def playable_modifiers(owner: bpy.types.Object) -> list[bpy.types.Modifier]:
    """Returns the modifiers that may apply in a clip, where a key or driver can switch one on."""
    return owner.modifiers[:] if owner.animation_data else active_modifiers(owner)


def active_modifiers(owner: bpy.types.Object) -> list[bpy.types.Modifier]:
    return [modifier for modifier in owner.modifiers if modifier.show_viewport]


def constraints(owner: bpy.types.Object) -> list[bpy.types.Constraint]:
    """Returns the constraints of the object and of its bones that do anything."""
    bones = owner.pose.bones if owner.pose else ()
    found = (constraint for holder in (owner, *bones) for constraint in holder.constraints)
    return list(filter(has_effect, found))


def has_effect(constraint: bpy.types.Constraint) -> bool:
    """Returns False for a type that Blender has dropped, and for IK that is only a posing tool."""
    if isinstance(constraint, bpy.types.KinematicConstraint):
        return constraint.target is not None
    return isinstance(constraint, bpy.types.Constraint)


def repeats_children(owner: bpy.types.Object) -> bool:
    """Returns whether the object instances its children on its vertices or faces."""
    return owner.instance_type in {"VERTS", "FACES"}


def repeats_objects(settings: bpy.types.ParticleSettings) -> bool:
    """Returns whether these particles render as instances, and not as hair or halos."""
    return settings.render_type in {"OBJECT", "COLLECTION"}


def inner_blocks(block: bpy.types.ID) -> list[bpy.types.ID]:
    """Returns the shape keys or the node tree that a data-block owns."""
    return [inner for name in ("shape_keys", "node_tree") if (inner := getattr(block, name, None))]


def _transform_links(owner: bpy.types.Object) -> Iterator[Link]:
    if parent := owner.parent:
        on_path = parent.type == "CURVE" and parent.data.use_path
        yield Link(owner, "parent", parent, on_path or owner.parent_type in {"VERTEX", "VERTEX_3"})
    for constraint in constraints(owner):
        names_a_group = bool(getattr(constraint, "subtarget", "") or constraint.space_subtarget)
        yield from _links(constraint, names_a_group or constraint.type in _READ_GEOMETRY)
    if owner.rigid_body_constraint:
        yield from _links(owner.rigid_body_constraint, reads_geometry=False)


def _node_links(tree: bpy.types.NodeTree) -> Iterator[Link]:
    makes_geometry = isinstance(tree, bpy.types.GeometryNodeTree)
    for node in tree.nodes:
        if makes_geometry:
            for socket in node.inputs:
                if socket.type in {"OBJECT", "COLLECTION"} and not socket.is_linked:
                    yield from _links(socket, reads_geometry=True)
        if makes_geometry or node.type == "GROUP":
            yield from _links(node, reads_geometry=True)


def _links(holder: bpy.types.bpy_struct, reads_geometry: bool) -> Iterator[Link]:
    pointers, nested = _pointer_names(type(holder).__name__)
    for name in pointers:
        if target := getattr(holder, name):
            yield Link(holder, name, target, reads_geometry)
    for name in nested:
        inner = getattr(holder, name)
        for member in inner if isinstance(inner, bpy.types.bpy_prop_collection) else [inner]:
            if member and not isinstance(member, bpy.types.ID):
                yield from _links(member, reads_geometry)


@cache
def _pointer_names(type_name: str) -> tuple[list[str], list[str]]:
    """Returns the names of a type's pointers to data-blocks, and of its nested settings."""
    followed = {followed.__name__ for followed in _FOLLOWED}
    properties = getattr(bpy.types, type_name).bl_rna.properties
    pointers = [
        pointer.identifier
        for pointer in properties
        if isinstance(pointer, bpy.types.PointerProperty)
        and pointer.fixed_type.identifier in followed
        and not (pointer.is_readonly or pointer.is_runtime)
    ]
    return pointers, [name for name in _NESTED if name in properties]
