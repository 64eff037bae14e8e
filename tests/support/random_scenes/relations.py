"""Random constraints, drivers and bendy bones."""

from .stacks import add_guide

_CONSTRAINTS = (
    *("COPY_LOCATION", "COPY_ROTATION", "COPY_SCALE", "COPY_TRANSFORMS", "CHILD_OF"),
    *("DAMPED_TRACK", "STRETCH_TO", "LIMIT_DISTANCE", "FOLLOW_PATH", "SHRINKWRAP"),
)
_LENGTHS = {"LIMIT_DISTANCE": "distance", "STRETCH_TO": "rest_length"}


def add_constraint(builder):
    if not (owner := builder.pick()):
        return
    kind, holder = builder.random.choice(_CONSTRAINTS), owner
    if owner.pose and builder.chance(0.8):
        holder = builder.random.choice(owner.pose.bones[:])
        kind = "IK" if builder.chance(0.2) else kind
    elif builder.chance(0.15) and not owner.parent:
        owner.parent = builder.target_for(owner, "MESH")
        owner.parent_type = "VERTEX" if owner.parent else "OBJECT"
        return
    constraint = holder.constraints.new(kind)
    if kind == "FOLLOW_PATH":
        constraint.target, constraint.use_fixed_location = add_guide(builder, owner, "CURVE"), True
    else:
        constraint.target = builder.target_for(owner, *["MESH"] * (kind == "SHRINKWRAP"))
    if kind in _LENGTHS:  # At 0, Blender takes whichever length it first evaluates.
        setattr(constraint, _LENGTHS[kind], 2.0)
    if constraint.target and constraint.target.pose and hasattr(constraint, "subtarget"):
        constraint.subtarget = builder.random.choice(["", "B1"])
    for frame in (2, 10) if builder.chance(0.3) else ():
        constraint.influence = builder.random.random()
        constraint.keyframe_insert("influence", frame=frame)


def add_driver(builder):
    if not (owner := builder.pick()):
        return
    places = [(owner, "location", 1), (owner, "rotation_euler", 2), (owner, "hide_render", -1)]
    if owner.pose:
        places += [(bone, "rotation_euler", 0) for bone in owner.pose.bones]
    if owner.type in ("LIGHT", "CAMERA") and not owner.data.library:
        places += [(owner.data, "energy" if owner.type == "LIGHT" else "lens", -1)] * 3
    if owner.type == "MESH" and owner.data.shape_keys and not owner.data.library:
        places += [(owner.data.shape_keys.key_blocks[-1], "value", -1)] * 3
    holder, path, index = builder.random.choice(places)
    driver = holder.driver_add(path, index).driver
    value = "sin(frame / 5)"
    if (target := builder.target_for(owner)) and builder.chance(0.7):
        variable, value = driver.variables.new(), "sin(var)"
        if builder.chance(0.5):
            variable.targets[0].id, variable.targets[0].data_path = target, "location[0]"
        else:
            variable.type, variable.targets[0].id = "TRANSFORMS", target
            variable.targets[0].bone_target = "B1" if target.pose else ""
    scaled = {
        "hide_render": f"{value} > 0.5",
        "lens": f"40 + 9 * {value}",
        "energy": f"2 + {value}",
    }
    driver.expression = scaled.get(path, value)


def bend_bones(builder):
    rig = builder.pick("ARMATURE")
    if rig and not rig.data.library:
        builder.random.choice(rig.data.bones[:]).bbone_segments = builder.random.randint(2, 4)
        for bone in rig.pose.bones:
            bone.bbone_curveinx = builder.random.uniform(-0.3, 0.3)
    body = builder.pick("MESH")
    for modifier in body.modifiers if body and builder.chance(0.3) else ():
        if modifier.type == "ARMATURE":
            modifier.use_deform_preserve_volume = True
