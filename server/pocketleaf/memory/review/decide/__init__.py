"""Deciding is keeping, correcting or forgetting. Each decision is one transaction, which can be undone."""

# Every import here is an export.
# mypy: implicit-reexport
# ruff: noqa: F401

from pocketleaf.memory.review.decide.actions import (
    Target,
    correct,
    files_of,
    find_target,
    forget,
    forget_entry,
    keep,
    keep_all,
    reread_target,
    version_of,
    withdraw,
)
from pocketleaf.memory.review.decide.corrections import MAX_CORRECTION_LENGTH, Correction
from pocketleaf.memory.review.decide.index_lines import index_of
from pocketleaf.memory.review.decide.rewrites import why_file_stays
from pocketleaf.memory.review.decide.transaction import DecisionTransaction, open_transaction
from pocketleaf.memory.review.tables.decisions import Decision
from pocketleaf.memory.review.tracked import TrackedEntry
