"""What the viewer's server and `--html` give out, and to whom."""

import http.client
import json
import os
import signal
import subprocess
import sys
from contextlib import closing
from functools import partial
from urllib.parse import urlencode, urlsplit

import pytest

from southpaw.cli.main import main
from southpaw.paw import model
from southpaw.paw.enums import ColorSpace, Container
from southpaw.viewer.server import Server
from support.format import document, encoded
from support.project import ROOT

pytestmark = pytest.mark.host

PNG = b"\x89PNG and so on"
SECRET = b"a private key."


def write_paw(path, images=(), prefabs=()):
    """`images` maps each path to the bytes whose size the file states."""
    records = [
        model.Image("Image", Container.PNG, 1, 1, ColorSpace.SRGB, data, name)
        for name, data in dict(images).items()
    ]
    nodes = [model.Node("Copy", prefab=prefab) for prefab in prefabs]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(encoded(document(nodes, images=records)))


@pytest.fixture
def level(tmp_path):
    """A level with a prefab and two images, which also claims two files that are neither."""
    files = {"maps/wood.png": PNG, "game/stone.png": PNG, "game/unused.png": PNG, "key": SECRET}
    for name, data in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(data)
    write_paw(tmp_path / "game/parts/door.paw", {"../stone.png": PNG}, ["door.paw"])
    claimed = {"../maps/wood.png": PNG, "../key": SECRET, str(tmp_path / "game/unused.png"): PNG}
    write_paw(tmp_path / "game/level.paw", claimed, ["parts/door.paw", "../key"])
    return tmp_path / "game/level.paw"


REFERRED = {"level.paw", "../maps/wood.png", "parts/door.paw", "stone.png"}


@pytest.fixture
def server(level):
    with closing(Server(level)) as started:
        yield started


def get(url, **headers):
    parts = urlsplit(url)
    with closing(http.client.HTTPConnection(parts.netloc, timeout=300)) as connection:
        names = {name.replace("_", "-"): value for name, value in headers.items()}
        connection.request("GET", url.partition(parts.netloc)[2], headers=names)
        response = connection.getresponse()
        return response.status, response.read()


def test_it_serves_the_file_and_what_that_refers_to_and_nothing_else(server, level):
    assert server.socket.getsockname()[0] == "127.0.0.1"
    for name in REFERRED:
        found = get(f"{server.url}file?{urlencode({'path': name})}")
        assert found == (200, (level.parent / name).read_bytes())
    for name in "unused.png", "../key", str(level.with_name("unused.png")), "", "\0":
        assert get(f"{server.url}file?{urlencode({'path': name})}")[0] == 404
    assert get(f"{server.url}../key")[0] == 404


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.example"},
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Sec_Fetch_Site": "cross-site"},
        {"Sec_Fetch_Site": "same-site"},
    ],
)
def test_it_refuses_another_site_s_page(server, headers):
    for route in "", "state", "file?path=level.paw":
        assert get(server.url + route)[0] == 200
        assert get(server.url + route, **headers)[0] == 403


def test_it_refuses_a_request_without_the_secret(server):
    for route in "", "state", "x/state", "/file?path=level.paw":
        assert get(f"http://{server.host}/{route}")[0] == 403


def test_its_state_and_files_follow_a_new_export(server, level):
    before = get(server.url + "state")
    assert get(server.url + "file?path=stone.png")[0] == 200
    write_paw(level, {"unused.png": PNG})
    assert get(server.url + "state") != before
    assert get(server.url + "file?path=stone.png")[0] == 404
    assert get(server.url + "file?path=unused.png")[0] == 200
    level.unlink()
    assert get(server.url + "file?path=level.paw")[0] == 404


def test_a_page_embeds_only_what_the_file_refers_to(level):
    assert main(["view", str(level), "--html", str(level.with_suffix(".html"))]) == 0
    page = level.with_suffix(".html").read_text("utf-8")
    contents = page.partition('type="application/json">')[2].partition("</script>")[0]
    assert set(json.loads(contents)["embedded"]["files"]) == REFERRED
    assert str(level.parent) not in page


def test_the_command_refuses_a_damaged_file_and_a_page_of_another_kind(level, capsys):
    data = level.read_bytes()
    assert main(["view", str(level), "--html", str(level)]) == 2
    assert level.read_bytes() == data
    level.write_bytes(data[:-1])
    assert main(["view", str(level)]) == 1
    assert "truncated" in capsys.readouterr().err


@pytest.mark.skipif(sys.platform == "win32", reason="sends a signal")
def test_the_command_opens_a_browser_and_serves_until_it_is_interrupted(level):
    variables = {"BROWSER": "echo opened %s", "PYTHONPATH": str(ROOT / "addon")}
    command = [sys.executable, "-m", "southpaw", "view", level]
    # A test run in the background ignores the signal, and would pass that on.
    heeding = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(
        command, env=os.environ | variables, stdout=subprocess.PIPE, preexec_fn=heeding
    ) as process:
        try:
            said, opened = (process.stdout.readline().decode() for _ in range(2))
            url = opened.split()[1]
            assert url in said
            assert json.loads(get(url + "state")[1])["name"] == "level.paw"
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 130
