"""The tables of materials and their images."""

from .. import enums
from ..fields import (
    F32,
    NAME,
    PROPERTIES,
    U32,
    U64,
    Bits,
    Block,
    Choice,
    Field,
    Ref,
    Span,
    Text,
    floats,
    table,
)
from ..material_inputs import INPUTS, MaterialInput, Usage

BLOCK_BYTES = {
    enums.Compression.NONE: 0,
    enums.Compression.BC4: 8,
    enums.Compression.BC5: 16,
    enums.Compression.BC6H: 16,
    enums.Compression.BC7: 16,
}
"""The bytes in a block of 4 by 4 texels."""

FIXED_FACTORS = (
    *("base_color", "alpha", "metallic", "roughness", "ior", "specular", "emission"),
    *("normal", "occlusion"),
)
FIXED_MAPS = ("base_color", "alpha", "metallic", "roughness", "normal", "emission", "occlusion")
"""These inputs have fields in the released record of a material, so neither list may change."""


def _factor(row: MaterialInput) -> Field:
    return Field(row.factor, floats(3) if row.usage is Usage.COLOR else F32, row.doc)


TABLES = (
    table(
        "materials", "material", b"MATL", "A metallic-roughness surface. Maps multiply factors.",
        Field("name", Text(), "Its name in Blender; empty for faces without a material."),
        Field("flags", Bits(enums.MaterialFlag), "Its switches."),
        *(_factor(INPUTS[name]) for name in FIXED_FACTORS),
        Field("alpha_mode", Choice(enums.AlphaMode), "How alpha is used."),
        Field("alpha_cutoff", F32, "MASK discards where alpha is less."),
        Field("color_set", Text(), "The COLOR stream to multiply in; empty for the default."),
        Field("tangent_set", Text(),
              "The TANGENT stream for normal maps and anisotropy; empty for the default."),
        *(Field(f"{name}_map", Ref("textures", optional=True), "Its texture.")
          for name in FIXED_MAPS),
        PROPERTIES,
    ),
    table(
        "surfaces", "surface", b"SURF", "The rest of a material.",
        Field("inputs", Span("inputs"), "The inputs that the material's own record cannot hold."),
        Field("extra_textures", Span("extra_textures"), "Images for the engine's own shader."),
        parallel_to="materials",
    ),
    table(
        "inputs", "input", b"INPT", "One input of a material. An absent one has its default.",
        Field("kind", Choice(enums.InputKind, growing=True), "Which input it is."),
        Field("factor", floats(3), "A single number stands three times."),
        Field("map", Ref("textures", optional=True), "Its texture."),
    ),
    table(
        "extra_textures", "extra_texture", b"XTEX", "An image that no input reads.",
        Field("name", Text(), "The label of its Image Texture node."),
        Field("map", Ref("textures"), "Its texture."),
    ),
    table(
        "textures", "texture", b"TEXR", "How a material samples an image.",
        Field("image", Ref("images"), "What it samples."),
        Field("channel", Choice(enums.Channel), "Taken after the colour space is decoded."),
        Field("uv_set", Text(), "The UV stream; empty for the default."),
        Field("transform", floats(3, 2), "The image is sampled at (u, v, 1) times this."),
        Field("wrap", Choice(enums.Wrap), "On both axes."),
        Field("filter", Choice(enums.Filter), "Between texels."),
    ),
    table(
        "images", "image", b"IMAG", "An image file, top row first, with straight alpha.",
        Field("data", Block(), "The whole file; empty if it lies at `path`."),
        NAME,
        Field("path", Text(), "Relative to the .paw, with forward slashes; empty if embedded."),
        Field("file_size", U64, "Bytes in the file, wherever it lies."),
        Field("container", Choice(enums.Container), "The kind of file."),
        Field("width", U32, "Pixels."),
        Field("height", U32, "Pixels."),
        Field("color_space", Choice(enums.ColorSpace), "Of red, green and blue."),
        Field("compression", Choice(enums.Compression), "NONE unless it is DDS or KTX2."),
        Field("dxgi_format", U32, "The DXGI_FORMAT of its levels, or 0."),
        Field("vulkan_format", U32, "Their VkFormat, or 0."),
        Field("opengl_format", U32, "Their OpenGL internal format, or 0."),
        Field("levels", Span("levels"), "The mip chain of a compressed image, largest first."),
    ),
    table(
        "levels", "level", b"LEVL", "One mip level.",
        Field("offset", U64, "From the start of the image's file."),
        Field("size", U64, "Bytes: `row_pitch` times `rows`."),
        Field("width", U32, "Pixels."),
        Field("height", U32, "Pixels."),
        Field("row_pitch", U32, "Bytes in one row of 4 by 4 blocks."),
        Field("rows", U32, "Rows of blocks."),
    ),
)  # fmt: skip
