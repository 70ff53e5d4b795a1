"""A conversation that was stored as one text: "Human: … Assistant: …"."""

import re
from dataclasses import dataclass

PERSON_ROLES = ("human", "user")
AGENT_ROLES = ("assistant", "ai", "agent", "model", "bot")

_SPEAKER = re.compile(
    rf"^[ \t]*({'|'.join(PERSON_ROLES + AGENT_ROLES)}):|(?<= )((?-i:Human|User|Assistant|AI)):",
    re.IGNORECASE | re.MULTILINE,
)


@dataclass(frozen=True)
class Turn:
    by_person: bool
    text: str


def turns_in(text: str) -> list[Turn]:
    """Nothing unless the text starts with a speaker and both sides speak."""
    if not _SPEAKER.match(text):
        return []
    _, *pieces = _SPEAKER.split(text)
    turns = [
        Turn((leading or inline).lower() in PERSON_ROLES, said.strip())
        for leading, inline, said in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True)
    ]
    return turns if len({turn.by_person for turn in turns}) == 2 else []
