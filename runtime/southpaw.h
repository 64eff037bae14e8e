/* southpaw.h: loads, poses and projects .paw files. C99 and C++. MIT licence; see the end.

USE

    #define SOUTHPAW_IMPLEMENTATION      (in one source file; link with the maths library)
    #include "southpaw.h"

    paw_scene scene;
    paw_result result = paw_open(&scene, bytes, size);
    if (result != PAW_OK) return fail(paw_result_text(result));

    const paw_target *target = paw_find_target(&scene, "opengl");
    const paw_camera *camera = paw_camera_at(&scene, scene.info->camera);
    if (!target || !camera) return fail("no such target, or no active camera");
    float matrix[16];
    paw_camera_projection(matrix, camera, target, aspect, 0);
    paw_multiply(matrix, camera->view, matrix);
    paw_upload_matrix(matrix, matrix, target, PAW_V_TIMES_M);

    for (paw_draw draw = paw_draws(&scene, NULL); paw_next_draw(&draw);)
        submit(&draw, matrix);

OWNERSHIP

Nothing here allocates, copies the file or keeps global state, and there is nothing to close. A
paw_scene and every pointer that comes from it point into your bytes, which must stay as they are
and start at a multiple of 8, as malloc and mmap give. Any number of threads may read one scene.

TRUST

After paw_open returns PAW_OK, every offset, count, string and reference between records is safe to
follow, and parents come before children. paw_open does not read bulk data. If you did not make the
file yourself, call paw_check before you follow index, joint or morph vertex values or hand them to
a GPU or a physics engine. No function here needs that check. Floats are never checked: a damaged
one can be NaN.

RECORDS

A table is an array of records that refer to each other by index. paw_node_at(&scene, i) and its
like give one, or NULL past the end and for PAW_NONE; paw_node_index(&scene, node) and its like go
back. Use these in place of pointer arithmetic, since a later file may have longer records; only
plain numbers can be used as arrays. A paw_span is a run of records, a paw_block is bulk data for
paw_data, and a paw_string goes through paw_text.

A parallel table adds fields to the records of another. Its `_of` function takes such an owner, and
gives the default values if the file was written without that table.

A node places a prefab if the text of paw_node_prefab_of(&scene, node)->prefab is not empty. That is
the path of another .paw, from this file's folder. Open it once, and draw it with each of its world
matrices times the node's. It may place prefabs in turn, and it takes on the node's shadow flags.

CONVENTIONS

Left-handed: +X right, +Y up, +Z forward. Metres, radians, seconds. A matrix is 16 floats, row by
row, for row vectors: clip = v * world * view * projection, with the translation in elements 12 to
14. A quaternion is x, y, z, w. Front faces are clockwise unless mirrored. A result goes into the
first argument, which may also be an input.

Only the projection and the upload differ between graphics APIs, and a paw_target says how. Its
TRANSPOSE flag is for a shader that has its `packing` and multiplies v * M. For Direct3D that means
HLSL with `row_major`; default HLSL needs the opposite. paw_needs_transpose answers for any shader.

ANIMATION

To pose one character, make a rig and prepare its clips once, and give each copy a pose:

    const paw_node *hero = paw_find_node(&scene, "Hero");
    const paw_clip *clip = paw_find_clip(&scene, "Walk");
    paw_rig *rig = paw_rig_init(malloc(paw_rig_size(&scene, hero)), &scene, hero);
    paw_rig_clip *walk = paw_rig_clip_init(malloc(paw_rig_clip_size(rig, &scene, clip, NULL)),
                                           rig, &scene, clip, NULL);
    paw_rig_pose *copy = paw_rig_pose_init(malloc(paw_rig_pose_size(rig)), rig);

    paw_rig_sample(copy, walk, paw_clip_time(clip, seconds, 1));
    paw_rig_world_matrices(copy, placement);
    for (paw_draw draw = paw_rig_draws(copy); paw_next_draw(&draw);)
        if (draw.skin) paw_rig_skinning_matrices(joints, copy, draw.node);

A paw_pose holds the whole scene. It is slower, but plays clips straight from the file:

    paw_pose pose;
    paw_pose_init(&pose, &scene, malloc(paw_pose_size(&scene)));
    paw_sample(&pose, &scene, clip, seconds);
    paw_world_matrices(&pose, &scene);
    for (paw_draw draw = paw_draws(&scene, &pose); paw_next_draw(&draw);)
        if (draw.skin) paw_skinning_matrices(joints, &scene, &pose, draw.node);

A vertex is decoded, morphed, and then taken into the world by its weighted skinning matrices, or
without a skin by its instance's matrix and then its node's.

Posing uses SSE2, NEON on 64-bit ARM, or WebAssembly's SIMD where the compiler offers them, and
plain C elsewhere or if you define SOUTHPAW_NO_SIMD. */

#ifndef SOUTHPAW_H
#define SOUTHPAW_H

#include <stddef.h>
#include <stdint.h>

/* PAW_API stands before every function. Define SOUTHPAW_SHARED to build or use a shared library,
   or define PAW_API yourself. */
#ifndef PAW_API
#if !defined(SOUTHPAW_SHARED)
#define PAW_API
#elif !defined(_WIN32)
#define PAW_API __attribute__((visibility("default")))
#elif defined(SOUTHPAW_IMPLEMENTATION)
#define PAW_API __declspec(dllexport)
#else
#define PAW_API __declspec(dllimport)
#endif
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* ---- The file ---- */

#define PAW_NONE 0xFFFFFFFFu /* A reference to nothing. */

typedef uint32_t paw_string;
typedef struct paw_span { uint32_t first, count; } paw_span;
typedef struct paw_block { uint64_t offset, size; } paw_block;
typedef struct paw_table { const unsigned char *records; size_t record_size; } paw_table;

/* Generated by scripts/generate.py: declarations */
#define PAW_MAGIC "\211PAW\015\012\032\012"
#define PAW_VERSION 2
#define PAW_ALIGNMENT 16
#define PAW_MAX_FILE_SIZE UINT64_C(1099511627776)
#define PAW_MAX_TABLES UINT64_C(1024)
#define PAW_MAX_RECORDS UINT64_C(268435456)
#define PAW_MAX_INDICES UINT64_C(1073741824)
#define PAW_MAX_DEPTH UINT64_C(65536)
#define PAW_MAX_PROPERTY_DEPTH UINT64_C(64)
#define PAW_MAX_VALUE_WIDTH 16
#define PAW_ROOT_MOTION_WIDTH 3

/* The Blender axis that became +Z. */
enum {PAW_FORWARD_POSITIVE_Y = 0, PAW_FORWARD_NEGATIVE_Y = 1, PAW_FORWARD_COUNT};

/* How a shader reads 16 floats. */
enum {PAW_PACKING_ROW_MAJOR = 0, PAW_PACKING_COLUMN_MAJOR = 1, PAW_PACKING_COUNT};

/* The order of a triangle's corners on screen. */
enum {PAW_WINDING_CLOCKWISE = 0, PAW_WINDING_COUNTER_CLOCKWISE = 1, PAW_WINDING_COUNT};

/* What a graphics API needs done. */
enum {PAW_TARGET_FLIP_Y = 1, PAW_TARGET_TRANSPOSE = 2, PAW_TARGET_TRANSPOSE_ON_CPU = 4};

/* What holds for a node in the stored pose. No flag passes to children. */
enum {PAW_NODE_MIRRORED = 1, PAW_NODE_HIDDEN = 2, PAW_NODE_BONE = 4, PAW_NODE_SHEARED = 8,
    PAW_NODE_SHADOW_ONLY = 16, PAW_NODE_NO_SHADOW = 32};

/* What holds for all instances of a scatter in the stored pose. */
enum {PAW_SCATTER_MIRRORED = 1, PAW_SCATTER_SHADOW_ONLY = 2, PAW_SCATTER_NO_SHADOW = 4};

/* How Blender displays an empty. Other nodes have NONE. */
enum {PAW_EMPTY_SHAPE_NONE = 0, PAW_EMPTY_SHAPE_PLAIN_AXES = 1, PAW_EMPTY_SHAPE_ARROWS = 2,
    PAW_EMPTY_SHAPE_SINGLE_ARROW = 3, PAW_EMPTY_SHAPE_CIRCLE = 4, PAW_EMPTY_SHAPE_CUBE = 5,
    PAW_EMPTY_SHAPE_SPHERE = 6, PAW_EMPTY_SHAPE_CONE = 7, PAW_EMPTY_SHAPE_IMAGE = 8,
    PAW_EMPTY_SHAPE_COUNT};

/* What moves a rigid body: nothing, animation or the simulation. */
enum {PAW_BODY_KIND_STATIC = 0, PAW_BODY_KIND_KINEMATIC = 1, PAW_BODY_KIND_DYNAMIC = 2,
    PAW_BODY_KIND_COUNT};

/* A rigid body's switches. */
enum {PAW_BODY_SLEEPS = 1, PAW_BODY_STARTS_ASLEEP = 2};

/* The shape of a collider. A HULL is convex. */
enum {PAW_COLLIDER_SHAPE_BOX = 0, PAW_COLLIDER_SHAPE_SPHERE = 1, PAW_COLLIDER_SHAPE_CAPSULE = 2,
    PAW_COLLIDER_SHAPE_CYLINDER = 3, PAW_COLLIDER_SHAPE_CONE = 4, PAW_COLLIDER_SHAPE_HULL = 5,
    PAW_COLLIDER_SHAPE_MESH = 6, PAW_COLLIDER_SHAPE_COUNT};

/* The type of a rigid-body constraint. */
enum {PAW_JOINT_KIND_FIXED = 0, PAW_JOINT_KIND_POINT = 1, PAW_JOINT_KIND_HINGE = 2,
    PAW_JOINT_KIND_SLIDER = 3, PAW_JOINT_KIND_PISTON = 4, PAW_JOINT_KIND_GENERIC = 5,
    PAW_JOINT_KIND_GENERIC_SPRING = 6, PAW_JOINT_KIND_MOTOR = 7, PAW_JOINT_KIND_COUNT};

/* A joint's switches. With COLLIDES, its two bodies collide with each other. */
enum {PAW_JOINT_ENABLED = 1, PAW_JOINT_COLLIDES = 2};

/* How control points shape a curve. */
enum {PAW_CURVE_KIND_CATMULL_ROM = 0, PAW_CURVE_KIND_POLY = 1, PAW_CURVE_KIND_BEZIER = 2,
    PAW_CURVE_KIND_NURBS = 3, PAW_CURVE_KIND_COUNT};

/* A curve's switches. */
enum {PAW_CURVE_CLOSED = 1};

/* What a vertex stream holds. */
enum {PAW_SEMANTIC_POSITION = 0, PAW_SEMANTIC_NORMAL = 1, PAW_SEMANTIC_TANGENT = 2,
    PAW_SEMANTIC_UV = 3, PAW_SEMANTIC_COLOR = 4, PAW_SEMANTIC_JOINTS = 5, PAW_SEMANTIC_WEIGHTS = 6,
    PAW_SEMANTIC_COUNT};

/* One vertex's element of a stream. Every target's input assembler reads all of these. */
enum {PAW_FORMAT_FLOAT32X2 = 0, PAW_FORMAT_FLOAT32X3 = 1, PAW_FORMAT_FLOAT32X4 = 2,
    PAW_FORMAT_UNORM8X4 = 3, PAW_FORMAT_UNORM16X2 = 4, PAW_FORMAT_UNORM16X4 = 5,
    PAW_FORMAT_UINT8X4 = 6, PAW_FORMAT_UINT16X4 = 7, PAW_FORMAT_COUNT};

/* The numbers of an attribute that is kept for the engine. */
enum {PAW_ATTRIBUTE_TYPE_FLOAT32 = 0, PAW_ATTRIBUTE_TYPE_INT32 = 1, PAW_ATTRIBUTE_TYPE_COUNT};

/* What follows a stream's scale and offset. */
enum {PAW_MAPPING_DIRECT = 0, PAW_MAPPING_OCTAHEDRAL = 1, PAW_MAPPING_COUNT};

/* How stored numbers relate to light. Colours have Rec. 709 primaries; alpha is linear. */
enum {PAW_COLOR_SPACE_DATA = 0, PAW_COLOR_SPACE_LINEAR = 1, PAW_COLOR_SPACE_SRGB = 2,
    PAW_COLOR_SPACE_COUNT};

/* FLOATING: the mesh's node moves relative to the armature in some clip. */
enum {PAW_SKIN_FLOATING = 1};

/* A camera's projection. */
enum {PAW_CAMERA_KIND_PERSPECTIVE = 0, PAW_CAMERA_KIND_ORTHOGRAPHIC = 1, PAW_CAMERA_KIND_COUNT};

/* Whether a camera blurs what is out of focus. */
enum {PAW_FOCUS_DEPTH_OF_FIELD = 1};

/* The axis of the picture whose extent a camera fixes. AUTO is the longer one. */
enum {PAW_FIT_AUTO = 0, PAW_FIT_HORIZONTAL = 1, PAW_FIT_VERTICAL = 2, PAW_FIT_COUNT};

/* A light's shape. RECTANGLE and ELLIPSE are area lights. */
enum {PAW_LIGHT_KIND_SUN = 0, PAW_LIGHT_KIND_POINT = 1, PAW_LIGHT_KIND_SPOT = 2,
    PAW_LIGHT_KIND_RECTANGLE = 3, PAW_LIGHT_KIND_ELLIPSE = 4, PAW_LIGHT_KIND_COUNT};

/* A light's switches. */
enum {PAW_LIGHT_SHADOWS = 1};

/* How a material uses alpha. */
enum {PAW_ALPHA_MODE_OPAQUE = 0, PAW_ALPHA_MODE_MASK = 1, PAW_ALPHA_MODE_BLEND = 2,
    PAW_ALPHA_MODE_COUNT};

/* A material's switches. The VERTEX flags multiply the `color_set` into an input. */
enum {PAW_MATERIAL_CULL_BACK_FACES = 1, PAW_MATERIAL_VERTEX_COLOR = 2,
    PAW_MATERIAL_VERTEX_ALPHA = 4, PAW_MATERIAL_VERTEX_EMISSION = 8, PAW_MATERIAL_UNLIT = 16,
    PAW_MATERIAL_BAKED = 32};

/* An input of a material. */
enum {PAW_INPUT_KIND_BASE_COLOR = 0, PAW_INPUT_KIND_ALPHA = 1, PAW_INPUT_KIND_METALLIC = 2,
    PAW_INPUT_KIND_ROUGHNESS = 3, PAW_INPUT_KIND_NORMAL = 4, PAW_INPUT_KIND_EMISSION = 5,
    PAW_INPUT_KIND_OCCLUSION = 6, PAW_INPUT_KIND_IOR = 7, PAW_INPUT_KIND_SPECULAR = 8,
    PAW_INPUT_KIND_SPECULAR_TINT = 9, PAW_INPUT_KIND_DIFFUSE_ROUGHNESS = 10,
    PAW_INPUT_KIND_TRANSMISSION = 11, PAW_INPUT_KIND_COAT = 12, PAW_INPUT_KIND_COAT_ROUGHNESS = 13,
    PAW_INPUT_KIND_COAT_IOR = 14, PAW_INPUT_KIND_COAT_TINT = 15, PAW_INPUT_KIND_COAT_NORMAL = 16,
    PAW_INPUT_KIND_SHEEN = 17, PAW_INPUT_KIND_SHEEN_ROUGHNESS = 18, PAW_INPUT_KIND_SHEEN_TINT = 19,
    PAW_INPUT_KIND_SUBSURFACE = 20, PAW_INPUT_KIND_SUBSURFACE_RADIUS = 21,
    PAW_INPUT_KIND_SUBSURFACE_ANISOTROPY = 22, PAW_INPUT_KIND_ANISOTROPY = 23,
    PAW_INPUT_KIND_ANISOTROPY_ROTATION = 24, PAW_INPUT_KIND_THIN_FILM_THICKNESS = 25,
    PAW_INPUT_KIND_THIN_FILM_IOR = 26, PAW_INPUT_KIND_ABSORPTION = 27, PAW_INPUT_KIND_COUNT};

/* The part of a texel that a texture uses. LUMINANCE has the Rec. 709 weights. */
enum {PAW_CHANNEL_RGB = 0, PAW_CHANNEL_RED = 1, PAW_CHANNEL_GREEN = 2, PAW_CHANNEL_BLUE = 3,
    PAW_CHANNEL_ALPHA = 4, PAW_CHANNEL_LUMINANCE = 5, PAW_CHANNEL_COUNT};

/* What lies outside an image. BORDER is transparent black. */
enum {PAW_WRAP_REPEAT = 0, PAW_WRAP_CLAMP = 1, PAW_WRAP_MIRROR = 2, PAW_WRAP_BORDER = 3,
    PAW_WRAP_COUNT};

/* How texels are interpolated. */
enum {PAW_FILTER_LINEAR = 0, PAW_FILTER_NEAREST = 1, PAW_FILTER_CUBIC = 2, PAW_FILTER_COUNT};

/* The kind of file that an image's bytes are. */
enum {PAW_CONTAINER_PNG = 0, PAW_CONTAINER_JPEG = 1, PAW_CONTAINER_EXR = 2, PAW_CONTAINER_DDS = 3,
    PAW_CONTAINER_KTX2 = 4, PAW_CONTAINER_COUNT};

/* The block compression of an image's levels. */
enum {PAW_COMPRESSION_NONE = 0, PAW_COMPRESSION_BC4 = 1, PAW_COMPRESSION_BC5 = 2,
    PAW_COMPRESSION_BC6H = 3, PAW_COMPRESSION_BC7 = 4, PAW_COMPRESSION_COUNT};

/* A custom property's type. A REFERENCE holds the name of a data-block. */
enum {PAW_PROPERTY_TYPE_BOOL = 0, PAW_PROPERTY_TYPE_INT = 1, PAW_PROPERTY_TYPE_FLOAT = 2,
    PAW_PROPERTY_TYPE_TEXT = 3, PAW_PROPERTY_TYPE_REFERENCE = 4, PAW_PROPERTY_TYPE_BOOL_ARRAY = 5,
    PAW_PROPERTY_TYPE_INT_ARRAY = 6, PAW_PROPERTY_TYPE_FLOAT_ARRAY = 7, PAW_PROPERTY_TYPE_GROUP = 8,
    PAW_PROPERTY_TYPE_LIST = 9, PAW_PROPERTY_TYPE_COUNT};

/* What a track changes. */
enum {PAW_MOTION_TRANSLATION = 0, PAW_MOTION_ROTATION = 1, PAW_MOTION_SCALE = 2,
    PAW_MOTION_MATRIX = 3, PAW_MOTION_WEIGHT = 4, PAW_MOTION_VISIBLE = 5, PAW_MOTION_LENS = 6,
    PAW_MOTION_COLOR = 7, PAW_MOTION_POWER = 8, PAW_MOTION_COUNT};

/* A clip's switches. */
enum {PAW_CLIP_LOOPS = 1};

/* The kind of record that a value track changes. */
enum {PAW_VALUE_OWNER_SCENE = 0, PAW_VALUE_OWNER_NODE = 1, PAW_VALUE_OWNER_MATERIAL = 2,
    PAW_VALUE_OWNER_LIGHT = 3, PAW_VALUE_OWNER_MESH = 4, PAW_VALUE_OWNER_CAMERA = 5,
    PAW_VALUE_OWNER_COUNT};

/* A value track's switches. */
enum {PAW_VALUE_CUSTOM = 1};

/* From key to key. CUBIC has two Bezier control points between each pair of keys. */
enum {PAW_INTERPOLATION_LINEAR = 0, PAW_INTERPOLATION_STEP = 1, PAW_INTERPOLATION_CUBIC = 2,
    PAW_INTERPOLATION_COUNT};

/* The scene as a whole. There is exactly one. */
typedef struct paw_info {
    paw_string name; /* Its name in Blender. */
    uint32_t forward; /* PAW_FORWARD_*. The Blender axis that became +Z. */
    float unit; /* Metres for one Blender unit; already applied. */
    uint32_t camera; /* In cameras, or PAW_NONE. The active camera. */
    float bounds[6]; /* Least and greatest corner of all that is drawn, or zeros. */
    float world_color[3]; /* Linear radiance of the background; multiplies `environment`. */
    uint32_t environment; /* In images, or PAW_NONE. An equirectangular background. */
    float environment_matrix[9]; /* Takes a world direction into the image's space. */
    paw_span properties; /* Custom properties. */
} paw_info;

/* The rules of one graphics API. */
typedef struct paw_target {
    paw_string name; /* Such as `d3d11`. */
    float depth_range[2]; /* Clip depth at the near and the far plane. */
    uint32_t flags; /* PAW_TARGET_*. TRANSPOSE is for `v * M` with this `packing`. */
    uint32_t packing; /* PAW_PACKING_*. Assumed of the shader. HLSL must declare `row_major`. */
    uint32_t front_face; /* PAW_WINDING_*. Of whatever is not mirrored. */
    float texture_v_sign; /* A render target's v is 0.5 + 0.5 * this * clip y / w. */
    float half_pixel_offset; /* Pixels to move the picture left and up. */
} paw_target;

/* An object or a bone. Parents come before their children. */
typedef struct paw_node {
    paw_string name; /* Its name in Blender. */
    uint32_t parent; /* In nodes, or PAW_NONE. An earlier node. */
    uint32_t depth; /* How many ancestors it has. */
    uint32_t flags; /* PAW_NODE_*. A HIDDEN node draws no mesh, light or scatter. */
    uint32_t mesh; /* In meshes, or PAW_NONE. What it draws. */
    paw_span materials; /* In slots. One for each submesh of the mesh. */
    uint32_t skin; /* In skins, or PAW_NONE. Deforms the mesh. */
    paw_span weights; /* One for each morph of the mesh. */
    uint32_t camera; /* In cameras, or PAW_NONE. Looks along local +Z. */
    uint32_t light; /* In lights, or PAW_NONE. Shines along local +Z. */
    paw_span collections; /* In memberships. The collections that hold it. */
    paw_span properties; /* Custom properties. */
    float local[16]; /* Relative to the parent, in the stored pose. */
    float world[16]; /* `local` times the parent's `world`. */
    float rest[16]; /* Relative to the parent, where a clip has no track for it. */
    float translation[3]; /* Of `rest`. */
    float rotation[4]; /* Of `rest`, as x, y, z, w. */
    float scale[3]; /* Of `rest`. The three parts make up `rest` unless it is SHEARED. */
    float bounds[6]; /* Holds its mesh and scatters in the stored world; or is its origin. */
} paw_node;

/* The shape of an empty, for triggers and markers. */
typedef struct paw_node_shape {
    /* PAW_EMPTY_SHAPE_*; skip the record if it is any other. Blender's Display As. */
    uint32_t shape;
    float size; /* Half its extent, in the node's space. */
} paw_node_shape;

/* Many copies of one mesh, light or set of colliders. */
typedef struct paw_scatter {
    uint32_t node; /* In nodes. An instance's world matrix is its own times this node's. */
    uint32_t flags; /* PAW_SCATTER_*. MIRRORED is of the instances' world matrices. */
    uint32_t mesh; /* In meshes, or PAW_NONE. What it draws. */
    paw_span materials; /* In slots. One for each submesh of the mesh. */
    uint32_t light; /* In lights, or PAW_NONE. Shines along local +Z. */
    paw_span instances; /* At least one. */
} paw_scatter;

/* The engine's own data on a scatter. */
typedef struct paw_scatter_attributes {
    paw_span attributes; /* Each has a value for every instance. */
} paw_scatter_attributes;

/* A collection. Parents come before their children. */
typedef struct paw_collection {
    paw_string name; /* Its name in Blender. */
    uint32_t parent; /* In collections, or PAW_NONE. The first collection that holds it. */
    paw_span properties; /* Custom properties. */
} paw_collection;

/* Indexed triangles, clockwise from the front. */
typedef struct paw_mesh {
    paw_block indices; /* Of all submeshes and levels of detail. */
    paw_string name; /* Its name in Blender. */
    uint32_t vertex_count; /* Elements in each stream. */
    uint32_t index_count; /* Indices in `indices`. */
    uint32_t index_size; /* Bytes in an index: 2 or 4. */
    uint32_t joint_count; /* Every JOINTS value is less. 0 for a mesh without them. */
    paw_span streams; /* The first holds the positions. */
    paw_span submeshes; /* At full detail, one for each material. */
    paw_span lods; /* The coarser levels, finest first. */
    paw_span morphs; /* Morph targets. */
    float bounds[6]; /* Least and greatest corner of the stored positions. */
    paw_span properties; /* Custom properties. */
    uint32_t reserved; /* Zero. */
} paw_mesh;

/* One vertex attribute, ready for a vertex buffer. */
typedef struct paw_stream {
    paw_block data; /* `stride` bytes for each vertex. */
    paw_string name; /* Of the UV set or colour attribute; for tangents, of their UV set. */
    uint32_t semantic; /* PAW_SEMANTIC_*. The first UV or COLOR stream is the mesh's default. */
    uint32_t format; /* PAW_FORMAT_*. Of one element. */
    uint32_t stride; /* Bytes from one element to the next. */
    uint32_t color_space; /* PAW_COLOR_SPACE_*. DATA unless it holds colours. */
    uint32_t mapping; /* PAW_MAPPING_*. OCTAHEDRAL unfolds x and y into a unit vector. */
    float scale[4]; /* Multiplies what the input assembler reads. */
    float offset[4]; /* Is then added. */
    float error; /* The most that quantising changed any decoded component. */
    uint32_t reserved; /* Zero. */
} paw_stream;

/* The triangles of one draw call. */
typedef struct paw_submesh {
    uint32_t first_index; /* A multiple of 3. */
    uint32_t index_count; /* A multiple of 3. It can be 0 in a mesh with levels of detail. */
} paw_submesh;

/* A coarser level of a mesh, on the same streams. */
typedef struct paw_lod {
    paw_span submeshes; /* As many as at full detail, for the same materials. */
    float error; /* Metres, in the mesh's space, by which it departs from full detail. */
} paw_lod;

/* A sparse morph target. It applies before the skin. */
typedef struct paw_morph {
    paw_block vertices; /* The vertices that it changes: rising uint32. */
    paw_block positions; /* Three float32 for each, added times the weight. */
    paw_block normals; /* The same for normals, which are then normalised. */
    paw_string name; /* Its name in Blender. */
    uint32_t count; /* Vertices that it changes. */
    float range[2]; /* The ends of its slider in Blender. */
} paw_morph;

/* The engine's own data on a mesh. */
typedef struct paw_mesh_attributes {
    paw_span attributes; /* Each has a value for every vertex. */
} paw_mesh_attributes;

/* An attribute or vertex group, in Blender's own axes. */
typedef struct paw_attribute {
    paw_block data; /* `components` numbers of four bytes for each vertex or instance. */
    paw_string name; /* Its name in Blender. */
    uint32_t type; /* PAW_ATTRIBUTE_TYPE_*; skip the record if it is any other. Of each number. */
    uint32_t components; /* From 1 to 16. */
    uint32_t reserved; /* Zero. */
} paw_attribute;

/* Takes a mesh into the world, in place of its node's matrix. */
typedef struct paw_skin {
    uint32_t armature; /* In nodes. The node that holds the bones. */
    uint32_t flags; /* PAW_SKIN_*. FLOATING: the mesh first goes into the armature's space. */
    paw_span joints; /* What the JOINTS streams index. At least one. */
} paw_skin;

/* A skinning matrix is `inverse_bind` times the node's world. */
typedef struct paw_joint {
    uint32_t node; /* In nodes. A bone, or the armature for vertices that no bone moves. */
    float inverse_bind[16]; /* From the mesh (if FLOATING, the armature) to the joint. */
} paw_joint;

/* More about a node that is a bone. */
typedef struct paw_bone {
    float length; /* Metres from its head to its tail, at rest; 0 for other nodes. */
} paw_bone;

/* A named set of bones, to mask clips with. */
typedef struct paw_bone_collection {
    paw_string name; /* Its name in Blender. */
    uint32_t armature; /* In nodes. The node that holds the bones. */
    paw_span bones; /* In bone_members. With those of the collections within it, rising. */
} paw_bone_collection;

/* Where each joint acts on a mesh. */
typedef struct paw_mesh_box {
    /* One for each joint. The mesh's `bounds` stand for any that is missing. */
    paw_span joint_boxes;
} paw_mesh_box;

/* How far a morph moves vertices at weight 1. */
typedef struct paw_morph_box {
    float least_offset[3]; /* At most 0, or 1 if the file does not say. */
    float greatest_offset[3]; /* At least 0, or -1 if it does not say. */
} paw_morph_box;

/* A camera. It has its node's name. */
typedef struct paw_camera {
    uint32_t node; /* In nodes. Where it stands. */
    uint32_t kind; /* PAW_CAMERA_KIND_*. Its projection. */
    uint32_t fit; /* PAW_FIT_*. The axis that `sensor`, or an orthographic `lens`, spans. */
    float lens; /* Focal length in millimetres; if orthographic, extent in metres. */
    float sensor; /* Millimetres. */
    float shift[2]; /* Of the picture's centre, right and up, in fitted extents. */
    float aspect; /* Width over height of the scene's picture, with pixel aspect. */
    float clip_range[2]; /* Metres to the near and the far plane. */
    float view[16]; /* From the world to the camera, in the stored pose. */
    paw_span projections; /* One for each target, in their order. */
} paw_camera;

/* A camera's focus and properties. */
typedef struct paw_camera_settings {
    uint32_t focus; /* PAW_FOCUS_*. Its switch. */
    float focus_distance; /* Metres along its view to what is sharp. */
    float fstop; /* Its aperture: the focal length over the opening's diameter. */
    paw_span properties; /* Custom properties. */
} paw_camera_settings;

/* A light. */
typedef struct paw_light {
    paw_string name; /* Its name in Blender. */
    uint32_t kind; /* PAW_LIGHT_KIND_*. Its shape. */
    uint32_t flags; /* PAW_LIGHT_*. Its switches. */
    float color[3]; /* Linear; multiplies `power`. */
    float power; /* Radiant watts; for a sun, watts per square metre. */
    float radius; /* Metres, of a point or spot. */
    float size[2]; /* Metres along local X and Y, of an area light. */
    float angle; /* The whole of a sun's disc, a spot's cone or an area light's spread. */
    float blend; /* The share of a spot's cone over which it fades. */
    paw_span properties; /* Custom properties. */
} paw_light;

/* How far a light reaches. */
typedef struct paw_light_range {
    float range; /* Metres, from its Custom Distance; 0 for no limit. */
} paw_light_range;

/* What a node is to a physics engine. */
typedef struct paw_node_physics {
    uint32_t body; /* In bodies, or PAW_NONE. Without one, its colliders do not move. */
    paw_span colliders; /* Together they make its shape. */
    uint32_t joint; /* In body_joints, or PAW_NONE. Connects two other nodes. */
} paw_node_physics;

/* The colliders of a scatter. */
typedef struct paw_scatter_physics {
    paw_span colliders; /* Each instance has all of them. */
} paw_scatter_physics;

/* The world that bodies move in. */
typedef struct paw_info_physics {
    float gravity[3]; /* Metres per second squared. */
} paw_info_physics;

/* A rigid body. Its centre of mass is its node's origin. */
typedef struct paw_body {
    uint32_t kind; /* PAW_BODY_KIND_*; skip the record if it is any other. What moves it. */
    uint32_t flags; /* PAW_BODY_*. Its switches. */
    float mass; /* Kilograms; 0 if it is passive. */
    float friction; /* A contact has the product of the two bodies'. */
    float restitution; /* A contact has the product of the two bodies'. */
    float linear_damping; /* The share of its velocity that it loses in a second. */
    float angular_damping; /* The share of its spin that it loses in a second. */
    uint32_t groups; /* Bits. Two bodies collide if they have one in common. */
    float freedom[6]; /* 1 if it may move along, then turn about, a world axis; or 0. */
} paw_body;

/* A shape that is centred on its origin, and stands on Y. */
typedef struct paw_collider {
    /* PAW_COLLIDER_SHAPE_*; skip the record if it is any other. A cone's tip points up. */
    uint32_t shape;
    float half_extents[3]; /* Of the whole shape, before any scale of its matrices. */
    float margin; /* Metres by which contact begins outside the shape. */
    uint32_t mesh; /* In collision_meshes, or PAW_NONE. Of a HULL or MESH. */
    float local[16]; /* Into its node's space. A HULL or MESH is there already. */
} paw_collider;

/* The triangles of a collider. */
typedef struct paw_collision_mesh {
    paw_span positions; /* In collision_positions. Its vertices. */
    paw_span indices; /* In collision_indices. Three for each triangle, clockwise. */
} paw_collision_mesh;

/* How the second body may move against the first: along the joint's axes, then about them. */
typedef struct paw_body_joint {
    /* PAW_JOINT_KIND_*; skip the record if it is any other. The limits follow from it. */
    uint32_t kind;
    uint32_t flags; /* PAW_JOINT_*. Its switches. */
    uint32_t first; /* In nodes. A node with a body. */
    uint32_t second; /* In nodes. A node with a body. */
    float first_frame[16]; /* From the joint's space into the first node's. */
    float second_frame[16]; /* From the joint's space into the second node's. */
    float lower[6]; /* Metres and radians; 0 if locked, and minus infinity if free. */
    float upper[6]; /* Metres and radians; 0 if locked, and infinity if free. */
    float stiffness[6]; /* Of a spring that pulls towards 0; or 0 for none. */
    float damping[6]; /* Of that spring. */
    float velocity[6]; /* What a motor aims for, in metres or radians per second. */
    float max_impulse[6]; /* Of that motor; or 0 for none. */
    float breaking_impulse; /* Newton seconds that break it; or infinity. */
} paw_body_joint;

/* What a node has besides triangles. */
typedef struct paw_node_curves {
    paw_span curves; /* Its splines, hair and chains of loose edges. */
    paw_span points; /* Its point cloud and loose vertices. */
} paw_node_curves;

/* One spline. */
typedef struct paw_curve {
    /* PAW_CURVE_KIND_*; skip the record if it is any other. How its controls shape it. */
    uint32_t kind;
    uint32_t flags; /* PAW_CURVE_*. Its switches. */
    uint32_t order; /* Of a NURBS curve; else 0. */
    float length; /* Of its line, in the node's space. */
    paw_span controls; /* In curve_controls. The points that the artist placed. */
    paw_span line; /* In curve_points. At least one. A closed line ends with its first. */
} paw_curve;

/* A control point of a curve. */
typedef struct paw_curve_control {
    float position[3]; /* In the node's space. */
    float left[3]; /* The Bezier handle before it; else its position. */
    float right[3]; /* The Bezier handle after it; else its position. */
    float tilt; /* Radians about the direction of the curve. */
    float radius; /* Metres for hair and for curves from nodes; else Blender's factor. */
    float weight; /* Its pull on a NURBS curve; else 1. */
} paw_curve_control;

/* A corner of the line that a curve evaluates to. */
typedef struct paw_curve_point {
    float position[3]; /* In the node's space. */
    float tilt; /* Radians about the direction of the curve. */
    float radius; /* Metres for hair and for curves from nodes; else Blender's factor. */
    float distance; /* Along the line from its start. */
} paw_curve_point;

/* A point of a point cloud, or a loose vertex. */
typedef struct paw_point {
    float position[3]; /* In the node's space. */
    float radius; /* Metres; 0 for a vertex. */
} paw_point;

