"""A `before` cue is a command or a file glob. It brings a memory when a tool call runs or changes that."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from fnmatch import fnmatchcase
from itertools import islice, takewhile

from pocketleaf.content.front_matter import header_length
from pocketleaf.content.shell import Command, commands_in, first_operands, program_of

MAX_CUES = 30
MAX_CUE_LENGTH = 200

_MAX_QUOTES = 60
_MAX_SEARCHED = 50_000
_QUOTED_WORDS = 3
_WILDCARD = re.compile(r"[*?[{]")
_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")
_MAX_ALTERNATIVES = 32
# An argument may go on after one of these, as in `--force=true`, `apps/web` and `test:unit`.
_ARGUMENT_END = re.compile(r"(?<=.)[/=:]")
_SHORT_OPTIONS = re.compile(r"-[A-Za-z]{1,4}")
_HOME = re.compile(r"^(?:[A-Za-z]:)?/(?:(?:home|Users)/[^/]+|root)(?=/)")
_CODE = re.compile(r"^[ \t]*```(\w*)[^\n]*\n(.*?)(?:```|\Z)|`([^`\n]+)`", re.DOTALL | re.MULTILINE)
_SHELL_LANGUAGES = ("sh", "bash", "zsh", "shell", "console")
_PLACEHOLDER = re.compile(r"<[\w .-]+>|\{[\w-]+\}|YYYY-MM-DD")
_PLAIN_WORD = re.compile(r"[\w.:/@-]+", re.ASCII)
_FILE_NAME = re.compile(r"(?:[^\s:(]*/)?[\w.*-]*[\w*]\.[a-z][a-z0-9]{0,9}|(?:\S*/)?[A-Z][a-z]+file")
# Any headings, and the paragraph after them.
_OPENING = re.compile(r"(?:\s*#+ [^\n]*)*\s*.*?(?:\n\s*\n|\Z)", re.DOTALL)


class Strength(IntEnum):
    """This says how sure it is that a memory is about a command or a file."""

    QUOTED = 0
    # In its description or first paragraph.
    QUOTED_FIRST = 1
    STATED = 2


@dataclass(frozen=True)
class ToolCall:
    """A ToolCall is what an agent is about to run and change. Paths are absolute where that is known."""

    commands: Sequence[Command] = ()
    paths: Sequence[str] = ()

    @property
    def keys(self) -> set[str]:
        """Return a set that holds one of the `lookup_keys` of every cue that matches."""
        keys = set()
        for command in self.commands:
            keys.add(program_of(command))
            keys.update(_command_key(command, place) for place in first_operands(command))
        for path in self.paths:
            keys.update(("*", _ending_key(path), *path.split("/")))
        return keys

    def matches(self, cue: str, project_folder: str = "") -> bool:
        """Tell whether a cue names this call. A relative glob does not look above the project's folder."""
        words = cue.split()
        return any(_starts(words, command) for command in self.commands) or any(
            _covers(glob, path, project_folder) for path in self.paths for glob in _globs(cue)
        )


def lookup_keys(cue: str) -> set[str]:
    """Return the keys under which a cue is stored, so that a tool call finds it without trying all."""
    words = cue.split()
    first = _first_operand(words)
    is_plain = first and not _WILDCARD.search(words[first])
    keys = {_command_key(words, first) if is_plain else program_of(words)}
    for glob in _globs(cue):
        *folders, name = glob.rstrip("/").split("/")
        plain = [each for each in (*folders, name) if each not in ("", "~") and not _WILDCARD.search(each)]
        by_ending = "." in name and not glob.endswith("/") and not _WILDCARD.search(name.rpartition(".")[2])
        keys.add(plain[-1] if plain else _ending_key(name) if by_ending else "*")
    return keys - {""}


def quoted_cues(text: str) -> dict[str, Strength]:
    """Return the commands and the files that a text quotes as code."""
    opening = found.end() if (found := _OPENING.match(text, header_length(text), _MAX_SEARCHED)) else 0
    cues: dict[str, Strength] = {}
    for code in _CODE.finditer(text, 0, _MAX_SEARCHED):
        quoted = code[3] or (code[2] if code[1] in _SHELL_LANGUAGES else "")
        for cue in _cues_in(_PLACEHOLDER.sub("*", quoted).strip()):
            cues.setdefault(cue, Strength.QUOTED_FIRST if code.start() < opening else Strength.QUOTED)
    return dict(islice(cues.items(), _MAX_QUOTES))


