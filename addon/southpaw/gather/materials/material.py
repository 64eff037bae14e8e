"""One of Blender's materials as the file's."""

import bpy

from ...paw.enums import AlphaMode, MaterialFlag
from ...paw.model import Color, Material
from ...report import Code
from ...snapshot.formulas import ONE, ZERO, Constant, Value
from ..colors import rec709
from ..versions import uses_nodes
from . import algebra as a
from . import functions as f
from .reader import Node, Reader
from .shaders import Surface
from .surface import read_surface
from .terms import Terms

_OCCLUSION_GROUPS = ("gltf material output", "gltf settings")
_TINT_FLAGS = {"base_color": MaterialFlag.VERTEX_COLOR, "alpha": MaterialFlag.VERTEX_ALPHA}
_LEAST_CUTOFF = 1e-6
"""MASK keeps an alpha that equals the cutoff, but "greater than 0" must not."""


def as_color(value: Constant) -> Color:
    red, green, blue = value * 3 if len(value) == 1 else value
    return max(red, 0.0), max(green, 0.0), max(blue, 0.0)


def read_material(material: bpy.types.Material, reader: Reader, terms: Terms) -> Material:
    if not uses_nodes(material):
        return _plain(material)
    if (output := reader.output(material.node_tree)) is None:
        reader.lose(Code.UNSUPPORTED_SHADER, "a node tree with no Material Output")
        return _plain(material)
    surface = read_surface(output, "Surface")
    if output.origin("Displacement"):
        reader.lose(Code.UNSUPPORTED_SHADER, "its displacement")
    if output.origin("Volume"):
        reader.lose(Code.UNSUPPORTED_SHADER, "its volume")
        if not output.origin("Surface"):
            surface = Surface(alpha=ZERO)
    return _material(material, surface, _occlusion(output), reader, terms)


def _plain(material: bpy.types.Material) -> Material:
    """From its viewport settings."""
    color = material.diffuse_color[:]
    return Material(
        material.name,
        MaterialFlag.CULL_BACK_FACES if material.use_backface_culling else MaterialFlag(0),
        as_color(rec709(color[:3])),
        _unit(color[3]),
        _unit(material.metallic),
        _unit(material.roughness),
        specular=2 * material.specular_intensity,
        alpha_mode=AlphaMode.BLEND if color[3] < 1 else AlphaMode.OPAQUE,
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
    split = terms.split(values, reader)
    factors, maps = split.factors, split.textures
    color_set, tints = _tints(split.attributes, reader) if split.attributes else ("", 0)
    culled = surface.one_sided or material.use_backface_culling
    alpha = _unit(factors["alpha"][0])
    if alpha == 1 and "alpha" not in maps and "alpha" not in split.attributes:
        mode = AlphaMode.OPAQUE
    else:
        mode = AlphaMode.BLEND if cutoff is None else AlphaMode.MASK
    return Material(
        name=material.name,
        flags=MaterialFlag(tints + MaterialFlag.CULL_BACK_FACES * culled),
        base_color=as_color(factors["base_color"]),
        alpha=alpha,
        metallic=_unit(factors["metallic"][0]),
        roughness=_unit(factors["roughness"][0]),
        ior=surface.ior,
        specular=surface.specular,
        emission=as_color(factors["emission"]),
        normal_strength=normal.strength if normal else 1.0,
        occlusion_strength=occlusion_strength,
        alpha_mode=mode,
        alpha_cutoff=0.5 if cutoff is None else cutoff,
        color_set=color_set,
        tangent_set=normal.uv_set if normal else "",
        maps=maps,
    )


def _tints(attributes: dict[str, str], reader: Reader) -> tuple[str, int]:
    """The one colour attribute, and the flags for what it multiplies. Removes any other."""
    if len(set(attributes.values())) > 1:
        reader.lose(Code.PROCEDURAL_INPUT, "alpha from a second colour attribute")
        del attributes["alpha"]
    return next(iter(attributes.values())), sum(_TINT_FLAGS[use] for use in attributes)


def _unit(number: float) -> float:
    return 0.0 if number < 0 else 1.0 if number > 1 else number


def _clipped(alpha: Value) -> tuple[Value, float | None]:
    """What an alpha-clip set-up compares, and with what; else `alpha` itself and None."""
    if isinstance(alpha, tuple):
        return alpha, None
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
        if a.equals(white, 1) and isinstance(strength, tuple) and a.bounded(strength):
            return texels, strength[0]
    return occlusion, 1.0
