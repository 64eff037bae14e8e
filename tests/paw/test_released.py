"""Files pass in both directions between today's code and that of the released commit."""

import io
import os
import pickle
import subprocess
import sys
import tarfile

import numpy as np
import pytest

import southpaw
from southpaw.paw import enums, schema
from southpaw.paw.fields import Choice
from support import damage, documents
from support.format import encoded, every_table
from support.header import WARNINGS, build
from support.project import ROOT, need, need_program

pytestmark = pytest.mark.host

RELEASE = "3a91caa"
CORPUS = ROOT.parent / "shared" / "corpus"

READ = """
def read(path):
    scene = southpaw.load(path)
    poses = [scene.pose(), *(scene.pose(clip, clip.duration / 3) for clip in scene.clips[:3])]
    return [node.name for node in scene.nodes], [pose.world for pose in poses], [
        scene.world_triangles(pose) for pose in poses
    ]
"""
OPEN = """
#define SOUTHPAW_IMPLEMENTATION
#include "southpaw.h"
#include <stdio.h>
#include <stdlib.h>

int main(int count, char **paths) {
    for (int i = 1; i < count; i++) {
        FILE *file = fopen(paths[i], "rb");
        paw_scene scene;
        fseek(file, 0, SEEK_END);
        size_t size = (size_t)ftell(file);
        void *bytes = malloc(size);
        rewind(file);
        paw_result result = paw_open(&scene, bytes, fread(bytes, 1, size, file));
        puts(paw_result_text(result == PAW_OK ? paw_check(&scene) : result));
        free(bytes);
        fclose(file);
    }
    return 0;
}
"""


class Release:
    """The released commit, unpacked."""

    def __init__(self, folder):
        command = [need_program("git"), "archive", RELEASE, "addon", "runtime", "tests/runtime"]
        archive = subprocess.run(command, cwd=ROOT, capture_output=True).stdout
        with tarfile.open(fileobj=io.BytesIO(need(archive, f"the commit {RELEASE}"))) as files:
            files.extractall(folder, filter="data")
        self.folder = folder
        (folder / "runtime" / "open.c").write_text(OPEN)
        command = [need_program("gcc"), *WARNINGS, "runtime/open.c", "-o", "open", "-lm"]
        subprocess.run(command, cwd=folder, check=True)

    def evaluate(self, expression, setup=""):
        """The value of an expression in a Python that has the released package."""
        result = self.folder / "result"
        code = (
            f"import os, pickle, southpaw\nassert {str(self.folder)!r} in southpaw.__file__\n"
            f"{setup}\nwith open({str(result)!r}, 'wb') as file: pickle.dump({expression}, file)\n"
            "os._exit(0)"
        )
        environment = os.environ | {"PYTHONPATH": str(self.folder / "addon")}
        done = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
        return pickle.loads(result.read_bytes())

    def verdicts(self, paths):
        """What the released header says of each file."""
        command = [self.folder / "open", *paths]
        return subprocess.check_output(command, text=True).splitlines()


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    return Release(tmp_path_factory.mktemp("release"))


def assert_both_read_alike(release, paths):
    assert paths
    names = {"southpaw": southpaw}
    exec(READ, names)
    assert release.verdicts(paths) == ["no error"] * len(paths)
    released = release.evaluate(f"[read(path) for path in {list(map(str, paths))}]", READ)
    for path, (nodes, matrices, triangles) in zip(paths, released, strict=True):
        our_nodes, our_matrices, our_triangles = names["read"](path)
        assert our_nodes == nodes
        np.testing.assert_allclose(our_matrices, matrices, 1e-5, 1e-5, err_msg=str(path))
        # A released reader also draws what only casts a shadow.
        if not any(getattr(node, "shadow_only", False) for node in southpaw.load(path).nodes):
            for ours, theirs in zip(our_triangles, triangles, strict=True):
                np.testing.assert_allclose(ours, theirs, 1e-4, 1e-4, err_msg=str(path))


def test_released_records_have_not_changed(release):
    layouts = release.evaluate(
        "{name: (table.tag, table.dtype) for name, table in TABLES.items()}",
        "from southpaw.paw.schema import TABLES",
    )
    assert tuple(layouts) == schema.FIRST_TABLES
    assert layouts == {
        name: (schema.TABLES[name].tag, schema.TABLES[name].dtype) for name in layouts
    }


def test_released_enumerations_gain_only_flags_and_new_ones_can_grow(release):
    released = release.evaluate(
        "{name: (issubclass(kind, enums.IntFlag), {member.name: member.value for member in kind})"
        " for name, kind in vars(enums).items() if hasattr(kind, '__members__') and len(kind)}",
        "from southpaw.paw import enums",
    )
    for name, (is_flags, values) in released.items():
        today = {member.name: member.value for member in getattr(enums, name)}
        assert today.items() >= values.items() if is_flags else today == values, name
    for table in schema.TABLES.values():
        for field in table.fields:
            if isinstance(field.kind, Choice):
                is_new = field.kind.values.__name__ not in released
                assert field.kind.growing == is_new, f"{table.name}.{field.name}"


def test_released_readers_skip_new_tables_or_refuse_the_version(release, tmp_path):
    files = {topic: documents.file_of(topic) for topic in documents.TOPICS}
    files["first"] = encoded(every_table())
    readable, later = [], []
    for name, data in files.items():
        path = tmp_path / f"{name}.paw"
        path.write_bytes(data)
        version = max(table.version for table in damage.listed(data).values())
        (readable if version == 1 else later).append(path)
    assert_both_read_alike(release, readable)
    assert release.verdicts(later) == ["the file has another version of the format"] * len(later)


def test_a_program_for_the_released_header_builds_with_todays(release, tmp_path):
    source = release.folder / "tests" / "runtime" / "walk.c"
    assert build("gcc", tmp_path / "walk.so", "-shared", "-fPIC", source=source).exists()


def test_the_released_example_scene_opens_here_and_todays_opens_there(release, tmp_path):
    from support.ui import save_demo_scene

    blend, ours, theirs = (tmp_path / name for name in ("demo.blend", "ours.paw", "theirs.paw"))
    save_demo_scene(blend)
    southpaw.export(ours)
    opening = f"import bpy; bpy.ops.wm.open_mainfile(filepath={str(blend)!r})"
    release.evaluate(f"southpaw.export({str(theirs)!r}).size", opening)
    assert_both_read_alike(release, [ours, theirs])


@pytest.mark.corpus
@pytest.mark.slow
def test_real_files_pass_in_both_directions(release, tmp_path):
    need(CORPUS.exists(), f"the corpus at {CORPUS}")
    ours, theirs = tmp_path / "ours", tmp_path / "theirs"
    southpaw.export_files(CORPUS, ours, bake_size=32)
    release.evaluate(f"len(southpaw.export_files({str(CORPUS)!r}, {str(theirs)!r}).files)")
    paths = [sorted(folder.rglob("*.paw")) for folder in (ours, theirs)]
    assert len(paths[0]) == len(paths[1])
    assert_both_read_alike(release, paths[0] + paths[1])
