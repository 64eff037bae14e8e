"""Draws a frame with OpenGL, with or without clip control, or with OpenGL ES."""

from functools import cache

import numpy as np
from OpenGL import GL
from OpenGL.error import Error as OpenGLError

# PyOpenGL's usual image calls set pixel-store state that OpenGL ES does not have.
from OpenGL.raw.GL.VERSION.GL_1_0 import glReadPixels, glTexImage2D
from OpenGL.raw.GL.VERSION.GL_1_3 import glCompressedTexImage2D

from ..arrays import Array
from ..paw.enums import Format, Wrap
from ..paw.schema import FORMATS
from .contexts import context
from .frame import Attribute, Draw, Frame, Map, Texels, Unavailable
from .shaders import MAP_SLOTS, glsl

_TYPES = {
    "<f4": GL.GL_FLOAT,
    "<u1": GL.GL_UNSIGNED_BYTE,
    "<u2": GL.GL_UNSIGNED_SHORT,
    "<u4": GL.GL_UNSIGNED_INT,
}
_TEXELS = {
    "rgba8unorm": (GL.GL_RGBA8, GL.GL_UNSIGNED_BYTE),
    "rgba8unorm-srgb": (GL.GL_SRGB8_ALPHA8, GL.GL_UNSIGNED_BYTE),
    "rgba16float": (GL.GL_RGBA16F, GL.GL_HALF_FLOAT),
    "rgba32float": (GL.GL_RGBA32F, GL.GL_FLOAT),
}
_BLOCKS = {
    "bc4-r-unorm": GL.GL_COMPRESSED_RED_RGTC1,
    "bc5-rg-unorm": GL.GL_COMPRESSED_RG_RGTC2,
    "bc6h-rgb-ufloat": GL.GL_COMPRESSED_RGB_BPTC_UNSIGNED_FLOAT,
    "bc7-rgba-unorm": GL.GL_COMPRESSED_RGBA_BPTC_UNORM,
    "bc7-rgba-unorm-srgb": GL.GL_COMPRESSED_SRGB_ALPHA_BPTC_UNORM,
}
_WRAPS = {Wrap.REPEAT: GL.GL_REPEAT, Wrap.MIRROR: GL.GL_MIRRORED_REPEAT}

_ENVIRONMENT_UNIT, _PALETTE_UNIT = MAP_SLOTS, MAP_SLOTS + 1
_FRAME_BINDING, _SURFACE_BINDING = 0, 1


def draw(frame: Frame) -> Array:
    """Returns the frame's pixels, bottom row first."""
    embedded = frame.target == "gles"
    try:
        with context(embedded):
            if frame.target == "opengl_clip_control":
                GL.glClipControl(GL.GL_LOWER_LEFT, GL.GL_ZERO_TO_ONE)
            if not embedded:
                GL.glEnable(GL.GL_FRAMEBUFFER_SRGB)
            program = _use_program("300 es" if embedded else "330", frame.map_count)
            _begin(frame)
            renderer = _Renderer(program, frame)
            for call in frame.draws:
                renderer.submit(call)
            pixels = np.empty((frame.height, frame.width, 4), np.uint8)
            glReadPixels(0, 0, *pixels.shape[1::-1], GL.GL_RGBA, GL.GL_UNSIGNED_BYTE, pixels)
            return pixels
    except OpenGLError as error:
        function = getattr(getattr(error, "baseOperation", None), "__name__", None)
        raise Unavailable(f"{function} failed" if function else str(error)) from error


def _use_program(version: str, map_count: int) -> int:
    switches = {"MAP_COUNT": map_count, "SKINNED": 1, "LAYERED": 1, "ENVIRONMENT": 1}
    source = "".join(f"#define {name} {value}\n" for name, value in switches.items()) + glsl()
    program = GL.glCreateProgram()
    for stage, define in (GL.GL_VERTEX_SHADER, "#define VERTEX\n"), (GL.GL_FRAGMENT_SHADER, ""):
        shader = GL.glCreateShader(stage)
        GL.glShaderSource(shader, f"#version {version}\n{define}{source}")
        GL.glCompileShader(shader)
        if not GL.glGetShaderiv(shader, GL.GL_COMPILE_STATUS):
            raise Unavailable(GL.glGetShaderInfoLog(shader).decode(errors="replace"))
        GL.glAttachShader(program, shader)
    GL.glLinkProgram(program)
    GL.glUseProgram(program)
    GL.glUniform1iv(GL.glGetUniformLocation(program, "maps"), MAP_SLOTS, list(range(MAP_SLOTS)))
    for name, unit in ("environment", _ENVIRONMENT_UNIT), ("palette", _PALETTE_UNIT):
        GL.glUniform1i(GL.glGetUniformLocation(program, name), unit)
    for name, binding in ("Frame", _FRAME_BINDING), ("Surface", _SURFACE_BINDING):
        GL.glUniformBlockBinding(program, GL.glGetUniformBlockIndex(program, name), binding)
    return program


