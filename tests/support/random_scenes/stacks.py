"""Random modifiers and node trees, many of which read another object."""

import bpy

from support import scenes

_ANY, _MESH, _LATTICE, _CURVE = (), ("MESH",), "LATTICE", "CURVE"
_MODIFIERS = {
    # The property that names another object, what that must be, and a number that can be keyed.
    "ARRAY": ("offset_object", _ANY, None),
    "BEVEL": (None, None, "width"),
    "BOOLEAN": ("object", _MESH, None),
    "CAST": ("object", _ANY, "factor"),
    "CORRECTIVE_SMOOTH": (None, None, "factor"),
    "CURVE": ("object", _CURVE, None),
    "DATA_TRANSFER": ("object", _MESH, "mix_factor"),
    "DECIMATE": (None, None, "ratio"),
    "DISPLACE": ("texture_coords_object", _ANY, "strength"),
    "HOOK": ("object", _ANY, "strength"),
    "LATTICE": ("object", _LATTICE, "strength"),
    "MIRROR": ("mirror_object", _ANY, None),
    "NORMAL_EDIT": ("target", _ANY, "mix_factor"),
    "REMESH": (None, None, None),
    "SHRINKWRAP": ("target", _MESH, "offset"),
    "SIMPLE_DEFORM": ("origin", _ANY, "angle"),
    "SMOOTH": (None, None, "factor"),
    "SOLIDIFY": (None, None, "thickness"),
    "SUBSURF": (None, None, None),
    "TRIANGULATE": (None, None, None),
    "UV_PROJECT": (None, None, "scale_x"),
    "UV_WARP": ("object_from", _ANY, "rotation"),
    "WAVE": ("start_position_object", _ANY, "height"),
    "WEIGHTED_NORMAL": (None, None, None),
}


def add_modifier(builder):
    if not (owner := builder.pick("MESH")):
        return
    kind = builder.random.choice(list(_MODIFIERS))
    pointer, wanted, number = _MODIFIERS[kind]
    modifier = owner.modifiers.new(kind.title(), kind)
    if wanted in (_LATTICE, _CURVE):
        setattr(modifier, pointer, add_guide(builder, owner, wanted))
    elif pointer:
        setattr(modifier, pointer, builder.target_for(owner, *wanted))
    _configure(builder, modifier, owner)
    if number and builder.chance(0.35):
        for frame in (2, 10):
            setattr(modifier, number, builder.random.uniform(0.2, 1))
            modifier.keyframe_insert(number, frame=frame)
    modifier.show_viewport = not builder.chance(0.05)
    modifier.show_render = not builder.chance(0.05)
    _move_up(builder, owner)


def _configure(builder, modifier, owner):
    if modifier.type == "ARRAY":
        modifier.use_object_offset = True
    elif modifier.type == "DATA_TRANSFER":
        modifier.use_loop_data, modifier.loop_mapping = True, "POLYINTERP_NEAREST"
        modifier.data_types_loops = {builder.random.choice(["CUSTOM_NORMAL", "UV"])}
    elif modifier.type == "DISPLACE":
        modifier.texture = bpy.data.textures.new("Clouds", "CLOUDS")
        modifier.texture.noise_scale = 4
        modifier.texture_coords = builder.random.choice(["LOCAL", "GLOBAL", "OBJECT"])
    elif modifier.type == "HOOK":
        modifier.vertex_indices_set([0, 3])
    elif modifier.type == "NORMAL_EDIT":
        modifier.no_polynors_fix = True
    elif modifier.type == "REMESH":
        modifier.mode, modifier.octree_depth = "BLOCKS", 2
    elif modifier.type == "SUBSURF":
        modifier.render_levels = 1 + builder.chance(0.5)
    elif modifier.type == "UV_PROJECT":
        modifier.projectors[0].object = builder.target_for(owner)
    elif modifier.type == "UV_WARP":
        modifier.object_to = builder.target_for(owner)


def add_guide(builder, owner, kind):
    """Makes a lattice or a curve beside the owner."""
    if kind == _LATTICE:
        data = bpy.data.lattices.new("Cage")
        data.points[0].co_deform = builder.vector()
    else:
        data = bpy.data.curves.new("Path", "CURVE")
        data.dimensions = "3D"
        spline = data.splines.new("NURBS")
        spline.points.add(3)
        for number, point in enumerate(spline.points):
            point.co = (2 * number, *builder.vector()[:2], 1)
        spline.use_endpoint_u = True
    guide = scenes.add("Guide", data, builder.beside(owner), scale=(3, 3, 3))
    if builder.chance(0.5):
        builder.animate(guide)
    return guide


def add_node_tree(builder):
    if not (owner := builder.pick("MESH")):
        return
    target, shape = builder.target_for(owner), builder.target_for(owner, "MESH")
    source = builder.random.choice(
        [
            target,
            target,
            ("GeometryNodeSelfObject", {}, 0),
            ("GeometryNodeInputActiveCamera", {}, 0),
        ]
    )
    vector = builder.random.choice(
        [
            ("GeometryNodeObjectInfo", {"Object": source}, "Location"),
            ("GeometryNodeObjectInfo", {"Object": source}, "Scale"),
            ("GeometryNodeInputSceneTime", {}, "Seconds"),
            ("GeometryNodeIsViewport", {}, 0),
        ]
    )
    geometry = (
        "GeometryNodeObjectInfo",
        {"Object": shape, "As Instance": builder.chance(0.5)},
        "Geometry",
    )
    bent = ("ShaderNodeVectorMath", {0: vector, 1: ("GeometryNodeInputNormal", {}, 0)}, 0)
    step = builder.random.choice(
        [
            ("GeometryNodeSetPosition", {"Offset": bent}),
            ("GeometryNodeTransform", {"Translation": vector}),
            ("GeometryNodeInstanceOnPoints", {"Instance": geometry, "Scale": vector}),
            ("GeometryNodeJoinGeometry", {0: geometry}),
        ]
    )
    scenes.geometry_nodes(owner, step)
    for node in owner.modifiers[-1].node_group.nodes:
        if node.type == "OBJECT_INFO":
            node.transform_space = builder.random.choice(["ORIGINAL", "RELATIVE"])
            if any(link.from_node.type == "SELF_OBJECT" for link in node.inputs[0].links):
                node.transform_space = "ORIGINAL"  # Relative to itself, it has only rounding.
    _move_up(builder, owner)


def _move_up(builder, owner):
    last = len(owner.modifiers) - 1
    if last and not owner.override_library and builder.chance(0.4):
        owner.modifiers.move(last, builder.random.randrange(last))
