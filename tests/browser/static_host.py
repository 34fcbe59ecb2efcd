"""A static HTTP server with fault injection."""

import threading
from http.server import SimpleHTTPRequestHandler
from pathlib import Path

from schedlab.cli.serve import SiteServer

# A substring of the URL of each runtime file.
RUNTIME_FILES = {
    "wasm": "/pyodide.wasm-",
    "script": "/pyodide.js-",
    "stdlib": "/stdlib-",
    "lab": "/lab-",
    "worker": "/worker-",
    "numpy": "numpy-",
    "micropip": "micropip-",
    "full stdlib": "python_stdlib",
}


class _FaultHandler(SimpleHTTPRequestHandler):
    def __init__(self, request, client_address, server):
        self.release = server.release
        super().__init__(request, client_address, server, directory=server.directory)

    def _matches(self, substring):
        return substring and substring in self.path

    def guess_type(self, path):
        return self.server.media_types.get(Path(path).suffix) or super().guess_type(path)

    def do_GET(self):
        self.server.requests.append(self.path)
        super().do_GET()

    def send_head(self):
        host = self.server
        if self._matches(host.stalled):
            self.release.wait()
        if self._matches(host.missing):
            return self.send_error(404)
        if self._matches(host.redirected):
            self.send_response(302)
            self.send_header("Location", host.redirect_target.format(name=Path(self.path).name))
            return self.end_headers()
        return super().send_head()

    def end_headers(self):
        for header in self.server.extra_headers.items():
            self.send_header(*header)
        super().end_headers()

    def copyfile(self, source, outputfile):
        if self._matches(self.server.stalled_halfway):
            outputfile.write(source.read(Path(source.name).stat().st_size // 2))
            self.release.wait()
        super().copyfile(source, outputfile)

    def log_message(self, *arguments):
        pass


class StaticHost(SiteServer):
    """Serves `directory` on a free port, and logs the path of each GET in `requests`.

    Set a fault to a substring of the URLs that it affects: `missing` returns 404, `stalled` and
    `stalled_halfway` wait for `release`, and `redirected` goes to `redirect_target`, in which
    {name} is the file name. `media_types` overrides Content-Type by suffix.
    """

    def __init__(self, directory):
        super().__init__(("127.0.0.1", 0), _FaultHandler)
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.url = f"{self.origin}/"
        self.blank_url = f"{self.url}icon.svg"  # a document of this origin that runs no script
        self.reset(directory)
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def reset(self, directory):
        """Serve `directory` with no faults and an empty request log."""
        self.directory, self.release = directory, threading.Event()
        self.media_types, self.extra_headers, self.requests = {}, {}, []
        self.missing = self.stalled = self.stalled_halfway = None
        self.redirected = self.redirect_target = None

    def find_requests(self, *substrings):
        """Return the requested paths that contain any of `substrings`."""
        return [path for path in self.requests if any(part in path for part in substrings)]

    def __exit__(self, *exception):
        self.release.set()
        self.shutdown()
        self.server_close()
