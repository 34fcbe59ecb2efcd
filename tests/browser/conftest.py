"""Fixtures that open the site in Chromium.

Compiling Pyodide costs more than most tests do. So the tests of one process share a browser
context and a renderer, in which one page keeps the compiled WebAssembly module alive. They are
isolated by origin: every test's pages are closed and its storage is cleared. Only `warm_host`
keeps something between tests, the stored Python snapshot.
"""

from contextlib import ExitStack
from functools import partial

import pytest
from browsers import launch_shell
from lab_page import CLOCK_SCRIPT, LabPage
from playwright.sync_api import expect, sync_playwright
from polling import TIMEOUT_MS
from snapshot_cache import find_snapshot_cache, wait_for_snapshot
from static_host import RUNTIME_FILES, StaticHost

from schedlab.cli.built_site import get_site_directory

CHROMIUM_FLAGS = ["--process-per-site", "--disable-gpu", "--disable-software-rasterizer"]
CONTEXT_OPTIONS = {"viewport": {"width": 1366, "height": 768}, "reduced_motion": "reduce"}
SLOWEST_FILES = ("test_accessibility.py", "test_engines.py")
LOCAL_URL_PREFIXES = ("http://127.0.0.1:", "http://localhost:", "blob:", "data:", "file:")
# V8 shares machine code between the modules of one process that have the same bytes.
RETAIN_WASM_MODULE = """async (url) => {
    const bytes = (await fetch(url)).body.pipeThrough(new DecompressionStream("gzip"));
    const headers = { "Content-Type": "application/wasm" };
    window.module = await WebAssembly.compileStreaming(new Response(bytes, { headers }));
}"""

expect.set_options(timeout=TIMEOUT_MS)


def pytest_collection_modifyitems(items):
    """Run the longest tests first, so that both pytest processes finish together."""
    items.sort(key=lambda item: item.path.name not in SLOWEST_FILES)


def _create_context(browser, **options):
    context = browser.new_context(**CONTEXT_OPTIONS | options)
    context.set_default_timeout(TIMEOUT_MS)
    context.add_init_script(CLOCK_SCRIPT)
    context.on("dialog", lambda dialog: dialog.accept())
    return context


@pytest.fixture(scope="session")
def playwright():
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="session")
def browser(playwright):
    with launch_shell(playwright, CHROMIUM_FLAGS) as browser:
        yield browser


@pytest.fixture(scope="session")
def session_host():
    with StaticHost(get_site_directory()) as host:
        yield host


@pytest.fixture(scope="session")
def session_page(browser, session_host):
    """A blank page of the shared context, which retains Pyodide's compiled module."""
    page = _create_context(browser).new_page()
    page.goto(session_host.blank_url)
    (wasm_path,) = get_site_directory().glob(f"assets{RUNTIME_FILES['wasm']}*")
    page.evaluate(RETAIN_WASM_MODULE, f"assets/{wasm_path.name}")
    return page


@pytest.fixture(scope="session")
def devtools(session_page):
    return session_page.context.new_cdp_session(session_page)


@pytest.fixture
def serve():
    """Return a function that serves a directory on a new origin."""
    with ExitStack() as stack:
        yield lambda directory: stack.enter_context(StaticHost(directory))


@pytest.fixture
def cold_host(serve):
    """A new origin, on which the page downloads and starts Python."""
    return serve(get_site_directory())


@pytest.fixture
def warm_host(session_host, session_page, devtools):
    """An origin that stores only the Python snapshot, as on a return visit."""
    session_host.reset(get_site_directory())
    if not find_snapshot_cache(session_page):
        with session_page.context.new_page() as page:
            page.goto(session_host.url)
            wait_for_snapshot(page)
        session_host.reset(get_site_directory())
    devtools.send(
        "Storage.clearDataForOrigin",
        {"origin": session_host.origin, "storageTypes": "indexeddb,local_storage"},
    )
    devtools.send("Network.clearBrowserCache")
    yield session_host
    session_host.release.set()


@pytest.fixture
def open_lab(browser, session_page, session_host, devtools):
    """Return a function that opens a URL as a LabPage.

    The test fails on an uncaught error, a cookie or a request to another host.
    """
    shared_context = session_page.context
    contexts, exempt_pages, errors, urls = [], [], [], set()

    def record_error(web_error):
        if web_error.page not in exempt_pages:
            errors.append(web_error.error)

    def record_request(request):
        urls.add(request.url)

    def monitor_context(context):
        context.on("weberror", record_error)
        context.on("request", record_request)
        contexts.append(context)
        return context

    def open_page(
        url,
        *,
        viewport=None,
        media=None,
        init_script=None,
        allow_errors=False,
        wait_until="domcontentloaded",
        **context_options,
    ):
        """`context_options` need a context of their own, in which Pyodide is compiled again."""
        context = shared_context
        if context_options:
            context = monitor_context(_create_context(browser, **context_options))
        lab = LabPage(context.new_page())
        if viewport:
            lab.resize_viewport(*viewport)
        if media:
            lab.page.emulate_media(**media)
        if init_script:
            lab.page.add_init_script(init_script)
        if allow_errors:
            exempt_pages.append(lab.page)
        lab.page.goto(url, wait_until=wait_until)
        return lab

    monitor_context(shared_context)
    yield open_page

    cookies = [cookie for context in contexts for cookie in context.cookies()]
    for context in contexts[1:]:
        context.close()
    for page in shared_context.pages:
        if page != session_page:
            page.close()
    shared_context.remove_listener("weberror", record_error)
    shared_context.remove_listener("request", record_request)
    shared_context.set_offline(False)
    shared_context.clear_permissions()
    shared_context.clear_cookies()
    # A later host may get the same port.
    origins = {"/".join(url.split("/")[:3]) for url in urls if url.startswith("http:")}
    for origin in origins - {session_host.origin}:
        devtools.send("Storage.clearDataForOrigin", {"origin": origin, "storageTypes": "all"})
    devtools.send("Network.clearBrowserCache")
    external_urls = [url for url in urls if not url.startswith(LOCAL_URL_PREFIXES)]
    assert (errors, cookies, external_urls) == ([], [], [])


@pytest.fixture
def open_warm_lab(warm_host, open_lab):
    """Return `open_lab` for the URL of `warm_host`."""
    return partial(open_lab, warm_host.url)


@pytest.fixture
def lab(open_warm_lab):
    return open_warm_lab().wait_for_python()


@pytest.fixture
def write_site(cli, tmp_path):
    """Return a function that runs `schedlab site` and returns the web root."""

    def write(config, subdirectory=""):
        config_path, web_root = tmp_path / "lab.toml", tmp_path / "www"
        config_path.write_text(config)
        assert cli("site", web_root / subdirectory, "--config", config_path)[0] == 0
        return web_root

    return write


@pytest.fixture
def open_course(write_site, warm_host, open_lab):
    """Return a function that opens, on `warm_host`, the site for the text of a lab.toml."""

    def open_page(config, relative_url="", **options):
        warm_host.directory = write_site(config)
        return open_lab(warm_host.url + relative_url, **options)

    return open_page
