"""Fixtures for the tests of the page, which run in Chromium against a real server."""

import functools
import json
import shutil
from contextlib import ExitStack

import pytest
from page_servers import serving

# Each window would load the address bar's popups in a process of their own. Naming features here replaces
# Playwright's list, of which these tests need PaintHolding: it drops input just after a page has loaded.
UNWANTED_FEATURES = (
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess,PaintHolding,BackForwardCache,RenderDocument"
)
OPTIONS = ["--disable-gpu", "--disable-audio-output", f"--disable-features={UNWANTED_FEATURES}"]
DESKTOP = {"viewport": {"width": 760, "height": 560}, "reduced_motion": "reduce"}  # small, as painting is slow
# Chromium may fetch a page's icon late, when the tab has gone on to another of the tests' servers.
REFUSE_OTHER_SITES = """addEventListener("securitypolicyviolation", ({ blockedURI }) => {
    if (blockedURI.replace(/:[0-9]+/, "") !== "http://127.0.0.1/icon.svg") throw new Error(blockedURI);
})"""
_running, _tabs, _faults = ExitStack(), {}, []


@pytest.fixture(scope="session")
def address():
    with serving("play") as found:
        yield found


@functools.cache
def driver():
    return _running.enter_context(pytest.importorskip("playwright.sync_api").sync_playwright())


@functools.cache
def chromium():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("no chromium on PATH")
    return driver().chromium.launch(executable_path=program, args=OPTIONS)


@pytest.fixture
def playwright():
    return driver()


@pytest.hookimpl(trylast=True)
def pytest_runtest_teardown(nextitem):
    """One Chromium serves a run of page tests. No longer, as Playwright holds the event loop, which others need."""
    if "playwright" not in getattr(nextitem, "fixturenames", ()):
        _running.close()
        _tabs.clear()
        driver.cache_clear()
        chromium.cache_clear()


def _tab(still, device):
    """A new tab costs more than most tests, so there is one for each kind of device and of clock."""
    viewport, touch = (DESKTOP | device)["viewport"], device.get("has_touch", False)
    if (still, touch) not in _tabs:
        context = chromium().new_context(**DESKTOP | device)
        context.add_init_script(REFUSE_OTHER_SITES)
        context.on("weberror", lambda fault: _faults.append(fault.error))
        if still:
            context.clock.install(time=0)
            context.clock.pause_at(3600)
        _tabs[still, touch] = context.new_page()
    if _tabs[still, touch].viewport_size != viewport:
        _tabs[still, touch].set_viewport_size(viewport)
    return _tabs[still, touch]


@pytest.fixture
def visit(address, playwright):
    """Opens the page with `stored` alone in its storage, or as another tab `beside` a page.

    With `still`, time passes only by `page.clock`. A test that routes requests needs `routed`, as a first route
    that is set on an open page can miss its next request. No page may throw, or fetch from elsewhere.
    """
    used = set()

    def open_page(query="?deal=2", stored=None, *, beside=None, still=False, routed=False, at=address, **device):
        served = at.startswith("http")
        page = beside.context.new_page() if beside else _tab(still, device)
        used.add(page)
        if served and not beside:
            if page.url != f"{at}icon.svg":
                page.goto(f"{at}icon.svg")
            page.evaluate(f"localStorage.clear(); void Object.assign(localStorage, {json.dumps(stored or {})})")
        if routed:
            page.route("**/never", lambda route: route.abort())
        page.goto(at + query)
        if served and query != "icon.svg":
            page.wait_for_function("() => document.body.ariaBusy == 'false'")
        return page

    yield open_page
    for page in used:
        if page in _tabs.values():
            page.unroute_all(behavior="ignoreErrors")
            page.goto(f"{address}icon.svg")
        else:
            page.close()
    faults, _faults[:] = [*_faults], []
    assert not faults
