"""The paths that a .blend brings write only in its project, or where the user has chosen."""

import bpy
import pytest

from southpaw.ui import settings
from support.ui import add_exported_collection, listed, save

pytestmark = pytest.mark.usefixtures("addon")

ROUTES = {
    "save": lambda: bpy.ops.wm.save_mainfile(),
    "export all": lambda: bpy.ops.wm.collection_export_all(),
    "export again": lambda: bpy.ops.southpaw.export_again(),
}


@pytest.fixture
def home(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    return tmp_path


def receive(blend, route="save", **stored):
    """Opens a file whose settings were made elsewhere. Returns those settings."""
    owner = bpy.context.scene.southpaw
    if route == "export all":
        owner = add_exported_collection("Crate").exporters[0].export_properties
    bpy.context.scene.southpaw.export_on_save = route == "save"
    for name, value in stored.items():
        setattr(owner, name, value)
    blend.parent.mkdir(parents=True, exist_ok=True)
    save(blend, copy=True, relative_remap=False)
    bpy.ops.wm.open_mainfile(filepath=str(blend))
    if route == "export all":
        return bpy.data.collections["Crate"].exporters[0].export_properties
    return bpy.context.scene.southpaw


def writes(route, path):
    try:
        ROUTES[route]()
    except RuntimeError as error:
        print(error)
    is_written = path.exists()
    assert is_written or "outside the project" in listed()[-1]
    path.unlink(missing_ok=True)
    return is_written


@pytest.mark.parametrize(
    ("blend", "stored", "root", "is_allowed"),
    [
        ("game/art", "../assets", "", True),
        ("game/art/props", "../../assets", "game", True),
        ("game/art/props", "../../assets", "", False),
        ("Downloads", "../game", "", False),
        ("Downloads/pack", "../../game", ".", False),
        ("projects/pack", "../game/assets", "projects/game", False),
    ],
)
def test_a_stored_path_stays_in_its_project(home, blend, stored, root, is_allowed):
    if root:
        (home / root / ".git").mkdir(parents=True)
    receive(home / blend / "a.blend", filepath=f"//{stored}/a.paw")
    assert writes("save", (home / blend / stored).resolve() / "a.paw") == is_allowed


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("name", ["filepath", "texture_dir", "prefab_dir"])
def test_a_folder_outside_needs_choosing_once(home, route, name):
    blend, path = home / "Downloads" / "a.blend", home / "Downloads" / "a.paw"
    outside = "//../game/a.paw" if name == "filepath" else "../game"
    path = home / "game" / "a.paw" if name == "filepath" else path
    owner = receive(blend, route, **{"filepath": "//a.paw", name: outside})
    assert not writes(route, path)
    setattr(owner, name, outside)
    assert writes(route, path)
    bpy.ops.wm.open_mainfile(filepath=str(blend))
    assert writes(route, path)


def test_a_folder_that_was_chosen_for_one_project_is_closed_to_another(home):
    path = home / "game" / "a.paw"
    receive(home / "art" / "a.blend").filepath = str(path)
    assert writes("save", path)
    receive(home / "Downloads" / "a.blend")
    assert not writes("save", path)


def test_opening_the_dialog_chooses_nothing(home):
    path = home / "game" / "a.paw"
    receive(home / "Downloads" / "a.blend", filepath="//..\\game\\a.paw")
    dialog = bpy.context.window_manager.operator_properties_last("export_scene.southpaw")
    dialog.property_unset("filepath")
    settings.recall(bpy.context.scene, dialog)
    assert dialog.filepath == str(path)
    assert not writes("save", path)


def test_a_script_exports_a_collection_with_an_exporter_anywhere(home):
    receive(home / "art" / "a.blend", "export all")
    options = {"collection": "Crate", "texture_dir": "../maps"}
    bpy.ops.export_scene.southpaw(filepath=str(home / "game" / "a.paw"), **options)
    assert (home / "game" / "a.paw").exists()
