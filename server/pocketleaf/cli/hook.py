"""This module runs `pocketleaf hook`, which passes Claude Code's event to the server and prints the answer.

Every prompt waits for this, and exit status 2 would block it. So it loads next to nothing (`argparse` or
`http.client` alone would double its time), gives up early, and always ends with 0.
"""

import os
import sys
import time
from _thread import allocate_lock, start_new_thread

DEFAULT_URL = "http://127.0.0.1:8484"
TIMEOUT_SECONDS = 0.75
_USAGE = "usage: pocketleaf hook [--url URL], with the event on standard input and POCKETLEAF_TOKEN set"


def main(arguments: list[str]) -> None:
    """Run the hook, and end the process."""
    if "--help" in arguments or "-h" in arguments:
        print(_USAGE)
        sys.exit(0)
    deadline, done, outcome = time.monotonic() + TIMEOUT_SECONDS, allocate_lock(), list[bytes | Exception]()

    def work() -> None:
        try:
            outcome.append(_post_event(_url(arguments), os.environ.get("POCKETLEAF_TOKEN", "").strip()))
        except Exception as error:  # noqa: BLE001
            outcome.append(error)
        done.release()

    try:
        done.acquire()
        # No timeout reaches a name look-up or a pipe that stays open, but a thread can be left behind.
        start_new_thread(work, ())
        done.acquire(timeout=deadline - time.monotonic())
        result = outcome[0] if outcome else TimeoutError(f"no answer within {TIMEOUT_SECONDS} s")
        if isinstance(result, Exception):
            os.write(2, f"pocketleaf hook: nothing added: {result}\n".encode(errors="replace"))
        elif result.startswith(b'{"hookSpecificOutput"'):
            os.write(1, result + b"\n")
    finally:
        os._exit(0)


def _url(arguments: list[str]) -> str:
    match arguments:
        case []:
            return os.environ.get("POCKETLEAF_URL") or DEFAULT_URL
        case ["--url", url]:
            return url
        case [option] if option.startswith("--url="):
            return option.removeprefix("--url=")
    raise ValueError(_USAGE)


def _post_event(url: str, token: str) -> bytes:
    import socket

    scheme, _, rest = url.rstrip("/").removesuffix("/mcp").partition("://")
    authority, slash, base = rest.partition("/")
    if scheme not in ("http", "https") or not authority or not (url + token).isprintable():
        raise ValueError(f"--url has to look like {DEFAULT_URL}, and the token has to be one line")
    host, colon, port = authority.rpartition(":")
    if not colon or authority.endswith("]"):
        host, port = authority, "443" if scheme == "https" else "80"
    event = sys.stdin.buffer.read()
    head = [
        f"POST {slash}{base}/api/v1/hook HTTP/1.0",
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
    connection.sendall("\r\n".join([*head, "", ""]).encode() + event)
    headers, _, body = connection.makefile("rb").read().partition(b"\r\n\r\n")
    status = headers.partition(b"\r\n")[0].partition(b" ")[2]
    if not status.startswith(b"200") or not body.endswith(b"}"):
        raise ValueError(
            f"{url} answered {status.decode(errors='replace')} {body[:300].decode(errors='replace')}"
        )
    return body
