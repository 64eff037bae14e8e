"""Each of Blender's shaders as the inputs of a Principled surface."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from ...paw.enums import Channel
from ...paw.material_inputs import DIRECTIONS, INPUTS
from ...report import Code
from ...snapshot.formulas import ONE, ZERO, Value, channel_of
from . import algebra
from .directions import read_normal, read_rotation
from .reader import Node

_BASICS = {"base_color": "Color", "roughness": "Roughness", "normal": "Normal"}
_FILM = {"thin_film_thickness": "Thin Film Thickness", "thin_film_ior": "Thin Film IOR"}
_BRUSHED = {"anisotropy": "Anisotropy", "anisotropy_rotation": "Rotation"}
_SOCKETS = {
    "BSDF_PRINCIPLED": {row.name: row.socket for row in INPUTS.values() if row.socket},
    "BSDF_DIFFUSE": {"base_color": "Color", "diffuse_roughness": "Roughness", "normal": "Normal"},
    "BSDF_GLOSSY": _BASICS | _BRUSHED,
    "BSDF_METALLIC": _BASICS
    | {"base_color": "Base Color", "specular_tint": "Edge Tint"}
    | _BRUSHED
    | _FILM,
    "BSDF_GLASS": _BASICS | {"ior": "IOR"} | _FILM,
    "BSDF_REFRACTION": _BASICS | {"ior": "IOR"},
    "BSDF_SHEEN": {"sheen_tint": "Color", "sheen_roughness": "Roughness", "normal": "Normal"},
    "SUBSURFACE_SCATTERING": {
        "base_color": "Color",
        "subsurface_radius": "Radius",
        "subsurface_anisotropy": "Anisotropy",
        "normal": "Normal",
    },
}
"""The socket that each input comes from, by the shader's type. Blender may lack some of them."""

_IMPLIED: dict[str, dict[str, Value]] = {
    "BSDF_GLOSSY": {"metallic": ONE, "specular": ONE},
    "BSDF_METALLIC": {"metallic": ONE, "specular": ONE},
    "BSDF_GLASS": {"transmission": ONE, "specular": ONE},
    "BSDF_REFRACTION": {"transmission": ONE},
    "BSDF_SHEEN": {"sheen": ONE},
    "SUBSURFACE_SCATTERING": {"subsurface": ONE},
    "EEVEE_SPECULAR": {"specular": ONE},
}
"""The inputs that a shader's type decides."""

_DERIVED = {"emission", "specular", "subsurface_radius", *DIRECTIONS}
"""These inputs are more than the value of one socket."""

BLACK: dict[str, Value] = {"base_color": ZERO, "roughness": ONE, "specular": ZERO}
"""A surface that reflects nothing has these in the place of the usual defaults."""


@dataclass(frozen=True, slots=True)
class Surface:
    """The default is a black surface, which is what an unplugged shader input draws."""

    inputs: Mapping[str, Value]
    """The inputs that the shader has, by the names in `INPUTS`."""
    reflects: bool = False

    def __getitem__(self, name: str) -> Value:
        return self.inputs.get(name) or BLACK.get(name) or INPUTS[name].default


