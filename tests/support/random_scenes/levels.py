"""Random data for the engine: bodies, colliders, paths, shadows, attributes and properties."""

import bpy

from support import scenes

from .stacks import add_guide


def add_level_data(builder):
    if not (owner := builder.pick("MESH")):
        return
    kind = builder.random.choice(["body", "collider", "path", "shadow", "attribute", "property"])
    if kind == "body" and not (owner.override_library or owner.hide_viewport):
        with bpy.context.temp_override(object=owner, active_object=owner):
            bpy.ops.rigidbody.object_add(type="PASSIVE")
        # Blender can crash on the second frame if it shapes a body from a mesh that moves.
        owner.rigid_body.kinematic, owner.rigid_body.mesh_source = True, "BASE"
        owner.rigid_body.collision_shape = builder.random.choice(
            ["BOX", "SPHERE", "CONVEX_HULL", "MESH"]
        )
    elif kind == "collider":
        name = builder.random.choice(["UCX_{}", "UBX_{}", "{}-colonly", "{}-convcol"])
        collider = scenes.add(name.format(owner.name), builder.mesh(), builder.beside(owner))
        builder.place(collider, builder.random.choice([owner, None]))
    elif kind == "path":
        path = add_guide(builder, owner, "CURVE")
        path.data.bevel_depth = builder.random.choice([0, 0.1])
    elif kind == "shadow":
        setattr(owner, builder.random.choice(["visible_camera", "visible_shadow"]), False)
    elif kind == "attribute" and not owner.data.library:
        domain = builder.random.choice(["POINT", "FACE", "CORNER"])
        for element in owner.data.attributes.new("_sway", "FLOAT", domain).data:
            element.value = builder.random.random()
    elif kind == "property":
        owner["target"] = builder.target_for(owner)
        for frame in (2, 10):
            owner["heat"] = int(builder.random.random() * 64) / 64  # A key holds it exactly.
            owner.keyframe_insert('["heat"]', frame=frame)


def add_joined_bodies(builder):
    """Adds two bodies that stand still, of any shape, with a joint or as one compound."""
    shapes = ["BOX", "SPHERE", "CAPSULE", "CYLINDER", "CONE", "CONVEX_HULL", "MESH"]
    bodies = [scenes.add("Part", builder.mesh()) for _ in range(2)]
    for body in bodies:
        scenes.rigid_body(body, "PASSIVE", builder.random.choice(shapes))
        body.rigid_body.mesh_source = builder.random.choice(["BASE", "DEFORM", "FINAL"])
        body.modifiers.new("Modifier", builder.random.choice(["MIRROR", "SMOOTH"]))
        builder.place(body, None)
    if builder.chance(0.3):
        bodies[0].rigid_body.collision_shape, bodies[1].parent = "COMPOUND", bodies[0]
    else:
        kind = builder.random.choice(["FIXED", "HINGE", "SLIDER", "PISTON", "GENERIC"])
        limits = {f"use_limit_{axis}": True for axis in ("lin_x", "ang_x", "ang_z")}
        builder.place(scenes.joint(kind, *bodies, **limits), None)


def add_round_collider(builder):
    if owner := builder.pick("MESH"):
        name = builder.random.choice(["USP_{}", "UCP_{}", "{}-col", "{}-convcolonly"])
        collider = scenes.add(name.format(owner.name), builder.mesh(), builder.beside(owner))
        builder.place(collider, builder.random.choice([owner, None]))
