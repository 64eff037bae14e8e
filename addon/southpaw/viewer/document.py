"""Puts the viewer's scripts, style and shaders together into one HTML page."""

import base64
import json
import posixpath
import re
import secrets
from pathlib import Path
from string import Template

import numpy as np

from ..preview import shaders
from ..resources import runtime_folder
from .files import referred_files

_PAGE = Path(__file__).with_name("page")
_RELATIVE_IMPORT = re.compile(r'(?<=from "|port ")\.[^"]+')


def served_page() -> bytes:
    """Returns the page that asks its server for a file."""
    return _page(None)


def standalone_page(path: Path) -> bytes:
    """Returns a page that holds a .paw file and all that it refers to."""
    files = {name: _base64(file.read_bytes()) for name, file in referred_files(path).items()}
    return _page({"name": path.name, "files": files})


def _page(embedded: object) -> bytes:
    modules = _modules("southpaw", runtime_folder() / "js") | _modules("viewer", _PAGE)
    modules["southpaw"] = modules.pop("southpaw/southpaw.js")
    page = Template(_read("index.html")).substitute(
        nonce=secrets.token_hex(16),
        style=_read("style.css"),
        contents=_script_text({"shaders": _shaders(), "embedded": embedded}),
        import_map=_script_text({"imports": modules}),
    )
    return page.encode()


def _modules(prefix: str, folder: Path) -> dict[str, str]:
    """Returns the scripts of a folder as the entries of an import map."""
    names = {
        f"{prefix}/{path.relative_to(folder).as_posix()}": path for path in folder.rglob("*.js")
    }
    return {
        name: _module_url(name, path.read_text("utf-8")) for name, path in sorted(names.items())
    }


def _module_url(name: str, source: str) -> str:
    """A module in a data URL has no folder, so its relative imports become names in the map."""
    folder = posixpath.dirname(name)
    source = _RELATIVE_IMPORT.sub(lambda path: posixpath.normpath(f"{folder}/{path[0]}"), source)
    return "data:text/javascript;base64," + _base64(f"{source}//# sourceURL={name}".encode())


def _shaders() -> dict[str, object]:
    sources = {
        "scene": shaders.glsl(),
        "lines": shaders.include("glsl") + _read("draw/lines.glsl"),
        "screen": _read("draw/screen.glsl"),
    }
    return {
        "sources": sources,
        "frame": _layout(shaders.FRAME_BLOCK),
        "surface": _layout(shaders.SURFACE_BLOCK),
        "shows": {show.name: show.value for show in shaders.Show},
    }


def _layout(dtype: np.dtype[np.generic]) -> dict[str, object]:
    """Describes a uniform block, or one of its fields, to the `Block` class of programs.js."""
    if not (fields := dtype.base.fields):
        return {"integer": dtype.base.kind == "i"}
    described = {name: {"offset": field[1], **_layout(field[0])} for name, field in fields.items()}
    return {"size": dtype.base.itemsize, "fields": described}


def _script_text(value: object) -> str:
    """Returns JSON in which no name can end the script element."""
    return json.dumps(value).replace("<", "\\u003c")


def _read(name: str) -> str:
    return (_PAGE / name).read_text("utf-8")


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()
