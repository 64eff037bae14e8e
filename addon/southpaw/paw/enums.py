"""The enumerations and flags of the file format."""

from enum import IntEnum, IntFlag


class Forward(IntEnum):
    """The Blender axis that became +Z."""

    POSITIVE_Y = 0
    NEGATIVE_Y = 1


class Packing(IntEnum):
    """How a shader reads 16 floats."""

    ROW_MAJOR = 0
    COLUMN_MAJOR = 1


class Winding(IntEnum):
    """The order of a triangle's corners on screen."""

    CLOCKWISE = 0
    COUNTER_CLOCKWISE = 1


class TargetFlag(IntFlag):
    """What a graphics API needs done."""

    FLIP_Y = 1
    TRANSPOSE = 2
    TRANSPOSE_ON_CPU = 4


class NodeFlag(IntFlag):
    """What holds for a node in the stored pose. No flag passes to children."""

    MIRRORED = 1
    HIDDEN = 2
    BONE = 4
    SHEARED = 8
    SHADOW_ONLY = 16
    NO_SHADOW = 32


class ScatterFlag(IntFlag):
    """What holds for all instances of a scatter in the stored pose."""

    MIRRORED = 1
    SHADOW_ONLY = 2
    NO_SHADOW = 4


class EmptyShape(IntEnum):
    """How Blender displays an empty. Other nodes have NONE."""

    NONE = 0
    PLAIN_AXES = 1
    ARROWS = 2
    SINGLE_ARROW = 3
    CIRCLE = 4
    CUBE = 5
    SPHERE = 6
    CONE = 7
    IMAGE = 8


class BodyKind(IntEnum):
    """What moves a rigid body: nothing, animation or the simulation."""

    STATIC = 0
    KINEMATIC = 1
    DYNAMIC = 2


class BodyFlag(IntFlag):
    """A rigid body's switches."""

    SLEEPS = 1
    STARTS_ASLEEP = 2


class ColliderShape(IntEnum):
    """The shape of a collider. A HULL is convex."""

    BOX = 0
    SPHERE = 1
    CAPSULE = 2
    CYLINDER = 3
    CONE = 4
    HULL = 5
    MESH = 6


class JointKind(IntEnum):
    """The type of a rigid-body constraint."""

    FIXED = 0
    POINT = 1
    HINGE = 2
    SLIDER = 3
    PISTON = 4
    GENERIC = 5
    GENERIC_SPRING = 6
    MOTOR = 7


class JointFlag(IntFlag):
    """A joint's switches. With COLLIDES, its two bodies collide with each other."""

    ENABLED = 1
    COLLIDES = 2


class CurveKind(IntEnum):
    """How control points shape a curve."""

    CATMULL_ROM = 0
    POLY = 1
    BEZIER = 2
    NURBS = 3


class CurveFlag(IntFlag):
    """A curve's switches."""

    CLOSED = 1


class Semantic(IntEnum):
    """What a vertex stream holds."""

    POSITION = 0
    NORMAL = 1
    TANGENT = 2
    UV = 3
    COLOR = 4
    JOINTS = 5
    WEIGHTS = 6


class Format(IntEnum):
    """One vertex's element of a stream. Every target's input assembler reads all of these."""

    FLOAT32X2 = 0
    FLOAT32X3 = 1
    FLOAT32X4 = 2
    UNORM8X4 = 3
    UNORM16X2 = 4
    UNORM16X4 = 5
    UINT8X4 = 6
    UINT16X4 = 7


class AttributeType(IntEnum):
    """The numbers of an attribute that is kept for the engine."""

    FLOAT32 = 0
    INT32 = 1


class Mapping(IntEnum):
    """What follows a stream's scale and offset."""

    DIRECT = 0
    OCTAHEDRAL = 1


class ColorSpace(IntEnum):
    """How stored numbers relate to light. Colours have Rec. 709 primaries; alpha is linear."""

    DATA = 0
    LINEAR = 1
    SRGB = 2


class SkinFlag(IntFlag):
    """FLOATING: the mesh's node moves relative to the armature in some clip."""

    FLOATING = 1


class CameraKind(IntEnum):
    """A camera's projection."""

    PERSPECTIVE = 0
    ORTHOGRAPHIC = 1


