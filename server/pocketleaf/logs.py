"""This module logs one line for each event, to standard error."""

import logging


class OneLineFormatter(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:  # noqa: N802
        """Escape control characters, as a file's name may hold some and must not pass for an event."""
        line = super().formatMessage(record).rstrip()
        return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in line)


def to_stderr() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(OneLineFormatter("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    logging.basicConfig(handlers=[handler], level=logging.WARNING)
    logging.getLogger("pocketleaf").setLevel(logging.INFO)
