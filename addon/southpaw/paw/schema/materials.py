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

BLOCK_BYTES = {
    enums.Compression.NONE: 0,
    enums.Compression.BC4: 8,
    enums.Compression.BC5: 16,
    enums.Compression.BC6H: 16,
    enums.Compression.BC7: 16,
}
"""The bytes in a block of 4 by 4 texels."""

MAPS = ("base_color", "alpha", "metallic", "roughness", "normal", "emission", "occlusion")
"""The inputs of a material that take a texture."""

TABLES = (
    table(
        "materials", "material", b"MATL", "A metallic-roughness surface. Maps multiply factors.",
        Field("name", Text(), "Its name in Blender; empty for faces without a material."),
        Field("flags", Bits(enums.MaterialFlag), "Its switches."),
        Field("base_color", floats(3), "Linear."),
        Field("alpha", F32, "Opacity."),
        Field("metallic", F32, "From 0 to 1."),
        Field("roughness", F32, "From 0 to 1."),
        Field("ior", F32, "Index of refraction, of the part that is not metal."),
        Field("specular", F32, "Multiplies the reflectance that `ior` gives head-on."),
        Field("emission", floats(3), "Linear radiance, with Blender's strength in it."),
        Field("normal_strength", F32, "The Normal Map node's strength."),
        Field("occlusion_strength", F32, "Occlusion is 1 + this * (texel - 1)."),
        Field("alpha_mode", Choice(enums.AlphaMode), "How alpha is used."),
        Field("alpha_cutoff", F32, "MASK discards where alpha is less."),
        Field("color_set", Text(), "The COLOR stream to multiply in; empty for the default."),
        Field("tangent_set", Text(),
              "The TANGENT stream for the normal map; empty for the default."),
        *(Field(f"{name}_map", Ref("textures", optional=True), "Its texture.") for name in MAPS),
        PROPERTIES,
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
        "levels", "level", b"LEVL", "One mip level, ready for upload.",
        Field("offset", U64, "From the start of the image's file."),
        Field("size", U64, "Bytes: `row_pitch` times `rows`."),
        Field("width", U32, "Pixels."),
        Field("height", U32, "Pixels."),
        Field("row_pitch", U32, "Bytes in one row of 4 by 4 blocks."),
        Field("rows", U32, "Rows of blocks."),
    ),
)  # fmt: skip
