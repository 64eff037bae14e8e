"""The files that version 1.1 wrote, one for each topic of `support.documents`, must always open."""

from pathlib import Path

import numpy as np
import pytest

import southpaw
from southpaw.paw import schema
from southpaw.paw.fields import Number
from support import damage, documents

KEPT = {path.stem: path.read_bytes() for path in Path(__file__).with_name("version_1_1").iterdir()}


def test_the_kept_files_use_every_table():
    files = [southpaw.load(data) for data in (*KEPT.values(), damage.FIXTURE.read_bytes())]
    unused = [name for name in schema.TABLES if not any(len(file.tables[name]) for file in files)]
    assert unused == []


@pytest.mark.parametrize("topic", sorted(KEPT))
def test_a_kept_file_has_the_numbers_of_its_document(topic):
    assert damage.read_everything(KEPT[topic])
    kept, fresh = southpaw.load(KEPT[topic]).tables, southpaw.load(documents.file_of(topic)).tables
    for name, table in damage.listed(KEPT[topic]).items():
        for field in table.fields:
            if isinstance(field.kind, Number) and not table.packed:
                found, expected = kept[name][field.name], fresh[name][field.name]
                np.testing.assert_allclose(found, expected, atol=1e-6, err_msg=name)
