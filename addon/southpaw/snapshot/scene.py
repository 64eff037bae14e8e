"""The whole scene as `gather` read it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..paw import model
from .clips import Animation, SkinBinding
from .curves import Splines
from .deformation import Deformation
from .images import FixedPlace, ImageRecipe
from .meshes import Farthest, MeshHandover


@dataclass(frozen=True, slots=True, kw_only=True)
class Snapshot(model.SceneGraph):
    """A scene graph with the raw data that it refers to, which is yet to be cooked."""

    meshes: MeshHandover
    farthest: Farthest
    """Levels of detail are measured with Blender's own search tree."""
    blender_folder: Path
    """Blender ships libraries here that `cook` uses."""
    materials: Sequence[model.Material]
    world: model.World
    images: Sequence[ImageRecipe]
    baked_in_place: Sequence[FixedPlace] = ()
    skins: Sequence[SkinBinding] = ()
    animation: Animation | None = None
    deformations: Sequence[Deformation] = ()
    splines: Splines | None = None
