"""`pocketleaf mcp`."""

import asyncio
import os
from argparse import Namespace

from pocketleaf.agents import over_stdio
from pocketleaf.cli.hook import DEFAULT_URL
from pocketleaf.errors import BadInput


def run(given: Namespace) -> None:
    url = given.url or os.environ.get("POCKETLEAF_URL") or DEFAULT_URL
    token = os.environ.get("POCKETLEAF_TOKEN", "").strip()
    if not url.startswith(("http://", "https://")):
        raise BadInput(f"--url has to be the server's address, such as {DEFAULT_URL}.")
    if not (token.isascii() and token.isprintable()):
        raise BadInput("POCKETLEAF_TOKEN is not a token. Paste it again.")
    asyncio.run(over_stdio.serve(url.rstrip("/").removesuffix("/mcp"), token))
