"""Seeded work on all cores. The kernels release the GIL, so threads suffice."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np

Result = TypeVar("Result")
Job = Callable[[np.random.Generator], Result]

_MOST_THREADS = 8  # each holds a scan or a table of samples


def run_jobs(
    rng: np.random.Generator, jobs: Iterable[Job[Result]], threads: int | None = None
) -> list[Result]:
    """Each job gets a generator of its own, so results do not depend on the number of threads."""
    jobs = list(jobs)
    pool = ThreadPoolExecutor(threads or min(os.cpu_count() or 1, _MOST_THREADS))
    try:
        return list(pool.map(lambda job, own: job(own), jobs, rng.spawn(len(jobs))))
    finally:
        pool.shutdown(cancel_futures=True)
