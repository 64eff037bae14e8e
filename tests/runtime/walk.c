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
    if (draw->rig_pose && draw->skin)
        paw_rig_skinning_matrices(skinning, draw->rig_pose, draw->node);
    else if (draw->skin)
        paw_skinning_matrices(skinning, draw->scene, draw->pose, draw->node);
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
        sink = paw_property_node(scene, property) != NULL;
        walk_properties(scene, paw_members(scene, property));
    }
}

static void walk_attributes(const paw_scene *scene, paw_span attributes, uint64_t count) {
    for (uint32_t i = 0; i < attributes.count; i++) {
        const char *name = paw_text(scene, paw_attribute_at(scene, attributes.first + i)->name);
        const paw_attribute *found = paw_find_attribute(scene, attributes, name);
        if (found) touch(paw_data(scene, found->data), 4 * count * found->components);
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
        sink = paw_find_morph(scene, mesh, "Frown");
        walk_attributes(scene, paw_mesh_attributes_of(scene, mesh)->attributes, mesh->vertex_count);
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
        for (uint32_t kind = 0; kind <= PAW_INPUT_KIND_COUNT; kind++) {
            uint32_t map = paw_material_input(scene, material, kind).map;
            if (map != PAW_NONE) sink = paw_texture_at(scene, map)->image;
        }
        sink = paw_find_extra_texture(scene, material, "Lightmap") != NULL;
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
    const paw_target *target = paw_target_at(scene, 0);
    float bounds[6];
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
        paw_bounds(bounds, scene, NULL, node);
        if (target) sink = paw_in_frustum(bounds, node->world, target);
        sink = (double)strlen(paw_text(scene, paw_node_prefab_of(scene, node)->prefab));
        walk_properties(scene, node->properties);
    }
    sink = paw_find_node(scene, "Hero/hand.L") != NULL;
    sink = paw_find_camera(scene, "Crate/Lid/left") != NULL;
}

static void walk_colliders(const paw_scene *scene, paw_span colliders, int checked) {
    for (uint32_t c = 0; c < colliders.count; c++) {
        const paw_collider *collider = paw_collider_at(scene, colliders.first + c);
        const paw_collision_mesh *mesh = paw_collision_mesh_at(scene, collider->mesh);
        if (collider->shape != PAW_COLLIDER_SHAPE_MESH || !checked) continue;
        for (uint32_t i = 0; i < mesh->indices.count; i++) {
            uint32_t vertex = *paw_collision_index_at(scene, mesh->indices.first + i / 3 * 3 + 2);
            sink = paw_collision_position_at(scene, mesh->positions.first + vertex)[2];
        }
    }
}

