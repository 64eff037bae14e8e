/* Animates a crowd of one character, as an engine would, and prints a checksum of the last frame.

       cc -O2 -I.. crowd.c -o crowd -lm
       ./crowd FILE RIG CLIP_A CLIP_B COUNT FRAMES

   In each frame, every character samples two looping clips at its own time, blends them, and gets
   world and skinning matrices at its own place. */
#include <stdio.h>
#include <stdlib.h>

#define SOUTHPAW_IMPLEMENTATION
#include "southpaw.h"

static void *need(const void *pointer, const char *what) {
    if (!pointer) {
        fprintf(stderr, "Cannot get %s.\n", what);
        exit(1);
    }
    return (void *)(uintptr_t)pointer;
}

static void open_file(paw_scene *scene, const char *path) {
    FILE *file = (FILE *)need(fopen(path, "rb"), path);
    long size = fseek(file, 0, SEEK_END) ? 0 : ftell(file);
    void *bytes = need(malloc((size_t)size), path);
    paw_result result;
    rewind(file);
    result = paw_open(scene, bytes, fread(bytes, 1, (size_t)size, file));
    fclose(file);
    if (result != PAW_OK) {
        fprintf(stderr, "Cannot read %s: %s.\n", path, paw_result_text(result));
        exit(1);
    }
}

static paw_rig_clip *prepare(const paw_rig *rig, const paw_scene *scene, const paw_clip *clip) {
    void *memory = malloc(paw_rig_clip_size(rig, scene, clip, NULL));
    return (paw_rig_clip *)need(paw_rig_clip_init(memory, rig, scene, clip, NULL), "memory");
}

static size_t joint_count(const paw_scene *scene, const paw_node *node) {
    return paw_skin_at(scene, node->skin)->joints.count;
}

/* Meshes that share a skin share their skinning matrices, unless the skin is floating. This lists
   one node for each set of matrices, and returns how many. */
static uint32_t list_skinned(const paw_node **nodes, const paw_scene *scene, const paw_rig *rig) {
    uint32_t count = 0;
    for (uint32_t slot = 0; slot < paw_rig_node_count(rig); slot++) {
        const paw_node *node = paw_rig_node(rig, slot);
        const paw_skin *skin = paw_skin_at(scene, node->skin);
        uint32_t same = 0;
        while (same < count && nodes[same]->skin != node->skin) same++;
        if (skin && (same == count || skin->flags & PAW_SKIN_FLOATING)) nodes[count++] = node;
    }
    return count;
}

int main(int argc, char **argv) {
    paw_scene scene;
    if (argc != 7) {
        fputs("Usage: crowd FILE RIG CLIP_A CLIP_B COUNT FRAMES\n", stderr);
        return 2;
    }
    open_file(&scene, argv[1]);
    const paw_node *top = (paw_node *)need(paw_find_node(&scene, argv[2]), argv[2]);
    const paw_clip *clip_a = (paw_clip *)need(paw_find_clip(&scene, argv[3]), argv[3]);
    const paw_clip *clip_b = (paw_clip *)need(paw_find_clip(&scene, argv[4]), argv[4]);
    size_t count = strtoul(argv[5], NULL, 10), frames = strtoul(argv[6], NULL, 10);

    /* All characters share the rig and its clips. They can share a pose too, one for each thread,
       since only their skinning matrices are kept. */
    paw_rig *rig = (paw_rig *)need(paw_rig_init(malloc(paw_rig_size(&scene, top)), &scene, top),
                                   "memory");
    paw_rig_clip *a = prepare(rig, &scene, clip_a), *b = prepare(rig, &scene, clip_b);
    paw_rig_pose *pose =
        (paw_rig_pose *)need(paw_rig_pose_init(malloc(paw_rig_pose_size(rig)), rig), "memory");

    const paw_node **skinned =
        (const paw_node **)need(calloc(paw_rig_node_count(rig), sizeof *skinned), "memory");
    uint32_t skinned_count = list_skinned(skinned, &scene, rig);
    size_t joints = 0;
    for (uint32_t i = 0; i < skinned_count; i++) joints += joint_count(&scene, skinned[i]);
    float *matrices = (float *)need(calloc(count, 64 * joints), "memory");

    for (size_t frame = 0; frame < frames; frame++) {
        float *out = matrices;
        for (size_t character = 0; character < count; character++) {
            double seconds = (double)frame / 60 + (double)character * 0.37;
            float share = (float)(character % 7 + 1) / 8;
            float placement[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
            placement[12] = (float)(character % 32);
            placement[14] = (float)(character / 32);

            paw_rig_sample(pose, a, paw_clip_time(clip_a, seconds, 1));
            paw_rig_layer(pose, b, paw_clip_time(clip_b, seconds, 1), share, NULL);
            paw_rig_world_matrices(pose, placement);
            for (uint32_t i = 0; i < skinned_count; i++) {
                paw_rig_skinning_matrices(out, pose, skinned[i]);
                out += 16 * joint_count(&scene, skinned[i]);
            }
        }
    }

    /* Elements are weighted by their place, so that a transposed or swapped one shows. */
    double checksum = 0;
    for (size_t i = 0; i < count * joints * 16; i++) checksum += matrices[i] * (double)(i % 17 + 1);
    printf("%.6f\n", checksum);

    free(matrices);
    free((void *)skinned);
    free(pose);
    free(a);
    free(b);
    free(rig);
    free((void *)(uintptr_t)scene.bytes);
    return 0;
}
