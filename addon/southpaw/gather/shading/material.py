"""One of Blender's materials as the file's."""

from dataclasses import replace

import bpy

from ...cook.textures.values import ONE, ZERO, Constant, Value
from ...model import Color, Material
from ...paw import enums as e
from ...report import Code
from . import algebra as a
from . import functions as f
from .colors import rec709
from .reader import Node, Reader
from .surface import Surface, read_surface
from .terms import Terms

_OCCLUSION_GROUPS = ("gltf material output", "gltf settings")
_LEAST_CUTOFF = 1e-6
"""MASK keeps an alpha that equals the cutoff, but "greater than 0" must not."""


def uses_nodes(owner: bpy.types.Material | bpy.types.World) -> bool:
    """Since 5.0 everything does, and asking is deprecated."""
    return owner.node_tree is not None and (bpy.app.version >= (5, 0) or owner.use_nodes)


def as_color(value: Constant) -> Color:
    red, green, blue = (max(each, 0.0) for each in (value * 3)[:3])
    return red, green, blue


def read_material(
    material: bpy.types.Material, target: str, reader: Reader, terms: Terms
) -> Material:
    """`target` names the renderer whose output node counts."""
    if not uses_nodes(material):
        return plain_material(material)
    if (found := reader.trees.output(material.node_tree, target)) is None:
        reader.lose(Code.UNSUPPORTED_SHADER, "a node tree with no Material Output")
        return plain_material(material)
    output = Node(reader, *found)
    surface = read_surface(output, "Surface")
    if output.origin("Displacement"):
        reader.lose(Code.UNSUPPORTED_SHADER, "its displacement")
    if output.origin("Volume"):
        reader.lose(Code.UNSUPPORTED_SHADER, "its volume")
        if not output.origin("Surface"):
            surface = Surface(alpha=ZERO)
    return _material(material, surface, _occlusion(output), reader, terms)


def plain_material(material: bpy.types.Material) -> Material:
    """From its viewport settings."""
    color = material.diffuse_color[:]
    return Material(
        material.name,
        e.MaterialFlag.CULL_BACK_FACES if material.use_backface_culling else e.MaterialFlag(0),
        as_color(rec709(color[:3])),
        _unit(color[3:]),
        _unit((material.metallic,)),
        _unit((material.roughness,)),
        specular=2 * material.specular_intensity,
        alpha_mode=e.AlphaMode.BLEND if color[3] < 1 else e.AlphaMode.OPAQUE,
    )


def _material(
    material: bpy.types.Material, surface: Surface, occlusion: Value, reader: Reader, terms: Terms
) -> Material:
    opacity, cutoff = _clipped(surface.alpha)
    occlusion, occlusion_strength = _weakened(occlusion)
    normal = surface.normal
    values = {
        "base_color": surface.base_color,
        "alpha": opacity,
        "metallic": surface.metallic,
        "roughness": surface.roughness,
        "normal": normal.color if normal else ONE,
        "emission": surface.emission,
        "occlusion": occlusion,
    }
    split = {use: terms.split(value, use, reader) for use, value in values.items()}
    color, alpha = split["base_color"], split["alpha"]
    if color.attribute is not None and alpha.attribute not in (None, color.attribute):
        reader.lose(Code.PROCEDURAL_INPUT, "alpha from a second colour attribute")
        alpha = replace(alpha, attribute=None)
    flags = (
        e.MaterialFlag.CULL_BACK_FACES * (material.use_backface_culling or surface.one_sided)
        + e.MaterialFlag.VERTEX_COLOR * (color.attribute is not None)
        + e.MaterialFlag.VERTEX_ALPHA * (alpha.attribute is not None)
    )
    opaque = alpha.texture is None and alpha.attribute is None and alpha.factor[0] >= 1
    mode = e.AlphaMode.BLEND if cutoff is None else e.AlphaMode.MASK
    return Material(
        name=material.name,
        flags=e.MaterialFlag(flags),
        base_color=as_color(color.factor),
        alpha=_unit(alpha.factor),
        metallic=_unit(split["metallic"].factor),
        roughness=_unit(split["roughness"].factor),
        ior=surface.ior,
        specular=surface.specular,
        emission=as_color(split["emission"].factor),
        normal_strength=normal.strength if normal else 1.0,
        occlusion_strength=occlusion_strength,
        alpha_mode=e.AlphaMode.OPAQUE if opaque else mode,
        alpha_cutoff=0.5 if cutoff is None else cutoff,
        color_set=color.attribute or alpha.attribute or "",
        tangent_set=normal.uv_set if normal else "",
        maps={use: term.texture for use, term in split.items() if term.texture},
    )


def _unit(value: Constant) -> float:
    return min(max(value[0], 0.0), 1.0)


def _clipped(alpha: Value) -> tuple[Value, float | None]:
    """What an alpha-clip set-up compares, and with what; else `alpha` itself and None."""
    inverted = a.complemented(alpha)
    test = inverted or alpha
    if not a.is_call(test, f.math):
        return alpha, None
    operation, first, second = test.settings[0], test.arguments[0], test.arguments[-1]
    if operation == "ROUND":
        operation, second = "GREATER_THAN", (0.5,)
    if operation not in ("GREATER_THAN", "LESS_THAN"):
        return alpha, None
    above = (operation == "GREATER_THAN") != (inverted is not None)
    if isinstance(first, tuple):
        first, second, above = second, first, not above
    if not isinstance(second, tuple) or not 0 <= second[0] <= 1:
        return alpha, 0.5
    least = 0.0 if inverted else _LEAST_CUTOFF
    if above:
        return first, max(second[0], least)
    return a.complement(first), max(1 - second[0], least)


def _occlusion(output: Node) -> Value:
    """The input of the group that Blender's glTF add-on defines for it."""
    for socket, link in output.scope.links.items():
        if socket.name == "Occlusion":
            group = getattr(link.to_node, "node_tree", None)
            if group and group.name.lower().startswith(_OCCLUSION_GROUPS) and not link.to_node.mute:
                return output.reader.linked(socket, output.scope) or ONE
    return ONE


def _weakened(occlusion: Value) -> tuple[Value, float]:
    """The map and its strength, which glTF's importer expresses as a mix with white."""
    if a.is_call(occlusion, f.lerp):
        white, texels, strength = occlusion.arguments
        if a.equals(white, 1) and isinstance(strength, tuple):
            return texels, strength[0]
    return occlusion, 1.0
