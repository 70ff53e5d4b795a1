"""Markdown as agents write it, and the edits that they make to it. Every statement has a word of its own."""

import itertools
import re

_WORDS = ["tabs", "tests", "deploys", "branch", "cache", "logs", "tokens", "review", "builds", "docs"]
MARKER = re.compile(r"\bw\d+x\b")


class Author:
    def __init__(self, chance):
        self.chance = chance
        self._numbers = itertools.count()

    def sentence(self):
        return f"Mind w{next(self._numbers)}x {' '.join(self.chance.sample(_WORDS, 4))}"

    def block(self):
        said = self.sentence
        return self.chance.choice(
            [
                lambda: [f"## About w{next(self._numbers)}x"],
                lambda: [f"- {said()}" for _ in range(self.chance.randint(1, 3))],
                lambda: [f"- {said()}", f"  - {said()}", f"  - {said()}"],
                lambda: [f"{number}. {said()}" for number in (1, 2, 3)],
                lambda: [f"**Why:** {said()}."],
                lambda: [f"| {said()} | Who |", "| --- | :-: |", f"| {said()} | me |", f"| {said()} | CI |"],
                lambda: ["```python", f"if ready:  # {said()}", "    run()", "", "    stop()", "```"],
                lambda: [f"{said()}, which goes on for long enough to be", "wrapped over two lines."],
            ]
        )()

    def text(self, header=False):
        top = f"---\nname: Notes\ndescription: {self.sentence()}\ntype: feedback\n---\n\n" if header else ""
        blocks = [[f"{self.sentence()}."], *(self.block() for _ in range(self.chance.randint(2, 5)))]
        return top + "\n\n".join(map("\n".join, blocks)) + "\n"

    def edit(self, text):
        top, _, body = text.rpartition("---\n\n") if text.startswith("---") else ("", "", text)
        top += "---\n\n" if top else ""
        blocks = [block.split("\n") for block in re.split(r"\n\n+(?!    )", body.strip("\n")) if block]
        edits = [
            self._add,
            self._add,
            self._remove,
            self._move,
            self._reword,
            self._reword,
            self._change_line,
        ]
        (self.chance.choice(edits) if blocks else self._add)(blocks)
        return top + "\n\n".join("\n".join(block) for block in blocks if block) + "\n"

    def _add(self, blocks):
        blocks.insert(self.chance.randint(0, len(blocks)), self.block())

    def _remove(self, blocks):
        start = self.chance.randrange(len(blocks))
        del blocks[start : start + self.chance.randint(1, min(2, max(len(blocks) - 1, 1)))]
        if not blocks:
            self._add(blocks)

    def _move(self, blocks):
        moved = blocks.pop(self.chance.randrange(len(blocks)))
        blocks.insert(self.chance.randint(0, len(blocks)), moved)

    def _reword(self, blocks):
        block = self.chance.choice(blocks)
        at = self.chance.randrange(len(block))
        if "Mind" in block[at] and not block[at].endswith("|"):
            block[at] = self.chance.choice(
                [
                    block[at] + ".",
                    block[at].replace("Mind", "mind"),
                    MARKER.sub(self.sentence()[5:], block[at]),
                ]
            )

    def _change_line(self, blocks):
        lists = [block for block in blocks if re.match(r"- |\d\. ", block[0])]
        if not lists:
            return self._add(blocks)
        block = self.chance.choice(lists)
        action, at = self.chance.randrange(3), self.chance.randrange(len(block))
        if action == 0:
            block.insert(at + 1, re.match(r" *(?:- |\d\. )?", block[at])[0] + self.sentence())
        elif action == 1:
            del block[at]
        else:
            self.chance.choice(lists).append(block.pop(at))
        for number, line in enumerate(block if block and block[0][0].isdigit() else (), 1):
            block[number - 1] = re.sub(r"^\d", str(number), line)
        return None
