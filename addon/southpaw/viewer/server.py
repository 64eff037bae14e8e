"""Serves the viewer and one .paw file to a browser on this computer."""

import json
import secrets
import threading
from collections.abc import Sequence
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer
from urllib.parse import parse_qs

from .document import served_page
from .files import referred_files

_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class Server(ThreadingTCPServer):
    """Listens on a free loopback port, in a thread of its own, from now until `close`.

    Its address ends in a secret, so that other users of the computer cannot read the file.
    """

    daemon_threads = True
    request_queue_size = 64

    def __init__(self, path: Path) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.path = path.absolute()
        self.warnings: Sequence[str] = ()
        """The warnings of the export that wrote the file, for the page to show."""
        self.host = f"127.0.0.1:{self.server_address[1]}"
        self.secret = secrets.token_urlsafe(16)
        self.url = f"http://{self.host}/{self.secret}/"
        self._listing: tuple[str, dict[str, Path]] | None = None
        threading.Thread(target=self.serve_forever, args=(0.1,), daemon=True).start()

    def close(self) -> None:
        self.shutdown()
        self.server_close()

    def version(self) -> str:
        """Returns a text that changes whenever the file does."""
        with suppress(OSError):
            status = self.path.stat()
            return f"{status.st_ino} {status.st_size} {status.st_mtime_ns}"
        return "missing"

    def find(self, name: str) -> Path | None:
        """Returns the file itself or one that it refers to, by its path from the file's folder."""
        if name == self.path.name:
            return self.path
        version = self.version()
        if not self._listing or self._listing[0] != version or name not in self._listing[1]:
            self._listing = version, referred_files(self.path)
        return self._listing[1].get(name)


class _Handler(BaseHTTPRequestHandler):
    server: Server

    def do_GET(self) -> None:
        path, _, query = self.path.partition("?")
        secret, _, route = path.removeprefix("/").partition("/")
        server = self.server
        if not (
            self._is_own_page() and secrets.compare_digest(secret.encode(), server.secret.encode())
        ):
            self._reply(b"only the viewer may ask", status=HTTPStatus.FORBIDDEN)
        elif route == "":
            self._reply(served_page(), "text/html; charset=utf-8")
        elif route == "state":
            state = {"name": server.path.name, "version": server.version()}
            self._reply(
                json.dumps(state | {"warnings": server.warnings}).encode(), "application/json"
            )
        elif route == "file" and (file := server.find(parse_qs(query).get("path", [""])[0])):
            self._send_file(file)
        else:
            self._reply(b"it is missing, or is not what was exported", status=HTTPStatus.NOT_FOUND)

    def _is_own_page(self) -> bool:
        """Another site's page gives its own origin, or after DNS rebinding its own host."""
        origin = f"http://{self.server.host}"
        return (
            self.headers.get("Host") == self.server.host
            and self.headers.get("Origin", origin) == origin
            and self.headers.get("Sec-Fetch-Site", "none") in ("none", "same-origin")
        )

    def _send_file(self, file: Path) -> None:
        """Reads the file at once, since an export cannot replace an open file on Windows."""
        try:
            self._reply(file.read_bytes(), "application/octet-stream")
        except OSError as error:
            self._reply(str(error.strerror).encode(), status=HTTPStatus.NOT_FOUND)

    def _reply(
        self, body: bytes, kind: str = "text/plain", status: HTTPStatus = HTTPStatus.OK
    ) -> None:
        with suppress(ConnectionError):  # The page was closed.
            self.send_response(status)
            for name, value in {
                **_HEADERS,
                "Content-Type": kind,
                "Content-Length": len(body),
            }.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, format: str, *arguments: object) -> None:
        """Keeps the page's polling out of the console."""
