"""These functions find the simple commands in a line for a shell, without running or expanding anything."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence

Command = tuple[str, ...]

MAX_LENGTH = 20_000
_MAX_DEPTH = 4
# In `$((1<<2))`, a shift is not one.
_HERE_DOCUMENT = re.compile(
    r"""(?<!<)<<-?[ \t]*\\?(['"]?)(?P<mark>\w[\w.-]*+)\1(?![ \t]*\)\))(?P<rest>[^\n]*)\n
    (?P<body>.*?)(?:^[ \t]*(?P=mark)\r?$|\Z)""",
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)
_SHELL_AT_END = re.compile(r"(?:^|[;&|(]|\bsudo)\s*(?:ba|z)?sh(?: +-\w+)* *\Z", re.MULTILINE)
_TOKEN = re.compile(
    r"""\#[^\n]* | (?P<redirect>\d?>[>|]?&?|&>>?|<+) | (?P<end>[;&|()\n`])
    | (?P<word>(?:\$'(?:[^'\\]|\\.)*+'?|[^\s;&|()<>`'"\\]|\\.|'[^']*'?|"(?:[^"\\]|\\.)*+"?)++)""",
    re.VERBOSE | re.DOTALL,
)
_QUOTING = re.compile(r"""\\(.)|'([^']*)'?|"((?:[^"\\]|\\.)*+)"?""", re.DOTALL)
_SUBSTITUTION = re.compile(r"\\.|\$\(([^()]*)|`([^`]*)`")
_ASSIGNMENT = re.compile(r"\w+=")
_KEYWORDS = frozenset({"if", "then", "elif", "else", "while", "until", "do", "!", "{"})
_SHELLS = frozenset({"sh", "bash", "zsh"})
# These run the command that their arguments name.
_WRAPPERS = _SHELLS | {
    *("sudo", "doas", "env", "command", "exec", "time", "timeout", "nice", "nohup", "stdbuf", "watch"),
    *("xargs", "npx", "bunx", "uvx"),
}
_RUNNERS = {
    *((program, "run") for program in ("uv", "poetry", "pipenv", "pipx", "pdm")),
    *((program, "exec") for program in ("bundle", "npm", "pnpm")),
    *(("pnpm", "dlx"), ("yarn", "dlx"), ("python", "-m")),
}
_IN_PLACE = re.compile(r"-[Enprsz0]*i|--in-place")
_WRITERS = frozenset({"tee", "touch", "rm", "mv"})


def commands_in(line: str, depth: int = 0) -> Iterator[Command]:
    """Yield each command as its words. A redirection into a file is the command `> FILE`."""
    text = _HERE_DOCUMENT.sub(_without_input, line[:MAX_LENGTH].replace("\\\n", " "))
    words: list[str] = []
    redirect = ""
    for token in _TOKEN.finditer(f"{text}\n"):
        if written := token["word"]:
            word = _QUOTING.sub(lambda quoted: quoted[1] or quoted[2] or quoted[3] or "", written)
            for quoted in _QUOTING.finditer(written) if depth < _MAX_DEPTH else ():
                for inner in _SUBSTITUTION.finditer(quoted[3] or ""):
                    yield from commands_in(inner[1] or inner[2] or "", depth + 1)
            if redirect.endswith((">", "|")):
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
    return command[0].rpartition("/")[2].removesuffix(".exe")


def first_operands(command: Sequence[str]) -> Iterator[int]:
    """Yield where the subcommand or first operand may stand. A word after an option may be its value."""
    for place in range(1, len(command)):
        before = command[place - 1]
        if not command[place].startswith("-"):
            yield place
            if not before.startswith("-") or "=" in before or before.startswith("--no-"):
                return


def files_changed_by(commands: Iterable[Command]) -> Iterator[str]:
    """Yield the paths that these commands write to, as seen from the folder in which the first one runs."""
    folder = ""
    for command in commands:
        if command[0] == "cd":
            folder = _below(folder, command[-1] if command[1:] else "~")
        yield from (_below(folder, path) for path in _written_by(command) if path)


def _below(folder: str, path: str) -> str:
    return path if path.startswith("~") else posixpath.join(folder, path)


def _written_by(command: Command) -> Sequence[str]:
    program, operands = program_of(command), [word for word in command[1:] if not word.startswith("-")]
    if program == "cp":
        return operands[-1:]
    if program in ("sed", "perl") and any(map(_IN_PLACE.match, command)):
        # The first is the script. On macOS an empty word stands before it.
        return list(filter(None, operands))[1:]
    if program == "git" and operands[:1] in (["rm"], ["mv"]):
        return operands[1:]
    return operands if program == ">" or program in _WRITERS else ()


def _without_input(document: re.Match[str]) -> str:
    """Drop a here-document's lines, unless a shell is to run them."""
    is_script = _SHELL_AT_END.search(document.string, max(document.start() - 40, 0), document.start())
    return f"{document['rest']}\n{document['body']}" if is_script else document["rest"]


def _with_wrapped(command: Command, depth: int) -> Iterator[Command]:
    yield command
    program = program_of(command)
    if program == "eval" and depth < _MAX_DEPTH:
        yield from commands_in(" ".join(command[1:]), depth + 1)
    if (program.rstrip("0123456789."), *command[1:2]) in _RUNNERS:
        command = command[1:]
    elif program == "find" and "-exec" in command:
        command = command[command.index("-exec") :]
    elif program not in _WRAPPERS or command[:2] == ("command", "-v"):
        return
    # The values of `env` and the seconds of `timeout` are no command.
    rest = (program, *(word for word in command[1:] if not re.match(r"\w+=|\d", word)))
    for place in first_operands(rest) if depth < _MAX_DEPTH else ():
        if program in _SHELLS and re.fullmatch(r"-\w*c", rest[place - 1]):
            yield from commands_in(rest[place], depth + 1)
        else:
            yield from _with_wrapped(rest[place:], depth + 1)
