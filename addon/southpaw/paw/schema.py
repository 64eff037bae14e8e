"""Every record of a .paw file, declared once. The C header and the manual are made from this."""

import numpy as np

from . import enums as e
from .fields import (
    F32,
    U32,
    U64,
    Bits,
    Block,
    Choice,
    Field,
    Number,
    Ref,
    Span,
    Table,
    Text,
    floats,
)

MAGIC = b"\x89PAW\r\n\x1a\n"
VERSION = 1

HEADER = np.dtype([("magic", "S8"), ("version", "<u4"), ("table_count", "<u4"), ("size", "<u8")])
ENTRY = np.dtype([("tag", "S4"), ("record_size", "<u4"), ("count", "<u8"), ("offset", "<u8")])
"""One table in the directory, which follows the header."""

MAX_FILE_SIZE = 1 << 40
MAX_TABLES = 1024
MAX_RECORDS = 1 << 28
"""In any one table; also the most vertices in a mesh."""
MAX_INDICES = 1 << 30
MAX_DEPTH = 1 << 16
"""Nodes in one chain of parents."""
MAX_PROPERTY_DEPTH = 64

FORMATS = {
    e.Format.FLOAT32X2: ("<f4", 2),
    e.Format.FLOAT32X3: ("<f4", 3),
    e.Format.FLOAT32X4: ("<f4", 4),
    e.Format.UNORM8X4: ("<u1", 4),
    e.Format.UNORM16X2: ("<u2", 2),
    e.Format.UNORM16X4: ("<u2", 4),
    e.Format.UINT8X4: ("<u1", 4),
    e.Format.UINT16X4: ("<u2", 4),
}
"""The type and number of components."""

COMPONENTS = {
    e.Semantic.POSITION: 3,
    e.Semantic.NORMAL: 3,
    e.Semantic.TANGENT: 4,
    e.Semantic.UV: 2,
    e.Semantic.COLOR: 4,
    e.Semantic.JOINTS: 4,
    e.Semantic.WEIGHTS: 4,
}
"""Numbers in a decoded element. The format has at least as many, but for an octahedral normal."""

BLOCK_BYTES = {
    e.Compression.NONE: 0,
    e.Compression.BC4: 8,
    e.Compression.BC5: 16,
    e.Compression.BC6H: 16,
    e.Compression.BC7: 16,
}
"""In 4 by 4 texels."""

WIDTHS = {
    e.Motion.TRANSLATION: 3,
    e.Motion.ROTATION: 4,
    e.Motion.SCALE: 3,
    e.Motion.MATRIX: 12,
    e.Motion.WEIGHT: 1,
    e.Motion.VISIBLE: 1,
    e.Motion.LENS: 1,
    e.Motion.COLOR: 3,
    e.Motion.POWER: 1,
}
"""Numbers in one key. A matrix key is four rows of three."""

MAPS = ("base_color", "alpha", "metallic", "roughness", "normal", "emission", "occlusion")
"""The inputs of a material that take a texture."""

SHARED = ("instances", "slots", "memberships", "projections", "times", "values", "codes")
"""The tables in which several spans may hold the same records."""

TABLES: dict[str, Table] = {}

_MATRIX = floats(4, 4)
_BOX = floats(2, 3)
_NAME = Field("name", Text(), "Its name in Blender.")
_PROPERTIES = Field("properties", Span("properties"), "Custom properties.")
_MESH = Field("mesh", Ref("meshes", optional=True), "What it draws.")
_MATERIALS = Field("materials", Span("slots"), "One for each submesh of the mesh.")
_LIGHT = Field("light", Ref("lights", optional=True), "Shines along local +Z.")


def _table(name: str, record: str, tag: bytes, doc: str, *fields: Field) -> None:
    TABLES[name] = Table(name, record, tag, doc, fields)


def _array(name: str, record: str, tag: bytes, doc: str, kind: Number | Ref) -> None:
    TABLES[name] = Table(name, record, tag, doc, (Field("value", kind, doc),), packed=True)


_table(
    "info", "info", b"INFO", "The scene as a whole. There is exactly one.",
    _NAME,
    Field("forward", Choice(e.Forward), "The Blender axis that became +Z."),
    Field("unit", F32, "Metres for one Blender unit; already applied."),
    Field("camera", Ref("cameras", optional=True), "The active camera."),
    Field("bounds", _BOX, "Least and greatest corner of all that is drawn, or zeros."),
    Field("world_color", floats(3), "Linear radiance of the background; multiplies `environment`."),
    Field("environment", Ref("images", optional=True), "An equirectangular background."),
    Field("environment_matrix", floats(3, 3), "Takes a world direction into the image's space."),
    _PROPERTIES,
)  # fmt: skip

