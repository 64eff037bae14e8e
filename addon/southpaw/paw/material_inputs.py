"""The inputs of a material. Each is a factor, which a texture multiplies if there is one.

To add an input, append its name to `enums.InputKind` and its row here. If it is a plain socket of
the Principled BSDF, it is then read, baked, compressed, written and loaded with no other change.
"""

import math
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from .enums import InputKind

Factor = tuple[float, ...]
"""One number, or red, green and blue."""


class Usage(Enum):
    """What an input's texels are, which decides how they are stored and filtered."""

    NUMBER = auto()
    COLOR = auto()
    NORMAL = auto()
    """A direction in tangent space. The factor is its strength."""


@dataclass(frozen=True)
class MaterialInput:
    kind: InputKind
    usage: Usage
    default: Factor
    """The factor of a material that does not store this input."""
    socket: str
    """The input of the Principled BSDF that it comes from, if any."""
    doc: str
    layer: str = ""
    """The input that switches this one on. While that is 0, this one has no effect."""
    bounded: bool = True
    """Whether it runs from 0 to 1. Otherwise it has no upper limit."""
    strength: bool = False
    """The factor says how strongly the texture applies, and does not multiply it."""

    @cached_property
    def name(self) -> str:
        return self.kind.name.lower()

    @cached_property
    def factor(self) -> str:
        """The name of the factor as an attribute of a material."""
        return f"{self.name}_strength" if self.strength else self.name

    def clamped(self, factor: Factor) -> Factor:
        """Gives `factor` this input's width and range. Like Cycles, it lets a colour exceed 1."""
        if self.usage is Usage.COLOR:
            return tuple([max(part, 0.0) for part in (factor * 3)[:3]])
        most = 1.0 if self.bounded and not self.strength else math.inf
        return (min(max(factor[0], 0.0), most),)


_NUMBER, _COLOR, _NORMAL = Usage
_BLACK, _WHITE = (0.0, 0.0, 0.0), (1.0, 1.0, 1.0)

_ROWS = (
    MaterialInput(InputKind.BASE_COLOR, _COLOR, (0.8, 0.8, 0.8), "Base Color",
                  "The linear colour of the diffuse part, or of the metal."),
    MaterialInput(InputKind.ALPHA, _NUMBER, (1.0,), "Alpha", "Opacity."),
    MaterialInput(InputKind.METALLIC, _NUMBER, (0.0,), "Metallic", "The share that is metal."),
    MaterialInput(InputKind.ROUGHNESS, _NUMBER, (0.5,), "Roughness", "The root of GGX's alpha."),
    MaterialInput(InputKind.NORMAL, _NORMAL, (1.0,), "Normal",
                  "The Normal Map node's strength.", strength=True),
    MaterialInput(InputKind.EMISSION, _COLOR, _BLACK, "Emission Color",
                  "Linear radiance, with Blender's strength in it.", bounded=False),
    MaterialInput(InputKind.OCCLUSION, _NUMBER, (1.0,), "",
                  "Occlusion is 1 + this * (texel - 1).", strength=True),
    MaterialInput(InputKind.IOR, _NUMBER, (1.5,), "IOR",
                  "Index of refraction, of the part that is not metal.", bounded=False),
    MaterialInput(InputKind.SPECULAR, _NUMBER, (1.0,), "Specular IOR Level",
                  "Multiplies the reflectance that `ior` gives head-on.", bounded=False),
    MaterialInput(InputKind.SPECULAR_TINT, _COLOR, _WHITE, "Specular Tint",
                  "Multiplies that reflectance too. On metal it tints the reflection near 82°."),
    MaterialInput(InputKind.DIFFUSE_ROUGHNESS, _NUMBER, (0.0,), "Diffuse Roughness",
                  "0 is Lambert's diffuse reflection, and 1 the roughest of Oren and Nayar's."),
    MaterialInput(InputKind.TRANSMISSION, _NUMBER, (0.0,), "Transmission Weight",
                  "The share of the diffuse part that is glass. Each crossing of the surface "
                  "passes the root of the base colour."),
    MaterialInput(InputKind.COAT, _NUMBER, (0.0,), "Coat Weight",
                  "How much of a clear layer lies over the base and the emission."),
    MaterialInput(InputKind.COAT_ROUGHNESS, _NUMBER, (0.03,), "Coat Roughness",
                  "The roughness of the coat.", "coat"),
    MaterialInput(InputKind.COAT_IOR, _NUMBER, (1.5,), "Coat IOR",
                  "The coat's index of refraction.", "coat", bounded=False),
    MaterialInput(InputKind.COAT_TINT, _COLOR, _WHITE, "Coat Tint",
                  "Multiplies what lies under the coat, seen head-on.", "coat"),
    MaterialInput(InputKind.COAT_NORMAL, _NORMAL, (1.0,), "Coat Normal",
                  "The coat's own normal map. Without one it follows the mesh.", "coat",
                  strength=True),
    MaterialInput(InputKind.SHEEN, _NUMBER, (0.0,), "Sheen Weight",
                  "How much of a layer of fibres or dust lies over everything else."),
    MaterialInput(InputKind.SHEEN_ROUGHNESS, _NUMBER, (0.5,), "Sheen Roughness",
                  "At 0 the sheen shows only at grazing angles.", "sheen"),
    MaterialInput(InputKind.SHEEN_TINT, _COLOR, _WHITE, "Sheen Tint",
                  "The colour of the sheen.", "sheen"),
    MaterialInput(InputKind.SUBSURFACE, _NUMBER, (0.0,), "Subsurface Weight",
                  "The share of the diffuse part that scatters below the surface."),
    MaterialInput(InputKind.SUBSURFACE_RADIUS, _COLOR, _BLACK, "Subsurface Radius",
                  "Metres that red, green and blue travel there, with Blender's scale in it.",
                  "subsurface", bounded=False),
    MaterialInput(InputKind.SUBSURFACE_ANISOTROPY, _NUMBER, (0.0,), "Subsurface Anisotropy",
                  "0 scatters evenly, and 1 only forward.", "subsurface"),
    MaterialInput(InputKind.ANISOTROPY, _NUMBER, (0.0,), "Anisotropic",
                  "With k = sqrt(1 - 0.9 * this), GGX's alpha is divided by k along the tangent "
                  "and multiplied by k across it."),
    MaterialInput(InputKind.ANISOTROPY_ROTATION, _NUMBER, (0.0,), "Anisotropic Rotation",
                  "Turns of that tangent, counter-clockwise as seen from the front.",
                  "anisotropy"),
    MaterialInput(InputKind.THIN_FILM_THICKNESS, _NUMBER, (0.0,), "Thin Film Thickness",
                  "Nanometres of a film that colours reflections by interference.", bounded=False),
    MaterialInput(InputKind.THIN_FILM_IOR, _NUMBER, (1.33,), "Thin Film IOR",
                  "The film's index of refraction.", "thin_film_thickness", bounded=False),
    MaterialInput(InputKind.ABSORPTION, _COLOR, _BLACK, "",
                  "Of light that travels d metres inside the mesh, exp(-this * d) is left.",
                  bounded=False),
)  # fmt: skip

INPUTS = {row.name: row for row in _ROWS}

DIRECTIONS = (*(row.name for row in _ROWS if row.usage is _NORMAL), "anisotropy_rotation")
"""The inputs that are measured from the mesh's tangents."""
