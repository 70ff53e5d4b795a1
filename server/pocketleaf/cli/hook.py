"""This module runs `pocketleaf hook`, which passes an agent's event to the server and prints the answer.

Every prompt waits for this, and exit status 2 would block it. So it loads next to nothing (`argparse` or
`http.client` alone would double its time), gives up early, and always ends with 0.

It is copied to agents' computers, so it has to run by itself, on Python 3.9 too.
"""

from __future__ import annotations

import os
import sys
from _thread import allocate_lock, start_new_thread

# `typing` would take a fifth of the time.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

DEFAULT_URL = "http://127.0.0.1:8484"
TIMEOUT_SECONDS = 0.75
_USAGE = (
    "usage: pocketleaf hook [--url URL] [--agent claude-code|codex|gemini|cursor] [--token-file FILE], "
    "with the event on standard input, and POCKETLEAF_TOKEN set unless a file holds the token"
)
# Anything else, such as another server's JSON, must not reach the agent.
_ANSWERS = (
    b'{"hookSpecificOutput"',
    b'{"additional_context"',
    b'{"decision":"deny"',
    b'{"permission":"deny"',
)


def run_hook(
    arguments: list[str],
    may_send: Callable[[bytes], bool] = lambda event: True,
    allows_http: Callable[[str], bool] = lambda address: True,
) -> None:
    """Run the hook, and end the process. `allows_http` is given the server's IP address."""
    if "--help" in arguments or "-h" in arguments:
        print(_USAGE)
        sys.exit(0)
    given = os.environ.get("POCKETLEAF_HOOK_TIMEOUT", "")
    seconds = min(float(given), 3600) if given.replace(".", "", 1).isdecimal() else TIMEOUT_SECONDS
    done = allocate_lock()
    outcome: list[bytes | Exception] = []

    def work() -> None:
        try:
            options, event = _options(arguments), sys.stdin.buffer.read()
            outcome.append(_ask(options, event, allows_http) if may_send(event) else b"")
        except Exception as error:  # noqa: BLE001
            outcome.append(error)
        done.release()

    try:
        done.acquire()
        # No timeout reaches a name look-up or a pipe that stays open, but a thread can be left behind.
        start_new_thread(work, ())
        done.acquire(timeout=seconds)
        result = outcome[0] if outcome else TimeoutError(f"no answer within {seconds:g} s")
        if isinstance(result, Exception):
            os.write(2, f"pocketleaf hook: nothing added: {result}\n".encode(errors="replace"))
        elif result.startswith(_ANSWERS):
            os.write(1, result + b"\n")
    finally:
        os._exit(0)


def _options(arguments: list[str]) -> dict[str, str]:
    words = [part for word in arguments for part in (word.split("=", 1) if word[:2] == "--" else [word])]
    if len(words) % 2 or not {"--url", "--agent", "--token-file"}.issuperset(words[::2]):
        raise ValueError(_USAGE)
    return {words[place]: words[place + 1] for place in range(0, len(words), 2)}


def _ask(options: dict[str, str], event: bytes, allows_http: Callable[[str], bool]) -> bytes:
    token = os.environ.get("POCKETLEAF_TOKEN", "")
    if "--token-file" in options:
        with open(options["--token-file"], encoding="utf-8") as file:
            token = file.read()
    url, agent = (
        options.get("--url") or os.environ.get("POCKETLEAF_URL") or DEFAULT_URL,
        options.get("--agent", ""),
    )
    if agent and not agent.replace("-", "").isalpha():
        raise ValueError(_USAGE)
    return _post_event(url, f"?agent={agent}" if agent else "", token.strip(), event, allows_http)


def _post_event(url: str, query: str, token: str, event: bytes, allows_http: Callable[[str], bool]) -> bytes:
    import socket

    scheme, _, rest = url.rstrip("/").removesuffix("/mcp").partition("://")
    authority, slash, base = rest.partition("/")
    if scheme not in ("http", "https") or not authority or not (url + token).isprintable():
        raise ValueError(f"--url has to look like {DEFAULT_URL}, and the token has to be one line")
    host, colon, port = authority.rpartition(":")
    if not colon or authority.endswith("]"):
        host, port = authority, "443" if scheme == "https" else "80"
    head = [
        f"POST {slash}{base}/api/v1/hook{query} HTTP/1.0",
        f"Host: {authority}",
        "Content-Type: application/json",
        f"Content-Length: {len(event)}",
    ]
    if token:
        head.append(f"Authorization: Bearer {token}")
    # A host given as text would load the IDNA codec.
    connection = socket.create_connection((host.strip("[]").encode(), int(port)))  # type: ignore[arg-type]
    if scheme == "https":
        import ssl

        connection = ssl.create_default_context().wrap_socket(connection, server_hostname=host.strip("[]"))
    with connection, connection.makefile("rb") as reply:
        if scheme == "http" and not allows_http(connection.getpeername()[0]):
            raise ValueError(f"{host} is not a private address, so it needs https://")
        connection.sendall("\r\n".join([*head, "", ""]).encode() + event)
        headers, _, body = reply.read().partition(b"\r\n\r\n")
    status = headers.partition(b"\r\n")[0].partition(b" ")[2]
    if not status.startswith(b"200") or not body.endswith(b"}"):
        raise ValueError(
            f"{url} answered {status.decode(errors='replace')} {body[:300].decode(errors='replace')}"
        )
    return body


if __name__ == "__main__":
    run_hook(sys.argv[1:])
