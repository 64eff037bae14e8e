"""Opens a .paw file as a Scene."""

import mmap
import os
import stat
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self
from weakref import WeakKeyDictionary

from ...arrays import Floats
from ...errors import Error, UsageError, not_found
from ...space.targets import Target
from .. import schema
from .clips import Clip
from .draws import Draw, draws, world_triangles
from .hierarchy import Hierarchy
from .materials import Image, Material, Texture
from .meshes import Mesh
from .pose import Pose, rest_pose, sampled_pose, stored_pose
from .prefabs import Playing, Prefabs
from .records import Reference, named, views
from .rig import Rig
from .subtree import Subtree
from .tables import Buffer, Tables, drafted
from .validate import validate
from .views import Camera, Collection, Info, Light, Node, Scatter, Skin


def load(
    source: str | os.PathLike[str] | bytes | bytearray | memoryview,
    drafts: Mapping[str, str] | None = None,
) -> "Scene":
    """Maps a file into memory, or takes its bytes, and checks all of it.

    Windows cannot replace a mapped file: close the scene, or load the file's bytes instead.
    `drafts` lets an export be checked before it is in place: it maps real paths to stand-ins.
    """
    if isinstance(source, bytes | bytearray | memoryview):
        tables = Tables(bytes(source))
    else:
        tables = Tables(_mapped(drafted(Path(source), drafts)), Path(source).absolute(), drafts)
    try:
        tables.read_directory()
        validate(tables)
    except Error as error:
        # The traceback holds arrays that would keep the file mapped.
        refusal = error.with_traceback(None)
    else:
        return Scene(tables)
    tables.close()
    raise refusal


def _mapped(path: Path) -> Buffer:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise Error(f"Cannot read {path}: it is not a regular file.")
        with path.open("rb") as file:
            return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if status.st_size else b""
    except (OSError, ValueError) as error:
        raise Error(f"Cannot read {path}: {getattr(error, 'strerror', error)}.") from error


def _all(table: str) -> Any:
    return cached_property(lambda scene: views(scene.tables, table))


