/* southpaw.h as WebAssembly. MIT licence. scripts/build_js.py compiles it.
 *
 * JavaScript calls the header's own functions. The ones below reach into the structs that are not
 * records of the file, so that JavaScript need not know their layout. */
#include <stdlib.h>

#define SOUTHPAW_IMPLEMENTATION
#include "southpaw.h"

/* ---- Scenes ---- */

size_t glue_scene_size(void) { return sizeof(paw_scene); }

/* Writes a table's offset in the file, the size of one record and the number of records. */
void glue_table(uint32_t out[3], const paw_scene *scene, uint32_t table) {
    const paw_table *found = &scene->tables[table];
    out[0] = found->records ? (uint32_t)(found->records - scene->bytes) : 0;
    out[1] = (uint32_t)found->record_size;
    out[2] = pawi_count(scene, table);
}

/* Writes four floats for each of a stream's vertices. */
void glue_decode(float *out, const paw_scene *scene, const paw_stream *stream, uint32_t count) {
    for (uint32_t vertex = 0; vertex < count; vertex++)
        paw_decode(out + 4 * (size_t)vertex, scene, stream, vertex);
}

/* Writes the three floats of an input's factor, and then its texture. */
void glue_material_input(uint32_t out[4], const paw_scene *scene, const paw_material *material,
                         uint32_t kind) {
    const paw_input input = paw_material_input(scene, material, kind);
    memcpy(out, input.factor, sizeof input.factor);
    out[3] = input.map;
}

/* Writes a position, a direction, a tilt and a radius. */
void glue_follow_curve(float out[8], const paw_scene *scene, const paw_curve *curve,
                       float distance) {
    paw_curve_point point;
    paw_follow_curve(&point, out + 3, scene, curve, distance);
    memcpy(out, point.position, sizeof point.position);
    out[6] = point.tilt;
    out[7] = point.radius;
}

paw_result glue_camera_projection(float out[16], const paw_camera *camera, const paw_target *target,
                                  float aspect, unsigned options, float lens) {
    paw_camera changed = *camera;
    changed.lens = lens;
    return paw_camera_projection(out, &changed, target, aspect, options);
}

/* ---- Poses ---- */

size_t glue_pose_size(const paw_scene *scene) { return sizeof(paw_pose) + paw_pose_size(scene); }

/* The pose's memory follows the struct. */
void glue_pose_init(paw_pose *pose, const paw_scene *scene) {
    paw_pose_init(pose, scene, pose + 1);
}

float *glue_world(paw_pose *pose) { return pose->world; }
float *glue_weights(paw_pose *pose) { return pose->weights; }
float *glue_translation(paw_pose *pose, uint32_t node) { return pose->nodes[node].translation; }
float *glue_rotation(paw_pose *pose, uint32_t node) { return pose->nodes[node].rotation; }
float *glue_scale(paw_pose *pose, uint32_t node) { return pose->nodes[node].scale; }
float *glue_visible(paw_pose *pose, uint32_t node) { return &pose->nodes[node].visible; }
float *glue_lens(paw_pose *pose, uint32_t node) { return &pose->nodes[node].lens; }
float *glue_color(paw_pose *pose, uint32_t node) { return pose->nodes[node].color; }
float *glue_power(paw_pose *pose, uint32_t node) { return &pose->nodes[node].power; }

/* ---- Drawing ---- */

/* Writes eight numbers for each draw call, as far as there is `room`, and counts the draw calls. */
uint32_t glue_draws(uint32_t *out, uint32_t room, const paw_scene *scene, const paw_pose *pose,
                    uint32_t lod) {
    uint32_t count = 0;
    for (paw_draw draw = paw_draws(scene, pose); paw_next_draw(&draw); count++) {
        if (count >= room) continue;
        paw_use_lod(&draw, lod);
        *out++ = paw_node_index(scene, draw.node);
        *out++ = paw_scatter_index(scene, draw.scatter);
        *out++ = paw_mesh_index(scene, draw.mesh);
        *out++ = paw_material_index(scene, draw.material);
        *out++ = paw_skin_index(scene, draw.skin);
        *out++ = draw.first_index;
        *out++ = draw.index_count;
        *out++ = (uint32_t)draw.mirrored;
    }
    return count;
}
