"""Keys and passwords that an agent has written down. Reading the file found and masked them."""

from collections.abc import Iterator

from pocketleaf.catalog.knowledge import Among
from pocketleaf.library.access import Access
from pocketleaf.memory.health.finding import MAX_CHECKED, Finding, Problem


def check(access: Access, among: Among) -> Iterator[Finding]:
    for entry in access.catalog.knowledge.with_fact(among, "secrets", MAX_CHECKED):
        for secret in dict.fromkeys(entry.facts.secrets):
            reason = f"It holds what looks like {secret.what}, which goes to the model whenever this is read."
            yield Finding(Problem.SECRET, entry, reason, None if entry.key else secret.line)