_table(
    "targets", "target", b"TRGT", "The rules of one graphics API.",
    Field("name", Text(), "Such as `d3d11`."),
    Field("depth_range", floats(2), "Clip depth at the near and the far plane."),
    Field("flags", Bits(e.TargetFlag), "TRANSPOSE is for `v * M` with this `packing`."),
    Field("packing", Choice(e.Packing), "Assumed of the shader. HLSL must declare `row_major`."),
    Field("front_face", Choice(e.Winding), "Of whatever is not mirrored."),
    Field("texture_v_sign", F32, "A render target's v is 0.5 + 0.5 * this * clip y / w."),
    Field("half_pixel_offset", F32, "Pixels to move the picture left and up."),
)  # fmt: skip

_table(
    "nodes", "node", b"NODE", "An object or a bone. Parents come before their children.",
    _NAME,
    Field("parent", Ref("nodes", optional=True), "An earlier node."),
    Field("depth", U32, "How many ancestors it has."),
    Field("flags", Bits(e.NodeFlag), "A HIDDEN node draws no mesh, light or scatter."),
    _MESH,
    _MATERIALS,
    Field("skin", Ref("skins", optional=True), "Deforms the mesh."),
    Field("weights", Span("weights"), "One for each morph of the mesh."),
    Field("camera", Ref("cameras", optional=True), "Looks along local +Z."),
    _LIGHT,
    Field("collections", Span("memberships"), "The collections that hold it."),
    _PROPERTIES,
    Field("local", _MATRIX, "Relative to the parent, in the stored pose."),
    Field("world", _MATRIX, "`local` times the parent's `world`."),
    Field("rest", _MATRIX, "Relative to the parent, where a clip has no track for it."),
    Field("translation", floats(3), "Of `rest`."),
    Field("rotation", floats(4), "Of `rest`, as x, y, z, w."),
    Field("scale", floats(3), "Of `rest`. The three parts make up `rest` unless it is SHEARED."),
    Field("bounds", _BOX, "Holds its mesh and scatters in the stored world; or is its origin."),
)  # fmt: skip

_table(
    "scatters", "scatter", b"SCAT", "Many copies of one mesh or light.",
    Field("node", Ref("nodes"), "An instance's world matrix is its own times this node's."),
    Field("flags", Bits(e.ScatterFlag), "MIRRORED is of the instances' world matrices."),
    _MESH,
    _MATERIALS,
    _LIGHT,
    Field("instances", Span("instances"), "At least one."),
)  # fmt: skip
_array("instances", "instance", b"INST", "A matrix relative to a scatter's node.", _MATRIX)
_array("slots", "slot", b"SLOT", "The material of one submesh.", Ref("materials"))

_table(
    "collections", "collection", b"COLL", "A collection. Parents come before their children.",
    _NAME,
    Field("parent", Ref("collections", optional=True), "The first collection that holds it."),
    _PROPERTIES,
)  # fmt: skip
_array("memberships", "membership", b"MEMB", "A collection that holds a node.", Ref("collections"))

_table(
    "meshes", "mesh", b"MESH", "Indexed triangles, clockwise from the front.",
    Field("indices", Block(), "Of all submeshes and levels of detail."),
    _NAME,
    Field("vertex_count", U32, "Elements in each stream."),
    Field("index_count", U32, "Indices in `indices`."),
    Field("index_size", U32, "Bytes in an index: 2 or 4."),
    Field("joint_count", U32, "Every JOINTS value is less. 0 for a mesh without them."),
    Field("streams", Span("streams"), "The first holds the positions."),
    Field("submeshes", Span("submeshes"), "At full detail, one for each material."),
    Field("lods", Span("lods"), "The coarser levels, finest first."),
    Field("morphs", Span("morphs"), "Morph targets."),
    Field("bounds", _BOX, "Least and greatest corner of the stored positions."),
    _PROPERTIES,
    Field("reserved", U32, "Zero."),
)  # fmt: skip

_table(
    "streams", "stream", b"STRM", "One vertex attribute, ready for a vertex buffer.",
    Field("data", Block(), "`stride` bytes for each vertex."),
    Field("name", Text(), "Of the UV set or colour attribute; for tangents, of their UV set."),
    Field("semantic", Choice(e.Semantic), "The first UV or COLOR stream is the mesh's default."),
    Field("format", Choice(e.Format), "Of one element."),
    Field("stride", U32, "Bytes from one element to the next."),
    Field("color_space", Choice(e.ColorSpace), "DATA unless it holds colours."),
    Field("mapping", Choice(e.Mapping), "OCTAHEDRAL unfolds x and y into a unit vector."),
    Field("scale", floats(4), "Multiplies what the input assembler reads."),
    Field("offset", floats(4), "Is then added."),
    Field("error", F32, "The most that quantising changed any decoded component."),
    Field("reserved", U32, "Zero."),
)  # fmt: skip