class FocusFlag(IntFlag):
    """Whether a camera blurs what is out of focus."""

    DEPTH_OF_FIELD = 1


class Fit(IntEnum):
    """The axis of the picture whose extent a camera fixes. AUTO is the longer one."""

    AUTO = 0
    HORIZONTAL = 1
    VERTICAL = 2


class LightKind(IntEnum):
    """A light's shape. RECTANGLE and ELLIPSE are area lights."""

    SUN = 0
    POINT = 1
    SPOT = 2
    RECTANGLE = 3
    ELLIPSE = 4


class LightFlag(IntFlag):
    """A light's switches."""

    SHADOWS = 1


class AlphaMode(IntEnum):
    """How a material uses alpha."""

    OPAQUE = 0
    MASK = 1
    BLEND = 2


class MaterialFlag(IntFlag):
    """A material's switches. The VERTEX flags multiply the `color_set` into an input."""

    CULL_BACK_FACES = 1
    VERTEX_COLOR = 2
    VERTEX_ALPHA = 4
    VERTEX_EMISSION = 8
    UNLIT = 16
    BAKED = 32


class InputKind(IntEnum):
    """An input of a material."""

    BASE_COLOR = 0
    ALPHA = 1
    METALLIC = 2
    ROUGHNESS = 3
    NORMAL = 4
    EMISSION = 5
    OCCLUSION = 6
    IOR = 7
    SPECULAR = 8
    SPECULAR_TINT = 9
    DIFFUSE_ROUGHNESS = 10
    TRANSMISSION = 11
    COAT = 12
    COAT_ROUGHNESS = 13
    COAT_IOR = 14
    COAT_TINT = 15
    COAT_NORMAL = 16
    SHEEN = 17
    SHEEN_ROUGHNESS = 18
    SHEEN_TINT = 19
    SUBSURFACE = 20
    SUBSURFACE_RADIUS = 21
    SUBSURFACE_ANISOTROPY = 22
    ANISOTROPY = 23
    ANISOTROPY_ROTATION = 24
    THIN_FILM_THICKNESS = 25
    THIN_FILM_IOR = 26
    ABSORPTION = 27


class Channel(IntEnum):
    """The part of a texel that a texture uses. LUMINANCE has the Rec. 709 weights."""

    RGB = 0
    RED = 1
    GREEN = 2
    BLUE = 3
    ALPHA = 4
    LUMINANCE = 5


class Wrap(IntEnum):
    """What lies outside an image. BORDER is transparent black."""

    REPEAT = 0
    CLAMP = 1
    MIRROR = 2
    BORDER = 3


class Filter(IntEnum):
    """How texels are interpolated."""

    LINEAR = 0
    NEAREST = 1
    CUBIC = 2


class Container(IntEnum):
    """The kind of file that an image's bytes are."""

    PNG = 0
    JPEG = 1
    EXR = 2
    DDS = 3
    KTX2 = 4


class Compression(IntEnum):
    """The block compression of an image's levels."""

    NONE = 0
    BC4 = 1
    BC5 = 2
    BC6H = 3
    BC7 = 4


class PropertyType(IntEnum):
    """A custom property's type. A REFERENCE holds the name of a data-block."""

    BOOL = 0
    INT = 1
    FLOAT = 2
    TEXT = 3
    REFERENCE = 4
    BOOL_ARRAY = 5
    INT_ARRAY = 6
    FLOAT_ARRAY = 7
    GROUP = 8
    LIST = 9


class Motion(IntEnum):
    """What a track changes."""

    TRANSLATION = 0
    ROTATION = 1
    SCALE = 2
    MATRIX = 3
    WEIGHT = 4
    VISIBLE = 5
    LENS = 6
    COLOR = 7
    POWER = 8


class ClipFlag(IntFlag):
    """A clip's switches."""

    LOOPS = 1


class ValueOwner(IntEnum):
    """The kind of record that a value track changes."""

    SCENE = 0
    NODE = 1
    MATERIAL = 2
    LIGHT = 3
    MESH = 4
    CAMERA = 5


class ValueFlag(IntFlag):
    """A value track's switches."""

    CUSTOM = 1


class Interpolation(IntEnum):
    """From key to key. CUBIC has two Bezier control points between each pair of keys."""

    LINEAR = 0
    STEP = 1
    CUBIC = 2
