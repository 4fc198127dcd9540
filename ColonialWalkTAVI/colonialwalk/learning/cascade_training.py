"""Training the shape cascade by least-squares boosting, stage after stage."""

from collections.abc import Callable, Sequence

import numpy as np
from numba import njit

from colonialwalk.arrays import Array, Points
from colonialwalk.ct.sampling import Field
from colonialwalk.learning.cascade import frames_of, read_probes, refine
from colonialwalk.learning.chance import random_offsets_mm
from colonialwalk.learning.models import UNIT, Cascade
from colonialwalk.learning.settings import CascadeTraining
from colonialwalk.learning.trees import grow_tree, leaves_of

_GROWN_ON = 6000
_JUDGED_ON = 400
_MIN_SAMPLES = 16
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


def train_cascade(
    rng: np.random.Generator,
    fields: Sequence[Field],
    truths_lps_mm: Points,
    starts_lps_mm: Points,
    mean_mm: Points,
    settings: CascadeTraining,
    on_stage: Callable[[], None] = lambda: None,
) -> Cascade:
    """Learn to move `starts_lps_mm` [field, start, point, 3] to the truths. Points that are NaN pull nothing."""
    shapes = starts_lps_mm
    stages = []
    for reach_mm in np.geomspace(*settings.reach_mm, settings.stages):
        stage = _train_stage(rng, fields, truths_lps_mm, shapes, mean_mm, reach_mm, settings)
        shapes = np.array([refine(field, stage, own) for field, own in zip(fields, shapes, strict=True)])
        stages.append(stage)
        on_stage()
    names = ("anchors", "offsets_mm", "splits", "leaves", "leaf_unit_mm")
    return Cascade(mean_mm, *(np.concatenate([getattr(stage, name) for stage in stages]) for name in names))


def _train_stage(
    rng: np.random.Generator,
    fields: Sequence[Field],
    truths_lps_mm: Points,
    shapes_lps_mm: Points,
    mean_mm: Points,
    reach_mm: float,
    settings: CascadeTraining,
) -> Cascade:
    anchors = (np.arange(settings.probes) % len(mean_mm)).astype(np.int16)
    offsets_mm = random_offsets_mm(rng, settings.probes, reach_mm)
    drawn = rng.permutation(shapes_lps_mm.shape[1])[: -(-settings.fitted_on // len(fields))]
    count = len(fields) * len(drawn)
    values = np.empty((count, settings.probes), np.uint8)
    residuals_mm = np.empty((count, mean_mm.size), np.float32)
    shuffled = rng.permutation(count).reshape(len(fields), -1)
    for field, truth, shapes, rows in zip(
        fields, truths_lps_mm, shapes_lps_mm[:, drawn], shuffled, strict=True
    ):
        frames = frames_of(shapes, mean_mm)
        values[rows] = read_probes(field, shapes, frames, anchors, offsets_mm)
        residuals_mm[rows] = in_frames(np.nan_to_num(truth - shapes), frames).reshape(len(rows), -1)

    splits, leaves_mm = _boost(rng, values, residuals_mm, anchors, settings)
    unit_mm = max(np.abs(leaves_mm).max(), 1e-6) / UNIT
    leaves = np.rint(leaves_mm / unit_mm).astype(np.int8)
    return Cascade(
        mean_mm, anchors[None], offsets_mm[None], splits[None], leaves[None], np.array([unit_mm], np.float32)
    )


def _boost(
    rng: np.random.Generator, values: Array, residuals_mm: Array, anchors: Array, settings: CascadeTraining
) -> tuple[Array, Array]:
    by_probe = np.ascontiguousarray(values.T)
    splits, leaves_mm = [], []
    for _ in range(settings.trees):
        # A run of the shuffled samples chooses the splits; all of them set the leaves.
        first = rng.integers(max(len(values) - _GROWN_ON, 0) + 1)
        rows = slice(first, first + _GROWN_ON)
        columns, probes = slice(None), None
        if rng.random() < settings.focus:
            point = rng.choice(anchors)
            columns, probes = slice(3 * point, 3 * point + 3), np.flatnonzero(anchors == point)
        tree = grow_tree(
            rng,
            values[rows],
            residuals_mm[rows, columns],
            depth=settings.depth,
            candidates=settings.candidates,
            judged_on=_JUDGED_ON,
            min_samples=_MIN_SAMPLES,
            probes=probes,
        )
        splits.append(tree)
        leaves_mm.append(_fit_leaves(leaves_of(tree, by_probe), len(tree), residuals_mm, settings.shrinkage))
    return np.array(splits), np.array(leaves_mm)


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
