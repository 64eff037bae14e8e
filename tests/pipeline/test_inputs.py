"""Outside files of every kind. Blender writes each cache, and the .blend stays as it is."""

import shutil
from pathlib import Path

import bpy
import numpy as np
import pytest

import southpaw
from support import scenes
from support.pipeline import new_scene, save

pytestmark = pytest.mark.usefixtures("warm")
needs_import_nodes = pytest.mark.skipif(bpy.app.version < (4, 5), reason="no Import nodes yet")


def batch(folder="."):
    (file,) = southpaw.export_files(f"{folder}/assets/a.blend", f"{folder}/build").files
    assert not file.error
    return file


def triangles():
    return southpaw.load(Path("build/a.paw").read_bytes()).world_triangles()


def assert_follows(change):
    """The batch skips the file until `change` has run, and then writes other triangles."""
    assert [batch().status, batch().status] == ["exported", "skipped"]
    before = triangles()
    change()
    assert [batch().status, batch().status] == ["exported", "skipped"]
    assert not np.array_equal(triangles(), before)
    for folder in ("assets", "build"):
        shutil.copytree(folder, f"elsewhere/{folder}", copy_function=shutil.copy)
    assert batch("elsewhere").status == "skipped"


@pytest.fixture
def crate():
    """The only object of the open file, assets/a.blend, on its third and last frame."""
    new_scene()
    bpy.context.scene.frame_end = bpy.context.scene.frame_current = 3
    bpy.ops.wm.open_mainfile(filepath=str(save("assets/a.blend")))
    bpy.context.view_layer.objects.active = crate = bpy.data.objects["Crate"]
    crate.select_set(True)
    return crate


def save_open_file():
    bpy.context.scene.frame_set(3)
    bpy.ops.wm.save_mainfile()


@pytest.mark.parametrize("kind", ["CLOTH", "SOFT_BODY"])
def test_a_point_cache_on_disk(kind, crate):
    def bake(gravity):
        bpy.context.scene.gravity.z = gravity
        bpy.ops.ptcache.free_bake_all()
        bpy.ops.ptcache.bake_all()

    cache = crate.modifiers.new("Simulation", kind).point_cache
    cache.frame_end, cache.use_disk_cache = 3, True
    bake(-10)
    save_open_file()
    assert_follows(lambda: bake(-50))


@pytest.mark.parametrize("custom", [False, True])
def test_a_bake_of_geometry_nodes(custom, crate):
    def bake(height):
        crate.data.vertices[0].co.z = height
        bpy.ops.object.geometry_node_bake_single(
            session_uid=crate.session_uid, modifier_name="Nodes", bake_id=settings.bake_id
        )

    scenes.geometry_nodes(crate)
    modifier = crate.modifiers["Nodes"]
    tree = modifier.node_group
    start, end, node = *tree.nodes, tree.nodes.new("GeometryNodeBake")
    if not node.bake_items:
        node.bake_items.new("GEOMETRY", "Geometry")
    tree.links.new(start.outputs[0], node.inputs[0])
    tree.links.new(node.outputs[0], end.inputs[0])
    (settings,) = modifier.bakes
    modifier.bake_directory, settings.directory = "//bakes", "//custom"
    settings.use_custom_path = custom
    if hasattr(modifier, "bake_target"):
        modifier.bake_target = "DISK"
    bake(1)
    save_open_file()
    assert_follows(lambda: bake(2))


def test_a_mesh_cache(crate):
    def write(height):
        header = b"POINTCACHE2\0" + np.array([1, 3, 0, 0, 1], "<i4").tobytes()
        points = np.array([(0, 0, height), (1, 0, 0), (0, 1, 0)], "<f4")
        Path("assets/crate.pc2").write_bytes(header + points.tobytes())

    modifier = crate.modifiers.new("Cache", "MESH_CACHE")
    modifier.cache_format, modifier.filepath = "PC2", "//crate.pc2"
    write(1)
    save_open_file()
    assert_follows(lambda: write(2))


def read_from_cache_file(crate, path, object_path):
    bpy.ops.cachefile.open(filepath=str(Path(path).absolute()))
    modifier = crate.modifiers.new("Cache", "MESH_SEQUENCE_CACHE")
    modifier.cache_file, modifier.object_path = bpy.data.cache_files[0], object_path
    modifier.cache_file.filepath = f"//{Path(path).name}"
    return modifier.cache_file


@pytest.mark.skipif(not bpy.app.build_options.alembic, reason="built without Alembic")
def test_a_frame_that_joins_an_alembic_sequence(crate):
    def write(frame):
        new_scene().data.vertices[0].co.z = frame
        bpy.ops.wm.alembic_export(filepath=str(Path(f"assets/crate_{frame:03}.abc").absolute()))

    Path("assets/crate_001.abc").touch()
    read_from_cache_file(crate, "assets/crate_001.abc", "/Crate/Crate").is_sequence = True
    save_open_file()
    write(1)
    assert_follows(lambda: write(3))


@pytest.mark.skipif(not bpy.app.build_options.usd, reason="built without USD")
def test_a_layer_that_a_usd_file_refers_to(crate):
    def write(height):
        Path("assets/mesh.usda").write_text(
            '#usda 1.0\ndef Mesh "Crate" {\nint[] faceVertexCounts = [3]\n'
            "int[] faceVertexIndices = [0, 1, 2]\n"
            f"point3f[] points = [(0, 0, {height}), (1, 0, 0), (0, 1, 0)]\n}}\n"
        )

    write(1)
    Path("assets/root.usda").write_text('#usda 1.0\n(\nupAxis = "Z"\nsubLayers = [@mesh.usda@]\n)')
    read_from_cache_file(crate, "assets/root.usda", "/Crate")
    save_open_file()
    for height in (1, 2):
        write(height)
        batch()
        assert triangles()[..., 1].max() == 3 + height