def _cues_in(code: str) -> Iterator[str]:
    if len(code) <= MAX_CUE_LENGTH and _FILE_NAME.fullmatch(code):
        # `*.md` says nothing about one file.
        if re.search(r"\w", code.rpartition(".")[0] or code):
            yield code
        return
    for command in commands_in(re.sub(r"^\$ ", "", code, flags=re.MULTILINE)):
        words = list(takewhile(_PLAIN_WORD.fullmatch, command[:_QUOTED_WORDS]))
        cue = " ".join(words)
        # One word may be any name, unless it is a script's path.
        if (len(words) > 1 or cue.startswith("./")) and len(cue) <= MAX_CUE_LENGTH:
            yield cue


def _first_operand(words: Sequence[str]) -> int:
    """Return the place of a cue's subcommand, or 0 if an option comes first or nothing follows."""
    return 1 if len(words) > 1 and not words[1].startswith("-") else 0


def _command_key(command: Sequence[str], place: int) -> str:
    return f"{program_of(command)} {_ARGUMENT_END.split(command[place], maxsplit=1)[0]}"


def _ending_key(path: str) -> str:
    return f"*.{path.rpartition('.')[2]}"


def _starts(cue: Sequence[str], command: Command) -> bool:
    """Tell whether a command has a cue's program, its operands in order, and its options anywhere."""
    if not cue or not program_of(cue) or program_of(cue) != program_of(command):
        return False
    operands = [word for word in cue[1:] if not word.startswith("-")]
    if not all(_has_option(command, word) for word in cue[1:] if word.startswith("-")):
        return False
    if not _first_operand(cue):
        return _in_order(operands, command[1:])
    # `git push` is not `git stash push`.
    return any(
        _same(operands[0], command[place]) and _in_order(operands[1:], command[place + 1 :])
        for place in first_operands(command)
    )


def _has_option(command: Command, option: str) -> bool:
    letters = "".join(filter(_SHORT_OPTIONS.fullmatch, command))
    short = "-f" if option == "--force" else option
    is_short = _SHORT_OPTIONS.fullmatch(short) and set(short) <= set(letters)
    return bool(is_short) or any(_same(option, word) for word in command)


def _in_order(wanted: Sequence[str], words: Sequence[str]) -> bool:
    rest = iter(words)
    return all(any(_same(each, word) for word in rest) for each in wanted)


def _same(wanted: str, word: str) -> bool:
    goes_on = word.startswith(wanted) and (wanted[-1] == "/" or _ARGUMENT_END.match(word, len(wanted)))
    return bool(goes_on) or _fits(wanted, word)


def _fits(pattern: str, name: str) -> bool:
    return pattern == name or (_WILDCARD.search(pattern) is not None and fnmatchcase(name, pattern))


def _globs(cue: str) -> list[str]:
    """Expand the braces in `*.{ts,tsx}`."""
    globs, done = [cue.removeprefix("./")], list[str]()
    while globs and len(globs) + len(done) <= _MAX_ALTERNATIVES:
        glob = globs.pop()
        if found := _BRACES.search(glob):
            globs += (glob[: found.start()] + each + glob[found.end() :] for each in found[1].split(","))
        else:
            done.append(glob)
    return done


def _covers(glob: str, path: str, project_folder: str) -> bool:
    """Match a name against the file's, and a path against any stretch of the file's path."""
    if "/" not in glob:
        return _fits(glob, path.rpartition("/")[2])
    inside = path.removeprefix(f"{project_folder}/").split("/")
    if glob.startswith("~"):
        return _leads(glob, _HOME.sub("~", path).split("/"), {0})
    if glob.startswith("/"):
        return _leads(glob, path.split("/"), {0}) or _leads(glob[1:], inside, {0})
    return _leads(glob, inside, set(range(len(inside))))


def _leads(glob: str, names: Sequence[str], places: set[int]) -> bool:
    """Tell whether a glob, from one of these places in a path, names the file or a folder above it."""
    for pattern in glob.rstrip("/").split("/"):
        if pattern == "**":
            places = set(range(min(places, default=len(names)), len(names)))
        else:
            places = {at + 1 for at in places if at < len(names) and _fits(pattern, names[at])}
    return bool(places)