/* A metallic-roughness surface. Maps multiply factors. */
typedef struct paw_material {
    paw_string name; /* Its name in Blender; empty for faces without a material. */
    uint32_t flags; /* PAW_MATERIAL_*. Its switches. */
    float base_color[3]; /* The linear colour of the diffuse part, or of the metal. */
    float alpha; /* Opacity. */
    float metallic; /* The share that is metal. */
    float roughness; /* The root of GGX's alpha. */
    float ior; /* Index of refraction, of the part that is not metal. */
    float specular; /* Multiplies the reflectance that `ior` gives head-on. */
    float emission[3]; /* Linear radiance, with Blender's strength in it. */
    float normal_strength; /* The Normal Map node's strength. */
    float occlusion_strength; /* Occlusion is 1 + this * (texel - 1). */
    uint32_t alpha_mode; /* PAW_ALPHA_MODE_*. How alpha is used. */
    float alpha_cutoff; /* MASK discards where alpha is less. */
    paw_string color_set; /* The COLOR stream to multiply in; empty for the default. */
    /* The TANGENT stream for normal maps and anisotropy; empty for the default. */
    paw_string tangent_set;
    uint32_t base_color_map; /* In textures, or PAW_NONE. Its texture. */
    uint32_t alpha_map; /* In textures, or PAW_NONE. Its texture. */
    uint32_t metallic_map; /* In textures, or PAW_NONE. Its texture. */
    uint32_t roughness_map; /* In textures, or PAW_NONE. Its texture. */
    uint32_t normal_map; /* In textures, or PAW_NONE. Its texture. */
    uint32_t emission_map; /* In textures, or PAW_NONE. Its texture. */
    uint32_t occlusion_map; /* In textures, or PAW_NONE. Its texture. */
    paw_span properties; /* Custom properties. */
} paw_material;

/* The rest of a material. */
typedef struct paw_surface {
    paw_span inputs; /* The inputs that the material's own record cannot hold. */
    paw_span extra_textures; /* Images for the engine's own shader. */
} paw_surface;

/* One input of a material. An absent one has its default. */
typedef struct paw_input {
    uint32_t kind; /* PAW_INPUT_KIND_*; skip the record if it is any other. Which input it is. */
    float factor[3]; /* A single number stands three times. */
    uint32_t map; /* In textures, or PAW_NONE. Its texture. */
} paw_input;

/* An image that no input reads. */
typedef struct paw_extra_texture {
    paw_string name; /* The label of its Image Texture node. */
    uint32_t map; /* In textures. Its texture. */
} paw_extra_texture;

/* How a material samples an image. */
typedef struct paw_texture {
    uint32_t image; /* In images. What it samples. */
    uint32_t channel; /* PAW_CHANNEL_*. Taken after the colour space is decoded. */
    paw_string uv_set; /* The UV stream; empty for the default. */
    float transform[6]; /* The image is sampled at (u, v, 1) times this. */
    uint32_t wrap; /* PAW_WRAP_*. On both axes. */
    uint32_t filter; /* PAW_FILTER_*. Between texels. */
} paw_texture;

/* An image file, top row first, with straight alpha. */
typedef struct paw_image {
    paw_block data; /* The whole file; empty if it lies at `path`. */
    paw_string name; /* Its name in Blender. */
    paw_string path; /* Relative to the .paw, with forward slashes; empty if embedded. */
    uint64_t file_size; /* Bytes in the file, wherever it lies. */
    uint32_t container; /* PAW_CONTAINER_*. The kind of file. */
    uint32_t width; /* Pixels. */
    uint32_t height; /* Pixels. */
    uint32_t color_space; /* PAW_COLOR_SPACE_*. Of red, green and blue. */
    uint32_t compression; /* PAW_COMPRESSION_*. NONE unless it is DDS or KTX2. */
    uint32_t dxgi_format; /* The DXGI_FORMAT of its levels, or 0. */
    uint32_t vulkan_format; /* Their VkFormat, or 0. */
    uint32_t opengl_format; /* Their OpenGL internal format, or 0. */
    paw_span levels; /* The mip chain of a compressed image, largest first. */
} paw_image;

/* One mip level. */
typedef struct paw_level {
    uint64_t offset; /* From the start of the image's file. */
    uint64_t size; /* Bytes: `row_pitch` times `rows`. */
    uint32_t width; /* Pixels. */
    uint32_t height; /* Pixels. */
    uint32_t row_pitch; /* Bytes in one row of 4 by 4 blocks. */
    uint32_t rows; /* Rows of blocks. */
} paw_level;

/* An animation. Whatever has no track in it is at rest. */
typedef struct paw_clip {
    paw_string name; /* Its name in Blender. */
    float duration; /* Seconds. Time starts at 0. */
    float frame_rate; /* Blender's frames in a second. */
    float first_frame; /* Blender's frame at time 0. */
    paw_span tracks; /* What it changes. */
    paw_span events; /* In order of time. */
} paw_clip;

/* More about a clip. */
typedef struct paw_clip_detail {
    uint32_t flags; /* PAW_CLIP_*. LOOPS: its action has Cyclic Animation on. */
    paw_span properties; /* Custom properties. */
    paw_span value_tracks; /* What it changes besides nodes. */
    paw_span root_motions; /* One for each rig that travels in it. */
} paw_clip_detail;

/* The keys of one value. The first and last hold outside them. */
typedef struct paw_track {
    uint32_t node; /* In nodes. Whose value it is. */
    uint32_t motion; /* PAW_MOTION_*. Which value. A MATRIX replaces the three parts. */
    uint32_t morph; /* For a WEIGHT, which of the node's weights. */
    uint32_t interpolation; /* PAW_INTERPOLATION_*. A rotation is normalised afterwards. */
    paw_span times; /* At least one. Two equal times make a jump. */
    paw_span values; /* Row after row; with `codes`, a row of offsets and of steps. */
    paw_span codes; /* Empty, or row after row: a value is offset + step * code. */
} paw_track;

/* The keys of a material input, a texture's transform, the world's colour or a property. */
typedef struct paw_value_track {
    /* An input such as `roughness`, the same with `_transform` for its map's, `world_color`, or
       a custom property's key. */
    paw_string name;
    /* PAW_VALUE_OWNER_*; skip the record if it is any other. The table of its owner. */
    uint32_t owner_kind;
    uint32_t owner; /* The owner's index in that table; 0 for the SCENE. */
    uint32_t flags; /* PAW_VALUE_*. CUSTOM: it is a custom property. */
    uint32_t width; /* Numbers in a key, from 1 to 16. */
    uint32_t interpolation; /* PAW_INTERPOLATION_*. A rotation is normalised afterwards. */
    paw_span times; /* At least one. Two equal times make a jump. */
    paw_span values; /* Row after row; with `codes`, a row of offsets and of steps. */
    paw_span codes; /* Empty, or row after row: a value is offset + step * code. */
} paw_value_track;

/* The travel taken out of a rig's tracks. A key is world x, z and an angle about +Y, all 0 at
   time 0. */
typedef struct paw_root_motion {
    uint32_t node; /* In nodes. The armature. */
    float pivot[2]; /* The world x and z to turn about, before moving by x and z. */
    uint32_t interpolation; /* PAW_INTERPOLATION_*. A rotation is normalised afterwards. */
    paw_span times; /* At least one. Two equal times make a jump. */
    paw_span values; /* Row after row; with `codes`, a row of offsets and of steps. */
    paw_span codes; /* Empty, or row after row: a value is offset + step * code. */
} paw_root_motion;

/* A marker in a clip. */
typedef struct paw_event {
    paw_string name; /* Its name in Blender. */
    float time; /* Seconds. */
} paw_event;

/* A custom property. Members follow their GROUP or LIST. */
typedef struct paw_property {
    paw_string name; /* Its key; empty in a LIST. */
    uint32_t type; /* PAW_PROPERTY_TYPE_*. Its type. */
    uint32_t depth; /* Groups and lists around it. */
    paw_string text; /* A TEXT or REFERENCE. */
    paw_span numbers; /* One for a BOOL, INT or FLOAT; any for an array. */
} paw_property;

/* What a REFERENCE to an object points at. */
typedef struct paw_property_target {
    uint32_t node; /* In nodes, or PAW_NONE. In the nearest copy of a collection instance. */
} paw_property_target;

/* The prefab that a node places. */
typedef struct paw_node_prefab {
    paw_string prefab; /* A .paw to draw in the node's space, from this file's folder; or empty. */
} paw_node_prefab;

enum {PAW_TABLE_INFO, PAW_TABLE_TARGETS, PAW_TABLE_NODES, PAW_TABLE_NODE_SHAPES, PAW_TABLE_SCATTERS,
    PAW_TABLE_SCATTER_ATTRIBUTES, PAW_TABLE_INSTANCES, PAW_TABLE_SLOTS, PAW_TABLE_COLLECTIONS,
    PAW_TABLE_MEMBERSHIPS, PAW_TABLE_MESHES, PAW_TABLE_STREAMS, PAW_TABLE_SUBMESHES, PAW_TABLE_LODS,
    PAW_TABLE_MORPHS, PAW_TABLE_WEIGHTS, PAW_TABLE_MESH_ATTRIBUTES, PAW_TABLE_ATTRIBUTES,
    PAW_TABLE_SKINS, PAW_TABLE_JOINTS, PAW_TABLE_BONES, PAW_TABLE_BONE_COLLECTIONS,
    PAW_TABLE_BONE_MEMBERS, PAW_TABLE_MESH_BOXES, PAW_TABLE_JOINT_BOXES, PAW_TABLE_MORPH_BOXES,
    PAW_TABLE_CAMERAS, PAW_TABLE_CAMERA_SETTINGS, PAW_TABLE_PROJECTIONS, PAW_TABLE_LIGHTS,
    PAW_TABLE_LIGHT_RANGES, PAW_TABLE_NODE_PHYSICS, PAW_TABLE_SCATTER_PHYSICS,
    PAW_TABLE_INFO_PHYSICS, PAW_TABLE_BODIES, PAW_TABLE_COLLIDERS, PAW_TABLE_COLLISION_MESHES,
    PAW_TABLE_COLLISION_POSITIONS, PAW_TABLE_COLLISION_INDICES, PAW_TABLE_BODY_JOINTS,
    PAW_TABLE_NODE_CURVES, PAW_TABLE_CURVES, PAW_TABLE_CURVE_CONTROLS, PAW_TABLE_CURVE_POINTS,
    PAW_TABLE_POINTS, PAW_TABLE_MATERIALS, PAW_TABLE_SURFACES, PAW_TABLE_INPUTS,
    PAW_TABLE_EXTRA_TEXTURES, PAW_TABLE_TEXTURES, PAW_TABLE_IMAGES, PAW_TABLE_LEVELS,
    PAW_TABLE_CLIPS, PAW_TABLE_CLIP_DETAILS, PAW_TABLE_TRACKS, PAW_TABLE_VALUE_TRACKS,
    PAW_TABLE_ROOT_MOTIONS, PAW_TABLE_TIMES, PAW_TABLE_VALUES, PAW_TABLE_CODES, PAW_TABLE_EVENTS,
    PAW_TABLE_PROPERTIES, PAW_TABLE_PROPERTY_TARGETS, PAW_TABLE_NUMBERS, PAW_TABLE_TEXTS,
    PAW_TABLE_NODE_PREFABS, PAW_TABLE_COUNT};

typedef struct paw_scene {
    const paw_info *info;
    uint32_t info_count, target_count, node_count, node_shape_count, scatter_count,
        scatter_attributes_count, instance_count, slot_count, collection_count, membership_count,
        mesh_count, stream_count, submesh_count, lod_count, morph_count, weight_count,
        mesh_attributes_count, attribute_count, skin_count, joint_count, bone_count,
        bone_collection_count, bone_member_count, mesh_box_count, joint_box_count, morph_box_count,
        camera_count, camera_settings_count, projection_count, light_count, light_range_count,
        node_physics_count, scatter_physics_count, info_physics_count, body_count, collider_count,
        collision_mesh_count, collision_position_count, collision_index_count, body_joint_count,
        node_curves_count, curve_count, curve_control_count, curve_point_count, point_count,
        material_count, surface_count, input_count, extra_texture_count, texture_count, image_count,
        level_count, clip_count, clip_detail_count, track_count, value_track_count,
        root_motion_count, time_count, value_count, code_count, event_count, property_count,
        property_target_count, number_count, text_count, node_prefab_count;
    const unsigned char *bytes;
    size_t size;
    paw_table tables[PAW_TABLE_COUNT];
} paw_scene;

PAW_API const paw_info *paw_info_at(const paw_scene *scene, uint32_t index);
PAW_API uint32_t paw_info_index(const paw_scene *scene, const paw_info *record);
PAW_API const paw_target *paw_target_at(const paw_scene *scene, uint32_t index);
PAW_API uint32_t paw_target_index(const paw_scene *scene, const paw_target *record);
PAW_API const paw_node *paw_node_at(const paw_scene *scene, uint32_t index);
PAW_API uint32_t paw_node_index(const paw_scene *scene, const paw_node *record);
PAW_API const paw_node_shape *paw_node_shape_at(const paw_scene *scene, uint32_t index);
PAW_API const paw_node_shape *paw_node_shape_of(const paw_scene *scene, const paw_node *owner);
PAW_API const paw_scatter *paw_scatter_at(const paw_scene *scene, uint32_t index);
PAW_API uint32_t paw_scatter_index(const paw_scene *scene, const paw_scatter *record);
PAW_API const paw_scatter_attributes *paw_scatter_attributes_at(const paw_scene *scene,
    uint32_t index);
PAW_API const paw_scatter_attributes *paw_scatter_attributes_of(const paw_scene *scene,
    const paw_scatter *owner);
/* A matrix relative to a scatter's node. */
PAW_API const float *paw_instance_at(const paw_scene *scene, uint32_t index);
/* In materials. The material of one submesh. */
PAW_API const uint32_t *paw_slot_at(const paw_scene *scene, uint32_t index);
PAW_API const paw_collection *paw_collection_at(const paw_scene *scene, uint32_t index);
PAW_API uint32_t paw_collection_index(const paw_scene *scene, const paw_collection *record);
/* In collections. A collection that holds a node. */
PAW_API const uint32_t *paw_membership_at(const paw_scene *scene, uint32_t index);
PAW_API const paw_mesh *paw_mesh_at(const paw_scene *scene, uint32_t index);
PAW_API uint32_t paw_mesh_index(const paw_scene *scene, const paw_mesh *record);
PAW_API const paw_stream *paw_stream_at(const paw_scene *scene, uint32_t index);
PAW_API uint32_t paw_stream_index(const paw_scene *scene, const paw_stream *record);
PAW_API const paw_submesh *paw_submesh_at(const paw_scene *scene, uint32_t index);
PAW_API uint32_t paw_submesh_index(const paw_scene *scene, const paw_submesh *record);
PAW_API const paw_lod *paw_lod_at(const paw_scene *scene, uint32_t index);
PAW_API uint32_t paw_lod_index(const paw_scene *scene, const paw_lod *record);
PAW_API const paw_morph *paw_morph_at(const paw_scene *scene, uint32_t index);
PAW_API uint32_t paw_morph_index(const paw_scene *scene, const paw_morph *record);
/* The stored weight of one morph on one node. */
PAW_API const float *paw_weight_at(const paw_scene *scene, uint32_t index);
PAW_API const paw_mesh_attributes *paw_mesh_attributes_at(const paw_scene *scene, uint32_t index);
PAW_API const paw_mesh_attributes *paw_mesh_attributes_of(const paw_scene *scene,
    const paw_mesh *owner);
PAW_API const paw_attribute *paw_attribute_at(const paw_scene *scene, uint32_t index);
PAW_API uint32_t paw_attribute_index(const paw_scene *scene, const paw_attribute *record);
PAW_API const paw_skin *paw_skin_at(const paw_scene *scene, uint32_t index);
PAW_API uint32_t paw_skin_index(const paw_scene *scene, const paw_skin *record);
PAW_API const paw_joint *paw_joint_at(const paw_scene *scene, uint32_t index);
PAW_API uint32_t paw_joint_index(const paw_scene *scene, const paw_joint *record);
PAW_API const paw_bone *paw_bone_at(const paw_scene *scene, uint32_t index);
PAW_API const paw_bone *paw_bone_of(const paw_scene *scene, const paw_node *owner);
PAW_API const paw_bone_collection *paw_bone_collection_at(const paw_scene *scene, uint32_t index);
PAW_API uint32_t paw_bone_collection_index(const paw_scene *scene,
    const paw_bone_collection *record);
/* In nodes. A bone in a bone collection. */
PAW_API const uint32_t *paw_bone_member_at(const paw_scene *scene, uint32_t index);
PAW_API const paw_mesh_box *paw_mesh_box_at(const paw_scene *scene, uint32_t index);
PAW_API const paw_mesh_box *paw_mesh_box_of(const paw_scene *scene, const paw_mesh *owner);
/* The box of the stored positions that a joint moves. Its corners are swapped if none. */
PAW_API const float *paw_joint_box_at(const paw_scene *scene, uint32_t index);
PAW_API const paw_morph_box *paw_morph_box_at(const paw_scene *scene, uint32_t index);
PAW_API const paw_morph_box *paw_morph_box_of(const paw_scene *scene, const paw_morph *owner);
PAW_API const paw_camera *paw_camera_at(const paw_scene *scene, uint32_t index);
PAW_API uint32_t paw_camera_index(const paw_scene *scene, const paw_camera *record);
PAW_API const paw_camera_settings *paw_camera_settings_at(const paw_scene *scene, uint32_t index);
PAW_API const paw_camera_settings *paw_camera_settings_of(const paw_scene *scene,
    const paw_camera *owner);
/* From a camera to one target's clip space. */
PAW_API const float *paw_projection_at(const paw_scene *scene, uint32_t index);
PAW_API const paw_light *paw_light_at(const paw_scene *scene, uint32_t index);
PAW_API uint32_t paw_light_index(const paw_scene *scene, const paw_light *record);
PAW_API const paw_light_range *paw_light_range_at(const paw_scene *scene, uint32_t index);
PAW_API const paw_light_range *paw_light_range_of(const paw_scene *scene, const paw_light *owner);
PAW_API const paw_node_physics *paw_node_physics_at(const paw_scene *scene, uint32_t index);
PAW_API const paw_node_physics *paw_node_physics_of(const paw_scene *scene, const paw_node *owner);
PAW_API const paw_scatter_physics *paw_scatter_physics_at(const paw_scene *scene, uint32_t index);
PAW_API const paw_scatter_physics *paw_scatter_physics_of(const paw_scene *scene,
    const paw_scatter *owner);
PAW_API const paw_info_physics *paw_info_physics_at(const paw_scene *scene, uint32_t index);
PAW_API const paw_info_physics *paw_info_physics_of(const paw_scene *scene, const paw_info *owner);
PAW_API const paw_body *paw_body_at(const paw_scene *scene, uint32_t index);
PAW_API uint32_t paw_body_index(const paw_scene *scene, const paw_body *record);
PAW_API const paw_collider *paw_collider_at(const paw_scene *scene, uint32_t index);
PAW_API uint32_t paw_collider_index(const paw_scene *scene, const paw_collider *record);
PAW_API const paw_collision_mesh *paw_collision_mesh_at(const paw_scene *scene, uint32_t index);
PAW_API uint32_t paw_collision_mesh_index(const paw_scene *scene, const paw_collision_mesh *record);
/* One vertex. */
PAW_API const float *paw_collision_position_at(const paw_scene *scene, uint32_t index);
/* A vertex, counted from its mesh's first. */
PAW_API const uint32_t *paw_collision_index_at(const paw_scene *scene, uint32_t index);
PAW_API const paw_body_joint *paw_body_joint_at(const paw_scene *scene, uint32_t index);
PAW_API uint32_t paw_body_joint_index(const paw_scene *scene, const paw_body_joint *record);
PAW_API const paw_node_curves *paw_node_curves_at(const paw_scene *scene, uint32_t index);
PAW_API const paw_node_curves *paw_node_curves_of(const paw_scene *scene, const paw_node *owner);
PAW_API const paw_curve *paw_curve_at(const paw_scene *scene, uint32_t index);
PAW_API uint32_t paw_curve_index(const paw_scene *scene, const paw_curve *record);
PAW_API const paw_curve_control *paw_curve_control_at(const paw_scene *scene, uint32_t index);
PAW_API uint32_t paw_curve_control_index(const paw_scene *scene, const paw_curve_control *record);
PAW_API const paw_curve_point *paw_curve_point_at(const paw_scene *scene, uint32_t index);
PAW_API uint32_t paw_curve_point_index(const paw_scene *scene, const paw_curve_point *record);
PAW_API const paw_point *paw_point_at(const paw_scene *scene, uint32_t index);
PAW_API uint32_t paw_point_index(const paw_scene *scene, const paw_point *record);
PAW_API const paw_material *paw_material_at(const paw_scene *scene, uint32_t index);
PAW_API uint32_t paw_material_index(const paw_scene *scene, const paw_material *record);
PAW_API const paw_surface *paw_surface_at(const paw_scene *scene, uint32_t index);
PAW_API const paw_surface *paw_surface_of(const paw_scene *scene, const paw_material *owner);
PAW_API const paw_input *paw_input_at(const paw_scene *scene, uint32_t index);
PAW_API uint32_t paw_input_index(const paw_scene *scene, const paw_input *record);
PAW_API const paw_extra_texture *paw_extra_texture_at(const paw_scene *scene, uint32_t index);
PAW_API uint32_t paw_extra_texture_index(const paw_scene *scene, const paw_extra_texture *record);
PAW_API const paw_texture *paw_texture_at(const paw_scene *scene, uint32_t index);
PAW_API uint32_t paw_texture_index(const paw_scene *scene, const paw_texture *record);
PAW_API const paw_image *paw_image_at(const paw_scene *scene, uint32_t index);
PAW_API uint32_t paw_image_index(const paw_scene *scene, const paw_image *record);
PAW_API const paw_level *paw_level_at(const paw_scene *scene, uint32_t index);
PAW_API uint32_t paw_level_index(const paw_scene *scene, const paw_level *record);
PAW_API const paw_clip *paw_clip_at(const paw_scene *scene, uint32_t index);
PAW_API uint32_t paw_clip_index(const paw_scene *scene, const paw_clip *record);
PAW_API const paw_clip_detail *paw_clip_detail_at(const paw_scene *scene, uint32_t index);
PAW_API const paw_clip_detail *paw_clip_detail_of(const paw_scene *scene, const paw_clip *owner);
PAW_API const paw_track *paw_track_at(const paw_scene *scene, uint32_t index);
PAW_API uint32_t paw_track_index(const paw_scene *scene, const paw_track *record);
PAW_API const paw_value_track *paw_value_track_at(const paw_scene *scene, uint32_t index);
PAW_API uint32_t paw_value_track_index(const paw_scene *scene, const paw_value_track *record);
PAW_API const paw_root_motion *paw_root_motion_at(const paw_scene *scene, uint32_t index);
PAW_API uint32_t paw_root_motion_index(const paw_scene *scene, const paw_root_motion *record);
/* Seconds. Within a track they never fall. */
PAW_API const float *paw_time_at(const paw_scene *scene, uint32_t index);
/* One number of a key. */
PAW_API const float *paw_value_at(const paw_scene *scene, uint32_t index);
/* One quantised number of a key. */
PAW_API const uint16_t *paw_code_at(const paw_scene *scene, uint32_t index);
PAW_API const paw_event *paw_event_at(const paw_scene *scene, uint32_t index);
PAW_API uint32_t paw_event_index(const paw_scene *scene, const paw_event *record);
PAW_API const paw_property *paw_property_at(const paw_scene *scene, uint32_t index);
PAW_API uint32_t paw_property_index(const paw_scene *scene, const paw_property *record);
PAW_API const paw_property_target *paw_property_target_at(const paw_scene *scene, uint32_t index);
PAW_API const paw_property_target *paw_property_target_of(const paw_scene *scene,
    const paw_property *owner);
/* One number of a custom property. */
PAW_API const double *paw_number_at(const paw_scene *scene, uint32_t index);
PAW_API const paw_node_prefab *paw_node_prefab_at(const paw_scene *scene, uint32_t index);
PAW_API const paw_node_prefab *paw_node_prefab_of(const paw_scene *scene, const paw_node *owner);
/* End of generated code */

/* ---- Opening ---- */

typedef enum paw_result {
    PAW_OK,
    PAW_MISALIGNED,
    PAW_NOT_PAW,
    PAW_TRUNCATED,
    PAW_UNSUPPORTED_VERSION,
    PAW_PAST_LIMIT,
    PAW_BAD_DIRECTORY,
    PAW_BAD_REFERENCE,
    PAW_BAD_NODE,
    PAW_BAD_MESH,
    PAW_BAD_IMAGE,
    PAW_BAD_TRACK,
    PAW_BAD_PROPERTY,
    PAW_BAD_INDEX,
    PAW_BAD_ARGUMENT,
    PAW_BAD_CURVE,
    PAW_BAD_COLLIDER
} paw_result;

/* Checks the tables and points `scene` into `bytes`. A failure leaves the scene all zero. */
PAW_API paw_result paw_open(paw_scene *scene, const void *bytes, size_t size);

/* Checks the bulk data: that indices, joints and morphs name vertices and joints that exist. */
PAW_API paw_result paw_check(const paw_scene *scene);

/* Says what a result means, in English. */
PAW_API const char *paw_result_text(paw_result result);

/* Gives a string as zero-terminated UTF-8. */
PAW_API const char *paw_text(const paw_scene *scene, paw_string string);

/* Gives a block's bytes. They lie at a multiple of 16 from the start of the file. */
PAW_API const void *paw_data(const paw_scene *scene, paw_block block);

/* ---- Look-up. Each function gives the first match, or NULL. ---- */

/* A node or camera is found by name, or else by a path such as "Hero/hand.L", which may leave out
   any ancestors. If several nodes fit a path, the least deep is taken. */
PAW_API const paw_node *paw_find_node(const paw_scene *scene, const char *path);
PAW_API const paw_camera *paw_find_camera(const paw_scene *scene, const char *path);
PAW_API const paw_target *paw_find_target(const paw_scene *scene, const char *name);
PAW_API const paw_mesh *paw_find_mesh(const paw_scene *scene, const char *name);
PAW_API const paw_material *paw_find_material(const paw_scene *scene, const char *name);
PAW_API const paw_image *paw_find_image(const paw_scene *scene, const char *name);
PAW_API const paw_light *paw_find_light(const paw_scene *scene, const char *name);
PAW_API const paw_collection *paw_find_collection(const paw_scene *scene, const char *name);
PAW_API const paw_clip *paw_find_clip(const paw_scene *scene, const char *name);

/* ---- Custom properties ---- */

/* Finds a property in an owner's `properties`, or in the paw_members of a group. */
PAW_API const paw_property *paw_find_property(const paw_scene *scene, paw_span span,
                                              const char *name);

/* Gives the nth property of such a span, not counting those that are nested deeper. */
PAW_API const paw_property *paw_nth_property(const paw_scene *scene, paw_span span, uint32_t n);

/* Gives what a GROUP or LIST holds. The span is empty for anything else, and for NULL. */
PAW_API paw_span paw_members(const paw_scene *scene, const paw_property *property);

/* Gives number `n` of a property (0 for a single one), or `fallback` if there is none. */
PAW_API double paw_property_number(const paw_scene *scene, const paw_property *property, uint32_t n,
                                   double fallback);

/* Gives the text of a TEXT or REFERENCE, or `fallback` for anything else. */
PAW_API const char *paw_property_text(const paw_scene *scene, const paw_property *property,
                                      const char *fallback);

/* Gives the node that a REFERENCE to an object points at, or NULL for anything else. */
PAW_API const paw_node *paw_property_node(const paw_scene *scene, const paw_property *property);

/* ---- Curves ---- */

/* Gives the position, tilt and radius at a distance along a curve, in its node's space, and its
   unit direction there, or zeros if it has no length. A distance past an end stays at that end, or
   goes round if the curve is closed. `direction` may be NULL. */
PAW_API void paw_follow_curve(paw_curve_point *out, float direction[3], const paw_scene *scene,
                              const paw_curve *curve, float distance);

/* ---- Meshes, images and materials ---- */

/* A stream's paw_data goes to a vertex buffer as it lies, with its `format` and `stride`.
   With a name that is NULL or empty, this finds the mesh's default stream of the semantic. */
PAW_API const paw_stream *paw_find_stream(const paw_scene *scene, const paw_mesh *mesh,
                                          uint32_t semantic, const char *name);

/* Gives the nth stream of a semantic. JOINTS and WEIGHTS have a second for influences 5 to 8. */
PAW_API const paw_stream *paw_nth_stream(const paw_scene *scene, const paw_mesh *mesh,
                                         uint32_t semantic, uint32_t n);

/* Decodes one vertex's value, compact or not. What the stream lacks is 0, as is a vertex past its
   end and any vertex of a NULL stream. */
PAW_API void paw_decode(float value[4], const paw_scene *scene, const paw_stream *stream,
                        uint32_t vertex);

/* Gives the vertex at one of a mesh's `index_count` indices, or PAW_NONE past the end. */
PAW_API uint32_t paw_vertex_index(const paw_scene *scene, const paw_mesh *mesh, uint32_t n);

/* Finds one of the `attributes` of a mesh or scatter, or gives NULL. Its paw_data has `components`
   numbers of its `type` for each vertex or instance. */
PAW_API const paw_attribute *paw_find_attribute(const paw_scene *scene, paw_span attributes,
                                                const char *name);

/* Finds a morph by name. It gives its place among the mesh's morphs, and so among the weights of a
   node that has the mesh, or PAW_NONE. */
PAW_API uint32_t paw_find_morph(const paw_scene *scene, const paw_mesh *mesh, const char *name);

/* Adds a mesh's weighted morphs to decoded vertices, three floats each; either array may be NULL.
   Normalise the normals afterwards. */
PAW_API void paw_apply_morphs(float *positions, float *normals, const paw_scene *scene,
                              const paw_mesh *mesh, const float *weights);

/* Gives the texels of one of an image's `levels`. `file` is what you read from the image's `path`,
   which must have `file_size` bytes, or NULL if the image is embedded. */
PAW_API const void *paw_level_data(const paw_scene *scene, const paw_image *image,
                                   const paw_level *level, const void *file);

/* Gives one of a material's inputs, by its PAW_INPUT_KIND_*, wherever the file keeps it. An input
   that the material does not store has its default, and PAW_NONE for its map. */
PAW_API paw_input paw_material_input(const paw_scene *scene, const paw_material *material,
                                     uint32_t kind);

/* Finds a texture that the artist labelled for your own shader, or gives NULL. */
PAW_API const paw_texture *paw_find_extra_texture(const paw_scene *scene,
                                                  const paw_material *material, const char *label);

/* Gives a material's head-on reflectance (F0) where it is not metal. */
PAW_API float paw_reflectance(const paw_material *material);

/* ---- Matrices ---- */

enum { PAW_REVERSED_Z = 1, PAW_INFINITE_FAR = 2 }; /* The `options` of a projection. */
typedef enum paw_order { PAW_V_TIMES_M, PAW_M_TIMES_V } paw_order; /* How a shader multiplies. */

/* These four return PAW_BAD_ARGUMENT, with the identity, where there is no such matrix, and for a
   NULL target or camera. */
PAW_API paw_result paw_perspective(float out[16], const paw_target *target, float fov_y,
                                   float aspect, float z_near, float z_far, unsigned options);
PAW_API paw_result paw_orthographic(float out[16], const paw_target *target, float width,
                                    float height, float z_near, float z_far, unsigned options);
PAW_API paw_result paw_look_at(float out[16], const float eye[3], const float point[3],
                               const float up[3]);

/* An `aspect` of 0 stands for the camera's own. For an animated lens, pass a copy of the camera
   with the `lens` of its node's pose. */
PAW_API paw_result paw_camera_projection(float out[16], const paw_camera *camera,
                                         const paw_target *target, float aspect, unsigned options);

/* Gives the view matrix of a camera with this world matrix. The size of its scale is ignored. */
PAW_API void paw_view_matrix(float out[16], const float world[16]);

/* Gives the matrix that applies `a` and then `b`. */
PAW_API void paw_multiply(float out[16], const float a[16], const float b[16]);

/* Inverts an affine matrix. Where there is no inverse, the result is finite and of no use. */
PAW_API void paw_invert(float out[16], const float matrix[16]);

/* Gives (point, 1) * matrix, without dividing by w. */
PAW_API void paw_transform_point(float out[4], const float point[3], const float matrix[16]);

/* Gives the inverse transpose of the 3 by 3 part. If an axis has collapsed, only the directions of
   the normals that it gives are right. */
PAW_API void paw_normal_matrix(float out[16], const float world[16]);

/* Tells whether a world or view matrix flips front faces. */
PAW_API int paw_is_mirrored(const float matrix[16]);

/* Tells whether a shader with this PAW_PACKING_* and order needs its matrices transposed. */
PAW_API int paw_needs_transpose(uint32_t packing, paw_order order);

/* Copies a matrix for a shader with the target's packing. Upload the result with no transpose. */
PAW_API void paw_upload_matrix(float out[16], const float matrix[16], const paw_target *target,
                               paw_order order);

/* ---- Poses of the whole scene ---- */

/* One node in a pose, relative to its parent. */
typedef struct paw_node_pose {
    float translation[3], rotation[4], scale[3];
    float shear[3]; /* Elements 4, 8 and 9 of the matrix that has `scale` on its diagonal. */
    float visible; /* The node is drawn if this is 0.5 or more. */
    float lens, color[3], power; /* The lens is its camera's; the other two are its light's. */
} paw_node_pose;

typedef struct paw_pose {
    paw_node_pose *nodes; /* One for each node of the scene. You may change them. */
    float *weights; /* `weight_count` morph weights; a node's `weights` span indexes them. */
    float *world; /* 16 for each node. Only paw_world_matrices and paw_stored_pose write them. */
} paw_pose;

/* Lays a pose out in paw_pose_size bytes, aligned for floats, and makes it the stored pose. */
PAW_API size_t paw_pose_size(const paw_scene *scene);
PAW_API void paw_pose_init(paw_pose *pose, const paw_scene *scene, void *memory);

/* Sets a pose to the scene as it stood when it was exported. */
PAW_API void paw_stored_pose(paw_pose *pose, const paw_scene *scene);

/* Sets a pose to a clip at a time. What the clip has no track for is at rest, so a NULL clip gives
   the rest pose. The first and last keys hold outside the clip; see paw_clip_time for loops. */
PAW_API void paw_sample(paw_pose *pose, const paw_scene *scene, const paw_clip *clip,
                        float seconds);

/* Gives the pose that is `share` of the way from `a` to `b`. Rotations take the shorter way. */
PAW_API void paw_blend(paw_pose *out, const paw_scene *scene, const paw_pose *a, const paw_pose *b,
                       float share);

/* Brings `pose->world` up to date. Call it after sampling, blending or changing a pose. */
PAW_API void paw_world_matrices(paw_pose *pose, const paw_scene *scene);

/* Writes 16 floats for each joint of the node's skin, which take its mesh into the world. A NULL
   pose stands for the stored one. */
PAW_API void paw_skinning_matrices(float *out, const paw_scene *scene, const paw_pose *pose,
                                   const paw_node *node);

/* Gives the least and greatest corner of a box in the world that holds the node's morphed and
   skinned mesh and its scatters. For a node with neither, both corners are its origin. */
