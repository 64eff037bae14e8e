"""The JavaScript module, in Node, against the Python reader."""

import json
import re
import shutil
import subprocess
import sys
from enum import Enum

import numpy as np
import pytest

import southpaw
from southpaw.paw import schema
from southpaw.paw.enums import Semantic
from southpaw.paw.fields import Bits
from southpaw.paw.material_inputs import INPUTS
from southpaw.paw.read import draws
from southpaw.paw.read.records import Record, views
from support import damage, documents
from support.project import ROOT, examples, need_program, run

pytestmark = pytest.mark.host

RUNTIME = ROOT / "runtime"
SECONDS = 0.7
"""The time at which describe.mjs samples each clip."""

TOPICS = ["released", *documents.TOPICS]


def file_of(topic):
    return damage.FIXTURE.read_bytes() if topic == "released" else documents.file_of(topic)


@pytest.fixture(scope="module")
def described(tmp_path_factory):
    paths = [tmp_path_factory.mktemp("files") / f"{topic}.paw" for topic in TOPICS]
    for path in paths:
        path.write_bytes(file_of(path.stem))
    command = [need_program("node"), ROOT / "tests" / "viewer" / "describe.mjs", *paths]
    return dict(zip(TOPICS, json.loads(subprocess.check_output(command)), strict=True))


def camel_case(name):
    return re.sub("_(.)", lambda match: match[1].upper(), name)


def plain(value):
    """A value of the Python reader, as describe.mjs would print it."""
    if isinstance(value, np.ndarray):
        return plain(value.ravel().tolist())
    if isinstance(value, list):
        return list(map(plain, value))
    if isinstance(value, dict):
        return {name: plain(member) for name, member in value.items()}
    if isinstance(value, float) and not np.isfinite(value):
        return json.dumps(value)
    if isinstance(value, str) and hasattr(value, "node"):
        return {"name": value, "node": plain(value.node)}
    if isinstance(value, Record):
        return value.index
    return value.name if isinstance(value, Enum) else value


def attribute_names(table):
    for part in schema.TABLES[table], *schema.PARALLEL_TABLES[table]:
        for field in part.fields:
            yield from field.kind.by_name if isinstance(field.kind, Bits) else [field.name]


@pytest.mark.parametrize("topic", TOPICS)
def test_every_attribute_of_every_record_is_the_python_reader_s(described, topic):
    tables = southpaw.load(file_of(topic)).tables
    for name, table in schema.TABLES.items():
        if not (table.packed or table.parallel_to):
            expected = [
                {
                    camel_case(field): plain(Record.__getattr__(record, field))
                    for field in attribute_names(name)
                }
                for record in views(tables, name)
            ]
            assert described[topic]["records"][camel_case(name)] == expected, name


@pytest.mark.parametrize("topic", TOPICS)
def test_poses_and_draws_are_the_python_reader_s(described, topic):
    scene = southpaw.load(file_of(topic))
    poses = [scene.pose(), *(scene.pose(clip, SECONDS) for clip in scene.clips)]
    for pose, found in zip(poses, described[topic]["poses"], strict=True):
        expected = {
            "world": [pose.world],
            "weights": [pose.morph_weights(node) for node in scene.nodes],
            "skinning": [pose.skinning_matrices(node) for node in scene.nodes if node.skin],
            "bounds": [pose.bounds(node) for node in scene.nodes],
            "inputs": [
                pose.value(material, name) for material in scene.materials for name in INPUTS
            ],
        }
        found["inputs"] = [value for values in found["inputs"] for value in values]
        for name, arrays in expected.items():
            numbers = np.concatenate([[], *map(np.ravel, arrays)])
            np.testing.assert_allclose(
                np.hstack([[], *found[name]]), numbers, atol=1e-4, err_msg=name
            )
        assert found["draws"] == [
            [draw.node.index, draw.mesh.index, material.index, draw.mirrored]
            for draw in draws.draws(pose)
            for material in draw.materials
        ]


