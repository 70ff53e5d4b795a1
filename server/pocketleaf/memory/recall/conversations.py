"""The hook keeps in memory what each conversation has been given, as no event may wait for a disk write."""

import logging
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor

from pocketleaf.memory.recall.log import Occasion, RecallLog, RecallRecord

log = logging.getLogger(__name__)

MAX_CONVERSATIONS = 200


class Given:
    """This is what one conversation has in its context. Hold `lock` from choosing until `add`."""

    def __init__(self, records: Sequence[RecallRecord] = ()) -> None:
        self.lock = threading.Lock()
        self.digests: set[str] = set()
        # The ids of the rules that have stopped a call.
        self.stopped: set[str] = set()
        # The cues that were judged already, so that a repeated call costs next to nothing.
        self.judged: set[Hashable] = set()
        # Set after a compaction whose own event can add no context.
        self.awaits_briefing = False
        self.add(records)

    def add(self, records: Sequence[RecallRecord]) -> None:
        self.digests.update(digest for record in records for digest in record.digests)
        self.stopped.update(record.entry for record in records if record.occasion is Occasion.STOP)


class Conversations:
    def __init__(self) -> None:
        self._given: OrderedDict[str, Given] = OrderedDict()
        self._lock = threading.Lock()
        self._writer = ThreadPoolExecutor(1)

    def get(self, recalls: RecallLog, conversation: str) -> Given:
        """Return what a conversation was given. One without a name is new each time."""
        if not conversation:
            return Given()
        with self._lock:
            known = self._given.get(conversation)
            return self._keep(conversation, known or Given(recalls.in_conversation(conversation)))

    def start_afresh(self, recalls: RecallLog, conversation: str) -> Given:
        if not conversation:
            return Given()
        self.write(lambda: recalls.reset_conversation(conversation))
        with self._lock:
            return self._keep(conversation, Given())

    def write(self, change: Callable[[], None]) -> None:
        """Change the log in the background, in order. The worker may hold `state.db` for seconds."""

        def logged() -> None:
            try:
                change()
            except Exception:
                log.exception("A recall could not be recorded")

        self._writer.submit(logged)

    def _keep(self, conversation: str, given: Given) -> Given:
        self._given[conversation] = given
        self._given.move_to_end(conversation)
        if len(self._given) > MAX_CONVERSATIONS:
            self._given.popitem(last=False)
        return given
