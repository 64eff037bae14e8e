/* The command line of the examples. MIT licence. Run them in this folder, for their shaders.
 *
 *     opengl scene.paw scene.png [--size WxH] [--clip NAME --time T] [--reversed-z]
 *                                [--target NAME] [--views]
 *
 * --views stacks four pictures: lit, base colour, world normal and linear depth. */
#include "stage.h"
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include "stb_image_write.h"

/* Each program defines these. `render` gives RGBA bytes, in the order of its own rows. */
static const char *default_target(void);
static void start(const Frame *frame);
static void render(const Frame *frame, uint8_t *pixels);

/* Adds a file and a closing zero to `size` bytes. */
static char *read_file(char *bytes, size_t *size, const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file) perror(path), exit(1);
    for (size_t count = 1; count; *size += count) {
        const size_t room = *size + 4096;
        bytes = resize(bytes, *size + room, 1);
        count = fread(bytes + *size, 1, room, file);
    }
    fclose(file);
    bytes[*size] = 0;
    return bytes;
}

/* `prefix`, then the shader include, then the scene's shaders. */
static inline char *shader_source(const char *prefix, const char *language) {
    size_t size = strlen(prefix);
    char path[64], *source = memcpy(allocate(size, 1), prefix, size);
    snprintf(path, sizeof path, "../shaders/southpaw.%s", language);
    source = read_file(source, &size, path);
    snprintf(path, sizeof path, "scene.%s", language);
    return read_file(source, &size, path);
}

static void copy_rows(void *to, ptrdiff_t to_pitch, const void *from, ptrdiff_t from_pitch,
                      size_t size, ptrdiff_t rows) {
    for (ptrdiff_t y = 0; y < rows; y++)
        memcpy((char *)to + y * to_pitch, (const char *)from + y * from_pitch, size);
}

static void write_views(const char *path, Frame *frame, const paw_target *target, int views) {
    /* A render target's first row lies at v = 0, and that can be the bottom of the picture. */
    const int top_first = (target->texture_v_sign > 0) == !!(target->flags & PAW_TARGET_FLIP_Y);
    const int row = (int)frame->width * 4;
    const size_t size = (size_t)row * frame->height;
    uint8_t *drawn = allocate(1, size), *picture = allocate(views, size);
    for (int view = 0; view < views; view++) {
        for (uint32_t i = 0; i < frame->draw_count; i++)
            frame->draws[i].constants.view_kind = (float)view;
        render(frame, drawn);
        copy_rows(picture + view * size, row, top_first ? drawn : drawn + size - row,
                  top_first ? row : -row, row, frame->height);
    }
    require(stbi_write_png(path, frame->width, frame->height * views, 4, picture, row),
            "writing the PNG");
}

int main(int count, char **words) {
    Frame frame = {.target_name = default_target(), .width = 1280, .height = 720};
    const char *clip = NULL;
    float time = 0;
    int views = 1;
    require(count >= 3, "give a .paw file and a .png file");
    for (int i = 3; i < count; i++) {
        const char *word = words[i], *value = i + 1 < count ? words[i + 1] : "";
        if (!strcmp(word, "--reversed-z")) frame.reversed_z = 1;
        else if (!strcmp(word, "--views")) views = VIEWS;
        else if (!strcmp(word, "--target")) frame.target_name = value, i++;
        else if (!strcmp(word, "--clip")) clip = value, i++;
        else if (!strcmp(word, "--time") && sscanf(value, "%f", &time) == 1) i++;
        else if (!strcmp(word, "--size") &&
                 sscanf(value, "%ux%u", &frame.width, &frame.height) == 2)
            i++;
        else require(0, word);
    }
    require(frame.width - 1 < 8192 && frame.height - 1 < 8192,
            "a picture has 1 to 8192 pixels a side");

    size_t size = 0;
    const char *bytes = read_file(NULL, &size, words[1]);
    paw_scene scene;
    paw_result result = paw_open(&scene, bytes, size);
    if (result == PAW_OK) result = paw_check(&scene);
    require(result == PAW_OK, paw_result_text(result));
    const paw_target *target = paw_find_target(&scene, frame.target_name);
    require(target != NULL, "finding the target");

    paw_pose pose;
    paw_pose_init(&pose, &scene, allocate(1, paw_pose_size(&scene)));
    if (clip) {
        require(paw_find_clip(&scene, clip) != NULL, "finding the clip");
        paw_sample(&pose, &scene, paw_find_clip(&scene, clip), time);
        paw_world_matrices(&pose, &scene);
    }

    stage(&frame, &scene, &pose, target);
    start(&frame);
    write_views(words[2], &frame, target, views);
    return 0;
}
