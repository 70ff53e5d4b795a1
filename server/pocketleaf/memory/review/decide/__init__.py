"""Deciding is keeping, correcting or forgetting. Each decision is one transaction, which can be undone."""

# Every import here is an export.
# mypy: implicit-reexport
# ruff: noqa: F401

from pocketleaf.memory.review.decide.actions import (
    correct,
    files_of,
    forget,
    forget_entry,
    keep,
    keep_all,
    let_pass,
    patch_file,
    review_again,
    rewrite_entry,
    withdraw,
    write_out,
)
from pocketleaf.memory.review.decide.corrections import MAX_CORRECTION_LENGTH, Correction
from pocketleaf.memory.review.decide.index_lines import index_of
from pocketleaf.memory.review.decide.rewrites import why_file_stays
from pocketleaf.memory.review.decide.targets import Target, find_target, read_again, reread_target, version_of
from pocketleaf.memory.review.decide.transaction import DecisionTransaction, open_transaction
from pocketleaf.memory.review.decide.write_back import carry_out
from pocketleaf.memory.review.tables.decisions import Decision
from pocketleaf.memory.review.tracked import TrackedEntry