PAW_API void paw_bounds(float out[6], const paw_scene *scene, const paw_pose *pose,
                        const paw_node *node);

/* Prepares a clip of `source` to play on `scene`; call it once. Objects match by name, an armature
   otherwise by a bone's name, and bones by name within their armature. A `rig` that is not NULL
   confines the clip to that node and all below it. `map` has room for `source->node_count`.
   Returns how many of the clip's tracks found something to move. */
PAW_API uint32_t paw_match_clip(uint32_t *map, const paw_scene *scene, const paw_node *rig,
                                const paw_scene *source, const paw_clip *clip);

/* Works as paw_sample does, for a clip of `source` with its map. Morphs match by name. */
PAW_API void paw_sample_matched(paw_pose *pose, const paw_scene *scene, const uint32_t *map,
                                const paw_scene *source, const paw_clip *clip, float seconds);

/* ---- Rigs: one character or door, posed alone ----

   Each of these three lives in memory of yours. Its `_size` function says how many bytes it needs,
   at a multiple of 8. Its `_init` function returns that same memory, or NULL if the memory is NULL
   or the need is over PAW_MAX_RIG_BYTES, where the size is 0. Do not move or copy the bytes, and
   keep the rig's paw_scene where it is. Threads may share rigs and clips, but not poses. */

#define PAW_MAX_RIG_BYTES 0x40000000u

typedef struct paw_rig paw_rig; /* The nodes that are posed together. All copies share it. */
typedef struct paw_rig_clip paw_rig_clip; /* A clip, prepared for one rig. All copies share it. */
typedef struct paw_rig_pose paw_rig_pose; /* The pose of one copy. */

/* A rig holds `top`, all nodes below it, and any other node that is skinned to an armature among
   those. A NULL `top` stands for the whole scene. */
PAW_API size_t paw_rig_size(const paw_scene *scene, const paw_node *top);
PAW_API paw_rig *paw_rig_init(void *memory, const paw_scene *scene, const paw_node *top);

/* A slot is a node's place in a rig, counted from 0. paw_rig_node gives NULL past the end, and
   paw_rig_slot gives PAW_NONE for a node that is NULL or not in the rig. */
PAW_API uint32_t paw_rig_node_count(const paw_rig *rig);
PAW_API const paw_node *paw_rig_node(const paw_rig *rig, uint32_t slot);
PAW_API uint32_t paw_rig_slot(const paw_rig *rig, const paw_node *node);

/* Prepares the tracks of a clip that move the rig. `source` is the scene that has the clip. With a
   NULL `map` it must be the rig's own scene, or the size is 0. Otherwise take the map from
   paw_match_clip; neither it nor `source` is read afterwards. A NULL clip gives the rest pose. */
PAW_API size_t paw_rig_clip_size(const paw_rig *rig, const paw_scene *source, const paw_clip *clip,
                                 const uint32_t *map);
PAW_API paw_rig_clip *paw_rig_clip_init(void *memory, const paw_rig *rig, const paw_scene *source,
                                        const paw_clip *clip, const uint32_t *map);

/* A new pose is at rest, where the rig stands in its file. */
PAW_API size_t paw_rig_pose_size(const paw_rig *rig);
PAW_API paw_rig_pose *paw_rig_pose_init(void *memory, const paw_rig *rig);

/* The next four change a pose. They return PAW_BAD_ARGUMENT, and change nothing, if a clip or pose
   is NULL or belongs to another rig. A `mask` has one float for each slot, which multiplies
   `weight` for that node and its morphs. A NULL mask is 1 everywhere. */

/* Sets a pose to a clip at a time, as paw_sample does. */
PAW_API paw_result paw_rig_sample(paw_rig_pose *pose, const paw_rig_clip *clip, float seconds);

/* Moves a pose `weight` of the way to a clip at a time, or to another pose. */
PAW_API paw_result paw_rig_layer(paw_rig_pose *pose, const paw_rig_clip *clip, float seconds,
                                 float weight, const float *mask);
PAW_API paw_result paw_rig_blend(paw_rig_pose *pose, const paw_rig_pose *other, float weight,
                                 const float *mask);

/* Adds to a pose `weight` of how a clip at a time differs from `reference`, or with NULL from the
   rest pose. Rotations are added in each node's own space, and scales are multiplied. */
PAW_API paw_result paw_rig_add(paw_rig_pose *pose, const paw_rig_clip *clip, float seconds,
                               const paw_rig_pose *reference, float weight, const float *mask);

/* These set some floats of a mask to `weight`, leave the others, and return how many they set: for
   a node and all below it, for the bones of a bone collection, and for what a clip moves. */
PAW_API uint32_t paw_mask_subtree(float *mask, const paw_rig *rig, const paw_node *top,
                                  float weight);
PAW_API uint32_t paw_mask_collection(float *mask, const paw_rig *rig, const char *name,
                                     float weight);
PAW_API uint32_t paw_mask_clip(float *mask, const paw_rig_clip *clip, float weight);

/* These read and change one node of a pose, such as a head that looks at something. They return
   PAW_BAD_ARGUMENT for a node that is not in the rig. */
PAW_API paw_result paw_rig_get(paw_node_pose *out, const paw_rig_pose *pose, const paw_node *node);
PAW_API paw_result paw_rig_set(paw_rig_pose *pose, const paw_node *node,
                               const paw_node_pose *state);

/* Gives the node's morph weights, which you may change, or NULL if it is not in the rig. */
PAW_API float *paw_rig_weights(paw_rig_pose *pose, const paw_node *node);

/* Brings the world matrices up to date. `placement` takes the place of the world matrix of the top
   node's parent. With NULL, the rig stays where it is in its file. */
PAW_API void paw_rig_world_matrices(paw_rig_pose *pose, const float placement[16]);

/* Gives a node's world matrix, or NULL if it is not in the rig. */
PAW_API const float *paw_rig_world(const paw_rig_pose *pose, const paw_node *node);

/* These work as paw_skinning_matrices and paw_bounds do. A node or joint outside the rig keeps its
   stored pose, and moves with the placement. */
PAW_API void paw_rig_skinning_matrices(float *out, const paw_rig_pose *pose, const paw_node *node);
PAW_API void paw_rig_bounds(float out[6], const paw_rig_pose *pose, const paw_node *node);

/* ---- Loops, events and root motion ----

   Times here count on from the clip's start; do not wrap or clamp them. If `loop` is not 0, the
   clip repeats. Otherwise it plays once and holds its last pose. A NULL clip is an empty one. */

/* Tells whether the artist marked the clip as cyclic. */
PAW_API int paw_clip_loops(const paw_scene *scene, const paw_clip *clip);

/* Gives the time in the clip to sample. */
PAW_API float paw_clip_time(const paw_clip *clip, double seconds, int loop);

/* One event that was passed. */
typedef struct paw_passed_event {
    const paw_event *event;
    double time; /* When it happened, on the clock of `start` and `end`. */
    const paw_scene *scene; /* The remaining fields are the state of the walk. */
    paw_span events;
    double start, end, period, lap;
    uint32_t laps_left, next;
} paw_passed_event;

/* Starts a walk over the events from `start` up to but not including `end`, in the order in which
   they happen, backwards too, over at most 65,536 loops. Each paw_next_event fills in the next
   event, or returns 0 at the end. */
PAW_API paw_passed_event paw_events(const paw_scene *scene, const paw_clip *clip, double start,
                                    double end, int loop);
PAW_API int paw_next_event(paw_passed_event *passed);

/* Gives `weight` of a clip's root motion between two times, or the identity if it has none.
   Multiply it by a character's placement, in that order, to get the next placement. `rig` is the
   armature or a node above it, in the clip's own scene; NULL stands for the first that travels. */
PAW_API void paw_travel(float out[16], const paw_scene *scene, const paw_clip *clip,
                        const paw_node *rig, double start, double end, int loop, float weight);

/* ---- Animated material inputs and custom properties ---- */

/* Finds the clip's track for one value, or gives NULL. `owner` is an index in the table that its
   PAW_VALUE_OWNER_* says. `flags` is PAW_VALUE_CUSTOM for a custom property, and otherwise 0. */
PAW_API const paw_value_track *paw_find_value_track(const paw_scene *scene, const paw_clip *clip,
                                                    uint32_t owner_kind, uint32_t owner,
                                                    const char *name, uint32_t flags);

/* Writes the track's numbers at a time, but no more than `room`, and returns how many. For a NULL
   track it writes none, so fill `out` with the stored value first. */
PAW_API uint32_t paw_sample_value(float *out, uint32_t room, const paw_scene *scene,
                                  const paw_value_track *track, float seconds);

/* ---- Drawing ---- */

/* One draw call: a submesh of a node or of a scatter. */
typedef struct paw_draw {
    const paw_node *node;
    const paw_scatter *scatter; /* NULL for the node's own mesh. */
    const paw_mesh *mesh;
    const paw_material *material;
    const paw_skin *skin; /* If not NULL, skinning matrices take the place of `world`. */
    const float *weights; /* One for each morph of the mesh; NULL if none applies. */
    const float *world; /* The node's world matrix. */
    const float *instances; /* Matrices to apply before `world`; one identity if no scatter. */
    uint32_t instance_count;
    uint32_t submesh; /* Its place among the mesh's submeshes. */
    uint32_t first_index, index_count;
    int mirrored; /* Flip the front face. A mirrored view matrix flips it again. */
    int shadow_only, no_shadow; /* Draw it only into shadow maps, or leave it out of them. */
    const paw_scene *scene; /* The remaining fields are the state of the walk. */
    const paw_pose *pose;
    const paw_rig_pose *rig_pose;
    uint32_t next;
} paw_draw;

/* These start a walk over all that is drawn in a pose, or with NULL in the stored one, or in one
   rig. Each paw_next_draw fills in the next draw call, or returns 0 at the end. */
PAW_API paw_draw paw_draws(const paw_scene *scene, const paw_pose *pose);
PAW_API paw_draw paw_rig_draws(const paw_rig_pose *pose);
PAW_API int paw_next_draw(paw_draw *draw);

/* Returns 0 if a box lies wholly outside one of the six planes of a camera's frustum. Give the view
   matrix times the target's projection, with any options, as it is before paw_upload_matrix. */
PAW_API int paw_in_frustum(const float bounds[6], const float view_projection[16],
                           const paw_target *target);

/* Picks the coarsest level of detail that departs from the mesh by at most `pixels`, in a viewport
   of this height. Level 0 is full detail, and 1 is the first of the mesh's `lods`. */
PAW_API uint32_t paw_pick_lod(const paw_scene *scene, const paw_mesh *mesh, const float world[16],
                              const float view[16], const float projection[16],
                              float viewport_height, float pixels);

/* Sets a draw's `first_index` and `index_count` to a level, or to the coarsest that there is. */
PAW_API void paw_use_lod(paw_draw *draw, uint32_t level);

#ifdef __cplusplus
}
#endif
#endif

#if defined(SOUTHPAW_IMPLEMENTATION) && !defined(SOUTHPAW_IMPLEMENTED)
#define SOUTHPAW_IMPLEMENTED

#include <math.h>
#include <string.h>

/* ---- What the schema says ---- */

typedef struct { char magic[8]; uint32_t version, table_count; uint64_t size; } pawi_header;
typedef struct { char tag[4]; uint32_t record_size; uint64_t count, offset; } pawi_entry;

typedef struct pawi_layout {
    char tag[5];
    size_t count; /* Where paw_scene holds it. */
    uint32_t record_size, alignment;
    int packed, shared; /* It is a plain array; several spans may hold one of its records. */
    uint32_t owners; /* The table that it is parallel to, if it has a default record. */
    const void *default_record;
} pawi_layout;

enum { PAWI_TEXT, PAWI_REF, PAWI_OPTIONAL_REF, PAWI_SPAN, PAWI_BLOCK, PAWI_CHOICE };

typedef struct pawi_rule {
    uint32_t table, kind;
    size_t offset;
    uint32_t target; /* A table, or how many choices there are. */
} pawi_rule;

/* A material input's default, and the offsets of its fields in a paw_material, or 0 for none. */
typedef struct pawi_input_place {
    float initial[3];
    size_t width, factor, map;
} pawi_input_place;

#define PAWI_AT(name, table, type) \
    const type *paw_##name##_at(const paw_scene *scene, uint32_t index) { \
        const paw_table *from = &scene->tables[table]; \
        if (index >= scene->name##_count) return NULL; \
        return (const type *)(const void *)(from->records + index * from->record_size); \
    }
#define PAWI_RECORD(name, table) \
    PAWI_AT(name, table, paw_##name) \
    uint32_t paw_##name##_index(const paw_scene *scene, const paw_##name *record) { \
        const paw_table *from = &scene->tables[table]; \
        if (!record) return PAW_NONE; \
        return (uint32_t)((size_t)((const unsigned char *)record - from->records) / \
                          from->record_size); \
    }
#define PAWI_PARALLEL(name, table, owner_name) \
    PAWI_AT(name, table, paw_##name) \
    const paw_##name *paw_##name##_of(const paw_scene *scene, const paw_##owner_name *owner) { \
        return paw_##name##_at(scene, paw_##owner_name##_index(scene, owner)); \
    }

/* Generated by scripts/generate.py: rules */
static const paw_node_shape pawi_default_node_shape = {0, 0.0f};
static const paw_scatter_attributes pawi_default_scatter_attributes = {{0, 0}};
static const paw_mesh_attributes pawi_default_mesh_attributes = {{0, 0}};
static const paw_bone pawi_default_bone = {0.0f};
static const paw_mesh_box pawi_default_mesh_box = {{0, 0}};
static const paw_morph_box pawi_default_morph_box = {{1.0f, 1.0f, 1.0f}, {-1.0f, -1.0f, -1.0f}};
static const paw_camera_settings pawi_default_camera_settings = {0, 10.0f, 2.8f, {0, 0}};
static const paw_light_range pawi_default_light_range = {0.0f};
static const paw_node_physics pawi_default_node_physics = {PAW_NONE, {0, 0}, PAW_NONE};
static const paw_scatter_physics pawi_default_scatter_physics = {{0, 0}};
static const paw_info_physics pawi_default_info_physics = {{0.0f, -9.81f, 0.0f}};
static const paw_node_curves pawi_default_node_curves = {{0, 0}, {0, 0}};
static const paw_surface pawi_default_surface = {{0, 0}, {0, 0}};
static const paw_clip_detail pawi_default_clip_detail = {0, {0, 0}, {0, 0}, {0, 0}};
static const paw_property_target pawi_default_property_target = {PAW_NONE};
static const paw_node_prefab pawi_default_node_prefab = {0};
static const pawi_layout pawi_layouts[] = {
    {"INFO", offsetof(paw_scene, info_count), 100, 4, 0, 0, 0, NULL},
    {"TRGT", offsetof(paw_scene, target_count), 32, 4, 0, 0, 0, NULL},
    {"NODE", offsetof(paw_scene, node_count), 320, 4, 0, 0, 0, NULL},
    {"NSHP", offsetof(paw_scene, node_shape_count), 8, 4, 0, 0, PAW_TABLE_NODES,
     &pawi_default_node_shape},
    {"SCAT", offsetof(paw_scene, scatter_count), 32, 4, 0, 0, 0, NULL},
    {"SATT", offsetof(paw_scene, scatter_attributes_count), 8, 4, 0, 0, PAW_TABLE_SCATTERS,
     &pawi_default_scatter_attributes},
    {"INST", offsetof(paw_scene, instance_count), 64, 4, 1, 1, 0, NULL},
    {"SLOT", offsetof(paw_scene, slot_count), 4, 4, 1, 1, 0, NULL},
    {"COLL", offsetof(paw_scene, collection_count), 16, 4, 0, 0, 0, NULL},
    {"MEMB", offsetof(paw_scene, membership_count), 4, 4, 1, 1, 0, NULL},
    {"MESH", offsetof(paw_scene, mesh_count), 104, 8, 0, 0, 0, NULL},
    {"STRM", offsetof(paw_scene, stream_count), 80, 8, 0, 0, 0, NULL},
    {"SUBM", offsetof(paw_scene, submesh_count), 8, 4, 0, 0, 0, NULL},
    {"LODS", offsetof(paw_scene, lod_count), 12, 4, 0, 0, 0, NULL},
    {"MRPH", offsetof(paw_scene, morph_count), 64, 8, 0, 0, 0, NULL},
    {"WGHT", offsetof(paw_scene, weight_count), 4, 4, 1, 0, 0, NULL},
    {"MATR", offsetof(paw_scene, mesh_attributes_count), 8, 4, 0, 0, PAW_TABLE_MESHES,
     &pawi_default_mesh_attributes},
    {"ATTR", offsetof(paw_scene, attribute_count), 32, 8, 0, 0, 0, NULL},
    {"SKIN", offsetof(paw_scene, skin_count), 16, 4, 0, 0, 0, NULL},
    {"JONT", offsetof(paw_scene, joint_count), 68, 4, 0, 0, 0, NULL},
    {"BONE", offsetof(paw_scene, bone_count), 4, 4, 0, 0, PAW_TABLE_NODES, &pawi_default_bone},
    {"BCOL", offsetof(paw_scene, bone_collection_count), 16, 4, 0, 0, 0, NULL},
    {"BMEM", offsetof(paw_scene, bone_member_count), 4, 4, 1, 0, 0, NULL},
    {"MBOX", offsetof(paw_scene, mesh_box_count), 8, 4, 0, 0, PAW_TABLE_MESHES,
     &pawi_default_mesh_box},
    {"JBOX", offsetof(paw_scene, joint_box_count), 24, 4, 1, 0, 0, NULL},
    {"OBOX", offsetof(paw_scene, morph_box_count), 24, 4, 0, 0, PAW_TABLE_MORPHS,
     &pawi_default_morph_box},
    {"CAMR", offsetof(paw_scene, camera_count), 112, 4, 0, 0, 0, NULL},
    {"CSET", offsetof(paw_scene, camera_settings_count), 20, 4, 0, 0, PAW_TABLE_CAMERAS,
     &pawi_default_camera_settings},
    {"PROJ", offsetof(paw_scene, projection_count), 64, 4, 1, 1, 0, NULL},
    {"LGHT", offsetof(paw_scene, light_count), 56, 4, 0, 0, 0, NULL},
    {"LRNG", offsetof(paw_scene, light_range_count), 4, 4, 0, 0, PAW_TABLE_LIGHTS,
     &pawi_default_light_range},
    {"NPHY", offsetof(paw_scene, node_physics_count), 16, 4, 0, 0, PAW_TABLE_NODES,
     &pawi_default_node_physics},
    {"SPHY", offsetof(paw_scene, scatter_physics_count), 8, 4, 0, 0, PAW_TABLE_SCATTERS,
     &pawi_default_scatter_physics},
    {"IPHY", offsetof(paw_scene, info_physics_count), 12, 4, 0, 0, PAW_TABLE_INFO,
     &pawi_default_info_physics},
    {"BODY", offsetof(paw_scene, body_count), 56, 4, 0, 0, 0, NULL},
    {"CLDR", offsetof(paw_scene, collider_count), 88, 4, 0, 1, 0, NULL},
    {"CMSH", offsetof(paw_scene, collision_mesh_count), 16, 4, 0, 0, 0, NULL},
    {"CPOS", offsetof(paw_scene, collision_position_count), 12, 4, 1, 0, 0, NULL},
    {"CIDX", offsetof(paw_scene, collision_index_count), 4, 4, 1, 0, 0, NULL},
    {"BJNT", offsetof(paw_scene, body_joint_count), 292, 4, 0, 0, 0, NULL},
    {"NCRV", offsetof(paw_scene, node_curves_count), 16, 4, 0, 0, PAW_TABLE_NODES,
     &pawi_default_node_curves},
    {"CURV", offsetof(paw_scene, curve_count), 32, 4, 0, 1, 0, NULL},
    {"CCTL", offsetof(paw_scene, curve_control_count), 48, 4, 0, 0, 0, NULL},
    {"CPNT", offsetof(paw_scene, curve_point_count), 24, 4, 0, 0, 0, NULL},
    {"PNTS", offsetof(paw_scene, point_count), 16, 4, 0, 1, 0, NULL},
    {"MATL", offsetof(paw_scene, material_count), 112, 4, 0, 0, 0, NULL},
    {"SURF", offsetof(paw_scene, surface_count), 16, 4, 0, 0, PAW_TABLE_MATERIALS,
     &pawi_default_surface},
    {"INPT", offsetof(paw_scene, input_count), 20, 4, 0, 0, 0, NULL},
    {"XTEX", offsetof(paw_scene, extra_texture_count), 8, 4, 0, 0, 0, NULL},
    {"TEXR", offsetof(paw_scene, texture_count), 44, 4, 0, 0, 0, NULL},
    {"IMAG", offsetof(paw_scene, image_count), 72, 8, 0, 0, 0, NULL},
    {"LEVL", offsetof(paw_scene, level_count), 32, 8, 0, 0, 0, NULL},
    {"CLIP", offsetof(paw_scene, clip_count), 32, 4, 0, 0, 0, NULL},
    {"CLPD", offsetof(paw_scene, clip_detail_count), 28, 4, 0, 0, PAW_TABLE_CLIPS,
     &pawi_default_clip_detail},
    {"TRAK", offsetof(paw_scene, track_count), 40, 4, 0, 0, 0, NULL},
    {"VTRK", offsetof(paw_scene, value_track_count), 48, 4, 0, 0, 0, NULL},
    {"ROOT", offsetof(paw_scene, root_motion_count), 40, 4, 0, 0, 0, NULL},
    {"TIME", offsetof(paw_scene, time_count), 4, 4, 1, 1, 0, NULL},
    {"VALU", offsetof(paw_scene, value_count), 4, 4, 1, 1, 0, NULL},
    {"CODE", offsetof(paw_scene, code_count), 2, 2, 1, 1, 0, NULL},
    {"EVNT", offsetof(paw_scene, event_count), 8, 4, 0, 0, 0, NULL},
    {"PROP", offsetof(paw_scene, property_count), 24, 4, 0, 0, 0, NULL},
    {"PTGT", offsetof(paw_scene, property_target_count), 4, 4, 0, 0, PAW_TABLE_PROPERTIES,
     &pawi_default_property_target},
    {"NUMB", offsetof(paw_scene, number_count), 8, 8, 1, 0, 0, NULL},
    {"TEXT", offsetof(paw_scene, text_count), 1, 1, 1, 0, 0, NULL},
    {"PFAB", offsetof(paw_scene, node_prefab_count), 4, 4, 0, 0, PAW_TABLE_NODES,
     &pawi_default_node_prefab},
};

static const pawi_rule pawi_rules[] = {
    {PAW_TABLE_INFO, PAWI_TEXT, offsetof(paw_info, name), 0},
    {PAW_TABLE_INFO, PAWI_CHOICE, offsetof(paw_info, forward), PAW_FORWARD_COUNT},
    {PAW_TABLE_INFO, PAWI_OPTIONAL_REF, offsetof(paw_info, camera), PAW_TABLE_CAMERAS},
    {PAW_TABLE_INFO, PAWI_OPTIONAL_REF, offsetof(paw_info, environment), PAW_TABLE_IMAGES},
    {PAW_TABLE_INFO, PAWI_SPAN, offsetof(paw_info, properties), PAW_TABLE_PROPERTIES},
    {PAW_TABLE_TARGETS, PAWI_TEXT, offsetof(paw_target, name), 0},
    {PAW_TABLE_TARGETS, PAWI_CHOICE, offsetof(paw_target, packing), PAW_PACKING_COUNT},
    {PAW_TABLE_TARGETS, PAWI_CHOICE, offsetof(paw_target, front_face), PAW_WINDING_COUNT},
    {PAW_TABLE_NODES, PAWI_TEXT, offsetof(paw_node, name), 0},
    {PAW_TABLE_NODES, PAWI_OPTIONAL_REF, offsetof(paw_node, parent), PAW_TABLE_NODES},
    {PAW_TABLE_NODES, PAWI_OPTIONAL_REF, offsetof(paw_node, mesh), PAW_TABLE_MESHES},
    {PAW_TABLE_NODES, PAWI_SPAN, offsetof(paw_node, materials), PAW_TABLE_SLOTS},
    {PAW_TABLE_NODES, PAWI_OPTIONAL_REF, offsetof(paw_node, skin), PAW_TABLE_SKINS},
    {PAW_TABLE_NODES, PAWI_SPAN, offsetof(paw_node, weights), PAW_TABLE_WEIGHTS},
    {PAW_TABLE_NODES, PAWI_OPTIONAL_REF, offsetof(paw_node, camera), PAW_TABLE_CAMERAS},
    {PAW_TABLE_NODES, PAWI_OPTIONAL_REF, offsetof(paw_node, light), PAW_TABLE_LIGHTS},
    {PAW_TABLE_NODES, PAWI_SPAN, offsetof(paw_node, collections), PAW_TABLE_MEMBERSHIPS},
    {PAW_TABLE_NODES, PAWI_SPAN, offsetof(paw_node, properties), PAW_TABLE_PROPERTIES},
    {PAW_TABLE_SCATTERS, PAWI_REF, offsetof(paw_scatter, node), PAW_TABLE_NODES},
    {PAW_TABLE_SCATTERS, PAWI_OPTIONAL_REF, offsetof(paw_scatter, mesh), PAW_TABLE_MESHES},
    {PAW_TABLE_SCATTERS, PAWI_SPAN, offsetof(paw_scatter, materials), PAW_TABLE_SLOTS},
    {PAW_TABLE_SCATTERS, PAWI_OPTIONAL_REF, offsetof(paw_scatter, light), PAW_TABLE_LIGHTS},
    {PAW_TABLE_SCATTERS, PAWI_SPAN, offsetof(paw_scatter, instances), PAW_TABLE_INSTANCES},
    {PAW_TABLE_SCATTER_ATTRIBUTES, PAWI_SPAN, offsetof(paw_scatter_attributes, attributes),
     PAW_TABLE_ATTRIBUTES},
    {PAW_TABLE_SLOTS, PAWI_REF, 0, PAW_TABLE_MATERIALS},
    {PAW_TABLE_COLLECTIONS, PAWI_TEXT, offsetof(paw_collection, name), 0},
    {PAW_TABLE_COLLECTIONS, PAWI_OPTIONAL_REF, offsetof(paw_collection, parent),
     PAW_TABLE_COLLECTIONS},
    {PAW_TABLE_COLLECTIONS, PAWI_SPAN, offsetof(paw_collection, properties), PAW_TABLE_PROPERTIES},
    {PAW_TABLE_MEMBERSHIPS, PAWI_REF, 0, PAW_TABLE_COLLECTIONS},
    {PAW_TABLE_MESHES, PAWI_BLOCK, offsetof(paw_mesh, indices), 0},
    {PAW_TABLE_MESHES, PAWI_TEXT, offsetof(paw_mesh, name), 0},
    {PAW_TABLE_MESHES, PAWI_SPAN, offsetof(paw_mesh, streams), PAW_TABLE_STREAMS},
    {PAW_TABLE_MESHES, PAWI_SPAN, offsetof(paw_mesh, submeshes), PAW_TABLE_SUBMESHES},
    {PAW_TABLE_MESHES, PAWI_SPAN, offsetof(paw_mesh, lods), PAW_TABLE_LODS},
    {PAW_TABLE_MESHES, PAWI_SPAN, offsetof(paw_mesh, morphs), PAW_TABLE_MORPHS},
    {PAW_TABLE_MESHES, PAWI_SPAN, offsetof(paw_mesh, properties), PAW_TABLE_PROPERTIES},
    {PAW_TABLE_STREAMS, PAWI_BLOCK, offsetof(paw_stream, data), 0},
    {PAW_TABLE_STREAMS, PAWI_TEXT, offsetof(paw_stream, name), 0},
    {PAW_TABLE_STREAMS, PAWI_CHOICE, offsetof(paw_stream, semantic), PAW_SEMANTIC_COUNT},
    {PAW_TABLE_STREAMS, PAWI_CHOICE, offsetof(paw_stream, format), PAW_FORMAT_COUNT},
    {PAW_TABLE_STREAMS, PAWI_CHOICE, offsetof(paw_stream, color_space), PAW_COLOR_SPACE_COUNT},
    {PAW_TABLE_STREAMS, PAWI_CHOICE, offsetof(paw_stream, mapping), PAW_MAPPING_COUNT},
    {PAW_TABLE_LODS, PAWI_SPAN, offsetof(paw_lod, submeshes), PAW_TABLE_SUBMESHES},
    {PAW_TABLE_MORPHS, PAWI_BLOCK, offsetof(paw_morph, vertices), 0},
    {PAW_TABLE_MORPHS, PAWI_BLOCK, offsetof(paw_morph, positions), 0},
    {PAW_TABLE_MORPHS, PAWI_BLOCK, offsetof(paw_morph, normals), 0},
    {PAW_TABLE_MORPHS, PAWI_TEXT, offsetof(paw_morph, name), 0},
    {PAW_TABLE_MESH_ATTRIBUTES, PAWI_SPAN, offsetof(paw_mesh_attributes, attributes),
     PAW_TABLE_ATTRIBUTES},
    {PAW_TABLE_ATTRIBUTES, PAWI_BLOCK, offsetof(paw_attribute, data), 0},
    {PAW_TABLE_ATTRIBUTES, PAWI_TEXT, offsetof(paw_attribute, name), 0},
    {PAW_TABLE_SKINS, PAWI_REF, offsetof(paw_skin, armature), PAW_TABLE_NODES},
    {PAW_TABLE_SKINS, PAWI_SPAN, offsetof(paw_skin, joints), PAW_TABLE_JOINTS},
    {PAW_TABLE_JOINTS, PAWI_REF, offsetof(paw_joint, node), PAW_TABLE_NODES},
    {PAW_TABLE_BONE_COLLECTIONS, PAWI_TEXT, offsetof(paw_bone_collection, name), 0},
    {PAW_TABLE_BONE_COLLECTIONS, PAWI_REF, offsetof(paw_bone_collection, armature),
     PAW_TABLE_NODES},
    {PAW_TABLE_BONE_COLLECTIONS, PAWI_SPAN, offsetof(paw_bone_collection, bones),
     PAW_TABLE_BONE_MEMBERS},
    {PAW_TABLE_BONE_MEMBERS, PAWI_REF, 0, PAW_TABLE_NODES},
    {PAW_TABLE_MESH_BOXES, PAWI_SPAN, offsetof(paw_mesh_box, joint_boxes), PAW_TABLE_JOINT_BOXES},
    {PAW_TABLE_CAMERAS, PAWI_REF, offsetof(paw_camera, node), PAW_TABLE_NODES},
    {PAW_TABLE_CAMERAS, PAWI_CHOICE, offsetof(paw_camera, kind), PAW_CAMERA_KIND_COUNT},
    {PAW_TABLE_CAMERAS, PAWI_CHOICE, offsetof(paw_camera, fit), PAW_FIT_COUNT},
    {PAW_TABLE_CAMERAS, PAWI_SPAN, offsetof(paw_camera, projections), PAW_TABLE_PROJECTIONS},
    {PAW_TABLE_CAMERA_SETTINGS, PAWI_SPAN, offsetof(paw_camera_settings, properties),
     PAW_TABLE_PROPERTIES},
    {PAW_TABLE_LIGHTS, PAWI_TEXT, offsetof(paw_light, name), 0},
    {PAW_TABLE_LIGHTS, PAWI_CHOICE, offsetof(paw_light, kind), PAW_LIGHT_KIND_COUNT},
    {PAW_TABLE_LIGHTS, PAWI_SPAN, offsetof(paw_light, properties), PAW_TABLE_PROPERTIES},
    {PAW_TABLE_NODE_PHYSICS, PAWI_OPTIONAL_REF, offsetof(paw_node_physics, body), PAW_TABLE_BODIES},
    {PAW_TABLE_NODE_PHYSICS, PAWI_SPAN, offsetof(paw_node_physics, colliders), PAW_TABLE_COLLIDERS},
    {PAW_TABLE_NODE_PHYSICS, PAWI_OPTIONAL_REF, offsetof(paw_node_physics, joint),
     PAW_TABLE_BODY_JOINTS},
    {PAW_TABLE_SCATTER_PHYSICS, PAWI_SPAN, offsetof(paw_scatter_physics, colliders),
     PAW_TABLE_COLLIDERS},
    {PAW_TABLE_COLLIDERS, PAWI_OPTIONAL_REF, offsetof(paw_collider, mesh),
     PAW_TABLE_COLLISION_MESHES},
    {PAW_TABLE_COLLISION_MESHES, PAWI_SPAN, offsetof(paw_collision_mesh, positions),
     PAW_TABLE_COLLISION_POSITIONS},
    {PAW_TABLE_COLLISION_MESHES, PAWI_SPAN, offsetof(paw_collision_mesh, indices),
     PAW_TABLE_COLLISION_INDICES},
    {PAW_TABLE_BODY_JOINTS, PAWI_REF, offsetof(paw_body_joint, first), PAW_TABLE_NODES},
    {PAW_TABLE_BODY_JOINTS, PAWI_REF, offsetof(paw_body_joint, second), PAW_TABLE_NODES},
    {PAW_TABLE_NODE_CURVES, PAWI_SPAN, offsetof(paw_node_curves, curves), PAW_TABLE_CURVES},
    {PAW_TABLE_NODE_CURVES, PAWI_SPAN, offsetof(paw_node_curves, points), PAW_TABLE_POINTS},
    {PAW_TABLE_CURVES, PAWI_SPAN, offsetof(paw_curve, controls), PAW_TABLE_CURVE_CONTROLS},
    {PAW_TABLE_CURVES, PAWI_SPAN, offsetof(paw_curve, line), PAW_TABLE_CURVE_POINTS},
    {PAW_TABLE_MATERIALS, PAWI_TEXT, offsetof(paw_material, name), 0},
    {PAW_TABLE_MATERIALS, PAWI_CHOICE, offsetof(paw_material, alpha_mode), PAW_ALPHA_MODE_COUNT},
    {PAW_TABLE_MATERIALS, PAWI_TEXT, offsetof(paw_material, color_set), 0},
    {PAW_TABLE_MATERIALS, PAWI_TEXT, offsetof(paw_material, tangent_set), 0},
    {PAW_TABLE_MATERIALS, PAWI_OPTIONAL_REF, offsetof(paw_material, base_color_map),
     PAW_TABLE_TEXTURES},
    {PAW_TABLE_MATERIALS, PAWI_OPTIONAL_REF, offsetof(paw_material, alpha_map), PAW_TABLE_TEXTURES},
    {PAW_TABLE_MATERIALS, PAWI_OPTIONAL_REF, offsetof(paw_material, metallic_map),
     PAW_TABLE_TEXTURES},
    {PAW_TABLE_MATERIALS, PAWI_OPTIONAL_REF, offsetof(paw_material, roughness_map),
     PAW_TABLE_TEXTURES},
    {PAW_TABLE_MATERIALS, PAWI_OPTIONAL_REF, offsetof(paw_material, normal_map),
     PAW_TABLE_TEXTURES},
    {PAW_TABLE_MATERIALS, PAWI_OPTIONAL_REF, offsetof(paw_material, emission_map),
     PAW_TABLE_TEXTURES},
    {PAW_TABLE_MATERIALS, PAWI_OPTIONAL_REF, offsetof(paw_material, occlusion_map),
     PAW_TABLE_TEXTURES},
    {PAW_TABLE_MATERIALS, PAWI_SPAN, offsetof(paw_material, properties), PAW_TABLE_PROPERTIES},
    {PAW_TABLE_SURFACES, PAWI_SPAN, offsetof(paw_surface, inputs), PAW_TABLE_INPUTS},
    {PAW_TABLE_SURFACES, PAWI_SPAN, offsetof(paw_surface, extra_textures),
     PAW_TABLE_EXTRA_TEXTURES},
    {PAW_TABLE_INPUTS, PAWI_OPTIONAL_REF, offsetof(paw_input, map), PAW_TABLE_TEXTURES},
    {PAW_TABLE_EXTRA_TEXTURES, PAWI_TEXT, offsetof(paw_extra_texture, name), 0},
    {PAW_TABLE_EXTRA_TEXTURES, PAWI_REF, offsetof(paw_extra_texture, map), PAW_TABLE_TEXTURES},
    {PAW_TABLE_TEXTURES, PAWI_REF, offsetof(paw_texture, image), PAW_TABLE_IMAGES},
    {PAW_TABLE_TEXTURES, PAWI_CHOICE, offsetof(paw_texture, channel), PAW_CHANNEL_COUNT},
    {PAW_TABLE_TEXTURES, PAWI_TEXT, offsetof(paw_texture, uv_set), 0},
    {PAW_TABLE_TEXTURES, PAWI_CHOICE, offsetof(paw_texture, wrap), PAW_WRAP_COUNT},
    {PAW_TABLE_TEXTURES, PAWI_CHOICE, offsetof(paw_texture, filter), PAW_FILTER_COUNT},
    {PAW_TABLE_IMAGES, PAWI_BLOCK, offsetof(paw_image, data), 0},
    {PAW_TABLE_IMAGES, PAWI_TEXT, offsetof(paw_image, name), 0},
    {PAW_TABLE_IMAGES, PAWI_TEXT, offsetof(paw_image, path), 0},
    {PAW_TABLE_IMAGES, PAWI_CHOICE, offsetof(paw_image, container), PAW_CONTAINER_COUNT},
    {PAW_TABLE_IMAGES, PAWI_CHOICE, offsetof(paw_image, color_space), PAW_COLOR_SPACE_COUNT},
    {PAW_TABLE_IMAGES, PAWI_CHOICE, offsetof(paw_image, compression), PAW_COMPRESSION_COUNT},
    {PAW_TABLE_IMAGES, PAWI_SPAN, offsetof(paw_image, levels), PAW_TABLE_LEVELS},
    {PAW_TABLE_CLIPS, PAWI_TEXT, offsetof(paw_clip, name), 0},
    {PAW_TABLE_CLIPS, PAWI_SPAN, offsetof(paw_clip, tracks), PAW_TABLE_TRACKS},
    {PAW_TABLE_CLIPS, PAWI_SPAN, offsetof(paw_clip, events), PAW_TABLE_EVENTS},
    {PAW_TABLE_CLIP_DETAILS, PAWI_SPAN, offsetof(paw_clip_detail, properties),
     PAW_TABLE_PROPERTIES},
    {PAW_TABLE_CLIP_DETAILS, PAWI_SPAN, offsetof(paw_clip_detail, value_tracks),
     PAW_TABLE_VALUE_TRACKS},
    {PAW_TABLE_CLIP_DETAILS, PAWI_SPAN, offsetof(paw_clip_detail, root_motions),
     PAW_TABLE_ROOT_MOTIONS},
    {PAW_TABLE_TRACKS, PAWI_REF, offsetof(paw_track, node), PAW_TABLE_NODES},
    {PAW_TABLE_TRACKS, PAWI_CHOICE, offsetof(paw_track, motion), PAW_MOTION_COUNT},
    {PAW_TABLE_TRACKS, PAWI_CHOICE, offsetof(paw_track, interpolation), PAW_INTERPOLATION_COUNT},
    {PAW_TABLE_TRACKS, PAWI_SPAN, offsetof(paw_track, times), PAW_TABLE_TIMES},
    {PAW_TABLE_TRACKS, PAWI_SPAN, offsetof(paw_track, values), PAW_TABLE_VALUES},
    {PAW_TABLE_TRACKS, PAWI_SPAN, offsetof(paw_track, codes), PAW_TABLE_CODES},
    {PAW_TABLE_VALUE_TRACKS, PAWI_TEXT, offsetof(paw_value_track, name), 0},
    {PAW_TABLE_VALUE_TRACKS, PAWI_CHOICE, offsetof(paw_value_track, interpolation),
     PAW_INTERPOLATION_COUNT},
    {PAW_TABLE_VALUE_TRACKS, PAWI_SPAN, offsetof(paw_value_track, times), PAW_TABLE_TIMES},
    {PAW_TABLE_VALUE_TRACKS, PAWI_SPAN, offsetof(paw_value_track, values), PAW_TABLE_VALUES},
    {PAW_TABLE_VALUE_TRACKS, PAWI_SPAN, offsetof(paw_value_track, codes), PAW_TABLE_CODES},
    {PAW_TABLE_ROOT_MOTIONS, PAWI_REF, offsetof(paw_root_motion, node), PAW_TABLE_NODES},
    {PAW_TABLE_ROOT_MOTIONS, PAWI_CHOICE, offsetof(paw_root_motion, interpolation),
     PAW_INTERPOLATION_COUNT},
    {PAW_TABLE_ROOT_MOTIONS, PAWI_SPAN, offsetof(paw_root_motion, times), PAW_TABLE_TIMES},
    {PAW_TABLE_ROOT_MOTIONS, PAWI_SPAN, offsetof(paw_root_motion, values), PAW_TABLE_VALUES},
    {PAW_TABLE_ROOT_MOTIONS, PAWI_SPAN, offsetof(paw_root_motion, codes), PAW_TABLE_CODES},
    {PAW_TABLE_EVENTS, PAWI_TEXT, offsetof(paw_event, name), 0},
    {PAW_TABLE_PROPERTIES, PAWI_TEXT, offsetof(paw_property, name), 0},
    {PAW_TABLE_PROPERTIES, PAWI_CHOICE, offsetof(paw_property, type), PAW_PROPERTY_TYPE_COUNT},
    {PAW_TABLE_PROPERTIES, PAWI_TEXT, offsetof(paw_property, text), 0},
    {PAW_TABLE_PROPERTIES, PAWI_SPAN, offsetof(paw_property, numbers), PAW_TABLE_NUMBERS},
    {PAW_TABLE_PROPERTY_TARGETS, PAWI_OPTIONAL_REF, offsetof(paw_property_target, node),
     PAW_TABLE_NODES},
    {PAW_TABLE_NODE_PREFABS, PAWI_TEXT, offsetof(paw_node_prefab, prefab), 0},
};

