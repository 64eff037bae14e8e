"""Finds the file or the pixels behind one of Blender's images, without loading it."""

# Path.is_file can raise, and pathlib takes as long as reading a header.
# ruff: noqa: PTH113, PTH123

import hashlib
import io
import math
import os
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import bpy
import numpy as np

from ...arrays import Array
from ...errors import Error
from ...imaging.headers import Header, read_header
from ...paths import FIRST_TILE, FRAME_NUMBER, stored_path, tile_path
from ...paw.enums import ColorSpace
from ...report import Code, Warnings
from ...snapshot.image_source import ImageSource
from . import pixels
from .pixels import Decoding, Pattern
from .tiles import stitch, tile_size

_BLENDER = bpy.app.version_string
_FOLDERS = re.compile(r"^(/|\\\\|\w:[/\\]).*[/\\](?=.)")
"""Blender names an image after all of a path that it cannot split, such as another system's."""


class ImageFinder:
    def __init__(self, image: bpy.types.Image, alpha: bool, warnings: Warnings) -> None:
        self._image, self._decoding, self._warnings = image, Decoding.of(image, alpha), warnings

    def find(self, frame: int) -> ImageSource | None:
        image, source = self._image, None
        if image.source == "TILED":
            return self._tiled()
        if image.source in ("MOVIE", "VIEWER"):
            self._warn("a movie or render result cannot be exported. Save it as an image.")
        elif image.is_missing:
            self._warn("its library is missing.", Code.MISSING_IMAGE)
        elif image.is_dirty:
            source = self._painted()
        elif image.source == "GENERATED":
            source = self._generated(image)
        elif not image.filepath_raw and not image.packed_file:
            self._warn("it names no file. Use Image > Replace.", Code.MISSING_IMAGE)
        elif image.source == "SEQUENCE":
            path = FRAME_NUMBER.sub(lambda digits: f"{frame:0{len(digits[0])}}", self._path(), 1)
            if source := self._file(None, path):
                self._warn("only the current frame of the image sequence is exported.")
        else:
            source = self._file(image.packed_file, self._path())
        return source

    def _warn(self, text: str, code: Code = Code.UNSUPPORTED_IMAGE) -> None:
        self._warnings.add(code, self._image.name, text, "image")

    def _path(self) -> str:
        """A relative path starts at the library that holds the image, and has either slash."""
        library = self._image.library
        return stored_path(self._image.filepath_raw, library.filepath if library else "")

    def _tiled(self) -> ImageSource | None:
        image, pattern, tiles = self._image, self._path(), {}
        packed = {file.tile_number: file.packed_file for file in image.packed_files}
        if image.is_dirty and len(image.tiles) > 1:
            self._warn("unsaved painting is exported for the first UDIM tile only. Save the image.")
        for index, tile in enumerate(image.tiles):
            v, u = divmod(tile.number - FIRST_TILE, 10)
            path = tile_path(pattern, tile.number)
            if index == 0 and image.is_dirty:
                tiles[u, v] = self._painted()
            elif getattr(tile, "is_generated_tile", not image.filepath_raw and not packed):
                tiles[u, v] = self._generated(tile)
            elif source := self._file(packed.get(tile.number), path):
                tiles[u, v] = source
        if not tiles:
            return None
        if (size := tile_size(tiles)) != tile_size(tiles, math.inf):
            self._warn(f"its UDIM tiles shrink to {size[0]} by {size[1]} to fit one image.")
        return stitch(tiles)

    def _file(self, packed: bpy.types.PackedFile | None, path: str) -> ImageSource | None:
        if not packed and not os.path.isfile(path):
            text = f"the file {path} is missing. Use File > External Data > Find Missing Files."
            self._warn(text, Code.MISSING_IMAGE)
            return None
        content = partial(getattr, packed, "data") if packed else partial(_read, path)
        decoding = self._decoding
        try:
            with io.BytesIO(content()) if packed else open(path, "rb", 1 << 12) as file:
                header = read_header(file) or pixels.decoded_header(content(), decoding)
                size = file.seek(0, os.SEEK_END)
        except OSError as error:
            self._warn(f"cannot read {path}: {error.strerror}.", Code.MISSING_IMAGE)
            return None
        if header is None:
            self._warn("the file is damaged, or is not an image that Blender reads.")
            return None
        return self._source(header, content, lambda: pixels.decode(content(), decoding), size)

    def _painted(self) -> ImageSource:
        texels = pixels.read(self._image)
        height, width = texels.shape[:2]
        deep = self._image.is_float
        alpha = texels[..., 3].min() < (255 if texels.dtype == np.uint8 else 1)
        content = repr(texels.shape).encode() + hashlib.sha256(texels.tobytes()).digest()
        header = Header(width, height, bool(alpha), deep, hdr=deep)
        return self._source(header, lambda: content, partial(pixels.read, self._image))

    def _generated(self, made: Any) -> ImageSource:
        pattern = Pattern.of(made)
        alpha = pattern.kind == "BLANK" and pattern.color[3] < 1
        header = Header(pattern.width, pattern.height, alpha, pattern.deep, hdr=pattern.deep)
        decoding = replace(self._decoding, alpha_mode=self._image.alpha_mode)
        return self._source(
            header, repr(pattern).encode, partial(pixels.generate, pattern, decoding)
        )

    def _source(
        self,
        header: Header,
        content: Callable[[], bytes],
        read: Callable[[], Array | None],
        size: int = 0,
    ) -> ImageSource:
        space, decoding = self._decoding.file_space, self._decoding
        alpha_mode = decoding.alpha_mode if header.alpha else "NONE"
        if header.alpha and alpha_mode == "NONE":
            header = replace(header, alpha=False)
        if alpha_mode == "PREMUL" or (header.hdr and space == ColorSpace.SRGB):
            header = replace(header, container=None)
        if space is None:
            header, space = replace(header, hdr=True, container=None), ColorSpace.SRGB
        name = _FOLDERS.sub("", self._image.name)
        settings = f"{decoding.color_space} {alpha_mode} {_BLENDER}"
        return ImageSource(name, header, space, content, size, settings, read)


def _read(path: str) -> bytes:
    try:
        with open(path, "rb", buffering=0) as file:
            return file.readall()
    except OSError as error:
        raise Error(f"Cannot read {path}: {error.strerror}.") from error
