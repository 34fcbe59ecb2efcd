"""A driver for each browser engine, all with the same few methods.

Playwright controls only its own builds of Firefox and WebKit, so the system's use WebDriver.
"""

import json
import os
import shutil
import socket
import subprocess
from contextlib import ExitStack, contextmanager, suppress
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import psutil
from browsers import find_browser, launch_chromium
from polling import TIMEOUT_MS, wait_until

TIMEOUT_SECONDS = TIMEOUT_MS / 1000
WEB_ELEMENT_KEY = "element-6066-11e4-a52e-4f735466cecf"
# Marionette's name for each command, and its path in WebDriver's HTTP interface.
COMMAND_PATHS = {
    "Navigate": "url",
    "ExecuteScript": "execute/sync",
    "PerformActions": "actions",
    "ElementSendKeys": "element/{id}/value",
    "SetWindowRect": "window/rect",
}


class WebDriver:
    def __init__(self, send_command, process, download_directory):
        self.send_command, self.process = send_command, process
        self.download_directory = download_directory

    def goto(self, url):
        self.send_command("Navigate", url=url)

    def evaluate(self, function, *arguments):
        script = f"return ({function})(...arguments)"
        return self.send_command("ExecuteScript", script=script, args=arguments)

    def click(self, x, y):
        move = {"type": "pointerMove", "x": x, "y": y, "duration": 0}
        press = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        source = {"type": "pointer", "id": "mouse", "actions": [move, *press]}
        self.send_command("PerformActions", actions=[source])

    def type(self, text):
        keys = [{"type": kind, "value": key} for key in text for kind in ("keyDown", "keyUp")]
        source = {"type": "key", "id": "keyboard", "actions": keys}
        self.send_command("PerformActions", actions=[source])

    def upload_file(self, find_input, path):
        element_id = self.evaluate(find_input)[WEB_ELEMENT_KEY]
        self.send_command("ElementSendKeys", id=element_id, text=str(path))


class PlaywrightDriver:
    def __init__(self, page, download_directory):
        self.page, self.download_directory = page, download_directory
        self.goto, self.click, self.type = page.goto, page.mouse.click, page.keyboard.type
        page.on("download", self._save_download)

    def _save_download(self, download):
        shutil.move(download.path(), self.download_directory / download.suggested_filename)

    def evaluate(self, function, *arguments):
        return self.page.evaluate(f"(all) => ({function})(...all)", list(arguments))

    def upload_file(self, find_input, path):
        self.page.evaluate_handle(find_input).set_input_files(path)


@contextmanager
def _run_process(*command, **options):
    """Run `command` during the block, then terminate it and its descendants."""
    with psutil.Popen(list(map(str, command)), **options) as process:
        try:
            yield process
        finally:
            for each in (*process.children(recursive=True), process):
                with suppress(psutil.NoSuchProcess):
                    each.terminate()


def _make_environment(home_directory):
    variables = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
    return {**variables, "HOME": str(home_directory)}


def _find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def _is_listening(process, port):
    return any(each.laddr.port == port for each in process.net_connections("tcp"))


@contextmanager
def start_chromium(playwright, directory):
    """Yield a driver for the complete Chromium, which downloads to `directory`."""
    with launch_chromium(playwright) as browser:
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.on("dialog", lambda dialog: dialog.accept())
        yield PlaywrightDriver(page, directory)


@contextmanager
def start_firefox(directory):
    """Yield a driver for Firefox, which keeps all of its files in `directory`."""
    download_directory, profile = directory / "downloads", directory / "profile"
    download_directory.mkdir()
    profile.mkdir()
    preferences = {
        "marionette.port": 0,
        "browser.download.folderList": 2,
        "browser.download.dir": str(download_directory),
        "browser.download.alwaysOpenPanel": False,
        "network.dns.disabled": True,  # with no proxy, so that it cannot reach Mozilla's services
        "network.proxy.type": 0,
    }
    (profile / "user.js").write_text(
        "".join(
            f"user_pref({json.dumps(name)}, {json.dumps(value)});\n"
            for name, value in preferences.items()
        )
    )
    flags = ("--headless", "--marionette", "--no-remote", "--profile", profile)
    with ExitStack() as stack:
        process = stack.enter_context(
            _run_process(find_browser("firefox"), *flags, env=_make_environment(directory))
        )
        port_file = profile / "MarionetteActivePort"
        port = wait_until(lambda: port_file.exists() and port_file.read_text(), lambda: "Firefox")
        connection = stack.enter_context(
            socket.create_connection(("127.0.0.1", int(port)), TIMEOUT_SECONDS)
        )
        responses = stack.enter_context(connection.makefile("rb"))

        def read_message():
            length = b""
            while (digit := responses.read(1)).isdigit():
                length += digit
            return json.loads(responses.read(int(length)))

        def send_command(command, **parameters):
            message = json.dumps([0, 0, f"WebDriver:{command}", parameters])
            connection.sendall(f"{len(message)}:{message}".encode())
            *_, error, result = read_message()
            assert not error, error
            return result and result.get("value")

        read_message()  # the handshake
        send_command("NewSession", unhandledPromptBehavior="accept")
        send_command("SetWindowRect", width=1366, height=850)
        yield WebDriver(send_command, process, download_directory)


@contextmanager
def start_webkit(directory):
    """Yield a driver for WebKitGTK under Xvfb, which keeps all of its files in `directory`."""
    port = _find_free_port()
    opener = build_opener(ProxyHandler({}))

    def post_json(path, body):
        request = Request(f"http://127.0.0.1:{port}/{path}", json.dumps(body).encode())
        try:
            with opener.open(request, timeout=TIMEOUT_SECONDS) as response:
                return json.load(response)["value"]
        except HTTPError as error:
            raise AssertionError(error.read().decode()) from None

    with ExitStack() as stack:
        xvfb_command = ("Xvfb", "-displayfd", 1, "-screen", 0, "1400x1200x24")
        xvfb = stack.enter_context(_run_process(*xvfb_command, stdout=subprocess.PIPE))
        environment = {
            **_make_environment(directory),
            "DISPLAY": f":{int(xvfb.stdout.readline())}",
            # With no GPU, compositing keeps a core busy even on an idle page.
            "WEBKIT_DISABLE_COMPOSITING_MODE": "1",
        }
        command = (find_browser("webkit"), "--host=127.0.0.1", f"--port={port}")
        process = stack.enter_context(_run_process(*command, env=environment))
        wait_until(lambda: _is_listening(process, port), lambda: "WebKitWebDriver")
        capabilities = {"alwaysMatch": {"unhandledPromptBehavior": "accept"}}
        session_id = post_json("session", {"capabilities": capabilities})["sessionId"]

        def send_command(command, **parameters):
            path = COMMAND_PATHS[command].format(**parameters)
            return post_json(f"session/{session_id}/{path}", parameters)

        send_command("SetWindowRect", width=1366, height=1200)  # each download adds a bar
        yield WebDriver(send_command, process, directory)
