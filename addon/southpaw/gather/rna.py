"""Gives their real types to some of Blender's values, which its stubs leave open."""

from typing import Any, TypeVar, cast

import bpy

Block = TypeVar("Block", bound=bpy.types.ID)


def original(block: Block) -> Block:
    """Returns the data-block that an evaluated one stands for."""
    return cast(Block, block.original)


def data_of(owner: bpy.types.Object, kind: type[Block]) -> Block:
    """Returns the data of an object whose type the caller knows."""
    return cast(Block, owner.data)


def numbers(array: object) -> tuple[Any, ...]:
    """Returns the members of a vector, a colour or an array property."""
    return cast(tuple[Any, ...], array)[:]
