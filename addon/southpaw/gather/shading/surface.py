"""Reduces a tree of shaders to the inputs of one metallic-roughness surface."""

import math
from dataclasses import dataclass, replace

from ...cook.textures.values import ONE, ZERO, Constant, Value, call, channel_of
from ...paw import enums as e
from ...report import Code
from . import algebra as a
from . import functions as f
from .reader import Node

_LAYERS = ("Subsurface Weight", "Transmission Weight", "Coat Weight", "Sheen Weight")
_LACKING = {
    "BSDF_PRINCIPLED": dict.fromkeys((*_LAYERS, "Diffuse Roughness", "Thin Film Thickness"), ZERO),
    "BSDF_DIFFUSE": {"Roughness": ZERO},
    "BSDF_GLOSSY": {"Anisotropy": ZERO},
    "BSDF_METALLIC": {"Anisotropy": ZERO, "Edge Tint": ONE, "Thin Film Thickness": ZERO},
}
"""The inputs of each shader that the file lacks, and the values at which they have no effect."""
_LACKING_IN_HIGHLIGHTS = {"Specular Tint": ONE, "Anisotropic": ZERO}
_METALS = ("BSDF_GLOSSY", "BSDF_METALLIC")
_SHINY = (*_METALS, "BSDF_GLASS", "EEVEE_SPECULAR")
_IOR, _LEAST_IOR = 1.5, 1e-5
_FLAT = (0.5, 0.5, 1.0)
_STRONGEST = 1e6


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


def read_surface(node: Node, key: str | int) -> Surface:
    """What arrives at one shader input of `node`."""
    if (origin := node.origin(key)) is None:
        return Surface()
    shader, output = origin
    if output.type != "SHADER":
        return Surface(emission=node.linked(key) or ZERO)
    return node.reader.once(shader.scope, output, lambda: _shader(shader))


def _shader(shader: Node) -> Surface:
    kind = shader.data.type
    if kind == "BSDF_PRINCIPLED":
        return _principled(shader)
    if kind in ("EMISSION", "BACKGROUND"):
        return Surface(emission=_emission(shader, "Color", "Strength"))
    if kind == "MIX_SHADER":
        return _mixed(shader)
    if kind == "ADD_SHADER":
        return _added(shader, read_surface(shader, 0), read_surface(shader, 1))
    if kind == "BSDF_TRANSPARENT":
        if not a.equals(shader[0], 1):
            shader.unsupported("tint", Code.UNSUPPORTED_SHADER)
        return Surface(alpha=a.complement(a.saturate(channel_of(shader[0], e.Channel.LUMINANCE))))
    return _simple(shader)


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


def _simple(node: Node) -> Surface:
    """Diffuse and Glossy; of any other shader, what it has in common with them."""
    kind, inputs = node.data.type, node.data.inputs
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
    inputs = node.data.inputs
    return node[0] if len(inputs) > 0 and inputs[0].type == "RGBA" else (0.8,)


def _note_lacking(node: Node, neutral: dict[str, Constant]) -> None:
    for name, value in neutral.items():
        if name in node.data.inputs and not a.equals(node[name], value[0]):
            node.unsupported(name.removesuffix(" Weight"), Code.UNSUPPORTED_SHADER)


def _ior(node: Node) -> float:
    return max(_number(node, "IOR", _IOR), _LEAST_IOR)


def _number(node: Node, name: str, usual: float) -> float:
    """An input for which the file has one number and no texture."""
    value = node[name]
    if not isinstance(value, tuple):
        node.unsupported(f"varying {name}", Code.UNSUPPORTED_SHADER)
        value = (node.data.inputs[name].default_value,)
    if not math.isfinite(value[0]):
        node.unsupported(name, Code.INVALID_NUMBER)
        return usual
    return min(value[0], _STRONGEST)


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
    color, strength = node["Color"], node["Strength"]
    if isinstance(color, tuple):
        return None if color == _FLAT else node.unsupported("constant tilt")
    if not isinstance(strength, tuple):
        node.unsupported("varying Strength")
        strength = (data.inputs["Strength"].default_value,)
    if getattr(data, "convention", "OPENGL") == "DIRECTX":
        color = call(f.lerp, color, a.complement(color), (0.0, 1.0, 0.0))
    return NormalMap(color, min(max(0.0, strength[0]), _STRONGEST), data.uv_map)


def _mixed(node: Node) -> Surface:
    control = node.origin(0)
    if control and control[1].name == "Backfacing" and read_surface(node, 2).alpha == ZERO:
        return replace(read_surface(node, 1), one_sided=True)
    factor = a.saturate(node[0])
    if factor in (ZERO, ONE):
        return read_surface(node, 1 if factor == ZERO else 2)
    first, second = read_surface(node, 1), read_surface(node, 2)
    alpha = a.mix(first.alpha, second.alpha, factor)
    if ZERO in (first.alpha, second.alpha):
        return replace(second if first.alpha == ZERO else first, alpha=alpha)
    # A shader that only emits has no finish of its own to mix in.
    near = first if first.reflects else second
    far = second if second.reflects else near
    finishes = {(x.metallic, x.roughness, x.normal, x.ior, x.specular) for x in (near, far)}
    varying = not isinstance(factor, tuple) and first.specular != second.specular
    if len(finishes) > 1 or first.alpha != second.alpha or varying:
        node.unsupported("exact blend", Code.UNSUPPORTED_SHADER)
    share = factor[0] if isinstance(factor, tuple) else 0.5
    weights = (1 - share) * _dielectric(near), share * _dielectric(far)
    ior, specular = _mixed_reflection(first, second, weights)
    return Surface(
        base_color=a.mix(first.base_color, second.base_color, factor),
        metallic=a.mix(near.metallic, far.metallic, factor),
        roughness=a.mix(near.roughness, far.roughness, factor),
        emission=a.mix(first.emission, second.emission, factor),
        alpha=alpha,
        normal=near.normal or far.normal,
        ior=ior,
        specular=specular,
        reflects=near.reflects,
        one_sided=first.one_sided and second.one_sided,
    )


def _dielectric(surface: Surface) -> float:
    """The share of it that is not metal; all, where that varies."""
    metallic = a.saturate(surface.metallic)
    return 1 - metallic[0] if isinstance(metallic, tuple) else 1.0


def _mixed_reflection(
    first: Surface, second: Surface, weights: tuple[float, float]
) -> tuple[float, float]:
    """The IOR of the side that reflects more, and the specular that gives their mean head-on."""
    sides = first, second
    light = [w * x.specular * f.reflectance(x.ior) for x, w in zip(sides, weights, strict=True)]
    main = sides[light[1] > light[0]]
    if (first.ior, first.specular) == (second.ior, second.specular):
        return main.ior, main.specular
    return main.ior, sum(light) and sum(light) / sum(weights) / f.reflectance(main.ior)


def _added(node: Node, first: Surface, second: Surface) -> Surface:
    main, other = (second, first) if second.reflects and not first.reflects else (first, second)
    if other.reflects or (first.alpha, second.alpha) != (ONE, ONE):
        node.unsupported("exact sum", Code.UNSUPPORTED_SHADER)
    if main.alpha == ZERO:
        main, other = other, main
    return replace(main, emission=a.total(first.emission, second.emission))