_table(
    "submeshes", "submesh", b"SUBM", "The triangles of one draw call.",
    Field("first_index", U32, "A multiple of 3."),
    Field("index_count", U32, "A multiple of 3. It can be 0 in a mesh with levels of detail."),
)  # fmt: skip

_table(
    "lods", "lod", b"LODS", "A coarser level of a mesh, on the same streams.",
    Field("submeshes", Span("submeshes"), "As many as at full detail, for the same materials."),
    Field("error", F32, "Metres, in the mesh's space, by which it departs from full detail."),
)  # fmt: skip

_table(
    "morphs", "morph", b"MRPH", "A sparse morph target. It applies before the skin.",
    Field("vertices", Block(), "The vertices that it changes: rising uint32."),
    Field("positions", Block(), "Three float32 for each, added times the weight."),
    Field("normals", Block(), "The same for normals, which are then normalised."),
    _NAME,
    Field("count", U32, "Vertices that it changes."),
    Field("range", floats(2), "The ends of its slider in Blender."),
)  # fmt: skip
_array("weights", "weight", b"WGHT", "The stored weight of one morph on one node.", F32)

_table(
    "skins", "skin", b"SKIN", "Takes a mesh into the world, in place of its node's matrix.",
    Field("armature", Ref("nodes"), "The node that holds the bones."),
    Field("flags", Bits(e.SkinFlag), "FLOATING: the mesh first goes into the armature's space."),
    Field("joints", Span("joints"), "What the JOINTS streams index. At least one."),
)  # fmt: skip

_table(
    "joints", "joint", b"JONT", "A skinning matrix is `inverse_bind` times the node's world.",
    Field("node", Ref("nodes"), "A bone, or the armature for vertices that no bone moves."),
    Field("inverse_bind", _MATRIX, "From the mesh (if FLOATING, the armature) to the joint."),
)  # fmt: skip

_table(
    "cameras", "camera", b"CAMR", "A camera. It has its node's name.",
    Field("node", Ref("nodes"), "Where it stands."),
    Field("kind", Choice(e.CameraKind), "Its projection."),
    Field("fit", Choice(e.Fit), "The axis that `sensor`, or an orthographic `lens`, spans."),
    Field("lens", F32, "Focal length in millimetres; if orthographic, extent in metres."),
    Field("sensor", F32, "Millimetres."),
    Field("shift", floats(2), "Of the picture's centre, right and up, in fitted extents."),
    Field("aspect", F32, "Width over height of the scene's picture, with pixel aspect."),
    Field("clip_range", floats(2), "Metres to the near and the far plane."),
    Field("view", _MATRIX, "From the world to the camera, in the stored pose."),
    Field("projections", Span("projections"), "One for each target, in their order."),
)  # fmt: skip
_array("projections", "projection", b"PROJ", "From a camera to one target's clip space.", _MATRIX)

_table(
    "lights", "light", b"LGHT", "A light.",
    _NAME,
    Field("kind", Choice(e.LightKind), "Its shape."),
    Field("flags", Bits(e.LightFlag), "Its switches."),
    Field("color", floats(3), "Linear; multiplies `power`."),
    Field("power", F32, "Radiant watts; for a sun, watts per square metre."),
    Field("radius", F32, "Metres, of a point or spot."),
    Field("size", floats(2), "Metres along local X and Y, of an area light."),
    Field("angle", F32, "The whole of a sun's disc, a spot's cone or an area light's spread."),
    Field("blend", F32, "The share of a spot's cone over which it fades."),
    _PROPERTIES,
)  # fmt: skip

_table(
    "materials", "material", b"MATL", "A metallic-roughness surface. Maps multiply factors.",
    Field("name", Text(), "Its name in Blender; empty for faces without a material."),
    Field("flags", Bits(e.MaterialFlag), "Its switches."),
    Field("base_color", floats(3), "Linear."),
    Field("alpha", F32, "Opacity."),
    Field("metallic", F32, "From 0 to 1."),
    Field("roughness", F32, "From 0 to 1."),
    Field("ior", F32, "Index of refraction, of the part that is not metal."),
    Field("specular", F32, "Multiplies the reflectance that `ior` gives head-on."),
    Field("emission", floats(3), "Linear radiance, with Blender's strength in it."),
    Field("normal_strength", F32, "The Normal Map node's strength."),
    Field("occlusion_strength", F32, "Occlusion is 1 + this * (texel - 1)."),
    Field("alpha_mode", Choice(e.AlphaMode), "How alpha is used."),
    Field("alpha_cutoff", F32, "MASK discards where alpha is less."),
    Field("color_set", Text(), "The COLOR stream to multiply in; empty for the default."),
    Field("tangent_set", Text(), "The TANGENT stream for the normal map; empty for the default."),
    *(Field(f"{name}_map", Ref("textures", optional=True), "Its texture.") for name in MAPS),
    _PROPERTIES,
)  # fmt: skip

