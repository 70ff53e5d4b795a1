"""These functions find the simple commands in a line for a shell, without running or expanding anything."""

import re
from collections.abc import Iterator, Sequence

Command = tuple[str, ...]

MAX_LENGTH = 20_000
_MAX_DEPTH = 4
_HERE_DOCUMENT = re.compile(r"""(?<!<)<<-?[ \t]*(['"]?)(\w+)\1([^\n]*)\n.*?(?:^[ \t]*\2$|\Z)""", re.S | re.M)
_TOKEN = re.compile(
    r"""\#[^\n]* | (?P<redirect>\d?>>?&?|&>>?|<+) | (?P<end>[;&|()\n`])
    | (?P<word>(?:[^\s;&|()<>`'"\\]|\\.|'[^']*'?|"(?:[^"\\]|\\.)*+"?)++)""",
    re.VERBOSE | re.DOTALL,
)
_QUOTING = re.compile(r"""\\(.)|'([^']*)'?|"((?:[^"\\]|\\.)*+)"?""", re.DOTALL)
_SUBSTITUTION = re.compile(r"\$\(([^()]*)")
_ASSIGNMENT = re.compile(r"\w+=")
_KEYWORDS = frozenset({"if", "then", "elif", "else", "while", "until", "do", "!", "{"})
_SHELLS = frozenset({"sh", "bash", "zsh"})
# These run the command that their arguments name.
_WRAPPERS = _SHELLS | {"sudo", "env", "time", "timeout", "nice", "nohup", "exec", "xargs", "npx", "uvx"}
_RUNNERS = (("uv", "run"), ("poetry", "run"), ("bundle", "exec"), ("pnpm", "exec"), ("python", "-m"))
_WRITERS = frozenset({"tee", "touch", "rm", "mv"})


def commands_in(line: str, depth: int = 0) -> Iterator[Command]:
    """Yield each command as its words. A redirection into a file is the command `> FILE`."""
    text = _HERE_DOCUMENT.sub(r"\3", line[:MAX_LENGTH].replace("\\\n", " "))
    words: list[str] = []
    redirect = ""
    for token in _TOKEN.finditer(f"{text}\n"):
        if written := token["word"]:
            word = _QUOTING.sub(lambda quoted: quoted[1] or quoted[2] or quoted[3] or "", written)
            if written[0] == '"' and depth < _MAX_DEPTH:
                for inner in _SUBSTITUTION.findall(word):
                    yield from commands_in(inner, depth + 1)
            if redirect.endswith(">"):
                yield ">", word
            elif not redirect and (words or not (word in _KEYWORDS or _ASSIGNMENT.match(word))):
                words.append(word)
        elif token["end"] and words:
            yield from _with_wrapped(tuple(words), depth)
            words = []
        redirect = token["redirect"] or ""
    # A quote that is never closed takes the last line break with it.
    if words:
        yield tuple(words)


def program_of(command: Sequence[str]) -> str:
    return command[0].rpartition("/")[2]


def first_operands(command: Sequence[str]) -> Iterator[int]:
    """Yield where the subcommand or first operand may stand. A word after an option may be its value."""
    for place in range(1, len(command)):
        before = command[place - 1]
        if not command[place].startswith("-"):
            yield place
            if not before.startswith("-") or "=" in before:
                return


def files_changed_by(command: Command) -> Sequence[str]:
    program, operands = program_of(command), [word for word in command[1:] if not word.startswith("-")]
    in_place = program == "sed" and any(word.startswith(("-i", "--in-place")) for word in command)
    if program == "cp" or in_place:
        return operands[-1:]
    return operands if program == ">" or program in _WRITERS else ()


def _with_wrapped(command: Command, depth: int) -> Iterator[Command]:
    yield command
    program = program_of(command)
    if (program.removesuffix("3"), *command[1:2]) in _RUNNERS:
        command = command[1:]
    elif program not in _WRAPPERS:
        return
    # The values of `env` and the seconds of `timeout` are no command.
    rest = (program, *(word for word in command[1:] if not re.match(r"\w+=|\d", word)))
    for place in first_operands(rest) if depth < _MAX_DEPTH else ():
        if program in _SHELLS and re.fullmatch(r"-\w*c", rest[place - 1]):
            yield from commands_in(rest[place], depth + 1)
        else:
            yield from _with_wrapped(rest[place:], depth + 1)
