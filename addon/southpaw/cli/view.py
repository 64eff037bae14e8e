"""The `view` command, which opens a .paw file in the browser or writes it as one page."""

import sys
import threading
import time
import webbrowser
from argparse import Namespace
from contextlib import closing

from ..errors import UsageError
from ..output import replacing
from ..paths import expanded
from ..paw.read.scene import load
from ..viewer.document import standalone_page
from ..viewer.server import Server
from .console import Console


def view_command(arguments: Namespace, console: Console) -> None:
    """Serves the file until it is interrupted, unless `--html` names a page to write."""
    file = expanded(arguments.file)
    with load(file):  # A damaged file is reported here, before any browser opens.
        pass
    if arguments.html:
        page = expanded(arguments.html)
        if page.suffix.lower() not in (".html", ".htm") or page.resolve() == file.resolve():
            raise UsageError(f"The page must go to an .html file of its own, not {page}.")
        with replacing(page) as output:
            output.write(standalone_page(file))
        console.say(f"{arguments.file} -> {page}")
        return
    with closing(Server(file)) as server:
        console.say(f"Showing {arguments.file} at {server.url} until you press Ctrl-C.")
        sys.stdout.flush()
        # Opening some browsers only returns when they are closed.
        threading.Thread(target=webbrowser.open, args=(server.url,), daemon=True).start()
        while True:
            time.sleep(1)
