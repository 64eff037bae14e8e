"""Builds formulas so that a product of factors and a plain image stays recognisable as one."""

from collections.abc import Iterable
from functools import reduce
from typing import TypeGuard

import numpy as np

from ...snapshot.formulas import (
    ONE,
    ZERO,
    Animated,
    Attribute,
    Formula,
    Sample,
    Value,
    call,
    fold,
    pick,
)
from . import functions


def equals(value: Value, number: float) -> bool:
    """Returns whether `value` is that number everywhere and on every frame."""
    return type(value) is tuple and value.count(number) == len(value)


def same(a: Value, b: Value) -> bool:
    return a is b or (a == b and Animated not in (type(a), type(b)))


def product(a: Value, b: Value) -> Value:
    if equals(a, 0) or equals(b, 0):
        return ZERO
    if equals(a, 1) or equals(b, 1):
        return b if equals(a, 1) else a
    if type(a) is tuple and type(b) is tuple and len(b) == 1:
        return tuple([part * b[0] for part in a])  # A colour and its strength, without numpy.
    return call(np.multiply, a, b)


def product_of(values: Iterable[Value]) -> Value:
    return reduce(product, [ONE, *values])


def total(a: Value, b: Value) -> Value:
    return b if equals(a, 0) else a if equals(b, 0) else call(np.add, a, b)


def complement(value: Value) -> Value:
    """Returns one minus `value`."""
    return complemented(value) or call(np.subtract, ONE, value)


def complemented(value: Value) -> Value | None:
    """Returns what `value` is one minus, if anything."""
    if is_call(value, np.subtract) and equals(value.arguments[0], 1):
        return value.arguments[1]
    return None


def mix(a: Value, b: Value, factor: Value) -> Value:
    if same(a, b) or equals(factor, 0):
        return a
    if equals(factor, 1):
        return b
    if equals(a, 0):
        return product(b, factor)
    if equals(b, 0):
        return product(a, complement(factor))
    return call(functions.lerp, a, b, factor)


def saturate(value: Value) -> Value:
    return value if bounded(value) else call(functions.saturate, value)


def math(operation: str, *operands: Value) -> Value:
    a, b = operands[0], operands[-1]
    if operation in ("MULTIPLY", "SCALE"):
        return product(a, b)
    if operation == "DIVIDE" and isinstance(b, tuple):
        return product(a, call(functions.divide, ONE, b))
    if operation == "ADD":
        return total(a, b)
    if operation == "MULTIPLY_ADD":
        return total(product(a, operands[1]), b)
    if operation == "SUBTRACT" and equals(a, 1):
        return complement(b)
    return call(functions.math, *operands, settings=(operation,))


def reflectance(ior: Value, extinction: Value = ZERO) -> Value:
    """Returns the share of light that a smooth surface reflects head-on."""
    absorbed = product(extinction, extinction)
    less, more = (total(ior, (step,)) for step in (-1.0, 1.0))
    return math("DIVIDE", *(total(product(part, part), absorbed) for part in (less, more)))


def mapping(kind: str, vector: Value, location: Value, rotation: Value, scale: Value) -> Value:
    if equals(location, 0) and equals(rotation, 0) and equals(scale, 1) and kind != "NORMAL":
        return vector
    return call(
        functions.mapping, vector, location, rotation, scale, settings=(kind,), scalar=False
    )


def bounded(value: Value) -> bool:
    """Returns whether `value` surely stays from 0 to 1."""
    return fold(value, _bounded_end, _bounded_formula)


def _bounded_end(end: Value) -> bool:
    if isinstance(end, tuple):
        return type(end) is not Animated and all(0 <= part <= 1 for part in end)
    if isinstance(end, Sample):
        return end.alpha or not end.source.header.hdr
    return isinstance(end, Attribute)


def _bounded_formula(formula: Formula, arguments: list[bool]) -> bool:
    operation = formula.settings[0] if formula.function is functions.math else None
    if formula.function is functions.saturate or operation in ("GREATER_THAN", "LESS_THAN"):
        return True
    keeps = formula.function in (np.multiply, functions.lerp, pick) or operation == "ROUND"
    return all(arguments) and (keeps or complemented(formula) is not None)


def is_call(value: Value, function: object) -> TypeGuard[Formula]:
    return isinstance(value, Formula) and value.function is function


def factors(value: Value) -> list[Value]:
    """Lists the values whose product `value` is."""
    found: list[Value] = []
    waiting = [value]
    while waiting:
        part = waiting.pop()
        if is_call(part, np.multiply) and len(found) + len(waiting) < _MOST_FACTORS:
            waiting += reversed(part.arguments)
        else:
            found.append(part)
    return found


_MOST_FACTORS = 64
"""Repeated squaring would double the number of factors with each node."""