_table(
    "textures", "texture", b"TEXR", "How a material samples an image.",
    Field("image", Ref("images"), "What it samples."),
    Field("channel", Choice(e.Channel), "Taken after the colour space is decoded."),
    Field("uv_set", Text(), "The UV stream; empty for the default."),
    Field("transform", floats(3, 2), "The image is sampled at (u, v, 1) times this."),
    Field("wrap", Choice(e.Wrap), "On both axes."),
    Field("filter", Choice(e.Filter), "Between texels."),
)  # fmt: skip

_table(
    "images", "image", b"IMAG", "An image file, top row first, with straight alpha.",
    Field("data", Block(), "The whole file; empty if it lies at `path`."),
    _NAME,
    Field("path", Text(), "Relative to the .paw, with forward slashes; empty if embedded."),
    Field("file_size", U64, "Bytes in the file, wherever it lies."),
    Field("container", Choice(e.Container), "The kind of file."),
    Field("width", U32, "Pixels."),
    Field("height", U32, "Pixels."),
    Field("color_space", Choice(e.ColorSpace), "Of red, green and blue."),
    Field("compression", Choice(e.Compression), "NONE unless it is DDS or KTX2."),
    Field("dxgi_format", U32, "The DXGI_FORMAT of its levels, or 0."),
    Field("vulkan_format", U32, "Their VkFormat, or 0."),
    Field("opengl_format", U32, "Their OpenGL internal format, or 0."),
    Field("levels", Span("levels"), "The mip chain of a compressed image, largest first."),
)  # fmt: skip

_table(
    "levels", "level", b"LEVL", "One mip level, ready for upload.",
    Field("offset", U64, "From the start of the image's file."),
    Field("size", U64, "Bytes: `row_pitch` times `rows`."),
    Field("width", U32, "Pixels."),
    Field("height", U32, "Pixels."),
    Field("row_pitch", U32, "Bytes in one row of 4 by 4 blocks."),
    Field("rows", U32, "Rows of blocks."),
)  # fmt: skip

_table(
    "clips", "clip", b"CLIP", "An animation. Whatever has no track in it is at rest.",
    _NAME,
    Field("duration", F32, "Seconds. Time starts at 0."),
    Field("frame_rate", F32, "Blender's frames in a second."),
    Field("first_frame", F32, "Blender's frame at time 0."),
    Field("tracks", Span("tracks"), "What it changes."),
    Field("events", Span("events"), "In order of time."),
)  # fmt: skip

_table(
    "tracks", "track", b"TRAK", "The keys of one value. The first and last hold outside them.",
    Field("node", Ref("nodes"), "Whose value it is."),
    Field("motion", Choice(e.Motion), "Which value. A MATRIX replaces the three parts."),
    Field("morph", U32, "For a WEIGHT, which of the node's weights."),
    Field("interpolation", Choice(e.Interpolation), "A rotation is normalised afterwards."),
    Field("times", Span("times"), "At least one. Two equal times make a jump."),
    Field("values", Span("values"), "Row after row; with `codes`, a row of offsets and of steps."),
    Field("codes", Span("codes"), "Empty, or row after row: a value is offset + step * code."),
)  # fmt: skip
_array("times", "time", b"TIME", "Seconds. Within a track they never fall.", F32)
_array("values", "value", b"VALU", "One number of a key.", F32)
_array("codes", "code", b"CODE", "One quantised number of a key.", Number("<u2"))

_table(
    "events", "event", b"EVNT", "A marker in a clip.",
    _NAME,
    Field("time", F32, "Seconds."),
)  # fmt: skip

_table(
    "properties", "property", b"PROP", "A custom property. Members follow their GROUP or LIST.",
    Field("name", Text(), "Its key; empty in a LIST."),
    Field("type", Choice(e.PropertyType), "Its type."),
    Field("depth", U32, "Groups and lists around it."),
    Field("text", Text(), "A TEXT or REFERENCE."),
    Field("numbers", Span("numbers"), "One for a BOOL, INT or FLOAT; any for an array."),
)  # fmt: skip
_array("numbers", "number", b"NUMB", "One number of a custom property.", Number("<f8"))
_array("texts", "text", b"TEXT", "One byte of a string. The first and last are 0.", Number("<u1"))
