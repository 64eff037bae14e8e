"""The grammar of the command line."""

import argparse
import re
from collections.abc import Sequence
from typing import Any, NoReturn

from .. import __version__
from ..batch import DEFAULT_TIMEOUT
from ..errors import UsageError, not_found
from ..options import SPECS, Spec


class _Parser(argparse.ArgumentParser):
    """This parser fails in one line, and suggests the flag that was meant."""

    def __init__(self, name: str, description: str, **settings: Any) -> None:
        super().__init__(name, description=description, allow_abbrev=False, **settings)

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message[:1].upper()}{message[1:]}. See {self.prog} --help.")

    def parse(self, words: Sequence[str]) -> argparse.Namespace:
        arguments, unknown = self.parse_known_intermixed_args(words)
        for word in unknown:
            if word.startswith("-"):
                flags = [flag for action in self._actions for flag in action.option_strings]
                raise UsageError(not_found("option", word.partition("=")[0], flags))
            self.error(f"unexpected argument {word!r}")
        return arguments


def parse(words: Sequence[str]) -> argparse.Namespace:
    """Returns the arguments, with the subcommand's name in `command`. Help and the version exit."""
    if not words or words[0].startswith("-"):
        _overview().parse(words)
        raise UsageError(f"Name a command: {', '.join(COMMANDS)}. See southpaw --help.")
    if words[0] not in COMMANDS:
        raise UsageError(not_found("command", words[0], COMMANDS))
    arguments = command_parser(words[0]).parse(_with_values_joined(words[1:]))
    arguments.command = words[0]
    return arguments


def command_parser(command: str) -> _Parser:
    summary, add_arguments = COMMANDS[command]
    parser = _Parser(f"southpaw {command}", summary)
    add_arguments(parser)
    return parser


def flag(option: str) -> str:
    return "--" + option.replace("_", "-")


def _overview() -> _Parser:
    commands = "".join(f"\n  {name:<9}{summary}" for name, (summary, _) in COMMANDS.items())
    parser = _Parser(
        "southpaw",
        f"Export Blender scenes once, for every graphics API.\n\ncommands:{commands}",
        usage="southpaw COMMAND [arguments]",
        epilog="southpaw COMMAND --help lists a command's arguments.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"southpaw {__version__}")
    return parser


def _with_values_joined(words: Sequence[str]) -> list[str]:
    """Turns `--forward -y` into one word, as argparse would take the value for a flag."""
    with_values = {flag(name) for name, spec in SPECS.items() if spec.kind is not bool}
    joined: list[str] = []
    for word in words:
        is_value = re.fullmatch(r"-[^-].*", word) and word[:2] not in ("-o", "-j", "-h")
        if joined and joined[-1] in with_values and is_value:
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    return joined


def _export(parser: _Parser) -> None:
    parser.usage = "southpaw export SOURCE... [-o OUTPUT] [flags]"
    add = parser.add_argument
    add("sources", nargs="+", metavar="SOURCE", help="A .blend file, a folder or a glob")
    add("-o", "--output", help="The .paw file, or a batch's folder (default: beside each source)")
    add("--verify", action="store_true", help="Compare each export with Blender's own scene")
    add("--collections", action="store_true", help="Run each file's collection exporters")
    add("--config", metavar="FILE", help="Use and trust this file, not the nearest southpaw.toml")
    add("--blender", metavar="PATH", help="The Blender to run (default: bpy, or blender on PATH)")
    add("--addon", metavar="PATH", action="append", help="Enable this add-on, for its settings")
    add("--verbose", action="store_true", help="Show what Blender prints")

    add = parser.add_argument_group("batches").add_argument
    add("-j", "--jobs", type=int, metavar="N", help="Workers (default: one a core, up to 8)")
    add(
        "--timeout",
        type=float,
        default=DEFAULT_TIMEOUT,
        metavar="SECONDS",
        help="Fail a file that takes longer (default: %(default)g)",
    )
    add("--force", action="store_true", help="Export files that are up to date too")
    add("--report", metavar="FILE", help="Write what became of each file as JSON")
    add("--depfile", metavar="FILE", help="Write dependencies for Make, Ninja and CMake")
    add("--watch", action="store_true", help="Keep running, and export on every save")
    add("--scheduler", metavar="ADDRESS", help="Export on this Dask cluster")

    for section in dict.fromkeys(spec.section for spec in SPECS.values()):
        group = parser.add_argument_group(f"options: {section.lower() or 'common'}")
        for name, spec in SPECS.items():
            if spec.section == section:
                group.add_argument(flag(name), **_settings(name, spec))


def _settings(name: str, spec: Spec) -> dict[str, Any]:
    """Returns an option's settings for argparse. Unless given, it is None, for southpaw.toml."""
    text = spec.help.replace("%", "%%")
    if spec.kind is bool:
        return {"action": argparse.BooleanOptionalAction, "help": text}
    default = f" (default: {spec.default})" if spec.default else ""
    return {"type": spec.kind, "metavar": _placeholder(name, spec), "help": text + default}


def _placeholder(name: str, spec: Spec) -> str:
    if spec.choices:
        return "{" + ",".join(map(str, spec.choices)) + "}"
    if spec.kind is not str:
        return "N"
    return "PATTERNS" if spec.patterns else "FOLDER" if name.endswith("_dir") else "NAME"


def _inspect(parser: _Parser) -> None:
    parser.add_argument("file", metavar="FILE", help="A .paw file")
    parser.add_argument("--json", action="store_true", help="Print all of it, as JSON")


def _render(parser: _Parser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="A .paw file")
    add("-o", "--output", help="The PNG file (default: beside the .paw)")
    add("--target", metavar="NAME", help="The graphics API (default: the first that runs)")
    add("--camera", metavar="NAME", help="Look through this camera, not the active one")
    add("--size", type=_size, metavar="WxH", help="Pixels, such as 1280x720")
    add("--clip", metavar="NAME", help="Pose the scene with this clip")
    add("--time", type=float, metavar="SECONDS", help="The time in the clip (default: 0)")


def _view(parser: _Parser) -> None:
    parser.add_argument("file", metavar="FILE", help="A .paw file")
    parser.add_argument("--html", metavar="PAGE", help="Write one self-contained page instead")


def _runtime(parser: _Parser) -> None:
    parser.add_argument("folder", metavar="FOLDER", help="Where to put them")


def _size(text: str) -> tuple[int, int]:
    if match := re.fullmatch(r"0*([1-9]\d*)[xX]0*([1-9]\d*)", text):
        return int(match[1]), int(match[2])
    raise argparse.ArgumentTypeError(f"{text!r} is not a size such as 1280x720")


COMMANDS = {
    "export": ("Export .blend files to .paw files.", _export),
    "inspect": ("Show what a .paw file holds, and where its bytes go.", _inspect),
    "render": ("Draw a .paw file to PNG through a real graphics API.", _render),
    "view": ("Show a .paw file in the browser, and reload it when it changes.", _view),
    "runtime": ("Copy southpaw.h, the shader includes and the examples to a folder.", _runtime),
}
