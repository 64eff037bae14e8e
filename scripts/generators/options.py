"""The generated part of docs/cli.md."""

import math

from southpaw.options import SPECS, Spec


def options() -> str:
    """Returns the table of all export options."""
    rows = [
        f"| `{name}` | {_shown(spec.default)} | {_values(spec)} | {spec.help} |"
        for name, spec in SPECS.items()
    ]
    return "\n".join(["| Option | Default | Values | Meaning |", "|---|---|---|---|", *rows])


def _values(spec: Spec) -> str:
    if spec.choices or spec.kind is bool:
        return ", ".join(map(_shown, spec.choices or (True, False)))
    if spec.kind is str:
        return "patterns" if spec.patterns else "text"
    return "a number" if math.inf in map(abs, spec.limits) else "{:g} to {:g}".format(*spec.limits)


def _shown(value: object) -> str:
    return "none" if value in ("", None) else f"`{str(value).lower()}`"


SECTIONS = {"options": options}
