"""Animated scenes, and where Blender puts their vertices."""

import math

import bpy
import numpy as np
import pytest

from . import scenes

TOLERANCE = 1e-4
HAS_SLOTS = bpy.app.version >= (4, 4)


def curves(owner):
    """Of its active action."""
    animation = owner.animation_data
    if not HAS_SLOTS:
        return animation.action.fcurves
    return animation.action.layers[0].strips[0].channelbag(animation.action_slot).fcurves


def key(holder, path, values, interpolation="BEZIER"):
    """Keys a property with {frame: value}, in the active action."""
    for frame, value in values.items():
        if path.startswith("["):
            holder[path[2:-2]] = value
        else:
            setattr(holder, path, value)
        holder.keyframe_insert(path, frame=frame)
    prefix = "" if holder == holder.id_data else holder.path_from_id()
    for curve in curves(holder.id_data):
        if curve.data_path.endswith(path) and curve.data_path.startswith(prefix):
            for point in curve.keyframe_points:
                point.interpolation = interpolation
            curve.update()


def new_action(owner, name):
    action = owner.animation_data_create().action = bpy.data.actions.new(name)
    return action


def push_down(owner, track=None, start=None):
    """Moves the active action to a strip, on a new track unless one is given."""
    animation = owner.animation_data
    action, slot = animation.action, getattr(animation, "action_slot", None)
    if track is None:
        track = animation.nla_tracks.new()
        track.name = action.name
    strip = track.strips.new(action.name, start or int(action.frame_range[0]), action)
    if HAS_SLOTS:
        strip.action_slot = slot
    animation.action = None
    return track


def play(owner, action):
    """Has Blender play only this action on it."""
    animation = owner.animation_data_create()
    animation.use_nla, animation.action = False, bpy.data.actions[action]
    if HAS_SLOTS and not animation.action_slot:
        animation.action_slot = animation.action_suitable_slots[0]


def unpose(rig):
    for bone in rig.pose.bones:
        bone.matrix_basis.identity()


def drive(holder, path, expression, index=-1, **variables):
    """Each variable is (data-block, path)."""
    driver = holder.driver_add(path, index).driver
    driver.expression = expression
    for name, (block, source) in variables.items():
        variable = driver.variables.new()
        variable.name, variable.targets[0].id_type = name, block.id_type
        variable.targets[0].id, variable.targets[0].data_path = block, source
    return driver


def constrain(holder, kind, **settings):
    constraint = holder.constraints.new(kind)
    for name, value in settings.items():
        setattr(constraint, name, value)
    return constraint


def skin(rig, name="Skin", size=0.1):
    """A small tetrahedron at the tail of each deform bone."""
    bones = [bone for bone in rig.data.bones if bone.use_deform]
    corners = np.array(scenes.LOPSIDED) * size
    points = [corner + bone.tail_local for bone in bones for corner in corners]
    faces = [
        np.add(face, 4 * n).tolist() for n in range(len(bones)) for face in scenes.LOPSIDED_FACES
    ]
    body = scenes.add(name, scenes.mesh(points, faces, name), rig.users_collection[0], parent=rig)
    body.modifiers.new("Armature", "ARMATURE").object = rig
    for number, bone in enumerate(bones):
        body.vertex_groups.new(name=bone.name).add(range(4 * number, 4 * number + 4), 1, "REPLACE")
    return body


def arm(count=2, name="Rig", prefix="b", length=1.5, **settings):
    """A skinned, crooked chain of bones b0, b1 and so on."""
    joints = [(0.03 * (n % 2), 0.02 * n / count, length * n / count) for n in range(count + 1)]
    bones = {f"{prefix}{n}": (joints[n], joints[n + 1], f"{prefix}{n - 1}") for n in range(count)}
    rig = scenes.rig(bones, name, **settings)
    skin(rig, f"{name} skin")
    return rig


def swing(bone, frames=(1, 11), turn=(0.8, 0.5, 0.1, 0.3), interpolation="BEZIER"):
    values = dict(zip(frames, [(1, 0, 0, 0), turn] * len(frames), strict=False))
    key(bone, "rotation_quaternion", values, interpolation)


def with_shape_key(owner, name="Smile", offset=(0.1, 0.2, 0.3)):
    if not owner.data.shape_keys:
        owner.shape_key_add(name="Basis")
    shape = owner.shape_key_add(name=name, from_mix=False)
    shape.data[1].co = np.add(shape.data[1].co, offset)
    shape.value = 0
    return shape


def go_to(frame):
    bpy.context.scene.frame_set(math.floor(frame), subframe=frame % 1)


def blender_points():
    """The corners (n, 3) of all triangles that are rendered now, left-handed."""
    found = [np.zeros((0, 3))]
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        hidden = instance.object.hide_render or (instance.parent and instance.parent.hide_render)
        if instance.object.type == "MESH" and not hidden and len(instance.object.data.polygons):
            data, matrix = instance.object.data, np.array(instance.matrix_world)
            points = np.array([vertex.co for vertex in data.vertices])
            corners = np.ravel([triangle.vertices for triangle in data.loop_triangles])
            found.append(points[corners] @ matrix[:3, :3].T + matrix[:3, 3])
    return scenes.left_handed(np.concatenate(found))


def distance(actual, expected):
    """The farthest that a point of either set is from the other set."""
    assert len(actual) == len(expected)
    actual, expected = np.unique(actual, axis=0), np.unique(expected, axis=0)
    gaps = np.linalg.norm(actual[:, None] - expected, axis=2)
    return max(gaps.min(axis=0).max(), gaps.min(axis=1).max()) if gaps.size else 0


def assert_plays(file, name, start, end, step=0.37, tolerance=TOLERANCE, convert=1):
    """The clip is what Blender shows as it is set up now, on frames and between them."""
    render = bpy.context.scene.render
    rate = render.fps / render.fps_base
    assert file.clip(name).duration == pytest.approx((end - start) / rate)
    whole = np.linspace(start, end, 9).round().clip(start, end)
    for frame in np.unique([*np.arange(start, end, step), *whole, end]).astype(np.float32).tolist():
        go_to(frame)
        actual = file.world_triangles(name, (frame - start) / rate).reshape(-1, 3)
        error = distance(actual, blender_points() * convert)
        assert error <= tolerance, f"{name} is {error * 1000:.3f} mm off on frame {frame}"


def names(file):
    return [clip.name for clip in file.clips]


def tracks(file, clip):
    """By (node, motion)."""
    return {(track.node.name, track.motion.name): track for track in file.clip(clip).tracks}
