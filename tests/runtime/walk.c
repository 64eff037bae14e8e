/* Uses every function of the header on one file: the fuzzer's target, and a library for the tests.
   It is C99 and C++, and follows each reference as an engine would, without checks of its own. */
#define SOUTHPAW_IMPLEMENTATION
#include "southpaw.h"

#include <stdlib.h>

static volatile double sink;

/* Exactly this many, so that a sanitizer sees the first byte too far. */
static float *new_floats(size_t count) {
    return (float *)malloc(count ? count * sizeof(float) : 1);
}

static void touch(const void *bytes, uint64_t size) {
    if (size) sink = ((const unsigned char *)bytes)[0] + ((const unsigned char *)bytes)[size - 1];
}

static void skin_vertex(float point[4], const paw_draw *draw, const float *skinning,
                        uint32_t vertex) {
    float sum[4] = {0, 0, 0, 0}, joints[4], weights[4], moved[4];
    for (uint32_t set = 0; set < 2; set++) {
        const paw_stream *stream =
            paw_nth_stream(draw->scene, draw->mesh, PAW_SEMANTIC_JOINTS, set);
        if (!stream) break;
        paw_decode(joints, draw->scene, stream, vertex);
        stream = paw_nth_stream(draw->scene, draw->mesh, PAW_SEMANTIC_WEIGHTS, set);
        paw_decode(weights, draw->scene, stream, vertex);
        for (int i = 0; i < 4; i++) {
            paw_transform_point(moved, point, skinning + 16 * (size_t)joints[i]);
            for (int axis = 0; axis < 3; axis++) sum[axis] += weights[i] * moved[axis];
        }
    }
    memcpy(point, sum, sizeof sum);
}

static float *morphed_positions(const paw_draw *draw) {
    const paw_stream *stream = paw_stream_at(draw->scene, draw->mesh->streams.first);
    float *positions = new_floats(3 * (size_t)draw->mesh->vertex_count), value[4];
    for (uint32_t vertex = 0; vertex < draw->mesh->vertex_count; vertex++) {
        paw_decode(value, draw->scene, stream, vertex);
        memcpy(positions + 3 * (size_t)vertex, value, 3 * sizeof *value);
    }
    paw_apply_morphs(positions, NULL, draw->scene, draw->mesh, draw->weights);
    return positions;
}

/* Needs paw_check. Appends the draw's corners, wound outward, while there is room. */
static size_t draw_corners(float *out, size_t room, const paw_draw *draw) {
    float *positions = morphed_positions(draw), point[4];
    float *skinning = new_floats(draw->skin ? 16 * (size_t)draw->skin->joints.count : 0);
    size_t count = 0;
    if (draw->skin) paw_skinning_matrices(skinning, draw->scene, draw->pose, draw->node);
    for (size_t copy = 0; copy < draw->instance_count; copy++)
        for (uint32_t i = 0; i < draw->index_count && count < room; i++) {
            uint32_t corner = draw->mirrored ? i - i % 3 + 2 - i % 3 : i;
            uint32_t vertex = paw_vertex_index(draw->scene, draw->mesh, draw->first_index + corner);
            paw_transform_point(point, positions + 3 * (size_t)vertex, draw->instances + 16 * copy);
            if (draw->skin) skin_vertex(point, draw, skinning, vertex);
            else paw_transform_point(point, point, draw->world);
            memcpy(out + 3 * count++, point, 3 * sizeof *point);
        }
    free(positions);
    free(skinning);
    return count;
}

static void walk_properties(const paw_scene *scene, paw_span span) {
    const paw_property *property;
    for (uint32_t n = 0; (property = paw_nth_property(scene, span, n)) != NULL; n++) {
        if (!paw_find_property(scene, span, paw_text(scene, property->name))) abort();
        sink = (double)strlen(paw_property_text(scene, property, ""));
        sink = paw_property_number(scene, property, property->numbers.count - 1, 0);
        walk_properties(scene, paw_members(scene, property));
    }
}

static void walk_meshes(const paw_scene *scene) {
    for (uint32_t m = 0; m < scene->mesh_count; m++) {
        const paw_mesh *mesh = paw_mesh_at(scene, m);
        float *normals = (float *)calloc(3 * (size_t)mesh->vertex_count + 1, sizeof(float));
        float *weights = new_floats(mesh->morphs.count), value[4];
        if (!paw_find_mesh(scene, paw_text(scene, mesh->name))) abort();
        touch(paw_data(scene, mesh->indices), (uint64_t)mesh->index_count * mesh->index_size);
        for (uint32_t i = 0; i < mesh->streams.count; i++) {
            const paw_stream *stream = paw_stream_at(scene, mesh->streams.first + i);
            const char *name = paw_text(scene, stream->name);
            if (!paw_find_stream(scene, mesh, stream->semantic, name)) abort();
            for (uint32_t v = 0; v <= mesh->vertex_count; v++) paw_decode(value, scene, stream, v);
        }
        for (uint32_t i = 0; i < mesh->morphs.count; i++) weights[i] = 1;
        paw_apply_morphs(NULL, normals, scene, mesh, weights);
        walk_properties(scene, mesh->properties);
        free(normals);
        free(weights);
    }
}

