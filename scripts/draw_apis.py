"""Makes docs/images/apis.png: one file, as each graphics API draws it.

It needs bpy, the preview extra and the tools of tests/proof, with Wine on PATH or in SOUTHPAW_WINE.
"""

import sys
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image, ImageDraw, ImageFont

ROOT = Path(__file__).resolve().parents[1]

TITLES = {
    "d3d9 in C": "Direct3D 9",
    "d3d11 in C": "Direct3D 11",
    "d3d12 in C": "Direct3D 12",
    "opengl in C": "OpenGL",
    "opengl_clip_control in C": "OpenGL, clip control",
    "gles in Python": "OpenGL ES",
    "vulkan in C": "Vulkan",
    "vulkan_flipped_viewport in C": "Vulkan, flipped viewport",
    "webgpu in Python": "WebGPU",
    "gles in Chromium": "WebGL 2, in Chromium",
}

# The sheet is made at three times its final size, which smooths every edge.
WIDTH, HEIGHT, CAPTION, GAP, COLUMNS = 1080, 720, 190, 24, 5


def main() -> None:
    sys.path[:0] = [str(ROOT / "addon"), str(ROOT / "tests")]
    southpaw, apis, scenes = map(import_module, ("southpaw", "proof.apis", "proof.scenes"))
    across, down = WIDTH + GAP, HEIGHT + CAPTION + GAP
    sheet = Image.new("RGBA", (COLUMNS * across - GAP, len(TITLES) // COLUMNS * down - GAP))
    with TemporaryDirectory() as folder, apis.Machine(Path(folder)) as machine:
        scenes.build((WIDTH, HEIGHT), detail=2)
        path = southpaw.export(Path(folder, "scene.paw")).path
        for index, (api, title) in enumerate(TITLES.items()):
            lit, *_ = machine.views(api, path, (WIDTH, HEIGHT))
            target = southpaw.load(path.read_bytes()).target(apis.target_of(api))
            rules = "depth {:g} to {:g}".format(*target.depth_range)
            rules += ", Y negated" * target.flip_y + ", transposed" * target.transpose
            place = (index % COLUMNS * across, index // COLUMNS * down)
            sheet.paste(_card(Image.fromarray(lit.copy()), title, rules), place)
    sheet.reduce(3).save(ROOT / "docs" / "images" / "apis.png", optimize=True)


def _card(picture: Image.Image, title: str, rules: str) -> Image.Image:
    shades = np.linspace((44, 52, 74), (17, 20, 30), HEIGHT + CAPTION).astype(np.uint8)
    card = Image.fromarray(shades[:, None].repeat(WIDTH, axis=1))
    card.paste(picture, (0, 8), picture)
    pen, baseline = ImageDraw.Draw(card), HEIGHT + CAPTION - 104
    pen.text((40, baseline), title, "#ffffff", ImageFont.load_default(58), "ls")
    pen.text((40, baseline + 62), rules, "#9aa5c0", ImageFont.load_default(46), "ls")
    corners = Image.new("L", card.size)
    ImageDraw.Draw(corners).rounded_rectangle((0, 0, *card.size), 32, 255)
    card.putalpha(corners)
    return card


if __name__ == "__main__":
    main()
