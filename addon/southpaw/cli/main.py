"""The `southpaw` command. Each subcommand imports what it needs, so that all of them start fast."""

import errno
import io
import os
import signal
import sys
import threading
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ..errors import Error, UsageError
from ..paths import expanded
from .arguments import parse
from .console import Console, printable

FAILED, BAD_USAGE, INTERRUPTED = 1, 2, 130


def main(argv: Sequence[str] | None = None) -> int:
    """Runs a command line and returns its exit status."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    console = Console()
    try:
        with _interruptible():
            arguments = parse(sys.argv[1:] if argv is None else argv)
            succeeded = _run(arguments, console)
            sys.stdout.flush()
            return 0 if succeeded else FAILED
    except SystemExit:  # After --help or --version.
        return 0
    except KeyboardInterrupt:
        console.clear()
        return INTERRUPTED
    except Error as error:
        console.error(str(error))
        return BAD_USAGE if isinstance(error, UsageError) else FAILED
    except OSError as error:
        # Windows says EINVAL when a pipe is closed, as by `| head`.
        if error.errno in (errno.EPIPE, errno.EINVAL) and not error.filename:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Exiting flushes it.
        else:
            console.error(f"{error.filename}: {error.strerror}." if error.filename else f"{error}.")
        return FAILED


@contextmanager
def _interruptible() -> Iterator[None]:
    """Lets Ctrl-C and a request to end both tidy up. Blender would keep Ctrl-C to itself."""
    signals = (signal.SIGINT, signal.SIGTERM)
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    earlier = {number: signal.signal(number, signal.default_int_handler) for number in signals}
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, signal.SIG_DFL if handler is None else handler)


def _run(arguments: Namespace, console: Console) -> bool:
    """Runs the subcommand, and returns whether it succeeded."""
    match arguments.command:
        case "export":
            from .export import export_command

            return export_command(arguments, console)
        case "view":
            from .view import view_command

            view_command(arguments, console)
        case "inspect":
            _inspect(arguments)
        case "render":
            _render(arguments, console)
        case "runtime":
            _copy_runtime(arguments, console)
    return True


def _inspect(arguments: Namespace) -> None:
    from .inspect.contents import as_json, contents
    from .inspect.listing import listing

    found = contents(expanded(arguments.file))
    if arguments.json:
        print(as_json(found))
    else:
        print("\n".join(map(printable, listing(found))))


def _render(arguments: Namespace, console: Console) -> None:
    from ..preview import render

    if arguments.time is not None and arguments.clip is None:
        raise UsageError("--time needs --clip.")
    file = expanded(arguments.file)
    output = expanded(arguments.output or file.absolute().with_suffix(".png"))
    chosen = {name: getattr(arguments, name) for name in ("target", "camera", "size", "clip")}
    target = render(file, output, **chosen, time=arguments.time or 0.0)
    console.say(f"{arguments.file} -> {output} ({target})")


def _copy_runtime(arguments: Namespace, console: Console) -> None:
    from ..output import replacing
    from ..resources import runtime_folder

    home = runtime_folder()
    for path in sorted(filter(Path.is_file, home.rglob("*"))):
        copy = expanded(arguments.folder) / path.relative_to(home)
        with replacing(copy) as file:
            file.write(path.read_bytes())
        console.say(str(copy))
