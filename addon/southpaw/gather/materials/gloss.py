"""A Diffuse BSDF mixed with a little Glossy BSDF, which is how plastic was made before Principled.

Mixing each input would give a part metal, whose highlight and body share one washed-out colour.
"""

from ...paw.enums import Channel
from ...paw.material_inputs import INPUTS
from ...snapshot.formulas import ONE, ZERO, Value, channel_of
from . import algebra
from .reader import Node
from .shaders import Surface

_IOR = INPUTS["ior"].default
_FULL_SPECULAR = algebra.math("DIVIDE", ONE, algebra.reflectance(_IOR))
"""With this `specular`, a surface reflects all light head-on."""


def gloss_inputs(mix: Node, first: Surface, second: Surface, factor: Value) -> dict[str, Value]:
    """Returns the inputs that make the glossy side a highlight, or none if that does not fit."""
    diffuse, glossy, share = first, second, factor
    if not _is_matte(first):
        diffuse, glossy, share = second, first, algebra.complement(factor)
    if not (_is_matte(diffuse) and algebra.equals(glossy["metallic"], 1)):
        return {}
    color, tint, origin = diffuse["base_color"], glossy["base_color"], mix.origin(0)
    if type(share) is tuple and share[0] < 0.5:
        # A Principled surface dims its base by what its highlight reflects.
        reflected = algebra.product(share, algebra.saturate(channel_of(tint, Channel.LUMINANCE)))
        gain = algebra.math("DIVIDE", algebra.complement(share), algebra.complement(reflected))
        color = algebra.product(color, gain)
    elif not (glossy is second and origin and _is_fresnel(*origin)):
        return {}
    specular = algebra.product(share, _FULL_SPECULAR)
    return {
        "base_color": color,
        "metallic": ZERO,
        "ior": _IOR,
        "specular": specular,
        "specular_tint": tint,
    }


def _is_matte(surface: Surface) -> bool:
    lacking = ("specular", "metallic", "transmission")
    return surface.reflects and all(algebra.equals(surface[name], 0) for name in lacking)


def _is_fresnel(node: Node, output: object) -> bool:
    if node.data.type == "LAYER_WEIGHT":
        return bool(output == node.data.outputs["Fresnel"])
    return bool(node.data.type == "FRESNEL")
