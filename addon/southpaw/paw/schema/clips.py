"""The tables of clips."""

from .. import enums
from ..fields import (
    F32,
    NAME,
    U32,
    Choice,
    Field,
    Number,
    Ref,
    Span,
    array,
    table,
)

WIDTHS = {
    enums.Motion.TRANSLATION: 3,
    enums.Motion.ROTATION: 4,
    enums.Motion.SCALE: 3,
    enums.Motion.MATRIX: 12,
    enums.Motion.WEIGHT: 1,
    enums.Motion.VISIBLE: 1,
    enums.Motion.LENS: 1,
    enums.Motion.COLOR: 3,
    enums.Motion.POWER: 1,
}
"""The numbers in one key. A matrix key is four rows of three."""

TABLES = (
    table(
        "clips", "clip", b"CLIP", "An animation. Whatever has no track in it is at rest.",
        NAME,
        Field("duration", F32, "Seconds. Time starts at 0."),
        Field("frame_rate", F32, "Blender's frames in a second."),
        Field("first_frame", F32, "Blender's frame at time 0."),
        Field("tracks", Span("tracks"), "What it changes."),
        Field("events", Span("events"), "In order of time."),
    ),
    table(
        "tracks", "track", b"TRAK", "The keys of one value. The first and last hold outside them.",
        Field("node", Ref("nodes"), "Whose value it is."),
        Field("motion", Choice(enums.Motion), "Which value. A MATRIX replaces the three parts."),
        Field("morph", U32, "For a WEIGHT, which of the node's weights."),
        Field("interpolation", Choice(enums.Interpolation), "A rotation is normalised afterwards."),
        Field("times", Span("times"), "At least one. Two equal times make a jump."),
        Field("values", Span("values"),
              "Row after row; with `codes`, a row of offsets and of steps."),
        Field("codes", Span("codes"), "Empty, or row after row: a value is offset + step * code."),
    ),
    array("times", "time", b"TIME", "Seconds. Within a track they never fall.", F32, shared=True),
    array("values", "value", b"VALU", "One number of a key.", F32, shared=True),
    array("codes", "code", b"CODE", "One quantised number of a key.", Number("<u2"), shared=True),
    table(
        "events", "event", b"EVNT", "A marker in a clip.",
        NAME,
        Field("time", F32, "Seconds."),
    ),
)  # fmt: skip
