"""Reduces a tree of shaders to the inputs of one metallic-roughness surface."""

from dataclasses import replace

from ...report import Code
from ...snapshot.formulas import ONE, ZERO, Value
from . import algebra as a
from . import functions as f
from .reader import Node
from .shaders import Surface, read_shader


def read_surface(node: Node, key: str | int) -> Surface:
    """What arrives at one shader input of `node`."""
    if (origin := node.origin(key)) is None or origin[1].type != "SHADER":
        return Surface(emission=node.linked(key) or ZERO)
    shader, output = origin
    known, place = node.reader.known, (shader.scope, output)
    if place not in known:
        kind = shader.data.type
        known[place] = _JOINS[kind](shader) if kind in _JOINS else read_shader(shader, kind)
    return known[place]


def _mixed(node: Node) -> Surface:
    control = node.origin(0)
    if control and control[1].name == "Backfacing" and read_surface(node, 2).alpha == ZERO:
        return replace(read_surface(node, 1), one_sided=True)
    factor = a.saturate(node[0])
    if factor in (ZERO, ONE):
        return read_surface(node, 1 if factor == ZERO else 2)
    first, second = read_surface(node, 1), read_surface(node, 2)
    alpha = a.mix(first.alpha, second.alpha, factor)
    if ZERO in (first.alpha, second.alpha):
        return replace(second if first.alpha == ZERO else first, alpha=alpha)
    return _blended(node, first, second, factor, alpha)


def _blended(node: Node, first: Surface, second: Surface, factor: Value, alpha: Value) -> Surface:
    """Two surfaces that both show."""
    # A shader that only emits has no finish of its own to mix in.
    near = first if first.reflects else second
    far = second if second.reflects else near
    finishes = {(x.metallic, x.roughness, x.normal, x.ior, x.specular) for x in (near, far)}
    varying = not isinstance(factor, tuple) and first.specular != second.specular
    if len(finishes) > 1 or first.alpha != second.alpha or varying:
        node.unsupported("exact blend", Code.UNSUPPORTED_SHADER)
    share, metals = _share(factor, 0.5), (_share(near.metallic, 0.0), _share(far.metallic, 0.0))
    weights = (1 - share) * (1 - metals[0]), share * (1 - metals[1])
    ior, specular = _mixed_reflection(first, second, weights)
    return Surface(
        base_color=a.mix(first.base_color, second.base_color, factor),
        metallic=a.mix(near.metallic, far.metallic, factor),
        roughness=a.mix(near.roughness, far.roughness, factor),
        emission=a.mix(first.emission, second.emission, factor),
        alpha=alpha,
        normal=near.normal or far.normal,
        ior=ior,
        specular=specular,
        reflects=near.reflects,
        one_sided=first.one_sided and second.one_sided,
    )


def _share(value: Value, otherwise: float) -> float:
    """`value` from 0 to 1, unless it varies or is not a number."""
    value = a.saturate(value)
    return value[0] if isinstance(value, tuple) and a.bounded(value) else otherwise


def _mixed_reflection(
    first: Surface, second: Surface, weights: tuple[float, float]
) -> tuple[float, float]:
    """The IOR of the side that reflects more, and the specular that gives their mean head-on."""
    sides = first, second
    light = [w * x.specular * f.reflectance(x.ior) for x, w in zip(sides, weights, strict=True)]
    if not any(weights):  # Both are metals.
        return first.ior, first.specular
    if not any(light):
        return first.ior, 0.0
    ior = sides[light[1] > light[0]].ior
    return ior, sum(light) / sum(weights) / f.reflectance(ior)


def _added(node: Node) -> Surface:
    first, second = read_surface(node, 0), read_surface(node, 1)
    main, other = (second, first) if second.reflects and not first.reflects else (first, second)
    if other.reflects or (first.alpha, second.alpha) != (ONE, ONE):
        node.unsupported("exact sum", Code.UNSUPPORTED_SHADER)
    if main.alpha == ZERO:
        main, other = other, main
    return replace(main, emission=a.total(first.emission, second.emission))


_JOINS = {"MIX_SHADER": _mixed, "ADD_SHADER": _added}
