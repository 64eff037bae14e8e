"""Reads the declarations of southpaw.h, so that other languages can be given the same ones."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

_HEADER = Path(__file__).resolve().parents[2] / "runtime" / "southpaw.h"
_VARIABLE = re.compile(r"(const )?(unsigned char|\w+) (\*?)(\w+)(?:\[(\w+)\])?")


@dataclass(frozen=True)
class Variable:
    """A field, a parameter, or a function's name with its result."""

    name: str
    type: str
    pointer: bool
    constant: bool
    length: int
    """The elements of an array in a struct, or 0. An array parameter is a pointer."""


@dataclass(frozen=True)
class Function:
    result: Variable
    parameters: list[Variable]


@dataclass(frozen=True)
class Api:
    constants: dict[str, int]
    aliases: list[str]
    """These types are unsigned numbers of 32 bits."""
    structs: dict[str, list[Variable]]
    """A struct without fields is opaque."""
    functions: list[Function]


def read_api() -> Api:
    """Parses the plain style of C in which the header's public half is written."""
    text = _HEADER.read_text("utf-8").partition("#if defined(SOUTHPAW_IMPLEMENTATION) &&")[0]
    text = re.sub(r"/\*.*?\*/", "", text, flags=re.DOTALL)
    defined = re.findall(r"#define (PAW_\w+) (?:UINT64_C\()?(0x[\dA-F]+|\d+)", text)
    text = " ".join(re.sub(r"#.*", "", text).split())
    constants = {name: int(value, 0) for name, value in defined} | dict(_enumerators(text))
    structs = {
        name: list(_fields(body, constants))
        for name, body in re.findall(r"typedef struct (\w+) (?:\{(.*?)\} )?\1;", text)
    }
    functions = [
        Function(_parameter(result), list(map(_parameter, parameters.split(","))))
        for result, parameters in re.findall(r"PAW_API (.*?)\((.*?)\);", text)
    ]
    return Api(constants, re.findall(r"typedef (?:uint32_t|enum) (\w+)", text), structs, functions)


def _enumerators(text: str) -> Iterator[tuple[str, int]]:
    for body in re.findall(r"enum (?:\w+ )?\{(.*?)\}", text):
        value = -1
        for member in body.split(","):
            name, _, given = member.partition("=")
            value = int(given) if given else value + 1
            yield name.strip(), value


def _parts(declaration: str) -> tuple[str, ...]:
    if not (found := _VARIABLE.fullmatch(declaration.strip())):
        raise ValueError(f"southpaw.h declares {declaration!r} in a form that is not understood.")
    return found.groups("")


def _parameter(declaration: str) -> Variable:
    constant, type, star, name, length = _parts(declaration)
    return Variable(name, type, bool(star or length), bool(constant), 0)


def _fields(body: str, constants: dict[str, int]) -> Iterator[Variable]:
    for statement in body.split(";")[:-1]:
        first, *others = statement.split(",")
        constant, type, *_ = _parts(first)
        for declaration in [first, *(f"{type} {other.strip()}" for other in others)]:
            *_, star, name, length = _parts(declaration)
            count = constants[length] if length in constants else int(length or 0)
            yield Variable(name, type, bool(star), bool(constant), count)