def _begin(frame: Frame) -> None:
    GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, GL.glGenFramebuffers(1))
    for attachment, storage in (
        (GL.GL_COLOR_ATTACHMENT0, GL.GL_SRGB8_ALPHA8 if frame.srgb else GL.GL_RGBA8),
        (GL.GL_DEPTH_ATTACHMENT, GL.GL_DEPTH_COMPONENT32F),
    ):
        buffer = GL.glGenRenderbuffers(1)
        GL.glBindRenderbuffer(GL.GL_RENDERBUFFER, buffer)
        GL.glRenderbufferStorage(GL.GL_RENDERBUFFER, storage, frame.width, frame.height)
        GL.glFramebufferRenderbuffer(GL.GL_FRAMEBUFFER, attachment, GL.GL_RENDERBUFFER, buffer)
    GL.glViewport(0, 0, frame.width, frame.height)
    GL.glClearBufferfv(GL.GL_COLOR, 0, [*frame.background, 0])
    GL.glClearBufferfv(GL.GL_DEPTH, 0, [float(not frame.reversed_z)])
    GL.glEnable(GL.GL_DEPTH_TEST)
    GL.glDepthFunc(GL.GL_GREATER if frame.reversed_z else GL.GL_LESS)
    GL.glBlendFunc(GL.GL_ONE, GL.GL_ONE_MINUS_SRC_ALPHA)
    GL.glBindVertexArray(GL.glGenVertexArrays(1))
    GL.glBindBufferBase(GL.GL_UNIFORM_BUFFER, _FRAME_BINDING, GL.glGenBuffers(1))
    GL.glBufferData(GL.GL_UNIFORM_BUFFER, frame.block.tobytes(), GL.GL_STATIC_DRAW)
    GL.glBindBufferBase(GL.GL_UNIFORM_BUFFER, _SURFACE_BINDING, GL.glGenBuffers(1))
    GL.glBindBuffer(GL.GL_ELEMENT_ARRAY_BUFFER, GL.glGenBuffers(1))


class _Renderer:
    """Submits draws, and uploads what several of them share only once."""

    def __init__(self, program: int, frame: Frame) -> None:
        self._first_matrix = GL.glGetUniformLocation(program, "first_matrix")
        self._blending = GL.glGetUniformLocation(program, "blending")
        self._buffer = cache(_upload_attribute)
        self._texture = cache(_upload_texels)
        self._sampler = cache(_make_sampler)
        self._bind(_ENVIRONMENT_UNIT, frame.environment)
        self._bind(_PALETTE_UNIT, Map(frame.palette, nearest=True))

    def submit(self, draw: Draw) -> None:
        for slot, attribute in enumerate(draw.surface.attributes):
            GL.glBindBuffer(GL.GL_ARRAY_BUFFER, self._buffer(attribute))
            _point_at(slot, attribute)
        for unit, texture in enumerate(draw.surface.maps):
            self._bind(unit, texture)
        GL.glUniform1i(self._first_matrix, draw.first_matrix)
        GL.glUniform1i(self._blending, draw.blend)
        for switch, on in (GL.GL_CULL_FACE, draw.cull), (GL.GL_BLEND, draw.blend):
            (GL.glEnable if on else GL.glDisable)(switch)
        GL.glDepthMask(not draw.blend)
        GL.glFrontFace(GL.GL_CW if draw.clockwise else GL.GL_CCW)
        GL.glBufferData(GL.GL_UNIFORM_BUFFER, draw.surface.block.tobytes(), GL.GL_STREAM_DRAW)
        GL.glBufferData(GL.GL_ELEMENT_ARRAY_BUFFER, draw.indices, GL.GL_STREAM_DRAW)
        kind = _TYPES[draw.indices.dtype.str]
        GL.glDrawElementsInstanced(GL.GL_TRIANGLES, draw.indices.size, kind, None, draw.instances)

    def _bind(self, unit: int, texture: Map) -> None:
        GL.glActiveTexture(GL.GL_TEXTURE0 + unit)
        GL.glBindTexture(GL.GL_TEXTURE_2D, self._texture(texture.texels))
        GL.glBindSampler(unit, self._sampler(texture.wrap, texture.nearest))


def _upload_attribute(attribute: Attribute) -> int:
    buffer = GL.glGenBuffers(1)
    GL.glBindBuffer(GL.GL_ARRAY_BUFFER, buffer)
    GL.glBufferData(GL.GL_ARRAY_BUFFER, attribute.data, GL.GL_STATIC_DRAW)
    return buffer


def _point_at(slot: int, attribute: Attribute) -> None:
    code, count = FORMATS[attribute.format]
    GL.glEnableVertexAttribArray(slot)
    if attribute.format in (Format.UINT8X4, Format.UINT16X4):
        GL.glVertexAttribIPointer(slot, count, _TYPES[code], attribute.stride, None)
    else:
        GL.glVertexAttribPointer(slot, count, _TYPES[code], True, attribute.stride, None)


def _upload_texels(texels: Texels) -> int:
    texture, flat = GL.glGenTextures(1), GL.GL_TEXTURE_2D
    GL.glBindTexture(flat, texture)
    GL.glTexParameteri(flat, GL.GL_TEXTURE_MAX_LEVEL, len(texels.levels) - 1)
    for index, level in enumerate(texels.levels):
        size, data = (level.width, level.height), level.rows.tobytes()
        if texels.compressed:
            glCompressedTexImage2D(flat, index, _BLOCKS[texels.format], *size, 0, len(data), data)
        else:
            storage, kind = _TEXELS[texels.format]
            glTexImage2D(flat, index, storage, *size, 0, GL.GL_RGBA, kind, data)
    return texture


def _make_sampler(wrap: Wrap, nearest: bool) -> int:
    sampler = GL.glGenSamplers(1)
    for name, value in (
        (GL.GL_TEXTURE_WRAP_S, _WRAPS.get(wrap, GL.GL_CLAMP_TO_EDGE)),
        (GL.GL_TEXTURE_WRAP_T, _WRAPS.get(wrap, GL.GL_CLAMP_TO_EDGE)),
        (GL.GL_TEXTURE_MAG_FILTER, GL.GL_NEAREST if nearest else GL.GL_LINEAR),
        (GL.GL_TEXTURE_MIN_FILTER, GL.GL_NEAREST if nearest else GL.GL_LINEAR_MIPMAP_LINEAR),
    ):
        GL.glSamplerParameteri(sampler, name, value)
    return sampler
