"""Small scenes for the tests of cooked meshes."""

import bpy
import numpy as np
from mathutils.bvhtree import BVHTree

import southpaw
from southpaw.cook.meshes.meshoptimizer import find_meshoptimizer
from southpaw.gather.job import blender_folder
from support.project import need


def need_meshoptimizer():
    try:
        return find_meshoptimizer(blender_folder(), "lods")
    except southpaw.Error:
        return need(None, "meshoptimizer")


def _named(name, smooth):
    node = bpy.context.object
    node.name = node.data.name = name
    if smooth:
        node.data.shade_smooth()
    return node


def sphere(name="Ball", segments=32, smooth=True, **placing):
    bpy.ops.mesh.primitive_uv_sphere_add(segments=segments, ring_count=segments // 2, **placing)
    return _named(name, smooth)


def grid(name="Sheet", cuts=20, size=2, **placing):
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=cuts, y_subdivisions=cuts, size=size, **placing)
    return _named(name, True)


def paint(node, names, choose=lambda centre: 0):
    """`choose` gives each face's slot."""
    for name in names:
        node.data.materials.append(bpy.data.materials.get(name) or bpy.data.materials.new(name))
    for face in node.data.polygons:
        face.material_index = choose(face.center)


def shape_key(node, name, offset, value=1.0):
    """`offset` gives each vertex's."""
    if not node.data.shape_keys:
        node.shape_key_add(name="Basis")
    key = node.shape_key_add(name=name, from_mix=False)
    for point in key.data:
        point.co = np.add(point.co, offset(point.co))
    key.value = value
    return key


def rig(bone_count):
    """Bones named 0, 1..., each posed differently."""
    bpy.ops.object.armature_add(enter_editmode=True)
    node = bpy.context.object
    node.data.edit_bones.remove(node.data.edit_bones[0])
    for index in range(bone_count):
        node.data.edit_bones.new(str(index)).tail = (0, 1, 0)
    bpy.ops.object.mode_set(mode="OBJECT")
    for index, bone in enumerate(node.pose.bones):
        bone.location = (0, 0, 0.5 * index)
    return node


def skin(node, armature, weights):
    """`weights` gives each vertex's, by bone number."""
    for vertex in node.data.vertices:
        for bone, weight in weights(vertex.co).items():
            group = node.vertex_groups.get(str(bone)) or node.vertex_groups.new(name=str(bone))
            group.add([vertex.index], weight, "REPLACE")
    node.modifiers.new("Armature", "ARMATURE").object = armature


def blender_triangles(node):
    """(n, 3, 3) as Blender has them in the world, in the file's axes."""
    evaluated = node.evaluated_get(bpy.context.evaluated_depsgraph_get())
    points = np.array([evaluated.matrix_world @ vertex.co for vertex in evaluated.data.vertices])
    return points[[list(face.vertices) for face in evaluated.data.loop_triangles]][..., [0, 2, 1]]


def drawn_triangles(draw, lod):
    return draw.triangles(lod)[0]


def distance(first, second):
    """The greatest from a corner or middle of either triangles (n, 3, 3) to the others."""
    distances = []
    for start, end in ((first, second), (second, first)):
        indices = np.arange(3 * len(end)).reshape(-1, 3)
        tree = BVHTree.FromPolygons(end.reshape(-1, 3).tolist(), indices.tolist())
        points = np.concatenate([start.reshape(-1, 3), start.mean(axis=1)])
        distances += [tree.find_nearest(point)[3] for point in points.tolist()]
    return max(distances)


def face_normals(triangles):
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    return normals / np.linalg.norm(normals, axis=1, keepdims=True)
