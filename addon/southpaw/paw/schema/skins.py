"""The tables of skins."""

from .. import enums
from ..fields import (
    MATRIX,
    Bits,
    Field,
    Ref,
    Span,
    table,
)

TABLES = (
    table(
        "skins", "skin", b"SKIN", "Takes a mesh into the world, in place of its node's matrix.",
        Field("armature", Ref("nodes"), "The node that holds the bones."),
        Field("flags", Bits(enums.SkinFlag),
              "FLOATING: the mesh first goes into the armature's space."),
        Field("joints", Span("joints"), "What the JOINTS streams index. At least one."),
    ),
    table(
        "joints", "joint", b"JONT", "A skinning matrix is `inverse_bind` times the node's world.",
        Field("node", Ref("nodes"), "A bone, or the armature for vertices that no bone moves."),
        Field("inverse_bind", MATRIX, "From the mesh (if FLOATING, the armature) to the joint."),
    ),
)  # fmt: skip
