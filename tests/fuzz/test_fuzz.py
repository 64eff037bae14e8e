"""Short seeded runs of both fuzzers. SOUTHPAW_FUZZ_SECONDS makes each a long, unseeded one."""

import os
import random
import re
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import southpaw
from southpaw.paw import schema
from support import damage, documents
from support.format import document, encoded
from support.header import Header, build
from support.playing import play_everything
from support.project import ROOT, need_module

pytestmark = [pytest.mark.host, pytest.mark.slow]

HERE = Path(__file__).parent
SOUND = damage.FIXTURE.read_bytes()


@pytest.fixture(scope="module")
def sanitized(tmp_path_factory):
    checks = "-fsanitize=fuzzer,address,undefined,float-cast-overflow"
    program = tmp_path_factory.mktemp("fuzz") / "walk"
    flags = ["-g", "-O1", "-U__OPTIMIZE__", checks, "-fno-sanitize-recover=all"]
    return build("clang -std=c99", program, *flags, source=HERE / "header_target.c")


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return build("gcc -std=c99", tmp_path_factory.mktemp("fuzz") / "walk.so", "-shared", "-fPIC")


def run(command, folder):
    """Returns how many inputs it tried. An input that fails is left in the folder."""
    paths = os.pathsep.join([str(ROOT / "addon"), str(ROOT / "tests")])
    done = subprocess.run(
        [*command, "-timeout=60", "-malloc_limit_mb=64", "-print_final_stats=1"],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": paths},
        capture_output=True,
        errors="replace",
    )
    assert done.returncode == 0, f"See {folder}\n{done.stdout[-3000:]}\n{done.stderr[-5000:]}"
    print(done.stderr[-800:])
    return int(re.search(r"number_of_executed_units: (\d+)", done.stderr)[1])


def fuzz(command, folder, runs):
    (seeds := folder / "seeds").mkdir()
    later = map(documents.file_of, documents.TOPICS)
    for name, data in enumerate([SOUND, damage.extended(SOUND), encoded(document([])), *later]):
        (seeds / str(name)).write_bytes(data)
    seconds = int(os.environ.get("SOUTHPAW_FUZZ_SECONDS", 0))
    # A new process each minute, as code that atheris has instrumented leaks on every input.
    minutes = [[f"-max_total_time={min(left, 60)}"] for left in range(seconds, 0, -60)]
    for length in minutes or [["-seed=1", f"-runs={runs}"]]:
        assert run([*command, seeds, *length], folder) >= (1 if seconds else runs)


def test_fuzzing_the_header_finds_nothing(sanitized, tmp_path):
    fuzz([sanitized], tmp_path, 50_000)


def test_fuzzing_the_python_reader_finds_nothing(library, tmp_path):
    need_module("atheris")
    fuzz([sys.executable, HERE / "reader_target.py", library], tmp_path, 300)


def test_the_header_reads_nothing_past_a_cut_at_any_length(sanitized, tmp_path):
    """The header's size is cut too, so that each cut gets past the first check."""
    (cuts := tmp_path / "cuts").mkdir()
    for length in range(1, len(SOUND)):
        (cuts / str(length)).write_bytes(damage.cut(SOUND, length))
    assert run([sanitized, cuts, "-runs=0"], tmp_path) >= len(SOUND) - 1


def near_misses(data):
    """Yields the file with one whole number changed, in the last record of each later table."""
    places = np.array(damage.whole_numbers(data))
    for name in sorted(damage.listed(data).keys() - schema.FIRST_TABLES):
        _, size, count, offset = damage.entry(data, name).item()
        for at in places[
            (places >= offset + (count - 1) * size) & (places < offset + count * size)
        ]:
            for value in damage.neighbours(*struct.unpack_from("<I", data, at)):
                yield data[:at] + struct.pack("<I", value) + data[at + 4 :]


@pytest.mark.parametrize("topic", documents.TOPICS)
def test_both_readers_judge_later_tables_alike_and_survive_them(
    library, sanitized, tmp_path, topic
):
    header, accepted = Header(library), []
    for number, data in enumerate(near_misses(documents.file_of(topic))):
        (tmp_path / f"{number}.paw").write_bytes(data)
        try:
            southpaw.load(data)
        except southpaw.Error as error:
            assert header.verdict(data), (number, error)
        else:
            assert header.verdict(data) is None, number
            accepted.append(data)
    assert run([sanitized, tmp_path, "-runs=0"], tmp_path) > len(accepted)
    for data in random.Random(1).sample(accepted, min(len(accepted), 10)):
        play_everything(data)
