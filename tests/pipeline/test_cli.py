import json
import math
import struct
import subprocess
import sys
from pathlib import Path

import bpy
import pytest

import southpaw
from proof.apis import need_preview
from southpaw.resources import runtime_folder
from support import documents
from support.pipeline import COMMAND, blend, environment, files, new_scene, png, position
from support.project import need_module, real_blender


def test_one_file_is_exported_beside_its_source_and_leaves_nothing_else(command, warm, tmp_path):
    blend("상자 [v1] $x.blend")
    result = command("export", "상자 [v1] $x.blend")
    assert (result.status, result.err, len(result.out)) == (0, [], 1)
    assert position("상자 [v1] $x.paw") == [1, 3, 2]
    assert len(list(tmp_path.iterdir())) == 2


def test_flags_reach_the_exporter(command, warm):
    blend("a.blend")
    assert command("export", "--forward", "-y", "a.blend", "--scale=2", "-o", "x/b.paw").status == 0
    assert position("x/b.paw") == [-2, 6, -4]


def test_the_command_writes_the_bytes_of_the_python_call(command, warm):
    blend("a.blend")
    command("export", "a.blend")
    assert Path("a.paw").read_bytes() == southpaw.export("direct.paw").path.read_bytes()


@pytest.mark.parametrize(
    ("line", "status", "cause"),
    [
        ("", 2, "Name a command"),
        ("exprot a.blend", 2, "Did you mean 'export'?"),
        ("export", 2, "SOURCE"),
        ("export a.blend --max-textur-size 4", 2, "Did you mean '--max-texture-size'?"),
        ("export a.blend --tangents alway", 2, "Did you mean 'always'?"),
        ("export a.blend --forward -z", 2, "forward"),
        ("export a.blend --scale nan", 2, "scale must be between"),
        ("export a.blend --lods many", 2, "'many'"),
        ("export a.blend --jobs 0", 2, "jobs must be at least 1"),
        ("export a.blend --timeout 0", 2, "timeout must be more than 0"),
        ("export a.blend --blender nowhere", 2, "no Blender program at nowhere"),
        ("export a.blend -o a.blend", 2, "name of a Blender file"),
        ("export a.blend --report a.blend a.blend", 2, "name of a Blender file"),
        ("export a.blend --depfile a.paw", 2, "no name for a report"),
        ("export a.blend level.paw", 2, "put -o before it"),
        ("export . -o all.paw", 2, "is a folder"),
        ("export b.blend", 1, "b.blend: there is no such file"),
        ("export b*.blend", 1, "Nothing matches b*.blend"),
        ("inspect a.blend", 1, "not a .paw file"),
        ("inspect a.paw b.paw", 2, "'b.paw'"),
        ("render a.paw --size 12", 2, "such as 1280x720"),
        ("render a.paw --time 1", 2, "--time needs --clip"),
        ("render a.paw -o a.paw", 2, "a .png file"),
    ],
)
def test_a_wrong_command_line_gives_one_line(command, line, status, cause):
    Path("a.blend").write_text("mine")
    result = command(*line.split())
    assert (result.status, result.out, len(result.err)) == (status, [], 1)
    assert cause in result.err[0]
    assert (files("."), Path("a.blend").read_text()) == (["a.blend"], "mine")


@pytest.mark.parametrize(
    ("flags", "status", "cause"),
    [
        ("--scene Scen", 2, "Did you mean 'Scene'?"),
        ("-o a.blend/x.paw", 1, "Cannot write"),
        ("-o folder.paw", 1, "Cannot write folder.paw: it is not a regular file"),
    ],
)
def test_a_failed_export_gives_one_line(command, warm, flags, status, cause):
    blend("a.blend")
    Path("folder.paw").mkdir()
    result = command("export", "a.blend", *flags.split())
    assert (result.status, len(result.err), files(".")) == (status, 1, ["a.blend"])
    assert cause in result.err[0]
    assert ".tmp" not in result.err[0]


def test_verify_says_what_it_compared(command, warm):
    blend("a.blend")
    result = command("export", "a.blend", "--verify")
    assert result.status == 0
    assert "1 triangle" in result.out[1]


def test_a_failed_check_fails_the_export_and_keeps_the_earlier_file(command):
    spoil = (
        "import southpaw, southpaw.batch.worker.exporting as worker; write = worker.write_drafts\n"
        "wrong = southpaw.Options(scale=2)\n"
        "worker.write_drafts = lambda path, options, drafts: write(path, wrong, drafts)"
    )
    blend("a.blend", script=spoil)
    Path("a.paw").write_text("earlier")
    result = command("export", "a.blend", "--verify", "--allow-scripts")
    assert result.status == 1
    assert "differs from Blender's scene" in result.err[-1]
    assert (files("."), Path("a.paw").read_text()) == (["a.blend", "a.paw"], "earlier")


def test_inspect_tells_what_a_file_holds_and_where_its_bytes_go(command, warm):
    png("wood.png")
    blend("a.blend", image="//wood.png")
    command("export", "a.blend")
    found = json.loads("".join(command("inspect", "a.paw", "--json").out))
    assert (found["triangles"], found["bounds"]) == (1, [[1, 3, 2], [2, 3, 3]])
    assert found["meshes"][found["nodes"][0]["mesh"]]["name"] == "Crate"
    assert found["materials"][0]["maps"]["base_color"]["image"] == 0
    assert {target["name"]: target["transpose"] for target in found["targets"]}["opengl"] is True
    assert sum(found["bytes"].values()) == Path("a.paw").stat().st_size
    assert found["bytes"]["positions"] == 3 * 12
    assert found["bytes"]["images"] == Path("wood.png").stat().st_size
    text = "\n".join(command("inspect", "a.paw").out)
    for part in ("1 triangle drawn", "Crate", "4x4", "row_major needs the opposite", "positions"):
        assert part in text


