"""The tables of the scene as a whole, its nodes, scatters and collections."""

from .. import enums
from ..fields import (
    BOX,
    F32,
    MATRIX,
    NAME,
    PROPERTIES,
    U32,
    Bits,
    Choice,
    Field,
    Ref,
    Span,
    Text,
    array,
    floats,
    table,
)

_MESH = Field("mesh", Ref("meshes", optional=True), "What it draws.")
_MATERIALS = Field("materials", Span("slots"), "One for each submesh of the mesh.")
_LIGHT = Field("light", Ref("lights", optional=True), "Shines along local +Z.")

TABLES = (
    table(
        "info", "info", b"INFO", "The scene as a whole. There is exactly one.",
        NAME,
        Field("forward", Choice(enums.Forward), "The Blender axis that became +Z."),
        Field("unit", F32, "Metres for one Blender unit; already applied."),
        Field("camera", Ref("cameras", optional=True), "The active camera."),
        Field("bounds", BOX, "Least and greatest corner of all that is drawn, or zeros."),
        Field("world_color", floats(3),
              "Linear radiance of the background; multiplies `environment`."),
        Field("environment", Ref("images", optional=True), "An equirectangular background."),
        Field("environment_matrix", floats(3, 3),
              "Takes a world direction into the image's space."),
        PROPERTIES,
    ),
    table(
        "targets", "target", b"TRGT", "The rules of one graphics API.",
        Field("name", Text(), "Such as `d3d11`."),
        Field("depth_range", floats(2), "Clip depth at the near and the far plane."),
        Field("flags", Bits(enums.TargetFlag), "TRANSPOSE is for `v * M` with this `packing`."),
        Field("packing", Choice(enums.Packing),
              "Assumed of the shader. HLSL must declare `row_major`."),
        Field("front_face", Choice(enums.Winding), "Of whatever is not mirrored."),
        Field("texture_v_sign", F32, "A render target's v is 0.5 + 0.5 * this * clip y / w."),
        Field("half_pixel_offset", F32, "Pixels to move the picture left and up."),
    ),
    table(
        "nodes", "node", b"NODE", "An object or a bone. Parents come before their children.",
        NAME,
        Field("parent", Ref("nodes", optional=True), "An earlier node."),
        Field("depth", U32, "How many ancestors it has."),
        Field("flags", Bits(enums.NodeFlag), "A HIDDEN node draws no mesh, light or scatter."),
        _MESH,
        _MATERIALS,
        Field("skin", Ref("skins", optional=True), "Deforms the mesh."),
        Field("weights", Span("weights"), "One for each morph of the mesh."),
        Field("camera", Ref("cameras", optional=True), "Looks along local +Z."),
        _LIGHT,
        Field("collections", Span("memberships"), "The collections that hold it."),
        PROPERTIES,
        Field("local", MATRIX, "Relative to the parent, in the stored pose."),
        Field("world", MATRIX, "`local` times the parent's `world`."),
        Field("rest", MATRIX, "Relative to the parent, where a clip has no track for it."),
        Field("translation", floats(3), "Of `rest`."),
        Field("rotation", floats(4), "Of `rest`, as x, y, z, w."),
        Field("scale", floats(3),
              "Of `rest`. The three parts make up `rest` unless it is SHEARED."),
        Field("bounds", BOX, "Holds its mesh and scatters in the stored world; or is its origin."),
    ),
    table(
        "scatters", "scatter", b"SCAT", "Many copies of one mesh or light.",
        Field("node", Ref("nodes"), "An instance's world matrix is its own times this node's."),
        Field("flags", Bits(enums.ScatterFlag), "MIRRORED is of the instances' world matrices."),
        _MESH,
        _MATERIALS,
        _LIGHT,
        Field("instances", Span("instances"), "At least one."),
    ),
    array(
        "instances", "instance", b"INST", "A matrix relative to a scatter's node.",
        MATRIX, shared=True,
    ),
    array("slots", "slot", b"SLOT", "The material of one submesh.", Ref("materials"), shared=True),
    table(
        "collections", "collection", b"COLL", "A collection. Parents come before their children.",
        NAME,
        Field("parent", Ref("collections", optional=True), "The first collection that holds it."),
        PROPERTIES,
    ),
    array(
        "memberships", "membership", b"MEMB", "A collection that holds a node.",
        Ref("collections"), shared=True,
    ),
)  # fmt: skip
