"""An agent edits, moves, rewords and renames, while a person decides, undoes and restarts the server."""

import random
import shutil
from contextlib import ExitStack

import pytest

from pocketleaf.errors import Conflict
from pocketleaf.memory.recall.passages import passages_of
from pocketleaf.memory.recall.weights import WeightLookup
from pocketleaf.memory.review import decide, queue
from pocketleaf.memory.review.undo import undo_decision
from tests.support.markdown_texts import MARKER, Author
from tests.support.reviewing import Project
from tests.support.servers.following import following

SEEDS = range(6)
STEPS = 14


def markers(text):
    return set(MARKER.findall(text))


def markers_in(statements):
    return markers(" ".join(each.text for each in statements if each and not each.level))


class Run:
    def __init__(self, server, source, seed):
        self.server, self.source, self.name = server, source, f"run-{seed}"
        self.chance = random.Random(seed)
        self.author = Author(self.chance)
        self.is_topic = self.chance.random() < 0.5
        self.path = "memories/notes.md" if self.is_topic else "CLAUDE.md"
        self.shown = set()
        # By decision, the words that it took out.
        self.decisions = {}
        self.project.start_with({self.path: self.author.text(header=self.is_topic)})

    @property
    def project(self):
        return Project(self.server.running, self.source, self.server.folder / self.source, self.name)

    @property
    def text(self):
        return self.project.read(self.path)

    @property
    def tracked(self):
        return queue.tracked_entry(self.project.access, self.project.id(self.path))

    def agent_edits(self):
        self.project.write({self.path: self.author.edit(self.text)})

    def agent_says_it_again(self):
        if again := [line for _, lines in self.decisions.values() for line in lines]:
            self.project.write({self.path: f"{self.text}\n{self.chance.choice(again)}.\n"})

    def agent_renames(self):
        old, text = self.path, self.text
        self.path = f"d{self.chance.randrange(999)}/{old}" if self.is_topic else old
        if self.path != old:
            self.project.write({old: None, self.path: text})

    def person_decides(self, actions=("keep", "forget", "forget", "correct")):
        access = self.project.access
        if not (file := queue.file_at(access, self.project.at(self.path))):
            return False
        targets = [*file.items, *queue.hunks_of_items(file.items), file]
        target = decide.find_target(access, self.chance.choice(targets).id)
        before, action = target.tracked, self.chance.choice(actions)
        self.shown |= markers_in(
            side for item in target.items for edit in item.change.edits for side in (edit.old, edit.new)
        )
        self.shown |= markers(before.current.text) if before.is_shown_in_full else set()
        if action == "correct":
            typed = self.author.sentence()
            typed = typed if target.part else f"{target.correction.text}\n\n{typed}"
            self.shown |= markers(typed)
            decision = decide.correct(access, target.id, decide.Correction(typed))
            assert typed in self.tracked.current.text
        else:
            decision = getattr(decide, action)(access, target.id)
        taken = markers_in(before.current.statements) - markers(self.tracked.current.text)
        heads = markers_in(each for each in before.current.statements if each.is_table_head)
        lines = [
            each.text for each in before.current.statements if each.ordinal and markers(each.text) & taken
        ]
        self.decisions[decision.id] = taken - heads, lines
        self._allow_accepted()
        return True

    def person_undoes(self):
        if self.decisions:
            number = self.chance.choice(sorted(self.decisions))
            try:
                undo_decision(self.project.access, number)
            except Conflict:
                return  # The agent has rewritten the same words since.
            del self.decisions[number]
            self._allow_accepted()

    def _allow_accepted(self):
        """What the person has kept or brought back after all is no longer rejected."""
        accepted = markers(self.tracked.accepted.text)
        self.decisions = {n: (words - accepted, lines) for n, (words, lines) in self.decisions.items()}

    def check(self):
        if not (entry := self.project.entry(self.path)):
            return
        rejected = set().union(*(words for words, _ in self.decisions.values()))
        assert not markers(entry.text) & rejected
        lookup = WeightLookup(self.project.access, [entry])
        for passage in passages_of(entry):
            if lookup.of(entry, [passage]).trust == "authoritative":
                assert (
                    markers(passage.text)
                    - markers(" ".join(line for line in passage.text.split("\n") if line.startswith("#")))
                    <= self.shown
                )


class Server:
    def __init__(self, folder):
        self.folder, self._stack = folder, ExitStack()
        for name in ("open", "locked"):
            (folder / name).mkdir()
            (folder / name / "README.txt").write_text("Keeps the folder from looking unmounted.")
        self.restart()

    def restart(self):
        self._stack.close()
        tables = {
            name: {"url": str(self.folder / name), "writable": name == "open"} for name in ("open", "locked")
        }
        self.running = self._stack.enter_context(following(self.folder / "data", **tables))
        self.running.settle()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    started = Server(tmp_path_factory.mktemp("any-order"))
    yield started
    started._stack.close()


@pytest.fixture(params=[(source, seed) for source in ("open", "locked") for seed in SEEDS], ids=str)
def run(server, request):
    started = Run(server, request.param[0], f"{request.node.originalname}-{request.param[1]}")
    yield started
    shutil.rmtree(started.project.folder)
    server.running.rescan()
    started.project.accept_all()


def test_rejected_words_stay_out_and_only_shown_words_are_authoritative(run):
    steps = [run.agent_edits] * 4 + [run.person_decides] * 5
    steps += [run.agent_says_it_again, run.agent_renames, run.person_undoes]
    for number in range(STEPS):
        run.chance.choice(steps)()
        if number == STEPS // 2 and run.chance.random() < 0.3:
            run.server.restart()
        run.check()


def test_rejecting_everything_gives_the_earlier_text_and_undoing_in_any_order_the_agents(run):
    earlier = run.text
    for _ in range(4):
        run.agent_edits()
        # A change of layout alone is accepted at once.
        earlier = earlier if run.project.items() else run.text
    agents, waiting = run.text, {item.id for item in run.project.items()}

    for actions in (["forget"], ["keep", "forget", "correct"]):
        while run.person_decides(actions):
            pass
        if actions == ["forget"] and waiting:
            assert run.project.entry(run.path).text == earlier
            assert run.text == (earlier if run.source == "open" else agents)
        numbers = sorted(run.decisions)
        run.chance.shuffle(numbers)
        for number in numbers:
            undo_decision(run.project.access, number)
        run.decisions.clear()

        assert (run.text, run.project.entry(run.path).text) == (agents, agents)
        assert {item.id for item in run.project.items()} == waiting
        assert run.tracked.review.rejected == ()
