/* Turns a scene into a frame. MIT licence.
 * All that differs between graphics APIs is read from the file's paw_target. */
#define SOUTHPAW_IMPLEMENTATION
#include "southpaw.h"
#define STB_IMAGE_IMPLEMENTATION
#include "stb_image.h"

#include "frame.h"

/* ---- Textures ---- */

/* The numbers are the DXGI, Vulkan and OpenGL formats. */
static texture rgba8(const void *texels, uint32_t width, uint32_t height, int srgb) {
    const level only = {texels, width, height, width * 4, height, 0};
    return srgb ? (texture){29, 43, 0x8C43, 0, 1, {only}} : (texture){28, 37, 0x8058, 0, 1, {only}};
}

static texture white(void) { return rgba8("\377\377\377\377", 1, 1, 0); }

/* Compressed levels are used as they are stored. A PNG or JPEG is decoded. */
static texture load_image(const paw_scene *scene, const paw_image *image) {
    texture t = {image->dxgi_format, image->vulkan_format, image->opengl_format, 1, 0, {{0}}};
    int width, height;
    if (!image->data.size || image->container == PAW_CONTAINER_EXR) {
        fprintf(stderr, "%s is white: it is not embedded, or is EXR.\n",
                paw_text(scene, image->name));
        return white();
    }
    for (; t.level_count < image->levels.count && t.level_count < MAX_LEVELS; t.level_count++) {
        const paw_level *l = paw_level_at(scene, image->levels.first + t.level_count);
        /* Only in KTX2 does a level start at a multiple of its block size. */
        const int aligned = image->container == PAW_CONTAINER_KTX2;
        const uint64_t offset = aligned ? image->data.offset + l->offset : 0;
        t.levels[t.level_count] = (level){paw_level_data(scene, image, l, NULL), l->width,
                                          l->height, l->row_pitch, l->rows, (uint32_t)offset};
    }
    if (t.level_count) return t;
    const void *texels = stbi_load_from_memory(paw_data(scene, image->data), (int)image->data.size,
                                               &width, &height, NULL, 4);
    require(texels != NULL, "decoding an image");
    return rgba8(texels, width, height, image->color_space == PAW_COLOR_SPACE_SRGB);
}

/* Sets a map's UV transform, and returns its place in the textures. */
static uint32_t use_map(float uv[2][4], const paw_texture *map) {
    if (!map) return WHITE;
    for (int i = 0; i < 6; i++) uv[i % 2][i / 2] = map->transform[i];
    return FIRST_IMAGE + map->image;
}

/* Makes room for more matrices at the end of the palette, a texture with one in each row. */
static float *extend_palette(frame *f, uint32_t count) {
    level *l = &f->textures[PALETTE].levels[0];
    float *matrices = resize((void *)l->texels, l->rows + count, 64);
    *l = (level){matrices, 4, l->rows + count, 64, l->rows + count, 0};
    return matrices + 16 * (l->rows - count);
}

static void load_textures(frame *f, const paw_scene *scene) {
    const float identity[16] = {[0] = 1, [5] = 1, [10] = 1, [15] = 1};
    f->texture_count = FIRST_IMAGE + scene->image_count;
    f->textures = allocate(f->texture_count, sizeof(texture));
    f->textures[PALETTE] = (texture){2, 109, 0x8814, 0, 1, {{0}}}; /* Four float32. */
    memcpy(extend_palette(f, 1), identity, sizeof identity);       /* For meshes with no skin. */
    f->textures[WHITE] = white();
    for (uint32_t i = 0; i < scene->image_count; i++)
        f->textures[FIRST_IMAGE + i] = load_image(scene, paw_image_at(scene, i));
}

/* ---- Draw calls ---- */

static void set_material(draw *d, const paw_scene *scene, const paw_material *material) {
    const paw_texture *bumps = paw_texture_at(scene, material->normal_map);
    constants *c = &d->constants;
    memcpy(c->base_color, material->base_color, sizeof material->base_color);
    c->base_color[3] = material->alpha;
    c->metallic = material->metallic;
    c->roughness = material->roughness;
    c->reflectance = paw_reflectance(material);
    c->normal_strength = bumps ? material->normal_strength : 0;
    c->alpha_cutoff = material->alpha_mode == PAW_ALPHA_MODE_OPAQUE ? 0 : material->alpha_cutoff;
    c->bc5_normal_map =
        bumps && paw_image_at(scene, bumps->image)->compression == PAW_COMPRESSION_BC5;
    d->color_map = use_map(c->color_uv, paw_texture_at(scene, material->base_color_map));
    d->normal_map = use_map(c->normal_uv, bumps);
    d->cull = material->flags & PAW_MATERIAL_CULL_BACK_FACES;
}

