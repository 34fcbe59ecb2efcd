"""A static host on loopback with caching and, as asked, gzip or a slow shared link."""

import gzip
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any, NamedTuple

from schedlab.cli.built_site import get_site_directory
from schedlab.cli.serve import MEDIA_TYPES, SiteServer

TYPES = {
    **MEDIA_TYPES,
    ".mjs": "text/javascript",
    ".json": "application/json",
    ".wasm": "application/wasm",
}
PACKET = 16_384


def list_site_files() -> dict[str, Path]:
    site = get_site_directory()
    return {path.relative_to(site).as_posix(): path for path in site.rglob("*") if path.is_file()}


class NetworkProfile(NamedTuple):
    """With no `megabits` it is as fast as loopback."""

    gzip: bool = True
    megabits: float = 0
    latency: float = 0


@cache
def read_body(path: Path, compressed: bool) -> bytes:
    return gzip.compress(path.read_bytes(), 6) if compressed else path.read_bytes()


class Host(SiteServer):
    def __init__(self, files: Mapping[str, Path], link: NetworkProfile) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.files, self.link = files, link
        self.url = f"http://127.0.0.1:{self.server_port}/"
        self.sent: list[tuple[float, int]] = []  # when each file was asked for, and its size
        self._lock = threading.Lock()
        self._free_at = 0.0
        for path in files.values():
            read_body(path, self.compresses(path))

    def compresses(self, path: Path) -> bool:
        """As hosts do: text and WebAssembly, but not archives."""
        return self.link.gzip and path.suffix in TYPES

    def wait_for_link(self, size: int) -> None:
        """All connections share one link. The browser's own throttle would miss workers."""
        with self._lock:
            start = max(self._free_at, time.perf_counter() - 0.002)
            self._free_at = done = start + 8 * size / (self.link.megabits * 1e6)
        time.sleep(max(0.0, done - time.perf_counter()))


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Host

    def do_GET(self) -> None:
        name = self.path.split("?")[0].lstrip("/") or "index.html"
        path = self.server.files[name]
        body = read_body(path, self.server.compresses(path))
        self.server.sent.append((time.time(), len(body)))
        time.sleep(self.server.link.latency)
        self.send_response(200)
        self.send_header("Content-Type", TYPES.get(path.suffix, "application/octet-stream"))
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Cache-Control", "no-cache" if name == "index.html" else "max-age=600")
        if self.server.compresses(path):
            self.send_header("Content-Encoding", "gzip")
        self.end_headers()
        size = PACKET if self.server.link.megabits else len(body)
        with suppress(ConnectionError):
            for start in range(0, len(body), size):
                packet = body[start : start + size]
                if self.server.link.megabits:
                    self.server.wait_for_link(len(packet))
                self.wfile.write(packet)

    def log_message(self, format: str, *args: Any) -> None:
        """Quiet."""


@contextmanager
def serve_files(files: Mapping[str, Path], link: NetworkProfile | None = None) -> Iterator[Host]:
    with Host(files, link or NetworkProfile()) as host:
        threading.Thread(target=host.serve_forever, daemon=True).start()
        try:
            yield host
        finally:
            host.shutdown()
