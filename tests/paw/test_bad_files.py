"""A bad file gives a southpaw.Error that names what is wrong with it."""

import random

import numpy as np
import pytest

import southpaw
from southpaw.paw import model
from support import damage
from support.faults import SOUND, at_the_limits, faults
from support.format import document, encoded, quad


def test_each_broken_rule_is_named():
    for data, words, _ in faults():
        with pytest.raises(southpaw.Error, match=words):
            southpaw.load(data)


def test_a_file_at_the_limits_is_read():
    chain, nest = map(southpaw.load, at_the_limits())
    assert chain.nodes[-1].depth == 65535
    assert repr(nest.properties).count("[") == 65
    with pytest.raises(southpaw.Error, match="Unknown node"):
        chain.node("Hero/")


def test_a_morph_must_list_its_vertices_in_order():
    offsets = np.zeros((2, 3), "<f4")
    mesh = quad(morphs=[model.Morph("Twice", np.array([1, 1], "<u4"), offsets, offsets)])
    with pytest.raises(southpaw.Error, match="do not rise"):
        southpaw.load(encoded(document([], meshes=[mesh])))


def test_a_file_cut_at_any_length_is_called_truncated():
    for length in range(len(SOUND)):
        with pytest.raises(southpaw.Error, match="truncated"):
            southpaw.load(SOUND[:length])


@pytest.mark.slow
@pytest.mark.host
def test_a_cut_file_whose_header_agrees_with_the_cut_is_refused():
    for length in range(len(SOUND)):
        with pytest.raises(southpaw.Error):
            southpaw.load(damage.cut(SOUND, length))


def test_whatever_loads_after_damage_can_be_read_whole():
    places, chance = damage.whole_numbers(SOUND), random.Random(1)
    loads = [damage.read_everything(damage.mutated(SOUND, places, chance)) for _ in range(60)]
    assert 10 < sum(loads) < 50
