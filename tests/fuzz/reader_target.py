"""The atheris target: `python reader_target.py WALK_LIBRARY [libFuzzer arguments]`.

It reads everything in a file with southpaw.load, and fails if southpaw.h judges the file otherwise.
"""

import random
import sys

import atheris

with atheris.instrument_imports(include=["southpaw"]):
    import southpaw.paw.read.scene  # noqa: F401

from support import damage
from support.header import Header
from support.playing import play_everything

HEADER = Header(sys.argv.pop(1))


def read(data):
    verdict = HEADER.verdict(data)
    assert damage.read_everything(data) == (verdict is None), verdict
    if verdict is None:
        play_everything(data)


def mutate(data, most, seed):
    """Half of the time it changes whole fields, which random bytes rarely give a near miss."""
    if seed % 2 and len(data) >= 8:
        return damage.mutated(data, range(0, len(data) - 3, 4), random.Random(seed))
    return atheris.Mutate(data, most)


atheris.Setup(sys.argv, read, custom_mutator=mutate)
atheris.Fuzz()
