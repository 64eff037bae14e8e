"""Says which inputs of a material are baked together, and from which of its nodes."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass

from ....cache import digest
from ....paw.material_inputs import DIRECTIONS, INPUTS, Usage
from ....snapshot.formulas import Animated, Constant, Leaf, Value, fingerprint, leaves
from .. import algebra, functions
from ..directions import TangentAngle
from ..material import read_output
from ..reader import Node
from ..sockets import OutputValue
from ..surface import read_surface
from ..tree import Place, Source
from .dependencies import Dependencies, Need


@dataclass(frozen=True, eq=False)
class BakeRecipe:
    source: Source
    values: Mapping[str, Value]
    """The inputs by name, as formulas of the outputs that are left to Cycles."""
    factors: Mapping[str, Constant]
    """The animated factors that were taken out of `values`, and stay factors."""
    displacement: Place | None
    tangent_set: str | None
    """The UV set that directions are measured on, or None for the one that is baked to."""
    dependencies: Dependencies
    digest: str


def read_recipes(
    source: Source, output: Node, names: Sequence[str], tangent_set: str | None
) -> list[BakeRecipe]:
    """Inputs that are the same everywhere get a recipe of their own, which needs only one texel."""
    is_world = output.reader.kind == "world"
    surface = read_surface(output, "Surface") if is_world else read_output(output)
    values = {name: surface[name] for name in names}
    varying = {
        name: values[name]
        for name in names
        if is_world or _dependencies(output, {name: values[name]}).varies
    }
    uniform = {name: values[name] for name in names if name not in varying}
    return [_recipe(source, output, group, tangent_set) for group in (uniform, varying) if group]


def _recipe(
    source: Source, output: Node, values: Mapping[str, Value], tangent_set: str | None
) -> BakeRecipe:
    still, factors = dict(values), {}
    for name, value in values.items():
        parts = algebra.factors(value)
        animated = [part for part in parts if type(part) is Animated]
        if animated and name not in DIRECTIONS and not INPUTS[name].strength:
            factor = algebra.product_of(animated)
            assert isinstance(factor, tuple)
            factors[name] = factor
            still[name] = algebra.product_of(part for part in parts if type(part) is not Animated)
    dependencies = _dependencies(output, still)
    has_directions = any(name in DIRECTIONS for name in values)
    if has_directions and tangent_set is not None:
        dependencies.uv_sets.add(tangent_set)
    displacement = _displacement(output) if has_directions else None
    formulas = [
        (name, name in factors, fingerprint(value, _leaf_key)) for name, value in still.items()
    ]
    key = digest(formulas, tangent_set, dependencies.description)
    return BakeRecipe(source, still, factors, displacement, tangent_set, dependencies, key)


def _dependencies(output: Node, values: Mapping[str, Value]) -> Dependencies:
    found, reader = Dependencies(), output.reader
    for name, value in values.items():
        for leaf in leaves(value):
            if isinstance(leaf, TangentAngle):
                found.needs |= Need.MESH | Need.GENERATED
                if isinstance(leaf.tangent, OutputValue):
                    found.add(reader, leaf.tangent.place, is_direction=True)
            elif isinstance(leaf, OutputValue):
                found.add(reader, leaf.place, _is_direction(name, value, leaf))
        if name in DIRECTIONS:
            found.needs |= Need.UV if leaves(value) else Need.MESH | Need.ORIENTATION
            if displacement := _displacement(output):
                found.add(reader, displacement, is_direction=True)
                found.needs |= Need.MESH | Need.SCALE
    return found


def _is_direction(name: str, value: Value, leaf: OutputValue) -> bool:
    """A Normal input takes even a colour or a number as a direction in the world."""
    if INPUTS[name].usage is not Usage.NORMAL:
        return name in DIRECTIONS and leaf.kind == "VECTOR"
    is_mix_factor = algebra.is_call(value, functions.lerp) and leaf.kind == "VALUE"
    return not is_mix_factor


def _displacement(output: Node) -> Place | None:
    """Cycles turns displacement into a bump of the normal."""
    link = output.scope.links.get(output.inputs.get("Displacement"))
    return Place(link.from_socket, output.scope) if link else None


def _leaf_key(leaf: Leaf) -> Hashable:
    """Returns something that is equal for the same leaf in a copy of its material."""
    if isinstance(leaf, OutputValue):
        return leaf.place.scope.path, leaf.place.node.name, leaf.place.socket.identifier, leaf.kind
    if isinstance(leaf, TangentAngle):
        return "angle", fingerprint(leaf.tangent or (), _leaf_key)
    return leaf