def read_shader(node: Node) -> Surface:
    """Reads any shader but Mix Shader and Add Shader."""
    kind = node.data.type
    if kind in ("EMISSION", "BACKGROUND"):
        return Surface({"emission": _times(node, "Color", "Strength")})
    if kind == "BSDF_TRANSPARENT":
        if node[0] not in (ONE, ONE * 3):
            node.lose(Code.UNSUPPORTED_SHADER, "tint")
        passed = algebra.saturate(channel_of(node[0], Channel.LUMINANCE))
        return Surface({"alpha": algebra.complement(passed)})
    inputs, find = dict(_IMPLIED.get(kind, ())), node.inputs.get
    if (sockets := _SOCKETS.get(kind)) is None:
        node.lose(Code.UNSUPPORTED_SHADER)
        sockets = _BASICS | ({} if find("Color") else {"base_color": "Base Color"})
        inputs["base_color"] = INPUTS["base_color"].default
    for name, key in sockets.items():
        layer = INPUTS[name].layer
        is_off = layer and (weight := inputs.get(layer, ZERO)) == ZERO and type(weight) is tuple
        if not is_off and (socket := find(key)) is not None:
            inputs[name] = _input(node, name, key) if name in _DERIVED else node.read(socket)
    if isinstance(backward := inputs.get("subsurface_anisotropy"), tuple) and backward[0] < 0:
        node.lose(Code.UNSUPPORTED_SHADER, "negative subsurface anisotropy")
    if kind == "BSDF_GLOSSY":
        inputs |= _glossy_anisotropy(node, inputs["anisotropy"])
    elif kind in ("BSDF_GLASS", "BSDF_REFRACTION"):
        # These pass their colour at each surface, and Principled passes the root of its own.
        passed = algebra.saturate(inputs["base_color"])
        inputs |= {"base_color": algebra.product(passed, passed), "specular_tint": passed}
    elif kind == "BSDF_METALLIC" and node.data.fresnel_type == "PHYSICAL_CONDUCTOR":
        node.lose(Code.UNSUPPORTED_SHADER, "colour at grazing angles")
        head_on = algebra.reflectance(node["IOR"], node["Extinction"])
        inputs |= {"base_color": head_on, "specular_tint": ONE}
    elif (thin := find("Thin Wall")) and node.read(thin) != ZERO:
        node.lose(Code.UNSUPPORTED_SHADER, "Thin Wall")
    return Surface(inputs, reflects=True)


def _input(node: Node, name: str, socket: str) -> Value:
    match name:
        case "emission":
            return _times(node, socket, "Emission Strength")
        case "specular":
            return algebra.product(node[socket], (2.0,))
        case "subsurface_radius":
            radius = _times(node, socket, socket.replace("Radius", "Scale"))
            return algebra.product(radius, (node.reader.settings.unit,))
        case "anisotropy_rotation":
            return read_rotation(node, node[socket])
    return read_normal(node, socket)


def _times(node: Node, socket: str, scale: str) -> Value:
    """A `socket` that its `scale` switches off is not read, and so cannot cause a warning."""
    factor = node[scale]
    return ZERO if algebra.equals(factor, 0) else algebra.product(node[socket], factor)


def _glossy_anisotropy(node: Node, amount: Value) -> dict[str, Value]:
    """The Glossy BSDF has a scale of its own, on which the sign chooses the direction."""
    if algebra.equals(amount, 0):
        return {}
    if isinstance(amount, tuple) and (1 - abs(amount[0])) ** 2 < 0.1:
        node.lose(Code.UNSUPPORTED_SHADER, "anisotropy past 0.68")
    aspect = algebra.complement(algebra.math("ABSOLUTE", amount))
    stretch = algebra.complement(algebra.product(aspect, aspect))
    across = algebra.product(algebra.math("GREATER_THAN", amount, ZERO), (0.25,))
    return {
        "anisotropy": algebra.product(stretch, (1 / 0.9,)),
        "anisotropy_rotation": read_rotation(node, algebra.total(node["Rotation"], across)),
    }


def read_absorption(node: Node, key: str | int) -> Value:
    """Reads the volume shader at an input, as the share of light that it absorbs in a metre."""
    if (origin := node.origin(key)) is None:
        return ZERO
    node, kind = origin[0], origin[0].data.type
    if kind == "ADD_SHADER":
        return algebra.total(read_absorption(node, 0), read_absorption(node, 1))
    absorbed: Value = ZERO
    if kind == "VOLUME_ABSORPTION":
        absorbed = algebra.product(algebra.complement(node["Color"]), node["Density"])
    elif kind == "VOLUME_COEFFICIENTS":
        absorbed = node["Absorption Coefficients"]
    if not isinstance(absorbed, tuple) or not math.isfinite(sum(absorbed)):
        node.lose(Code.UNSUPPORTED_SHADER, "varying density")
        return ZERO
    others = ("Scatter Coefficients", "Emission Coefficients")
    if kind != "VOLUME_ABSORPTION" and not (
        kind == "VOLUME_COEFFICIENTS" and all(algebra.equals(node[name], 0) for name in others)
    ):
        node.lose(Code.UNSUPPORTED_SHADER)
    return algebra.product(absorbed, (1 / node.reader.settings.unit,))
