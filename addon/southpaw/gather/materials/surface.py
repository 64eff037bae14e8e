"""Reduces a tree of shaders to the inputs of one surface."""

from dataclasses import replace

from ...paw.material_inputs import INPUTS, Usage
from ...report import Code
from ...snapshot.formulas import ONE, ZERO, Animated, Value, call, fingerprint
from . import algebra, functions
from .directions import MESH_NORMAL
from .gloss import gloss_inputs
from .reader import Node
from .shaders import Surface, read_shader

_SHARED_WITH_EMISSION = ("base_color", "emission", "specular", "coat", "sheen")
"""A shader that only emits dims these. It has no finish of its own to mix into the others."""

_MIXED_EXACTLY = (*_SHARED_WITH_EMISSION, "alpha", "specular_tint")

_HIGHLIGHT = ("roughness", "ior", "specular_tint")
"""These have no meaning in a shader that lacks them."""


def read_surface(node: Node, key: str | int) -> Surface:
    """Reads what arrives at one shader input of `node`."""
    if (origin := node.origin(key)) is None or origin[1].type != "SHADER":
        return Surface({"emission": node.linked(key) or ZERO})
    shader, output = origin
    known, place = node.reader.known, (shader.scope, output)
    if place not in known:
        known[place] = _JOINS.get(shader.data.type, read_shader)(shader)
    return known[place]


def has_invisible_back(output: Node) -> bool:
    """Reads the surface again as seen from behind, and notes a loss if it has another look."""
    front = read_surface(output, "Surface")
    if not output.reader.reads_backfacing:
        return False
    reader = replace(output.reader, backfacing=ONE, known={}, losses={})
    back = read_surface(Node(reader, output.data, output.scope), "Surface")
    if _is_invisible(back):
        return True
    if any(fingerprint(front[name], repr) != fingerprint(back[name], repr) for name in INPUTS):
        output.reader.lose(Code.UNSUPPORTED_SHADER, "the different look of its back faces")
    return False


def _mixed(node: Node) -> Surface:
    factor = algebra.saturate(node[0])
    if algebra.equals(factor, 0) or algebra.equals(factor, 1):
        return read_surface(node, 1 if factor == ZERO else 2)
    first, second = read_surface(node, 1), read_surface(node, 2)
    first_alpha, second_alpha = algebra.saturate(first["alpha"]), algebra.saturate(second["alpha"])
    alpha = algebra.mix(first_alpha, second_alpha, factor)
    if _is_invisible(first) or _is_invisible(second):
        shown = second if _is_invisible(first) else first
        return replace(shown, inputs={**shown.inputs, "alpha": alpha})
    if not algebra.same(first["alpha"], second["alpha"]):
        factor = algebra.math("DIVIDE", algebra.product(factor, second_alpha), alpha)
    inputs = _blended(node, first, second, factor) | {"alpha": alpha}
    return Surface(inputs, first.reflects or second.reflects)


def _is_invisible(surface: Surface) -> bool:
    return algebra.equals(surface["alpha"], 0)


def _blended(node: Node, first: Surface, second: Surface, factor: Value) -> dict[str, Value]:
    """Mixes each input. That is exact where a mask chooses one side, or if only colours differ."""
    inputs, exact = {}, True
    for name in dict.fromkeys([*first.inputs, *second.inputs]):
        near, far = _mixable(first, name), _mixable(second, name)
        inputs[name] = algebra.mix(near, far, factor) if near and far else near or far or ZERO
        exact &= name in _MIXED_EXACTLY or not near or not far or near == far
    if type(factor) is tuple and not exact:
        node.lose(Code.UNSUPPORTED_SHADER, "exact blend")
    reflecting = [side for side in (first, second) if side.reflects]
    if reflecting and all(map(_is_glass, reflecting)):
        inputs["base_color"] = _mixed_glass(first["base_color"], second["base_color"], factor)
    reflection = gloss_inputs(node, first, second, factor)
    return inputs | (reflection or _mixed_reflection(first, second, factor))


def _is_glass(surface: Surface) -> bool:
    return algebra.equals(surface["transmission"], 1) and algebra.equals(surface["metallic"], 0)


def _mixed_glass(first: Value, second: Value, factor: Value) -> Value:
    """Mixes the light that passes, which is the root of each base colour."""
    if algebra.same(first, second):
        return first
    near, far = (call(functions.gamma, color, (0.5,)) for color in (first, second))
    passed = algebra.mix(near, far, factor)
    return algebra.product(passed, passed)


def _mixable(surface: Surface, name: str) -> Value | None:
    """Returns one side's share of an input, or None if the other side alone decides it."""
    if name in surface.inputs or name in _SHARED_WITH_EMISSION:
        return surface[name]
    if not surface.reflects or name in _HIGHLIGHT or INPUTS[name].layer:
        return None
    return MESH_NORMAL if INPUTS[name].usage is Usage.NORMAL else surface[name]


def _mixed_reflection(first: Surface, second: Surface, factor: Value) -> dict[str, Value]:
    """Keeps the IOR of the side that reflects more, with the specular that gives their mean."""
    sides, numbers = (first, second), ("metallic", "specular", "ior")
    weights, light = [], []
    for side, share in zip(sides, (algebra.complement(factor), factor), strict=True):
        values = [share, *(side[name] for name in numbers)]
        if not all(isinstance(value, tuple) and type(value) is not Animated for value in values):
            return {}
        weight = algebra.product(share, algebra.complement(algebra.saturate(side["metallic"])))
        head_on = algebra.product(side["specular"], algebra.reflectance(side["ior"]))
        weights.append(weight)
        light.append(algebra.product(weight, head_on))
    if algebra.equals(algebra.total(*weights), 0):  # Both are metals.
        return {}
    ior = sides[algebra.equals(algebra.math("GREATER_THAN", light[1], light[0]), 1)]["ior"]
    whole = algebra.product(algebra.total(*weights), algebra.reflectance(ior))
    return {"ior": ior, "specular": algebra.math("DIVIDE", algebra.total(*light), whole)}


def _added(node: Node) -> Surface:
    first, second = read_surface(node, 0), read_surface(node, 1)
    main, other = (second, first) if second.reflects and not first.reflects else (first, second)
    if other.reflects or not all(algebra.equals(side["alpha"], 1) for side in (first, second)):
        node.lose(Code.UNSUPPORTED_SHADER, "exact sum")
    if _is_invisible(main):
        main = other
    emission = algebra.total(first["emission"], second["emission"])
    return replace(main, inputs={**main.inputs, "emission": emission})


_JOINS = {"MIX_SHADER": _mixed, "ADD_SHADER": _added}
