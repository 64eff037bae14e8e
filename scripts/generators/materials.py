"""The table of material inputs in docs/materials.md."""

from southpaw.paw.material_inputs import INPUTS


def inputs() -> str:
    lines = ["| Input | Principled BSDF | Default | Meaning |", "|---|---|---|---|"]
    for row in INPUTS.values():
        default = ", ".join(f"{number:g}" for number in row.default)
        lines.append(f"| `{row.name}` | {row.socket} | {default} | {row.doc} |")
    return "\n".join(["", *lines, ""])


SECTIONS = {"inputs": inputs}
