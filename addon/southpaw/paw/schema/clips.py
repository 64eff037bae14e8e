"""The tables of clips."""

from .. import enums
from ..fields import (
    F32,
    NAME,
    PROPERTIES,
    U32,
    Bits,
    Choice,
    Field,
    Number,
    Ref,
    Span,
    Text,
    array,
    floats,
    table,
)

MAX_VALUE_WIDTH = 16
"""The most numbers in one key of a value track."""

ROOT_MOTION_WIDTH = 3

OWNER_TABLES = {
    enums.ValueOwner.SCENE: "info",
    enums.ValueOwner.NODE: "nodes",
    enums.ValueOwner.MATERIAL: "materials",
    enums.ValueOwner.LIGHT: "lights",
    enums.ValueOwner.MESH: "meshes",
    enums.ValueOwner.CAMERA: "cameras",
}
"""A value track's `owner` is an index in one of these tables."""

_KEYS = (
    Field("interpolation", Choice(enums.Interpolation), "A rotation is normalised afterwards."),
    Field("times", Span("times"), "At least one. Two equal times make a jump."),
    Field("values", Span("values"), "Row after row; with `codes`, a row of offsets and of steps."),
    Field("codes", Span("codes"), "Empty, or row after row: a value is offset + step * code."),
)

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
        "clip_details", "clip_detail", b"CLPD", "More about a clip.",
        Field("flags", Bits(enums.ClipFlag), "LOOPS: its action has Cyclic Animation on."),
        PROPERTIES,
        Field("value_tracks", Span("value_tracks"), "What it changes besides nodes."),
        Field("root_motions", Span("root_motions"), "One for each rig that travels in it."),
        parallel_to="clips",
    ),
    table(
        "tracks", "track", b"TRAK", "The keys of one value. The first and last hold outside them.",
        Field("node", Ref("nodes"), "Whose value it is."),
        Field("motion", Choice(enums.Motion), "Which value. A MATRIX replaces the three parts."),
        Field("morph", U32, "For a WEIGHT, which of the node's weights."),
        *_KEYS,
    ),
    table(
        "value_tracks", "value_track", b"VTRK",
        "The keys of a material input, a texture's transform, the world's colour or a property.",
        Field("name", Text(),
              "An input such as `roughness`, the same with `_transform` for its map's, "
              "`world_color`, or a custom property's key."),
        Field("owner_kind", Choice(enums.ValueOwner, growing=True), "The table of its owner."),
        Field("owner", U32, "The owner's index in that table; 0 for the SCENE."),
        Field("flags", Bits(enums.ValueFlag), "CUSTOM: it is a custom property."),
        Field("width", U32, f"Numbers in a key, from 1 to {MAX_VALUE_WIDTH}."),
        *_KEYS,
    ),
    table(
        "root_motions", "root_motion", b"ROOT",
        "The travel taken out of a rig's tracks. A key is world x, z and an angle about +Y, "
        "all 0 at time 0.",
        Field("node", Ref("nodes"), "The armature."),
        Field("pivot", floats(2), "The world x and z to turn about, before moving by x and z."),
        *_KEYS,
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
