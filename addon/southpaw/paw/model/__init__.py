"""The frozen records that the writer takes, all in the file's space.

They refer to each other by index into the lists of a `Document`. An attribute fills the field of
the same name in `paw/schema/`, which says what it means.
"""

from .clips import BoneCollection, Clip, Event, RootMotion, Track, ValueTrack
from .curves import Curves
from .document import Document, SceneGraph
from .materials import Image, Level, Material, Texture, World
from .meshes import Attribute, Lod, Mesh, Morph, Stream
from .nodes import CameraSettings, Collection, Light, Node, Scatter, Skin, Transforms
from .physics import EARTH_GRAVITY, Body, Collider, CollisionMesh, Joint
from .values import Color, Properties, Property, Reference

__all__ = [
    "EARTH_GRAVITY",
    "Attribute",
    "Body",
    "BoneCollection",
    "CameraSettings",
    "Clip",
    "Collection",
    "Collider",
    "CollisionMesh",
    "Color",
    "Curves",
    "Document",
    "Event",
    "Image",
    "Joint",
    "Level",
    "Light",
    "Lod",
    "Material",
    "Mesh",
    "Morph",
    "Node",
    "Properties",
    "Property",
    "Reference",
    "RootMotion",
    "Scatter",
    "SceneGraph",
    "Skin",
    "Stream",
    "Texture",
    "Track",
    "Transforms",
    "ValueTrack",
    "World",
]
