"""The child's side of a job: one task in on standard input, [kind, value] messages out."""

import inspect
import os
import pkgutil
import sys
from collections.abc import Iterator
from typing import Any

from colonialwalk.errors import InputError, NoResultError
from ColonialWalkTAVILib.jobs.messages import read_message, write_message

REFUSALS: dict[str, type[Exception]] = {"bad input": InputError, "no result": NoResultError}


def main() -> None:
    # The pipe stays open until the process ends, so that a traceback is complete when the parent looks.
    with os.fdopen(os.dup(1), "wb", closefd=False) as replies:
        os.dup2(2, 1)  # whatever a library prints must stay out of the replies
        task_name, arguments = read_message(sys.stdin.buffer)
        for reply in _replies(task_name, arguments):
            write_message(replies, reply)


def _replies(task_name: str, arguments: list[Any]) -> Iterator[tuple[str, Any]]:
    try:
        result = pkgutil.resolve_name(task_name)(*arguments)
        if inspect.isgenerator(result):
            yield from (("progress", fraction) for fraction in result)
            result = None
        yield "result", result
    except tuple(REFUSALS.values()) as error:
        yield next(kind for kind, refusal in REFUSALS.items() if isinstance(error, refusal)), str(error)
