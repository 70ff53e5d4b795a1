"""A task is one call of the model in the background, with what is then done about its reply."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic

from pocketleaf.library.access import Access
from pocketleaf.memory.learning.model.calls import Prompt, R
from pocketleaf.memory.learning.model.tables import Tasks


@dataclass(frozen=True)
class Done:
    outcome: str
    # The id of the entry that was written, if one was.
    entry: str = ""


@dataclass(frozen=True)
class Task(Generic[R]):
    # It is the same for the same work, also after a restart.
    key: str
    prompt: Prompt
    shape: type[R]
    # After a crash it is called again with the same reply, which must do no harm.
    apply: Callable[[R], Done]


@dataclass(frozen=True)
class Scope:
    """A Scope is what a job needs to find its next task."""

    # The owner's, for writing, and the same narrowed to what may be sent to the model.
    access: Access
    sendable: Access
    # How long a conversation must have been silent.
    quiet_seconds: float
    # The keys of the tasks that have failed in this run.
    failed: set[str]

    @property
    def model(self) -> str:
        return self.access.require_language_model().name

    def passed_over(self, prefix: str) -> list[str]:
        """Return the rest of each key that starts with `prefix/`, of the tasks that are not to be tried."""
        keys = [*self.failed, *Tasks(self.access.grant).set_aside()]
        return [key.removeprefix(f"{prefix}/") for key in keys if key.startswith(f"{prefix}/")]

    def is_open(self, key: str) -> bool:
        return key not in self.failed and Tasks(self.access.grant).is_open(key)
