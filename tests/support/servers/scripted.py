"""An HTTP server that says what a test tells it to, for quirks that no server at hand has."""

import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def scripted(answer):
    """`answer(request)` gives (status, headers, body). Yields the server's host and port."""

    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, headers, body = answer(self)
            body = body.encode() if isinstance(body, str) else body
            self.send_response(status)
            for name, value in ({"Content-Length": len(body)} | headers).items():
                self.send_header(name, value)
            with suppress(ConnectionError):
                self.end_headers()
                self.wfile.write(b"" if self.command == "HEAD" else body)

        do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = do_PROPFIND = respond  # noqa: N815

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def multistatus(*hrefs, tag="1", modified="Tue, 14 Nov 2023 22:13:20 GMT"):
    """A PROPFIND's answer. What ends in a slash is a folder, and anything else a file of six bytes."""
    file = f"<getcontentlength>6</getcontentlength><getlastmodified>{modified}</getlastmodified>"
    file += f"<getetag>{tag}</getetag>" if tag else ""
    folder = "<resourcetype><collection/></resourcetype>"
    responses = "".join(
        f"<response><href>{href}</href><propstat><prop>{folder if href.endswith('/') else file}</prop>"
        "<status>HTTP/1.1 200 OK</status></propstat></response>"
        for href in hrefs
    )
    return 207, {}, f'<multistatus xmlns="DAV:">{responses}</multistatus>'
