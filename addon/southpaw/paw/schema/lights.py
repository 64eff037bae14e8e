"""The tables of lights."""

from .. import enums
from ..fields import (
    F32,
    NAME,
    PROPERTIES,
    Bits,
    Choice,
    Field,
    floats,
    table,
)

TABLES = (
    table(
        "lights", "light", b"LGHT", "A light.",
        NAME,
        Field("kind", Choice(enums.LightKind), "Its shape."),
        Field("flags", Bits(enums.LightFlag), "Its switches."),
        Field("color", floats(3), "Linear; multiplies `power`."),
        Field("power", F32, "Radiant watts; for a sun, watts per square metre."),
        Field("radius", F32, "Metres, of a point or spot."),
        Field("size", floats(2), "Metres along local X and Y, of an area light."),
        Field("angle", F32, "The whole of a sun's disc, a spot's cone or an area light's spread."),
        Field("blend", F32, "The share of a spot's cone over which it fades."),
        PROPERTIES,
    ),
    table(
        "light_ranges", "light_range", b"LRNG", "How far a light reaches.",
        Field("range", F32, "Metres, from its Custom Distance; 0 for no limit."),
        parallel_to="lights",
    ),
)  # fmt: skip
