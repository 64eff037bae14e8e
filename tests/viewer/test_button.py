"""The Preview button in Blender's panel."""

import json
import webbrowser
from urllib.error import URLError
from urllib.request import ProxyHandler, build_opener

import bpy
import pytest

import southpaw
from support.ui import add_volume, position, save


@pytest.fixture
def opened(scene, monkeypatch):
    """The addresses that the enabled add-on has given to the browser."""
    urls = []
    monkeypatch.setattr(webbrowser, "open", urls.append)
    bpy.ops.mesh.primitive_cube_add(location=(1, 2, 3))
    southpaw.register()
    yield urls
    southpaw.unregister()


def get(url):
    with build_opener(ProxyHandler({})).open(url, timeout=300) as response:
        return response.read()


def test_it_shows_a_scene_that_was_never_saved(opened):
    assert bpy.ops.southpaw.preview() == {"FINISHED"}
    assert position(get(opened[0] + "file?path=untitled.paw")) == [1, 3, 2]


def test_the_page_follows_each_save_with_its_warnings(opened, scene, tmp_path):
    save(tmp_path / "level.blend")
    bpy.ops.southpaw.preview()
    assert json.loads(get(opened[0] + "state"))["warnings"] == []
    scene.southpaw.export_on_save = True
    bpy.data.objects["Cube"].location.x = 7
    add_volume("Fog")
    bpy.ops.wm.save_mainfile()
    assert position(get(opened[0] + "file?path=level.paw")) == [7, 3, 2]
    (warning,) = json.loads(get(opened[0] + "state"))["warnings"]
    assert warning.startswith("Fog")
    bpy.ops.southpaw.preview()
    assert opened[1] == opened[0]


def test_disabling_the_add_on_stops_the_server(opened):
    bpy.ops.southpaw.preview()
    southpaw.unregister()
    with pytest.raises(URLError):
        get(opened[0])
