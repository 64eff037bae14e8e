"""The export options. Operator properties, command-line flags and config keys derive from these."""

import math
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from fnmatch import fnmatchcase
from typing import Any, Self

from .errors import UsageError, not_found


@dataclass(frozen=True)
class Spec:
    """How one option is shown and checked."""

    kind: type
    default: Any
    """None if the option has no value until the user gives one."""
    label: str
    help: str
    section: str = ""
    """The part of the export panel that shows it. The common options at the top have none."""
    choices: Mapping[Any, str] = field(default_factory=dict)
    """The allowed values, each with its label; empty where the type and `limits` decide."""
    limits: tuple[float, float] = (-math.inf, math.inf)
    patterns: bool = False
    """It holds shell-style patterns, separated by commas or given as a list."""

    def checked(self, name: str, value: Any) -> Any:
        """Returns `value` in the option's own type, or raises an error that says what is wrong."""
        kind = self.kind
        if isinstance(value, os.PathLike):
            value = os.fspath(value)
        if self.patterns and isinstance(value, list | tuple) and set(map(type, value)) <= {str}:
            value = ",".join(value)
        if self.choices and value not in list(self.choices):
            raise UsageError(not_found(f"value of {name},", value, self.choices))
        accepted = (int, float) if kind is float else kind
        if not isinstance(value, accepted) or isinstance(value, bool) != (kind is bool):
            raise UsageError(f"{name} must be {_KINDS[kind]}, not {value!r}.")
        low, high = self.limits
        if isinstance(value, int | float) and not low <= value <= high:
            raise UsageError(f"{name} must be between {low:g} and {high:g}, not {value!r}.")
        return kind(value)


_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


def matches(patterns: str, name: str) -> bool:
    """Returns whether a name fits any of the patterns in an option's value."""
    listed = filter(None, map(str.strip, patterns.split(",")))
    return any(name == pattern or fnmatchcase(name, pattern) for pattern in listed)


def _option(default: Any, label: str, help: str, kind: type | None = None, **rules: Any) -> Any:
    spec = Spec(kind or type(default), default, label, help, **rules)
    return field(default=default, metadata={"spec": spec})


@dataclass(frozen=True, kw_only=True)
class Options:
    """Everything that decides what an export writes."""

    scene: str = _option("", "Scene", "Scene to export, if not the active one")
    collection: str = _option(
        "", "Collection", "Export only this collection, relative to its instance offset"
    )
    selection: bool = _option(False, "Selection Only", "Export only the selected objects")

    forward: str = _option(
        "+y",
        "Forward",
        "Blender axis that becomes +Z",
        choices={"+y": "+Y", "-y": "-Y"},
    )
    scale: float = _option(
        1.0,
        "Scale",
        "Factor on all lengths, on top of the Unit Scale",
        limits=(1e-6, 1e6),
    )

    modifiers: str = _option(
        "viewport",
        "Modifiers",
        "Which switches and levels of modifiers, curves and metaballs apply",
        section="Meshes",
        choices={"viewport": "Viewport", "render": "Render"},
    )
    tangents: str = _option(
        "auto",
        "Tangents",
        "Which meshes get tangents; auto gives them to those with a normal map",
        section="Meshes",
        choices={"auto": "Auto", "always": "Always", "never": "Never"},
    )
    attributes: str = _option(
        "_*",
        "Attributes",
        "Patterns of the attributes and vertex groups to keep for the engine",
        section="Meshes",
        patterns=True,
    )
    lods: int = _option(
        0, "Levels of Detail", "Simplified levels for each mesh", section="Meshes", limits=(0, 8)
    )
    optimize: bool = _option(
        False, "Optimize", "Order triangles and vertices for the GPU's caches", section="Meshes"
    )
    compact: bool = _option(
        False, "Compact", "Quantise vertices to half their size", section="Meshes"
    )

    textures: str = _option(
        "source",
        "Textures",
        "Store images as they are, or compressed for the GPU with mipmaps",
        section="Textures",
        choices={"source": "Source", "dds": "DDS", "ktx2": "KTX2", "none": "None"},
    )
    bake: str = _option(
        "auto",
        "Bake",
        "Bake the material inputs, and the world, that factors and images cannot hold",
        section="Textures",
        choices={"auto": "Auto", "none": "None"},
    )
    bake_size: int = _option(
        1024, "Bake Size", "Longest side of a baked image", section="Textures", limits=(4, 8192)
    )
    max_texture_size: int = _option(
        0,
        "Max Size",
        "Shrink images to this many pixels a side; 0 for no limit",
        section="Textures",
        limits=(0, 65536),
    )
    texture_dir: str = _option(
        "",
        "Texture Folder",
        "Write images as shared files in this folder, relative to the .paw",
        section="Textures",
    )

    clips: str = _option(
        "actions",
        "Clips",
        "What becomes a clip: each action, each NLA track name, or the scene's timeline",
        section="Animation",
        choices={"actions": "Actions", "nla": "NLA Tracks", "scene": "Scene", "none": "None"},
    )
    frame: int | None = _option(
        None,
        "Frame",
        "Frame of the stored pose, if not the current one",
        int,
        section="Animation",
        limits=(-1048574, 1048574),
    )
    meshes: bool = _option(
        True,
        "Meshes",
        "Write meshes and materials, and not only nodes and clips",
        section="Animation",
    )
    root_motion: bool = _option(
        False, "Root Motion", "Take each rig's travel out of its clips", section="Animation"
    )
    clip_error: float = _option(
        0.0001,
        "Clip Error",
        "Metres by which a clip may depart from Blender, at a human's size",
        section="Animation",
        limits=(1e-5, 0.1),
    )
    bones: str = _option(
        "all",
        "Bones",
        "Keep all bones, or drop the control bones",
        section="Animation",
        choices={"all": "All", "deform": "Deform"},
    )
    keep_bones: str = _option(
        "",
        "Keep Bones",
        "Patterns of the control bones to keep too",
        section="Animation",
        patterns=True,
    )
    influences: int = _option(
        8,
        "Influences",
        "Most bones that move one vertex",
        section="Animation",
        choices={8: "8", 4: "4"},
    )

    prefab_dir: str = _option(
        "",
        "Prefab Folder",
        "Write each instanced collection once, as a shared .paw in this folder",
        section="Level",
    )

    strict: bool = _option(False, "Strict", "Fail, and write nothing, if there is any warning")
    accept: str = _option(
        "", "Accept", "Warnings that strict lets pass, as code:subject", patterns=True
    )
    allow_scripts: bool = _option(
        False, "Allow Scripts", "Run the scripts and Python drivers of a .blend that Southpaw opens"
    )

    def __post_init__(self) -> None:
        for name, spec in SPECS.items():
            if (value := getattr(self, name)) is not spec.default:
                object.__setattr__(self, name, spec.checked(name, value))

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        """Makes options of names and values as a user gave them. None stands for the default."""
        for name in values:
            if name not in SPECS:
                raise UsageError(not_found("option", name, SPECS))
        return cls(**{name: value for name, value in values.items() if value is not None})


SPECS: dict[str, Spec] = {option.name: option.metadata["spec"] for option in fields(Options)}
