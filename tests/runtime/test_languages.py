"""The CMake target, and the Rust and C# declarations, used as docs/languages.md says."""

import re
import shutil

import pytest
from numpy.testing import assert_allclose

import southpaw
from support import damage
from support.header import HEADER, build
from support.project import examples, need_program, run

pytestmark = [pytest.mark.host, pytest.mark.slow]

RUNTIME = HEADER.parent
DECLARATIONS = {"rust": RUNTIME / "rust" / "southpaw.rs", "csharp": RUNTIME / "csharp/Southpaw.cs"}

GAME = """
#include <stdio.h>
#include "southpaw.h"
int main(void) {
    paw_scene scene;
    puts(paw_result_text(paw_open(&scene, "no", 2)));
    return paw_node_at(&scene, 0) != NULL;
}
"""


@pytest.fixture
def project(tmp_path):
    shutil.copytree(RUNTIME, tmp_path / "southpaw")
    shutil.copy(damage.FIXTURE, tmp_path / "hero.paw")
    return tmp_path


@pytest.mark.parametrize("fetched", [False, True], ids=["add_subdirectory", "FetchContent, shared"])
def test_a_cmake_project_links_with_the_target(project, fetched):
    lists, fetching = examples("languages.md", "cmake")
    settings = []
    if fetched:
        shutil.move(project / "southpaw", project / "remote" / "runtime")
        identity = "-c user.name=Test -c user.email=test@example.com"
        commit = f"git init -qb main && git add runtime && git {identity} commit -qm Runtime"
        run(["sh", "-c", commit], project / "remote")
        lists = lists.replace("add_subdirectory(southpaw)\n", fetching)
        settings = [f"-DSOUTHPAW_URL={project}/remote", "-DSOUTHPAW_TAG=main"]
        settings += ["-DBUILD_SHARED_LIBS=ON", "-DCMAKE_C_VISIBILITY_PRESET=hidden"]
    (project / "CMakeLists.txt").write_text(lists)
    (project / "main.c").write_text(GAME)
    run([need_program("cmake"), "-B", "build", *settings], project)
    run(["cmake", "--build", "build"], project)
    assert run([project / "build" / "game"], project) == "not a .paw file\n"


@pytest.mark.parametrize(("number", "compiler"), [(0, "rustc"), (1, "mcs")])
def test_the_example_prints_the_pose(project, number, compiler):
    need_program(compiler)
    commands = examples("languages.md", "sh")[number].replace("-O2", "-O0")
    lines = [line.split(": ") for line in run(["sh", "-ec", commands], project).splitlines()]
    rig = southpaw.load(project / "hero.paw").rig("Hero")
    places = dict(lines)
    assert len(lines) == len(rig.nodes)
    found = [list(map(float, places[node.name].split())) for node in rig.nodes]
    assert_allclose(found, rig.pose("Walk", 0.5).world[:, 3, :3], atol=1e-5)


def test_a_dll_exports_every_function_and_both_languages_declare_it(tmp_path):
    (library := tmp_path / "all.o").touch()
    build("gcc", library, "-c", source=RUNTIME / "southpaw.c")
    functions = set(run(["nm", "-gj", "--defined-only", library], tmp_path).split())
    assert {"paw_node_at", "paw_node_index", "paw_rig_layer"} <= functions

    flags = ["-shared", "-DSOUTHPAW_SHARED", "-Wl,--exclude-all-symbols"]
    dll = build("x86_64-w64-mingw32-gcc", tmp_path / "a.dll", *flags, source=RUNTIME / "southpaw.c")
    exports = run(["x86_64-w64-mingw32-objdump", "-p", dll], tmp_path)
    assert set(re.findall(r" (paw_\w+)$", exports, re.M)) == functions
    for path in DECLARATIONS.values():
        assert set(re.findall(r"(?:fn|extern \S+) (paw_\w+)\(", path.read_text())) == functions


def test_structs_have_the_sizes_and_offsets_that_c_gives_them(tmp_path):
    structs = re.findall(r"pub struct (\w+) \{(.*?)\}", DECLARATIONS["rust"].read_text(), re.S)
    fields = [
        (struct, field)
        for struct, body in structs
        for field in re.findall(r"pub (?:r#)?(\w+):", body)
        if field != "tables"  # C# numbers its elements; the size of the scene covers it.
    ]
    assert ("paw_draw", "mirrored") in fields

    def lines(template):
        return "\n".join(template.format(*pair) for pair in fields)

    c = lines('printf("%zu %zu\\n", sizeof({0}), offsetof({0}, {1}));')
    rust = lines("show::<{0}>(|record| std::ptr::addr_of!(record.r#{1}) as usize);")
    csharp = lines('Console.WriteLine(sizeof({0}) + " " + Marshal.OffsetOf(typeof({0}), "{1}"));')
    sources = {
        "a.c": f'#include <stdio.h>\n#include "southpaw.h"\nint main(void) {{ {c} }}',
        "b.rs": "mod southpaw; use southpaw::*; fn show<T>(field: fn(&T) -> usize) {"
        "let record: T = unsafe { std::mem::zeroed() }; let start = &record as *const T as usize;"
        'println!("{} {}", std::mem::size_of::<T>(), field(&record) - start); }'
        f"fn main() {{ {rust} }}",
        "c.cs": "using System; using System.Runtime.InteropServices; using Southpaw;"
        f"unsafe class Sizes {{ static void Main() {{ {csharp} }} }}",
    }
    for name, source in sources.items():
        (tmp_path / name).write_text(source)
    shutil.copy(DECLARATIONS["rust"], tmp_path)
    expected = run([build("gcc", tmp_path / "a", source=tmp_path / "a.c")], tmp_path)
    run([need_program("rustc"), "--edition", "2021", "-D", "warnings", "b.rs"], tmp_path)
    run([need_program("mcs"), "-unsafe", "-warnaserror", "c.cs", DECLARATIONS["csharp"]], tmp_path)
    assert run([tmp_path / "b"], tmp_path) == run(["mono", "c.exe"], tmp_path) == expected
