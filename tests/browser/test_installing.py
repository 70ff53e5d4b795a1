from playwright.sync_api import expect


def test_chromium_finds_the_app_installable(demo, device):
    page = device(demo, service_workers="allow")
    page.goto("")
    tools = page.context.new_cdp_session(page)

    manifest = tools.send("Page.getAppManifest")
    obstacles = {
        error["errorId"] for error in tools.send("Page.getInstallabilityErrors")["installabilityErrors"]
    }

    assert not manifest["errors"]
    assert manifest["manifest"]["startUrl"] == f"{demo.url}/"
    assert obstacles <= {"in-incognito"}
    icons = demo.client.get("/manifest.webmanifest").json()["icons"]
    assert "maskable" in [icon.get("purpose") for icon in icons]
    for address in (*(icon["src"] for icon in icons), "icons/apple-180.png"):
        assert demo.client.get(address).headers["content-type"] == "image/png"


def test_offline_page_shows_while_the_server_is_away(serve, root, device):
    server = serve(root)
    page = device(server, service_workers="allow", expected=["net::ERR", "Failed to fetch"])
    page.goto("install")
    page.wait_for_function("() => navigator.serviceWorker.controller")

    server.stop()
    page.goto("files/notes/never-opened.md")
    expect(page.get_by_role("heading", name="No connection")).to_be_visible()

    page.goto("search?q=never")
    server.start()
    page.get_by_role("link", name="Try again").tap()
    expect(page.get_by_role("searchbox")).to_have_value("never")


def test_the_sign_in_page_installs_no_service_worker(demo, device):
    page = device(demo, signed_in=False, service_workers="allow")
    page.goto("", wait_until="networkidle")

    expect(page.get_by_role("button", name="Sign in")).to_be_visible()
    assert page.evaluate("navigator.serviceWorker.getRegistrations().then((all) => all.length)") == 0
