"""Small scenes, and what Blender says they look like."""

import bpy
import numpy as np
from mathutils import Matrix

LOPSIDED = [(0, 0, 0), (1, 0, 0), (0, 2, 0), (0.25, 0.5, 3)]
LOPSIDED_FACES = [(0, 2, 1), (0, 1, 3), (1, 2, 3), (2, 0, 3)]


def add(name, data=None, into=None, **settings):
    added = bpy.data.objects.new(name, data)
    (into or bpy.context.scene.collection).objects.link(added)
    for key, value in settings.items():
        setattr(added, key, value)
    return added


def mesh(points=LOPSIDED, faces=LOPSIDED_FACES, name="Mesh"):
    data = bpy.data.meshes.new(name)
    data.from_pydata(points, [], faces)
    return data


def solid(name="Solid", into=None, **settings):
    """A tetrahedron that no mirror or turn maps onto itself."""
    return add(name, mesh(name=name), into, **settings)


def primitive(kind, **arguments):
    getattr(bpy.ops.mesh, f"primitive_{kind}_add")(**arguments)
    return bpy.context.object


def collection(name, parent=None, **settings):
    """Pass `parent=False` for one that is in no scene."""
    added = bpy.data.collections.new(name)
    if parent is not False:
        (parent or bpy.context.scene.collection).children.link(added)
    for key, value in settings.items():
        setattr(added, key, value)
    return added


def instance(name, source, into=None, **settings):
    return add(name, None, into, instance_type="COLLECTION", instance_collection=source, **settings)


def layer(collection):
    return bpy.context.view_layer.layer_collection.children[collection.name]


def window():
    """In 4.2, `bpy.context.window` has no proper owner, so assigning through it spoils memory."""
    return bpy.context.window_manager.windows[0]