static const uint32_t pawi_format_components[] = {2, 3, 4, 4, 2, 4, 4, 4};
static const uint32_t pawi_format_bytes[] = {4, 4, 4, 1, 2, 2, 1, 2};
static const uint32_t pawi_components[] = {3, 3, 4, 2, 4, 4, 4};
static const uint32_t pawi_block_bytes[] = {0, 8, 16, 16, 16};
static const uint32_t pawi_widths[] = {3, 4, 3, 12, 1, 1, 1, 3, 1};
static const uint32_t pawi_owner_tables[] = {PAW_TABLE_INFO, PAW_TABLE_NODES, PAW_TABLE_MATERIALS,
    PAW_TABLE_LIGHTS, PAW_TABLE_MESHES, PAW_TABLE_CAMERAS};

static const pawi_input_place pawi_input_places[] = {
    {{0.8f, 0.8f, 0.8f}, 3, offsetof(paw_material, base_color),
     offsetof(paw_material, base_color_map)},
    {{1.0f, 1.0f, 1.0f}, 1, offsetof(paw_material, alpha), offsetof(paw_material, alpha_map)},
    {{0.0f, 0.0f, 0.0f}, 1, offsetof(paw_material, metallic), offsetof(paw_material, metallic_map)},
    {{0.5f, 0.5f, 0.5f}, 1, offsetof(paw_material, roughness),
     offsetof(paw_material, roughness_map)},
    {{1.0f, 1.0f, 1.0f}, 1, offsetof(paw_material, normal_strength),
     offsetof(paw_material, normal_map)},
    {{0.0f, 0.0f, 0.0f}, 3, offsetof(paw_material, emission), offsetof(paw_material, emission_map)},
    {{1.0f, 1.0f, 1.0f}, 1, offsetof(paw_material, occlusion_strength),
     offsetof(paw_material, occlusion_map)},
    {{1.5f, 1.5f, 1.5f}, 1, offsetof(paw_material, ior), 0},
    {{1.0f, 1.0f, 1.0f}, 1, offsetof(paw_material, specular), 0},
    {{1.0f, 1.0f, 1.0f}, 3, 0, 0},
    {{0.0f, 0.0f, 0.0f}, 1, 0, 0},
    {{0.0f, 0.0f, 0.0f}, 1, 0, 0},
    {{0.0f, 0.0f, 0.0f}, 1, 0, 0},
    {{0.03f, 0.03f, 0.03f}, 1, 0, 0},
    {{1.5f, 1.5f, 1.5f}, 1, 0, 0},
    {{1.0f, 1.0f, 1.0f}, 3, 0, 0},
    {{1.0f, 1.0f, 1.0f}, 1, 0, 0},
    {{0.0f, 0.0f, 0.0f}, 1, 0, 0},
    {{0.5f, 0.5f, 0.5f}, 1, 0, 0},
    {{1.0f, 1.0f, 1.0f}, 3, 0, 0},
    {{0.0f, 0.0f, 0.0f}, 1, 0, 0},
    {{0.0f, 0.0f, 0.0f}, 3, 0, 0},
    {{0.0f, 0.0f, 0.0f}, 1, 0, 0},
    {{0.0f, 0.0f, 0.0f}, 1, 0, 0},
    {{0.0f, 0.0f, 0.0f}, 1, 0, 0},
    {{0.0f, 0.0f, 0.0f}, 1, 0, 0},
    {{1.33f, 1.33f, 1.33f}, 1, 0, 0},
    {{0.0f, 0.0f, 0.0f}, 3, 0, 0},
};

typedef char pawi_records_have_no_padding[sizeof(paw_info) == 100 && sizeof(paw_target) == 32 &&
    sizeof(paw_node) == 320 && sizeof(paw_node_shape) == 8 && sizeof(paw_scatter) == 32 &&
    sizeof(paw_scatter_attributes) == 8 && sizeof(paw_collection) == 16 &&
    sizeof(paw_mesh) == 104 && sizeof(paw_stream) == 80 && sizeof(paw_submesh) == 8 &&
    sizeof(paw_lod) == 12 && sizeof(paw_morph) == 64 && sizeof(paw_mesh_attributes) == 8 &&
    sizeof(paw_attribute) == 32 && sizeof(paw_skin) == 16 && sizeof(paw_joint) == 68 &&
    sizeof(paw_bone) == 4 && sizeof(paw_bone_collection) == 16 && sizeof(paw_mesh_box) == 8 &&
    sizeof(paw_morph_box) == 24 && sizeof(paw_camera) == 112 && sizeof(paw_camera_settings) == 20 &&
    sizeof(paw_light) == 56 && sizeof(paw_light_range) == 4 && sizeof(paw_node_physics) == 16 &&
    sizeof(paw_scatter_physics) == 8 && sizeof(paw_info_physics) == 12 && sizeof(paw_body) == 56 &&
    sizeof(paw_collider) == 88 && sizeof(paw_collision_mesh) == 16 &&
    sizeof(paw_body_joint) == 292 && sizeof(paw_node_curves) == 16 && sizeof(paw_curve) == 32 &&
    sizeof(paw_curve_control) == 48 && sizeof(paw_curve_point) == 24 && sizeof(paw_point) == 16 &&
    sizeof(paw_material) == 112 && sizeof(paw_surface) == 16 && sizeof(paw_input) == 20 &&
    sizeof(paw_extra_texture) == 8 && sizeof(paw_texture) == 44 && sizeof(paw_image) == 72 &&
    sizeof(paw_level) == 32 && sizeof(paw_clip) == 32 && sizeof(paw_clip_detail) == 28 &&
    sizeof(paw_track) == 40 && sizeof(paw_value_track) == 48 && sizeof(paw_root_motion) == 40 &&
    sizeof(paw_event) == 8 && sizeof(paw_property) == 24 && sizeof(paw_property_target) == 4 &&
    sizeof(paw_node_prefab) == 4 ? 1 : -1];

PAWI_RECORD(info, PAW_TABLE_INFO)
PAWI_RECORD(target, PAW_TABLE_TARGETS)
PAWI_RECORD(node, PAW_TABLE_NODES)
PAWI_PARALLEL(node_shape, PAW_TABLE_NODE_SHAPES, node)
PAWI_RECORD(scatter, PAW_TABLE_SCATTERS)
PAWI_PARALLEL(scatter_attributes, PAW_TABLE_SCATTER_ATTRIBUTES, scatter)
PAWI_AT(instance, PAW_TABLE_INSTANCES, float)
PAWI_AT(slot, PAW_TABLE_SLOTS, uint32_t)
PAWI_RECORD(collection, PAW_TABLE_COLLECTIONS)
PAWI_AT(membership, PAW_TABLE_MEMBERSHIPS, uint32_t)
PAWI_RECORD(mesh, PAW_TABLE_MESHES)
PAWI_RECORD(stream, PAW_TABLE_STREAMS)
PAWI_RECORD(submesh, PAW_TABLE_SUBMESHES)
PAWI_RECORD(lod, PAW_TABLE_LODS)
PAWI_RECORD(morph, PAW_TABLE_MORPHS)
PAWI_AT(weight, PAW_TABLE_WEIGHTS, float)
PAWI_PARALLEL(mesh_attributes, PAW_TABLE_MESH_ATTRIBUTES, mesh)
PAWI_RECORD(attribute, PAW_TABLE_ATTRIBUTES)
PAWI_RECORD(skin, PAW_TABLE_SKINS)
PAWI_RECORD(joint, PAW_TABLE_JOINTS)
PAWI_PARALLEL(bone, PAW_TABLE_BONES, node)
PAWI_RECORD(bone_collection, PAW_TABLE_BONE_COLLECTIONS)
PAWI_AT(bone_member, PAW_TABLE_BONE_MEMBERS, uint32_t)
PAWI_PARALLEL(mesh_box, PAW_TABLE_MESH_BOXES, mesh)
PAWI_AT(joint_box, PAW_TABLE_JOINT_BOXES, float)
PAWI_PARALLEL(morph_box, PAW_TABLE_MORPH_BOXES, morph)
PAWI_RECORD(camera, PAW_TABLE_CAMERAS)
PAWI_PARALLEL(camera_settings, PAW_TABLE_CAMERA_SETTINGS, camera)
PAWI_AT(projection, PAW_TABLE_PROJECTIONS, float)
PAWI_RECORD(light, PAW_TABLE_LIGHTS)
PAWI_PARALLEL(light_range, PAW_TABLE_LIGHT_RANGES, light)
PAWI_PARALLEL(node_physics, PAW_TABLE_NODE_PHYSICS, node)
PAWI_PARALLEL(scatter_physics, PAW_TABLE_SCATTER_PHYSICS, scatter)
PAWI_PARALLEL(info_physics, PAW_TABLE_INFO_PHYSICS, info)
PAWI_RECORD(body, PAW_TABLE_BODIES)
PAWI_RECORD(collider, PAW_TABLE_COLLIDERS)
PAWI_RECORD(collision_mesh, PAW_TABLE_COLLISION_MESHES)
PAWI_AT(collision_position, PAW_TABLE_COLLISION_POSITIONS, float)
PAWI_AT(collision_index, PAW_TABLE_COLLISION_INDICES, uint32_t)
PAWI_RECORD(body_joint, PAW_TABLE_BODY_JOINTS)
PAWI_PARALLEL(node_curves, PAW_TABLE_NODE_CURVES, node)
PAWI_RECORD(curve, PAW_TABLE_CURVES)
PAWI_RECORD(curve_control, PAW_TABLE_CURVE_CONTROLS)
PAWI_RECORD(curve_point, PAW_TABLE_CURVE_POINTS)
PAWI_RECORD(point, PAW_TABLE_POINTS)
PAWI_RECORD(material, PAW_TABLE_MATERIALS)
PAWI_PARALLEL(surface, PAW_TABLE_SURFACES, material)
PAWI_RECORD(input, PAW_TABLE_INPUTS)
PAWI_RECORD(extra_texture, PAW_TABLE_EXTRA_TEXTURES)
PAWI_RECORD(texture, PAW_TABLE_TEXTURES)
PAWI_RECORD(image, PAW_TABLE_IMAGES)
PAWI_RECORD(level, PAW_TABLE_LEVELS)
PAWI_RECORD(clip, PAW_TABLE_CLIPS)
PAWI_PARALLEL(clip_detail, PAW_TABLE_CLIP_DETAILS, clip)
PAWI_RECORD(track, PAW_TABLE_TRACKS)
PAWI_RECORD(value_track, PAW_TABLE_VALUE_TRACKS)
PAWI_RECORD(root_motion, PAW_TABLE_ROOT_MOTIONS)
PAWI_AT(time, PAW_TABLE_TIMES, float)
PAWI_AT(value, PAW_TABLE_VALUES, float)
PAWI_AT(code, PAW_TABLE_CODES, uint16_t)
PAWI_RECORD(event, PAW_TABLE_EVENTS)
PAWI_RECORD(property, PAW_TABLE_PROPERTIES)
PAWI_PARALLEL(property_target, PAW_TABLE_PROPERTY_TARGETS, property)
PAWI_AT(number, PAW_TABLE_NUMBERS, double)
PAWI_PARALLEL(node_prefab, PAW_TABLE_NODE_PREFABS, node)
/* End of generated code */

static const float pawi_identity[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};

static uint32_t pawi_count(const paw_scene *scene, uint32_t table) {
    uint32_t count;
    memcpy(&count, (const char *)scene + pawi_layouts[table].count, sizeof count);
    return count;
}

static const unsigned char *pawi_record(const paw_scene *scene, uint32_t table, uint32_t index) {
    return scene->tables[table].records + index * scene->tables[table].record_size;
}

/* ---- Opening. paw/read/validate.py holds the same rules. The time is linear in the size. ---- */

#define PAWI_REQUIRE(holds, otherwise) do { if (!(holds)) return otherwise; } while (0)

static int pawi_inside(uint64_t offset, uint64_t size, uint64_t whole) {
    return offset <= whole && size <= whole - offset;
}

static paw_result pawi_read_table(paw_scene *scene, const pawi_entry *entry, uint32_t table) {
    const pawi_layout *layout = &pawi_layouts[table];
    uint32_t size = entry->record_size, count = (uint32_t)entry->count;
    PAWI_REQUIRE(!scene->tables[table].records, PAW_BAD_DIRECTORY);
    PAWI_REQUIRE(size == layout->record_size || (size > layout->record_size && !layout->packed),
                 PAW_BAD_DIRECTORY);
    PAWI_REQUIRE(size % layout->alignment == 0, PAW_BAD_DIRECTORY);
    PAWI_REQUIRE(entry->count <= PAW_MAX_RECORDS, PAW_PAST_LIMIT);
    PAWI_REQUIRE(entry->offset % PAW_ALIGNMENT == 0, PAW_BAD_DIRECTORY);
    PAWI_REQUIRE(pawi_inside(entry->offset, entry->count * size, scene->size), PAW_BAD_DIRECTORY);
    scene->tables[table].records = scene->bytes + entry->offset;
    scene->tables[table].record_size = size;
    memcpy((char *)scene + layout->count, &count, sizeof count);
    return PAW_OK;
}

static paw_result pawi_read_directory(paw_scene *scene, const void *bytes, size_t size) {
    const pawi_header *header;
    const pawi_entry *entries;
    PAWI_REQUIRE(size, PAW_TRUNCATED);
    PAWI_REQUIRE(bytes, PAW_BAD_ARGUMENT);
    PAWI_REQUIRE(!memcmp(bytes, PAW_MAGIC, size < 8 ? size : 8), PAW_NOT_PAW);
    PAWI_REQUIRE(size >= sizeof *header, PAW_TRUNCATED);
    PAWI_REQUIRE((uintptr_t)bytes % 8 == 0, PAW_MISALIGNED);
    header = (const pawi_header *)bytes;
    entries = (const pawi_entry *)(header + 1);
    PAWI_REQUIRE(header->version >= 1 && header->version <= PAW_VERSION, PAW_UNSUPPORTED_VERSION);
    PAWI_REQUIRE(header->size <= PAW_MAX_FILE_SIZE, PAW_PAST_LIMIT);
    PAWI_REQUIRE(header->table_count <= PAW_MAX_TABLES, PAW_PAST_LIMIT);
    PAWI_REQUIRE(header->size <= size, PAW_TRUNCATED);
    PAWI_REQUIRE(sizeof *header + header->table_count * sizeof *entries <= header->size,
                 PAW_BAD_DIRECTORY);
    scene->bytes = (const unsigned char *)bytes;
    scene->size = (size_t)header->size;
    for (uint32_t i = 0; i < header->table_count; i++)
        for (uint32_t table = 0; table < PAW_TABLE_COUNT; table++)
            if (!memcmp(entries[i].tag, pawi_layouts[table].tag, 4)) {
                paw_result result = pawi_read_table(scene, &entries[i], table);
                PAWI_REQUIRE(result == PAW_OK, result);
            }
    scene->info = paw_info_at(scene, 0);
    PAWI_REQUIRE(scene->info_count == 1 && scene->text_count, PAW_BAD_DIRECTORY);
    PAWI_REQUIRE(!*paw_text(scene, 0) && !*paw_text(scene, scene->text_count - 1),
                 PAW_BAD_DIRECTORY);
    return PAW_OK;
}

/* Checks one field. `used` sums the spans into each table, and in its last element the blocks.
   Those sums may not exceed what the file has, which limits the work of all later checks. */
static int pawi_in_range(const paw_scene *scene, const pawi_rule *rule, const void *field,
                         uint64_t *used) {
    uint32_t value;
    paw_span span;
    paw_block block;
    memcpy(&value, field, sizeof value);
    switch (rule->kind) {
    case PAWI_TEXT:
        return value < scene->text_count && (!value || !*paw_text(scene, value - 1));
    case PAWI_REF:
        return value < pawi_count(scene, rule->target);
    case PAWI_OPTIONAL_REF:
        return value == PAW_NONE || value < pawi_count(scene, rule->target);
    case PAWI_SPAN:
        memcpy(&span, field, sizeof span);
        if (!pawi_layouts[rule->target].shared) used[rule->target] += span.count;
        return pawi_inside(span.first, span.count, pawi_count(scene, rule->target)) &&
               used[rule->target] <= pawi_count(scene, rule->target) &&
               (rule->target != PAW_TABLE_PROPERTIES || !span.count ||
                !paw_property_at(scene, span.first)->depth);
    case PAWI_BLOCK:
        memcpy(&block, field, sizeof block);
        used[PAW_TABLE_COUNT] += block.size;
        return pawi_inside(block.offset, block.size, scene->size) &&
               block.offset % PAW_ALIGNMENT == 0 && used[PAW_TABLE_COUNT] <= scene->size;
    default:
        return value < rule->target;
    }
}

static paw_result pawi_check_fields(const paw_scene *scene) {
    uint64_t used[PAW_TABLE_COUNT + 1] = {0};
    for (size_t r = 0; r < sizeof pawi_rules / sizeof *pawi_rules; r++) {
        const pawi_rule *rule = &pawi_rules[r];
        for (uint32_t i = 0, count = pawi_count(scene, rule->table); i < count; i++) {
            const unsigned char *field = pawi_record(scene, rule->table, i) + rule->offset;
            PAWI_REQUIRE(pawi_in_range(scene, rule, field, used), PAW_BAD_REFERENCE);
        }
    }
    return PAW_OK;
}

/* A parallel table that the file lacks repeats its default record for every owner. */
static paw_result pawi_complete_parallel_tables(paw_scene *scene) {
    for (uint32_t table = 0; table < PAW_TABLE_COUNT; table++) {
        const pawi_layout *layout = &pawi_layouts[table];
        uint32_t owners = pawi_count(scene, layout->owners), count = pawi_count(scene, table);
        if (!layout->default_record || count == owners) continue;
        PAWI_REQUIRE(!count, PAW_BAD_DIRECTORY);
        scene->tables[table].records = (const unsigned char *)layout->default_record;
        scene->tables[table].record_size = 0;
        memcpy((char *)scene + layout->count, &owners, sizeof owners);
    }
    return PAW_OK;
}

static paw_result pawi_check_nodes(const paw_scene *scene) {
    for (uint32_t i = 0; i < scene->node_count; i++) {
        const paw_node *node = paw_node_at(scene, i), *parent = paw_node_at(scene, node->parent);
        const paw_mesh *mesh = paw_mesh_at(scene, node->mesh);
        const paw_skin *skin = paw_skin_at(scene, node->skin);
        const paw_camera *camera = paw_camera_at(scene, node->camera);
        PAWI_REQUIRE(!parent || node->parent < i, PAW_BAD_NODE);
        PAWI_REQUIRE(node->depth == (parent ? parent->depth + 1 : 0), PAW_BAD_NODE);
        PAWI_REQUIRE(node->depth < PAW_MAX_DEPTH, PAW_PAST_LIMIT);
        PAWI_REQUIRE(node->materials.count == (mesh ? mesh->submeshes.count : 0), PAW_BAD_NODE);
        PAWI_REQUIRE(node->weights.count == (mesh ? mesh->morphs.count : 0), PAW_BAD_NODE);
        PAWI_REQUIRE(!skin || !mesh || skin->joints.count >= mesh->joint_count, PAW_BAD_NODE);
        PAWI_REQUIRE(!camera || camera->node == i, PAW_BAD_NODE);
    }
    return PAW_OK;
}

static paw_result pawi_check_attachments(const paw_scene *scene) {
    for (uint32_t i = 0; i < scene->scatter_count; i++) {
        const paw_scatter *scatter = paw_scatter_at(scene, i);
        const paw_mesh *mesh = paw_mesh_at(scene, scatter->mesh);
        PAWI_REQUIRE(scatter->materials.count == (mesh ? mesh->submeshes.count : 0), PAW_BAD_NODE);
        PAWI_REQUIRE(scatter->instances.count, PAW_BAD_NODE);
    }
    for (uint32_t i = 0; i < scene->camera_count; i++) {
        const paw_camera *camera = paw_camera_at(scene, i);
        PAWI_REQUIRE(paw_node_at(scene, camera->node)->camera == i, PAW_BAD_NODE);
        PAWI_REQUIRE(camera->projections.count == scene->target_count, PAW_BAD_NODE);
    }
    for (uint32_t i = 0; i < scene->skin_count; i++)
        PAWI_REQUIRE(paw_skin_at(scene, i)->joints.count, PAW_BAD_NODE);
    for (uint32_t i = 0; i < scene->collection_count; i++) {
        uint32_t parent = paw_collection_at(scene, i)->parent;
        PAWI_REQUIRE(parent == PAW_NONE || parent < i, PAW_BAD_NODE);
    }
    return PAW_OK;
}

static int pawi_submeshes_fit(const paw_scene *scene, const paw_mesh *mesh, paw_span span) {
    uint64_t end = 0;
    PAWI_REQUIRE(span.count == mesh->submeshes.count, 0);
    for (uint32_t i = 0; i < span.count; i++) {
        const paw_submesh *submesh = paw_submesh_at(scene, span.first + i);
        PAWI_REQUIRE(!i || submesh->first_index == end, 0);
        end = (uint64_t)submesh->first_index + submesh->index_count;
        PAWI_REQUIRE(submesh->first_index % 3 == 0 && end % 3 == 0 && end <= mesh->index_count, 0);
    }
    return 1;
}

static int pawi_streams_fit(const paw_scene *scene, const paw_mesh *mesh) {
    uint32_t sets[PAW_SEMANTIC_COUNT] = {0};
    for (uint32_t i = 0; i < mesh->streams.count; i++) {
        const paw_stream *stream = paw_stream_at(scene, mesh->streams.first + i);
        uint32_t semantic = stream->semantic, format = stream->format;
        uint32_t components = pawi_format_components[format], needed = pawi_components[semantic];
        int whole = format == PAW_FORMAT_UINT8X4 || format == PAW_FORMAT_UINT16X4;
        if (stream->mapping == PAW_MAPPING_OCTAHEDRAL) {
            PAWI_REQUIRE(semantic == PAW_SEMANTIC_NORMAL || semantic == PAW_SEMANTIC_TANGENT, 0);
            if (semantic == PAW_SEMANTIC_NORMAL) needed = 2;
        }
        PAWI_REQUIRE(i || semantic == PAW_SEMANTIC_POSITION, 0);
        PAWI_REQUIRE(components >= needed && whole == (semantic == PAW_SEMANTIC_JOINTS), 0);
        PAWI_REQUIRE(stream->stride >= components * pawi_format_bytes[format], 0);
        PAWI_REQUIRE(stream->stride % 4 == 0, 0);
        PAWI_REQUIRE(stream->data.size == (uint64_t)stream->stride * mesh->vertex_count, 0);
        sets[semantic]++;
    }
    PAWI_REQUIRE(sets[PAW_SEMANTIC_JOINTS] || !mesh->joint_count, 0);
    return mesh->streams.count && sets[PAW_SEMANTIC_JOINTS] == sets[PAW_SEMANTIC_WEIGHTS] &&
           sets[PAW_SEMANTIC_JOINTS] <= 2;
}

static int pawi_attributes_fit(const paw_scene *scene, paw_span attributes, uint64_t count) {
    for (uint32_t i = 0; i < attributes.count; i++) {
        const paw_attribute *attribute = paw_attribute_at(scene, attributes.first + i);
        if (attribute->type > PAW_ATTRIBUTE_TYPE_INT32) continue;
        PAWI_REQUIRE(attribute->components >= 1 && attribute->components <= 16 &&
                     attribute->data.size == 4 * count * attribute->components, 0);
    }
    return 1;
}

static paw_result pawi_check_meshes(const paw_scene *scene) {
    for (uint32_t m = 0; m < scene->mesh_count; m++) {
        const paw_mesh *mesh = paw_mesh_at(scene, m);
        PAWI_REQUIRE(mesh->vertex_count <= PAW_MAX_RECORDS, PAW_PAST_LIMIT);
        PAWI_REQUIRE(mesh->index_count <= PAW_MAX_INDICES, PAW_PAST_LIMIT);
        PAWI_REQUIRE(mesh->index_size == 2 || mesh->index_size == 4, PAW_BAD_MESH);
        PAWI_REQUIRE(mesh->indices.size == (uint64_t)mesh->index_count * mesh->index_size,
                     PAW_BAD_MESH);
        PAWI_REQUIRE(pawi_streams_fit(scene, mesh), PAW_BAD_MESH);
        PAWI_REQUIRE(pawi_attributes_fit(scene, paw_mesh_attributes_of(scene, mesh)->attributes,
                                         mesh->vertex_count), PAW_BAD_MESH);
        PAWI_REQUIRE(pawi_submeshes_fit(scene, mesh, mesh->submeshes), PAW_BAD_MESH);
        for (uint32_t i = 0; i < mesh->lods.count; i++) {
            const paw_lod *lod = paw_lod_at(scene, mesh->lods.first + i);
            PAWI_REQUIRE(pawi_submeshes_fit(scene, mesh, lod->submeshes), PAW_BAD_MESH);
        }
        for (uint32_t i = 0; i < mesh->morphs.count; i++) {
            const paw_morph *morph = paw_morph_at(scene, mesh->morphs.first + i);
            uint64_t count = morph->count;
            PAWI_REQUIRE(morph->vertices.size == 4 * count && morph->positions.size == 12 * count &&
                         morph->normals.size == 12 * count, PAW_BAD_MESH);
        }
    }
    return PAW_OK;
}

static paw_result pawi_check_images(const paw_scene *scene) {
    for (uint32_t m = 0; m < scene->image_count; m++) {
        const paw_image *image = paw_image_at(scene, m);
        uint64_t block = pawi_block_bytes[image->compression];
        uint64_t width = image->width, height = image->height;
        PAWI_REQUIRE(!block == !image->levels.count, PAW_BAD_IMAGE);
        PAWI_REQUIRE(image->data.size == (*paw_text(scene, image->path) ? 0 : image->file_size),
                     PAW_BAD_IMAGE);
        for (uint32_t i = 0; i < image->levels.count; i++, width /= 2, height /= 2) {
            const paw_level *level = paw_level_at(scene, image->levels.first + i);
            if (!width) width = 1;
            if (!height) height = 1;
            PAWI_REQUIRE(level->width == width && level->height == height, PAW_BAD_IMAGE);
            PAWI_REQUIRE(pawi_inside(level->offset, level->size, image->file_size), PAW_BAD_IMAGE);
            PAWI_REQUIRE(level->row_pitch == (width + 3) / 4 * block, PAW_BAD_IMAGE);
            PAWI_REQUIRE(level->rows == (height + 3) / 4, PAW_BAD_IMAGE);
            PAWI_REQUIRE(level->size == (uint64_t)level->row_pitch * level->rows, PAW_BAD_IMAGE);
        }
    }
    return PAW_OK;
}

static int pawi_keys_fit(uint64_t width, uint32_t interpolation, uint64_t keys, uint64_t values,
                         uint64_t codes) {
    uint64_t numbers = width * (interpolation == PAW_INTERPOLATION_CUBIC ? 3 * keys - 2 : keys);
    return keys && (codes ? codes == numbers && values == 2 * width : values == numbers);
}

#define PAWI_REQUIRE_KEYS(track, width) \
    PAWI_REQUIRE(pawi_keys_fit(width, (track)->interpolation, (track)->times.count, \
                               (track)->values.count, (track)->codes.count), PAW_BAD_TRACK)

static paw_result pawi_check_tracks(const paw_scene *scene) {
    for (uint32_t i = 0; i < scene->track_count; i++) {
        const paw_track *track = paw_track_at(scene, i);
        PAWI_REQUIRE_KEYS(track, pawi_widths[track->motion]);
        PAWI_REQUIRE(track->motion != PAW_MOTION_WEIGHT ||
                     track->morph < paw_node_at(scene, track->node)->weights.count, PAW_BAD_TRACK);
    }
    for (uint32_t i = 0; i < scene->value_track_count; i++) {
        const paw_value_track *track = paw_value_track_at(scene, i);
        if (track->owner_kind >= PAW_VALUE_OWNER_COUNT) continue;
        PAWI_REQUIRE(track->owner < pawi_count(scene, pawi_owner_tables[track->owner_kind]),
                     PAW_BAD_TRACK);
        PAWI_REQUIRE(track->width >= 1 && track->width <= PAW_MAX_VALUE_WIDTH, PAW_BAD_TRACK);
        PAWI_REQUIRE_KEYS(track, track->width);
    }
    for (uint32_t i = 0; i < scene->root_motion_count; i++)
        PAWI_REQUIRE_KEYS(paw_root_motion_at(scene, i), PAW_ROOT_MOTION_WIDTH);
    return PAW_OK;
}

