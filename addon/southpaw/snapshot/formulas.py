"""What flows through a node socket: a constant, something that varies, or a formula of those."""

import hashlib
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np

from ..arrays import Array, Floats
from ..paw.enums import Channel
from ..paw.model import Texture
from .image_source import ImageSource

Result = TypeVar("Result")

LUMINANCE = np.array([0.2126, 0.7152, 0.0722], np.float32)

Constant = tuple[float, ...]
"""One number or three."""

ZERO: Constant = (0.0,)
ONE: Constant = (1.0,)


class Animated(Constant):
    """A constant on this frame only. Nothing may be simplified away because of its value."""

    __slots__ = ()


@dataclass(frozen=True, slots=True)
class Sample:
    """The colour or the alpha of an image."""

    source: ImageSource
    sampler: Texture
    """Where and how the image is read. Its `image` and `channel` are not set yet."""
    alpha: bool = False


@dataclass(frozen=True, slots=True)
class Attribute:
    """The colour or the alpha of a mesh attribute. No name means the default colour attribute."""

    name: str
    alpha: bool = False


@dataclass(frozen=True, slots=True)
class Coordinate:
    """A UV set or, in the world, the direction of view."""

    name: str = ""


@dataclass(frozen=True, eq=False)
class Procedural:
    """A value that only Cycles can compute."""

    scalar: bool


Leaf = Sample | Attribute | Coordinate | Procedural


@dataclass(frozen=True, eq=False)
class Formula:
    """`function(*settings, *arguments)`, where each argument is an array (..., 1) or (..., 3)."""

    function: Callable[..., Array]
    arguments: tuple["Value", ...]
    settings: tuple[Hashable, ...]
    scalar: bool

    @cached_property
    def leaves(self) -> tuple[Leaf, ...]:
        return tuple({leaf: None for argument in self.arguments for leaf in leaves(argument)})


Value = Constant | Leaf | Formula


def leaves(value: Value) -> tuple[Leaf, ...]:
    """Lists all that makes `value` vary, in the order of the arguments."""
    if isinstance(value, Formula):
        return value.leaves
    return () if isinstance(value, tuple) else (value,)


def samples(value: Value) -> list[Sample]:
    return [leaf for leaf in leaves(value) if isinstance(leaf, Sample)]


def is_scalar(value: Value) -> bool:
    if isinstance(value, tuple):
        return len(value) == 1
    if isinstance(value, Formula | Procedural):
        return value.scalar
    return not isinstance(value, Coordinate) and value.alpha


def call(
    function: Callable[..., Array],
    *arguments: Value,
    settings: tuple[Hashable, ...] = (),
    scalar: bool | None = None,
) -> Value:
    """Makes a formula, or its result if that is constant. By default, scalars give a scalar."""
    if all(isinstance(argument, tuple) for argument in arguments):
        with np.errstate(all="ignore"):
            result = function(*settings, *map(np.array, arguments)).tolist()
        return Animated(result) if Animated in map(type, arguments) else tuple(result)
    if scalar is None:
        scalar = all(map(is_scalar, arguments))
    return Formula(function, arguments, settings, scalar)


def fold(
    value: Value,
    of_end: Callable[[Constant | Leaf], Result],
    of_formula: Callable[[Formula, list[Result]], Result],
    done: dict[Value, Result] | None = None,
) -> Result:
    """Reduces `value` from its constants and leaves upward, and visits shared formulas once."""
    if not isinstance(value, Formula):
        return of_end(value)
    done = {} if done is None else done
    if value not in done:
        parts = [fold(argument, of_end, of_formula, done) for argument in value.arguments]
        done[value] = of_formula(value, parts)
    return done[value]


def evaluate(value: Value, read: Callable[[Leaf], Floats], dtype: type = np.float32) -> Array:
    """Computes `value` at the points at which `read` gives its leaves."""
    with np.errstate(all="ignore"):
        return fold(
            value,
            lambda end: np.array(end, dtype) if isinstance(end, tuple) else read(end),
            lambda formula, arguments: formula.function(*formula.settings, *arguments),
        )


def fingerprint(value: Value, of_leaf: Callable[[Leaf], Hashable]) -> Hashable:
    """Returns something small that is equal for equal formulas, given such a thing for leaves."""

    def of_formula(formula: Formula, arguments: list[Hashable]) -> Hashable:
        parts = formula.function.__name__, formula.settings, arguments
        return hashlib.sha256(repr(parts).encode()).hexdigest()

    return fold(value, lambda end: end if isinstance(end, tuple) else of_leaf(end), of_formula)


def as_tuples(matrix: Floats) -> tuple[Constant, ...]:
    return tuple(map(tuple, (matrix + 0.0).tolist()))


def pick(channel: Channel, color: Floats) -> Floats:
    """Takes one channel (..., 1) of colours (..., 3) or greys (..., 1)."""
    if color.shape[-1] == 1:
        return color
    if channel == Channel.LUMINANCE:
        return np.einsum("...i,i", color, LUMINANCE)[..., None]
    return color[..., channel - Channel.RED, None]


def join(*components: Floats) -> Floats:
    return np.concatenate(np.broadcast_arrays(*components), axis=-1)


def channel_of(value: Value, channel: Channel) -> Value:
    if channel == Channel.RGB or is_scalar(value):
        return value
    return call(pick, value, settings=(channel,), scalar=True)
