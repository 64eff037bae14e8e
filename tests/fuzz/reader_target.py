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

HEADER = Header(sys.argv.pop(1))
SOUND = damage.FIXTURE.read_bytes()
PLACES = damage.whole_numbers(SOUND)


def read(data):
    verdict = HEADER.verdict(data)
    assert damage.read_everything(data) == (verdict is None), verdict


def mutate(data, most, seed):
    """Half of the time by whole fields, which random bytes rarely hit with a near miss."""
    if seed % 2 and len(data) >= len(SOUND):
        return damage.mutated(data, PLACES, random.Random(seed))
    return atheris.Mutate(data, most)


atheris.Setup(sys.argv, read, custom_mutator=mutate)
atheris.Fuzz()
