"""Makes docs/images/viewer.png, a screenshot of the viewer.

It needs bpy, Playwright and Chromium.
"""

import sys
from contextlib import closing
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parents[1]


def main() -> None:
    sys.path[:0] = [str(ROOT / "addon"), str(ROOT / "tests")]
    names = ("southpaw", "southpaw.viewer.server", "proof.scenes", "viewer.browser")
    southpaw, server, scenes, browser = map(import_module, names)
    scene = scenes.build((1200, 1060), character=True, detail=2)
    scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = (0.03, 0.04, 0.06, 1)
    scene.objects["Sun"].data.energy = 4
    scene.objects["Leaf"]["health"] = 12
    with TemporaryDirectory() as folder, browser.Browser() as chromium:
        path = southpaw.export(Path(folder, "garden.paw")).path
        with closing(server.Server(path)) as served, chromium.page(served.url, (1360, 800)) as page:
            browser.settle(page)
            page.select_option("#clip", label=scenes.CLIP)
            page.locator("#time").fill("0.3")
            page.get_by_label("Search nodes").fill("Leaf")
            page.keyboard.press("Enter")
            page.get_by_label("Search nodes").fill("")
            page.get_by_role("treeitem", name="Bone 0").locator(".twisty").click()
            page.get_by_text("Overlays").click()
            page.get_by_label("Bones").check()
            page.keyboard.press("Escape")
            page.select_option("#camera", label="Free view")
            page.click("#file-name")
            browser.settle(page)
            page.wait_for_timeout(5000)  # Edges are smoothed once the picture has rested.
            page.screenshot(path=ROOT / "docs" / "images" / "viewer.png")


if __name__ == "__main__":
    main()
