from contextlib import closing
from types import SimpleNamespace

import pytest

from southpaw.batch import api as batch
from southpaw.cli import export as export_command
from southpaw.cli import main as cli


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def pool():
    with closing(batch.find_workers(1, 300, None, None)) as workers:
        yield workers


@pytest.fixture
def warm(pool, monkeypatch):
    """Spares tests the start of Blender by sharing one worker. `warm.tasks` lists its work."""

    def submit(task):
        shared.tasks.append(task)
        return pool.submit(task)

    shared = SimpleNamespace(identity=pool.identity, submit=submit, close=lambda: None, tasks=[])
    for module in (batch, export_command):
        monkeypatch.setattr(module, "find_workers", lambda *settings: shared)
    return shared


@pytest.fixture
def command(capsys):
    """Runs a command line, and returns its `status` and its lines in `out` and `err`."""

    def run(*words):
        capsys.readouterr()
        status = cli.main(list(map(str, words)))
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out.splitlines(), err=err.splitlines())

    return run
