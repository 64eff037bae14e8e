"""Writes the curves of a file as whole arrays."""

import numpy as np

from ...arrays import Ints
from .. import model, schema
from ..enums import CurveFlag
from .records import RecordWriter


def write_curves(out: RecordWriter, curves: model.Curves) -> None:
    """A node's span of curves is then the range that it has in the model."""
    records = np.zeros(len(curves.kinds), schema.TABLES["curves"].dtype)
    records["kind"], records["order"] = curves.kinds, curves.orders
    records["flags"] = curves.closed * int(CurveFlag.CLOSED)
    points = curves.lines.view(schema.TABLES["curve_points"].dtype)[:, 0]
    records["length"] = points["distance"][curves.line_counts.cumsum() - 1]
    for name, counts in (("controls", curves.control_counts), ("line", curves.line_counts)):
        records[name]["first"], records[name]["count"] = _firsts(counts), counts
    out.add_array("curves", records)
    out.add_array("curve_controls", curves.controls)
    out.add_array("curve_points", curves.lines)


def _firsts(counts: Ints) -> Ints:
    return counts.cumsum() - counts
