"""One line per event, on standard error."""

import logging


class OneLine(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:  # noqa: N802
        """A file's name may hold a line break or a terminal's commands, and must not pass for an event."""
        line = super().formatMessage(record).rstrip()
        return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in line)


def to_stderr() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(OneLine("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    logging.basicConfig(handlers=[handler], level=logging.WARNING)
    logging.getLogger("pocketleaf").setLevel(logging.INFO)