static void walk_level(const paw_scene *scene, int checked) {
    for (uint32_t i = 0; i < scene->node_count; i++) {
        const paw_node_physics *physics = paw_node_physics_of(scene, paw_node_at(scene, i));
        const paw_body_joint *joint = paw_body_joint_at(scene, physics->joint);
        if (physics->body != PAW_NONE) sink = paw_body_at(scene, physics->body)->mass;
        if (joint) sink = paw_node_at(scene, joint->second)->depth;
        walk_colliders(scene, physics->colliders, checked);
    }
    for (uint32_t i = 0; i < scene->scatter_count; i++) {
        const paw_scatter *scatter = paw_scatter_at(scene, i);
        walk_colliders(scene, paw_scatter_physics_of(scene, scatter)->colliders, checked);
        walk_attributes(scene, paw_scatter_attributes_of(scene, scatter)->attributes,
                        scatter->instances.count);
    }
    for (uint32_t i = 0; i < scene->curve_count; i++) {
        const paw_curve *curve = paw_curve_at(scene, i);
        paw_curve_point point;
        float direction[3];
        for (int step = -1; step < 5; step++)
            paw_follow_curve(&point, direction, scene, curve, curve->length * (float)step / 3);
    }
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

static void walk_draws(paw_draw draw, int checked) {
    const paw_scene *scene = draw.scene;
    float corners[3 * 64];
    while (paw_next_draw(&draw)) {
        const float *any = draw.world;
        sink = draw.material->alpha + draw.instances[16 * (size_t)draw.instance_count - 1];
        if (checked) draw_corners(corners, 64, &draw);
        paw_use_lod(&draw, paw_pick_lod(scene, draw.mesh, any, any, any, 100, 1) + 1);
        if (checked) draw_corners(corners, 64, &draw);
    }
}

static void walk_time(const paw_scene *scene, const paw_clip *clip) {
    paw_span values = paw_clip_detail_of(scene, clip)->value_tracks;
    double start = clip->first_frame, end = start + 2.5 * clip->duration;
    float numbers[16];
    for (int loop = 0; loop <= 1; loop++) {
        sink = paw_clip_time(clip, end, loop || paw_clip_loops(scene, clip));
        for (paw_passed_event passed = paw_events(scene, clip, loop ? end : start, 0, loop);
             paw_next_event(&passed);)
            sink = (double)strlen(paw_text(scene, passed.event->name));
        paw_travel(numbers, scene, clip, paw_node_at(scene, (uint32_t)loop), start, end, loop, 1);
    }
    for (uint32_t i = 0; i < values.count; i++) {
        const paw_value_track *track = paw_value_track_at(scene, values.first + i);
        track = paw_find_value_track(scene, clip, track->owner_kind, track->owner,
                                     paw_text(scene, track->name), track->flags);
        if (!track) abort();
        paw_sample_value(numbers + 14, 2, scene, track, clip->duration / 3);
    }
}

/* The fuzzer is stopped if it asks for much memory, which a small file can rightly do. */
static void *new_bytes(size_t size) { return size && size < 1 << 24 ? malloc(size) : NULL; }

static void play_on_rig(paw_rig_pose *pose, paw_rig_pose *other, const paw_rig *rig,
                        const paw_rig_clip *clip, float duration) {
    float *mask = (float *)calloc(paw_rig_node_count(rig) + !paw_rig_node_count(rig), sizeof *mask);
    paw_mask_clip(mask, clip, 0.25f);
    paw_mask_subtree(mask, rig, paw_rig_node(rig, 1), 1);
    paw_mask_collection(mask, rig, "Upper", 0.5f);
    for (int step = -1; step < 5; step++) paw_rig_sample(other, clip, duration * (float)step / 3);
    paw_rig_layer(pose, clip, duration / 2, 0.5f, mask);
    paw_rig_add(pose, clip, duration / 4, other, 0.5f, NULL);
    paw_rig_add(pose, clip, duration, NULL, 2, mask);
    paw_rig_blend(pose, other, 0.5f, mask);
    free(mask);
}

static void walk_rig_nodes(const paw_scene *scene, paw_rig_pose *pose) {
    for (uint32_t i = 0; i < scene->node_count; i++) {
        const paw_node *node = paw_node_at(scene, i);
        const float *world = paw_rig_world(pose, node);
        paw_node_pose state;
        float bounds[6];
        paw_rig_bounds(bounds, pose, node);
        if (paw_rig_get(&state, pose, node) != PAW_OK) continue;
        state.shear[0] = world[15];
        paw_rig_set(pose, node, &state);
        touch(paw_rig_weights(pose, node), 4 * (uint64_t)node->weights.count);
    }
}

static void walk_rig(const paw_scene *scene, const paw_node *top, int checked) {
    paw_rig *rig = paw_rig_init(malloc(paw_rig_size(scene, top)), scene, top);
    paw_rig_pose *pose = paw_rig_pose_init(malloc(paw_rig_pose_size(rig)), rig);
    paw_rig_pose *other = paw_rig_pose_init(malloc(paw_rig_pose_size(rig)), rig);
    uint32_t *matches = (uint32_t *)new_floats(scene->node_count);
    for (uint32_t c = 0; c < scene->clip_count; c++) {
        const paw_clip *source = paw_clip_at(scene, c);
        const uint32_t *map = c % 2 && top ? matches : NULL;
        paw_rig_clip *clip;
        if (map) paw_match_clip(matches, scene, top, scene, source);
        clip = paw_rig_clip_init(new_bytes(paw_rig_clip_size(rig, scene, source, map)), rig, scene,
                                 source, map);
        if (clip) play_on_rig(pose, other, rig, clip, source->duration);
        free(clip);
    }
    walk_rig_nodes(scene, pose);
    paw_rig_world_matrices(pose, top ? top->local : NULL);
    walk_draws(paw_rig_draws(pose), checked);
    free(matches);
    free(other);
    free(pose);
    free(rig);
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
        walk_time(scene, clip);
        for (int step = -1; step < 5; step++)
            paw_sample(&a, scene, clip, clip->duration * (float)step / 3);
        paw_match_clip(map, scene, c % 2 ? NULL : paw_node_at(scene, 3), scene, clip);
        paw_sample_matched(&b, scene, map, scene, clip, 0.3f);
        paw_blend(&a, scene, &a, &b, 0.5f);
        paw_world_matrices(&a, scene);
        walk_draws(paw_draws(scene, &a), checked);
    }
    free(first);
    free(second);
    free(map);
}

#ifdef __cplusplus
extern "C" {
#endif

/* These take the place of calls that return a struct, for ctypes. */

/* Writes up to `room` corners of all that is drawn at a level of detail, and returns how many. */
size_t world_corners(float *out, size_t room, const paw_scene *scene, const paw_pose *pose,
                     const paw_rig_pose *rig_pose, uint32_t level) {
    paw_draw draw = rig_pose ? paw_rig_draws(rig_pose) : paw_draws(scene, pose);
    size_t count = 0;
    while (paw_next_draw(&draw)) {
        paw_use_lod(&draw, level);
        count += draw_corners(out + 3 * count, room - count, &draw);
    }
    return count;
}

/* Writes the index and the time of each event that is passed, and returns how many. */
size_t list_events(double *out, const paw_scene *scene, const paw_clip *clip, double start,
                   double end, int loop) {
    paw_passed_event passed = paw_events(scene, clip, start, end, loop);
    size_t count = 0;
    for (; paw_next_event(&passed); count++) {
        out[2 * count] = paw_event_index(scene, passed.event);
        out[2 * count + 1] = passed.time;
    }
    return count;
}

/* Gives 1 for a first draw that only casts a shadow, plus 2 if it casts none. */
uint32_t shadow_flags(const paw_scene *scene) {
    paw_draw draw = paw_draws(scene, NULL);
    paw_next_draw(&draw);
    return (uint32_t)(draw.shadow_only + 2 * draw.no_shadow);
}

void read_input(paw_input *out, const paw_scene *scene, const paw_material *material,
                uint32_t kind) {
    *out = paw_material_input(scene, material, kind);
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
    walk_level(&scene, checked);
    walk_cameras(&scene);
    walk_draws(paw_draws(&scene, NULL), checked);
    walk_clips(&scene, checked);
    walk_rig(&scene, NULL, checked);
    if (scene.skin_count)
        walk_rig(&scene, paw_node_at(&scene, paw_skin_at(&scene, 0)->armature), checked);
    walk_rig(&scene, paw_node_at(&scene, scene.node_count / 2), checked);
    return 0;
}

#ifdef __cplusplus
}
#endif