def evaluate(body, folder, file=damage.FIXTURE):
    """Runs the body of a function that has `southpaw`, and a file as `bytes`."""
    (folder / "probe.mjs").write_text(f"""
        import {{ readFileSync }} from "node:fs";
        import * as southpaw from {json.dumps((RUNTIME / "js" / "southpaw.js").as_uri())};
        const bytes = readFileSync({json.dumps(str(file))});
        const failure = (act) => {{ try {{ act(); }} catch (error) {{ return `${{error}}`; }} }};
        const plain = (_, value) => ArrayBuffer.isView(value) ? [...value] : value;
        console.log(JSON.stringify((() => {{ {body} }})(), plain));
    """)
    return json.loads(subprocess.check_output([need_program("node"), folder / "probe.mjs"]))


def test_bad_files_and_arguments_give_the_header_s_messages(tmp_path):
    body = """
        const scene = southpaw.open(bytes), closed = southpaw.open(bytes);
        closed.close();
        closed.close();
        return [
          () => southpaw.open(new TextEncoder().encode("<html>")),
          () => southpaw.open(bytes.subarray(0, -1)),
          () => southpaw.perspective(scene.targets[0], 1, 1, 5, 2),
          () => closed.pose(),
          () => scene.pose().get(closed.nodes[0], "scale"),
        ].map(failure);
    """
    assert [message.removeprefix("PawError: ") for message in evaluate(body, tmp_path)] == [
        "not a .paw file",
        "the file is truncated",
        "an argument is out of range",
        "the scene is closed",
        "the record is of another scene",
    ]


def test_arrays_outlive_the_opening_of_many_other_files(tmp_path):
    body = """
        const scene = southpaw.open(Uint8Array.of(0, ...bytes).subarray(1)), pose = scene.pose();
        const kept = [scene.nodes[0].world, pose.worldMatrix(scene.nodes[0])];
        const others = Array.from({ length: 500 }, () => southpaw.open(bytes));
        return [...kept, others.at(-1).nodes[0].world];
    """
    world = southpaw.load(damage.FIXTURE).nodes[0].world.ravel()
    np.testing.assert_array_equal(evaluate(body, tmp_path), [world] * 3)


def test_poses_are_changed_blended_and_taken_from_another_file(tmp_path):
    body = """
        const [scene, other] = [southpaw.open(bytes), southpaw.open(bytes)];
        const field = scene.findNode("Field"), hand = scene.findNode("Hero/hand.L");
        const moved = scene.pose().set(field, "translation", [20, 4, 0]);
        return [
          scene.pose().blend(scene.pose(), moved, 0.25).worldMatrix(field).subarray(12, 15),
          scene.pose().sample(other.findClip("Walk"), 1).worldMatrix(hand),
        ];
    """
    blended, hand = evaluate(body, tmp_path)
    scene = southpaw.load(damage.FIXTURE)
    assert blended == [12.5, 1, 0]
    expected = scene.pose("Walk", 1).world[scene.node("hand.L").index]
    np.testing.assert_allclose(hand, expected.ravel(), atol=1e-5)


def test_matrices_and_compact_streams_are_the_python_reader_s(tmp_path):
    body = """
        const scene = southpaw.open(bytes), target = scene.findTarget("vulkan");
        const options = { reversedZ: true, infiniteFar: true };
        const projection = southpaw.perspective(target, 1, 2, 0.5, 10, options);
        return [
          projection,
          southpaw.uploadMatrix(projection, target),
          southpaw.uploadMatrix(projection, target, "M * v"),
          southpaw.orthographic(target, 4, 2, 0.5, 10),
          southpaw.cameraProjection(scene.findCamera("Camera"), target, { aspect: 2, lens: 35 }),
          southpaw.lookAt([1, 2, 3], [0, 1, 0]),
          scene.meshes[2].stream("TANGENT").decode(),
        ];
    """
    scene = southpaw.load(damage.FIXTURE)
    projection = southpaw.perspective("vulkan", 1, 2, 0.5, 10, reversed_z=True, infinite_far=True)
    expected = [
        *(projection, projection.T, projection),
        southpaw.orthographic("vulkan", 4, 2, 0.5, 10),
        scene.camera("Camera").projection("vulkan", 2, lens=35),
        southpaw.look_at((1, 2, 3), (0, 1, 0)),
        scene.meshes[2].stream(Semantic.TANGENT).values,
    ]
    np.testing.assert_allclose(evaluate(body, tmp_path), np.reshape(expected, (-1, 16)), atol=1e-5)


