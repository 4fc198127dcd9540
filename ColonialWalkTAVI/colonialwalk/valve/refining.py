"""From rough landmarks to exact ones: the eight together, then each on its own part of the wall."""

from dataclasses import dataclass

import numpy as np

from colonialwalk.arrays import Array, Matrix, Points
from colonialwalk.ct.geometry import rotation
from colonialwalk.ct.sampling import Field
from colonialwalk.learning.cascade import consensus, posed_like, refine, score
from colonialwalk.learning.chance import scattered_starts
from colonialwalk.valve.landmarks import KINDS, NAMES, OSTIA, valve_centre_lps_mm, wall_frames
from colonialwalk.valve.model import Refiner

SCATTER_MM = {
    "hinge": (1.0, 2.0, 1.7),
    "commissure": (1.0, 2.4, 1.7),
    "ostium": (1.5, 3.5, 3.0),
}  # in `wall_frames`
MIRROR = np.array([1, -1, 1])  # hinges and commissures look the same from either side

_SNAP_STARTS = 10
_SNAP_SHARE = 0.55  # the rest stays with the shape, which calcium and streaks pull less
_SINUS_RADIANS, _SINUS_HEIGHTS_MM = (
    grid.ravel() for grid in np.meshgrid(np.radians(np.linspace(-40, 40, 9)), np.linspace(-7.5, 7.5, 6))
)
_MOUTH_MM = 2.0


@dataclass(frozen=True, eq=False)
class Opinion:
    """One refiner's landmarks and, for each, the signs of how far to trust it."""

    landmarks_lps_mm: Points
    shape_spreads_mm: Array  # between the cascade's starts
    snap_spreads_mm: Array
    snaps_mm: Array  # from where the shape put it to where its own trees did
    scores: Array


def opinion(
    rng: np.random.Generator, field: Field, refiner: Refiner, rough_lps_mm: Points, starts: int
) -> Opinion:
    mean_mm, shape = refiner.cascade.mean_shape_mm, rough_lps_mm
    # The second pass begins in the root's own frame, however far that is from the usual one.
    for count in (max(starts // 2, 2), starts):
        posed = posed_like(mean_mm, shape)
        shape, shape_spreads_mm = consensus(
            refine(field, refiner.cascade, scattered_starts(rng, posed, count, 2.0))
        )

    snapped, snap_spreads_mm, scores = np.empty_like(shape), np.empty(len(NAMES)), np.empty(len(NAMES))
    for kind, which in KINDS.items():
        snap = _search_sinuses if kind == "ostium" else _snap
        snapped[which], snap_spreads_mm[which], scores[which] = snap(rng, field, refiner, kind, shape)
    shares = np.full(len(NAMES), _SNAP_SHARE)
    shares[OSTIA] = np.interp(
        scores[OSTIA], (0.3, 0.8), (0.3, 1.0)
    )  # a faint mouth may be a ledge or a streak
    snaps_mm = np.linalg.norm(snapped - shape, axis=1)
    return Opinion(
        shape + shares[:, None] * (snapped - shape), shape_spreads_mm, snap_spreads_mm, snaps_mm, scores
    )


def _snap(
    rng: np.random.Generator, field: Field, refiner: Refiner, kind: str, shape: Points
) -> tuple[Points, Array, Array]:
    points = shape[KINDS[kind]]
    frames = np.tile(wall_frames(shape, points), (_SNAP_STARTS, 1, 1, 1))
    frames[::2] *= MIRROR
    starts = (
        points
        + (frames @ rng.normal(0, 0.7 * np.array(SCATTER_MM[kind]), (*frames.shape[:2], 3))[..., None])[
            ..., 0
        ]
    )
    ends, scores = _snapped_and_scored(field, refiner, kind, starts, frames)
    return *consensus(ends), scores.mean(axis=0)


def _search_sinuses(
    _: np.random.Generator, field: Field, refiner: Refiner, kind: str, shape: Points
) -> tuple[Points, Array, Array]:
    """A mouth can be anywhere on its sinus: start all over the wall, and keep the ends that look like one."""
    expected, centre = shape[OSTIA], valve_centre_lps_mm(shape)
    axis = wall_frames(shape, expected)[0, :, 2]
    turns = rotation(_SINUS_RADIANS[:, None] * axis)
    starts = centre + (expected - centre) @ turns.transpose(0, 2, 1) + _SINUS_HEIGHTS_MM[:, None, None] * axis
    ends, scores = _snapped_and_scored(field, refiner, kind, starts, wall_frames(shape, starts))

    weights = (scores**2 + 1e-6) * np.exp(-np.sum((ends - expected) ** 2, axis=-1) / (2 * 7.0**2))
    together = weights * np.exp(-np.sum((ends[:, None] - ends) ** 2, axis=-1) / (2 * _MOUTH_MM**2))
    best = together[together.sum(axis=1).argmax(axis=0), :, np.arange(len(expected))].T + 1e-300
    mouths = np.average(ends, axis=0, weights=np.broadcast_to(best[..., None], ends.shape))
    spreads_mm = np.average(np.linalg.norm(ends - mouths, axis=-1), axis=0, weights=weights + 1e-300)
    return mouths, spreads_mm, np.average(scores, axis=0, weights=best)


def _snapped_and_scored(
    field: Field, refiner: Refiner, kind: str, starts: Points, frames: Matrix
) -> tuple[Points, Array]:
    frames = frames.reshape(-1, 3, 3)
    ends = refine(field, refiner.snappers[kind], starts.reshape(-1, 1, 3), frames)[:, 0]
    return ends.reshape(starts.shape), score(field, refiner.scorers[kind], ends, frames).clip(0, 1).reshape(
        starts.shape[:-1]
    )
