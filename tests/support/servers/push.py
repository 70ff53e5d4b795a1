"""A push service and its browser in one: it checks who sends (RFC 8292), and decrypts (RFC 8291)."""

import base64
import json
import os
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from cryptography.hazmat.primitives.asymmetric import ec, utils
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

MAX_BODY = 4096


def _encode(data):
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


def _decode(text):
    return base64.urlsafe_b64decode(text + "==")


def _public_key(point):
    return ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), point)


class PushService:
    """`requests` holds every path, headers and body. `answer()` gives the status and headers of a reply."""

    def __init__(self):
        self.address = ""
        self.requests = []
        self.answer = lambda: (201, {})
        self._key, self._auth = ec.generate_private_key(ec.SECP256R1()), os.urandom(16)
        self._point = self._key.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)

    @property
    def subscription(self):
        keys = {"p256dh": _encode(self._point), "auth": _encode(self._auth)}
        return {"endpoint": f"http://{self.address}/push/device"} | keys

    def take(self):
        """The push messages since the last call, decrypted, each with the `sender` that signed it."""
        requests, self.requests = self.requests, []
        return [self._decrypt(body) | {"sender": self._sender(headers)} for _, headers, body in requests]

    def _sender(self, headers):
        assert (headers["Content-Encoding"], int(headers["TTL"]) > 0) == ("aes128gcm", True)
        fields = dict(
            part.strip().split("=", 1) for part in headers["Authorization"].removeprefix("vapid ").split(",")
        )
        signed, _, signature = fields["t"].rpartition(".")
        numbers = (int.from_bytes(_decode(signature)[start : start + 32]) for start in (0, 32))
        _public_key(_decode(fields["k"])).verify(
            utils.encode_dss_signature(*numbers), signed.encode(), ec.ECDSA(SHA256())
        )
        claims = json.loads(_decode(signed.partition(".")[2]))
        assert claims["aud"] == f"http://{self.address}"
        assert time.time() < claims["exp"] <= time.time() + 24 * 3600
        return {"key": fields["k"], "contact": claims["sub"]}

    def _decrypt(self, body):
        assert len(body) <= MAX_BODY
        salt, point, sealed = body[:16], body[21:86], body[86:]
        shared = self._key.exchange(ec.ECDH(), _public_key(point))
        secret = HKDF(SHA256(), 32, self._auth, b"WebPush: info\0" + self._point + point).derive(shared)
        key = HKDF(SHA256(), 16, salt, b"Content-Encoding: aes128gcm\0").derive(secret)
        nonce = HKDF(SHA256(), 12, salt, b"Content-Encoding: nonce\0").derive(secret)
        return json.loads(AESGCM(key).decrypt(nonce, sealed, None).rstrip(b"\0").removesuffix(b"\2"))


@contextmanager
def push_service(host="127.0.0.1"):
    """It takes any other POST too, and so also stands in for ntfy."""
    service = PushService()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            service.requests.append((self.path, self.headers, body))
            status, headers = service.answer()
            with suppress(ConnectionError):
                self.send_response(status)
                for name, value in ({"Content-Length": 0} | headers).items():
                    self.send_header(name, value)
                self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer((host, 0), Handler) as server:
        service.address = f"{host}:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield service
        finally:
            server.shutdown()
