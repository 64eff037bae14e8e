"""The tables of cameras."""

from .. import enums
from ..fields import (
    F32,
    MATRIX,
    PROPERTIES,
    Bits,
    Choice,
    Field,
    Ref,
    Span,
    array,
    floats,
    table,
)

TABLES = (
    table(
        "cameras", "camera", b"CAMR", "A camera. It has its node's name.",
        Field("node", Ref("nodes"), "Where it stands."),
        Field("kind", Choice(enums.CameraKind), "Its projection."),
        Field("fit", Choice(enums.Fit),
              "The axis that `sensor`, or an orthographic `lens`, spans."),
        Field("lens", F32, "Focal length in millimetres; if orthographic, extent in metres."),
        Field("sensor", F32, "Millimetres."),
        Field("shift", floats(2), "Of the picture's centre, right and up, in fitted extents."),
        Field("aspect", F32, "Width over height of the scene's picture, with pixel aspect."),
        Field("clip_range", floats(2), "Metres to the near and the far plane."),
        Field("view", MATRIX, "From the world to the camera, in the stored pose."),
        Field("projections", Span("projections"), "One for each target, in their order."),
    ),
    table(
        "camera_settings", "camera_settings", b"CSET", "A camera's focus and properties.",
        Field("focus", Bits(enums.FocusFlag), "Its switch."),
        Field("focus_distance", F32, "Metres along its view to what is sharp.", 10),
        Field("fstop", F32, "Its aperture: the focal length over the opening's diameter.", 2.8),
        PROPERTIES,
        parallel_to="cameras",
    ),
    array(
        "projections", "projection", b"PROJ", "From a camera to one target's clip space.",
        MATRIX, shared=True,
    ),
)  # fmt: skip
