"""One line per event, on standard error."""

import logging


def to_stderr() -> None:
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S", level=logging.WARNING)
    logging.getLogger("pocketleaf").setLevel(logging.INFO)