def geometry_nodes(owner, *steps):
    """A chain of nodes, each (type, {input: value}). A value can be (type, inputs, output)."""
    tree = bpy.data.node_groups.new("Nodes", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")

    def make(kind, inputs):
        node = tree.nodes.new(kind)
        for name, value in inputs.items():
            if isinstance(value, tuple) and isinstance(value[0], str):
                tree.links.new(make(*value[:2]).outputs[value[2]], node.inputs[name])
            else:
                node.inputs[name].default_value = value
        return node

    last = tree.nodes.new("NodeGroupInput")
    for step in (*steps, ("NodeGroupOutput", {})):
        node = make(*step)
        tree.links.new(last.outputs[0], node.inputs[0])
        last = node
    owner.modifiers.new("Nodes", "NODES").node_group = tree


def scatter(owner, source, as_instance=True, **inputs):
    """Instances an object or a collection on the points of `owner`."""
    if isinstance(source, bpy.types.Collection):
        info = ("GeometryNodeCollectionInfo", {"Collection": source}, "Instances")
    else:
        info = (
            "GeometryNodeObjectInfo",
            {"Object": source, "As Instance": as_instance},
            "Geometry",
        )
    geometry_nodes(owner, ("GeometryNodeInstanceOnPoints", {"Instance": info, **inputs}))
    return owner


def join(owner, *kinds):
    """Adds what each of these nodes makes to the geometry of `owner`."""
    geometry_nodes(owner, ("GeometryNodeJoinGeometry", {}))
    tree = owner.modifiers[-1].node_group
    for kind in kinds:
        tree.links.new(tree.nodes.new(kind).outputs[0], tree.nodes["Join Geometry"].inputs[0])
    return owner


def rig(bones, name="Rig", into=None, **settings):
    """`bones` maps each name to (head, tail, parent's name)."""
    armature = add(name, bpy.data.armatures.new(name), into, **settings)
    bpy.context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    for bone_name, (head, tail, parent) in bones.items():
        bone = armature.data.edit_bones.new(bone_name)
        bone.head, bone.tail, bone.parent = head, tail, armature.data.edit_bones.get(parent)
    bpy.ops.object.mode_set(mode="OBJECT")
    return armature


def left_handed(points, forward="+y"):
    x, y, z = np.moveaxis(np.asarray(points, float), -1, 0)
    return np.stack([x, z, y] if forward == "+y" else [-x, z, -y], axis=-1)


def rendered_triangles(forward="+y"):
    """(n, 3, 3): what a render engine is handed, left-handed and wound to face outward."""
    found = [np.zeros((0, 3, 3))]

    class Probe(bpy.types.RenderEngine):
        bl_idname = bl_label = "PROBE"

        def render(self, depsgraph):
            # An instance's own `matrix_world` can be wrong for the first in the list.
            columns = np.empty((len(depsgraph.object_instances), 4, 4), np.float32)
            depsgraph.object_instances.foreach_get("matrix_world", columns.ravel())
            for shown, place in zip(depsgraph.object_instances, columns, strict=True):
                if shown.object.type == "MESH" and shown.show_self:
                    data, matrix = shown.object.data, Matrix(place.T.tolist())
                    points = np.array([matrix @ vertex.co for vertex in data.vertices])
                    triangles = [triangle.vertices[:] for triangle in data.loop_triangles]
                    if triangles:
                        found.append(points[triangles][:, :: 1 if matrix.is_negative else -1])

    scene = bpy.context.scene
    before = scene.render.engine, scene.camera
    camera = add("Probe", bpy.data.cameras.new("Probe"))
    bpy.utils.register_class(Probe)
    try:
        scene.render.engine, scene.camera = "PROBE", camera
        scene.render.resolution_percentage = 1
        bpy.ops.render.render()
    finally:
        scene.render.engine, scene.camera = before
        bpy.utils.unregister_class(Probe)
        bpy.data.batch_remove([camera, camera.data])
    return left_handed(np.concatenate(found), forward)


def assert_same_triangles(actual, expected, tolerance=1e-4):
    """In any order, and starting at any corner, but with the same winding."""
    assert len(actual) == len(expected) > 0, f"{len(actual)} triangles, not {len(expected)}"
    turns = np.stack([np.roll(actual, step, axis=1) for step in range(3)])
    free = np.ones(len(actual), bool)
    for triangle in expected:
        errors = np.where(free, np.abs(turns - triangle).max(axis=(2, 3)).min(axis=0), np.inf)
        assert errors.min() <= tolerance, f"the nearest to {triangle} is {errors.min()} away"
        free[errors.argmin()] = False


def assert_as_rendered(file, forward="+y", unit=1.0):
    assert_same_triangles(file.world_triangles(), rendered_triangles(forward) * unit)


def codes(report):
    return [(warning.code, warning.subject) for warning in report.warnings]


def rigid_body(owner, kind="ACTIVE", shape=None, **settings):
    bpy.context.view_layer.objects.active = owner
    bpy.ops.rigidbody.object_add(type=kind)
    for key, value in ({"collision_shape": shape} if shape else {}).items() | settings.items():
        setattr(owner.rigid_body, key, value)
    return owner


def joint(kind, first, second, placed=None, **settings):
    """Adds an empty, with the properties in `placed`, that joins two rigid bodies."""
    owner = bpy.context.view_layer.objects.active = add("Joint", **(placed or {}))
    bpy.ops.rigidbody.constraint_add(type=kind)
    for key, value in {"object1": first, "object2": second, **settings}.items():
        setattr(owner.rigid_body_constraint, key, value)
    return owner


def spline(kind, points, name="Path", into=None, **settings):
    """Adds a curve object of one spline. Bezier handles are automatic."""
    data = bpy.data.curves.new(name, "CURVE")
    data.dimensions = "3D"
    made = data.splines.new(kind)
    controls = made.bezier_points if kind == "BEZIER" else made.points
    controls.add(len(points) - 1)
    for control, point in zip(controls, points, strict=True):
        control.co = point if kind == "BEZIER" else (*point, 1)[:4]
        if kind == "BEZIER":
            control.handle_left_type = control.handle_right_type = "AUTO"
    for key, value in settings.items():
        setattr(made, key, value)
    return add(name, data, into)
