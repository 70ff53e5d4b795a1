"""This is the container's health check. It runs twice a minute, so it loads next to nothing."""

import os
import sys
from http.client import HTTPConnection, HTTPException

if __name__ == "__main__":
    server = HTTPConnection("127.0.0.1", int(os.environ.get("POCKETLEAF_PORT") or 8484), timeout=8)
    try:
        server.request("GET", "/healthz")
        sys.exit(server.getresponse().status != 200)
    except (OSError, HTTPException) as error:
        sys.exit(f"Pocketleaf does not answer on port {server.port}: {error}")