/* An attribute that the mesh lacks reads zeros, and its offset gives it a harmless value. */
static void set_streams(draw *d, const paw_scene *scene, const paw_draw *from, uint32_t zeros) {
    const uint32_t semantics[] = {PAW_SEMANTIC_POSITION, PAW_SEMANTIC_NORMAL,  PAW_SEMANTIC_TANGENT,
                                  PAW_SEMANTIC_UV,       PAW_SEMANTIC_WEIGHTS, PAW_SEMANTIC_WEIGHTS,
                                  PAW_SEMANTIC_JOINTS,   PAW_SEMANTIC_JOINTS};
    constants *c = &d->constants;
    c->offset[NORMAL][1] = c->offset[WEIGHTS][0] = 1;
    for (int i = 0; i < ATTRIBUTES; i++) {
        const int joints = i == JOINTS || i == MORE_JOINTS;
        const int second = i == MORE_WEIGHTS || i == MORE_JOINTS;
        const int used = i < (from->skin ? POSITION_DELTA : WEIGHTS);
        const paw_stream *s = used ? paw_nth_stream(scene, from->mesh, semantics[i], second) : NULL;
        d->attributes[i] = (attribute){zeros, 4, joints ? PAW_FORMAT_UINT8X4 : PAW_FORMAT_UNORM8X4};
        if (!s) continue;
        d->attributes[i] = (attribute){(uint32_t)s->data.offset, s->stride, s->format};
        memcpy(c->scale[i], s->scale, sizeof s->scale);
        memcpy(c->offset[i], s->offset, sizeof s->offset);
        if (i == NORMAL) c->folded_normal = s->mapping == PAW_MAPPING_OCTAHEDRAL;
        if (i == TANGENT) c->folded_tangent = s->mapping == PAW_MAPPING_OCTAHEDRAL;
    }
}

/* Morphs are sparse, so they are summed here into two dense streams. */
static void set_morphs(frame *f, draw *d, const paw_scene *scene, const paw_draw *from) {
    const uint32_t positions = append(f, 12 * (size_t)d->vertex_count);
    const uint32_t normals = append(f, 12 * (size_t)d->vertex_count);
    paw_apply_morphs((float *)(f->bytes + positions), (float *)(f->bytes + normals), scene,
                     from->mesh, from->weights);
    d->attributes[POSITION_DELTA] = (attribute){positions, 12, PAW_FORMAT_FLOAT32X3};
    d->attributes[NORMAL_DELTA] = (attribute){normals, 12, PAW_FORMAT_FLOAT32X3};
}

/* `shared` has the camera, the light and the front face. */
static void add_draws(frame *f, const paw_scene *scene, const paw_pose *pose,
                      const paw_target *target, draw shared) {
    uint32_t most_vertices = 0;
    for (uint32_t i = 0; i < scene->mesh_count; i++)
        if (paw_mesh_at(scene, i)->vertex_count > most_vertices)
            most_vertices = paw_mesh_at(scene, i)->vertex_count;
    const uint32_t zeros = append(f, 4 * (size_t)most_vertices);

    for (paw_draw from = paw_draws(scene, pose); paw_next_draw(&from);) {
        draw d = shared;
        if (!from.index_count) continue;
        d.vertex_count = from.mesh->vertex_count;
        d.index_size = from.mesh->index_size;
        d.index_offset = (uint32_t)from.mesh->indices.offset + from.first_index * d.index_size;
        d.index_count = from.index_count;
        d.clockwise ^= from.mirrored;
        set_material(&d, scene, from.material);
        set_streams(&d, scene, &from, zeros);
        if (from.weights) set_morphs(f, &d, scene, &from);
        if (from.skin) {
            d.constants.first_joint = (float)f->textures[PALETTE].levels[0].rows;
            paw_skinning_matrices(extend_palette(f, from.skin->joints.count), scene, pose,
                                  from.node);
        }
        f->draws = resize(f->draws, f->draw_count + from.instance_count, sizeof d);
        for (uint32_t i = 0; i < from.instance_count; i++) {
            float *world = memcpy(d.constants.world, from.instances + 16 * (size_t)i, 64);
            if (!from.skin) paw_multiply(world, world, from.world);
            paw_upload_matrix(world, world, target, PAW_V_TIMES_M);
            f->draws[f->draw_count++] = d;
        }
    }
}

