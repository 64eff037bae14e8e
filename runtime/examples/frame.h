/* A picture's draw calls, in terms that suit any graphics API. MIT licence. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    POSITION,
    NORMAL,
    TANGENT,
    UV,
    WEIGHTS,
    MORE_WEIGHTS,
    JOINTS,
    MORE_JOINTS,
    POSITION_DELTA,
    NORMAL_DELTA,
    ATTRIBUTES
};
enum { PALETTE, WHITE, FIRST_IMAGE }; /* The textures. The palette holds skinning matrices. */
enum { LIT_VIEW, COLOR_VIEW, NORMAL_VIEW, DEPTH_VIEW, VIEWS };
enum { MAX_LEVELS = 17 };

/* The shaders' uniform block. They know each line of loose floats as one vector. */
typedef struct {
    float world[16], view[16], projection[16];
    float scale[POSITION_DELTA][4], offset[POSITION_DELTA][4]; /* Of each stream. */
    float color_uv[2][4], normal_uv[2][4];                     /* From (u, v, 1) to a map's. */
    float base_color[4];
    float /* surface */ metallic, roughness, normal_strength, alpha_cutoff;
    float /* packing */ folded_normal, folded_tangent, bc5_normal_map, first_joint;
    float eye[4], to_sun[4], sun[4], ambient[4];
    float /* picture */ depth_range[2], view_kind, reflectance;
} Constants;

typedef struct {
    uint32_t offset, stride, format;
} Attribute; /* In the frame's bytes. */

typedef struct {
    const void *texels;
    uint32_t width, height, row_pitch, rows;
    uint32_t offset; /* In the frame's bytes, if a GPU can copy it from there; otherwise 0. */
} Level;

typedef struct {
    uint32_t dxgi_format, vulkan_format, opengl_format, compressed, level_count;
    Level levels[MAX_LEVELS];
} Texture;

typedef struct {
    Attribute attributes[ATTRIBUTES];
    uint32_t vertex_count, index_offset, index_size, index_count;
    uint32_t color_map, normal_map; /* In the frame's textures. */
    int cull, clockwise;
    Constants constants;
} Draw;

typedef struct {
    const char *target_name;
    uint32_t width, height;
    int reversed_z;
    uint8_t *bytes; /* The one vertex and index buffer: the file, and then what is appended. */
    size_t size;
    Texture *textures;
    Draw *draws;
    uint32_t texture_count, draw_count;
} Frame;

static void require(int holds, const char *what) {
    if (holds) return;
    fprintf(stderr, "Failed: %s\n", what);
    exit(1);
}

static void *resize(void *memory, size_t count, size_t size) {
    memory = realloc(memory, count * size + 1);
    require(memory != NULL, "allocating memory");
    return memory;
}

static void *allocate(size_t count, size_t size) {
    return memset(resize(NULL, count, size), 0, count * size);
}

/* Adds zeros to the frame's bytes, and returns where they start. */
static uint32_t append(Frame *frame, size_t size) {
    size_t start = (frame->size + 15) / 16 * 16;
    require(start + size <= UINT32_MAX, "fitting the scene into one buffer");
    frame->bytes = resize(frame->bytes, frame->size = start + size, 1);
    memset(frame->bytes + start, 0, size);
    return (uint32_t)start;
}
