"""What both generators list."""

from enum import Enum

from southpaw.paw import enums, schema

ENUMS: list[type[Enum]] = [
    kind for kind in vars(enums).values() if getattr(kind, "__module__", "") == enums.__name__
]
LIMITS: dict[str, int] = {
    name: value for name, value in vars(schema).items() if name.startswith("MAX_")
}
