"""The parent's side of a job: start a child, hand it a task, and wait without freezing."""

import os
import queue
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, cast

from ColonialWalkTAVILib.errors import JobError
from ColonialWalkTAVILib.jobs.child import REFUSALS
from ColonialWalkTAVILib.jobs.messages import importable_name, read_message, write_message

# Takes the fraction done, or None while that is not known. Raising in it ends the job.
WhileWaiting = Callable[[float | None], None]

_POLL_S = 0.02
# The path is set here and not by PYTHONPATH, because Slicer's launcher puts its own packages on that.
_BOOTSTRAP = (
    "import os, sys; print(os.getpid(), flush=True); sys.path[:0] = sys.argv[1:]; "
    "from ColonialWalkTAVILib.jobs.child import main; main()"
)


def run_job(
    task: Callable[..., Any],
    arguments: Sequence[Any],
    while_waiting: WhileWaiting,
    package_folders: Sequence[Path] = (),
) -> Any:
    """Return `task(*arguments)`, computed in a child that prefers the packages in `package_folders`.

    The task's module must import without slicer. A generator task yields the fraction done, and has no
    result. The engine's refusals are raised here as they were there.
    """
    folders = [*package_folders, _import_root(__name__), _import_root(task.__module__)]
    with tempfile.TemporaryFile() as printed:
        child = _Child(folders, printed)
        try:
            child.send([importable_name(task), arguments])
            kind, value = child.last_reply(while_waiting)
        except BaseException:
            child.kill()
            raise
        finally:
            child.wait()
        if kind == "died":
            raise JobError(f"The helper process stopped unexpectedly. {_last_line(printed)}".strip())
    if kind in REFUSALS:
        raise REFUSALS[kind](value)
    return value


class _Child:
    def __init__(self, folders: Sequence[Path], stderr: IO[bytes]) -> None:
        self._process = subprocess.Popen(
            # Slicer sets sys.executable to PythonSlicer. -P keeps the working folder off the path.
            [sys.executable, "-P", "-c", _BOOTSTRAP, *map(str, folders)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        self._stdin = cast(IO[bytes], self._process.stdin)
        self._stdout = cast(IO[bytes], self._process.stdout)
        # PythonSlicer is only a launcher: killing it would leave the interpreter behind it running.
        self._interpreter_pid = int(self._stdout.readline() or self._process.pid)
        self._replies: queue.SimpleQueue[tuple[str, Any]] = queue.SimpleQueue()
        threading.Thread(target=self._collect_replies, daemon=True).start()

    def send(self, request: Any) -> None:
        """Returns once the request is in the pipe, so its arrays may change afterwards."""
        with suppress(OSError), self._stdin:  # a dead child shows in the replies
            write_message(self._stdin, request)

    def last_reply(self, while_waiting: WhileWaiting) -> tuple[str, Any]:
        fraction = None
        while True:
            # Waiting here also hands the GIL to the collecting thread, which Slicer's idle loop never does.
            with suppress(queue.Empty):
                kind, value = self._replies.get(timeout=_POLL_S)
                if kind != "progress":
                    return kind, value
                fraction = value
            while_waiting(fraction)

    def kill(self) -> None:
        if self._process.poll() is None:
            with suppress(OSError):
                os.kill(self._interpreter_pid, signal.SIGTERM)

    def wait(self) -> None:
        self._process.wait()

    def _collect_replies(self) -> None:
        try:
            with suppress(EOFError), self._stdout:
                while True:
                    self._replies.put(read_message(self._stdout))
        finally:
            self._replies.put(("died", None))


def _import_root(module_name: str) -> Path:
    """The folder that has to be on the path for this module's package to be found."""
    return Path(sys.modules[module_name.partition(".")[0]].__path__[0]).parent


def _last_line(printed: IO[bytes]) -> str:
    """Of a traceback, that is the exception."""
    printed.seek(0)
    return printed.read().decode(errors="replace").strip().rpartition("\n")[2]
