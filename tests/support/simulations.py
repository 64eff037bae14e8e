"""A scene with every kind of simulation, among all that makes an export change settings."""

import bpy

from support.scenes import add, geometry_nodes, primitive, rig, scatter, solid

LAST_FRAME = 6


def simulated_scene(scene):
    """Everything hangs on an animated rig, and something follows each simulated surface."""
    scene.frame_end, scene.render.use_simplify = LAST_FRAME, True
    scene.render.simplify_subdivision = 0
    armature = rig({"Bone": ((0, 0, 0), (0, 0, 1), "")})
    bone = armature.pose.bones[0]
    bone.constraints.new("LIMIT_SCALE")
    for frame in (1, LAST_FRAME):
        bone.location.x = frame / 10
        bone.keyframe_insert("location", frame=frame)
    track = armature.animation_data.nla_tracks.new()
    track.strips.new("Strip", 1, armature.animation_data.action)
    source = solid("Source", hide_render=True, location=(0, 9, 0))
    for number, simulate in enumerate(_SIMULATIONS):
        owner = primitive("grid", x_subdivisions=2, y_subdivisions=2, location=(3 * number, 0, 1))
        owner.name = simulate.__name__.strip("_")
        owner.parent, owner.parent_type, owner.parent_bone = armature, "BONE", "Bone"
        simulate(owner, source)
        owner.modifiers.new("Subdivision", "SUBSURF")
        solid(f"On {owner.name}", parent=owner, parent_type="VERTEX")
    floor = primitive("plane", size=50, location=(0, 0, -1))
    floor.modifiers.new("Collision", "COLLISION")
    floor.hide_render = True
    hide = ("GeometryNodeDeleteGeometry", {"Selection": ("GeometryNodeIsViewport", {}, 0)})
    geometry_nodes(scatter(solid("Ground", location=(0, 5, 0)), source), hide)
    return armature


def point_caches(scene):
    """Found without Southpaw's help."""
    found = [scene.rigidbody_world.point_cache]
    for owner in bpy.data.objects:
        found += [system.point_cache for system in owner.particle_systems]
        for modifier in owner.modifiers:
            if modifier.type in {"CLOTH", "SOFT_BODY"}:
                found.append(modifier.point_cache)
            elif canvas := getattr(modifier, "canvas_settings", None):
                found += [surface.point_cache for surface in canvas.canvas_surfaces]
    return found


def _cloth(owner, _):
    owner.modifiers.new("Cloth", "CLOTH")


def _skinned_cloth(owner, _):
    owner.vertex_groups.new(name="Bone").add(range(9), 1, "REPLACE")
    owner.modifiers.new("Armature", "ARMATURE").object = owner.parent
    owner.modifiers.new("Cloth", "CLOTH")
    owner.parent = None


def _soft_body(owner, _):
    owner.modifiers.new("Soft Body", "SOFT_BODY")


def _particles(owner, source):
    settings = owner.modifiers.new("Particles", "PARTICLE_SYSTEM").particle_system.settings
    settings.count, settings.frame_end, settings.lifetime = 6, 2, LAST_FRAME
    settings.render_type, settings.instance_object = "OBJECT", source
    return settings


def _thinned_particles(owner, source):
    _particles(owner, source).display_percentage = 50


def _hair(owner, source):
    _particles(owner, source).type = "HAIR"
    owner.particle_systems[0].use_hair_dynamics = True


def _waves(owner, _):
    owner.modifiers.new("Paint", "DYNAMIC_PAINT")
    bpy.ops.dpaint.type_toggle(type="CANVAS")
    owner.modifiers[0].canvas_settings.canvas_surfaces[0].surface_type = "WAVE"


def _nodes(owner, _):
    add_zone(owner)


def add_zone(owner):
    """Adds a simulation zone that lifts the mesh by 0.1 on each frame."""
    geometry_nodes(owner, ("GeometryNodeSetPosition", {"Offset": (0, 0, 0.1)}))
    tree = owner.modifiers[-1].node_group
    first, last = (tree.nodes.new(f"GeometryNodeSimulation{end}") for end in ("Input", "Output"))
    first.pair_with_output(last)
    chain = [tree.nodes["Group Input"], first, tree.nodes["Set Position"], last]
    for node, later in zip(chain, [*chain[1:], tree.nodes["Group Output"]], strict=True):
        tree.links.new(node.outputs["Geometry"], later.inputs["Geometry"])


def _rigid_bodies(owner, _):
    bpy.ops.rigidbody.object_add(type="PASSIVE")
    owner.rigid_body.kinematic = True
    swinging = primitive("cube", size=0.5, location=(owner.location.x, 2, 1))
    bpy.ops.rigidbody.object_add()
    # On a joint to a body that is animated, Blender's own result differs from run to run.
    hook = primitive("cone", radius1=0.1, depth=0.1, location=(owner.location.x, 4, 1))
    bpy.ops.rigidbody.object_add(type="PASSIVE")
    joint = bpy.context.view_layer.objects.active = add("Joint", location=hook.location)
    bpy.ops.rigidbody.constraint_add(type="POINT")
    joint.rigid_body_constraint.object1, joint.rigid_body_constraint.object2 = hook, swinging


_SIMULATIONS = (
    *(_cloth, _skinned_cloth, _soft_body, _particles, _thinned_particles, _hair, _waves),
    *(_nodes, _rigid_bodies),
)
