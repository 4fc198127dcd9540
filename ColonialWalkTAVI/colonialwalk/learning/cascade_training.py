"""Training the shape cascade by least-squares boosting, stage after stage."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numba import njit

from colonialwalk.arrays import Array, Matrix, Points
from colonialwalk.ct.sampling import Field
from colonialwalk.learning.cascade import frames_of, read_probes, refine
from colonialwalk.learning.chance import random_offsets_mm
from colonialwalk.learning.models import UNIT, Cascade
from colonialwalk.learning.settings import CascadeTraining
from colonialwalk.learning.trees import grow_tree, leaves_of

LONE_POINT = np.zeros((1, 3))  # the mean shape of a cascade on one point

_GROWN_ON = 6000
_JUDGED_ON = 400
_MIN_SAMPLES = 16
_SPLIT_DIMENSIONS = 12
_PRIOR_SAMPLES = 20  # pulls the update of a leaf with few samples towards zero


def mean_shape_mm(shapes_mm: Points) -> Points:
    """The centred mean of complete shapes after aligning them, in their average pose and size."""
    centred = shapes_mm - shapes_mm.mean(axis=1, keepdims=True)
    mean = centred.mean(axis=0)
    for _ in range(3):
        frames = frames_of(centred, mean)
        mean = np.cbrt(np.linalg.det(frames)).mean() * in_frames(centred, frames).mean(axis=0)
    return mean


def in_frames(vectors: Points, frames: Array) -> Points:
    """Vectors [shape, point, 3] in the coordinates of each shape's frame."""
    return vectors @ np.linalg.inv(frames).transpose(0, 2, 1)


@dataclass(frozen=True, eq=False)
class Lesson:
    """Starts in one field and where each should go, [start, point, 3]. A truth that is NaN pulls nothing."""

    field: Field
    starts_lps_mm: Points
    truths_lps_mm: Points  # or [point, 3], for all starts
    frames: Matrix | None = None  # for lone points, one per start


def score_lesson(field: Field, points_lps_mm: Points, frames: Matrix, scores: Array) -> Lesson:
    """Teaches a cascade of one stage to give these answers to `cascade.score`."""
    return Lesson(
        field, points_lps_mm[:, None], (points_lps_mm + scores[:, None] * frames[..., 0])[:, None], frames
    )


def train_cascade(
    rng: np.random.Generator, lessons: Sequence[Lesson], mean_mm: Points, settings: CascadeTraining
) -> Cascade:
    """Every start counts alike, so a lesson's weight is its number of starts."""
    stages: list[Cascade] = []
    for reach_mm in np.geomspace(*settings.reach_mm, settings.stages):
        if stages:
            lessons = [
                replace(one, starts_lps_mm=refine(one.field, stages[-1], one.starts_lps_mm, one.frames))
                for one in lessons
            ]
        stages.append(_train_stage(rng, lessons, mean_mm, reach_mm, settings))
    return _joined(stages)


