"""Real Chromium. Any console error, uncaught exception or CSP violation fails the test."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.browser import DESKTOP, PHONE

# Generous, because several browsers may share two cores.
TIMEOUT_MS = 30_000
expect.set_options(timeout=TIMEOUT_MS)
TURNED_OFF = (
    # Each context would start two renderers for an address bar that is never shown.
    *("WebUIOmniboxPopup", "WebUIOmniboxAimPopup"),
    # This list replaces Playwright's own, so it repeats what keeps Chromium steady and off the network.
    *("AvoidUnnecessaryBeforeUnloadCheckSync", "AvoidCorsURLLoaderRestartOnRedirect", "PaintHolding"),
    *("DestroyProfileOnBrowserClose", "HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable", "MediaRouter"),
    *("AimEnabled", "LensOverlay", "NetworkTimeServiceQuerying", "OptimizationHints", "PreconnectToSearch"),
)


@pytest.fixture(scope="module")
def chromium():
    # Not for the session: Playwright's event loop would get in the way of tests that run their own.
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=[f"--disable-features={','.join(TURNED_OFF)}"]
        )
        yield browser
        browser.close()


@pytest.fixture
def device(chromium):
    """`device(server, PHONE, color_scheme="dark")` gives a signed-in page.

    `expected` holds parts of console errors that the test causes on purpose, such as "404".
    """
    contexts, problems = [], []

    def open_page(server, kind=PHONE, *, signed_in=True, expected=(), **options):
        defaults = {"base_url": f"{server.url}/", "timezone_id": "UTC", "service_workers": "block"}
        context = chromium.new_context(**defaults | kind | options)
        contexts.append(context)
        context.set_default_timeout(TIMEOUT_MS)
        if signed_in:
            cookies = server.client.cookies.items()
            context.add_cookies(
                [{"name": name, "value": value, "url": server.url} for name, value in cookies]
            )

        def note(message):
            # On a busy server, asking how far an operation is can overtake the operation's own request.
            is_early = "404" in message.text and "/operations/" in message.location["url"]
            if message.type == "error" and not (is_early or any(part in message.text for part in expected)):
                problems.append(f"{message.text} ({message.location['url']})")

        context.on("console", note)
        context.on("weberror", lambda failure: problems.append(str(failure.error)))
        return context.new_page()

    yield open_page
    seen = list(problems)
    for context in contexts:
        context.close()
    assert not seen


@pytest.fixture(params=[PHONE, DESKTOP], ids=["phone", "desktop"])
def screen(request):
    return request.param
