"""No real file is changed by its export. The files take turns at the options."""

import csv
import shutil

import bpy
import pytest

import southpaw
from southpaw.batch.worker.blendfile import open_file
from southpaw.verify import verify
from support.dump import leaves_no_trace
from support.project import ROOT

pytestmark = [pytest.mark.corpus, pytest.mark.slow]

CORPUS = ROOT.parent / "shared" / "corpus"
CLIPS = ("actions", "scene", "nla", "none")


def catalog():
    """Lists the files that this Blender can open."""
    if not (listing := CORPUS / "catalog.tsv").exists():
        return []
    with listing.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    newest = float("{}.{}".format(*bpy.app.version))
    # Blender 4 crashes on some of the files that later ones open with an error.
    rows = [row for row in rows if newest >= 5 or row["opens_in_5.2"] == "yes"]
    return [row["path"] for row in rows if float(row["saved_with"]) <= newest]


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """A copy, as a fault here would damage the files."""
    return shutil.copytree(CORPUS, tmp_path_factory.mktemp("safety") / "corpus")


@pytest.mark.parametrize(("number", "name"), list(enumerate(catalog())))
def test_a_real_file_is_left_as_it_was(corpus, tmp_path, number, name):
    open_file(str(corpus / name), allow_scripts=False, windows=False)
    # What lies on a dependency cycle gets its place only when the graph is built a second time.
    bpy.context.view_layer.update()
    bpy.data.texts.remove(bpy.data.texts.new("Rebuilds the graph"))
    options = {"clips": CLIPS[number % len(CLIPS)], "bake_size": 32}
    with leaves_no_trace((corpus / name).parent):
        report = southpaw.export(tmp_path / "scene.paw", **options)
        if number % 3 == 0:
            verify(report.path, southpaw.Options(**options), report.warnings)
