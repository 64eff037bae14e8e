"""Random duplicates of objects, each with something of its own, and materials that many share.

An export reads what duplicates have in common only once, which must lose none of their differences.
"""

import bpy
import numpy as np

from support.looks import new_material

from .materials import packed, pattern


def add_duplicates(builder):
    for _ in range(builder.random.randint(0, 2)):
        _share_a_material(builder)
    for _ in range(builder.random.randint(1, 3)):
        local = [
            added
            for added in builder.objects
            if not (added.rigid_body or added.rigid_body_constraint)
        ]
        if not local:
            return
        weights = [1 + 4 * bool(added.modifiers or added.type == "MESH") for added in local]
        twin = _duplicate(builder, builder.random.choices(local, weights)[0])
        for change in builder.random.sample(_CHANGES, builder.random.randint(1, 3)):
            change(builder, twin)


def _duplicate(builder, source):
    """A skin may get a duplicate of its rig too, in another pose."""
    twin = source.copy()
    builder.beside(source).objects.link(twin)
    twin.delta_location = builder.vector(9)
    if source.data and builder.chance(0.25):
        twin.data = source.data.copy()
    for modifier in twin.modifiers:
        if modifier.type == "ARMATURE" and builder.chance(0.6):
            rig = modifier.object.copy()
            builder.beside(source).objects.link(rig)
            rig.delta_location = builder.vector(9)
            builder.random.choice(rig.pose.bones[:]).rotation_euler = builder.vector()
            if twin.parent == modifier.object:
                twin.parent = rig
            modifier.object = rig
    return twin


def _recolor(builder, twin):
    twin.color, twin.pass_index = (*np.abs(builder.vector()), 1), builder.random.randint(0, 1)
    twin["wear"] = builder.random.random()


def _rescale(builder, twin):
    twin.scale = builder.scale()


def _change_a_modifier(builder, twin):
    for modifier in builder.random.sample(twin.modifiers[:], min(len(twin.modifiers), 1)):
        if modifier.type == "MIRROR":
            modifier.use_axis = (False, True, False)
        elif modifier.type == "ARRAY":
            modifier.relative_offset_displace = (0, 1.5, 0)
        elif modifier.type == "ARMATURE":
            modifier.vertex_group = "B1"
        else:
            modifier.show_viewport = modifier.show_render = False


def _add_a_modifier(builder, twin):
    if twin.type in ("MESH", "CURVE", "FONT"):
        twin.modifiers.new("Own", builder.random.choice(["MIRROR", "SOLIDIFY", "TRIANGULATE"]))


def _own_material(builder, twin):
    if twin.material_slots:
        slot = builder.random.choice(twin.material_slots[:])
        slot.link, slot.material = "OBJECT", builder.random.choice(bpy.data.materials[:])


def _pin_a_shape_key(builder, twin):
    if twin.type == "MESH" and twin.data.shape_keys:
        twin.show_only_shape_key, twin.active_shape_key_index = True, builder.random.randint(0, 1)


def _own_action(builder, twin):
    twin.animation_data_clear()
    if builder.chance(0.5):
        builder.animate(twin)


def _change_visibility(builder, twin):
    name = builder.random.choice(["hide_render", "hide_viewport", "visible_shadow"])
    setattr(twin, name, not getattr(twin, name))


_CHANGES = (
    *(_recolor, _recolor, _rescale, _change_a_modifier, _add_a_modifier, _own_material),
    *(_pin_a_shape_key, _own_action, _change_visibility),
)


def _share_a_material(builder):
    """Its meshes need not have the same layers."""
    tree = new_material(name="Shared")
    glass = packed(
        np.dstack(
            [*np.abs(builder.vector())[:, None, None] * np.ones((4, 4)), np.full((4, 4), 0.6)]
        )
    )
    sources = [
        lambda: tree.add("ObjectInfo").outputs[builder.random.choice(["Color", "Object Index"])],
        lambda: tree.add("Attribute", attribute_type="OBJECT", attribute_name="wear"),
        lambda: tree.add("VertexColor", layer_name=builder.random.choice(["", "Tint"])),
        lambda: tree.texture(
            glass, tree.add("UVMap", uv_map=builder.random.choice(["", "Detail"]))
        ),
        lambda: pattern(builder, tree),
    ]
    first, second = (source() for source in builder.random.sample(sources, 2))
    mixed = tree.mix(
        builder.random.choice(["MULTIPLY", "MIX"]), builder.random.choice([0.4, 1]), first, second
    )
    tree.feed(tree.bsdf, {builder.random.choice(["Base Color", "Base Color", "Roughness"]): mixed})
    bpy.context.scene.render.engine = "CYCLES"  # EEVEE darkens a transparent texel in its own way.
    for owner in builder.objects:
        if owner.type == "MESH" and not owner.data.library and builder.chance(0.7):
            _recolor(builder, owner)
            owner.data.materials.clear()
            owner.data.materials.append(tree.material)
            _add_layers(builder, owner.data)


def _add_layers(builder, mesh):
    if builder.chance(0.6) and "Tint" not in mesh.color_attributes:
        colors = mesh.color_attributes.new("Tint", "FLOAT_COLOR", "POINT")
        mesh.color_attributes.render_color_index = 0
        for element in colors.data:
            element.color = (*np.abs(builder.vector()), 1)
    if builder.chance(0.6) and "Detail" not in mesh.uv_layers:
        for corner in mesh.uv_layers.new(name="Detail").uv:
            corner.vector = builder.vector()[:2]
