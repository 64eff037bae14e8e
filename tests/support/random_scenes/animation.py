"""Random shape keys, NLA strips, markers and simulations."""

import bpy

from support import clips, scenes


def add_shape_keys(builder):
    """Adds keyed shape keys, which are absolute in a third of the cases."""
    owner = builder.pick("MESH")
    if not owner or owner.data.library or owner.data.shape_keys:
        return
    blocks = [owner.shape_key_add(from_mix=False) for _ in range(3)]
    for block in blocks[1:]:
        builder.random.choice(block.data[:]).co = builder.vector()
    if builder.chance(0.33):
        owner.data.shape_keys.use_relative = False
        clips.key(owner.data.shape_keys, "eval_time", {2: 0, 10: 20})
    else:
        clips.key(blocks[-1], "value", {2: 0, 10: builder.random.random()})


def add_strips(builder):
    """Moves the actions of some objects to NLA tracks, of which several share a name."""
    for owner in builder.objects:
        if owner.animation_data and owner.animation_data.action and builder.chance(0.6):
            owner.animation_data.action.pose_markers.new("Step").frame = 4
            track = clips.push_down(owner, start=builder.random.randint(1, 3))
            track.name = builder.random.choice(["Walk", "Jump"])
            track.strips[0].scale = builder.random.choice([1, 0.5])
            track.strips[0].use_reverse = builder.chance(0.2)
            if builder.chance(0.3):
                builder.animate(owner)


def add_marker(builder):
    bpy.context.scene.timeline_markers.new("Cue", frame=builder.random.randint(1, 12))


def add_simulation(builder):
    """Adds cloth, a soft body or a falling body. `bake_simulations` may bake it later."""
    owner = builder.pick("MESH")
    if not owner or owner.override_library or owner.hide_viewport:
        return
    kind = builder.random.choice(["CLOTH", "CLOTH", "SOFT_BODY", "RIGID_BODY"])
    if kind == "RIGID_BODY":
        owner = owner if builder.chance(0.5) else scenes.add("Crate", builder.mesh())
        # A body that depended on a falling one would make a cycle, whose result is open.
        # So is the start of a falling body that something else moves: Blender's threads race.
        is_free = not (owner.parent or owner.animation_data or owner.constraints)
        is_first = not bpy.context.scene.rigidbody_world
        if is_free and is_first and owner.name in bpy.context.view_layer.objects:
            builder.objects = [other for other in builder.objects if other != owner]
            scenes.rigid_body(owner, shape="BOX")
            bpy.context.scene.rigidbody_world.point_cache.frame_end = 12
    elif modifier := owner.modifiers.new(kind.title(), kind):
        modifier.point_cache.frame_end = 12
        if kind == "CLOTH":
            owner.vertex_groups.new(name="Pin").add([0, 1], 1, "REPLACE")
            modifier.settings.vertex_group_mass = "Pin"


def bake_simulations(builder):
    if builder.chance(0.6):
        bpy.ops.ptcache.bake_all()
