"""A `Connection` asks the server, over HTTPS or at a private address. It follows no redirect and no proxy."""

from __future__ import annotations

import http.client
import json
import socket
import ssl
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

from pocketleaf.link.config import LinkError
from pocketleaf.link.hook import is_private

_SILENCE_SECONDS = 60
_MAX_REPLY_BYTES = 64 << 20


class Unreachable(LinkError):
    """The server does not answer now, or can't take anything. Trying again later may help."""


class NoRoom(Unreachable):
    """The server can't store this file now."""


class Declined(LinkError):
    """The server will not take this one request."""


class Revoked(LinkError):
    """The server does not know the token, or holds it for another computer."""


class _PrivateHttp(http.client.HTTPConnection):
    def connect(self) -> None:
        # The addresses that were checked are the ones that are called.
        found = [
            str(each[4][0]) for each in socket.getaddrinfo(self.host, self.port, type=socket.SOCK_STREAM)
        ]
        if not all(map(is_private, found)):
            raise Unreachable(
                f"{self.host} is not a private address, so it needs https://. Nothing was sent."
            )
        for address in found:
            try:
                self.sock = socket.create_connection((address, self.port), self.timeout)
                self.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                return
            except OSError:
                if address == found[-1]:
                    raise


class Connection:
    def __init__(self, url: str, token: str, machine: str) -> None:
        self.url = url
        self._headers = {"Authorization": f"Bearer {token}", "Pocketleaf-Machine": machine}
        try:
            parts = urlsplit(url)
            if parts.scheme not in ("http", "https") or not parts.hostname or parts.username or parts.query:
                raise ValueError
            kind = http.client.HTTPSConnection if parts.scheme == "https" else _PrivateHttp
            self._http = kind(parts.netloc, timeout=_SILENCE_SECONDS)
        except (ValueError, http.client.InvalidURL):
            raise LinkError("--url has to look like https://leaf.example.com.") from None
        if not (token.isascii() and token.isprintable() and token):
            raise LinkError("Set POCKETLEAF_TOKEN to the token from Connect a computer.")
        self._base = f"{quote(parts.path, '/%')}/api/v1/link"

    def ask(self, method: str, path: str, body: bytes | dict[str, Any] = b"", **query: object) -> Any:
        """Return the server's JSON object. Every request of the link is safe to send twice."""
        address = f"{self._base}{quote(path)}?{urlencode(query)}".removesuffix("?")
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        was_open = self._http.sock is not None
        try:
            self._http.request(method, address, data, self._headers)
            response = self._http.getresponse()
            content = response.read(_MAX_REPLY_BYTES)
        except ssl.SSLCertVerificationError as error:
            self._http.close()
            raise Unreachable(
                f"The certificate of {self.url} is not trusted: {error.verify_message}. "
                "If it comes from your own authority, set SSL_CERT_FILE to that one's certificate."
            ) from None
        except (OSError, http.client.HTTPException) as error:
            self._http.close()
            if was_open:  # Servers close idle connections.
                return self.ask(method, path, data, **query)
            raise Unreachable(f"{self.url} does not answer: {error}") from None
        return self._understood(response.status, content)

    def _understood(self, status: int, content: bytes) -> Any:
        try:
            reply = json.loads(content)
        except (ValueError, RecursionError):
            reply = None
        if status == 200 and isinstance(reply, dict):
            return reply
        self._http.close()
        if not (isinstance(reply, dict) and "error" in reply):
            raise Unreachable(f"{self.url} answered {status}, and not as Pocketleaf does.")
        # A terminal must not be given the server's control characters.
        message = "".join(filter(str.isprintable, str(reply["error"])[:500]))
        if status == 401:
            raise Revoked("The token is wrong or revoked. Connect a computer makes a new line to paste.")
        raise {403: Revoked, 400: Declined, 413: Declined, 507: NoRoom}.get(status, Unreachable)(message)
