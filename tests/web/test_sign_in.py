import re

import pytest

from pocketleaf.web.visit import SESSION_COOKIE
from tests.support.files import write
from tests.support.pages import words
from tests.support.server import PASSWORD, command


def fill(root):
    write(root, "plan.md", "private words")


def test_first_start_prints_a_link_that_sets_the_password_once(serve, root):
    server = serve(root, password=None, wait=False)
    link = re.search(r"http://\S+/setup/\S+", server.output)[0]

    assert "█" in server.output
    assert "one-time link" in words(server.client.get("/sign-in").text)
    assert server.client.post("/sign-in", data={"password": ""}).status_code == 401
    assert "8 to" in words(server.client.post(link, data={"password": "short"}).text)
    assert server.client.post(link, data={"password": PASSWORD}).status_code == 303
    assert server.client.get("/").status_code == 200
    assert server.client.post(link, data={"password": "somebody else"}).status_code == 404


def test_sign_in_outlasts_the_browser_and_a_restart(serve, root):
    server = serve(root, wait=False)
    with server.stranger() as browser:
        cookie = browser.post("/sign-in", data={"password": PASSWORD}).headers["set-cookie"]
    server.stop()
    server.start()

    assert int(re.search(r"Max-Age=(\d+)", cookie)[1]) > 30 * 24 * 3600
    assert "HttpOnly" in cookie
    assert "Secure" not in cookie
    with server.stranger(headers={"Cookie": cookie.partition(";")[0]}) as browser:
        assert browser.get("/").status_code == 200
        browser.post("/sign-out")
        assert browser.get("/").status_code == 303


def test_attempts_are_limited(serve, root):
    server = serve(root, wait=False)
    with server.stranger() as guesser:
        answers = [
            guesser.post(
                "/sign-in", data={"password": guess}, headers={"X-Forwarded-For": f"10.0.0.{number}"}
            )
            for number, guess in enumerate([*"abcde", PASSWORD])
        ]

    assert [answer.status_code for answer in answers] == [401] * 5 + [429]
    assert server.client.get("/").status_code == 200


def test_only_a_hash_of_the_password_is_stored(served):
    stored = b"".join(file.read_bytes() for file in served.data_dir.glob("state.db*"))

    assert b"$argon2id$" in stored
    assert PASSWORD.encode() not in stored
    assert served.data_dir.stat().st_mode & 0o777 == 0o700


def test_stranger_is_sent_to_sign_in_and_back(served):
    with served.stranger() as browser:
        form = browser.get("/files/notes/plan.md?q=words").headers["location"]

        assert browser.get("/api/v1/recent").status_code == 401
        assert browser.get("/raw/notes/plan.md").status_code == 401
        assert (
            browser.get("/search", headers={"HX-Request-Type": "partial"})
            .headers["hx-redirect"]
            .startswith("/sign-in")
        )
        back = browser.post(form, data={"password": PASSWORD}).headers["location"]
        assert back == "/files/notes/plan.md?q=words"


@pytest.mark.parametrize(
    "elsewhere", ["https://other.test/", "//other.test", "/\\other.test", "/\t/other.test"]
)
def test_sign_in_leads_to_no_other_site(served, elsewhere):
    assert served.client.get("/sign-in", params={"next": elsewhere}).headers["location"] == "/"


@pytest.mark.parametrize(
    "path", ["/healthz", "/manifest.webmanifest", "/sw.js", "/offline", "/icons/leaf.svg"]
)
def test_what_installing_needs_is_open(served, path):
    with served.stranger() as browser:
        assert browser.get(path).status_code == 200


def test_token_is_printed_alone_and_opens_the_api(served):
    printed = command("token", "create", "laptop", "--data-dir", served.data_dir).stdout

    assert re.fullmatch(r"\S+\n", printed)
    with served.stranger(headers={"Authorization": f"Bearer {printed.strip()}"}) as program:
        assert program.get("/api/v1/status").status_code == 200
        assert program.post("/pair").status_code == 403
        assert program.get("/api/v1/status", headers={"Authorization": "Bearer wrong"}).status_code == 401


def test_pairing_code_signs_in_one_device(served):
    link = re.search(r'data-link="([^"]+)"', served.client.post("/pair").text)[1]

    with served.stranger() as phone, served.stranger() as latecomer:
        assert phone.get(link).status_code == 200
        assert phone.get("/").status_code == 303
        phone.post(link)
        assert phone.get("/").status_code == 200
        assert latecomer.post(link).status_code == 404


@pytest.mark.parametrize(
    "headers",
    [
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Origin": "http://other.test"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
def test_unsafe_method_from_another_origin_is_refused(served, headers):
    assert served.client.post("/api/v1/sync", headers=headers).status_code == 403
    assert served.client.post("/api/v1/sync", headers={"Origin": served.url}).status_code == 200


def test_without_sign_in_only_loopback_names_are_answered(serve, root):
    server = serve(root, "--no-auth", password=None, wait=False)

    assert server.client.get("/", headers={"Host": "localhost:1"}).status_code == 200
    assert server.client.get("/", headers={"Host": "rebound.test"}).status_code == 403


def test_without_sign_in_nothing_is_answered_through_a_proxy(serve, root):
    server = serve(root, "--no-auth", password=None, wait=False)

    for header in ("X-Forwarded-For", "X-Real-IP", "Forwarded", "Via"):
        assert server.client.get("/", headers={header: "192.0.2.1"}).status_code == 403


def test_a_device_that_was_signed_out_from_elsewhere_drops_its_cached_pictures(served):
    with served.stranger() as device:
        assert "clear-site-data" not in device.get("/sign-in").headers
        ended = device.get("/sign-in", headers={"Cookie": f"{SESSION_COOKIE}=ended"})

    assert ended.headers["clear-site-data"] == '"cache"'


def test_oversized_form_is_refused(served):
    assert served.client.post("/sign-in", data={"password": "x" * 100_000}).status_code == 413


def test_policy_allows_no_eval_and_no_inline_script(served):
    policy = served.client.get("/").headers["content-security-policy"]

    assert re.search(r"script-src 'nonce-[\w-]+';", policy)
    assert "unsafe" not in policy