def test_curves_and_root_motion_are_the_python_reader_s(tmp_path):
    for topic in "level", "clips":
        (tmp_path / f"{topic}.paw").write_bytes(file_of(topic))
    body = "return southpaw.open(bytes).curves[0].follow(0.75);"
    found, curve = (
        evaluate(body, tmp_path, tmp_path / "level.paw"),
        southpaw.load(file_of("level")).curves[0],
    )
    np.testing.assert_allclose(found["position"], curve.point(0.75), atol=1e-5)
    np.testing.assert_allclose(found["direction"], curve.direction(0.75), atol=1e-5)
    assert (found["tilt"], found["radius"]) == pytest.approx((curve.tilt(0.75), curve.radius(0.75)))
    clip = next(clip for clip in southpaw.load(file_of("clips")).clips if clip.root_motions)
    expected = clip.root_motion(0.25, 2.5)
    body = f"return southpaw.open(bytes).clips[{clip.index}].rootMotion(0.25, 2.5);"
    assert not np.allclose(expected, np.identity(4))
    np.testing.assert_allclose(
        evaluate(body, tmp_path, tmp_path / "clips.paw"), expected.ravel(), atol=1e-4
    )


def build_js(*arguments, status=0):
    command = [sys.executable, ROOT / "scripts" / "build_js.py", *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return done.stderr


def test_the_committed_module_is_up_to_date():
    build_js("--check")


@pytest.mark.slow
def test_a_changed_header_makes_the_module_stale_until_it_is_rebuilt(tmp_path):
    need_program("wasm-ld")
    runtime = shutil.copytree(RUNTIME, tmp_path / "runtime")
    header = runtime / "southpaw.h"
    header.write_text(header.read_text("utf-8").replace("not a .paw file", "no paw"), "utf-8")
    assert "wasm.js is stale" in build_js("--check", "--runtime", runtime, status=1)
    build_js("--runtime", runtime)
    build_js("--check", "--runtime", runtime)
    script = 'import("./runtime/js/southpaw.js").then(({ open }) => open(Uint8Array.of(1)))'
    assert "PawError: no paw" in run([need_program("node"), "-e", script], tmp_path, status=1)


def test_the_manual_s_example_runs(tmp_path):
    shutil.copytree(RUNTIME / "js", tmp_path / "southpaw" / "js")
    shutil.copy(damage.FIXTURE, tmp_path / "hero.paw")
    (tmp_path / "walk.mjs").write_text("".join(examples("javascript.md", "js")))
    printed = run([need_program("node"), "walk.mjs"], tmp_path)
    assert "Body: 6 indices, 2 joints" in printed


@pytest.mark.slow
def test_typescript_accepts_the_example_and_refuses_a_wrong_name(tmp_path):
    shutil.copytree(RUNTIME / "js", tmp_path / "southpaw" / "js")
    example = "".join(examples("javascript.md", "js")).partition("\n")[2]
    reader = "declare function readFileSync(path: string): Uint8Array;\n"
    (tmp_path / "right.ts").write_text(reader + example)
    (tmp_path / "wrong.ts").write_text(reader + example + "scene.meshes[0].vertex_count;\n")
    settings = ["--noEmit", "--strict", "--target", "es2022", "--moduleResolution", "node"]
    printed = run([need_program("tsc"), *settings, "right.ts", "wrong.ts"], tmp_path, status=2)
    (error,) = printed.splitlines()
    assert error.startswith("wrong.ts") and "Did you mean 'vertexCount'" in error


@pytest.mark.slow
def test_typescript_finds_no_fault_in_the_viewer_s_scripts(tmp_path):
    run([need_program("tsc"), "--project", ROOT / "tests" / "viewer" / "tsconfig.json"], tmp_path)
