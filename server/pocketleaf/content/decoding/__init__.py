"""Runs the functions that parse complex files in child processes, with limits on time and memory.

A child has no access to the sources. It asks for the ranges that it needs, so a file on a remote
source is never copied whole, and a decoder that crashes or explodes takes only its process with it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

from pocketleaf.content.decoding import child
from pocketleaf.content.decoding.pool import DecoderPool
from pocketleaf.content.file import File

P = ParamSpec("P")
T = TypeVar("T")

ENCRYPTED = "It is protected by a password."

_pool = DecoderPool()


@dataclass(frozen=True)
class Decoder:
    """A Decoder decorates a function of a file, so that every call of it runs in a child process.

    The function returns built-in values only, such as a `TypedDict`. Whatever goes wrong in it reaches the
    caller as `Unreadable`, with the cause. `expected` completes "It is damaged, or it is not …".
    """

    expected: str

    def __call__(self, function: Callable[Concatenate[File, P], T]) -> Callable[Concatenate[File, P], T]:
        @wraps(function)
        def decode(file: File, /, *args: P.args, **kwargs: P.kwargs) -> T:
            if child.is_current_process():
                return function(file, *args, **kwargs)
            result: T = _pool.run(child.Job(decode, args, kwargs, self.expected), file)
            return result

        return decode