def test_inspect_reads_a_file_with_every_table(command):
    from support.format import encoded, every_table

    Path("a.paw").write_bytes(encoded(every_table()))
    found = json.loads("".join(command("inspect", "a.paw", "--json").out))
    assert found["triangles"] == len(southpaw.load("a.paw").world_triangles())
    text = "\n".join(command("inspect", "a.paw").out)
    for table in ("nodes", "meshes", "materials", "images", "cameras", "lights", "clips"):
        assert f"{table.capitalize()} ({len(found[table])})" in text


@pytest.mark.parametrize(
    ("topic", "expected"),
    [
        ("level", ["Door dynamic 20 kg", "Door box 1 x 1 x 1 m", "Hinge hinge Floor to Door"]),
        ("level", ["Path poly 12 m 3 control points closed", "Trigger cube 2 m", "range 8 m"]),
        ("level", ["2 instances, _phase", "2 points, no shadow", "f/1.4 at 4 m", "physics"]),
        ("clips", ["loops, root motion, planted, roughness", "Rig Upper 1 bone"]),
        ("materials", ["coat, lightmap, coat_tint factor", "Sign opaque, unlit"]),
        ("prefabs", ["format version 2", "Statue prefab", "prefabs/Statue.paw 1 node"]),
    ],
)
def test_inspect_lists_the_data_of_later_tables(command, topic, expected):
    Path("a.paw").write_bytes(documents.file_of(topic))
    text = " ".join(" ".join(command("inspect", "a.paw").out).split())
    assert [part for part in expected if part not in text] == []


@pytest.mark.parametrize("topic", documents.TOPICS)
def test_inspect_accounts_for_every_byte_in_strict_json(command, topic):
    size = Path("a.paw").write_bytes(documents.file_of(topic))
    found = json.loads(
        "".join(command("inspect", "a.paw", "--json").out), parse_constant=pytest.fail
    )
    assert sum(found["bytes"].values()) == size


def test_inspect_shows_a_number_that_is_not_finite(command):
    new_scene()
    lamp = bpy.data.objects.new("Lamp", bpy.data.lights.new("Lamp", "POINT"))
    bpy.context.scene.collection.objects.link(lamp)
    lamp.data.energy = 1234.5
    data = southpaw.export("a.paw").path.read_bytes()
    Path("a.paw").write_bytes(data.replace(struct.pack("f", 1234.5), struct.pack("f", math.nan)))
    assert any("nan W" in line for line in command("inspect", "a.paw").out)
    assert (
        json.loads("".join(command("inspect", "a.paw", "--json").out))["lights"][0]["power"] is None
    )


def test_inspect_shortens_long_lists_and_disarms_names(command):
    new_scene().name = "A\x1b[2J\nB"
    for number in range(40):
        bpy.context.scene.collection.objects.link(bpy.data.objects.new(f"Empty{number}", None))
    southpaw.export("a.paw")
    lines = command("inspect", "a.paw").out
    assert "  and 17 more, which --json lists" in lines
    assert not any("\x1b" in line for line in lines)


def test_runtime_copies_the_header_and_the_shaders(command):
    assert command("runtime", "third party/southpaw").status == 0
    assert "southpaw.h" in files("third party/southpaw")
    assert files("third party/southpaw") == files(runtime_folder())


@pytest.mark.host
def test_render_draws_a_png_of_the_size_asked_for(command):
    need_preview()
    image = need_module("PIL.Image")
    new_scene()
    southpaw.export("a.paw")
    result = subprocess.run([*COMMAND, "render", "a.paw", "--size", "48x32"], env=environment())
    assert result.returncode == 0
    assert image.open("a.png").size == (48, 32)


@pytest.mark.host
@pytest.mark.parametrize(
    ("line", "absent"),
    [("--help", "numpy"), ("export a.blend", "numpy"), ("inspect b.paw", "bpy")],
)
def test_the_command_itself_never_loads_blender(line, absent):
    blend("a.blend")
    southpaw.export("b.paw")
    code = (
        "import sys; from southpaw.cli.main import main\n"
        f"assert main({line.split()}) == 0 and not {{'bpy', {absent!r}}} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], env=environment(), check=True)


@pytest.mark.host
def test_a_real_blender_and_a_console_without_korean():
    words = [*COMMAND, "export", "상자.blend", "--blender", real_blender()]
    # A file from a newer Blender would not open, so that Blender saves its own.
    code = (
        f"import bpy; bpy.ops.wm.save_as_mainfile(filepath={str(Path('상자.blend').absolute())!r})"
    )
    making = [real_blender(), "--background", "--factory-startup", "--python-expr", code]
    subprocess.run(making, env=environment(), check=True)
    result = subprocess.run(words, env=environment(PYTHONIOENCODING="cp1252"), capture_output=True)
    assert (result.returncode, result.stderr, result.stdout.count(b"\n")) == (0, b"", 1)
    assert position("상자.paw", "Cube") == [0, 0, 0]


def test_a_tilde_that_no_shell_expanded_is_the_home_folder(command, warm, monkeypatch, tmp_path):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    blend("home/a.blend")
    command("export", "~/a.blend", "--output=~/b.paw", "--report=~/r.json", "--depfile=~/b.d")
    assert command("inspect", "~/b.paw").status == 0
    assert files(".") == ["home/a.blend", "home/b.d", "home/b.paw", "home/r.json"]
