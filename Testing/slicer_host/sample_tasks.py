"""Work for a child process, for the tests of the job runner."""

import importlib
import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from colonialwalk import errors
from colonialwalk.ct.phases import Phase
from colonialwalk.ct.volume import CT
from colonialwalk.valve.plan import plan_valve
from colonialwalk.ventricle.segmentation import segment_beat


def echo(value: Any) -> Any:
    print("chatter, which is no reply", flush=True)
    return value


def fail(error_name: str) -> None:
    raise getattr(errors, error_name, KeyError)("for this reason")


def crash(*_arguments: Any) -> None:
    os._exit(1)


def origin(module_name: str) -> str | None:
    return importlib.import_module(module_name).__file__


def kernels_compiled_by_a_search(ct: CT) -> list[str]:
    return _with_compilations(lambda: plan_valve(ct))[1]


def beat_and_its_compilations(phases: list[Phase]) -> tuple[Any, list[str]]:
    return _with_compilations(lambda: segment_beat(phases))


def _with_compilations(search: Callable[[], Any]) -> tuple[Any, list[str]]:
    from numba.core import event

    with event.install_recorder("numba:compile") as recorder:
        found = search()
    return found, sorted({compilation.data["dispatcher"].__name__ for _time, compilation in recorder.buffer})


def count_to(steps: int) -> Iterator[float]:
    yield from (done / steps for done in range(1, steps + 1))


def work_for_ever(pid_file: str) -> Iterator[float]:
    Path(pid_file).write_text(str(os.getpid()))
    yield 0.5
    time.sleep(3600)