class Scene:
    """A loaded file. The fields of its `info` record are its attributes too."""

    nodes: Sequence[Node] = _all("nodes")
    scatters: Sequence[Scatter] = _all("scatters")
    collections: Sequence[Collection] = _all("collections")
    meshes: Sequence[Mesh] = _all("meshes")
    skins: Sequence[Skin] = _all("skins")
    cameras: Sequence[Camera] = _all("cameras")
    lights: Sequence[Light] = _all("lights")
    materials: Sequence[Material] = _all("materials")
    textures: Sequence[Texture] = _all("textures")
    images: Sequence[Image] = _all("images")
    clips: Sequence[Clip] = _all("clips")

    def __init__(self, tables: Tables) -> None:
        self.tables = tables
        self.info = Info(tables, 0)
        self._prefabs = Prefabs(tables, lambda path: load(path, tables.drafts).tables)
        self._prefab_scenes: dict[Tables, Scene] = {}
        self._playing: WeakKeyDictionary[Pose, Playing] = WeakKeyDictionary()

    def __getattr__(self, name: str) -> Any:
        if name in Info._fields:
            return getattr(self.info, name)
        if name in schema.TABLES and not schema.TABLES[name].packed:
            return views(self.tables, name)
        raise AttributeError(f"Scene has no attribute {name!r}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Lets go of the file. Arrays that point into it stay valid, and keep it mapped."""
        self.tables.close()
        self._prefabs.close()
        for prefab in self._prefab_scenes.values():
            prefab.close()

    @property
    def targets(self) -> list[Target]:
        return [target.rules for target in views(self.tables, "targets")]

    def target(self, name: str) -> Target:
        return named(self.tables, "targets", name).rules

    def node(self, path: str) -> Node:
        """Finds the first node of a name, or the least deep that fits a path like Hero/hand.L.

        A path may leave out any of the node's ancestors. A custom property that points at an
        object gives that very node.
        """
        if isinstance(path, Reference) and path.node and path.node.tables is self.tables:
            return path.node
        return Node(self.tables, self._hierarchy.find(path))

    def camera(self, name: str | None = None) -> Camera:
        """Finds the camera of the object with this name or path, or else the active camera."""
        if name is None:
            if not self.info.camera:
                raise Error("The scene has no active camera.")
            return self.info.camera
        cameras = {camera.name: camera for camera in reversed(self.cameras)}
        if camera := cameras.get(name) or ("/" in name and self.node(name).camera):
            return camera
        raise Error(not_found("camera", name, reversed(cameras)))

    def mesh(self, name: str) -> Mesh:
        return named(self.tables, "meshes", name)

    def material(self, name: str) -> Material:
        return named(self.tables, "materials", name)

    def image(self, name: str) -> Image:
        return named(self.tables, "images", name)

    def light(self, name: str) -> Light:
        return named(self.tables, "lights", name)

    def collection(self, name: str) -> Collection:
        return named(self.tables, "collections", name)

    def clip(self, name: str) -> Clip:
        return named(self.tables, "clips", name)

    def pose(
        self, clip: str | Clip | None = None, time: float = 0.0, rig: str | Node | None = None
    ) -> Pose:
        """A clip at a time in seconds; with no clip, the stored pose.

        A clip of another file is matched by name. `rig` confines it to one node and all below it.
        """
        if clip is None:
            return stored_pose(self.tables)
        rig = self.node(rig) if isinstance(rig, str) else rig
        if rig and rig.tables is not self.tables:
            raise UsageError(f"The rig {rig.name} belongs to another scene.")
        name = clip if isinstance(clip, str) else clip.name
        if isinstance(clip, str) and self._prefabs.only_they_have(name):
            pose = stored_pose(self.tables)
        else:
            pose = sampled_pose(
                self.tables, self.clip(clip) if isinstance(clip, str) else clip, time, rig
            )
        if len(self.tables["node_prefabs"]):
            confined = set(Subtree(self.tables, rig).nodes.tolist()) if rig else None
            self._playing[pose] = Playing(name, time, confined)
        return pose

    def prefab(self, node: str | Node) -> "Scene":
        """Opens the prefab that a node places. It is closed with this scene."""
        return self._prefab_scene(
            self._prefabs.of(self.node(node) if isinstance(node, str) else node)
        )

    def with_prefabs(self, pose: Pose | None = None) -> list[tuple["Scene", Pose]]:
        """Lists this scene, then each copy of each prefab with its pose in this scene's world."""
        pose = pose or self.pose()
        placed = self._prefabs.poses(pose, self._playing.get(pose))
        return [(self, pose), *((self._prefab_scene(copy.tables), copy) for copy in placed)]

    def rig(self, top: str | Node | None = None) -> Rig:
        """Returns a node and all below it, or else the whole scene, to pose alone."""
        top = self.node(top) if isinstance(top, str) else top
        if top and top.tables is not self.tables:
            raise UsageError(f"The rig {top.name} belongs to another scene.")
        return Rig(Subtree(self.tables, top), self._hierarchy)

    def rest_pose(self) -> Pose:
        """Returns the pose that a clip without tracks gives."""
        return rest_pose(self.tables)

    def draws(self, pose: Pose | None = None) -> list[Draw]:
        """Lists all that is drawn in a pose, by default the stored one, prefabs included."""
        return [draw for _, part in self.with_prefabs(pose) for draw in draws(part)]

    def world_triangles(self, clip: str | Clip | Pose | None = None, time: float = 0.0) -> Floats:
        """Returns all drawn triangles (n, 3, 3) at full detail, wound to face outward."""
        return world_triangles(
            self.draws(clip if isinstance(clip, Pose) else self.pose(clip, time))
        )

    def _prefab_scene(self, tables: Tables) -> "Scene":
        if tables not in self._prefab_scenes:
            self._prefab_scenes[tables] = Scene(tables)
        return self._prefab_scenes[tables]

    @cached_property
    def _hierarchy(self) -> Hierarchy:
        return Hierarchy(self.tables)