def _train_stage(
    rng: np.random.Generator,
    lessons: Sequence[Lesson],
    mean_mm: Points,
    reach_mm: float,
    settings: CascadeTraining,
) -> Cascade:
    anchors = (np.arange(settings.probes) // 2 % len(mean_mm)).astype(np.int16)
    offsets_mm = random_offsets_mm(rng, settings.probes, reach_mm)
    share = min(settings.fitted_on / sum(len(lesson.starts_lps_mm) for lesson in lessons), 1)
    counts = [int(np.ceil(share * len(lesson.starts_lps_mm))) for lesson in lessons]
    values = np.empty((sum(counts), settings.probes), np.uint8)
    residuals_mm = np.empty((sum(counts), mean_mm.size), np.float32)
    for lesson, rows in zip(
        lessons, np.split(rng.permutation(sum(counts)), np.cumsum(counts)[:-1]), strict=True
    ):
        drawn = rng.permutation(len(lesson.starts_lps_mm))[: len(rows)]
        shapes = lesson.starts_lps_mm[drawn]
        truths = np.broadcast_to(lesson.truths_lps_mm, lesson.starts_lps_mm.shape)[drawn]
        frames = frames_of(shapes, mean_mm) if lesson.frames is None else lesson.frames[drawn]
        values[rows] = read_probes(lesson.field, shapes, frames, anchors, offsets_mm)
        residuals_mm[rows] = in_frames(np.nan_to_num(truths - shapes), frames).reshape(len(rows), -1)

    splits, leaves_mm = _boost(rng, values, residuals_mm, anchors, mean_mm, settings)
    unit_mm = np.float32(max(np.abs(leaves_mm).max(), 1e-6) / UNIT)
    leaves = np.rint(leaves_mm / unit_mm).astype(np.int8)
    return Cascade(mean_mm, anchors[None], offsets_mm[None], splits[None], leaves[None], np.array([unit_mm]))


def _boost(
    rng: np.random.Generator,
    values: Array,
    residuals_mm: Array,
    anchors: Array,
    mean_mm: Points,
    settings: CascadeTraining,
) -> tuple[Array, Array]:
    by_probe = _transposed(values)
    splits, leaves_mm = [], []
    for _ in range(settings.trees):
        # A run of the shuffled samples chooses the splits; all of them set the leaves.
        first = rng.integers(max(len(values) - _GROWN_ON, 0) + 1)
        rows = slice(first, first + _GROWN_ON)
        targets, probes = residuals_mm[rows], None
        if rng.random() < settings.focus:
            points = np.argsort(np.linalg.norm(mean_mm - rng.choice(mean_mm), axis=1))[
                : settings.neighbourhood
            ]
            targets = targets[:, (3 * points[:, None] + np.arange(3)).ravel()]
            probes = np.flatnonzero(np.isin(anchors, points))
        if targets.shape[1] > _SPLIT_DIMENSIONS:  # a random projection keeps the variance, at far less cost
            targets = _projected(
                np.ascontiguousarray(targets),
                rng.standard_normal((_SPLIT_DIMENSIONS, targets.shape[1]), np.float32),
            )
        tree = grow_tree(
            rng,
            values[rows],
            targets,
            depth=settings.depth,
            candidates=settings.candidates,
            judged_on=_JUDGED_ON,
            min_samples=_MIN_SAMPLES,
            probes=probes,
            paired=settings.paired,
        )
        splits.append(tree)
        leaves_mm.append(_fit_leaves(leaves_of(tree, by_probe), len(tree), residuals_mm, settings.shrinkage))
    return np.array(splits), np.array(leaves_mm)


def _joined(stages: Sequence[Cascade]) -> Cascade:
    """One cascade, without the probes that no split uses."""
    used = [np.unique(stage.splits[..., :2]) for stage in stages]
    anchors, offsets_mm, splits = [], [], []
    for stage, probes in zip(stages, used, strict=True):
        kept = np.resize(probes, max(map(len, used)))
        anchors.append(stage.anchors[0, kept])
        offsets_mm.append(stage.offsets_mm[0, kept])
        splits.append(stage.splits[0].copy())
        splits[-1][..., :2] = np.searchsorted(probes, splits[-1][..., :2])
    leaves, units_mm = (
        np.concatenate([s.leaves for s in stages]),
        np.concatenate([s.leaf_unit_mm for s in stages]),
    )
    return Cascade(
        stages[0].mean_shape_mm, np.array(anchors), np.array(offsets_mm), np.array(splits), leaves, units_mm
    )


@njit(cache=True, nogil=True)
def _transposed(values: Array) -> Array:
    """In blocks: several times faster than numpy's copy, on a table of bytes this large."""
    out = np.empty(values.shape[::-1], values.dtype)
    for start in range(0, len(values), 64):
        block = values[start : start + 64]
        for probe in range(values.shape[1]):
            column = out[probe, start : start + 64]
            for n in range(len(block)):
                column[n] = block[n, probe]
    return out


@njit(cache=True, nogil=True, fastmath=True)
def _projected(rows: Array, directions: Array) -> Array:
    """Not by BLAS, whose sums, and so the model, would depend on its number of threads."""
    out = np.empty((len(rows), len(directions)), np.float32)
    for n, d in np.ndindex(out.shape):
        total = np.float32(0)
        for i in range(rows.shape[1]):
            total += rows[n, i] * directions[d, i]
        out[n, d] = total
    return out


@njit(cache=True, nogil=True, fastmath=True)
def _fit_leaves(leaf_of: Array, leaves: int, residuals: Array, shrinkage: float) -> Array:
    """Each leaf's update, which is then taken off the residuals."""
    updates, counts = np.zeros((leaves, residuals.shape[1]), np.float32), np.zeros(leaves)
    for n, leaf in enumerate(leaf_of):
        counts[leaf] += 1
        for d in range(residuals.shape[1]):
            updates[leaf, d] += residuals[n, d]
    for leaf, d in np.ndindex(updates.shape):
        updates[leaf, d] *= shrinkage / (counts[leaf] + _PRIOR_SAMPLES)
    for n, leaf in enumerate(leaf_of):
        for d in range(residuals.shape[1]):
            residuals[n, d] -= updates[leaf, d]
    return updates
