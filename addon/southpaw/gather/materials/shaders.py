"""Each of Blender's shaders as the inputs of a metallic-roughness surface."""

import math
from dataclasses import dataclass

from ...paw.enums import Channel
from ...report import Code
from ...snapshot.formulas import ONE, ZERO, Value, call, channel_of
from . import algebra as a
from . import functions as f
from .reader import Node
from .sockets import constant

_LAYERS = ("Subsurface Weight", "Transmission Weight", "Coat Weight", "Sheen Weight")
_LACKING = {
    "BSDF_PRINCIPLED": dict.fromkeys((*_LAYERS, "Diffuse Roughness", "Thin Film Thickness"), 0.0),
    "BSDF_DIFFUSE": {"Roughness": 0.0},
    "BSDF_GLOSSY": {"Anisotropy": 0.0},
    "BSDF_METALLIC": {"Anisotropy": 0.0, "Edge Tint": 1.0, "Thin Film Thickness": 0.0},
}
"""The inputs of each shader that the file lacks, and the values at which they have no effect."""
_LACKING_IN_HIGHLIGHTS = {"Specular Tint": 1.0, "Anisotropic": 0.0}
_METALS = ("BSDF_GLOSSY", "BSDF_METALLIC")
_SHINY = (*_METALS, "BSDF_GLASS", "EEVEE_SPECULAR")
_IOR, _LEAST_IOR = 1.5, 1e-5
_FLAT = (0.5, 0.5, 1.0)
_LARGEST = 1e6


@dataclass(frozen=True, slots=True)
class NormalMap:
    color: Value
    strength: float
    uv_set: str


@dataclass(frozen=True, slots=True)
class Surface:
    """The defaults are a black one, which is what an unplugged shader input draws."""

    base_color: Value = ZERO
    metallic: Value = ZERO
    roughness: Value = ONE
    emission: Value = ZERO
    alpha: Value = ONE
    normal: NormalMap | None = None
    ior: float = _IOR
    specular: float = 0.0
    reflects: bool = False
    one_sided: bool = False


def read_shader(node: Node, kind: str) -> Surface:
    """Any but Mix Shader and Add Shader. `kind` is its type."""
    if kind == "BSDF_PRINCIPLED":
        return _principled(node)
    if kind in ("EMISSION", "BACKGROUND"):
        return Surface(emission=_emission(node, "Color", "Strength"))
    if kind == "BSDF_TRANSPARENT":
        if not a.equals(node[0], 1):
            node.unsupported("tint", Code.UNSUPPORTED_SHADER)
        return Surface(alpha=a.complement(a.saturate(channel_of(node[0], Channel.LUMINANCE))))
    return _simple(node, kind)


def _emission(node: Node, color: str, strength: str) -> Value:
    power = node[strength]
    return ZERO if power == ZERO else a.product(node[color], power)


def _principled(node: Node) -> Surface:
    _note_lacking(node, _LACKING["BSDF_PRINCIPLED"])
    ior, specular = _ior(node), 2 * max(_number(node, "Specular IOR Level", 0.5), 0.0)
    if specular or node["Metallic"] != ZERO:
        _note_lacking(node, _LACKING_IN_HIGHLIGHTS)
    emission = _emission(node, "Emission Color", "Emission Strength")
    values = (node["Base Color"], node["Metallic"], node["Roughness"], emission, node["Alpha"])
    return Surface(*values, _normal(node), ior, specular, reflects=True)


def _simple(node: Node, kind: str) -> Surface:
    """Diffuse and Glossy; of any other shader, what it has in common with them."""
    inputs = node.inputs
    if kind in _LACKING:
        _note_lacking(node, _LACKING[kind])
    else:
        node.unsupported(code=Code.UNSUPPORTED_SHADER)
    return Surface(
        base_color=_color(node),
        metallic=ONE if kind in _METALS else ZERO,
        roughness=node["Roughness"] if kind != "BSDF_DIFFUSE" and "Roughness" in inputs else ONE,
        normal=_normal(node) if "Normal" in inputs else None,
        ior=_ior(node) if kind == "BSDF_GLASS" else _IOR,
        specular=float(kind in _SHINY),
        reflects=True,
    )


def _color(node: Node) -> Value:
    if getattr(node.data, "fresnel_type", "") == "PHYSICAL_CONDUCTOR":
        node.unsupported("colour at grazing angles", Code.UNSUPPORTED_SHADER)
        return call(f.reflectance, node["IOR"], node["Extinction"])
    return node[0] if node.inputs and node.inputs[0].type == "RGBA" else (0.8,)


def _note_lacking(node: Node, neutral: dict[str, float]) -> None:
    for name in node.departures(neutral):
        node.unsupported(name.removesuffix(" Weight"), Code.UNSUPPORTED_SHADER)


def _ior(node: Node) -> float:
    return max(_number(node, "IOR", _IOR), _LEAST_IOR)


def _number(node: Node, name: str, usual: float, code: Code = Code.UNSUPPORTED_SHADER) -> float:
    """An input for which the file has one number and no texture."""
    value = node[name]
    if not isinstance(value, tuple):
        node.unsupported(f"varying {name}", code)
        value = constant(node.inputs[name])
    if not math.isfinite(value[0]):
        node.unsupported(name, Code.INVALID_NUMBER)
        return usual
    return min(value[0], _LARGEST)


def _normal(node: Node) -> NormalMap | None:
    if (origin := node.origin("Normal")) is None:
        return None
    node, output = origin
    data = node.data
    if data.type in ("BUMP", "BEVEL"):
        if data.type == "BEVEL" or node.origin("Height"):
            node.unsupported()
        return _normal(node)
    if data.type == "NEW_GEOMETRY" and output.name == "Normal":
        return None
    if data.type != "NORMAL_MAP":
        return node.unsupported()
    if data.space != "TANGENT":
        return node.unsupported("object or world space")
    color = node["Color"]
    if isinstance(color, tuple):
        return None if color == _FLAT else node.unsupported("constant tilt")
    strength = max(_number(node, "Strength", 1.0, Code.PROCEDURAL_INPUT), 0.0)
    if getattr(data, "convention", "OPENGL") == "DIRECTX":
        color = call(f.lerp, color, a.complement(color), (0.0, 1.0, 0.0))
    return NormalMap(color, strength, data.uv_map)
