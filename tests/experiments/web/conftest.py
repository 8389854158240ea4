"""Fixtures for the tests of the page, which run in Chromium against a real server."""

import functools
import json
import shutil
import threading
from contextlib import ExitStack

import pytest

from yukon_experiments.web.server import make_server

# Each window would load the address bar's popups in a process of their own. Naming features here replaces
# Playwright's list, of which these tests need PaintHolding: it drops input just after a page has loaded.
UNWANTED_FEATURES = "WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess,PaintHolding"
OPTIONS = ["--disable-gpu", "--disable-audio-output", f"--disable-features={UNWANTED_FEATURES}"]
DESKTOP = {"viewport": {"width": 760, "height": 560}, "reduced_motion": "reduce"}  # small, as painting is slow
_running = ExitStack()


@pytest.fixture(scope="session")
def address():
    """The server runs in this process, which has its kernels already, and where a test can stand in for its work."""
    server = make_server("127.0.0.1", 0)
    threading.Thread(target=server.run, daemon=True).start()
    yield f"http://127.0.0.1:{server.effective_port}/"
    server.trigger.pull_trigger(server.close)
    server.task_dispatcher.shutdown()


@functools.cache
def chromium():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("no chromium on PATH")
    driver = _running.enter_context(playwright.sync_playwright())
    return driver.chromium.launch(executable_path=program, args=OPTIONS)


@pytest.fixture
def browser():
    return chromium()


@pytest.hookimpl(trylast=True)
def pytest_runtest_teardown(nextitem):
    """One Chromium serves a run of page tests. No longer, as Playwright holds the event loop, which others need."""
    if "browser" not in getattr(nextitem, "fixturenames", ()):
        _running.close()
        chromium.cache_clear()


@pytest.fixture
def visit(address, browser):
    """Opens the page in a browser of its own, with `stored` in its storage, or as another tab `beside` a page.

    With `still`, time passes only by `page.clock`. A test that routes requests needs `routed`, as a first route
    that is set on an open page can miss its next request. No page may throw, or fetch from elsewhere.
    """
    contexts, faults = [], []

    def new_context(address, stored, still, routed, device):
        contexts.append(context := browser.new_context(**DESKTOP | device))
        if stored:  # Playwright's `storage_state` would cost a page of its own
            fill = f"Object.assign(localStorage, {json.dumps(stored)})"
            context.add_init_script(f"if (location.port && !localStorage.length) {fill}")
        context.on("weberror", lambda fault: faults.append(fault.error))
        context.on("request", lambda request: request.url.startswith(address) or faults.append(request.url))
        if routed:
            context.route("**/never", lambda route: route.abort())
        if still:
            context.clock.install(time=0)
            context.clock.pause_at(3600)
        return context

    def open_page(query="?deal=2", stored=None, *, beside=None, still=False, routed=False, at=address, **device):
        page = (beside.context if beside else new_context(at, stored or {}, still, routed, device)).new_page()
        page.goto(at + query)
        page.wait_for_selector("body[aria-busy=false] .place")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults
