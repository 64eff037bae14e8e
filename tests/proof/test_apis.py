"""One file draws the same on every graphics API, and as Cycles renders its .blend."""

import shutil
from dataclasses import replace
from functools import cache

import pytest

import southpaw
from proof import cycles, mistakes, scenes
from proof.apis import APIS, PROGRAMS, RUNTIME, target_of
from proof.layers import Layers, Tolerance, disagreements

pytestmark = [pytest.mark.host, pytest.mark.slow]

SIZE = (480, 320)
PEER = "opengl in Python"
"""The API that the others are compared with."""


class Subject:
    """A scene, its exports and its render."""

    def __init__(self, machine, folder, character):
        self.machine = machine
        self.pose = {"clip": scenes.CLIP, "time": scenes.TIME} if character else {}
        scene = scenes.build(SIZE, character)
        self.plain = southpaw.export(folder / "plain.paw", strict=True).path
        if character:
            self.compact = southpaw.export(folder / "compact.paw", compact=True).path
            self.cooked = southpaw.export(folder / "cooked.paw", compact=True, textures="dds").path
        scene.frame_set(scenes.FRAME)
        self.cycles = cycles.layers(scene, folder)
        self.cached = cache(self.draw)

    def draw(self, api, path, **settings):
        return Layers.decode(*self.machine.views(api, path, SIZE, **self.pose, **settings))


@pytest.fixture(scope="module")
def still(machine, tmp_path_factory):
    return Subject(machine, tmp_path_factory.mktemp("still"), character=False)


@pytest.fixture(scope="module")
def posed(machine, tmp_path_factory):
    return Subject(machine, tmp_path_factory.mktemp("posed"), character=True)


@pytest.mark.parametrize("api", APIS)
def test_it_agrees_with_cycles_and_the_other_apis(still, api):
    drawn = still.cached(api, still.plain)
    assert 0.4 < drawn.silhouette.mean() < 0.7
    assert disagreements(drawn, still.cycles) == {}
    assert disagreements(drawn, still.cached(PEER, still.plain)) == {}


@pytest.mark.parametrize("api", APIS)
def test_reversed_z_draws_the_same(still, api):
    assert disagreements(still.draw(api, still.plain, reversed_z=True), still.cycles) == {}


@pytest.mark.parametrize("api", ["opengl in C", "opengl_clip_control in C"])
def test_unchanged_column_vector_glsl_takes_the_matrices_as_stored(still, api, tmp_path):
    runtime = shutil.copytree(RUNTIME, tmp_path / "runtime")
    shutil.copy(PROGRAMS / "column_vectors.glsl", runtime / "examples" / "scene.glsl")
    (runtime / "shaders" / "southpaw.glsl").write_text("")
    as_stored = mistakes.made(mistakes.other_transpose, still.plain, target_of(api))
    assert disagreements(still.draw(api, as_stored, runtime=runtime), still.cycles) == {}
    assert "silhouette" in disagreements(
        still.draw(api, still.plain, runtime=runtime), still.cycles
    )


@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize(
    ("mistake", "layer"),
    [
        (mistakes.other_transpose, "silhouette"),
        (mistakes.other_depth_range, "depth"),
        (mistakes.other_winding, "depth"),
        (mistakes.other_y_direction, "silhouette"),
        (mistakes.other_tangent_sign, "normal"),
    ],
)
def test_a_wrong_choice_fails(still, api, mistake, layer):
    path = mistakes.made(mistake, still.plain, target_of(api))
    assert layer in disagreements(still.draw(api, path), still.cycles)


def test_direct3d_9_needs_its_half_pixel_offset(still):
    path = mistakes.made(mistakes.no_half_pixel_offset, still.plain, "d3d9")
    assert "silhouette" in disagreements(still.draw("d3d9 in C", path), still.cycles)


SKINNED = Tolerance(normal=0.1)
"""Blender takes new normals from the deformed faces, where a GPU blends the stored ones."""


@pytest.mark.parametrize("api", APIS)
def test_a_posed_and_morphed_character_agrees(posed, api):
    drawn = posed.cached(api, posed.plain)
    assert disagreements(drawn, posed.cycles, SKINNED) == {}
    assert disagreements(drawn, posed.cached(PEER, posed.plain)) == {}


@pytest.mark.parametrize("api", APIS)
def test_compact_streams_and_compressed_texels_agree(posed, api):
    path = posed.compact if api.startswith("d3d9") else posed.cooked  # Direct3D 9 has no BC7.
    drawn = posed.cached(api, path)
    assert disagreements(drawn, posed.cycles, replace(SKINNED, color=0.02, depth=0.01)) == {}
    assert disagreements(drawn, posed.cached(PEER, path)) == {}


def test_the_character_uses_all_that_is_claimed(posed):
    scene = southpaw.load(posed.cooked.read_bytes())
    leaf = scene.node("Leaf")
    assert leaf.mesh.weights[:, 4].any()
    assert 0.2 < scene.pose(**posed.pose).morph_weights(leaf)[0] < 1
    assert {image.compression.name for image in scene.images} == {"BC5", "BC7"}
    assert {"UNORM16X4", "UNORM16X2", "UNORM8X4"} <= {
        stream.format.name for stream in leaf.mesh.streams
    }
