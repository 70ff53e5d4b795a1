"""The app in Chromium, through a real Caddy with TLS, under a sub-path."""

import shutil
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.support.browser import DESKTOP, ask_worker
from tests.support.server import PASSWORD, Server, eventually
from tests.support.servers.proxies import caddy, in_front

# A cookie makes it act as a proxy with a sign-in of its own does once that has run out.
SITE = """
uri strip_prefix /leaf
@expired header Cookie *expired=1*
redir @expired {elsewhere}
"""


@pytest.fixture(scope="module")
def chromium(chromium):
    # A context's own `ignore_https_errors` does not reach a service worker.
    flags = ["--ignore-certificate-errors", "--host-resolver-rules=MAP leaf.test 127.0.0.1"]
    browser = chromium.browser_type.launch(executable_path=shutil.which("chromium"), args=flags)
    yield browser
    browser.close()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("behind")
    (folder / "notes").mkdir()
    (folder / "notes/walk.md").write_text("# Walk\n\nThe heron waits.")
    server = Server(
        folder / "server", folder / "notes", "--base-path", "/leaf", "--trusted-proxies", "127.0.0.1"
    )
    try:
        elsewhere = f"{server.start().idle().url}/healthz"
        with in_front(server, folder, caddy, SITE.format(elsewhere=elsewhere)) as proxy:
            yield SimpleNamespace(server=server, url=f"{proxy.url}/leaf", elsewhere=elsewhere)
    finally:
        server.stop()


def installed(device, site, *kind):
    expected = ["net::ERR", "Failed to fetch", "502", "Content Security Policy"]
    page = device(site, *kind, signed_in=False, service_workers="allow", expected=expected)
    page.goto(site.url)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_role("link", name="The heron waits")).to_be_visible()
    eventually(lambda: page.evaluate("Boolean(navigator.serviceWorker.controller)"))
    page.get_by_role("link", name="The heron waits").click()
    expect(page.locator("#pane")).to_contain_text("The heron waits")
    eventually(lambda: len((ask_worker(page, "describe") or {}).get("pages", ())) > 1)
    return page


def test_plain_http_says_that_the_app_needs_https(device, site):
    page = device(site, signed_in=False)

    page.goto(site.server.url.replace("127.0.0.1", "leaf.test"))
    expect(page.get_by_text("need HTTPS")).to_be_visible()
    page.goto(site.url)
    expect(page.get_by_text("need HTTPS")).to_be_hidden()


def test_a_proxys_sign_in_never_looks_like_being_offline(device, site):
    def expire():
        page.context.add_cookies([{"name": "expired", "value": "1", "url": f"{site.url}/"}])

    page = installed(device, site, DESKTOP)
    page.goto("")
    expire()
    page.get_by_role("link", name="The heron waits").click()
    expect(page).to_have_url(site.elsewhere)

    page.context.clear_cookies(name="expired")
    page.goto("search")
    expire()
    page.get_by_role("searchbox").fill("heron")
    page.get_by_role("button", name="Reload").click()
    expect(page).to_have_url(site.elsewhere)


def test_installed_without_the_final_slash_it_opens_under_its_path_even_with_the_server_down(device, site):
    page = installed(device, site)
    manifest = page.context.new_cdp_session(page).send("Page.getAppManifest")["manifest"]
    assert manifest["startUrl"] == manifest["scope"] == f"{site.url}/"

    site.server.stop()
    page.goto(manifest["startUrl"])

    expect(page.locator("[data-saved-copy]")).to_be_visible()