static paw_result pawi_check_level(const paw_scene *scene) {
    for (uint32_t i = 0; i < scene->scatter_count; i++)
        PAWI_REQUIRE(pawi_attributes_fit(scene, paw_scatter_attributes_at(scene, i)->attributes,
                                         paw_scatter_at(scene, i)->instances.count), PAW_BAD_NODE);
    for (uint32_t i = 0; i < scene->curve_count; i++)
        PAWI_REQUIRE(paw_curve_at(scene, i)->line.count, PAW_BAD_CURVE);
    for (uint32_t i = 0; i < scene->collider_count; i++) {
        const paw_collider *collider = paw_collider_at(scene, i);
        int needs_mesh = collider->shape == PAW_COLLIDER_SHAPE_HULL ||
                         collider->shape == PAW_COLLIDER_SHAPE_MESH;
        PAWI_REQUIRE(!needs_mesh || collider->mesh != PAW_NONE, PAW_BAD_COLLIDER);
    }
    for (uint32_t i = 0; i < scene->collision_mesh_count; i++)
        PAWI_REQUIRE(paw_collision_mesh_at(scene, i)->indices.count % 3 == 0, PAW_BAD_COLLIDER);
    return PAW_OK;
}

static paw_result pawi_check_properties(const paw_scene *scene) {
    uint32_t deepest = 0;
    for (uint32_t i = 0; i < scene->property_count; i++) {
        const paw_property *property = paw_property_at(scene, i);
        uint32_t type = property->type;
        PAWI_REQUIRE(property->depth <= deepest, PAW_BAD_PROPERTY);
        PAWI_REQUIRE(property->depth <= PAW_MAX_PROPERTY_DEPTH, PAW_PAST_LIMIT);
        PAWI_REQUIRE(type > PAW_PROPERTY_TYPE_FLOAT || property->numbers.count == 1,
                     PAW_BAD_PROPERTY);
        deepest = property->depth;
        if (type == PAW_PROPERTY_TYPE_GROUP || type == PAW_PROPERTY_TYPE_LIST) deepest++;
    }
    return PAW_OK;
}

paw_result paw_open(paw_scene *scene, const void *bytes, size_t size) {
    paw_result result;
    memset(scene, 0, sizeof *scene);
    result = pawi_read_directory(scene, bytes, size);
    if (result == PAW_OK) result = pawi_check_fields(scene);
    if (result == PAW_OK) result = pawi_complete_parallel_tables(scene);
    if (result == PAW_OK) result = pawi_check_nodes(scene);
    if (result == PAW_OK) result = pawi_check_attachments(scene);
    if (result == PAW_OK) result = pawi_check_meshes(scene);
    if (result == PAW_OK) result = pawi_check_images(scene);
    if (result == PAW_OK) result = pawi_check_tracks(scene);
    if (result == PAW_OK) result = pawi_check_level(scene);
    if (result == PAW_OK) result = pawi_check_properties(scene);
    if (result != PAW_OK) memset(scene, 0, sizeof *scene);
    return result;
}

/* Reads number `n` of an array of unsigned numbers with `bytes` each. */
static uint32_t pawi_unsigned(const void *array, uint32_t bytes, size_t n) {
    if (bytes == 1) return ((const uint8_t *)array)[n];
    return bytes == 2 ? ((const uint16_t *)array)[n] : ((const uint32_t *)array)[n];
}

static const void *pawi_element(const paw_scene *scene, const paw_stream *stream, uint32_t vertex) {
    return scene->bytes + stream->data.offset + (size_t)vertex * stream->stride;
}

static int pawi_joints_exist(const paw_scene *scene, const paw_mesh *mesh,
                             const paw_stream *stream) {
    for (uint32_t vertex = 0; stream && vertex < mesh->vertex_count; vertex++)
        for (uint32_t i = 0; i < 4; i++) {
            const void *element = pawi_element(scene, stream, vertex);
            uint32_t joint = pawi_unsigned(element, pawi_format_bytes[stream->format], i);
            PAWI_REQUIRE(joint < mesh->joint_count, 0);
        }
    return 1;
}

paw_result paw_check(const paw_scene *scene) {
    PAWI_REQUIRE(scene->info, PAW_BAD_ARGUMENT);
    for (uint32_t m = 0; m < scene->collision_mesh_count; m++) {
        const paw_collision_mesh *mesh = paw_collision_mesh_at(scene, m);
        const uint32_t *indices = paw_collision_index_at(scene, mesh->indices.first);
        for (uint32_t i = 0; i < mesh->indices.count; i++)
            PAWI_REQUIRE(indices[i] < mesh->positions.count, PAW_BAD_INDEX);
    }
    for (uint32_t m = 0; m < scene->mesh_count; m++) {
        const paw_mesh *mesh = paw_mesh_at(scene, m);
        for (uint32_t i = 0; i < mesh->index_count; i++)
            PAWI_REQUIRE(paw_vertex_index(scene, mesh, i) < mesh->vertex_count, PAW_BAD_INDEX);
        for (uint32_t i = 0; i < 2; i++) {
            const paw_stream *joints = paw_nth_stream(scene, mesh, PAW_SEMANTIC_JOINTS, i);
            PAWI_REQUIRE(pawi_joints_exist(scene, mesh, joints), PAW_BAD_INDEX);
        }
        for (uint32_t t = 0; t < mesh->morphs.count; t++) {
            const paw_morph *morph = paw_morph_at(scene, mesh->morphs.first + t);
            const uint32_t *vertices = (const uint32_t *)paw_data(scene, morph->vertices);
            for (uint32_t i = 0; i < morph->count; i++)
                PAWI_REQUIRE(vertices[i] < mesh->vertex_count &&
                             (!i || vertices[i] > vertices[i - 1]), PAW_BAD_INDEX);
        }
    }
    return PAW_OK;
}

const char *paw_result_text(paw_result result) {
    switch (result) {
    case PAW_OK: return "no error";
    case PAW_MISALIGNED: return "the bytes do not start at a multiple of 8";
    case PAW_NOT_PAW: return "not a .paw file";
    case PAW_TRUNCATED: return "the file is truncated";
    case PAW_UNSUPPORTED_VERSION: return "the file has another version of the format";
    case PAW_PAST_LIMIT: return "the file is past a limit of the format";
    case PAW_BAD_DIRECTORY: return "the file's directory is damaged";
    case PAW_BAD_REFERENCE: return "a reference in the file is out of range";
    case PAW_BAD_NODE: return "the file's hierarchy is damaged";
    case PAW_BAD_MESH: return "a mesh is damaged";
    case PAW_BAD_IMAGE: return "an image is damaged";
    case PAW_BAD_TRACK: return "a track is damaged";
    case PAW_BAD_PROPERTY: return "a custom property is damaged";
    case PAW_BAD_INDEX: return "an index names no vertex or joint";
    case PAW_BAD_ARGUMENT: return "an argument is out of range";
    case PAW_BAD_CURVE: return "a curve is damaged";
    case PAW_BAD_COLLIDER: return "a collider is damaged";
    }
    return "unknown result";
}

const char *paw_text(const paw_scene *scene, paw_string string) {
    return (const char *)scene->tables[PAW_TABLE_TEXTS].records + string;
}

const void *paw_data(const paw_scene *scene, paw_block block) {
    return scene->bytes + block.offset;
}

/* ---- Look-up ---- */

static int pawi_named(const paw_scene *scene, paw_string string, const char *name) {
    return !strcmp(paw_text(scene, string), name);
}

/* Finds the first record of a name. `offset` says where a record has its name. */
static uint32_t pawi_find(const paw_scene *scene, uint32_t table, size_t offset, const char *name) {
    for (uint32_t i = 0, count = pawi_count(scene, table); i < count; i++) {
        paw_string string;
        memcpy(&string, pawi_record(scene, table, i) + offset, sizeof string);
        if (pawi_named(scene, string, name)) return i;
    }
    return PAW_NONE;
}

