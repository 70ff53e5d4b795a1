"""Git's own `http-backend` behind Basic sign-in. Arguments: PORT FOLDER USERNAME:PASSWORD."""

import base64
import os
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

port, folder, login = sys.argv[1:]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.body()
        if self.headers["Authorization"] != "Basic " + base64.b64encode(login.encode()).decode():
            self.send_error(401)
            return
        path, _, query = self.path.partition("?")
        variables = {
            "GIT_PROJECT_ROOT": folder,
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
        }
        backend = subprocess.run(
            ["git", "http-backend"], input=body, env=os.environ | variables, capture_output=True
        )
        missing = backend.stdout.startswith(b"Status: 404")
        self.wfile.write(b"HTTP/1.0 404 Not Found\r\n" if missing else b"HTTP/1.0 200 OK\r\n")
        self.wfile.write(backend.stdout)

    def do_POST(self):
        self.do_GET()

    def body(self):
        if self.headers["Transfer-Encoding"] != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = b""
        while chunk := self.rfile.read(int(self.rfile.readline(), 16) + 2)[:-2]:
            body += chunk
        return body


ThreadingHTTPServer(("127.0.0.1", int(port)), Handler).serve_forever()
