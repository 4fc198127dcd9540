"""Work in steps, as a task that reports its progress."""

from collections.abc import Callable, Iterator, Sequence


def run_steps(steps: Sequence[Callable[[], object]]) -> Iterator[float]:
    for done, step in enumerate(steps, start=1):
        step()
        yield done / len(steps)
