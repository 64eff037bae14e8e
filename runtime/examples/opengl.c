/* Draws a .paw file with OpenGL 4.1. MIT licence. main.h has the command line.
 *
 *     cc opengl.c -o opengl -I.. -I/usr/include/stb -lglfw -lepoxy -lm
 */
#include <epoxy/gl.h>
#include <GLFW/glfw3.h>

#include "main.h"

static const struct {
    GLint count;
    GLenum type;
} formats[] = {
    [PAW_FORMAT_FLOAT32X2] = {2, GL_FLOAT},
    [PAW_FORMAT_FLOAT32X3] = {3, GL_FLOAT},
    [PAW_FORMAT_FLOAT32X4] = {4, GL_FLOAT},
    [PAW_FORMAT_UNORM8X4] = {4, GL_UNSIGNED_BYTE},
    [PAW_FORMAT_UNORM16X2] = {2, GL_UNSIGNED_SHORT},
    [PAW_FORMAT_UNORM16X4] = {4, GL_UNSIGNED_SHORT},
    [PAW_FORMAT_UINT8X4] = {4, GL_UNSIGNED_BYTE},
    [PAW_FORMAT_UINT16X4] = {4, GL_UNSIGNED_SHORT},
};

static GLuint *textures;

static void make_context(void) {
    require(glfwInit(), "glfwInit");
    glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 4);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 1);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_OPENGL_FORWARD_COMPAT, GLFW_TRUE);
    GLFWwindow *window = glfwCreateWindow(1, 1, "Southpaw", NULL, NULL);
    require(window != NULL, "glfwCreateWindow with OpenGL 4.1");
    glfwMakeContextCurrent(window);
}

static void attach(const Frame *frame, GLenum attachment, GLenum format) {
    GLuint buffer;
    glGenRenderbuffers(1, &buffer);
    glBindRenderbuffer(GL_RENDERBUFFER, buffer);
    glRenderbufferStorage(GL_RENDERBUFFER, format, frame->width, frame->height);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, attachment, GL_RENDERBUFFER, buffer);
}

static void add_stage(GLuint program, GLenum stage, const char *prefix) {
    char *source = shader_source(prefix, "glsl"), log[4096] = "";
    GLuint shader = glCreateShader(stage);
    GLint compiled;
    glShaderSource(shader, 1, (const char **)&source, NULL);
    glCompileShader(shader);
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    glGetShaderInfoLog(shader, sizeof log, NULL, log);
    require(compiled, log);
    glAttachShader(program, shader);
    free(source);
}

static void make_program(void) {
    GLuint program = glCreateProgram();
    add_stage(program, GL_VERTEX_SHADER, "#version 410\n#define VERTEX\n");
    add_stage(program, GL_FRAGMENT_SHADER, "#version 410\n");
    glLinkProgram(program);
    glUseProgram(program);
    glUniform1i(glGetUniformLocation(program, "normal_map"), 1);
    glUniform1i(glGetUniformLocation(program, "palette"), 2);
}

/* The top row goes first, to v = 0, which is where the file's UVs expect it. Nothing is flipped. */
static GLuint make_texture(const Texture *texture) {
    GLenum type = texture->opengl_format == GL_RGBA32F ? GL_FLOAT : GL_UNSIGNED_BYTE;
    GLuint made;
    glGenTextures(1, &made);
    glBindTexture(GL_TEXTURE_2D, made);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAX_LEVEL, texture->level_count - 1);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
    for (uint32_t i = 0; i < texture->level_count; i++) {
        const Level *level = &texture->levels[i];
        if (texture->compressed)
            glCompressedTexImage2D(GL_TEXTURE_2D, i, texture->opengl_format, level->width,
                                   level->height, 0, level->row_pitch * level->rows, level->texels);
        else
            glTexImage2D(GL_TEXTURE_2D, i, texture->opengl_format, level->width, level->height, 0,
                         GL_RGBA, type, level->texels);
    }
    return made;
}

static const char *default_target(void) { return "opengl"; }

static void start(const Frame *frame) {
    GLuint framebuffer, vertex_array, buffers[2];
    make_context();
    make_program();
    if (!strcmp(frame->target_name, "opengl_clip_control"))
        glClipControl(GL_LOWER_LEFT, GL_ZERO_TO_ONE);

    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    attach(frame, GL_COLOR_ATTACHMENT0, GL_RGBA8);
    attach(frame, GL_DEPTH_ATTACHMENT, GL_DEPTH_COMPONENT32F);
    glViewport(0, 0, frame->width, frame->height);
    glEnable(GL_DEPTH_TEST);
    glDepthFunc(frame->reversed_z ? GL_GREATER : GL_LESS);
    glClearDepth(frame->reversed_z ? 0 : 1);

    glGenVertexArrays(1, &vertex_array);
    glBindVertexArray(vertex_array);
    glGenBuffers(2, buffers);
    glBindBufferBase(GL_UNIFORM_BUFFER, 0, buffers[0]);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, buffers[1]);
    glBindBuffer(GL_ARRAY_BUFFER, buffers[1]);
    glBufferData(GL_ARRAY_BUFFER, frame->size, frame->bytes, GL_STATIC_DRAW);

    textures = allocate(frame->texture_count, sizeof *textures);
    for (uint32_t i = 0; i < frame->texture_count; i++)
        textures[i] = make_texture(&frame->textures[i]);
}

static void submit(const Draw *draw) {
    const uint32_t maps[] = {draw->color_map, draw->normal_map, PALETTE};
    for (GLuint i = 0; i < ATTRIBUTES; i++) {
        const Attribute *attribute = &draw->attributes[i];
        const void *offset = (const void *)(size_t)attribute->offset;
        GLint count = formats[attribute->format].count;
        glEnableVertexAttribArray(i);
        if (i == JOINTS || i == MORE_JOINTS)
            glVertexAttribIPointer(i, count, formats[attribute->format].type, attribute->stride,
                                   offset);
        else
            glVertexAttribPointer(i, count, formats[attribute->format].type, GL_TRUE,
                                  attribute->stride, offset);
    }
    for (GLuint i = 0; i < 3; i++) {
        glActiveTexture(GL_TEXTURE0 + i);
        glBindTexture(GL_TEXTURE_2D, textures[maps[i]]);
    }
    draw->cull ? glEnable(GL_CULL_FACE) : glDisable(GL_CULL_FACE);
    glFrontFace(draw->clockwise ? GL_CW : GL_CCW);
    glBufferData(GL_UNIFORM_BUFFER, sizeof draw->constants, &draw->constants, GL_STREAM_DRAW);
    glDrawElements(GL_TRIANGLES, draw->index_count,
                   draw->index_size == 2 ? GL_UNSIGNED_SHORT : GL_UNSIGNED_INT,
                   (const void *)(size_t)draw->index_offset);
}

static void render(const Frame *frame, uint8_t *pixels) {
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    for (uint32_t i = 0; i < frame->draw_count; i++) submit(&frame->draws[i]);
    glReadPixels(0, 0, frame->width, frame->height, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    require(glGetError() == GL_NO_ERROR, "an OpenGL call");
}
