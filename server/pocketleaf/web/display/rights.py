"""A token's limits, in words."""

from pocketleaf.state.grant import Limits


def rights(limits: Limits) -> str:
    verbs = "Reads, writes and reviews" if limits.review else "Reads and writes" if limits.write else "Reads"
    return f"{verbs} {', '.join(limits.sources or ['all sources'])}"
