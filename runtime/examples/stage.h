/* Turns a scene into a frame. MIT licence.
 * All that differs between graphics APIs is read from the file's paw_target. */
#define SOUTHPAW_IMPLEMENTATION
#include "southpaw.h"
#define STB_IMAGE_IMPLEMENTATION
#include "stb_image.h"

#include "frame.h"

/* ---- Textures ---- */

/* The numbers are the DXGI, Vulkan and OpenGL formats. */
static Texture rgba8(const void *texels, uint32_t width, uint32_t height, int srgb) {
    const Level only = {texels, width, height, width * 4, height, 0};
    return srgb ? (Texture){29, 43, 0x8C43, 0, 1, {only}} : (Texture){28, 37, 0x8058, 0, 1, {only}};
}

static Texture white(void) { return rgba8("\377\377\377\377", 1, 1, 0); }

/* Compressed levels are used as they are stored. A PNG or JPEG is decoded. */
static Texture load_image(const paw_scene *scene, const paw_image *image) {
    Texture texture = {image->dxgi_format, image->vulkan_format, image->opengl_format, 1, 0, {{0}}};
    int width, height;
    if (!image->data.size || image->container == PAW_CONTAINER_EXR) {
        fprintf(stderr, "%s is white: it is not embedded, or is EXR.\n",
                paw_text(scene, image->name));
        return white();
    }
    for (; texture.level_count < image->levels.count && texture.level_count < MAX_LEVELS;
         texture.level_count++) {
        const paw_level *level = paw_level_at(scene, image->levels.first + texture.level_count);
        /* Only in KTX2 does a level start at a multiple of its block size. */
        const int aligned = image->container == PAW_CONTAINER_KTX2;
        const uint64_t offset = aligned ? image->data.offset + level->offset : 0;
        texture.levels[texture.level_count] = (Level){paw_level_data(scene, image, level, NULL),
                                                      level->width,
                                                      level->height,
                                                      level->row_pitch,
                                                      level->rows,
                                                      (uint32_t)offset};
    }
    if (texture.level_count) return texture;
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
static float *extend_palette(Frame *frame, uint32_t count) {
    Level *level = &frame->textures[PALETTE].levels[0];
    float *matrices = resize((void *)level->texels, level->rows + count, 64);
    *level = (Level){matrices, 4, level->rows + count, 64, level->rows + count, 0};
    return matrices + 16 * (level->rows - count);
}

static void load_textures(Frame *frame, const paw_scene *scene) {
    const float identity[16] = {[0] = 1, [5] = 1, [10] = 1, [15] = 1};
    frame->texture_count = FIRST_IMAGE + scene->image_count;
    frame->textures = allocate(frame->texture_count, sizeof(Texture));
    frame->textures[PALETTE] = (Texture){2, 109, 0x8814, 0, 1, {{0}}}; /* Four float32. */
    memcpy(extend_palette(frame, 1), identity, sizeof identity); /* For meshes with no skin. */
    frame->textures[WHITE] = white();
    for (uint32_t i = 0; i < scene->image_count; i++)
        frame->textures[FIRST_IMAGE + i] = load_image(scene, paw_image_at(scene, i));
}

/* ---- Draw calls ---- */

static void set_material(Draw *draw, const paw_scene *scene, const paw_material *material) {
    const paw_texture *bumps = paw_texture_at(scene, material->normal_map);
    Constants *constants = &draw->constants;
    memcpy(constants->base_color, material->base_color, sizeof material->base_color);
    constants->base_color[3] = material->alpha;
    constants->metallic = material->metallic;
    constants->roughness = material->roughness;
    constants->reflectance = paw_reflectance(material);
    constants->normal_strength = bumps ? material->normal_strength : 0;
    constants->alpha_cutoff =
        material->alpha_mode == PAW_ALPHA_MODE_OPAQUE ? 0 : material->alpha_cutoff;
    constants->bc5_normal_map =
        bumps && paw_image_at(scene, bumps->image)->compression == PAW_COMPRESSION_BC5;
    draw->color_map = use_map(constants->color_uv, paw_texture_at(scene, material->base_color_map));
    draw->normal_map = use_map(constants->normal_uv, bumps);
    draw->cull = material->flags & PAW_MATERIAL_CULL_BACK_FACES;
}

/* An attribute that the mesh lacks reads zeros, and its offset gives it a harmless value. */
static void set_streams(Draw *draw, const paw_scene *scene, const paw_draw *from, uint32_t zeros) {
    const uint32_t semantics[] = {PAW_SEMANTIC_POSITION, PAW_SEMANTIC_NORMAL,  PAW_SEMANTIC_TANGENT,
                                  PAW_SEMANTIC_UV,       PAW_SEMANTIC_WEIGHTS, PAW_SEMANTIC_WEIGHTS,
                                  PAW_SEMANTIC_JOINTS,   PAW_SEMANTIC_JOINTS};
    Constants *constants = &draw->constants;
    constants->offset[NORMAL][1] = constants->offset[WEIGHTS][0] = 1;
    for (int i = 0; i < ATTRIBUTES; i++) {
        const int joints = i == JOINTS || i == MORE_JOINTS;
        const int second = i == MORE_WEIGHTS || i == MORE_JOINTS;
        const int used = i < (from->skin ? POSITION_DELTA : WEIGHTS);
        const paw_stream *stream =
            used ? paw_nth_stream(scene, from->mesh, semantics[i], second) : NULL;
        draw->attributes[i] =
            (Attribute){zeros, 4, joints ? PAW_FORMAT_UINT8X4 : PAW_FORMAT_UNORM8X4};
        if (!stream) continue;
        draw->attributes[i] =
            (Attribute){(uint32_t)stream->data.offset, stream->stride, stream->format};
        memcpy(constants->scale[i], stream->scale, sizeof stream->scale);
        memcpy(constants->offset[i], stream->offset, sizeof stream->offset);
        if (i == NORMAL) constants->folded_normal = stream->mapping == PAW_MAPPING_OCTAHEDRAL;
        if (i == TANGENT) constants->folded_tangent = stream->mapping == PAW_MAPPING_OCTAHEDRAL;
    }
}

/* Morphs are sparse, so they are summed here into two dense streams. */
static void set_morphs(Frame *frame, Draw *draw, const paw_scene *scene, const paw_draw *from) {
    const uint32_t positions = append(frame, 12 * (size_t)draw->vertex_count);
    const uint32_t normals = append(frame, 12 * (size_t)draw->vertex_count);
    paw_apply_morphs((float *)(frame->bytes + positions), (float *)(frame->bytes + normals), scene,
                     from->mesh, from->weights);
    draw->attributes[POSITION_DELTA] = (Attribute){positions, 12, PAW_FORMAT_FLOAT32X3};
    draw->attributes[NORMAL_DELTA] = (Attribute){normals, 12, PAW_FORMAT_FLOAT32X3};
}

/* `shared` has the camera, the light and the front face. */
static void add_draws(Frame *frame, const paw_scene *scene, const paw_pose *pose,
                      const paw_target *target, Draw shared) {
    uint32_t most_vertices = 0;
    for (uint32_t i = 0; i < scene->mesh_count; i++)
        if (paw_mesh_at(scene, i)->vertex_count > most_vertices)
            most_vertices = paw_mesh_at(scene, i)->vertex_count;
    const uint32_t zeros = append(frame, 4 * (size_t)most_vertices);

    for (paw_draw from = paw_draws(scene, pose); paw_next_draw(&from);) {
        Draw draw = shared;
        if (!from.index_count || from.shadow_only) continue;
        draw.vertex_count = from.mesh->vertex_count;
        draw.index_size = from.mesh->index_size;
        draw.index_offset =
            (uint32_t)from.mesh->indices.offset + from.first_index * draw.index_size;
        draw.index_count = from.index_count;
        draw.clockwise ^= from.mirrored;
        set_material(&draw, scene, from.material);
        set_streams(&draw, scene, &from, zeros);
        if (from.weights) set_morphs(frame, &draw, scene, &from);
        if (from.skin) {
            draw.constants.first_joint = (float)frame->textures[PALETTE].levels[0].rows;
            paw_skinning_matrices(extend_palette(frame, from.skin->joints.count), scene, pose,
                                  from.node);
        }
        frame->draws = resize(frame->draws, frame->draw_count + from.instance_count, sizeof draw);
        for (uint32_t i = 0; i < from.instance_count; i++) {
            float *world = memcpy(draw.constants.world, from.instances + 16 * (size_t)i, 64);
            if (!from.skin) paw_multiply(world, world, from.world);
            paw_upload_matrix(world, world, target, PAW_V_TIMES_M);
            frame->draws[frame->draw_count++] = draw;
        }
    }
}

/* ---- The camera and the light ---- */

static void through_camera(Constants *constants, const Frame *frame, const paw_scene *scene,
                           const paw_pose *pose, const paw_target *target) {
    paw_camera camera = *paw_camera_at(scene, scene->info->camera);
    const float aspect = (float)frame->width / frame->height, stored_lens = camera.lens;
    const float *world = pose->world + 16 * camera.node;
    const uint32_t stored = camera.projections.first + paw_target_index(scene, target);
    camera.lens = pose->nodes[camera.node].lens;
    paw_view_matrix(constants->view, world);
    memcpy(constants->eye, world + 12, sizeof constants->eye);
    if (aspect == camera.aspect && camera.lens == stored_lens && !frame->reversed_z)
        memcpy(constants->projection, paw_projection_at(scene, stored), 64);
    else
        paw_camera_projection(constants->projection, &camera, target, aspect,
                              frame->reversed_z * PAW_REVERSED_Z);
}

static void from_afar(Constants *constants, const Frame *frame, const float box[6],
                      const paw_target *target) {
    const float size = 1e-6f + box[3] - box[0] + box[4] - box[1] + box[5] - box[2];
    const float away[3] = {0.6f, 0.45f, -1}, up[3] = {0, 1, 0};
    float centre[3];
    for (int i = 0; i < 3; i++) centre[i] = (box[i] + box[i + 3]) / 2;
    for (int i = 0; i < 3; i++) constants->eye[i] = centre[i] + away[i] * size;
    paw_look_at(constants->view, constants->eye, centre, up);
    paw_perspective(constants->projection, target, 0.8f, (float)frame->width / frame->height,
                    size / 2, size * 2, frame->reversed_z * PAW_REVERSED_Z);
}

/* The first sun; if there is none, a white one shines from the camera. */
static void set_light(Constants *constants, const paw_scene *scene, const paw_pose *pose) {
    float axes[16]; /* From the world to the light, so its third column is the light's +Z. */
    memcpy(axes, constants->view, sizeof axes);
    for (int i = 0; i < 3; i++)
        constants->sun[i] = 3, constants->ambient[i] = scene->info->world_color[i];
    for (uint32_t n = 0; n < scene->node_count; n++) {
        const paw_light *light = paw_light_at(scene, paw_node_at(scene, n)->light);
        const paw_node_pose *now = &pose->nodes[n];
        if (!light || light->kind != PAW_LIGHT_KIND_SUN || now->visible < 0.5f) continue;
        paw_view_matrix(axes, pose->world + 16 * n);
        for (int i = 0; i < 3; i++) constants->sun[i] = now->color[i] * now->power;
        break;
    }
    for (int i = 0; i < 3; i++) constants->to_sun[i] = -axes[4 * i + 2];
}

/* Fills in a frame that has its size and `reversed_z`. */
static void stage(Frame *frame, const paw_scene *scene, const paw_pose *pose,
                  const paw_target *target) {
    const float nudge = 2 * target->half_pixel_offset; /* Only Direct3D 9 has one. */
    const float shift[16] = {
        [0] = 1, [5] = 1, [10] = 1, [12] = -nudge / frame->width, [13] = nudge / frame->height,
        [15] = 1};
    Draw shared = {0};
    Constants *constants = &shared.constants;
    if (scene->info->camera != PAW_NONE) through_camera(constants, frame, scene, pose, target);
    else from_afar(constants, frame, scene->info->bounds, target);
    set_light(constants, scene, pose);
    shared.clockwise =
        (target->front_face == PAW_WINDING_CLOCKWISE) != paw_is_mirrored(constants->view);
    memcpy(constants->depth_range, target->depth_range, sizeof constants->depth_range);
    paw_multiply(constants->projection, constants->projection, shift);
    paw_upload_matrix(constants->projection, constants->projection, target, PAW_V_TIMES_M);
    paw_upload_matrix(constants->view, constants->view, target, PAW_V_TIMES_M);

    append(frame, scene->size);
    memcpy(frame->bytes, scene->bytes, scene->size);
    load_textures(frame, scene);
    add_draws(frame, scene, pose, target, shared);
}