def test_a_font(crate):
    fonts = Path(bpy.utils.system_resource("DATAFILES"), "fonts")
    shutil.copy(fonts / "Inter.woff2", "assets/font.woff2")
    text = scenes.add("Text", bpy.data.curves.new("Text", "FONT")).data
    text.body, text.font = "i", bpy.data.fonts.load("//font.woff2")
    save_open_file()
    assert_follows(lambda: shutil.copy(fonts / "DejaVuSansMono.woff2", "assets/font.woff2"))


def write_obj(height):
    Path("assets/rock.obj").write_text(f"v 0 0 {height}\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")


@pytest.fixture
def importer(crate):
    """An Import OBJ node that gives the crate its geometry."""
    scenes.geometry_nodes(crate)
    tree = crate.modifiers["Nodes"].node_group
    node = tree.nodes.new("GeometryNodeImportOBJ")
    tree.links.new(node.outputs[0], tree.nodes["Group Output"].inputs[0])
    write_obj(1)
    return node


@needs_import_nodes
@pytest.mark.parametrize("place", ["socket", "node", "modifier"])
def test_a_file_that_a_node_imports(place, importer, crate):
    tree, path = importer.id_data, importer.inputs["Path"]
    if place == "socket":
        path.default_value = "//rock.obj"
    elif place == "node":
        text = tree.nodes.new("FunctionNodeInputString")
        text.string = "//rock.obj"
        tree.links.new(text.outputs[0], path)
    else:
        tree.interface.new_socket(
            "File", socket_type="NodeSocketString"
        ).default_value = "//rock.obj"
        tree.links.new(tree.nodes["Group Input"].outputs["File"], path)
        crate.modifiers.clear()
        crate.modifiers.new("Nodes", "NODES").node_group = tree
    save_open_file()
    assert_follows(lambda: write_obj(2))


@needs_import_nodes
def test_a_file_whose_name_nodes_work_out_is_never_skipped(importer):
    tree = importer.id_data
    text = tree.nodes.new("FunctionNodeReplaceString")
    for socket, value in zip(text.inputs, ("//x.obj", "x", "rock"), strict=True):
        socket.default_value = value
    tree.links.new(text.outputs[0], importer.inputs["Path"])
    save_open_file()
    assert [batch().status, batch().status] == ["exported", "exported"]


def fluid(crate):
    modifier = crate.modifiers.new("Fluid", "FLUID")
    modifier.fluid_type, modifier.show_viewport = "DOMAIN", False
    modifier.domain_settings.cache_directory = "//cache\\"
    return "cache/mesh/fluid_mesh_0003.bobj.gz"


def ocean(crate):
    modifier = crate.modifiers.new("Ocean", "OCEAN")
    modifier.filepath, modifier.show_viewport = "//cache", False
    return "cache/disp_0003.exr"


def external_particles(crate):
    cache = crate.modifiers.new("Sparks", "PARTICLE_SYSTEM").particle_system.point_cache
    cache.filepath, cache.use_external = "//cache", True
    return "cache/other_000003_00.bphys"


def volume_sequence(crate):
    volume = bpy.data.volumes.new("Smoke")
    volume.filepath, volume.is_sequence, volume.use_fake_user = "//[1]/smoke_1.vdb", True, True
    return "[1]/smoke_3.vdb"


def image_sequence(crate):
    image = bpy.data.images.new("Fire", 4, 4)
    image.source, image.filepath, image.use_fake_user = "SEQUENCE", "//fire2.0001.jp2", True
    return "fire2.0003.jp2"


@pytest.mark.parametrize(
    "refer", [fluid, ocean, external_particles, volume_sequence, image_sequence]
)
def test_a_file_that_appears_changes_or_goes(refer, crate):
    path = Path("assets", refer(crate))
    path.parent.mkdir(parents=True, exist_ok=True)
    save_open_file()
    batch()
    for change in (lambda: path.write_text("1"), lambda: path.write_text("2"), path.unlink):
        assert batch().status == "skipped"
        change()
        assert batch().status == "exported"


def test_a_depfile_lists_the_files_of_a_cache_and_not_its_folder(crate, command):
    path = Path("assets", fluid(crate))
    path.parent.mkdir(parents=True)
    path.touch()
    save_open_file()
    command("export", "assets/a.blend", "--depfile", "a.d")
    name = path.as_posix()
    assert Path("a.d").read_text() == f"assets/a.paw: assets/a.blend \\\n  {name}\n{name}:\n"


@pytest.mark.parametrize("is_baked", [False, True])
@pytest.mark.parametrize("kind", ["GAS", "LIQUID"])
def test_a_fluid_is_not_played(crate, command, kind, is_baked):
    """The solver of the `bpy` wheels aborts when a domain is freed, so only the worker has one."""
    fluid(crate)
    modifier = crate.modifiers["Fluid"]
    domain = modifier.domain_settings
    domain.domain_type, domain.has_cache_baked_any, modifier.show_viewport = kind, is_baked, True
    save_open_file()
    crate.modifiers.remove(modifier)
    result = command("export", "assets/a.blend")
    assert result.status == 0
    about_it = [line for line in result.err if "simulation 'Fluid'" in line]
    assert ["cannot hold a liquid" in line for line in about_it] == [True] * (kind == "LIQUID")


def test_the_colour_configuration(crate, monkeypatch):
    batch()
    monkeypatch.setenv("OCIO", "studio.ocio")
    for text in ("one", "two"):
        Path("studio.ocio").write_text(text)
        assert [batch().status, batch().status] == ["exported", "skipped"]
