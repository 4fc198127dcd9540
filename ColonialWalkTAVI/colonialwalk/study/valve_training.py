"""The recipe for a valve model."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from colonialwalk.arrays import Points
from colonialwalk.learning.cascade import frames_of
from colonialwalk.learning.cascade_training import Lesson, in_frames, mean_shape_mm, train_cascade
from colonialwalk.learning.chance import random_frames
from colonialwalk.learning.model_file import ModelCard
from colonialwalk.learning.models import Cascade
from colonialwalk.learning.settings import CascadeTraining, DirectionTraining
from colonialwalk.learning.walk_training import joined, train_direction_tree
from colonialwalk.study.dataset import Case
from colonialwalk.study.valve_examples import (
    Example,
    Examples,
    labelled_examples,
    simulated_examples,
    valve_centre_lps_mm,
)
from colonialwalk.study.workers import Job, run_jobs
from colonialwalk.valve.landmarks import NAMES
from colonialwalk.valve.model import ValveModel, ValveSettings


@dataclass(frozen=True)
class ValveRecipe:
    simulated: int = 1200
    variants: int = 48  # of each labelled scan
    global_trees: int = 3
    global_training: DirectionTraining = DirectionTraining(
        reach_mm=80, spread_mm=60, samples=600_000, depth=15
    )
    local_training: DirectionTraining = DirectionTraining(
        reach_mm=26, spread_mm=30, samples=300_000, depth=13, crowding=0.95
    )
    cascade: CascadeTraining = CascadeTraining(
        stages=12, trees=120, depth=5, reach_mm=(18, 6), shrinkage=0.1, probes=512
    )
    cascade_samples: int = 120_000
    search: ValveSettings = field(default_factory=ValveSettings)


def simulate_examples(rng: np.random.Generator, count: int) -> Examples:
    return sum(
        run_jobs(rng, (partial(simulated_examples, with_whole=n % 3 == 0) for n in range(count))), Examples()
    )


def augment_cases(rng: np.random.Generator, cases: Sequence[Case], variants: int) -> list[Examples]:
    def job(case: Case, own: np.random.Generator) -> Examples:
        return labelled_examples(own, case.read(), case.landmarks_lps_mm, variants)

    return run_jobs(rng, (partial(job, case) for case in cases))


def fit_valve_model(
    rng: np.random.Generator, examples: Examples, recipe: ValveRecipe, card: ModelCard
) -> ValveModel:
    whole, whole_landmarks = _unzipped(examples.whole)
    heart, heart_landmarks = _unzipped(examples.heart)
    to_centre = partial(
        train_direction_tree,
        fields=whole,
        targets_lps_mm=valve_centre_lps_mm(whole_landmarks),
        settings=recipe.global_training,
    )
    to_landmarks = [
        partial(
            train_direction_tree,
            fields=heart,
            targets_lps_mm=heart_landmarks[:, n],
            settings=recipe.local_training,
        )
        for n in range(len(NAMES))
    ]
    jobs: list[Job[Any]] = [
        partial(fit_cascade, examples=examples.root, recipe=recipe),
        *[to_centre] * recipe.global_trees,
        *to_landmarks,
    ]
    cascade, *trees = run_jobs(rng, jobs)
    return ValveModel(
        joined(trees[: recipe.global_trees]),
        joined(trees[recipe.global_trees :]),
        cascade,
        recipe.search,
        card,
    )


def fit_cascade(rng: np.random.Generator, examples: Sequence[Example], recipe: ValveRecipe) -> Cascade:
    fields, truths = _unzipped(examples)
    complete = truths[~np.isnan(truths).any(axis=(1, 2))]
    mean_mm = mean_shape_mm(complete)
    others_mm = in_frames(complete - complete.mean(axis=1, keepdims=True), frames_of(complete, mean_mm))
    count = -(-recipe.cascade_samples // len(fields))
    lessons = [Lesson(f, _starts(rng, truth, mean_mm, others_mm, count), truth) for f, truth in examples]
    return train_cascade(rng, lessons, mean_mm, recipe.cascade)


def _starts(
    rng: np.random.Generator, truth_lps_mm: Points, mean_mm: Points, others_mm: Points, count: int
) -> Points:
    """Blends of the mean and other cases' shapes, put near the truth as roughly as the local walks do."""
    ring_mm = mean_mm[:6] - mean_mm[:6].mean(axis=0)
    shapes_mm = (
        mean_mm
        + rng.random((count, 1, 1)) * (rng.choice(others_mm, count) - mean_mm)
        - mean_mm[:6].mean(axis=0)
    )
    frames = random_frames(rng, count, 10.0, 0.08) @ frames_of(truth_lps_mm[None, :6], ring_mm)
    shifts_mm = rng.normal(0, rng.uniform(1.0, 5.0, (count, 1, 1)), (count, 1, 3))
    return shapes_mm @ frames.transpose(0, 2, 1) + valve_centre_lps_mm(truth_lps_mm) + shifts_mm


def _unzipped(examples: Sequence[Example]) -> tuple[list[Any], Points]:
    return [field for field, _ in examples], np.array([landmarks for _, landmarks in examples])