#define PAWI_FINDER(record, table) \
    const paw_##record *paw_find_##record(const paw_scene *scene, const char *name) { \
        uint32_t index = pawi_find(scene, table, offsetof(paw_##record, name), name); \
        return paw_##record##_at(scene, index); \
    }
PAWI_FINDER(target, PAW_TABLE_TARGETS)
PAWI_FINDER(mesh, PAW_TABLE_MESHES)
PAWI_FINDER(material, PAW_TABLE_MATERIALS)
PAWI_FINDER(image, PAW_TABLE_IMAGES)
PAWI_FINDER(light, PAW_TABLE_LIGHTS)
PAWI_FINDER(collection, PAW_TABLE_COLLECTIONS)
PAWI_FINDER(clip, PAW_TABLE_CLIPS)

/* Takes names off the end of the path on the way up, since a name may itself hold slashes. */
static int pawi_fits_path(const paw_scene *scene, const paw_node *node, const char *path) {
    size_t whole = strlen(path), left = whole;
    for (; node; node = paw_node_at(scene, node->parent)) {
        const char *name = paw_text(scene, node->name);
        size_t length = 0;
        while (length <= left && name[length]) length++;
        if (length <= left && !memcmp(path + left - length, name, length)) {
            if (length == left) return 1;
            if (path[left - length - 1] == '/') left -= length + 1;
        }
        if (left == whole) break;
    }
    return 0;
}

const paw_node *paw_find_node(const paw_scene *scene, const char *path) {
    const paw_node *best =
        paw_node_at(scene, pawi_find(scene, PAW_TABLE_NODES, offsetof(paw_node, name), path));
    if (best) return best;
    for (uint32_t i = 0; i < scene->node_count; i++) {
        const paw_node *node = paw_node_at(scene, i);
        if ((!best || node->depth < best->depth) && pawi_fits_path(scene, node, path)) best = node;
    }
    return best;
}

const paw_camera *paw_find_camera(const paw_scene *scene, const char *path) {
    const paw_node *node;
    for (uint32_t i = 0; i < scene->camera_count; i++) {
        const paw_camera *camera = paw_camera_at(scene, i);
        if (pawi_named(scene, paw_node_at(scene, camera->node)->name, path)) return camera;
    }
    node = paw_find_node(scene, path);
    return node ? paw_camera_at(scene, node->camera) : NULL;
}

/* ---- Custom properties ---- */

/* Finds the nth property at the span's own depth that has this name, or with NULL any name. */
static const paw_property *pawi_property(const paw_scene *scene, paw_span span, const char *name,
                                         uint32_t n) {
    for (uint32_t i = 0; i < span.count; i++) {
        const paw_property *property = paw_property_at(scene, span.first + i);
        if (property->depth != paw_property_at(scene, span.first)->depth) continue;
        if ((!name || pawi_named(scene, property->name, name)) && !n--) return property;
    }
    return NULL;
}

const paw_property *paw_find_property(const paw_scene *scene, paw_span span, const char *name) {
    return pawi_property(scene, span, name, 0);
}

const paw_property *paw_nth_property(const paw_scene *scene, paw_span span, uint32_t n) {
    return pawi_property(scene, span, NULL, n);
}

paw_span paw_members(const paw_scene *scene, const paw_property *property) {
    paw_span span = {0, 0};
    const paw_property *member;
    if (!property) return span;
    span.first = paw_property_index(scene, property) + 1;
    while ((member = paw_property_at(scene, span.first + span.count)) != NULL &&
           member->depth > property->depth)
        span.count++;
    return span;
}

double paw_property_number(const paw_scene *scene, const paw_property *property, uint32_t n,
                           double fallback) {
    if (!property || n >= property->numbers.count) return fallback;
    return *paw_number_at(scene, property->numbers.first + n);
}

const char *paw_property_text(const paw_scene *scene, const paw_property *property,
                              const char *fallback) {
    int is_text = property && (property->type == PAW_PROPERTY_TYPE_TEXT ||
                               property->type == PAW_PROPERTY_TYPE_REFERENCE);
    return is_text ? paw_text(scene, property->text) : fallback;
}

const paw_node *paw_property_node(const paw_scene *scene, const paw_property *property) {
    return property ? paw_node_at(scene, paw_property_target_of(scene, property)->node) : NULL;
}

/* ---- Vectors ---- */

typedef struct pawi_vector { double x, y, z; } pawi_vector;

static pawi_vector pawi_xyz(double x, double y, double z) {
    pawi_vector result = {x, y, z};
    return result;
}

static pawi_vector pawi_load(const float *v) { return pawi_xyz(v[0], v[1], v[2]); }
static double pawi_dot(pawi_vector a, pawi_vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static double pawi_length(pawi_vector v) { return sqrt(pawi_dot(v, v)); }

static void pawi_store(float *out, pawi_vector v) {
    out[0] = (float)v.x;
    out[1] = (float)v.y;
    out[2] = (float)v.z;
}

static pawi_vector pawi_times(pawi_vector v, double factor) {
    return pawi_xyz(v.x * factor, v.y * factor, v.z * factor);
}

static pawi_vector pawi_plus(pawi_vector a, pawi_vector b, double factor) {
    return pawi_xyz(a.x + b.x * factor, a.y + b.y * factor, a.z + b.z * factor);
}

static pawi_vector pawi_cross(pawi_vector a, pawi_vector b) {
    return pawi_xyz(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

static pawi_vector pawi_unit(pawi_vector v) {
    double length = pawi_length(v);
    return length > 0 ? pawi_times(v, 1 / length) : v;
}

/* ---- Four numbers at once. Only this section depends on the processor. ----

   pawi_lanes holds four floats. pawi_if_less(a, b, x, y) is `a < b ? x : y` in each lane. The two
   zips interleave the lower and the upper halves of their arguments. */

#if defined(_MSC_VER)
#define PAWI_INLINE static __forceinline
#elif defined(__GNUC__) && defined(__OPTIMIZE__)
#define PAWI_INLINE static inline __attribute__((always_inline))
#else
#define PAWI_INLINE static inline
#endif

#if !defined(SOUTHPAW_NO_SIMD) && (defined(__SSE2__) || defined(_M_X64))
#include <emmintrin.h>
typedef __m128 pawi_lanes;
#define pawi_read _mm_loadu_ps
#define pawi_write _mm_storeu_ps
#define pawi_all _mm_set1_ps
#define pawi_add _mm_add_ps
#define pawi_sub _mm_sub_ps
#define pawi_mul _mm_mul_ps
#define pawi_div _mm_div_ps
#define pawi_sqrt _mm_sqrt_ps
#define pawi_zip_low _mm_unpacklo_ps
#define pawi_zip_high _mm_unpackhi_ps
#define pawi_all_of(v, lane) _mm_castsi128_ps(_mm_shuffle_epi32(_mm_castps_si128(v), 0x55 * (lane)))
#define pawi_if_less(a, b, x, y) _mm_xor_ps(y, _mm_and_ps(_mm_cmplt_ps(a, b), _mm_xor_ps(x, y)))

#elif !defined(SOUTHPAW_NO_SIMD) && (defined(__aarch64__) || defined(_M_ARM64))
#include <arm_neon.h>
typedef float32x4_t pawi_lanes;
#define pawi_read vld1q_f32
#define pawi_write vst1q_f32
#define pawi_all vdupq_n_f32
#define pawi_add vaddq_f32
#define pawi_sub vsubq_f32
#define pawi_mul vmulq_f32
#define pawi_div vdivq_f32
#define pawi_sqrt vsqrtq_f32
#define pawi_zip_low vzip1q_f32
#define pawi_zip_high vzip2q_f32
#define pawi_all_of vdupq_laneq_f32
#define pawi_if_less(a, b, x, y) vbslq_f32(vcltq_f32(a, b), x, y)

#elif !defined(SOUTHPAW_NO_SIMD) && defined(__wasm_simd128__)
#include <wasm_simd128.h>
typedef v128_t pawi_lanes;
#define pawi_read wasm_v128_load
#define pawi_write wasm_v128_store
#define pawi_all wasm_f32x4_splat
#define pawi_add wasm_f32x4_add
#define pawi_sub wasm_f32x4_sub
#define pawi_mul wasm_f32x4_mul
#define pawi_div wasm_f32x4_div
#define pawi_sqrt wasm_f32x4_sqrt
#define pawi_zip_low(a, b) wasm_i32x4_shuffle(a, b, 0, 4, 1, 5)
#define pawi_zip_high(a, b) wasm_i32x4_shuffle(a, b, 2, 6, 3, 7)
#define pawi_all_of(v, lane) wasm_i32x4_shuffle(v, v, lane, lane, lane, lane)
#define pawi_if_less(a, b, x, y) wasm_v128_bitselect(x, y, wasm_f32x4_lt(a, b))

#else
typedef struct pawi_lanes { float lane[4]; } pawi_lanes;
#define PAWI_LANES(signature, value) \
    static inline pawi_lanes signature { \
        pawi_lanes result; \
        for (int i = 0; i < 4; i++) result.lane[i] = value; \
        return result; \
    }
PAWI_LANES(pawi_read(const float *from), from[i])
PAWI_LANES(pawi_all(float value), value)
PAWI_LANES(pawi_add(pawi_lanes a, pawi_lanes b), a.lane[i] + b.lane[i])
PAWI_LANES(pawi_sub(pawi_lanes a, pawi_lanes b), a.lane[i] - b.lane[i])
PAWI_LANES(pawi_mul(pawi_lanes a, pawi_lanes b), a.lane[i] * b.lane[i])
PAWI_LANES(pawi_div(pawi_lanes a, pawi_lanes b), a.lane[i] / b.lane[i])
PAWI_LANES(pawi_sqrt(pawi_lanes a), sqrtf(a.lane[i]))
PAWI_LANES(pawi_zip_low(pawi_lanes a, pawi_lanes b), (i % 2 ? b.lane : a.lane)[i / 2])
PAWI_LANES(pawi_zip_high(pawi_lanes a, pawi_lanes b), (i % 2 ? b.lane : a.lane)[2 + i / 2])
PAWI_LANES(pawi_all_of(pawi_lanes v, int lane), v.lane[lane])
PAWI_LANES(pawi_if_less(pawi_lanes a, pawi_lanes b, pawi_lanes x, pawi_lanes y),
           a.lane[i] < b.lane[i] ? x.lane[i] : y.lane[i])
static inline void pawi_write(float *to, pawi_lanes v) { memcpy(to, &v, sizeof v); }
#undef PAWI_LANES
#endif

/* ---- Four vectors or quaternions at once, one in each lane ----

   The same type holds the four rows of one matrix. Nothing here loops, since compilers do not
   unroll loops at their usual settings. */

typedef struct pawi_xyzw { pawi_lanes x, y, z, w; } pawi_xyzw;

PAWI_INLINE pawi_xyzw pawi_four(pawi_lanes x, pawi_lanes y, pawi_lanes z, pawi_lanes w) {
    pawi_xyzw result = {x, y, z, w};
    return result;
}

PAWI_INLINE pawi_xyzw pawi_three(pawi_lanes x, pawi_lanes y, pawi_lanes z) {
    return pawi_four(x, y, z, pawi_all(0));
}

PAWI_INLINE pawi_xyzw pawi_get3(const pawi_lanes v[3]) { return pawi_three(v[0], v[1], v[2]); }
PAWI_INLINE pawi_xyzw pawi_get4(const pawi_lanes v[4]) { return pawi_four(v[0], v[1], v[2], v[3]); }

PAWI_INLINE void pawi_put3(pawi_lanes out[3], pawi_xyzw v) {
    out[0] = v.x;
    out[1] = v.y;
    out[2] = v.z;
}

PAWI_INLINE void pawi_put4(pawi_lanes out[4], pawi_xyzw v) {
    pawi_put3(out, v);
    out[3] = v.w;
}

/* Gives every lane the value of one. It is one instruction if `lane` is a constant. */
PAWI_INLINE pawi_lanes pawi_spread(pawi_lanes v, int lane) {
    if (lane == 0) return pawi_all_of(v, 0);
    if (lane == 1) return pawi_all_of(v, 1);
    if (lane == 2) return pawi_all_of(v, 2);
    return pawi_all_of(v, 3);
}

/* Returns a * b + c. */
PAWI_INLINE pawi_lanes pawi_mul_add(pawi_lanes a, pawi_lanes b, pawi_lanes c) {
    return pawi_add(pawi_mul(a, b), c);
}

PAWI_INLINE pawi_lanes pawi_lerp(pawi_lanes a, pawi_lanes b, pawi_lanes share) {
    return pawi_mul_add(pawi_sub(b, a), share, a);
}

PAWI_INLINE pawi_xyzw pawi_transposed(pawi_xyzw m) {
    pawi_lanes low_xz = pawi_zip_low(m.x, m.z), high_xz = pawi_zip_high(m.x, m.z);
    pawi_lanes low_yw = pawi_zip_low(m.y, m.w), high_yw = pawi_zip_high(m.y, m.w);
    return pawi_four(pawi_zip_low(low_xz, low_yw), pawi_zip_high(low_xz, low_yw),
                     pawi_zip_low(high_xz, high_yw), pawi_zip_high(high_xz, high_yw));
}

PAWI_INLINE pawi_xyzw pawi_scaled(pawi_xyzw v, pawi_lanes factor) {
    return pawi_four(pawi_mul(v.x, factor), pawi_mul(v.y, factor), pawi_mul(v.z, factor),
                     pawi_mul(v.w, factor));
}

/* Returns a + b * factor. */
PAWI_INLINE pawi_xyzw pawi_sum(pawi_xyzw a, pawi_xyzw b, pawi_lanes factor) {
    return pawi_four(pawi_mul_add(b.x, factor, a.x), pawi_mul_add(b.y, factor, a.y),
                     pawi_mul_add(b.z, factor, a.z), pawi_mul_add(b.w, factor, a.w));
}

PAWI_INLINE pawi_xyzw pawi_mixed(pawi_xyzw a, pawi_xyzw b, pawi_lanes share) {
    return pawi_four(pawi_lerp(a.x, b.x, share), pawi_lerp(a.y, b.y, share),
                     pawi_lerp(a.z, b.z, share), pawi_lerp(a.w, b.w, share));
}

/* Returns `a < b ? yes : no` in each lane. */
PAWI_INLINE pawi_xyzw pawi_chosen(pawi_lanes a, pawi_lanes b, pawi_xyzw yes, pawi_xyzw no) {
    return pawi_four(pawi_if_less(a, b, yes.x, no.x), pawi_if_less(a, b, yes.y, no.y),
                     pawi_if_less(a, b, yes.z, no.z), pawi_if_less(a, b, yes.w, no.w));
}

PAWI_INLINE pawi_lanes pawi_dots(pawi_xyzw a, pawi_xyzw b) {
    return pawi_add(pawi_mul_add(a.x, b.x, pawi_mul(a.y, b.y)),
                    pawi_mul_add(a.z, b.z, pawi_mul(a.w, b.w)));
}

/* This dot product leaves out w. */
PAWI_INLINE pawi_lanes pawi_dots3(pawi_xyzw a, pawi_xyzw b) {
    return pawi_mul_add(a.z, b.z, pawi_mul_add(a.x, b.x, pawi_mul(a.y, b.y)));
}

PAWI_INLINE pawi_xyzw pawi_crosses(pawi_xyzw a, pawi_xyzw b) {
    return pawi_three(pawi_sub(pawi_mul(a.y, b.z), pawi_mul(a.z, b.y)),
                      pawi_sub(pawi_mul(a.z, b.x), pawi_mul(a.x, b.z)),
                      pawi_sub(pawi_mul(a.x, b.y), pawi_mul(a.y, b.x)));
}

/* The result is never 0, so it is safe to divide by. */
PAWI_INLINE pawi_lanes pawi_squared_lengths(pawi_xyzw v) {
    return pawi_add(pawi_dots(v, v), pawi_all(1e-36f));
}

static pawi_xyzw pawi_normalized(pawi_xyzw v) {
    return pawi_scaled(v, pawi_div(pawi_all(1), pawi_sqrt(pawi_squared_lengths(v))));
}

/* Sets to 0 the numbers under 1e-12 that rounding leaves in a file. Their products are subnormal,
   and a processor takes many times longer over those. */
static void pawi_remove_noise(void *lanes, size_t size) {
    pawi_lanes *v = (pawi_lanes *)lanes;
    for (size_t i = 0; i < size / sizeof *v; i++)
        v[i] = pawi_if_less(pawi_mul(v[i], v[i]), pawi_all(1e-24f), pawi_all(0), v[i]);
}

/* Returns `value`, negated in the lanes where `sign` is negative. */
PAWI_INLINE pawi_lanes pawi_signed(pawi_lanes value, pawi_lanes sign) {
    return pawi_if_less(sign, pawi_all(0), pawi_sub(pawi_all(0), value), value);
}

/* Blends quaternions of any length by the shorter way. The result is about as long as `b`. */
PAWI_INLINE pawi_xyzw pawi_mixed_rotations(pawi_xyzw a, pawi_xyzw b, pawi_lanes share) {
    pawi_lanes ratio = pawi_sqrt(pawi_div(pawi_squared_lengths(b), pawi_squared_lengths(a)));
    pawi_lanes kept = pawi_mul(ratio, pawi_sub(pawi_all(1), share));
    return pawi_sum(pawi_scaled(b, pawi_signed(share, pawi_dots(a, b))), a, kept);
}

/* Returns the quaternions that turn by `first` and then by `second`. */
static pawi_xyzw pawi_turned(pawi_xyzw first, pawi_xyzw second) {
    pawi_xyzw result = pawi_sum(pawi_sum(pawi_crosses(second, first), first, second.w), second,
                                first.w);
    result.w = pawi_sub(result.w, pawi_dots(first, second));
    return result;
}

PAWI_INLINE pawi_xyzw pawi_matrix_rows(const float m[16]) {
    return pawi_four(pawi_read(m), pawi_read(m + 4), pawi_read(m + 8), pawi_read(m + 12));
}

/* Returns x, y and z times the first three rows of a matrix. */
PAWI_INLINE pawi_lanes pawi_combined(pawi_lanes x, pawi_lanes y, pawi_lanes z, pawi_xyzw rows) {
    return pawi_mul_add(z, rows.z, pawi_mul_add(x, rows.x, pawi_mul(y, rows.y)));
}

/* ---- Meshes, images and materials ---- */

static const paw_stream *pawi_stream(const paw_scene *scene, const paw_mesh *mesh,
                                     uint32_t semantic, const char *name, uint32_t n) {
    for (uint32_t i = 0; i < mesh->streams.count; i++) {
        const paw_stream *stream = paw_stream_at(scene, mesh->streams.first + i);
        if (stream->semantic != semantic) continue;
        if ((!name || !*name || pawi_named(scene, stream->name, name)) && !n--) return stream;
    }
    return NULL;
}

const paw_stream *paw_find_stream(const paw_scene *scene, const paw_mesh *mesh, uint32_t semantic,
                                  const char *name) {
    return pawi_stream(scene, mesh, semantic, name, 0);
}

const paw_stream *paw_nth_stream(const paw_scene *scene, const paw_mesh *mesh, uint32_t semantic,
                                 uint32_t n) {
    return pawi_stream(scene, mesh, semantic, NULL, n);
}

void paw_decode(float value[4], const paw_scene *scene, const paw_stream *stream, uint32_t vertex) {
    uint32_t bytes;
    const void *element;
    memset(value, 0, 4 * sizeof *value);
    if (!stream || (uint64_t)vertex * stream->stride >= stream->data.size) return;
    bytes = pawi_format_bytes[stream->format];
    element = pawi_element(scene, stream, vertex);
    for (uint32_t i = 0; i < pawi_format_components[stream->format]; i++) {
        if (bytes == 4) value[i] = ((const float *)element)[i];
        else value[i] = (float)pawi_unsigned(element, bytes, i);
        if (stream->semantic == PAW_SEMANTIC_JOINTS) continue;
        if (bytes < 4) value[i] /= bytes == 1 ? 255.0f : 65535.0f;
        value[i] = value[i] * stream->scale[i] + stream->offset[i];
    }
    if (stream->mapping == PAW_MAPPING_OCTAHEDRAL) {
        double x = value[0], y = value[1], z = 1 - fabs(x) - fabs(y), fold = z < 0 ? -z : 0;
        pawi_store(value, pawi_unit(pawi_xyz(x - copysign(fold, x), y - copysign(fold, y), z)));
    }
    for (uint32_t i = pawi_components[stream->semantic]; i < 4; i++) value[i] = 0;
}

uint32_t paw_vertex_index(const paw_scene *scene, const paw_mesh *mesh, uint32_t n) {
    if (n >= mesh->index_count) return PAW_NONE;
    return pawi_unsigned(paw_data(scene, mesh->indices), mesh->index_size, n);
}

uint32_t paw_find_morph(const paw_scene *scene, const paw_mesh *mesh, const char *name) {
    for (uint32_t i = 0; mesh && i < mesh->morphs.count; i++)
        if (pawi_named(scene, paw_morph_at(scene, mesh->morphs.first + i)->name, name)) return i;
    return PAW_NONE;
}

void paw_apply_morphs(float *positions, float *normals, const paw_scene *scene,
                      const paw_mesh *mesh, const float *weights) {
    for (uint32_t m = 0; weights && m < mesh->morphs.count; m++) {
        const paw_morph *morph = paw_morph_at(scene, mesh->morphs.first + m);
        const uint32_t *vertices = (const uint32_t *)paw_data(scene, morph->vertices);
        const float *moves = (const float *)paw_data(scene, morph->positions);
        const float *turns = (const float *)paw_data(scene, morph->normals);
        for (size_t i = 0; weights[m] != 0 && i < morph->count; i++)
            for (size_t axis = 0; axis < 3 && vertices[i] < mesh->vertex_count; axis++) {
                size_t to = 3 * (size_t)vertices[i] + axis;
                if (positions) positions[to] += weights[m] * moves[3 * i + axis];
                if (normals) normals[to] += weights[m] * turns[3 * i + axis];
            }
    }
}

const void *paw_level_data(const paw_scene *scene, const paw_image *image, const paw_level *level,
                           const void *file) {
    if (!*paw_text(scene, image->path)) file = paw_data(scene, image->data);
    return file ? (const unsigned char *)file + level->offset : NULL;
}

paw_input paw_material_input(const paw_scene *scene, const paw_material *material, uint32_t kind) {
    paw_span later = paw_surface_of(scene, material)->inputs;
    paw_input input = {kind, {0, 0, 0}, PAW_NONE};
    const pawi_input_place *place;
    if (kind >= PAW_INPUT_KIND_COUNT) return input;
    place = &pawi_input_places[kind];
    memcpy(input.factor, place->initial, sizeof input.factor);
    for (uint32_t i = later.count; i > 0; i--)
        if (paw_input_at(scene, later.first + i - 1)->kind == kind)
            input = *paw_input_at(scene, later.first + i - 1);
    for (size_t i = 0; place->factor && i < 3; i++)
        memcpy(&input.factor[i], (const char *)material + place->factor + i % place->width * 4, 4);
    if (place->map) memcpy(&input.map, (const char *)material + place->map, sizeof input.map);
    return input;
}

const paw_texture *paw_find_extra_texture(const paw_scene *scene, const paw_material *material,
                                          const char *label) {
    paw_span extras = paw_surface_of(scene, material)->extra_textures;
    for (uint32_t i = 0; i < extras.count; i++) {
        const paw_extra_texture *extra = paw_extra_texture_at(scene, extras.first + i);
        if (pawi_named(scene, extra->name, label)) return paw_texture_at(scene, extra->map);
    }
    return NULL;
}

const paw_attribute *paw_find_attribute(const paw_scene *scene, paw_span attributes,
                                        const char *name) {
    for (uint32_t i = 0; i < attributes.count; i++) {
        const paw_attribute *attribute = paw_attribute_at(scene, attributes.first + i);
        if (attribute->type < PAW_ATTRIBUTE_TYPE_COUNT && pawi_named(scene, attribute->name, name))
            return attribute;
    }
    return NULL;
}

float paw_reflectance(const paw_material *material) {
    double ior = fmax(material->ior, 0), ratio = (ior - 1) / (ior + 1);
    return (float)fmin(material->specular * ratio * ratio, 1);
}

/* ---- Matrices ---- */

/* The volume that a camera sees. A perspective one is measured at distance 1. */
typedef struct pawi_frustum {
    int orthographic;
    double width, height, x, y, z_near, z_far;
} pawi_frustum;

static paw_result pawi_project(float out[16], const paw_target *target, pawi_frustum f,
                               unsigned options) {
    int reversed = (options & PAW_REVERSED_Z) != 0, w_row = f.orthographic ? 12 : 8;
    double at_near, at_far, x_scale, y_scale, z_scale, z_offset;
    if (options & PAW_INFINITE_FAR) f.z_far = HUGE_VAL;
    memcpy(out, pawi_identity, sizeof pawi_identity);
    PAWI_REQUIRE(target && f.z_near < f.z_far, PAW_BAD_ARGUMENT);
    PAWI_REQUIRE(f.width > 0 && f.height > 0 && f.width + f.height < HUGE_VAL, PAW_BAD_ARGUMENT);
    PAWI_REQUIRE(f.orthographic ? f.z_far - f.z_near < HUGE_VAL : f.z_near > 0, PAW_BAD_ARGUMENT);
    at_near = target->depth_range[reversed];
    at_far = target->depth_range[!reversed];
    x_scale = 2 / f.width;
    y_scale = (target->flags & PAW_TARGET_FLIP_Y ? -2 : 2) / f.height;
    if (f.orthographic) {
        z_scale = (at_far - at_near) / (f.z_far - f.z_near);
        z_offset = at_near - f.z_near * z_scale;
    } else {
        z_offset = (at_near - at_far) * f.z_near / (1 - f.z_near / f.z_far);
        z_scale = at_far - z_offset / f.z_far;
    }
    out[0] = (float)x_scale;
    out[5] = (float)y_scale;
    out[10] = (float)z_scale;
    out[14] = (float)z_offset;
    out[15] = 0;
    out[w_row] = (float)(0 - f.x * x_scale);
    out[w_row + 1] = (float)(0 - f.y * y_scale);
    out[w_row + 3] = 1;
    return PAW_OK;
}

paw_result paw_perspective(float out[16], const paw_target *target, float fov_y, float aspect,
                           float z_near, float z_far, unsigned options) {
    double height = fov_y > 0 && fov_y < 3.14159265f ? 2 * tan(fov_y / 2.0) : 0;
    pawi_frustum frustum = {0, height * aspect, height, 0, 0, z_near, z_far};
    return pawi_project(out, target, frustum, options);
}

paw_result paw_orthographic(float out[16], const paw_target *target, float width, float height,
                            float z_near, float z_far, unsigned options) {
    pawi_frustum frustum = {1, width, height, 0, 0, z_near, z_far};
    return pawi_project(out, target, frustum, options);
}

static pawi_frustum pawi_camera_frustum(const paw_camera *camera, float aspect) {
    int orthographic = camera->kind == PAW_CAMERA_KIND_ORTHOGRAPHIC;
    double ratio = aspect != 0 ? aspect : camera->aspect;
    double extent = orthographic ? camera->lens : (double)camera->sensor / camera->lens;
    int horizontal = camera->fit == PAW_FIT_AUTO ? ratio >= 1 : camera->fit == PAW_FIT_HORIZONTAL;
    pawi_frustum frustum = {
        orthographic, horizontal ? extent : extent * ratio, horizontal ? extent / ratio : extent,
        camera->shift[0] * extent, camera->shift[1] * extent,
        camera->clip_range[0], camera->clip_range[1]};
    return frustum;
}

paw_result paw_camera_projection(float out[16], const paw_camera *camera, const paw_target *target,
                                 float aspect, unsigned options) {
    const pawi_frustum none = {0, 0, 0, 0, 0, 0, 0};
    return pawi_project(out, target, camera ? pawi_camera_frustum(camera, aspect) : none, options);
}

static double pawi_determinant(const float m[16]) {
    return pawi_dot(pawi_load(m), pawi_cross(pawi_load(m + 4), pawi_load(m + 8)));
}

static void pawi_transpose(float out[16], const float matrix[16]) {
    float result[16];
    for (int i = 0; i < 16; i++) result[i] = matrix[i % 4 * 4 + i / 4];
    memcpy(out, result, sizeof result);
}

void paw_invert(float out[16], const float matrix[16]) {
    pawi_vector translation = pawi_load(matrix + 12);
    paw_normal_matrix(out, matrix);
    for (int i = 0; i < 12; i += 4)
        out[i + 3] = (float)(0 - pawi_dot(translation, pawi_load(out + i)));
    pawi_transpose(out, out);
}

paw_result paw_look_at(float out[16], const float eye[3], const float point[3], const float up[3]) {
    pawi_vector forward = pawi_unit(pawi_plus(pawi_load(point), pawi_load(eye), -1));
    pawi_vector right = pawi_unit(pawi_cross(pawi_load(up), forward)), place = pawi_load(eye);
    memcpy(out, pawi_identity, sizeof pawi_identity);
    PAWI_REQUIRE(pawi_length(right) > 0, PAW_BAD_ARGUMENT);
    pawi_store(out, right);
    pawi_store(out + 4, pawi_cross(forward, right));
    pawi_store(out + 8, forward);
    pawi_store(out + 12, place);
    paw_invert(out, out);
    return PAW_OK;
}

void paw_view_matrix(float out[16], const float world[16]) {
    memmove(out, world, sizeof pawi_identity);
    for (int i = 0; i < 12; i += 4) pawi_store(out + i, pawi_unit(pawi_load(out + i)));
    paw_invert(out, out);
}

void paw_multiply(float out[16], const float a[16], const float b[16]) {
    pawi_xyzw rows = pawi_matrix_rows(b);
    for (int i = 0; i < 16; i += 4) {
        pawi_lanes x = pawi_all(a[i]), y = pawi_all(a[i + 1]), z = pawi_all(a[i + 2]);
        pawi_lanes sum = pawi_combined(x, y, z, rows);
        pawi_write(out + i, pawi_mul_add(pawi_all(a[i + 3]), rows.w, sum));
    }
}

void paw_transform_point(float out[4], const float point[3], const float matrix[16]) {
    float x = point[0], y = point[1], z = point[2];
    for (int i = 0; i < 4; i++)
        out[i] = x * matrix[i] + y * matrix[4 + i] + z * matrix[8 + i] + matrix[12 + i];
}

void paw_normal_matrix(float out[16], const float world[16]) {
    pawi_vector x = pawi_load(world), y = pawi_load(world + 4), z = pawi_load(world + 8);
    double determinant = pawi_determinant(world), factor = determinant != 0 ? 1 / determinant : 1;
    memcpy(out, pawi_identity, sizeof pawi_identity);
    pawi_store(out, pawi_times(pawi_cross(y, z), factor));
    pawi_store(out + 4, pawi_times(pawi_cross(z, x), factor));
    pawi_store(out + 8, pawi_times(pawi_cross(x, y), factor));
}

int paw_is_mirrored(const float matrix[16]) {
    return pawi_determinant(matrix) < 0;
}

int paw_needs_transpose(uint32_t packing, paw_order order) {
    return (packing == PAW_PACKING_COLUMN_MAJOR) == (order == PAW_V_TIMES_M);
}

void paw_upload_matrix(float out[16], const float matrix[16], const paw_target *target,
                       paw_order order) {
    if (((target->flags & PAW_TARGET_TRANSPOSE) != 0) == (order == PAW_V_TIMES_M))
        pawi_transpose(out, matrix);
    else
        memmove(out, matrix, sizeof pawi_identity);
}

/* ---- Groups: the poses of four nodes, one in each lane ---- */

/* A group has the fields of paw_node_pose, in their order; `details` are those from `visible` on.
   A rotation need not have unit length, which saves two square roots when clips are blended. */
typedef struct pawi_group {
    pawi_lanes translation[3], rotation[4], scale[3], shear[3], details[6];
} pawi_group;

/* All but the rotation is blended alike, in five triples of lanes. A triple is named by its place
   in an array of groups, counted in lanes. Most stay at rest, so lists name those that do not. */
enum { PAWI_TRANSLATION = 0, PAWI_SCALE = 7, PAWI_SHEAR = 10, PAWI_DETAILS = 13,
       PAWI_NODE_FLOATS = 19, PAWI_TRIPLES = 5 };

static const uint32_t pawi_all_triples[PAWI_TRIPLES] = {PAWI_TRANSLATION, PAWI_SCALE, PAWI_SHEAR,
                                                        PAWI_DETAILS, PAWI_DETAILS + 3};

/* Gives the byte offset, in an array of groups, of the float at `offset` in a paw_node_pose. */
static size_t pawi_lane_offset(uint32_t slot, size_t offset) {
    return slot / 4 * sizeof(pawi_group) + 4 * offset + slot % 4 * sizeof(float);
}

static void pawi_get_node(paw_node_pose *out, const pawi_group *groups, uint32_t slot) {
    const char *from = (const char *)groups;
    for (size_t at = 0; at < sizeof *out; at += sizeof(float))
        memcpy((char *)out + at, from + pawi_lane_offset(slot, at), sizeof(float));
}

static void pawi_set_node(pawi_group *groups, uint32_t slot, const paw_node_pose *state) {
    const char *from = (const char *)state;
    for (size_t at = 0; at < sizeof *state; at += sizeof(float))
        memcpy((char *)groups + pawi_lane_offset(slot, at), from + at, sizeof(float));
}

static uint32_t pawi_least(uint32_t a, uint32_t b) { return a < b ? a : b; }

/* Fills a group from the first four of `count` nodes. If there are fewer, the last is repeated. */
static void pawi_gather(pawi_group *group, const paw_node_pose *nodes, uint32_t count) {
    const float *from[4];
    for (uint32_t i = 0; i < 4; i++)
        from[i] = (const float *)(const void *)&nodes[pawi_least(i, count - 1)];
    for (uint32_t next = 0; next < PAWI_NODE_FLOATS; next += 4) {
        uint32_t at = pawi_least(next, PAWI_NODE_FLOATS - 4);
        pawi_put4((pawi_lanes *)(void *)group + at,
                  pawi_transposed(pawi_four(pawi_read(from[0] + at), pawi_read(from[1] + at),
                                            pawi_read(from[2] + at), pawi_read(from[3] + at))));
    }
}

/* Finds quaternions, 2 to 4 long, for the rotations that have these rows. Each candidate is the
   unit quaternion times four times one of its parts, and that of a large part is the most exact. */
PAWI_INLINE pawi_xyzw pawi_quaternions(pawi_xyzw x, pawi_xyzw y, pawi_xyzw z) {
    pawi_lanes more = pawi_add(pawi_all(1), z.z), less = pawi_sub(pawi_all(1), z.z);
    pawi_lanes sum = pawi_add(x.x, y.y), difference = pawi_sub(x.x, y.y), zero = pawi_all(0);
    pawi_lanes xy = pawi_add(x.y, y.x), xz = pawi_add(x.z, z.x), yz = pawi_add(y.z, z.y);
    pawi_lanes xw = pawi_sub(y.z, z.y), yw = pawi_sub(z.x, x.z), zw = pawi_sub(x.y, y.x);
    pawi_xyzw by_x = pawi_four(pawi_add(less, difference), xy, xz, xw);
    pawi_xyzw by_y = pawi_four(xy, pawi_sub(less, difference), yz, yw);
    pawi_xyzw by_z = pawi_four(xz, yz, pawi_sub(more, sum), zw);
    pawi_xyzw by_w = pawi_four(xw, yw, zw, pawi_add(more, sum));
    return pawi_chosen(z.z, zero, pawi_chosen(difference, zero, by_y, by_x),
                       pawi_chosen(sum, zero, by_z, by_w));
}

/* Scales vectors that are not zero to length 1, and turns them round where `sign` is negative. */
PAWI_INLINE pawi_xyzw pawi_axes(pawi_xyzw v, pawi_lanes sign) {
    return pawi_scaled(v, pawi_div(pawi_signed(pawi_all(1), sign), pawi_sqrt(pawi_dots3(v, v))));
}

/* Splits the three rows of four matrices into the rotation, scale and shear that give them back
   (Gram-Schmidt). The scale takes the signs of `signs` where it can, so that poses blend. */
PAWI_INLINE void pawi_split(pawi_group *out, pawi_xyzw a, pawi_xyzw b, pawi_xyzw c,
                            const pawi_lanes signs[2]) {
    pawi_lanes zero = pawi_all(0), one = pawi_all(1), tiny = pawi_all(1e-30f), along_y;
    pawi_xyzw x = a, y, z;
    x.x = pawi_if_less(tiny, pawi_dots3(a, a), a.x, one);
    x = pawi_axes(x, signs[0]);
    /* If the second row is zero or lies along the first, the Y or else the X axis stands in. */
    z = pawi_crosses(x, b);
    along_y = pawi_if_less(pawi_mul(x.y, x.y), pawi_all(0.81f), one, zero);
    z = pawi_chosen(pawi_mul_add(pawi_dots3(b, b), pawi_all(1e-12f), tiny), pawi_dots3(z, z), z,
                    pawi_crosses(x, pawi_three(pawi_sub(one, along_y), along_y, zero)));
    y = pawi_axes(pawi_crosses(z, x), signs[1]);
    z = pawi_crosses(x, y);
    pawi_put3(out->scale, pawi_three(pawi_dots3(a, x), pawi_dots3(b, y), pawi_dots3(c, z)));
    pawi_put3(out->shear, pawi_three(pawi_dots3(b, x), pawi_dots3(c, x), pawi_dots3(c, y)));
    pawi_put4(out->rotation, pawi_quaternions(x, y, z));
}

/* Blends the rotations and the listed triples. Each group has its own shares, or if `step` is 0
   they all have the first. */
static void pawi_blend_groups(pawi_group *pose, const pawi_group *other, uint32_t count,
                              const uint32_t *triples, uint32_t triple_count,
                              const pawi_lanes *shares, size_t step) {
    for (size_t g = 0; g < count; g++) {
        pawi_xyzw from = pawi_get4(pose[g].rotation), to = pawi_get4(other[g].rotation);
        pawi_put4(pose[g].rotation, pawi_mixed_rotations(from, to, shares[g * step]));
    }
    for (size_t i = 0; i < triple_count; i++) {
        pawi_lanes *from = (pawi_lanes *)(void *)pose + triples[i];
        const pawi_lanes *to = (const pawi_lanes *)(const void *)other + triples[i];
        pawi_lanes share = shares[step ? triples[i] / PAWI_NODE_FLOATS : 0];
        pawi_put3(from, pawi_mixed(pawi_get3(from), pawi_get3(to), share));
    }
}

static void pawi_normalize_group(pawi_group *group) {
    pawi_put4(group->rotation, pawi_normalized(pawi_get4(group->rotation)));
}

/* Adds to a pose a share of how `other` differs from `reference`. */
static void pawi_add_group(pawi_group *pose, const pawi_group *other, const pawi_group *reference,
                           pawi_lanes share) {
    pawi_lanes zero = pawi_all(0), one = pawi_all(1);
    pawi_xyzw undo = pawi_get4(reference->rotation), turn;
    undo.w = pawi_sub(zero, undo.w);
    turn = pawi_turned(pawi_get4(other->rotation), undo);
    turn = pawi_mixed_rotations(pawi_four(zero, zero, zero, one), turn, share);
    pawi_put4(pose->rotation, pawi_normalized(pawi_turned(turn, pawi_get4(pose->rotation))));
    for (int i = 0; i < 3; i++) {
        pawi_lanes from = reference->scale[i], ratio = pawi_div(other->scale[i], from);
        pawi_lanes move = pawi_sub(other->translation[i], reference->translation[i]);
        pawi_lanes slant = pawi_sub(other->shear[i], reference->shear[i]);
        ratio = pawi_if_less(zero, pawi_mul(from, from), ratio, one);
        pose->scale[i] = pawi_mul(pose->scale[i], pawi_lerp(one, ratio, share));
        pose->translation[i] = pawi_mul_add(move, share, pose->translation[i]);
        pose->shear[i] = pawi_mul_add(slant, share, pose->shear[i]);
    }
    for (int i = 0; i < 6; i++) {
        pawi_lanes change = pawi_sub(other->details[i], reference->details[i]);
        pose->details[i] = pawi_mul_add(change, share, pose->details[i]);
    }
}

/* Gives what stands for 2 in the matrix of a quaternion that may not have unit length. */
PAWI_INLINE pawi_lanes pawi_doubling(const pawi_group *group) {
    return pawi_div(pawi_all(2), pawi_squared_lengths(pawi_get4(group->rotation)));
}

/* Gives the first three rows of the group's local matrices, as three elements each. */
PAWI_INLINE void pawi_compose(pawi_lanes out[9], const pawi_group *group, pawi_lanes two,
                              int sheared) {
    pawi_xyzw q = pawi_get4(group->rotation), a, b, c;
    pawi_lanes x2 = pawi_mul(q.x, two), y2 = pawi_mul(q.y, two), z2 = pawi_mul(q.z, two);
    pawi_lanes xx = pawi_mul(q.x, x2), yy = pawi_mul(q.y, y2), zz = pawi_mul(q.z, z2);
    pawi_lanes xy = pawi_mul(q.x, y2), xz = pawi_mul(q.x, z2), yz = pawi_mul(q.y, z2);
    pawi_lanes xw = pawi_mul(q.w, x2), yw = pawi_mul(q.w, y2), zw = pawi_mul(q.w, z2);
    pawi_lanes not_xx = pawi_sub(pawi_all(1), xx), not_yy = pawi_sub(pawi_all(1), yy);
    a = pawi_three(pawi_sub(not_yy, zz), pawi_add(xy, zw), pawi_sub(xz, yw));
    b = pawi_three(pawi_sub(xy, zw), pawi_sub(not_xx, zz), pawi_add(yz, xw));
    c = pawi_three(pawi_add(xz, yw), pawi_sub(yz, xw), pawi_sub(not_xx, yy));
    pawi_put3(out, pawi_scaled(a, group->scale[0]));
    pawi_put3(out + 3, pawi_scaled(b, group->scale[1]));
    pawi_put3(out + 6, pawi_scaled(c, group->scale[2]));
    if (!sheared) return;
    pawi_put3(out + 3, pawi_sum(pawi_get3(out + 3), a, group->shear[0]));
    c = pawi_sum(pawi_get3(out + 6), a, group->shear[1]);
    pawi_put3(out + 6, pawi_sum(c, b, group->shear[2]));
}

PAWI_INLINE pawi_lanes pawi_lane_times(const pawi_lanes row[3], int lane, pawi_xyzw rows) {
    return pawi_combined(pawi_spread(row[0], lane), pawi_spread(row[1], lane),
                         pawi_spread(row[2], lane), rows);
}

/* Gives the world matrix of the node in one lane. `local` comes from pawi_compose. */
PAWI_INLINE void pawi_place(float out[16], const pawi_lanes local[9], const pawi_group *group,
                            int lane, const float parent[16]) {
    pawi_xyzw rows = pawi_matrix_rows(parent);
    pawi_write(out, pawi_lane_times(local, lane, rows));
    pawi_write(out + 4, pawi_lane_times(local + 3, lane, rows));
    pawi_write(out + 8, pawi_lane_times(local + 6, lane, rows));
    pawi_write(out + 12, pawi_add(pawi_lane_times(group->translation, lane, rows), rows.w));
}

/* ---- Tracks ---- */

/* The keys of any kind of track. */
typedef struct pawi_keys {
    const float *times, *values;
    const uint16_t *codes; /* NULL if the values are plain floats. */
    uint32_t count, width, interpolation;
} pawi_keys;

/* Up to four of a track's numbers between two keys, as a cubic in the seconds since `start`. */
typedef struct pawi_segment { pawi_lanes start, constant, linear, square, cube; } pawi_segment;

static pawi_keys pawi_keys_of(const paw_scene *scene, uint32_t width, uint32_t interpolation,
                              paw_span times, paw_span values, paw_span codes) {
    pawi_keys keys = {paw_time_at(scene, times.first), paw_value_at(scene, values.first),
                      codes.count ? paw_code_at(scene, codes.first) : NULL, times.count, width,
                      interpolation};
    return keys;
}

#define PAWI_KEYS(scene, track, width) \
    pawi_keys_of(scene, width, (track)->interpolation, (track)->times, (track)->values, \
                 (track)->codes)

static pawi_keys pawi_track_keys(const paw_scene *scene, const paw_track *track) {
    return PAWI_KEYS(scene, track, pawi_widths[track->motion]);
}

/* Counts how many of the rising `times` are at most `now`. It has no branch to mispredict. */
static uint32_t pawi_passed(const float *times, uint32_t count, float now) {
    uint32_t low = 0;
    if (!count) return 0;
    while (count > 1) {
        uint32_t half = count / 2;
        low += times[low + half] <= now ? half : 0;
        count -= half;
    }
    return low + (times[low] <= now);
}

/* Decodes up to four numbers of one row, from `column` on. */
static pawi_lanes pawi_row(const pawi_keys *keys, size_t row, uint32_t column) {
    float numbers[4] = {0, 0, 0, 0};
    size_t first = row * keys->width + column;
    const float *offsets = keys->values + column;
    pawi_lanes result;
    for (uint32_t i = 0, count = pawi_least(4, keys->width - column); i < count; i++)
        numbers[i] = keys->codes ? offsets[i] + offsets[keys->width + i] * keys->codes[first + i]
                                 : keys->values[first + i];
    result = pawi_read(numbers);
    pawi_remove_noise(&result, sizeof result);
    return result;
}

static pawi_segment pawi_held(pawi_lanes value) {
    pawi_segment segment = {pawi_all(0), value, pawi_all(0), pawi_all(0), pawi_all(0)};
    return segment;
}

/* Gives the segment that applies once `passed` keys lie behind. */
static pawi_segment pawi_segment_of(const pawi_keys *keys, uint32_t passed, uint32_t column) {
    int cubic = keys->interpolation == PAW_INTERPOLATION_CUBIC;
    size_t key = passed ? passed - 1 : 0, row = cubic ? 3 * key : key;
    float length = passed && passed < keys->count ? keys->times[passed] - keys->times[key] : 0;
    pawi_segment segment = pawi_held(pawi_row(keys, row, column));
    pawi_lanes rate, next, first, second, third;
    if (keys->interpolation == PAW_INTERPOLATION_STEP || !(length > 1e-9f)) return segment;
    segment.start = pawi_all(keys->times[key]);
    rate = pawi_all(1 / length);
    next = pawi_row(keys, row + 1, column);
    first = pawi_sub(next, segment.constant);
    segment.linear = pawi_mul(first, rate);
    if (!cubic) return segment;
    /* The powers of a Bezier curve come from the differences between its control points. */
    third = pawi_row(keys, row + 2, column);
    second = pawi_sub(third, next);
    third = pawi_sub(pawi_sub(pawi_row(keys, row + 3, column), third), second);
    second = pawi_sub(second, first);
    segment.linear = pawi_mul(segment.linear, pawi_all(3));
    segment.square = pawi_mul(second, pawi_mul(pawi_mul(rate, rate), pawi_all(3)));
    segment.cube = pawi_mul(pawi_sub(third, second), pawi_mul(pawi_mul(rate, rate), rate));
    return segment;
}

/* `now` must be finite. */
PAWI_INLINE pawi_lanes pawi_evaluate(const pawi_segment *segment, pawi_lanes now) {
    pawi_lanes time = pawi_sub(now, segment->start);
    pawi_lanes value = pawi_mul_add(segment->cube, time, segment->square);
    return pawi_mul_add(pawi_mul_add(value, time, segment->linear), time, segment->constant);
}

/* A NaN gives `least`. */
static float pawi_clamp(float value, float least, float most) {
    value = value > least ? value : least;
    return value < most ? value : most;
}

/* Writes `keys.width` numbers. */
static void pawi_sample_keys(float *out, pawi_keys keys, float seconds) {
    uint32_t passed = pawi_passed(keys.times, keys.count, seconds);
    pawi_lanes now = pawi_all(pawi_clamp(seconds, keys.times[0], keys.times[keys.count - 1]));
    for (uint32_t column = 0; column < keys.width; column += 4) {
        pawi_segment segment = pawi_segment_of(&keys, passed, column);
        float numbers[4];
        pawi_write(numbers, pawi_evaluate(&segment, now));
        for (uint32_t i = 0; i < 4 && column + i < keys.width; i++) out[column + i] = numbers[i];
    }
}

/* ---- The pose of one node ---- */

static pawi_xyzw pawi_all_three(const float v[3]) {
    return pawi_three(pawi_all(v[0]), pawi_all(v[1]), pawi_all(v[2]));
}

static void pawi_normalize_rotation(float rotation[4]) {
    pawi_xyzw lanes = pawi_all_three(rotation);
    lanes.w = pawi_all(rotation[3]);
    pawi_write(rotation, pawi_transposed(pawi_normalized(lanes)).x);
}

/* Sets a node's transform from the four rows of a matrix, which lie `stride` floats apart. */
static void pawi_set_matrix(paw_node_pose *state, const paw_node *node, const float *matrix,
                            size_t stride) {
    pawi_group group;
    pawi_lanes signs[2] = {pawi_all(node->scale[0]), pawi_all(node->scale[1])};
    pawi_gather(&group, state, 1);
    pawi_split(&group, pawi_all_three(matrix), pawi_all_three(matrix + stride),
               pawi_all_three(matrix + 2 * stride), signs);
    pawi_normalize_group(&group);
    pawi_put3(group.translation, pawi_all_three(matrix + 3 * stride));
    pawi_get_node(state, &group, 0);
}

/* A node with a track for one part takes the other parts from its record, without its shear. */
static void pawi_rest_parts(paw_node_pose *state, const paw_node *node) {
    memcpy(state->translation, node->translation, sizeof state->translation);
    memcpy(state->rotation, node->rotation, sizeof state->rotation);
    memcpy(state->scale, node->scale, sizeof state->scale);
    memset(state->shear, 0, sizeof state->shear);
}

static void pawi_rest_node(paw_node_pose *state, const paw_scene *scene, const paw_node *node) {
    const paw_camera *camera = paw_camera_at(scene, node->camera);
    const paw_light *light = paw_light_at(scene, node->light);
    pawi_rest_parts(state, node);
    state->visible = node->flags & PAW_NODE_HIDDEN ? 0.0f : 1.0f;
    state->lens = camera ? camera->lens : 0;
    state->power = light ? light->power : 0;
    for (int i = 0; i < 3; i++) state->color[i] = light ? light->color[i] : 0;
    if (node->flags & PAW_NODE_SHEARED) pawi_set_matrix(state, node, node->rest, 4);
}

static int pawi_moves_a_part(uint32_t motion) {
    return motion == PAW_MOTION_TRANSLATION || motion == PAW_MOTION_ROTATION ||
           motion == PAW_MOTION_SCALE;
}

/* Gives the offset in a paw_node_pose of what a track sets. A MATRIX starts at the translation. */
static size_t pawi_field(uint32_t motion) {
    switch (motion) {
    case PAW_MOTION_ROTATION: return offsetof(paw_node_pose, rotation);
    case PAW_MOTION_SCALE: return offsetof(paw_node_pose, scale);
    case PAW_MOTION_VISIBLE: return offsetof(paw_node_pose, visible);
    case PAW_MOTION_LENS: return offsetof(paw_node_pose, lens);
    case PAW_MOTION_COLOR: return offsetof(paw_node_pose, color);
    case PAW_MOTION_POWER: return offsetof(paw_node_pose, power);
    default: return offsetof(paw_node_pose, translation);
    }
}

/* Samples any track of `source` but a WEIGHT into a node's pose. */
static void pawi_apply_track(paw_node_pose *state, const paw_node *node, const paw_scene *source,
                             const paw_track *track, float seconds) {
    float matrix[12], *to = (float *)(void *)((char *)state + pawi_field(track->motion));
    int is_matrix = track->motion == PAW_MOTION_MATRIX;
    pawi_sample_keys(is_matrix ? matrix : to, pawi_track_keys(source, track), seconds);
    if (is_matrix) pawi_set_matrix(state, node, matrix, 3);
    if (track->motion == PAW_MOTION_ROTATION) pawi_normalize_rotation(to);
}

/* Finds which morph of a node of `scene` a WEIGHT track of `source` moves, or gives PAW_NONE. */
static uint32_t pawi_match_morph(const paw_scene *scene, const paw_node *node,
                                 const paw_scene *source, const paw_track *track) {
    const paw_mesh *ours = paw_mesh_at(scene, node->mesh);
    const paw_mesh *theirs = paw_mesh_at(source, paw_node_at(source, track->node)->mesh);
    const paw_morph *moved = paw_morph_at(source, theirs->morphs.first + track->morph);
    if (ours == theirs) return track->morph;
    return paw_find_morph(scene, ours, paw_text(source, moved->name));
}

/* ---- Poses of the whole scene ---- */

static void pawi_rest_pose(paw_pose *pose, const paw_scene *scene) {
    for (uint32_t i = 0; i < scene->node_count; i++)
        pawi_rest_node(&pose->nodes[i], scene, paw_node_at(scene, i));
    for (uint32_t i = 0; i < scene->weight_count; i++) pose->weights[i] = *paw_weight_at(scene, i);
}

size_t paw_pose_size(const paw_scene *scene) {
    return scene->node_count * (sizeof(paw_node_pose) + sizeof pawi_identity) +
           scene->weight_count * sizeof(float);
}

void paw_pose_init(paw_pose *pose, const paw_scene *scene, void *memory) {
    memset(pose, 0, sizeof *pose);
    if (!paw_pose_size(scene)) return;
    pose->world = (float *)memory;
    pose->weights = pose->world + 16 * (size_t)scene->node_count;
    pose->nodes = (paw_node_pose *)(void *)(pose->weights + scene->weight_count);
    paw_stored_pose(pose, scene);
}

void paw_stored_pose(paw_pose *pose, const paw_scene *scene) {
    pawi_rest_pose(pose, scene);
    for (uint32_t i = 0; i < scene->node_count; i++) {
        const paw_node *node = paw_node_at(scene, i);
        if (memcmp(node->local, node->rest, sizeof node->local))
            pawi_set_matrix(&pose->nodes[i], node, node->local, 4);
        memcpy(pose->world + 16 * (size_t)i, node->world, sizeof node->world);
    }
}

void paw_sample_matched(paw_pose *pose, const paw_scene *scene, const uint32_t *map,
                        const paw_scene *source, const paw_clip *clip, float seconds) {
    pawi_rest_pose(pose, scene);
    for (int applying = 0; clip && applying < 2; applying++)
        for (uint32_t i = 0; i < clip->tracks.count; i++) {
            const paw_track *track = paw_track_at(source, clip->tracks.first + i);
            uint32_t index = map ? map[track->node] : track->node, morph;
            const paw_node *node = paw_node_at(scene, index);
            if (!node) continue;
            if (!applying) {
                if (pawi_moves_a_part(track->motion)) pawi_rest_parts(&pose->nodes[index], node);
            } else if (track->motion != PAW_MOTION_WEIGHT) {
                pawi_apply_track(&pose->nodes[index], node, source, track, seconds);
            } else if ((morph = pawi_match_morph(scene, node, source, track)) != PAW_NONE) {
                pawi_sample_keys(&pose->weights[node->weights.first + morph],
                                 pawi_track_keys(source, track), seconds);
            }
        }
}

void paw_sample(paw_pose *pose, const paw_scene *scene, const paw_clip *clip, float seconds) {
    paw_sample_matched(pose, scene, NULL, scene, clip, seconds);
}

void paw_blend(paw_pose *out, const paw_scene *scene, const paw_pose *a, const paw_pose *b,
               float share) {
    pawi_lanes shares = pawi_all(share);
    for (uint32_t first = 0; first < scene->node_count; first += 4) {
        uint32_t count = pawi_least(4, scene->node_count - first);
        pawi_group group, other;
        pawi_gather(&group, a->nodes + first, count);
        pawi_gather(&other, b->nodes + first, count);
        pawi_blend_groups(&group, &other, 1, pawi_all_triples, PAWI_TRIPLES, &shares, 0);
        pawi_normalize_group(&group);
        for (uint32_t i = 0; i < count; i++) pawi_get_node(&out->nodes[first + i], &group, i);
    }
    for (uint32_t i = 0; i < scene->weight_count; i++)
        out->weights[i] = a->weights[i] + (b->weights[i] - a->weights[i]) * share;
}

void paw_world_matrices(paw_pose *pose, const paw_scene *scene) {
    for (uint32_t first = 0; first < scene->node_count; first += 4) {
        pawi_group group;
        pawi_lanes local[9];
        pawi_gather(&group, pose->nodes + first, scene->node_count - first);
        pawi_compose(local, &group, pawi_doubling(&group), 1);
        for (uint32_t i = first; i < pawi_least(first + 4, scene->node_count); i++) {
            size_t parent = paw_node_at(scene, i)->parent;
            pawi_place(pose->world + 16 * (size_t)i, local, &group, (int)(i - first),
                       parent == PAW_NONE ? pawi_identity : pose->world + 16 * parent);
        }
    }
}

/* ---- Matching by name. paw/read/retarget.py does the same. ---- */

/* Tells whether a node is `top` or lies below it. */
static int pawi_is_below(const paw_scene *scene, uint32_t index, uint32_t top) {
    while (index != PAW_NONE && index > top) index = paw_node_at(scene, index)->parent;
    return index == top;
}

/* Gives a bone's armature. Any other node is its own object. */
static uint32_t pawi_object(const paw_scene *scene, uint32_t index) {
    const paw_node *node = paw_node_at(scene, index);
    while (node->flags & PAW_NODE_BONE && node->parent != PAW_NONE)
        node = paw_node_at(scene, index = node->parent);
    return index;
}

static int pawi_alike(const paw_scene *scene, uint32_t index, const paw_scene *source,
                      uint32_t other) {
    const paw_node *ours = paw_node_at(scene, index), *theirs = paw_node_at(source, other);
    return !((ours->flags ^ theirs->flags) & PAW_NODE_BONE) &&
           pawi_named(scene, ours->name, paw_text(source, theirs->name));
}

/* Finds the first object in the rig that is not yet taken and is, or has, a node like `other`. */
static uint32_t pawi_free_object(const uint32_t *map, const paw_scene *scene, const paw_node *rig,
                                 const paw_scene *source, uint32_t other) {
    for (uint32_t i = 0; i < scene->node_count; i++) {
        uint32_t object, taker = 0;
        if (!pawi_alike(scene, i, source, other)) continue;
        object = pawi_object(scene, i);
        if (rig && !pawi_is_below(scene, object, paw_node_index(scene, rig))) continue;
        while (taker < source->node_count && map[taker] != object) taker++;
        if (taker == source->node_count) return object;
    }
    return PAW_NONE;
}

uint32_t paw_match_clip(uint32_t *map, const paw_scene *scene, const paw_node *rig,
                        const paw_scene *source, const paw_clip *clip) {
    uint32_t matched = 0;
    for (uint32_t i = 0; i < source->node_count; i++) map[i] = PAW_NONE;
    for (int by_bone = 0; clip && by_bone < 2; by_bone++)
        for (uint32_t t = 0; t < clip->tracks.count; t++) {
            uint32_t node = paw_track_at(source, clip->tracks.first + t)->node;
            uint32_t object = pawi_object(source, node);
            if (map[object] == PAW_NONE)
                map[object] = pawi_free_object(map, scene, rig, source, by_bone ? node : object);
        }
    for (uint32_t t = 0; clip && t < clip->tracks.count; t++) {
        const paw_track *track = paw_track_at(source, clip->tracks.first + t);
        uint32_t node = track->node, object = map[pawi_object(source, node)];
        for (uint32_t i = object; i < scene->node_count && map[node] == PAW_NONE; i++)
            if (pawi_alike(scene, i, source, node) && pawi_object(scene, i) == object)
                map[node] = i;
        if (map[node] == PAW_NONE) continue;
        if (track->motion != PAW_MOTION_WEIGHT ||
            pawi_match_morph(scene, paw_node_at(scene, map[node]), source, track) != PAW_NONE)
            matched++;
    }
    return matched;
}

/* ---- Rigs ----

   Slots go by depth, so that the processor seldom has to wait for a parent's world matrix. Each
   array of groups is followed at once by the morph weights of the same pose. */

struct paw_rig {
    const paw_scene *scene;
    uint32_t node_count, group_count, weight_count, scatter_count, skin_count, joint_count;
    uint32_t outsider_count; /* Skinned nodes outside the subtree. They share depth 0 with `top`. */
    uint32_t top, run; /* The `run` nodes of the scene from `top` on are all in the subtree. */
    int sheared; /* Some node has shear at rest. */
    const paw_node *parent; /* The top node's parent, or NULL. */
    float from_scene[16]; /* The inverse of that parent's stored world matrix. */
    pawi_group *rest;
    uint32_t *members, *slots; /* The indices of the nodes in rising order, and their slots. */
    uint32_t *nodes; /* For each slot, its node's index. */
    uint32_t *parents; /* For each slot, where in a pose's `world` its parent's matrix starts. */
    uint32_t *first_weights; /* For each slot, where its morph weights start. */
    uint32_t *weight_slots; /* For each morph weight, its node's slot. */
    uint32_t *scatters, *skins; /* Indices in rising order. */
    uint32_t *first_joints; /* For each skin, where its joints start; PAW_NONE if one is outside. */
    uint32_t *joints; /* For each joint, where in a pose's `world` its node's matrix starts. */
    pawi_lanes *inverse_binds; /* For each joint, four rows of three elements, each in all lanes. */
};

struct paw_rig_pose {
    const paw_rig *rig;
    pawi_group *groups;
    pawi_group *layer; /* Room for a clip that is about to be blended in or added. */
    /* After a matrix for each slot come the placement, and then the parents of the outsiders. */
    float *world;
    pawi_lanes *shares; /* Room for a mask times a weight. */
    uint32_t *moved, moved_count; /* The triples that have ever left the rest pose. */
    unsigned char *is_moved; /* The same, as a flag at the place of each triple. */
    int sheared; /* Some node may have shear. */
};

/* Hands out the caller's memory. With no memory it only counts the bytes. */
typedef struct pawi_arena { char *memory; uint64_t used; } pawi_arena;

/* The first `size` bytes are kept for the struct itself. */
static pawi_arena pawi_arena_after(void *memory, size_t size) {
    pawi_arena arena = {(char *)memory, size};
    arena.used += memory ? (0 - ((uintptr_t)memory + size)) % 16 : 16;
    return arena;
}

/* The result is at a multiple of 16. */
static void *pawi_take(pawi_arena *arena, uint64_t count, size_t size) {
    uint64_t start = arena->used;
    arena->used += (count * size + 15) / 16 * 16;
    return arena->memory ? arena->memory + start : NULL;
}

#define PAWI_TAKE(arena, count, type) (type *)pawi_take(&(arena), count, sizeof(type))

/* Gives the bytes of a rig's groups and morph weights. */
static size_t pawi_state_size(const paw_rig *rig) {
    return rig->group_count * sizeof(pawi_group) + rig->weight_count * sizeof(float);
}

static pawi_group *pawi_take_state(pawi_arena *arena, const paw_rig *rig) {
    pawi_group *groups = PAWI_TAKE(*arena, rig->group_count, pawi_group);
    pawi_take(arena, rig->weight_count, sizeof(float));
    return groups;
}

static float *pawi_weights_after(const paw_rig *rig, pawi_group *groups) {
    return (float *)(void *)(groups + rig->group_count);
}

static size_t pawi_size(pawi_arena arena) {
    return arena.used > PAW_MAX_RIG_BYTES ? 0 : (size_t)arena.used;
}

/* Tells whether a node is in the subtree. It may be called while `run` is still growing. */
static int pawi_in_subtree(const paw_rig *rig, uint32_t index) {
    while (index != PAW_NONE && index >= rig->top + rig->run)
        index = paw_node_at(rig->scene, index)->parent;
    return index - rig->top < rig->run;
}

static int pawi_is_member(const paw_rig *rig, uint32_t index) {
    const paw_skin *skin = paw_skin_at(rig->scene, paw_node_at(rig->scene, index)->skin);
    return pawi_in_subtree(rig, index) || (skin && pawi_in_subtree(rig, skin->armature));
}

/* Counts a value, and appends it to the list if there is one. */
static void pawi_append(uint32_t *list, uint32_t *count, uint32_t value) {
    if (list) list[*count] = value;
    ++*count;
}

/* Counts what is in the rig, and lists it if the rig has its arrays. */
static void pawi_find_members(paw_rig *rig, const paw_scene *scene, const paw_node *top) {
    rig->scene = scene;
    rig->top = top ? paw_node_index(scene, top) : 0;
    rig->run = top ? 1 : scene->node_count;
    rig->node_count = rig->weight_count = rig->scatter_count = 0;
    rig->skin_count = rig->joint_count = rig->outsider_count = 0;
    while (rig->top + rig->run < scene->node_count && pawi_in_subtree(rig, rig->top + rig->run))
        rig->run++;
    for (uint32_t i = 0; i < scene->node_count; i++) {
        if (!pawi_is_member(rig, i)) continue;
        pawi_append(rig->members, &rig->node_count, i);
        rig->weight_count += paw_node_at(scene, i)->weights.count;
        rig->outsider_count += !pawi_in_subtree(rig, i);
    }
    for (uint32_t i = 0; i < scene->scatter_count; i++)
        if (pawi_is_member(rig, paw_scatter_at(scene, i)->node))
            pawi_append(rig->scatters, &rig->scatter_count, i);
    for (uint32_t i = 0; i < scene->skin_count; i++) {
        if (!pawi_in_subtree(rig, paw_skin_at(scene, i)->armature)) continue;
        pawi_append(rig->skins, &rig->skin_count, i);
        rig->joint_count += paw_skin_at(scene, i)->joints.count;
    }
    rig->group_count = (rig->node_count + 3) / 4;
}

static size_t pawi_lay_out_rig(paw_rig *rig, void *memory) {
    pawi_arena arena = pawi_arena_after(memory, sizeof *rig);
    rig->rest = pawi_take_state(&arena, rig);
    rig->members = PAWI_TAKE(arena, rig->node_count, uint32_t);
    rig->slots = PAWI_TAKE(arena, rig->node_count, uint32_t);
    rig->nodes = PAWI_TAKE(arena, rig->node_count, uint32_t);
    rig->parents = PAWI_TAKE(arena, rig->node_count, uint32_t);
    rig->first_weights = PAWI_TAKE(arena, rig->node_count, uint32_t);
    rig->weight_slots = PAWI_TAKE(arena, rig->weight_count, uint32_t);
    rig->scatters = PAWI_TAKE(arena, rig->scatter_count, uint32_t);
    rig->skins = PAWI_TAKE(arena, rig->skin_count, uint32_t);
    rig->first_joints = PAWI_TAKE(arena, rig->skin_count, uint32_t);
    rig->joints = PAWI_TAKE(arena, rig->joint_count, uint32_t);
    rig->inverse_binds = PAWI_TAKE(arena, 12 * (uint64_t)rig->joint_count, pawi_lanes);
    return pawi_size(arena);
}

static size_t pawi_measure_rig(paw_rig *rig, const paw_scene *scene, const paw_node *top) {
    memset(rig, 0, sizeof *rig);
    pawi_find_members(rig, scene, top);
    return pawi_lay_out_rig(rig, NULL);
}

/* Finds `key` among rising keys, and gives the value in the same place, or PAW_NONE. */
static uint32_t pawi_look_up(const uint32_t *keys, const uint32_t *values, uint32_t count,
                             uint32_t key) {
    for (uint32_t low = 0; low < count;) {
        uint32_t middle = low + (count - low) / 2;
        if (keys[middle] == key) return values[middle];
        if (keys[middle] < key) low = middle + 1;
        else count = middle;
    }
    return PAW_NONE;
}

static uint32_t pawi_slot(const paw_rig *rig, uint32_t index) {
    return pawi_look_up(rig->members, rig->slots, rig->node_count, index);
}

static uint32_t pawi_depth_in_rig(const paw_rig *rig, uint32_t index) {
    uint32_t above = rig->parent ? rig->parent->depth + 1 : 0;
    return pawi_in_subtree(rig, index) ? paw_node_at(rig->scene, index)->depth - above : 0;
}

/* Gives the members their slots by a counting sort, which borrows `parents` for its counts. */
static void pawi_sort_by_depth(paw_rig *rig) {
    uint32_t *next = rig->parents, total = 0;
    memset(next, 0, rig->node_count * sizeof *next);
    for (uint32_t i = 0; i < rig->node_count; i++) next[pawi_depth_in_rig(rig, rig->members[i])]++;
    for (uint32_t depth = 0; depth < rig->node_count; depth++) {
        total += next[depth];
        next[depth] = total - next[depth];
    }
    for (uint32_t i = 0; i < rig->node_count; i++) {
        rig->slots[i] = next[pawi_depth_in_rig(rig, rig->members[i])]++;
        rig->nodes[rig->slots[i]] = rig->members[i];
    }
}

/* Gives the place of a slot's parent among a pose's world matrices. */
static uint32_t pawi_parent_place(const paw_rig *rig, uint32_t slot) {
    const paw_node *node = paw_rig_node(rig, slot);
    uint32_t placement = rig->node_count;
    if (paw_node_at(rig->scene, node->parent) == rig->parent) return placement;
    return slot <= rig->outsider_count ? placement + 1 + slot : pawi_slot(rig, node->parent);
}

static void pawi_prepare_rest_pose(paw_rig *rig) {
    float *weights = pawi_weights_after(rig, rig->rest);
    uint32_t weight = 0;
    memset(rig->rest, 0, rig->group_count * sizeof *rig->rest);
    for (uint32_t slot = 0; slot < rig->node_count; slot++) {
        const paw_node *node = paw_rig_node(rig, slot);
        paw_node_pose state;
        pawi_rest_node(&state, rig->scene, node);
        pawi_set_node(rig->rest, slot, &state);
        if (node->flags & PAW_NODE_SHEARED) rig->sheared = 1;
        rig->first_weights[slot] = weight;
        for (uint32_t i = 0; i < node->weights.count; i++, weight++) {
            rig->weight_slots[weight] = slot;
            weights[weight] = *paw_weight_at(rig->scene, node->weights.first + i);
        }
    }
}

static void pawi_prepare_skins(paw_rig *rig) {
    for (uint32_t n = 0, next = 0; n < rig->skin_count; n++) {
        paw_span joints = paw_skin_at(rig->scene, rig->skins[n])->joints;
        rig->first_joints[n] = next;
        for (uint32_t i = 0; i < joints.count; i++, next++) {
            const paw_joint *joint = paw_joint_at(rig->scene, joints.first + i);
            uint32_t slot = pawi_slot(rig, joint->node);
            if (slot == PAW_NONE) rig->first_joints[n] = PAW_NONE;
            rig->joints[next] = 16 * slot;
            for (size_t row = 0; row < 4; row++)
                pawi_put3(rig->inverse_binds + 12 * (size_t)next + 3 * row,
                          pawi_all_three(joint->inverse_bind + 4 * row));
        }
    }
}

size_t paw_rig_size(const paw_scene *scene, const paw_node *top) {
    paw_rig rig;
    return pawi_measure_rig(&rig, scene, top);
}

paw_rig *paw_rig_init(void *memory, const paw_scene *scene, const paw_node *top) {
    paw_rig measured, *rig = (paw_rig *)memory;
    if (!memory || !pawi_measure_rig(&measured, scene, top)) return NULL;
    *rig = measured;
    pawi_lay_out_rig(rig, memory);
    pawi_find_members(rig, scene, top);
    rig->parent = top ? paw_node_at(scene, top->parent) : NULL;
    paw_invert(rig->from_scene, rig->parent ? rig->parent->world : pawi_identity);
    pawi_sort_by_depth(rig);
    for (uint32_t slot = 0; slot < rig->node_count; slot++)
        rig->parents[slot] = 16 * pawi_parent_place(rig, slot);
    pawi_prepare_rest_pose(rig);
    pawi_prepare_skins(rig);
    pawi_remove_noise(rig->rest, rig->group_count * sizeof *rig->rest);
    pawi_remove_noise(rig->inverse_binds, 12 * sizeof(pawi_lanes) * rig->joint_count);
    return rig;
}

uint32_t paw_rig_node_count(const paw_rig *rig) { return rig->node_count; }

const paw_node *paw_rig_node(const paw_rig *rig, uint32_t slot) {
    return slot < rig->node_count ? paw_node_at(rig->scene, rig->nodes[slot]) : NULL;
}

uint32_t paw_rig_slot(const paw_rig *rig, const paw_node *node) {
    return pawi_slot(rig, paw_node_index(rig->scene, node));
}

/* ---- Preparing a clip for a rig ----

   The keys of each track are decoded into segments. For each interval between two key times of the
   whole clip, one row of a table says which segments apply, so sampling needs one search and keeps
   no state. A row has four columns for each group with an animated rotation, one for each other
   animated vector, one for each animated number, and twelve for each group with a matrix. */

/* The flags of a group. PAWI_ANIMATED_MATRIX is shifted left by the lane that it is for. */
enum { PAWI_ANIMATED_ROTATIONS = 1, PAWI_ANIMATED_DETAILS = 2, PAWI_ANIMATED_MATRIX = 4,
       PAWI_ANIMATED_MATRICES = 15 * PAWI_ANIMATED_MATRIX };
enum { PAWI_BUCKETS = 4 }; /* There are this many for each key time. */

struct paw_rig_clip {
    const paw_rig *rig;
    const paw_scene *source; /* It is not read once the clip is prepared. */
    uint32_t time_count, row_length, vector_count, number_count, moved_count;
    uint32_t window; /* The most times that lie in one bucket. */
    uint64_t segment_count;
    float bucket_rate; /* Buckets in a second. */
    int has_matrices;
    pawi_group *still; /* The pose at time 0, which has the value of all that is not animated. */
    pawi_segment *segments;
    float *times;
    uint32_t *buckets; /* For each, where the `window` of times that holds its own starts. */
    uint32_t *rows; /* `time_count + 1` rows, of byte offsets into `segments`. */
    uint32_t *places; /* For each vector's and number's column, its byte offset in a pose. */
    uint32_t *animated; /* For each group, its flags. */
    uint32_t *moved; /* The triples that it takes out of the rest pose. */
    uint32_t *tracks; /* For each lane and PAW_MOTION_*, a track of `source` or PAW_NONE. */
    uint32_t *weight_tracks; /* The same for each morph weight. */
};

/* A clip of `source`, and how its nodes map to those of a rig. */
typedef struct pawi_binding {
    const paw_rig *rig;
    const paw_scene *source;
    paw_span tracks;
    const uint32_t *map;
} pawi_binding;

static uint32_t pawi_track_slot(const pawi_binding *binding, const paw_track *track) {
    return pawi_slot(binding->rig, binding->map ? binding->map[track->node] : track->node);
}

/* Leaves out the tracks before the rig's first and after its last. A level's clip has many. */
static pawi_binding pawi_bind(const paw_rig *rig, const paw_scene *source, const paw_clip *clip,
                              const uint32_t *map) {
    pawi_binding binding = {rig, source, {0, 0}, map};
    for (uint32_t i = 0; clip && i < clip->tracks.count; i++) {
        uint32_t index = clip->tracks.first + i;
        if (pawi_track_slot(&binding, paw_track_at(source, index)) == PAW_NONE) continue;
        if (!binding.tracks.count) binding.tracks.first = index;
        binding.tracks.count = index + 1 - binding.tracks.first;
    }
    return binding;
}

static int pawi_needs_segments(const pawi_binding *binding, const paw_track *track) {
    return track->times.count > 1 && pawi_track_slot(binding, track) != PAW_NONE;
}

enum { PAWI_TIME_BATCH = 256 };

/* Lists the first PAWI_TIME_BATCH different key times after `latest`, and returns how many. */
static uint32_t pawi_next_times(float *out, const pawi_binding *binding, float latest) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < binding->tracks.count; i++) {
        const paw_track *track = paw_track_at(binding->source, binding->tracks.first + i);
        const float *times = paw_time_at(binding->source, track->times.first);
        uint32_t keys = pawi_needs_segments(binding, track) ? track->times.count : 0;
        for (uint32_t key = pawi_passed(times, keys, latest); key < keys; key++) {
            uint32_t place = pawi_passed(out, count, times[key]);
            if (place == PAWI_TIME_BATCH || !(latest < times[key] && times[key] < HUGE_VALF)) break;
            if (place && out[place - 1] == times[key]) continue;
            count = pawi_least(count + 1, PAWI_TIME_BATCH);
            memmove(out + place + 1, out + place, (count - 1 - place) * sizeof *out);
            out[place] = times[key];
        }
    }
    return count;
}

/* Counts the different key times, and lists them if `out` is not NULL. It stops past `most`. */
static uint32_t pawi_key_times(float *out, const pawi_binding *binding, uint32_t most) {
    float batch[PAWI_TIME_BATCH] = {0}, latest = -HUGE_VALF;
    uint32_t count = 0, found = PAWI_TIME_BATCH;
    for (; found == PAWI_TIME_BATCH && count < most; count += found) {
        found = pawi_next_times(batch, binding, latest);
        if (out) memcpy(out + count, batch, found * sizeof *out);
        latest = batch[PAWI_TIME_BATCH - 1];
    }
    return count;
}

static size_t pawi_lay_out_clip(paw_rig_clip *clip, void *memory) {
    pawi_arena arena = pawi_arena_after(memory, sizeof *clip);
    uint64_t groups = clip->rig->group_count;
    clip->still = pawi_take_state(&arena, clip->rig);
    clip->segments = PAWI_TAKE(arena, clip->segment_count, pawi_segment);
    clip->times = PAWI_TAKE(arena, clip->time_count, float);
    clip->buckets = PAWI_TAKE(arena, PAWI_BUCKETS * clip->time_count, uint32_t);
    clip->rows = PAWI_TAKE(arena, (uint64_t)clip->row_length * (clip->time_count + 1), uint32_t);
    clip->moved = PAWI_TAKE(arena, groups * PAWI_TRIPLES, uint32_t);
    clip->animated = PAWI_TAKE(arena, groups, uint32_t);
    clip->places = PAWI_TAKE(arena, clip->row_length, uint32_t);
    clip->tracks = PAWI_TAKE(arena, 4 * groups * PAW_MOTION_COUNT, uint32_t);
    clip->weight_tracks = PAWI_TAKE(arena, clip->rig->weight_count, uint32_t);
    return pawi_size(arena);
}

/* Sets the counts to upper limits, since it has no memory in which to sort tracks into groups. */
static size_t pawi_measure_clip(paw_rig_clip *clip, const pawi_binding *binding) {
    uint32_t tracks[PAW_MOTION_COUNT] = {0}, groups = binding->rig->group_count;
    memset(clip, 0, sizeof *clip);
    clip->rig = binding->rig;
    clip->source = binding->source;
    if (!binding->map && binding->source->bytes != binding->rig->scene->bytes) return 0;
    for (uint32_t i = 0; i < binding->tracks.count; i++) {
        const paw_track *track = paw_track_at(binding->source, binding->tracks.first + i);
        if (!pawi_needs_segments(binding, track)) continue;
        tracks[track->motion]++;
        clip->segment_count += (track->motion == PAW_MOTION_MATRIX ? 4 : 1) * track->times.count;
    }
    for (int motion = 0; motion < PAW_MOTION_COUNT; motion++)
        if (motion != PAW_MOTION_ROTATION) clip->row_length += tracks[motion];
    clip->row_length += 4 * pawi_least(groups, tracks[PAW_MOTION_ROTATION]) +
                        12 * pawi_least(groups, tracks[PAW_MOTION_MATRIX]);
    clip->segment_count += clip->row_length; /* Each column has one before its first key. */
    if (!pawi_lay_out_clip(clip, NULL)) return 0;
    clip->time_count =
        pawi_key_times(NULL, binding, PAW_MAX_RIG_BYTES / 4 / (clip->row_length + 1));
    return pawi_lay_out_clip(clip, NULL);
}

static const paw_track *pawi_slot_track(const paw_rig_clip *clip, uint32_t slot, uint32_t motion) {
    return paw_track_at(clip->source, clip->tracks[(size_t)slot * PAW_MOTION_COUNT + motion]);
}

static void pawi_sort_tracks(paw_rig_clip *clip, const pawi_binding *binding) {
    const paw_rig *rig = clip->rig;
    memset(clip->tracks, 0xFF, sizeof *clip->tracks * 4 * rig->group_count * PAW_MOTION_COUNT);
    memset(clip->weight_tracks, 0xFF, sizeof *clip->weight_tracks * rig->weight_count);
    for (uint32_t i = 0; i < binding->tracks.count; i++) {
        uint32_t index = binding->tracks.first + i;
        const paw_track *track = paw_track_at(clip->source, index);
        uint32_t slot = pawi_track_slot(binding, track);
        if (slot == PAW_NONE) continue;
        if (track->motion == PAW_MOTION_WEIGHT) {
            uint32_t morph =
                pawi_match_morph(rig->scene, paw_rig_node(rig, slot), clip->source, track);
            if (morph == PAW_NONE) continue;
            clip->weight_tracks[rig->first_weights[slot] + morph] = index;
        }
        clip->tracks[(size_t)slot * PAW_MOTION_COUNT + track->motion] = index;
    }
}

/* Gives a node's track if it has several keys. A MATRIX replaces the parts. */
static const paw_track *pawi_animation(const paw_rig_clip *clip, uint32_t slot, uint32_t motion) {
    const paw_track *track = pawi_slot_track(clip, slot, motion);
    if (pawi_moves_a_part(motion) && pawi_slot_track(clip, slot, PAW_MOTION_MATRIX)) return NULL;
    return track && track->times.count > 1 ? track : NULL;
}

static int pawi_is_detail(uint32_t motion) {
    return !pawi_moves_a_part(motion) && motion != PAW_MOTION_MATRIX && motion != PAW_MOTION_WEIGHT;
}

/* Sets one node of the `still` pose, and notes what of it is animated. */
static void pawi_prepare_node(paw_rig_clip *clip, uint32_t slot) {
    const paw_node *node = paw_rig_node(clip->rig, slot);
    uint32_t *animated = &clip->animated[slot / 4];
    paw_node_pose state;
    pawi_get_node(&state, clip->rig->rest, slot);
    for (uint32_t motion = 0; motion < PAW_MOTION_COUNT; motion++)
        if (pawi_moves_a_part(motion) && pawi_slot_track(clip, slot, motion))
            pawi_rest_parts(&state, node);
    for (uint32_t motion = 0; motion < PAW_MOTION_COUNT; motion++) {
        const paw_track *track = pawi_slot_track(clip, slot, motion);
        if (!track || motion == PAW_MOTION_WEIGHT) continue;
        pawi_apply_track(&state, node, clip->source, track, 0);
        if (pawi_is_detail(motion) && track->times.count > 1) *animated |= PAWI_ANIMATED_DETAILS;
    }
    pawi_set_node(clip->still, slot, &state);
    if (pawi_animation(clip, slot, PAW_MOTION_ROTATION)) *animated |= PAWI_ANIMATED_ROTATIONS;
    if (pawi_animation(clip, slot, PAW_MOTION_MATRIX)) {
        *animated |= (uint32_t)PAWI_ANIMATED_MATRIX << slot % 4;
        clip->has_matrices = 1;
    }
}

static int pawi_animates_triple(const paw_rig_clip *clip, uint32_t group, uint32_t triple) {
    uint32_t motion = triple == PAWI_SCALE ? PAW_MOTION_SCALE : PAW_MOTION_TRANSLATION;
    if (triple >= PAWI_DETAILS) return (clip->animated[group] & PAWI_ANIMATED_DETAILS) != 0;
    for (uint32_t lane = 0; lane < 4 && triple != PAWI_SHEAR; lane++)
        if (pawi_animation(clip, 4 * group + lane, motion)) return 1;
    return (clip->animated[group] & PAWI_ANIMATED_MATRICES) != 0;
}

static int pawi_is_at_rest(const paw_rig *rig, const pawi_group *groups, uint32_t triple) {
    size_t offset = triple * sizeof(pawi_lanes);
    return !memcmp((const char *)groups + offset, (const char *)rig->rest + offset,
                   3 * sizeof(pawi_lanes));
}

static void pawi_list_moved(paw_rig_clip *clip) {
    for (uint32_t g = 0; g < clip->rig->group_count; g++)
        for (int i = 0; i < PAWI_TRIPLES; i++) {
            uint32_t triple = g * PAWI_NODE_FLOATS + pawi_all_triples[i];
            if (pawi_animates_triple(clip, g, pawi_all_triples[i]) ||
                !pawi_is_at_rest(clip->rig, clip->still, triple))
                clip->moved[clip->moved_count++] = triple;
        }
}

/* Where the next column of the table and its segments go. */
typedef struct pawi_columns { paw_rig_clip *clip; uint32_t column, segment; } pawi_columns;

/* Adds a column for a track's numbers from `first` on. Without a track, the column holds the
   slot's still rotation. */
static void pawi_add_column(pawi_columns *next, uint32_t slot, const paw_track *track,
                            uint32_t first) {
    paw_rig_clip *clip = next->clip;
    pawi_segment *segments = clip->segments + next->segment;
    pawi_keys keys = {NULL, NULL, NULL, 0, 0, 0};
    uint32_t passed = 0;
    if (track) {
        keys = pawi_track_keys(clip->source, track);
        for (uint32_t i = 0; i <= keys.count; i++) segments[i] = pawi_segment_of(&keys, i, first);
    } else {
        paw_node_pose state;
        pawi_get_node(&state, clip->still, slot);
        *segments = pawi_held(pawi_read(state.rotation));
    }
    for (size_t row = 0; row <= clip->time_count; row++) {
        while (row && passed < keys.count && keys.times[passed] <= clip->times[row - 1]) passed++;
        clip->rows[row * clip->row_length + next->column] =
            (next->segment + passed) * (uint32_t)sizeof *segments;
    }
    next->column++;
    next->segment += keys.count + 1;
}

/* Adds the column of a vector or number, which goes `place` bytes into a pose's groups. */
static void pawi_add_placed_column(pawi_columns *next, const paw_track *track, uint32_t first,
                                   size_t place, uint32_t *count) {
    next->clip->places[next->clip->vector_count + next->clip->number_count] = (uint32_t)place;
    pawi_add_column(next, 0, track, first);
    ++*count;
}

/* Adds the columns of the tracks that set `width` numbers of a node. */
static void pawi_add_fields(pawi_columns *next, uint32_t width, uint32_t *count) {
    for (uint32_t slot = 0; slot < next->clip->rig->node_count; slot++)
        for (uint32_t motion = 0; motion < PAW_MOTION_COUNT; motion++) {
            const paw_track *track = pawi_animation(next->clip, slot, motion);
            uint32_t first = motion == PAW_MOTION_MATRIX ? 9 : 0; /* Its translation. */
            if (track && motion != PAW_MOTION_WEIGHT && pawi_widths[motion] - first == width)
                pawi_add_placed_column(next, track, first,
                                       pawi_lane_offset(slot, pawi_field(motion)), count);
        }
}

static void pawi_add_weights(pawi_columns *next) {
    paw_rig_clip *clip = next->clip;
    float *weights = pawi_weights_after(clip->rig, clip->still);
    for (uint32_t i = 0; i < clip->rig->weight_count; i++) {
        const paw_track *track = paw_track_at(clip->source, clip->weight_tracks[i]);
        size_t place = (size_t)((char *)(weights + i) - (char *)clip->still);
        if (!track) continue;
        pawi_sample_keys(weights + i, pawi_track_keys(clip->source, track), 0);
        if (track->times.count > 1)
            pawi_add_placed_column(next, track, 0, place, &clip->number_count);
    }
}

static void pawi_prepare_table(paw_rig_clip *clip) {
    uint32_t lanes = 4 * clip->rig->group_count;
    pawi_columns next = {clip, 0, 0};
    for (uint32_t slot = 0; slot < lanes; slot++)
        if (clip->animated[slot / 4] & PAWI_ANIMATED_ROTATIONS)
            pawi_add_column(&next, slot, pawi_animation(clip, slot, PAW_MOTION_ROTATION), 0);
    pawi_add_fields(&next, 3, &clip->vector_count);
    pawi_add_fields(&next, 1, &clip->number_count);
    pawi_add_weights(&next);
    for (uint32_t first = 0; first < lanes; first += 4)
        for (uint32_t i = 0; i < 12 && clip->animated[first / 4] & PAWI_ANIMATED_MATRICES; i++) {
            uint32_t slot = first + i % 4, row = i / 4;
            pawi_add_column(&next, slot, pawi_animation(clip, slot, PAW_MOTION_MATRIX), 3 * row);
        }
}

/* Buckets divide the time from the first key to the last evenly, to shorten the search. */
PAWI_INLINE uint32_t pawi_bucket(const paw_rig_clip *clip, float seconds) {
    float place = pawi_clamp((seconds - clip->times[0]) * clip->bucket_rate, 0, 1e9f);
    return pawi_least((uint32_t)(int32_t)place, PAWI_BUCKETS * clip->time_count - 1);
}

static void pawi_prepare_buckets(paw_rig_clip *clip) {
    uint32_t count = clip->time_count, buckets = PAWI_BUCKETS * count, next = 0;
    if (count > 1) clip->bucket_rate = (float)buckets / (clip->times[count - 1] - clip->times[0]);
    for (uint32_t bucket = 0; bucket < buckets; bucket++) {
        uint32_t first = clip->buckets[bucket] = next;
        while (next < count && pawi_bucket(clip, clip->times[next]) <= bucket) next++;
        if (next - first > clip->window) clip->window = next - first;
    }
    for (uint32_t bucket = 0; bucket < buckets; bucket++)
        clip->buckets[bucket] = pawi_least(clip->buckets[bucket], count - clip->window);
}

size_t paw_rig_clip_size(const paw_rig *rig, const paw_scene *source, const paw_clip *clip,
                         const uint32_t *map) {
    pawi_binding binding = pawi_bind(rig, source, clip, map);
    paw_rig_clip prepared;
    return pawi_measure_clip(&prepared, &binding);
}

paw_rig_clip *paw_rig_clip_init(void *memory, const paw_rig *rig, const paw_scene *source,
                                const paw_clip *clip, const uint32_t *map) {
    pawi_binding binding = pawi_bind(rig, source, clip, map);
    paw_rig_clip measured, *prepared = (paw_rig_clip *)memory;
    if (!memory || !pawi_measure_clip(&measured, &binding)) return NULL;
    *prepared = measured;
    pawi_lay_out_clip(prepared, memory);
    pawi_key_times(prepared->times, &binding, prepared->time_count);
    pawi_prepare_buckets(prepared);
    pawi_sort_tracks(prepared, &binding);
    memcpy(prepared->still, rig->rest, pawi_state_size(rig));
    memset(prepared->animated, 0, rig->group_count * sizeof *prepared->animated);
    for (uint32_t slot = 0; slot < rig->node_count; slot++) pawi_prepare_node(prepared, slot);
    pawi_remove_noise(prepared->still, rig->group_count * sizeof *prepared->still);
    pawi_list_moved(prepared);
    pawi_prepare_table(prepared);
    return prepared;
}

/* ---- Sampling and layering on a rig ---- */

/* The segments that apply at one time. `offsets` moves along a row of a clip's table. */
typedef struct pawi_sampler {
    pawi_lanes now; /* It is clamped to the clip's keys. */
    const char *segments;
    const uint32_t *offsets;
} pawi_sampler;

PAWI_INLINE pawi_sampler pawi_sampler_at(const paw_rig_clip *clip, float seconds) {
    pawi_sampler sampler = {pawi_all(0), (const char *)clip->segments, clip->rows};
    size_t row;
    if (!clip->time_count) return sampler;
    row = clip->buckets[pawi_bucket(clip, seconds)];
    row += pawi_passed(clip->times + row, clip->window, seconds);
    sampler.offsets += row * clip->row_length;
    sampler.now = pawi_all(pawi_clamp(seconds, clip->times[0], clip->times[clip->time_count - 1]));
    return sampler;
}

PAWI_INLINE pawi_lanes pawi_next_column(pawi_sampler *sampler) {
    const void *segment = sampler->segments + *sampler->offsets++;
    return pawi_evaluate((const pawi_segment *)segment, sampler->now);
}

/* Evaluates four columns, and puts each into one lane. */
PAWI_INLINE pawi_xyzw pawi_next_lanes(pawi_sampler *sampler) {
    pawi_xyzw columns;
    columns.x = pawi_next_column(sampler);
    columns.y = pawi_next_column(sampler);
    columns.z = pawi_next_column(sampler);
    columns.w = pawi_next_column(sampler);
    return pawi_transposed(columns);
}

/* Copies the rotation, scale and shear of the lanes that have a PAWI_ANIMATED_MATRIX flag. */
static void pawi_copy_lanes(pawi_group *out, const pawi_group *from, uint32_t flags) {
    pawi_lanes zero = pawi_all(0), chosen;
    float lanes[4];
    for (uint32_t i = 0; i < 4; i++) lanes[i] = (float)(flags >> i & PAWI_ANIMATED_MATRIX);
    chosen = pawi_read(lanes);
    pawi_put4(out->rotation,
              pawi_chosen(zero, chosen, pawi_get4(from->rotation), pawi_get4(out->rotation)));
    pawi_put3(out->scale, pawi_chosen(zero, chosen, pawi_get3(from->scale), pawi_get3(out->scale)));
    pawi_put3(out->shear, pawi_chosen(zero, chosen, pawi_get3(from->shear), pawi_get3(out->shear)));
}

static void pawi_sample_matrices(pawi_group *out, const paw_rig_clip *clip, pawi_sampler sampler) {
    for (uint32_t g = 0; g < clip->rig->group_count; g++) {
        uint32_t flags = clip->animated[g] & PAWI_ANIMATED_MATRICES;
        pawi_group some, *split = flags == PAWI_ANIMATED_MATRICES ? out + g : &some;
        pawi_xyzw a, b, c;
        if (!flags) continue;
        a = pawi_next_lanes(&sampler);
        b = pawi_next_lanes(&sampler);
        c = pawi_next_lanes(&sampler);
        pawi_split(split, a, b, c, clip->rig->rest[g].scale);
        if (split == &some) pawi_copy_lanes(out + g, &some, flags);
    }
}

PAWI_INLINE void pawi_note_moved(paw_rig_pose *pose, const uint32_t *triples, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        if (pose->is_moved[triples[i]]) continue;
        pose->is_moved[triples[i]] = 1;
        pose->moved[pose->moved_count++] = triples[i];
        if (triples[i] % PAWI_NODE_FLOATS == PAWI_SHEAR) pose->sheared = 1;
    }
}

/* `out` is the pose's `groups` or its `layer`. */
static void pawi_sample_groups(pawi_group *out, paw_rig_pose *pose, const paw_rig_clip *clip,
                               float seconds) {
    pawi_sampler sampler = pawi_sampler_at(clip, seconds);
    const pawi_group *still = clip->still;
    const uint32_t *animated = clip->animated, *places = clip->places, *moved = pose->moved;
    uint32_t count = clip->rig->group_count;
    pawi_note_moved(pose, clip->moved, clip->moved_count);
    for (uint32_t i = 0, moved_count = pose->moved_count; i < moved_count; i++)
        pawi_put3((pawi_lanes *)(void *)out + moved[i],
                  pawi_get3((const pawi_lanes *)(const void *)still + moved[i]));
    for (uint32_t g = 0; g < count; g++) {
        if (animated[g] & PAWI_ANIMATED_ROTATIONS)
            pawi_put4(out[g].rotation, pawi_next_lanes(&sampler));
        else
            pawi_put4(out[g].rotation, pawi_get4(still[g].rotation));
    }
    for (uint32_t i = 0, vector_count = clip->vector_count; i < vector_count; i++) {
        char *to = (char *)out + *places++;
        float vector[4];
        pawi_write(vector, pawi_next_column(&sampler));
        memcpy(to, vector, sizeof(float));
        memcpy(to + sizeof(pawi_lanes), vector + 1, sizeof(float));
        memcpy(to + 2 * sizeof(pawi_lanes), vector + 2, sizeof(float));
    }
    if (clip->rig->weight_count)
        memcpy(out + count, still + count, clip->rig->weight_count * sizeof(float));
    for (uint32_t i = 0, number_count = clip->number_count; i < number_count; i++) {
        float numbers[4];
        pawi_write(numbers, pawi_next_column(&sampler));
        memcpy((char *)out + *places++, numbers, sizeof(float));
    }
    if (clip->has_matrices) pawi_sample_matrices(out, clip, sampler);
}

/* Fills the pose's `shares`: one for each group, or without a mask one for all. Returns the step
   from one group's to the next. */
static size_t pawi_set_shares(paw_rig_pose *pose, float weight, const float *mask) {
    pose->shares[0] = pawi_all(weight);
    if (!mask) return 0;
    pose->shares[pose->rig->node_count / 4] = pawi_all(0); /* The mask may end inside a group. */
    memcpy(pose->shares, mask, pose->rig->node_count * sizeof *mask);
    for (uint32_t g = 0; g < pose->rig->group_count; g++)
        pose->shares[g] = pawi_mul(pose->shares[g], pawi_all(weight));
    return 1;
}

/* Moves the pose's morph weights by their shares of the difference between two others. */
static void pawi_move_weights(paw_rig_pose *pose, pawi_group *to, pawi_group *from, float weight,
                              const float *mask) {
    const paw_rig *rig = pose->rig;
    const float *end = pawi_weights_after(rig, to), *start = pawi_weights_after(rig, from);
    float *weights = pawi_weights_after(rig, pose->groups);
    for (uint32_t i = 0; i < rig->weight_count; i++)
        weights[i] += (end[i] - start[i]) * (mask ? weight * mask[rig->weight_slots[i]] : weight);
}

static void pawi_blend_into(paw_rig_pose *pose, pawi_group *other, float weight,
                            const float *mask) {
    size_t step = pawi_set_shares(pose, weight, mask);
    pawi_blend_groups(pose->groups, other, pose->rig->group_count, pose->moved, pose->moved_count,
                      pose->shares, step);
    pawi_move_weights(pose, other, pose->groups, weight, mask);
}

static size_t pawi_lay_out_pose(paw_rig_pose *pose, const paw_rig *rig, void *memory) {
    pawi_arena arena = pawi_arena_after(memory, sizeof *pose);
    uint64_t matrices = rig->node_count + 2 + rig->outsider_count;
    pose->rig = rig;
    pose->groups = pawi_take_state(&arena, rig);
    pose->layer = pawi_take_state(&arena, rig);
    pose->world = PAWI_TAKE(arena, 16 * matrices, float);
    pose->shares = PAWI_TAKE(arena, rig->group_count + 1, pawi_lanes);
    pose->moved = PAWI_TAKE(arena, rig->group_count * PAWI_TRIPLES, uint32_t);
    pose->is_moved = PAWI_TAKE(arena, (uint64_t)rig->group_count * PAWI_NODE_FLOATS, unsigned char);
    return pawi_size(arena);
}

size_t paw_rig_pose_size(const paw_rig *rig) {
    paw_rig_pose pose;
    return pawi_lay_out_pose(&pose, rig, NULL);
}

paw_rig_pose *paw_rig_pose_init(void *memory, const paw_rig *rig) {
    paw_rig_pose *pose = (paw_rig_pose *)memory;
    if (!memory || !paw_rig_pose_size(rig)) return NULL;
    pawi_lay_out_pose(pose, rig, memory);
    memcpy(pose->groups, rig->rest, pawi_state_size(rig));
    memcpy(pose->layer, rig->rest, pawi_state_size(rig));
    memset(pose->is_moved, 0, (size_t)rig->group_count * PAWI_NODE_FLOATS);
    pose->moved_count = 0;
    pose->sheared = rig->sheared;
    paw_rig_world_matrices(pose, NULL);
    return pose;
}

paw_result paw_rig_sample(paw_rig_pose *pose, const paw_rig_clip *clip, float seconds) {
    PAWI_REQUIRE(pose && clip && clip->rig == pose->rig, PAW_BAD_ARGUMENT);
    pawi_sample_groups(pose->groups, pose, clip, seconds);
    return PAW_OK;
}

paw_result paw_rig_layer(paw_rig_pose *pose, const paw_rig_clip *clip, float seconds, float weight,
                         const float *mask) {
    PAWI_REQUIRE(pose && clip && clip->rig == pose->rig, PAW_BAD_ARGUMENT);
    pawi_sample_groups(pose->layer, pose, clip, seconds);
    pawi_blend_into(pose, pose->layer, weight, mask);
    return PAW_OK;
}

paw_result paw_rig_blend(paw_rig_pose *pose, const paw_rig_pose *other, float weight,
                         const float *mask) {
    PAWI_REQUIRE(pose && other && other->rig == pose->rig, PAW_BAD_ARGUMENT);
    pawi_note_moved(pose, other->moved, other->moved_count);
    pawi_blend_into(pose, other->groups, weight, mask);
    /* Poses that are blended into each other frame after frame would otherwise shrink to zero. */
    for (uint32_t g = 0; g < pose->rig->group_count; g++) pawi_normalize_group(pose->groups + g);
    return PAW_OK;
}

paw_result paw_rig_add(paw_rig_pose *pose, const paw_rig_clip *clip, float seconds,
                       const paw_rig_pose *reference, float weight, const float *mask) {
    const paw_rig *rig = pose ? pose->rig : NULL;
    pawi_group *from;
    size_t step;
    PAWI_REQUIRE(clip && clip->rig == rig && (!reference || reference->rig == rig),
                 PAW_BAD_ARGUMENT);
    from = reference ? reference->groups : rig->rest;
    if (reference) pawi_note_moved(pose, reference->moved, reference->moved_count);
    step = pawi_set_shares(pose, weight, mask);
    pawi_sample_groups(pose->layer, pose, clip, seconds);
    for (uint32_t g = 0; g < rig->group_count; g++)
        pawi_add_group(pose->groups + g, pose->layer + g, from + g, pose->shares[g * step]);
    pawi_move_weights(pose, pose->layer, from, weight, mask);
    return PAW_OK;
}

uint32_t paw_mask_subtree(float *mask, const paw_rig *rig, const paw_node *top, float weight) {
    uint32_t first = paw_node_index(rig->scene, top), count = 0;
    for (uint32_t slot = 0; top && slot < rig->node_count; slot++) {
        if (!pawi_is_below(rig->scene, rig->nodes[slot], first)) continue;
        mask[slot] = weight;
        count++;
    }
    return count;
}

uint32_t paw_mask_collection(float *mask, const paw_rig *rig, const char *name, float weight) {
    const paw_scene *scene = rig->scene;
    uint32_t count = 0;
    for (uint32_t n = 0; n < scene->bone_collection_count; n++) {
        const paw_bone_collection *collection = paw_bone_collection_at(scene, n);
        if (!pawi_named(scene, collection->name, name)) continue;
        for (uint32_t i = 0; i < collection->bones.count; i++) {
            uint32_t slot = pawi_slot(rig, *paw_bone_member_at(scene, collection->bones.first + i));
            if (slot == PAW_NONE) continue;
            mask[slot] = weight;
            count++;
        }
    }
    return count;
}

uint32_t paw_mask_clip(float *mask, const paw_rig_clip *clip, float weight) {
    uint32_t count = 0;
    for (uint32_t slot = 0; slot < clip->rig->node_count; slot++) {
        const uint32_t *tracks = clip->tracks + (size_t)slot * PAW_MOTION_COUNT;
        uint32_t motion = 0;
        while (motion < PAW_MOTION_COUNT && tracks[motion] == PAW_NONE) motion++;
        if (motion == PAW_MOTION_COUNT) continue;
        mask[slot] = weight;
        count++;
    }
    return count;
}

paw_result paw_rig_get(paw_node_pose *out, const paw_rig_pose *pose, const paw_node *node) {
    uint32_t slot = paw_rig_slot(pose->rig, node);
    PAWI_REQUIRE(slot != PAW_NONE, PAW_BAD_ARGUMENT);
    pawi_get_node(out, pose->groups, slot);
    pawi_normalize_rotation(out->rotation);
    return PAW_OK;
}

paw_result paw_rig_set(paw_rig_pose *pose, const paw_node *node, const paw_node_pose *state) {
    uint32_t slot = paw_rig_slot(pose->rig, node);
    PAWI_REQUIRE(slot != PAW_NONE, PAW_BAD_ARGUMENT);
    pawi_set_node(pose->groups, slot, state);
    for (int i = 0; i < PAWI_TRIPLES; i++) {
        uint32_t triple = slot / 4 * PAWI_NODE_FLOATS + pawi_all_triples[i];
        if (!pawi_is_at_rest(pose->rig, pose->groups, triple)) pawi_note_moved(pose, &triple, 1);
    }
    return PAW_OK;
}

float *paw_rig_weights(paw_rig_pose *pose, const paw_node *node) {
    uint32_t slot = paw_rig_slot(pose->rig, node);
    if (slot == PAW_NONE) return NULL;
    return pawi_weights_after(pose->rig, pose->groups) + pose->rig->first_weights[slot];
}

static float *pawi_placement(const paw_rig_pose *pose) {
    return pose->world + 16 * (size_t)pose->rig->node_count;
}

/* Gives the world matrix of a node outside the rig, which may be PAW_NONE. */
static void pawi_outside_world(float out[16], const paw_rig_pose *pose, uint32_t index) {
    const paw_node *node = paw_node_at(pose->rig->scene, index);
    paw_multiply(out, node ? node->world : pawi_identity, pose->rig->from_scene);
    paw_multiply(out, out, pawi_placement(pose));
}

/* This many groups or matrices are worked on together where that needs room on the stack. */
enum { PAWI_BATCH = 16 };

/* Three short loops are quicker than one, since the processor overlaps their rounds. */
static void pawi_place_groups(paw_rig_pose *pose, uint32_t first, uint32_t count) {
    const pawi_group *groups = pose->groups + first;
    const uint32_t *all_parents = pose->rig->parents + 4 * (size_t)first;
    float *world = pose->world, *out = world + 64 * (size_t)first;
    uint32_t left = pose->rig->node_count - 4 * first;
    int sheared = pose->sheared;
    pawi_lanes doubling[PAWI_BATCH], local[PAWI_BATCH][9];
    for (uint32_t g = 0; g < count; g++) doubling[g] = pawi_doubling(groups + g);
    for (uint32_t g = 0; g < count; g++) pawi_compose(local[g], groups + g, doubling[g], sheared);
    for (uint32_t g = 0; g < count; g++, left -= 4, out += 64) {
        const uint32_t *parents = all_parents + 4 * (size_t)g;
        pawi_place(out, local[g], groups + g, 0, world + parents[0]);
        if (left > 1) pawi_place(out + 16, local[g], groups + g, 1, world + parents[1]);
        if (left > 2) pawi_place(out + 32, local[g], groups + g, 2, world + parents[2]);
        if (left > 3) pawi_place(out + 48, local[g], groups + g, 3, world + parents[3]);
    }
}

void paw_rig_world_matrices(paw_rig_pose *pose, const float placement[16]) {
    const paw_rig *rig = pose->rig;
    if (!placement) placement = rig->parent ? rig->parent->world : pawi_identity;
    memcpy(pawi_placement(pose), placement, sizeof pawi_identity);
    for (uint32_t slot = 0; rig->outsider_count && slot <= rig->outsider_count; slot++)
        pawi_outside_world(pawi_placement(pose) + 16 * (1 + (size_t)slot), pose,
                           paw_rig_node(rig, slot)->parent);
    for (uint32_t first = 0; first < rig->group_count; first += PAWI_BATCH)
        pawi_place_groups(pose, first, pawi_least(PAWI_BATCH, rig->group_count - first));
}

const float *paw_rig_world(const paw_rig_pose *pose, const paw_node *node) {
    size_t slot = paw_rig_slot(pose->rig, node);
    return slot == PAW_NONE ? NULL : pose->world + 16 * slot;
}

/* ---- Skinning and bounds, for either kind of pose ---- */

/* A scene in a rig's pose, in a whole pose, or with neither in its stored pose. */
typedef struct pawi_posed {
    const paw_scene *scene;
    const paw_pose *pose;
    const paw_rig_pose *rig_pose;
} pawi_posed;

/* `spare` is used for a node outside a rig. */
static const float *pawi_world(const pawi_posed *posed, uint32_t node, float spare[16]) {
    size_t slot;
    if (posed->pose) return posed->pose->world + 16 * (size_t)node;
    if (!posed->rig_pose) return paw_node_at(posed->scene, node)->world;
    slot = pawi_slot(posed->rig_pose->rig, node);
    if (slot != PAW_NONE) return posed->rig_pose->world + 16 * slot;
    pawi_outside_world(spare, posed->rig_pose, node);
    return spare;
}

/* Gives NULL for a node without morphs. */
static const float *pawi_weights(const pawi_posed *posed, const paw_node *node) {
    const paw_rig_pose *pose = posed->rig_pose;
    uint32_t slot = pose ? paw_rig_slot(pose->rig, node) : PAW_NONE;
    if (!node->weights.count) return NULL;
    if (slot != PAW_NONE)
        return pawi_weights_after(pose->rig, pose->groups) + pose->rig->first_weights[slot];
    if (posed->pose) return posed->pose->weights + node->weights.first;
    return paw_weight_at(posed->scene, node->weights.first);
}

static int pawi_is_flat(const float m[16]) {
    double x = pawi_length(pawi_load(m)), y = pawi_length(pawi_load(m + 4));
    double z = pawi_length(pawi_load(m + 8));
    return fabs(pawi_determinant(m)) <= 1e-6 * x * y * z ||
           fmin(x, fmin(y, z)) <= 1e-7 * fmax(x, fmax(y, z));
}

/* Gives the matrix from a mesh into its armature's space. As in Blender, a flat armature takes
   every vertex to its origin. */
static void pawi_into_armature(float out[16], const pawi_posed *posed, const paw_node *node,
                               const paw_skin *skin) {
    float inverse[16] = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1}, spare[16];
    const float *armature = pawi_world(posed, skin->armature, spare);
    if (!pawi_is_flat(armature)) paw_invert(inverse, armature);
    paw_multiply(out, pawi_world(posed, paw_node_index(posed->scene, node), spare), inverse);
}

