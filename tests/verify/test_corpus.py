"""Every real file exports, passes verification, and gives the same bytes again."""

import csv
import subprocess
import sys

import bpy
import numpy as np
import pytest

import southpaw
from southpaw.paw.enums import Semantic
from southpaw.paw.schema import TABLES
from support.project import ROOT, need

pytestmark = [pytest.mark.corpus, pytest.mark.slow]

CORPUS = ROOT.parent / "shared" / "corpus"
CATALOG = CORPUS / "catalog.tsv"
OPEN_ALONE = """
import bpy, contextlib, os
with contextlib.suppress(RuntimeError):
    bpy.ops.wm.open_mainfile(filepath=os.environ["BLEND"], use_scripts=False)
bpy.context.evaluated_depsgraph_get()
os._exit(0)
"""


def catalog():
    if not CATALOG.exists():
        return []
    with CATALOG.open(encoding="utf-8", newline="") as file:
        return [row["path"] for row in csv.DictReader(file, delimiter="\t")]


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """Two batches by workers of the running Blender, since a few files crash it."""
    need(CATALOG.exists(), f"the corpus at {CORPUS}")
    blender = bpy.app.binary_path or None
    reports = (
        southpaw.export_files(
            CORPUS, tmp_path_factory.mktemp("out"), verify=verifies, blender=blender
        )
        for verifies in (True, False)
    )
    return [{file.source: file for file in report.files} for report in reports]


def crashes_blender_alone(path, monkeypatch):
    monkeypatch.setenv("BLEND", str(path))
    command = [bpy.app.binary_path, "--background", "--factory-startup", "--python-expr"]
    command = command if bpy.app.binary_path else [sys.executable, "-c"]
    status = subprocess.run([*command, OPEN_ALONE], capture_output=True, timeout=120).returncode
    return status not in (0, 1)


def has_unsteady_uvs(path):
    """Blender's Bevel and Subdivision give UVs whose last bit varies from run to run."""
    bpy.ops.wm.open_mainfile(filepath=str(path), load_ui=False, use_scripts=False)
    kinds = {modifier.type for owner in bpy.data.objects for modifier in owner.modifiers}
    return not kinds.isdisjoint({"BEVEL", "SUBSURF"})


def assert_only_uvs_differ(first, second):
    """That bit also decides whether corners share a vertex, which moves the later blocks."""
    for name in set(TABLES) - {"meshes", "streams", "morphs", "images"}:
        assert first.tables[name].tobytes() == second.tables[name].tobytes(), name
    assert [image.read() for image in first.images] == [image.read() for image in second.images]
    gaps = []
    for mesh, again in zip(first.meshes, second.meshes, strict=True):
        for stream, other in zip(mesh.streams, again.streams, strict=True):
            ours, theirs = stream.values[mesh.indices], other.values[again.indices]
            if stream.semantic == Semantic.UV:
                gaps.append(np.abs(ours - theirs).max() / max(1, np.abs(ours).max()))
            elif stream.semantic != Semantic.TANGENT:
                np.testing.assert_array_equal(ours, theirs)
    assert 0 < max(gaps, default=0) < 3e-7


def test_the_catalog_lists_every_file(runs):
    assert set(runs[0]) == {CORPUS / name for name in catalog()}


def test_an_old_file_can_be_the_first_that_a_worker_opens(tmp_path):
    need(CATALOG.exists(), f"the corpus at {CORPUS}")
    source, blender = CORPUS / "flare/art_src/icons/key.blend", bpy.app.binary_path or None
    assert not southpaw.export_files(source, tmp_path / "key.paw", blender=blender).failed


@pytest.mark.parametrize("name", catalog())
def test_a_file_passes_and_repeats_its_bytes(name, runs, monkeypatch):
    first, second = (run[CORPUS / name] for run in runs)
    if first.error:
        unreadable = "Blender cannot read it" in first.error
        assert unreadable or crashes_blender_alone(CORPUS / name, monkeypatch), first.error
        return
    assert not second.error
    assert first.checks[0].startswith("Compared with Blender")
    ours, again = (run.outputs[0].read_bytes() for run in (first, second))
    if ours != again:
        assert has_unsteady_uvs(CORPUS / name), "a second export gave other bytes"
        assert_only_uvs_differ(southpaw.load(ours), southpaw.load(again))