static void walk_surfaces(const paw_scene *scene) {
    for (uint32_t i = 0; i < scene->material_count; i++) {
        const paw_material *material = paw_material_at(scene, i);
        const paw_texture *texture = paw_texture_at(scene, material->roughness_map);
        if (!paw_find_material(scene, paw_text(scene, material->name))) abort();
        if (paw_material_index(scene, material) != i) abort();
        sink = paw_reflectance(material);
        if (texture) sink = paw_image_at(scene, texture->image)->width;
        walk_properties(scene, material->properties);
    }
    for (uint32_t m = 0; m < scene->image_count; m++) {
        const paw_image *image = paw_image_at(scene, m);
        if (!paw_find_image(scene, paw_text(scene, image->name))) abort();
        touch(paw_data(scene, image->data), image->data.size);
        for (uint32_t i = 0; i < image->levels.count; i++) {
            const paw_level *level = paw_level_at(scene, image->levels.first + i);
            const void *texels = paw_level_data(scene, image, level, NULL);
            if (texels) touch(texels, (uint64_t)level->row_pitch * level->rows);
        }
    }
}

static void walk_nodes(const paw_scene *scene) {
    for (uint32_t i = 0; i < scene->node_count; i++) {
        const paw_node *node = paw_node_at(scene, i);
        const paw_light *light = paw_light_at(scene, node->light);
        if (paw_node_index(scene, paw_find_node(scene, paw_text(scene, node->name))) > i) abort();
        if (light && !paw_find_light(scene, paw_text(scene, light->name))) abort();
        for (uint32_t c = 0; c < node->collections.count; c++) {
            uint32_t index = *paw_membership_at(scene, node->collections.first + c);
            const paw_collection *collection = paw_collection_at(scene, index);
            if (!paw_find_collection(scene, paw_text(scene, collection->name))) abort();
        }
        walk_properties(scene, node->properties);
    }
    sink = paw_find_node(scene, "Hero/hand.L") != NULL;
    sink = paw_find_camera(scene, "Crate/Lid/left") != NULL;
}

static void walk_cameras(const paw_scene *scene) {
    float matrix[16];
    for (uint32_t c = 0; c < scene->camera_count; c++) {
        const paw_camera *camera = paw_camera_at(scene, c);
        const float *world = paw_node_at(scene, camera->node)->world, *range = camera->clip_range;
        paw_view_matrix(matrix, world);
        paw_normal_matrix(matrix, world);
        paw_look_at(matrix, world + 12, world + 8, world + 4);
        for (uint32_t t = 0; t < scene->target_count; t++) {
            const paw_target *target = paw_target_at(scene, t);
            const float *stored = paw_projection_at(scene, camera->projections.first + t);
            if (!paw_find_target(scene, paw_text(scene, target->name))) abort();
            paw_upload_matrix(matrix, stored, target, PAW_V_TIMES_M);
            sink = paw_needs_transpose(target->packing, PAW_M_TIMES_V);
            paw_camera_projection(matrix, camera, target, 0, t % 4);
            paw_perspective(matrix, target, camera->aspect, 1, range[0], range[1], 0);
            paw_orthographic(matrix, target, camera->lens, 1, range[0], range[1], 0);
        }
    }
}

static void walk_draws(const paw_scene *scene, const paw_pose *pose, int checked) {
    float corners[3 * 64];
    for (paw_draw draw = paw_draws(scene, pose); paw_next_draw(&draw);) {
        const float *any = draw.world;
        sink = draw.material->alpha + draw.instances[16 * (size_t)draw.instance_count - 1];
        if (checked) draw_corners(corners, 64, &draw);
        paw_use_lod(&draw, paw_pick_lod(scene, draw.mesh, any, any, any, 100, 1) + 1);
        if (checked) draw_corners(corners, 64, &draw);
    }
}

static void walk_clips(const paw_scene *scene, int checked) {
    size_t floats = paw_pose_size(scene) / sizeof(float);
    float *first = new_floats(floats), *second = new_floats(floats);
    uint32_t *map = (uint32_t *)malloc(scene->node_count ? 4 * (size_t)scene->node_count : 1);
    paw_pose a, b;
    paw_pose_init(&a, scene, first);
    paw_pose_init(&b, scene, second);
    for (uint32_t c = 0; c < scene->clip_count; c++) {
        const paw_clip *clip = paw_clip_at(scene, c);
        if (!paw_find_clip(scene, paw_text(scene, clip->name))) abort();
        for (uint32_t i = 0; i < clip->events.count; i++)
            sink = paw_event_at(scene, clip->events.first + i)->time;
        for (int step = -1; step < 5; step++)
            paw_sample(&a, scene, clip, clip->duration * (float)step / 3);
        paw_match_clip(map, scene, c % 2 ? NULL : paw_node_at(scene, 3), scene, clip);
        paw_sample_matched(&b, scene, map, scene, clip, 0.3f);
        paw_blend(&a, scene, &a, &b, 0.5f);
        paw_world_matrices(&a, scene);
        walk_draws(scene, &a, checked);
    }
    free(first);
    free(second);
    free(map);
}

#ifdef __cplusplus
extern "C" {
#endif

/* Up to `room` corners of all that is drawn at a level of detail. Returns how many. */
size_t world_corners(float *out, size_t room, const paw_scene *scene, const paw_pose *pose,
                     uint32_t level) {
    size_t count = 0;
    for (paw_draw draw = paw_draws(scene, pose); paw_next_draw(&draw);) {
        paw_use_lod(&draw, level);
        count += draw_corners(out + 3 * count, room - count, &draw);
    }
    return count;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    paw_scene scene;
    paw_result result = paw_open(&scene, bytes, size);
    int checked = paw_check(&scene) == PAW_OK;
    if (!strcmp(paw_result_text(result), "unknown result")) abort();
    if (result != PAW_OK) return 0;
    walk_properties(&scene, scene.info->properties);
    walk_nodes(&scene);
    walk_meshes(&scene);
    walk_surfaces(&scene);
    walk_cameras(&scene);
    walk_draws(&scene, NULL, checked);
    walk_clips(&scene, checked);
    return 0;
}

#ifdef __cplusplus
}
#endif