/* Writes the skinning matrices of up to `most` joints of a node's skin, from `first` on. */
static void pawi_skin(float *out, const pawi_posed *posed, const paw_node *node, uint32_t first,
                      uint32_t most) {
    const paw_skin *skin = paw_skin_at(posed->scene, node->skin);
    const paw_rig *rig = posed->rig_pose ? posed->rig_pose->rig : NULL;
    size_t count, prepared = PAW_NONE;
    float spare[16];
    if (!skin) return;
    count = pawi_least(most, skin->joints.count - first);
    if (rig) prepared = pawi_look_up(rig->skins, rig->first_joints, rig->skin_count, node->skin);
    if (prepared != PAW_NONE) {
        const uint32_t *joints = rig->joints + prepared + first;
        const pawi_lanes *bind = rig->inverse_binds + 12 * (prepared + first);
        const float *world = posed->rig_pose->world;
        for (float *to = out; to < out + 16 * count; to += 16, bind += 12) {
            pawi_xyzw rows = pawi_matrix_rows(world + *joints++);
            pawi_write(to, pawi_combined(bind[0], bind[1], bind[2], rows));
            pawi_write(to + 4, pawi_combined(bind[3], bind[4], bind[5], rows));
            pawi_write(to + 8, pawi_combined(bind[6], bind[7], bind[8], rows));
            pawi_write(to + 12, pawi_add(pawi_combined(bind[9], bind[10], bind[11], rows), rows.w));
        }
    } else {
        for (uint32_t i = 0; i < count; i++) {
            const paw_joint *joint = paw_joint_at(posed->scene, skin->joints.first + first + i);
            paw_multiply(out + 16 * (size_t)i, joint->inverse_bind,
                         pawi_world(posed, joint->node, spare));
        }
    }
    if (!(skin->flags & PAW_SKIN_FLOATING)) return;
    pawi_into_armature(spare, posed, node, skin);
    for (size_t i = 0; i < count; i++) paw_multiply(out + 16 * i, spare, out + 16 * i);
}

