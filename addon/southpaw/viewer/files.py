"""Finds the files that a .paw refers to, which are the only others that the viewer may read."""

import posixpath
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ..errors import Error
from ..paw.enums import Container
from ..paw.read.materials import Image
from ..paw.read.scene import load

_SIGNATURES = {
    Container.PNG: b"\x89PNG",
    Container.JPEG: b"\xff\xd8\xff",
    Container.EXR: b"\x76\x2f\x31\x01",
    Container.DDS: b"DDS ",
    Container.KTX2: b"\xabKTX 20",
}


def referred_files(path: Path) -> dict[str, Path]:
    """Returns a .paw, its prefabs and their images, by their paths from the folder of the .paw.

    A stranger's file can name any path. So a prefab must open as a .paw, and an image must have
    the size and the kind that the file states. Whatever does not is left out.
    """
    found: dict[str, Path] = {}
    waiting, seen = [path.name], set()
    while waiting:
        name = waiting.pop()
        file = path.parent / name
        with suppress(Error, OSError, ValueError):
            if file.resolve() in seen or not file.is_file():
                continue
            seen.add(file.resolve())
            with load(file) as scene:
                found[name] = file
                for image in scene.images:
                    for relative in _joined(name, image.path):
                        if _is_image(path.parent / relative, image):
                            found[relative] = path.parent / relative
                waiting += [prefab for node in scene.nodes for prefab in _joined(name, node.prefab)]
    return {path.name: path} | found


def _joined(referrer: str, path: str) -> Iterator[str]:
    """Yields a relative path from the folder of the opened file, and nothing for any other."""
    if path and not any(sign in path for sign in "\\:") and not path.startswith("/"):
        yield posixpath.normpath(posixpath.join(posixpath.dirname(referrer), path))


def _is_image(file: Path, image: Image) -> bool:
    signature = _SIGNATURES[image.container]
    with suppress(OSError):
        if file.is_file() and file.stat().st_size == image.file_size:
            with file.open("rb") as opened:
                return opened.read(len(signature)) == signature
    return False
