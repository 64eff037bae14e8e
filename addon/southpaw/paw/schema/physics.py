"""The tables of rigid bodies, their colliders and the joints between them."""

from dataclasses import replace

from .. import enums
from ..fields import F32, MATRIX, U32, Bits, Choice, Field, Number, Ref, Span, array, floats, table

_AXES = floats(2, 3)

TABLES = (
    table(
        "node_physics", "node_physics", b"NPHY", "What a node is to a physics engine.",
        Field("body", Ref("bodies", optional=True), "Without one, its colliders do not move."),
        Field("colliders", Span("colliders"), "Together they make its shape."),
        Field("joint", Ref("body_joints", optional=True), "Connects two other nodes."),
        parallel_to="nodes",
    ),
    table(
        "scatter_physics", "scatter_physics", b"SPHY", "The colliders of a scatter.",
        Field("colliders", Span("colliders"), "Each instance has all of them."),
        parallel_to="scatters",
    ),
    table(
        "info_physics", "info_physics", b"IPHY", "The world that bodies move in.",
        Field("gravity", floats(3), "Metres per second squared.", (0, -9.81, 0)),
        parallel_to="info",
    ),
    table(
        "bodies", "body", b"BODY", "A rigid body. Its centre of mass is its node's origin.",
        Field("kind", Choice(enums.BodyKind, growing=True), "What moves it."),
        Field("flags", Bits(enums.BodyFlag), "Its switches."),
        Field("mass", F32, "Kilograms; 0 if it is passive."),
        Field("friction", F32, "A contact has the product of the two bodies'."),
        Field("restitution", F32, "A contact has the product of the two bodies'."),
        Field("linear_damping", F32, "The share of its velocity that it loses in a second."),
        Field("angular_damping", F32, "The share of its spin that it loses in a second."),
        Field("groups", U32, "Bits. Two bodies collide if they have one in common."),
        Field("freedom", _AXES, "1 if it may move along, then turn about, a world axis; or 0."),
    ),
    replace(table(
        "colliders", "collider", b"CLDR", "A shape that is centred on its origin, and stands on Y.",
        Field("shape", Choice(enums.ColliderShape, growing=True), "A cone's tip points up."),
        Field("half_extents", floats(3), "Of the whole shape, before any scale of its matrices."),
        Field("margin", F32, "Metres by which contact begins outside the shape."),
        Field("mesh", Ref("collision_meshes", optional=True), "Of a HULL or MESH."),
        Field("local", MATRIX, "Into its node's space. A HULL or MESH is there already."),
    ), shared=True),
    table(
        "collision_meshes", "collision_mesh", b"CMSH", "The triangles of a collider.",
        Field("positions", Span("collision_positions"), "Its vertices."),
        Field("indices", Span("collision_indices"), "Three for each triangle, clockwise."),
    ),
    array("collision_positions", "collision_position", b"CPOS", "One vertex.", floats(3)),
    array(
        "collision_indices", "collision_index", b"CIDX", "A vertex, counted from its mesh's first.",
        Number("<u4"),
    ),
    table(
        "body_joints", "body_joint", b"BJNT",
        "How the second body may move against the first: along the joint's axes, then about them.",
        Field("kind", Choice(enums.JointKind, growing=True), "The limits follow from it."),
        Field("flags", Bits(enums.JointFlag), "Its switches."),
        Field("first", Ref("nodes"), "A node with a body."),
        Field("second", Ref("nodes"), "A node with a body."),
        Field("first_frame", MATRIX, "From the joint's space into the first node's."),
        Field("second_frame", MATRIX, "From the joint's space into the second node's."),
        Field("lower", _AXES, "Metres and radians; 0 if locked, and minus infinity if free."),
        Field("upper", _AXES, "Metres and radians; 0 if locked, and infinity if free."),
        Field("stiffness", _AXES, "Of a spring that pulls towards 0; or 0 for none."),
        Field("damping", _AXES, "Of that spring."),
        Field("velocity", _AXES, "What a motor aims for, in metres or radians per second."),
        Field("max_impulse", _AXES, "Of that motor; or 0 for none."),
        Field("breaking_impulse", F32, "Newton seconds that break it; or infinity."),
    ),
)  # fmt: skip