void paw_skinning_matrices(float *out, const paw_scene *scene, const paw_pose *pose,
                           const paw_node *node) {
    pawi_posed posed = {scene, pose, NULL};
    pawi_skin(out, &posed, node, 0, PAW_NONE);
}

void paw_rig_skinning_matrices(float *out, const paw_rig_pose *pose, const paw_node *node) {
    pawi_posed posed = {pose->rig->scene, NULL, pose};
    pawi_skin(out, &posed, node, 0, PAW_NONE);
}

/* Grows `bounds` to hold a box that has gone through a matrix. */
static void pawi_include_box(double bounds[6], const float box[6], const float matrix[16]) {
    for (int axis = 0; axis < 3; axis++) {
        double least = matrix[12 + axis], greatest = least, size = fabs(least);
        for (int i = 0; i < 3; i++) {
            double a = box[i] * matrix[4 * i + axis], b = box[3 + i] * matrix[4 * i + axis];
            least += a < b ? a : b;
            greatest += a < b ? b : a;
            size += fabs(a) + fabs(b);
        }
        size *= 5e-7; /* This leaves room for the rounding of the vertices. */
        if (least - size < bounds[axis]) bounds[axis] = least - size;
        if (greatest + size > bounds[3 + axis]) bounds[3 + axis] = greatest + size;
    }
}

/* Gives the least and greatest offset that the weighted morphs can give a vertex. */
static void pawi_morph_reach(float reach[6], const paw_scene *scene, const paw_mesh *mesh,
                             const float *weights) {
    memset(reach, 0, 6 * sizeof *reach);
    for (uint32_t m = 0; weights && m < mesh->morphs.count; m++) {
        const paw_morph *morph = paw_morph_at(scene, mesh->morphs.first + m);
        const paw_morph_box *stored = paw_morph_box_of(scene, morph);
        const float *offsets = (const float *)paw_data(scene, morph->positions);
        for (size_t axis = 0; weights[m] != 0 && axis < 3; axis++) {
            float least = stored->least_offset[axis], greatest = stored->greatest_offset[axis];
            if (least > greatest) {
                least = greatest = 0;
                for (size_t i = axis; i < 3 * (size_t)morph->count; i += 3) {
                    if (offsets[i] < least) least = offsets[i];
                    if (offsets[i] > greatest) greatest = offsets[i];
                }
            }
            reach[axis] += weights[m] * (weights[m] < 0 ? greatest : least);
            reach[3 + axis] += weights[m] * (weights[m] < 0 ? least : greatest);
        }
    }
}

/* A skinned vertex is a weighted mean of where its joints take it, so it stays within the bounds
   of the joints' boxes. */
static void pawi_include_mesh(double bounds[6], const pawi_posed *posed, const paw_node *node,
                              const float world[16]) {
    const paw_scene *scene = posed->scene;
    const paw_mesh *mesh = paw_mesh_at(scene, node->mesh);
    paw_span boxes = paw_mesh_box_of(scene, mesh)->joint_boxes;
    int skinned = node->skin != PAW_NONE && mesh->joint_count;
    float reach[6], moved[6], skinning[16 * PAWI_BATCH];
    pawi_morph_reach(reach, scene, mesh, pawi_weights(posed, node));
    for (uint32_t joint = 0; joint < (skinned ? mesh->joint_count : 1); joint++) {
        const float *box = mesh->bounds;
        if (skinned && joint % PAWI_BATCH == 0) pawi_skin(skinning, posed, node, joint, PAWI_BATCH);
        if (skinned && joint < boxes.count) box = paw_joint_box_at(scene, boxes.first + joint);
        if (box[0] > box[3]) continue;
        for (int i = 0; i < 6; i++) moved[i] = box[i] + reach[i];
        pawi_include_box(bounds, moved, skinned ? skinning + 16 * (joint % PAWI_BATCH) : world);
    }
}

static uint32_t pawi_scatter_count(const pawi_posed *posed) {
    return posed->rig_pose ? posed->rig_pose->rig->scatter_count : posed->scene->scatter_count;
}

static const paw_scatter *pawi_scatter(const pawi_posed *posed, uint32_t n) {
    return paw_scatter_at(posed->scene, posed->rig_pose ? posed->rig_pose->rig->scatters[n] : n);
}

static void pawi_bounds(float out[6], const pawi_posed *posed, const paw_node *node) {
    const paw_scene *scene = posed->scene;
    uint32_t index = paw_node_index(scene, node);
    double bounds[6] = {HUGE_VAL, HUGE_VAL, HUGE_VAL, -HUGE_VAL, -HUGE_VAL, -HUGE_VAL};
    float spare[16], placed[16];
    const float *world = pawi_world(posed, index, spare);
    if (node->mesh != PAW_NONE) pawi_include_mesh(bounds, posed, node, world);
    for (uint32_t n = 0; n < pawi_scatter_count(posed); n++) {
        const paw_scatter *scatter = pawi_scatter(posed, n);
        const paw_mesh *mesh = paw_mesh_at(scene, scatter->mesh);
        for (uint32_t i = 0; scatter->node == index && mesh && i < scatter->instances.count; i++) {
            paw_multiply(placed, paw_instance_at(scene, scatter->instances.first + i), world);
            pawi_include_box(bounds, mesh->bounds, placed);
        }
    }
    for (int i = 0; i < 6; i++)
        out[i] = bounds[0] > bounds[3] ? world[12 + i % 3] : (float)bounds[i];
}

void paw_bounds(float out[6], const paw_scene *scene, const paw_pose *pose, const paw_node *node) {
    pawi_posed posed = {scene, pose, NULL};
    pawi_bounds(out, &posed, node);
}

void paw_rig_bounds(float out[6], const paw_rig_pose *pose, const paw_node *node) {
    pawi_posed posed = {pose->rig->scene, NULL, pose};
    pawi_bounds(out, &posed, node);
}

/* Tells whether all of a box has clip coordinates with `sign * clip[axis] > limit * w`. */
static int pawi_is_beyond(const float bounds[6], const float m[16], int axis, double sign,
                          double limit) {
    double nearest = sign * m[12 + axis] - limit * m[15];
    for (int i = 0; i < 3; i++) {
        double slope = sign * m[4 * i + axis] - limit * m[4 * i + 3];
        nearest += slope * bounds[slope < 0 ? 3 + i : i];
    }
    return nearest > 0;
}

int paw_in_frustum(const float bounds[6], const float view_projection[16],
                   const paw_target *target) {
    for (int axis = 0; axis < 3; axis++) {
        double least = axis < 2 ? -1 : target->depth_range[0];
        double greatest = axis < 2 ? 1 : target->depth_range[1];
        if (pawi_is_beyond(bounds, view_projection, axis, 1, greatest) ||
            pawi_is_beyond(bounds, view_projection, axis, -1, -least))
            return 0;
    }
    return 1;
}

/* ---- Curves ---- */

void paw_follow_curve(paw_curve_point *out, float direction[3], const paw_scene *scene,
                      const paw_curve *curve, float distance) {
    const paw_curve_point *start, *end;
    uint32_t low = 0, high = curve->line.count - 1;
    double length = curve->length, share;
    pawi_vector step;
    if (curve->flags & PAW_CURVE_CLOSED && length > 0)
        distance = (float)(distance - floor(distance / length) * length);
    distance = pawi_clamp(distance, 0, curve->length);
    /* This finds the first corner past the distance, or else the first at the end of the line. */
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        float reached = paw_curve_point_at(scene, curve->line.first + middle)->distance;
        if (reached > distance || reached >= curve->length) high = middle;
        else low = middle + 1;
    }
    start = paw_curve_point_at(scene, curve->line.first + low - (low > 0));
    end = paw_curve_point_at(scene, curve->line.first + low);
    length = (double)end->distance - start->distance;
    share = length > 0 ? ((double)distance - start->distance) / length : 0;
    step = pawi_plus(pawi_load(end->position), pawi_load(start->position), -1);
    pawi_store(out->position, pawi_plus(pawi_load(start->position), step, share));
    out->tilt = (float)(start->tilt + (end->tilt - start->tilt) * share);
    out->radius = (float)(start->radius + (end->radius - start->radius) * share);
    out->distance = distance;
    if (direction) pawi_store(direction, pawi_unit(step));
}

/* ---- Loops, events and root motion ---- */

/* Gives the seconds after which a clip repeats, or 0 if it does not. */
static double pawi_period(const paw_clip *clip, int loop) {
    return loop && clip && clip->duration > 0 ? clip->duration : 0;
}

/* Counts the whole loops before a time. */
static double pawi_lap(double seconds, double period) {
    return period > 0 ? floor(seconds / period) : 0;
}

int paw_clip_loops(const paw_scene *scene, const paw_clip *clip) {
    return clip && paw_clip_detail_of(scene, clip)->flags & PAW_CLIP_LOOPS;
}

float paw_clip_time(const paw_clip *clip, double seconds, int loop) {
    double period = pawi_period(clip, loop);
    if (!clip) return 0;
    return pawi_clamp((float)(seconds - pawi_lap(seconds, period) * period), 0, clip->duration);
}

paw_passed_event paw_events(const paw_scene *scene, const paw_clip *clip, double start, double end,
                            int loop) {
    double period = pawi_period(clip, loop), direction = end < start ? -1 : 1;
    double first = pawi_lap(start, period), last = pawi_lap(end, period);
    paw_passed_event passed = {NULL, 0, scene, {0, 0}, start, end, period, 0, 1, 0};
    if (clip) passed.events = clip->events;
    if (!(period > 0)) return passed;
    /* An event at either end of the clip can belong to a neighbouring loop. */
    passed.lap = first - direction;
    passed.laps_left = (uint32_t)fmin(fabs(last - first), 65536) + 3;
    return passed;
}

int paw_next_event(paw_passed_event *passed) {
    int backwards = passed->end < passed->start;
    for (; passed->laps_left; passed->laps_left--) {
        while (passed->next < passed->events.count) {
            uint32_t n = passed->next++;
            double time;
            if (backwards) n = passed->events.count - 1 - n;
            passed->event = paw_event_at(passed->scene, passed->events.first + n);
            passed->time = time = passed->lap * passed->period + passed->event->time;
            if (backwards ? passed->end < time && time <= passed->start
                          : passed->start <= time && time < passed->end)
                return 1;
        }
        passed->lap += backwards ? -1 : 1;
        passed->next = 0;
    }
    return 0;
}

/* A turn about +Y, and then a move along the ground. */
typedef struct pawi_move { double x, z, turn; } pawi_move;

static pawi_move pawi_move_of(double x, double z, double turn) {
    pawi_move move = {x, z, turn};
    return move;
}

static pawi_move pawi_then(pawi_move a, pawi_move b) {
    double cosine = cos(b.turn), sine = sin(b.turn);
    return pawi_move_of(a.x * cosine + a.z * sine + b.x, a.z * cosine - a.x * sine + b.z,
                        a.turn + b.turn);
}

/* Repeats a move any whole number of times, or undoes it. The steps are a geometric series. */
static pawi_move pawi_repeated(pawi_move move, double times) {
    const double circle = 6.283185307179586;
    double half = (move.turn - circle * floor(move.turn / circle + 0.5)) / 2;
    double factor = half != 0 ? sin(times * half) / sin(half) : times;
    pawi_move result = pawi_then(pawi_move_of(move.x * factor, move.z * factor, 0),
                                 pawi_move_of(0, 0, (times - 1) * half));
    result.turn = times * move.turn;
    return result;
}

static pawi_move pawi_move_at(const paw_scene *scene, const paw_root_motion *motion,
                              double seconds) {
    float key[PAW_ROOT_MOTION_WIDTH];
    pawi_sample_keys(key, PAWI_KEYS(scene, motion, PAW_ROOT_MOTION_WIDTH), (float)seconds);
    return pawi_move_of(key[0], key[1], key[2]);
}

static const paw_root_motion *pawi_find_root_motion(const paw_scene *scene, const paw_clip *clip,
                                                    const paw_node *rig) {
    const paw_clip_detail *detail = paw_clip_detail_of(scene, clip);
    for (uint32_t i = 0; detail && i < detail->root_motions.count; i++) {
        const paw_root_motion *motion = paw_root_motion_at(scene, detail->root_motions.first + i);
        if (!rig || pawi_is_below(scene, motion->node, paw_node_index(scene, rig))) return motion;
    }
    return NULL;
}

void paw_travel(float out[16], const paw_scene *scene, const paw_clip *clip, const paw_node *rig,
                double start, double end, int loop, float weight) {
    const paw_root_motion *motion = pawi_find_root_motion(scene, clip, rig);
    double period = pawi_period(clip, loop);
    double first = pawi_lap(start, period), last = pawi_lap(end, period);
    pawi_move move;
    memcpy(out, pawi_identity, sizeof pawi_identity);
    if (!motion) return;
    move = pawi_move_at(scene, motion, end - last * period);
    move = pawi_then(move, pawi_repeated(pawi_move_at(scene, motion, period), last - first));
    move = pawi_then(move, pawi_repeated(pawi_move_at(scene, motion, start - first * period), -1));
    move = pawi_then(pawi_move_of(-motion->pivot[0], -motion->pivot[1], 0),
                     pawi_move_of(move.x * weight, move.z * weight, move.turn * weight));
    out[0] = out[10] = (float)cos(move.turn);
    out[8] = (float)sin(move.turn);
    out[2] = -out[8];
    out[12] = (float)(move.x + motion->pivot[0]);
    out[14] = (float)(move.z + motion->pivot[1]);
}

/* ---- Animated material inputs and custom properties ---- */

const paw_value_track *paw_find_value_track(const paw_scene *scene, const paw_clip *clip,
                                            uint32_t owner_kind, uint32_t owner, const char *name,
                                            uint32_t flags) {
    const paw_clip_detail *detail = paw_clip_detail_of(scene, clip);
    for (uint32_t i = 0; detail && i < detail->value_tracks.count; i++) {
        const paw_value_track *track = paw_value_track_at(scene, detail->value_tracks.first + i);
        if (track->owner_kind == owner_kind && track->owner == owner &&
            !((track->flags ^ flags) & PAW_VALUE_CUSTOM) && pawi_named(scene, track->name, name))
            return track;
    }
    return NULL;
}

uint32_t paw_sample_value(float *out, uint32_t room, const paw_scene *scene,
                          const paw_value_track *track, float seconds) {
    float numbers[PAW_MAX_VALUE_WIDTH];
    if (!track || track->owner_kind >= PAW_VALUE_OWNER_COUNT) return 0;
    pawi_sample_keys(numbers, PAWI_KEYS(scene, track, track->width), seconds);
    room = pawi_least(room, track->width);
    for (uint32_t i = 0; i < room; i++) out[i] = numbers[i];
    return room;
}

/* ---- Drawing ---- */

paw_draw paw_draws(const paw_scene *scene, const paw_pose *pose) {
    paw_draw draw;
    memset(&draw, 0, sizeof draw);
    draw.scene = scene;
    draw.pose = pose;
    return draw;
}

paw_draw paw_rig_draws(const paw_rig_pose *pose) {
    paw_draw draw = paw_draws(pose->rig->scene, NULL);
    draw.rig_pose = pose;
    return draw;
}

static int pawi_is_shown(const pawi_posed *posed, const paw_node *node) {
    float visible = node->flags & PAW_NODE_HIDDEN ? 0.0f : 1.0f;
    if (posed->pose) visible = posed->pose->nodes[paw_node_index(posed->scene, node)].visible;
    if (posed->rig_pose) {
        uint32_t slot = paw_rig_slot(posed->rig_pose->rig, node);
        size_t offset = pawi_lane_offset(slot, offsetof(paw_node_pose, visible));
        memcpy(&visible, (const char *)posed->rig_pose->groups + offset, sizeof visible);
    }
    return visible >= 0.5f;
}

/* Moves on to the next node, or after them to the next scatter, and returns 0 if there is none.
   `mesh` is NULL if it draws nothing. */
static int pawi_next_mesh(paw_draw *draw) {
    const paw_scene *scene = draw->scene;
    const paw_rig *rig = draw->rig_pose ? draw->rig_pose->rig : NULL;
    pawi_posed posed = {scene, draw->pose, draw->rig_pose};
    uint32_t node_count = rig ? rig->node_count : scene->node_count, next = draw->next, index;
    const paw_scatter *scatter;
    const paw_node *node;
    int stored;
    if (next == node_count + pawi_scatter_count(&posed)) return 0;
    scatter = next < node_count ? NULL : pawi_scatter(&posed, next - node_count);
    index = scatter ? scatter->node : rig ? rig->nodes[next] : next;
    node = paw_node_at(scene, index);
    stored = (node->flags & PAW_NODE_MIRRORED) != 0;
    draw->next++;
    draw->node = node;
    draw->scatter = scatter;
    draw->submesh = 0;
    draw->mesh = paw_mesh_at(scene, scatter ? scatter->mesh : node->mesh);
    if (draw->mesh && !pawi_is_shown(&posed, node)) draw->mesh = NULL;
    if (!draw->mesh) return 1;
    draw->world = rig ? paw_rig_world(draw->rig_pose, node) : pawi_world(&posed, index, NULL);
    draw->mirrored = rig || draw->pose ? paw_is_mirrored(draw->world) : stored;
    draw->instances = scatter ? paw_instance_at(scene, scatter->instances.first) : pawi_identity;
    draw->instance_count = scatter ? scatter->instances.count : 1;
    draw->skin = scatter || !draw->mesh->joint_count ? NULL : paw_skin_at(scene, node->skin);
    draw->weights = scatter ? NULL : pawi_weights(&posed, node);
    draw->shadow_only = (scatter ? scatter->flags & PAW_SCATTER_SHADOW_ONLY
                                 : node->flags & PAW_NODE_SHADOW_ONLY) != 0;
    draw->no_shadow =
        (scatter ? scatter->flags & PAW_SCATTER_NO_SHADOW : node->flags & PAW_NODE_NO_SHADOW) != 0;
    if (scatter) draw->mirrored ^= stored ^ ((scatter->flags & PAW_SCATTER_MIRRORED) != 0);
    return 1;
}

int paw_next_draw(paw_draw *draw) {
    const paw_scene *scene = draw->scene;
    paw_span materials;
    draw->submesh++;
    while (!draw->mesh || draw->submesh >= draw->mesh->submeshes.count)
        if (!pawi_next_mesh(draw)) return 0;
    materials = draw->scatter ? draw->scatter->materials : draw->node->materials;
    draw->material = paw_material_at(scene, *paw_slot_at(scene, materials.first + draw->submesh));
    paw_use_lod(draw, 0);
    return 1;
}

void paw_use_lod(paw_draw *draw, uint32_t level) {
    paw_span lods = draw->mesh->lods, submeshes = draw->mesh->submeshes;
    const paw_submesh *submesh;
    if (level > lods.count) level = lods.count;
    if (level) submeshes = paw_lod_at(draw->scene, lods.first + level - 1)->submeshes;
    submesh = paw_submesh_at(draw->scene, submeshes.first + draw->submesh);
    draw->first_index = submesh->first_index;
    draw->index_count = submesh->index_count;
}

/* Gives the most by which a matrix lengthens a vector. With shear it may give more than that. */
static double pawi_stretch(const float m[16]) {
    double most = 0;
    for (int i = 0; i < 12; i += 4) {
        double sum = 0;
        for (int j = 0; j < 12; j += 4) sum += fabs(pawi_dot(pawi_load(m + i), pawi_load(m + j)));
        most = fmax(most, sum);
    }
    return sqrt(most);
}

uint32_t paw_pick_lod(const paw_scene *scene, const paw_mesh *mesh, const float world[16],
                      const float view[16], const float projection[16], float viewport_height,
                      float pixels) {
    float placed[16];
    double nearest, pixels_per_metre;
    uint32_t level = 0;
    paw_multiply(placed, world, view);
    nearest = placed[14];
    for (int axis = 0; axis < 3; axis++) {
        double along = placed[4 * axis + 2];
        nearest += fmin(along * mesh->bounds[axis], along * mesh->bounds[3 + axis]);
    }
    nearest = nearest * projection[11] + projection[15]; /* Clip w, which is 1 if orthographic. */
    if (!(nearest > 0)) return 0;
    pixels_per_metre = pawi_stretch(placed) * fabs(projection[5]) * viewport_height / 2 / nearest;
    for (uint32_t i = 0; i < mesh->lods.count; i++) {
        if (!(paw_lod_at(scene, mesh->lods.first + i)->error * pixels_per_metre <= pixels)) break;
        level++;
    }
    return level;
}

#undef PAWI_AT
#undef PAWI_FINDER
#undef PAWI_KEYS
#undef PAWI_PARALLEL
#undef PAWI_RECORD
#undef PAWI_REQUIRE_KEYS
#undef PAWI_TAKE
#undef PAWI_REQUIRE
#endif

/*
MIT License

Copyright (c) 2027 The Southpaw authors

Permission is hereby granted, free of charge, to any person obtaining a copy
of this software and associated documentation files (the "Software"), to deal
in the Software without restriction, including without limitation the rights
to use, copy, modify, merge, publish, distribute, sublicense, and/or sell
copies of the Software, and to permit persons to whom the Software is
furnished to do so, subject to the following conditions:

The above copyright notice and this permission notice shall be included in all
copies or substantial portions of the Software.

THE SOFTWARE IS PROVIDED "AS IS", WITHOUT WARRANTY OF ANY KIND, EXPRESS OR
IMPLIED, INCLUDING BUT NOT LIMITED TO THE WARRANTIES OF MERCHANTABILITY,
FITNESS FOR A PARTICULAR PURPOSE AND NONINFRINGEMENT. IN NO EVENT SHALL THE
AUTHORS OR COPYRIGHT HOLDERS BE LIABLE FOR ANY CLAIM, DAMAGES OR OTHER
LIABILITY, WHETHER IN AN ACTION OF CONTRACT, TORT OR OTHERWISE, ARISING FROM,
OUT OF OR IN CONNECTION WITH THE SOFTWARE OR THE USE OR OTHER DEALINGS IN THE
SOFTWARE.
*/
