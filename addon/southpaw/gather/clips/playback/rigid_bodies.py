"""Gives a playback scene the user's rigid-body world, and takes it apart again without a crash."""

import bpy

from ...borrow.copies import Copies
from .copying import CopiedParts


def add_rigid_bodies(
    scene: bpy.types.Scene, original: bpy.types.RigidBodyWorld, parts: CopiedParts, copies: Copies
) -> None:
    """Fills the scene's world with copies of the bodies and joints, in the user's order."""
    if not (has_settings := bool(scene.rigidbody_world)):
        with bpy.context.temp_override(scene=scene):
            bpy.ops.rigidbody.world_add()
    world = scene.rigidbody_world
    assert world and world.effector_weights and original.effector_weights
    if not has_settings:
        _copy_numbers(original, world)
        _copy_numbers(original.effector_weights, world.effector_weights)
        world.point_cache.frame_start = original.point_cache.frame_start
        world.point_cache.frame_end = original.point_cache.frame_end
    if fields := original.effector_weights.collection:
        world.effector_weights.collection = parts[fields]
    for name in ("collection", "constraints"):
        if members := getattr(original, name):
            collection = copies.keep(bpy.data.collections.new("Southpaw"))
            for member in members.all_objects[:]:
                collection.objects.link(parts[member])
            setattr(world, name, collection)


def remove_rigid_bodies(scene: bpy.types.Scene) -> None:
    """Frees the joints, and then the world with its bodies. Any other order reads freed memory."""
    if not (world := scene.rigidbody_world):
        return
    # Each operator first evaluates the scene, so that is emptied.
    bodies, joints = world.collection, world.constraints.objects[:] if world.constraints else []
    world.collection = world.constraints = None
    unlink_all(scene)
    layer = scene.view_layers[0]
    for joint in joints:
        if joint.rigid_body_constraint:
            scene.collection.objects.link(joint)
            layer.objects.active = joint
            with bpy.context.temp_override(scene=scene, view_layer=layer, object=joint):
                bpy.ops.rigidbody.constraint_remove()
            scene.collection.objects.unlink(joint)
    world.collection = bodies
    with bpy.context.temp_override(scene=scene):
        bpy.ops.rigidbody.world_remove()


def unlink_all(scene: bpy.types.Scene) -> None:
    for child in scene.collection.children[:]:
        scene.collection.children.unlink(child)
    for member in scene.collection.objects[:]:
        scene.collection.objects.unlink(member)


def _copy_numbers(source: bpy.types.bpy_struct, target: bpy.types.bpy_struct) -> None:
    for setting in source.bl_rna.properties:
        if setting.type in {"BOOLEAN", "INT", "FLOAT"} and not setting.is_readonly:
            setattr(target, setting.identifier, getattr(source, setting.identifier))
