"""Debian's Chromium, driven through Playwright, on pages of the viewer's own loopback server."""

import base64
from contextlib import ExitStack, closing, contextmanager

import numpy as np

from southpaw.viewer.server import Server
from support.project import need_module, need_program

FLAGS = [
    *("--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync", "--disable-gpu-watchdog"),
]
SWIFTSHADER = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"]
"""Chromium's own software renderer, which is what a user without a GPU gets."""

MESA = ["--use-angle=gl-egl", "--ignore-gpu-blocklist"]
"""SwiftShader snaps corners to a sixteenth of a pixel, which is too coarse for the proof."""

_PATIENCE = 300_000
"""Milliseconds to wait for anything. Only a page that hangs takes so long, even under load."""

_DRAW_VIEWS = """async ([bytes, [width, height], clip, time, reversedZ]) => {
  const load = (name) => import(`viewer/${name}.js`);
  const { Model } = await load("model");
  const { embeddedSource } = await load("sources");
  const { throughCamera } = await load("view");
  const { Renderer } = await load("draw/renderer");
  const { UploadedModel } = await load("draw/uploaded");
  const { shaders } = JSON.parse(document.getElementById("contents").textContent);
  const renderer = (window.renderer ??= new Renderer(document.createElement("canvas"), shaders));
  const model = await Model.open(embeddedSource({ name: "a.paw", files: { "a.paw": bytes } }));
  if (clip) model.sample(clip, time);
  const uploaded = await UploadedModel.from(renderer, model);
  const { scene, pose } = model;
  const viewpoint = throughCamera(scene.info.camera, pose, scene.findTarget("gles"), reversedZ);
  return ["LIT", "COLOR", "NORMAL", "DEPTH"].map((show) => {
    renderer.draw(uploaded, { ...viewpoint, width, height, show, reversedZ });
    return btoa(Array.from(renderer.picture.read(), (byte) => String.fromCharCode(byte)).join(""));
  });
}"""


class Browser(ExitStack):
    def __init__(self, renderer=SWIFTSHADER):
        super().__init__()
        playwright = self.enter_context(need_module("playwright.sync_api").sync_playwright())
        launched = playwright.chromium.launch(
            executable_path=need_program("chromium"), args=FLAGS + renderer, timeout=_PATIENCE
        )
        self.chromium = self.enter_context(closing(launched))
        self._drawing_page = None

    @contextmanager
    def page(self, url, size=(900, 480), script=None):
        """A page that must end with no script error and no complaint from WebGL."""
        complaints = []
        with closing(
            self.chromium.new_page(viewport={"width": size[0], "height": size[1]})
        ) as page:
            page.set_default_timeout(_PATIENCE)
            page.on("pageerror", lambda error: complaints.append(error.stack or str(error)))
            page.on("console", lambda line: _is_complaint(line) and complaints.append(line.text))
            if script:
                page.add_init_script(script)
            page.goto(url)
            try:
                yield page
            finally:
                assert not complaints, "\n".join(complaints)

    def views(self, path, size, clip, time, reversed_z):
        """The viewer's lit, colour, normal and depth pictures through the active camera."""
        if self._drawing_page is None:
            server = self.enter_context(closing(Server(path.with_name("absent.paw"))))
            self._drawing_page = self.enter_context(self.page(server.url))
        data = base64.b64encode(path.read_bytes()).decode()
        pictures = self._drawing_page.evaluate(_DRAW_VIEWS, [data, size, clip, time, reversed_z])
        rows = np.frombuffer(b"".join(map(base64.b64decode, pictures)), np.uint8)
        return rows.reshape(4, size[1], size[0], 4)[:, ::-1]


def settle(page):
    """Waits until a file is open and its picture is drawn."""
    page.wait_for_selector("body:not(.empty) #canvas[aria-busy=false]")


def _is_complaint(line):
    expected = ("Failed to load resource", "GPU stall due to ReadPixels")
    return line.type in ("error", "warning") and not any(text in line.text for text in expected)
