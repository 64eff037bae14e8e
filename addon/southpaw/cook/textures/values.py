"""What flows through a node socket: a constant, something that varies, or a formula of those."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from ...arrays import Array, Floats
from ...paw import enums as e
from ...paw.model import Texture
from .sources import Source

T = TypeVar("T")

LUMINANCE = np.array([0.2126, 0.7152, 0.0722], np.float32)


@dataclass(frozen=True, slots=True)
class Sample:
    """The colour or the alpha of an image."""

    source: Source
    sampler: Texture
    """Where and how it is read; `image` and `channel` are not set yet."""
    alpha: bool = False


@dataclass(frozen=True, slots=True)
class Attribute:
    """The colour or the alpha of a mesh attribute; with no name, of the default one."""

    name: str
    alpha: bool = False


@dataclass(frozen=True, slots=True)
class Coordinate:
    """A UV set or, in the world, the direction of view."""

    name: str = ""


Leaf = Sample | Attribute | Coordinate


@dataclass(frozen=True, eq=False)
class Formula:
    """`function` of `arguments`. Values reach it as arrays (..., 1) or (..., 3); settings as is."""

    function: Callable[..., Array]
    arguments: tuple["Value", ...]
    settings: tuple[Hashable, ...]
    scalar: bool

    @cached_property
    def leaves(self) -> tuple[Leaf, ...]:
        return tuple({leaf: None for each in self.arguments for leaf in leaves(each)})


Constant = tuple[float, ...]
"""One number or three."""
Value = Constant | Leaf | Formula

ZERO, ONE = (0.0,), (1.0,)


def reading(sampler: Texture, image: int, channel: e.Channel) -> Texture:
    """`sampler` on that channel of that image."""
    return Texture(image, channel, sampler.uv_set, sampler.transform, sampler.wrap, sampler.filter)


def leaves(value: Value) -> tuple[Leaf, ...]:
    """All that makes `value` vary, in the order of the arguments."""
    if isinstance(value, Formula):
        return value.leaves
    return () if isinstance(value, tuple) else (value,)


def is_scalar(value: Value) -> bool:
    if isinstance(value, tuple):
        return len(value) == 1
    if isinstance(value, Formula):
        return value.scalar
    return not isinstance(value, Coordinate) and value.alpha


def call(
    function: Callable[..., Array],
    *arguments: Value,
    settings: tuple[Hashable, ...] = (),
    scalar: bool | None = None,
) -> Value:
    """A formula, or its result if it is constant. By default, scalars give a scalar."""
    if all(isinstance(each, tuple) for each in arguments):
        with np.errstate(all="ignore"):
            return tuple(function(*settings, *map(np.array, arguments)).tolist())
    if scalar is None:
        scalar = all(map(is_scalar, arguments))
    return Formula(function, arguments, settings, scalar)


def fold(value: Value, end: Callable[[Any], T], join: Callable[[Formula, list[T]], T]) -> T:
    """Reduces `value` from its constants and leaves upward, visiting shared parts once."""
    return _fold(value, end, join, {}) if isinstance(value, Formula) else end(value)


def _fold(
    value: Value,
    end: Callable[[Any], T],
    join: Callable[[Formula, list[T]], T],
    done: dict[Value, T],
) -> T:
    if value not in done:
        if isinstance(value, Formula):
            done[value] = join(value, [_fold(each, end, join, done) for each in value.arguments])
        else:
            done[value] = end(value)
    return done[value]


def evaluate(value: Value, read: Callable[[Any], Floats], dtype: Any = np.float32) -> Array:
    """`value` wherever `read` gives its leaves."""
    with np.errstate(all="ignore"):
        return fold(
            value,
            lambda end: np.array(end, dtype) if isinstance(end, tuple) else read(end),
            lambda formula, arguments: formula.function(*formula.settings, *arguments),
        )


def pick(channel: e.Channel, color: Floats) -> Floats:
    """One channel (..., 1) of colours (..., 3) or greys (..., 1)."""
    if color.shape[-1] == 1:
        return color
    if channel == e.Channel.LUMINANCE:
        return np.einsum("...i,i", color, LUMINANCE)[..., None]
    return color[..., channel - e.Channel.RED, None]


def join(*components: Floats) -> Floats:
    return np.concatenate(np.broadcast_arrays(*components), axis=-1)


def channel_of(value: Value, channel: e.Channel) -> Value:
    if channel == e.Channel.RGB or is_scalar(value):
        return value
    return call(pick, value, settings=(channel,), scalar=True)
