"""Draws a file on each real graphics API: with the preview, the viewer or a C program."""

import os
import shutil
import signal
import subprocess
import warnings
from contextlib import ExitStack
from functools import cache, cached_property

import numpy as np

import southpaw
from support.project import ROOT, need, need_module, need_program
from viewer.browser import MESA, Browser

RUNTIME = ROOT / "runtime"
PROGRAMS = ROOT / "tests" / "proof" / "programs"

APIS = [
    "d3d9 in C",
    "d3d11 in C",
    "d3d12 in C",
    "opengl in C",
    "opengl_clip_control in C",
    "vulkan in C",
    "vulkan_flipped_viewport in C",
    "opengl in Python",
    "opengl_clip_control in Python",
    "gles in Python",
    "webgpu in Python",
    "gles in Chromium",
]

_LIBRARIES = {
    "d3d9": ["d3d9", "d3dcompiler"],
    "d3d11": ["d3d11", "d3dcompiler"],
    "d3d12": ["d3d12", "d3dcompiler"],
    "hlsl": [],
    "opengl": ["glfw", "epoxy", "m"],
    "vulkan": ["vulkan", "m"],
}

_WINE_ITSELF_DIED = {128 + signal.SIGABRT, 128 + signal.SIGSEGV}
"""A fault in a Windows program never gives these: Wine exits with the code of its exception."""


def target_of(api):
    return api.split()[0]


class Machine(ExitStack):
    """Builds each program, and starts a display, Wine and a browser, when they are first needed."""

    def __init__(self, folder):
        super().__init__()
        self.folder = folder
        self.command = cache(self._build)

    def views(self, api, path, size, *, clip=None, time=0.0, reversed_z=False, runtime=RUNTIME):
        """The lit, colour, normal and depth views, as RGBA bytes (4, height, width, 4)."""
        target = target_of(api)
        if api.endswith("Python"):
            return _preview(target, path, size, clip, time, reversed_z)
        if api.endswith("Chromium"):
            return self.browser.views(path, size, clip, time, reversed_z)
        output = self.folder / "views.png"
        arguments = ["--target", target, "--size", "{}x{}".format(*size), "--views"]
        arguments += ["--reversed-z"] * reversed_z + ["--clip", clip, "--time", time] * bool(clip)
        self.run(
            *self.command(target.split("_")[0]), path, output, *arguments, cwd=runtime / "examples"
        )
        with need_module("PIL.Image").open(output) as picture:
            return np.asarray(picture).reshape(4, size[1], size[0], 4)

    def run(self, *command, cwd=None, check=True, variables=None):
        """Returns the output. A program starts once more if Wine crashed under it."""
        status, output = self._call(command, cwd, variables)
        if status in _WINE_ITSELF_DIED and command[0] == vars(self).get("wine"):
            warnings.warn(f"Wine crashed under {command[1]}: {output}", stacklevel=2)
            status, output = self._call(command, cwd, variables)
        assert (status == 0) == check, f"{command}: status {status}\n{output}"
        return output

    def _call(self, command, cwd, variables):
        """Output goes to a file, as Wine's services would hold a pipe open."""
        with (self.folder / "log.txt").open("w+") as log:
            status = subprocess.call(
                list(map(str, command)),
                cwd=cwd,
                env=self.environment | (variables or {}),
                stdout=log,
                stderr=log,
                timeout=300,
            )
            log.seek(0)
            return status, log.read()

    @cached_property
    def browser(self):
        return self.enter_context(Browser(MESA))

    def close_browser(self):
        """Playwright runs an event loop, which other tests must not find running."""
        if browser := vars(self).pop("browser", None):
            browser.close()

    @cached_property
    def environment(self):
        options = ["-displayfd", "1", "-nolisten", "tcp", "-noreset"]
        server = self.enter_context(
            subprocess.Popen([need_program("Xvfb"), *options], stdout=subprocess.PIPE)
        )
        self.callback(server.terminate)
        return os.environ | {
            "DISPLAY": f":{int(server.stdout.readline())}",
            "WINEPREFIX": str(self.folder / "wine"),
            "WINEDEBUG": "-all",
            # Otherwise Direct3D draws on a second thread, which Wine kills when the program exits.
            "WINE_D3D_CONFIG": "csmt=0",
            "WINEDLLOVERRIDES": "mscoree,mshtml,winedbg.exe,winemenubuilder.exe=",
        }

    @cached_property
    def wine(self):
        command = need(os.environ.get("SOUTHPAW_WINE") or shutil.which("wine"), "Wine 10")
        self.run(command, "wineboot", "--init")
        self.callback(shutil.rmtree, self.folder / "wine", ignore_errors=True)
        self.callback(self.run, command, "wineboot", "--end-session", "--kill", "--shutdown")
        # An idle shell keeps Wine's services from starting anew for each program.
        quiet = {
            "stdin": subprocess.PIPE,
            "stdout": subprocess.DEVNULL,
            "stderr": subprocess.DEVNULL,
        }
        self.enter_context(subprocess.Popen([command, "cmd"], env=self.environment, **quiet))
        return command

    def _build(self, name):
        windows = name.startswith(("d3d", "hlsl"))
        compiler = need_program("x86_64-w64-mingw32-gcc" if windows else "gcc")
        program = self.folder / (f"{name}.exe" if windows else name)
        sources = [folder / f"{name}.c" for folder in (RUNTIME / "examples", PROGRAMS)]
        source = next(path for path in sources if path.exists())
        if name == "vulkan":
            self._compile_spirv()
        folders = [f"-I{folder}" for folder in (RUNTIME, RUNTIME / "examples", self.folder)]
        flags = [
            "-std=c99",
            "-Wall",
            "-Wextra",
            "-Werror",
            "-isystem",
            "/usr/include/stb",
            *folders,
        ]
        self.run(
            compiler,
            source,
            "-o",
            program,
            *flags,
            *(f"-l{library}" for library in _LIBRARIES[name]),
        )
        return [self.wine, program] if windows else [program]

    def _compile_spirv(self):
        source = self.folder / "scene.glsl"
        parts = [RUNTIME / "shaders" / "southpaw.glsl", RUNTIME / "examples" / "scene.glsl"]
        source.write_text("#version 450\n" + "".join(part.read_text() for part in parts))
        for name in "vertex", "fragment":
            stage = ["-V", "-S", name[:4], f"-D{name.upper()}", "--vn", name]
            self.run(
                need_program("glslangValidator"), *stage, "-o", self.folder / f"{name}.h", source
            )


@cache
def need_preview():
    """Skips the test unless the preview draws on all its targets here."""
    for package in "OpenEXR", "OpenGL", "PIL", "wgpu":
        need_module(package)
    from southpaw.preview.picture import BACK_ENDS, runs

    need(all(map(runs, BACK_ENDS)), "OpenGL 4.5, OpenGL ES 3 and WebGPU")


def _preview(target, path, size, clip, time, reversed_z):
    need_preview()
    from southpaw.preview.draw_calls import Shot
    from southpaw.preview.picture import pixels
    from southpaw.preview.shaders import Show

    scene = southpaw.load(path)
    pose = scene.pose(clip, time)
    return [
        pixels(scene, Shot(target, size, pose, scene.camera(), show, reversed_z))
        for show in list(Show)[:4]
    ]
