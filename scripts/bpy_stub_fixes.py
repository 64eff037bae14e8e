"""A mypy plugin that leaves unchecked what the stubs of bpy declare wrongly."""

from collections.abc import Callable

from mypy.plugin import AttributeContext, ClassDefContext, Plugin
from mypy.types import AnyType, Type, TypeOfAny

_INCOMPLETE_CLASSES = {
    "bpy.types.bpy_prop_array",
    "bpy.types.ContextTempOverride",
    *(f"mathutils.{name}" for name in ("Color", "Euler", "Matrix", "Quaternion", "Vector")),
}
"""The stubs leave out that these are sequences or context managers."""

_ADDED_BY_CYCLES = (".cycles", ".RenderSettings.engine")
"""The stubs are made without the Cycles add-on."""


class StubFixes(Plugin):
    def get_customize_class_mro_hook(self, name: str) -> Callable[[ClassDefContext], None] | None:
        return _allow_any_member if name in _INCOMPLETE_CLASSES else None

    def get_attribute_hook(self, name: str) -> Callable[[AttributeContext], Type] | None:
        if name.startswith("bpy.types.") and name.endswith(_ADDED_BY_CYCLES):
            return lambda context: AnyType(TypeOfAny.explicit)
        return None


def _allow_any_member(context: ClassDefContext) -> None:
    context.cls.info.fallback_to_any = True


def plugin(version: str) -> type[Plugin]:
    """mypy calls this to load the plugin."""
    return StubFixes
