"""The tables of curves and of loose points."""

from dataclasses import replace

from .. import enums
from ..fields import F32, U32, Bits, Choice, Field, Span, floats, table

_POSITION = Field("position", floats(3), "In the node's space.")
_TILT = Field("tilt", F32, "Radians about the direction of the curve.")
_RADIUS = Field("radius", F32, "Metres for hair and for curves from nodes; else Blender's factor.")

TABLES = (
    table(
        "node_curves", "node_curves", b"NCRV", "What a node has besides triangles.",
        Field("curves", Span("curves"), "Its splines, hair and chains of loose edges."),
        Field("points", Span("points"), "Its point cloud and loose vertices."),
        parallel_to="nodes",
    ),
    replace(table(
        "curves", "curve", b"CURV", "One spline.",
        Field("kind", Choice(enums.CurveKind, growing=True), "How its controls shape it."),
        Field("flags", Bits(enums.CurveFlag), "Its switches."),
        Field("order", U32, "Of a NURBS curve; else 0."),
        Field("length", F32, "Of its line, in the node's space."),
        Field("controls", Span("curve_controls"), "The points that the artist placed."),
        Field("line", Span("curve_points"), "At least one. A closed line ends with its first."),
    ), shared=True),
    table(
        "curve_controls", "curve_control", b"CCTL", "A control point of a curve.",
        _POSITION,
        Field("left", floats(3), "The Bezier handle before it; else its position."),
        Field("right", floats(3), "The Bezier handle after it; else its position."),
        _TILT,
        _RADIUS,
        Field("weight", F32, "Its pull on a NURBS curve; else 1."),
    ),
    table(
        "curve_points", "curve_point", b"CPNT", "A corner of the line that a curve evaluates to.",
        _POSITION,
        _TILT,
        _RADIUS,
        Field("distance", F32, "Along the line from its start."),
    ),
    replace(table(
        "points", "point", b"PNTS", "A point of a point cloud, or a loose vertex.",
        _POSITION,
        Field("radius", F32, "Metres; 0 for a vertex."),
    ), shared=True),
)  # fmt: skip
