"""`schedlab serve`"""

import sys
import threading
import webbrowser
from argparse import Namespace
from contextlib import suppress
from functools import partial
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from schedlab.validation import InputError, NumberField

from .built_site import get_site_directory

HOST = "127.0.0.1"
PORT = NumberField("Port", 8000, 0, 65535, is_integer=True)
# The system's own table can be wrong, notably on Windows.
MEDIA_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
    ".txt": "text/plain; charset=utf-8",
}


class _SiteHandler(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def guess_type(self, path: Any) -> str:
        """Return the media type of `path`."""
        return MEDIA_TYPES.get(Path(path).suffix, "application/octet-stream")

    def send_response(self, code: int, message: str | None = None) -> None:
        """Send `code`, `message` and a cache policy. An asset's name changes with its content."""
        super().send_response(code, message)
        is_asset = code == HTTPStatus.OK and self.path.startswith("/assets/")
        self.send_header("Cache-Control", "max-age=31536000, immutable" if is_asset else "no-cache")

    def log_message(self, format: str, *args: Any) -> None:
        """Discard `format` and `args`: a learner's terminal needs only the address."""


class SiteServer(ThreadingHTTPServer):
    allow_reuse_address = sys.platform != "win32"  # there it would share a port that is in use
    request_queue_size = 64

    def handle_error(self, request: Any, client_address: Any) -> None:
        """Report an error in `request` from `client_address`, unless the client disconnected."""
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


def _bind_server(port: str | None) -> SiteServer:
    handler = partial(_SiteHandler, directory=str(get_site_directory()))
    if port is None:
        with suppress(OSError):
            return SiteServer((HOST, int(PORT.default)), handler)
    try:
        return SiteServer((HOST, int(PORT.validate(0 if port is None else port))), handler)
    except OSError as error:
        raise InputError(f"Cannot use port {port}: {error.strerror}. Try --port 0.") from None


def main(arguments: Namespace) -> int:
    """Serve the lab as `arguments` says until Ctrl+C; return 0, or raise InputError."""
    with _bind_server(arguments.port) as server, suppress(KeyboardInterrupt):
        url = f"http://{HOST}:{server.server_port}/"
        print(f"schedlab is at {url} (Ctrl+C stops it)", flush=True)
        if not arguments.no_open:
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
        server.serve_forever()
    return 0
