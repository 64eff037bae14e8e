"""Random curves, text, loose edges, particles and levels of detail."""

import bpy

from support import scenes

from .stacks import add_guide


def add_curve(builder):
    if not (neighbour := builder.pick()):
        return
    kind, into = (
        builder.random.choice(["BEZIER", "POLY", "TEXT", "WIRE"]),
        builder.beside(neighbour),
    )
    points = [builder.vector(2) for _ in range(4)]
    if kind == "TEXT":
        added = scenes.add("Sign", bpy.data.curves.new("Sign", "FONT"), into)
        added.data.body, added.data.extrude = "LT", builder.random.choice([0, 0.1])
    elif kind == "WIRE":
        added = scenes.add("Wire", bpy.data.meshes.new("Wire"), into)
        added.data.from_pydata(points, [(0, 1), (1, 2)], [])
    else:
        added = scenes.spline(kind, points, into=into, use_cyclic_u=builder.chance(0.3))
        added.data.resolution_u, added.data.bevel_resolution = 3, 1
        added.data.bevel_depth = builder.random.choice([0, 0.1])
        if builder.chance(0.3):
            added.data.bevel_mode = "OBJECT"
            added.data.bevel_object = add_guide(builder, neighbour, "CURVE")
    builder.place(added, builder.random.choice([neighbour, None]))
    if builder.chance(0.3):
        builder.animate(added)
    builder.objects.append(added)


def add_particles(builder):
    owner = builder.pick("MESH")
    if not owner or owner.override_library:
        return
    settings = owner.modifiers.new("Grass", "PARTICLE_SYSTEM").particle_system.settings
    settings.type, settings.count, settings.render_type = "HAIR", 5, "OBJECT"
    settings.instance_object = builder.target_for(owner, "MESH")


def add_artists_levels(builder):
    """Adds two meshes that the option `lods` folds into one."""
    if not (neighbour := builder.pick()):
        return
    levels = [scenes.add(f"Rock_LOD{n}", builder.mesh(), builder.beside(neighbour)) for n in (0, 1)]
    levels[0].modifiers.new("Subdivision", "SUBSURF")
    builder.place(levels[0], builder.random.choice([neighbour, None]))
    levels[1].parent = levels[0]
