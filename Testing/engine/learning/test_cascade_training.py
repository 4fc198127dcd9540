from dataclasses import astuple, replace
from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_equal

from colonialwalk.ct.geometry import rotation
from colonialwalk.ct.sampling import Field
from colonialwalk.learning.cascade import refine, score
from colonialwalk.learning.cascade_training import Lesson, mean_shape_mm, score_lesson, train_cascade
from colonialwalk.learning.chance import scattered_starts
from colonialwalk.learning.settings import CascadeTraining
from colonialwalk.study.workers import run_jobs
from engine.ct.scans import on_grid
from engine.phantoms import distances_mm

SETTINGS = CascadeTraining(
    stages=5, trees=20, depth=4, reach_mm=(8, 4), shrinkage=0.3, probes=96, candidates=32
)
CORNERS_MM = 11.0 * np.array([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1], [1.5, 0, 0], [0, -1.5, 0]])


def spots(centres_mm):
    """A bright cone on each point."""

    def brightness(points):
        return 250 - 20 * distances_mm(points[..., None, :], centres_mm).min(axis=-1)

    ct = on_grid(brightness, 1.5 * np.eye(3), np.zeros(3), (36, 36, 36))
    return Field(ct.hu.clip(0).astype(np.uint8), np.linalg.inv(ct.index_to_lps))


def lesson(rng, points):
    usual_mm = CORNERS_MM[:points]
    truth_mm = rng.normal(usual_mm, 1.5)
    frames = rotation(rng.normal(0, 2, (150, 3))) if points == 1 else None
    return Lesson(spots(truth_mm), scattered_starts(rng, usual_mm, 150, 2.0), truth_mm, frames)


def trained(rng, lessons, settings=SETTINGS):
    usual_mm = CORNERS_MM[: lessons[0].starts_lps_mm.shape[1]]
    return train_cascade(rng, lessons, usual_mm - usual_mm.mean(axis=0), settings)


@pytest.mark.parametrize(
    ("points", "changes"),
    [(1, {}), (4, {"paired": True}), (6, {"focus": 0.8})],
    ids=["lone", "paired", "focused"],
)
def test_a_trained_cascade_halves_the_error_on_an_unseen_field(points, changes):
    rng = np.random.default_rng(0)
    unseen, *lessons = (lesson(rng, points) for _ in range(16))
    cascade = trained(rng, lessons, replace(SETTINGS, **changes))
    ends = refine(unseen.field, cascade, unseen.starts_lps_mm, unseen.frames)
    before_mm, after_mm = (
        distances_mm(own, unseen.truths_lps_mm).mean() for own in (unseen.starts_lps_mm, ends)
    )
    assert after_mm < 0.5 * before_mm


def test_a_point_without_a_truth_is_not_moved():
    rng = np.random.default_rng(0)
    one = lesson(rng, 4)
    one.truths_lps_mm[3] = np.nan
    moves_mm = distances_mm(refine(one.field, trained(rng, [one]), one.starts_lps_mm), one.starts_lps_mm)
    assert moves_mm[:, 3].max() == 0
    assert moves_mm[:, :3].mean() > 1


def test_a_scorer_learns_its_scores():
    rng, field = np.random.default_rng(0), spots(np.zeros((1, 3)))
    points, frames = rng.normal(0, 5, (3000, 3)), rotation(rng.normal(0, 2, (3000, 3)))
    scores = np.exp(-np.sum(points**2, axis=1) / 50)
    settings = replace(SETTINGS, stages=1, trees=60)
    scorer = trained(rng, [score_lesson(field, points[200:], frames[200:], scores[200:])], settings)
    assert np.abs(score(field, scorer, points[:200], frames[:200]) - scores[:200]).mean() < 0.08


def test_the_mean_of_turned_and_shifted_copies_is_the_shape_itself():
    shape_mm = CORNERS_MM - CORNERS_MM.mean(axis=0)
    turns = rotation(np.array([[0, 0, 0.6], [0, 0, -0.6]]))
    mean_mm = mean_shape_mm(shape_mm @ turns + [[[50]], [[-20]]])
    assert_allclose(
        distances_mm(mean_mm[:, None], mean_mm), distances_mm(shape_mm[:, None], shape_mm), atol=1e-4
    )
    assert_allclose(mean_mm.mean(axis=0), 0, atol=1e-9)


def test_training_is_the_same_on_any_number_of_threads():
    jobs = [partial(trained, lessons=[lesson(np.random.default_rng(0), 6)])] * 3
    one, many = ([astuple(own) for own in run_jobs(np.random.default_rng(1), jobs, n)] for n in (1, 3))
    assert_equal(one, many)
    assert not np.array_equal(one[0][2], one[1][2])
