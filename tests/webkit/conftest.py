"""Real WebKit, the engine of every browser on an iPhone. An uncaught exception fails the test."""

import shutil
from contextlib import ExitStack

import pytest

from tests.support.webkit import started_webkit, virtual_display


@pytest.fixture(scope="module")
def display():
    if not (shutil.which("WebKitWebDriver") and shutil.which("Xvfb")):
        pytest.skip("WebKitWebDriver or Xvfb is missing. On Debian, scripts/install-browser gets them.")
    with virtual_display() as name:
        yield name


@pytest.fixture
def server(writable):
    """A test may have stopped it."""
    return writable if writable.process.poll() is None else writable.start()


@pytest.fixture
def launch(display, server):
    """`launch()` gives a browser that has signed in, and that the service worker controls."""
    browsers = []

    def start(*arguments):
        browser = running.enter_context(started_webkit(server.url, display, *arguments))
        browsers.append(browser)
        browser.open("")
        browser.find("[type=password]").send_keys(server.password)
        browser.tap("Sign in", "button")
        browser.find("#list h1", "Recent")
        browser.until("return navigator.serviceWorker.controller !== null")
        return browser

    with ExitStack() as running:
        yield start
        assert [browser.script_errors() for browser in browsers] == [""] * len(browsers)
