"""Runs in Blender's window and does what an artist would: window_driver.py FOLDER

It leaves its findings and a screenshot in the folder.
"""

import faulthandler
import json
import os
import shutil
import sys
import traceback
from pathlib import Path

import bpy

ROOT = Path(__file__).resolve().parents[2]
FOLDER = Path(sys.argv[-1])
SECTION_HEADERS = (294, 319, 344, 369)
"""Their heights in the export dialog, from the last to the first."""
sys.path.insert(0, str(ROOT / "addon"))


def windows():
    return bpy.context.window_manager.windows


def press(window, key, x, y, **modifiers):
    window.event_simulate("MOUSEMOVE", "NOTHING", x=x, y=y)
    yield
    for value in ("PRESS", "RELEASE"):
        window.event_simulate(key, value, x=x, y=y, **modifiers)
    yield


def until(condition):
    while not condition():
        yield
    yield from range(3)


def open_export_dialog():
    """File, Export, and the last entry there. Returns the operator in the file browser."""
    main = windows()[0]
    for key in ("LEFTMOUSE", "E", "END", "RET"):
        yield from press(main, key, 50, main.height - 12)
    yield from until(lambda: len(windows()) == 2)
    return windows()[1].screen.areas[0].spaces.active.active_operator


def session(found):
    from southpaw.ui import panels, progress

    def note_bar(bar, done, text, draw=progress._draw):
        found.setdefault("bar", []).append(done)
        draw(bar, done, text)

    def note_option(layout, properties, name, draw=panels._draw_option):
        found.setdefault("options", {})[name] = True
        draw(layout, properties, name)

    progress._draw, progress._PAUSE, panels._draw_option = note_bar, 0, note_option
    main = windows()[0]

    dialog = yield from open_export_dialog()
    found["first path"] = dialog.filepath
    dialog.properties.forward, dialog.properties.export_on_save = "-y", True
    yield from press(windows()[1], "RET", 300, 300)
    yield from until(lambda: len(windows()) == 1 and (FOLDER / "island.paw").exists())
    found["asks to save"] = bpy.data.is_dirty
    (FOLDER / "island.paw").rename(FOLDER / "from_menu.paw")
    for _ in range(4):
        yield from press(main, "PAGE_DOWN", main.width - 100, 300)

    dialog = yield from open_export_dialog()
    found["remembered"] = [bpy.context.scene.southpaw.filepath, dialog.properties.forward]
    shutil.copy(FOLDER / "Xvfb_screen0", FOLDER / "screenshot.xwd")
    found["common options"] = list(found["options"])
    for y in SECTION_HEADERS:
        yield from press(windows()[1], "LEFTMOUSE", 900, y)
    yield from range(3)
    shutil.copy(FOLDER / "Xvfb_screen0", FOLDER / "unfolded.xwd")
    yield from press(windows()[1], "ESC", 300, 300)
    yield from until(lambda: len(windows()) == 1)

    bpy.data.objects["Windmill"].location.z += 1
    yield from press(main, "S", 300, 300, ctrl=True)
    yield from until((FOLDER / "island.paw").exists)

    bpy.context.scene.southpaw.strict = True
    yield from press(main, "S", 300, 300, ctrl=True)
    entries = bpy.context.window_manager.southpaw.entries
    yield from until(lambda: not entries[0].kind)
    found["failure"] = entries[0].name
    yield from press(main, "ESC", 300, 300)

    with bpy.context.temp_override(window=main):
        bpy.ops.object.move_to_collection(
            collection_index=0, is_new=True, new_collection_name="Mist"
        )
    layer = main.view_layer
    layer.active_layer_collection = layer.layer_collection.children["Mist"]
    bpy.ops.collection.exporter_add(name="IO_FH_southpaw")
    yield
    properties_editor().context = "COLLECTION"
    for _ in range(4):
        yield from press(main, "PAGE_DOWN", main.width - 100, 300)


def properties_editor():
    return next(area for area in windows()[0].screen.areas if area.type == "PROPERTIES").spaces[0]


def set_up():
    import southpaw

    southpaw.register()
    bpy.context.preferences.view.show_splash = False
    bpy.context.preferences.system.viewport_aa = "OFF"
    bpy.ops.object.volume_add()
    bpy.context.object.name = "Sea Mist"
    bpy.ops.wm.save_mainfile()
    properties_editor().context = "SCENE"


def step(steps, found):
    try:
        next(steps)
        return 0.05
    except StopIteration:
        (FOLDER / "found.json").write_text(json.dumps(found))
    except Exception:  # noqa: BLE001
        traceback.print_exc()
    sys.stdout.flush()
    os._exit(0)


faulthandler.dump_traceback_later(240, exit=True)  # A step that never ends must not hang the tests.
set_up()
found = {}
steps = session(found)
bpy.app.timers.register(lambda: step(steps, found), first_interval=1, persistent=True)
