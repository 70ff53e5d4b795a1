"""Observing keeps versions and the queue in step with the files: at each reading and each write."""

# Every import here is an export.
# mypy: implicit-reexport
# ruff: noqa: F401

from pocketleaf.memory.review.observe.arrivals import withhold
from pocketleaf.memory.review.observe.file import FileObservation
from pocketleaf.memory.review.observe.source import SourceObserver, finish_migration
from pocketleaf.memory.review.observe.writes import accept_as_placed, deleting, observe_past, observe_write