/* ---- The camera and the light ---- */

static void through_camera(constants *c, const frame *f, const paw_scene *scene,
                           const paw_pose *pose, const paw_target *target) {
    paw_camera camera = *paw_camera_at(scene, scene->info->camera);
    const float aspect = (float)f->width / f->height, stored_lens = camera.lens;
    const float *world = pose->world + 16 * camera.node;
    const uint32_t stored = camera.projections.first + paw_target_index(scene, target);
    camera.lens = pose->nodes[camera.node].lens;
    paw_view_matrix(c->view, world);
    memcpy(c->eye, world + 12, sizeof c->eye);
    if (aspect == camera.aspect && camera.lens == stored_lens && !f->reversed_z)
        memcpy(c->projection, paw_projection_at(scene, stored), 64);
    else
        paw_camera_projection(c->projection, &camera, target, aspect,
                              f->reversed_z * PAW_REVERSED_Z);
}

static void from_afar(constants *c, const frame *f, const float box[6], const paw_target *target) {
    const float size = 1e-6f + box[3] - box[0] + box[4] - box[1] + box[5] - box[2];
    const float away[3] = {0.6f, 0.45f, -1}, up[3] = {0, 1, 0};
    float centre[3];
    for (int i = 0; i < 3; i++) centre[i] = (box[i] + box[i + 3]) / 2;
    for (int i = 0; i < 3; i++) c->eye[i] = centre[i] + away[i] * size;
    paw_look_at(c->view, c->eye, centre, up);
    paw_perspective(c->projection, target, 0.8f, (float)f->width / f->height, size / 2, size * 2,
                    f->reversed_z * PAW_REVERSED_Z);
}

/* The first sun; if there is none, a white one shines from the camera. */
static void set_light(constants *c, const paw_scene *scene, const paw_pose *pose) {
    float axes[16]; /* From the world to the light, so its third column is the light's +Z. */
    memcpy(axes, c->view, sizeof axes);
    for (int i = 0; i < 3; i++) c->sun[i] = 3, c->ambient[i] = scene->info->world_color[i];
    for (uint32_t n = 0; n < scene->node_count; n++) {
        const paw_light *light = paw_light_at(scene, paw_node_at(scene, n)->light);
        const paw_node_pose *now = &pose->nodes[n];
        if (!light || light->kind != PAW_LIGHT_KIND_SUN || now->visible < 0.5f) continue;
        paw_view_matrix(axes, pose->world + 16 * n);
        for (int i = 0; i < 3; i++) c->sun[i] = now->color[i] * now->power;
        break;
    }
    for (int i = 0; i < 3; i++) c->to_sun[i] = -axes[4 * i + 2];
}

/* Fills in a frame that has its size and `reversed_z`. */
static void stage(frame *f, const paw_scene *scene, const paw_pose *pose,
                  const paw_target *target) {
    const float nudge = 2 * target->half_pixel_offset; /* Only Direct3D 9 has one. */
    const float shift[16] = {
        [0] = 1, [5] = 1, [10] = 1, [12] = -nudge / f->width, [13] = nudge / f->height, [15] = 1};
    draw shared = {0};
    constants *c = &shared.constants;
    if (scene->info->camera != PAW_NONE) through_camera(c, f, scene, pose, target);
    else from_afar(c, f, scene->info->bounds, target);
    set_light(c, scene, pose);
    shared.clockwise = (target->front_face == PAW_WINDING_CLOCKWISE) != paw_is_mirrored(c->view);
    memcpy(c->depth_range, target->depth_range, sizeof c->depth_range);
    paw_multiply(c->projection, c->projection, shift);
    paw_upload_matrix(c->projection, c->projection, target, PAW_V_TIMES_M);
    paw_upload_matrix(c->view, c->view, target, PAW_V_TIMES_M);

    append(f, scene->size);
    memcpy(f->bytes, scene->bytes, scene->size);
    load_textures(f, scene);
    add_draws(f, scene, pose, target, shared);
}
