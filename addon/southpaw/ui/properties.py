"""The export options as Blender properties, and back."""

from collections.abc import Callable
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, StringProperty

from ..options import SPECS, Spec
from .trust import note_choice

# Blender has the file open already, and a file must never be able to allow its own scripts.
OPTIONS = {name: spec for name, spec in SPECS.items() if name != "allow_scripts"}

_LARGEST = 2**31 - 1
_NOT_IN_PRESETS = {"scene", "collection"}
_RELATIVE_PATHS: set[Any] = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set()


def with_export_properties(cls: type) -> type:
    """Gives an operator or a property group its file path and one property for each option."""
    properties = cls.__annotations__
    properties["filepath"] = StringProperty(
        name="File Path",
        description="The .paw file to write",
        subtype="FILE_PATH",
        options={"SKIP_PRESET", *_RELATIVE_PATHS},
        update=_choice_noter("filepath"),
    )
    for name, spec in OPTIONS.items():
        properties[name] = _property(name, spec)
        if shown_as(name) != name:
            properties[shown_as(name)] = _buttons(name, spec)
        if spec.default is None:
            properties[f"use_{name}"] = _checkbox(name, spec)
    return cls


def shown_as(name: str) -> str:
    """Returns the property that a panel draws for an option.

    Blender's enums hold text, so a choice of numbers is a number to scripts and an enum to panels.
    """
    spec = OPTIONS[name]
    return f"{name}_choice" if spec.choices and spec.kind is not str else name


def chosen_options(properties: bpy.types.bpy_struct) -> dict[str, Any]:
    """Returns the options that somebody set.

    Blender fills the others in from the operator's last run, which must not reach a script's call
    or a collection's exporter.
    """
    return {
        name: _as_typed(getattr(properties, name))
        for name in OPTIONS
        if properties.is_property_set(name)
    }


def value_of(properties: bpy.types.bpy_struct, name: str) -> Any:
    """Returns a property's value, or None for an option without a default that is not set."""
    optional = name in OPTIONS and OPTIONS[name].default is None
    return None if optional and not properties.is_property_set(name) else getattr(properties, name)


def assign(properties: bpy.types.bpy_struct, name: str, value: Any) -> None:
    """Sets a property to what `value_of` returned."""
    if value is None:
        properties.property_unset(name)
    else:
        setattr(properties, name, value)


def _as_typed(value: Any) -> Any:
    """Rounds Blender's 0.009999999776 back to 0.01, to give the bytes of the command line."""
    return float(f"{value:.7g}") if isinstance(value, float) else value


def _choice_noter(name: str) -> Callable[[Any, Any], None]:
    """Blender calls this when the user or a script sets a path, and not when a file brings one."""
    return lambda owner, context: note_choice(name, getattr(owner, name))


def _property(name: str, spec: Spec) -> Any:
    # A preset stores every value, and so cannot say that an option has none.
    in_presets = name not in _NOT_IN_PRESETS and spec.default is not None
    common = {
        "name": spec.label,
        "description": spec.help,
        "default": spec.kind() if spec.default is None else spec.default,
        "options": set() if in_presets else {"SKIP_PRESET"},
    }
    if name.endswith("_dir"):
        return StringProperty(update=_choice_noter(name), **common)
    if spec.kind is bool:
        return BoolProperty(**common)
    if spec.kind is str:
        items = [(value, label, "") for value, label in spec.choices.items()]
        return EnumProperty(items=items, **common) if items else StringProperty(**common)
    # Hard limits would turn a script's wrong value into another one without a word.
    limits = (min(spec.choices), max(spec.choices)) if spec.choices else spec.limits
    low, high = (spec.kind(min(max(limit, -_LARGEST), _LARGEST)) for limit in limits)
    if spec.kind is int:
        return IntProperty(soft_min=low, soft_max=high, **common)
    decimals = 5 if 0 < abs(spec.default or 0) < 0.01 else 2
    return FloatProperty(soft_min=low, soft_max=high, precision=decimals, **common)


def _buttons(name: str, spec: Spec) -> Any:
    return EnumProperty(
        name=spec.label,
        description=spec.help,
        items=[(str(value), label, "", value) for value, label in spec.choices.items()],
        get=lambda self: getattr(self, name),
        set=lambda self, value: setattr(self, name, value),
        options={"HIDDEN", "SKIP_SAVE"},
    )


def _checkbox(name: str, spec: Spec) -> Any:
    """This property shows whether an option without a default is set."""
    return BoolProperty(
        name=spec.label,
        description=spec.help,
        get=lambda self: self.is_property_set(name),
        set=lambda self, ticked: assign(self, name, getattr(self, name) if ticked else None),
        options={"HIDDEN", "SKIP_SAVE"},
    )
