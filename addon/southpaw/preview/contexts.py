"""Makes an OpenGL context without showing a window."""

import ctypes
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from .frame import Unavailable

_SURFACELESS = 0x31DD
"""EGL_PLATFORM_SURFACELESS_MESA, which needs no display server."""


def context(embedded: bool) -> AbstractContextManager[None]:
    """Makes OpenGL 3.3 current, or OpenGL ES 3. All that it holds is freed on leaving."""
    return _egl(embedded) if sys.platform == "linux" else _hidden_window(embedded)


@contextmanager
def _egl(embedded: bool) -> Iterator[None]:
    from OpenGL import EGL

    display = EGL.eglGetPlatformDisplay(_SURFACELESS, None, None)
    EGL.eglInitialize(display, None, None)
    EGL.eglBindAPI(EGL.EGL_OPENGL_ES_API if embedded else EGL.EGL_OPENGL_API)
    major, minor = EGL.EGL_CONTEXT_MAJOR_VERSION, EGL.EGL_CONTEXT_MINOR_VERSION
    version = (ctypes.c_int * 5)(major, 3, minor, 0 if embedded else 3, EGL.EGL_NONE)
    made = EGL.eglCreateContext(display, EGL.EGLConfig(), EGL.EGL_NO_CONTEXT, version)
    EGL.eglMakeCurrent(display, EGL.EGL_NO_SURFACE, EGL.EGL_NO_SURFACE, made)
    try:
        yield
    finally:
        EGL.eglMakeCurrent(display, EGL.EGL_NO_SURFACE, EGL.EGL_NO_SURFACE, EGL.EGL_NO_CONTEXT)
        EGL.eglDestroyContext(display, made)


@contextmanager
def _hidden_window(embedded: bool) -> Iterator[None]:
    import glfw

    hints = {glfw.VISIBLE: False, glfw.CONTEXT_VERSION_MAJOR: 3}
    if embedded:
        hints[glfw.CLIENT_API] = glfw.OPENGL_ES_API
    else:
        hints[glfw.CONTEXT_VERSION_MINOR] = 3
        hints[glfw.OPENGL_PROFILE] = glfw.OPENGL_CORE_PROFILE
        hints[glfw.OPENGL_FORWARD_COMPAT] = True
    glfw.ERROR_REPORTING = "raise"
    try:
        glfw.init()
        for hint, value in hints.items():
            glfw.window_hint(hint, value)
        glfw.make_context_current(glfw.create_window(1, 1, "Southpaw", None, None))
        yield
    except glfw.GLFWError as error:
        raise Unavailable(str(error)) from error
    finally:
        glfw.terminate()
