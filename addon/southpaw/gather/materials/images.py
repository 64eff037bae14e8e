"""The images that the nodes of an export read, each looked for once."""

from typing import cast

import bpy

from ...report import Warnings
from ...snapshot.image_source import ImageSource
from .tree import Renderer


class Images:
    def __init__(self, frame: int, warnings: Warnings) -> None:
        self._frame, self._warnings = frame, warnings
        self._found: dict[tuple[bpy.types.Image, int, bool], ImageSource | None] = {}
        self._premultiplied: dict[ImageSource, ImageSource | None] = {}

    def find(self, node: "bpy.types.ShaderNodeTexImage", alpha: bool) -> ImageSource | None:
        """Finds an image node's image, with or without alpha. If it is lost, this warns."""
        image = cast("bpy.types.Image", node.image.original)
        frame = _sequence_frame(node.image_user, self._frame) if image.source == "SEQUENCE" else 0
        if (key := (image, frame, alpha)) not in self._found:
            from .image_files import ImageFinder  # A scene without images need not import it.

            self._found[key] = ImageFinder(image, alpha, self._warnings).find(frame)
        return self._found[key]

    def premultiplied(self, source: ImageSource, target: Renderer) -> ImageSource | None:
        """Returns a straight image with its colours times its alpha, or None if it is opaque."""
        if source not in self._premultiplied:
            from .unread_alpha import premultiplied  # Few scenes need this import.

            self._premultiplied[source] = premultiplied(source, target)
        return self._premultiplied[source]


def _sequence_frame(user: bpy.types.ImageUser, scene_frame: int) -> int:
    """Blender updates `user.frame_current` only for images that it draws."""
    length, frame = user.frame_duration, scene_frame - user.frame_start + 1
    if length == 0:
        return 0
    frame = (frame - 1) % length + 1 if user.use_cyclic else min(max(frame, 0), length)
    return frame + user.frame_offset
