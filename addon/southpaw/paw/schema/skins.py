"""The tables of skins and bones."""

from .. import enums
from ..fields import (
    F32,
    MATRIX,
    NAME,
    Bits,
    Field,
    Ref,
    Span,
    array,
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
    table(
        "bones", "bone", b"BONE", "More about a node that is a bone.",
        Field("length", F32, "Metres from its head to its tail, at rest; 0 for other nodes."),
        parallel_to="nodes",
    ),
    table(
        "bone_collections", "bone_collection", b"BCOL", "A named set of bones, to mask clips with.",
        NAME,
        Field("armature", Ref("nodes"), "The node that holds the bones."),
        Field("bones", Span("bone_members"), "With those of the collections within it, rising."),
    ),
    array("bone_members", "bone_member", b"BMEM", "A bone in a bone collection.", Ref("nodes")),
)  # fmt: skip
