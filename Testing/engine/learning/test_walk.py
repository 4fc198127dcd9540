from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from colonialwalk.ct.geometry import transform
from colonialwalk.learning.models import UNIT
from colonialwalk.learning.settings import WalkSettings
from colonialwalk.learning.walk import Colony, walk
from engine.phantoms import distances_mm
from engine.toy_models import OBLIQUE, noise_field, random_trees
from plain_loops import plain_walk


def always(rng, *clusters):
    """One tree whose leaves all hold these clusters."""
    trees = random_trees(rng, 1)
    trees.leaves[...] = clusters + (clusters[-1],) * (trees.leaves.shape[2] - len(clusters))
    return trees


@pytest.mark.parametrize("linear", [2 * np.eye(3), OBLIQUE], ids=["straight", "oblique"])
@pytest.mark.parametrize("normalised", [False, True])
@pytest.mark.parametrize("approach_steps", [0, 12])
def test_lock_step_walks_as_one_walker_at_a_time_does(linear, normalised, approach_steps):
    rng = np.random.default_rng(0)
    field, trees = noise_field(rng, linear), random_trees(rng, 3, normalised)
    field.values[::3, ::2] = 0
    starts = rng.normal(0, 20, (3, 100, 3))  # some outside the field
    settings = WalkSettings(3.0, 20, approach_steps, 100)
    found, expected = (
        run(np.random.default_rng(1), field, trees, starts, settings) for run in (walk, plain_walk)
    )
    # Rounding can put a walker on the other side of a voxel's face, and then on another path.
    same = distances_mm(found.means_lps_mm, expected.means_lps_mm) < 1e-3
    assert same.mean() > 0.98
    assert_allclose(found.variances_mm2[same], expected.variances_mm2[same], atol=0.01)


def test_mean_and_variance_are_of_the_steps_after_the_approach_in_millimetres():
    rng = np.random.default_rng(0)
    trees = always(rng, (0, UNIT, 0, UNIT))
    colony = walk(rng, noise_field(rng), trees, np.zeros((1, 1, 3)), WalkSettings(2.0, 5, 2, 1))
    assert_allclose(colony.means_lps_mm, [[[0, 8, 0]]], atol=1e-4)
    assert_allclose(colony.variances_mm2, np.var([6, 8, 10]), atol=1e-4)


def test_directions_are_taken_as_often_as_their_probabilities_say():
    rng = np.random.default_rng(0)
    trees = always(rng, (UNIT, 0, 0, 32), (0, 0, UNIT, 32), (0, UNIT, 0, UNIT))
    colony = walk(rng, noise_field(rng), trees, np.zeros((1, 4000, 3)), WalkSettings(1.0, 1, 0, 4000))
    assert_allclose(colony.means_lps_mm[0].mean(axis=0), [0.25, 0.75, 0], atol=0.03)
    assert_allclose(colony.means_lps_mm[..., 2], 0, atol=1e-4)


def test_walkers_stop_at_the_edge_of_the_field():
    rng = np.random.default_rng(0)
    field, trees = noise_field(rng, np.eye(3)), always(rng, (UNIT, -UNIT, 0, UNIT))
    colony = walk(rng, field, trees, np.zeros((1, 1, 3)), WalkSettings(50.0, 4, 0, 1))
    assert_allclose(transform(field.lps_to_index, colony.means_lps_mm), [[[30, 0, 11]]], atol=1e-4)


def test_the_calm_walkers_decide():
    colony = Colony(np.outer([90, 1, 80, 6, 2], [1, 0, 0])[None], np.array([[9.0, 2, 8, 1, 3]]))
    assert_allclose(colony.targets_lps_mm("least_variance"), [[6, 0, 0]])
    assert_allclose(colony.targets_lps_mm("calmer_half"), [[2, 0, 0]])
    assert_allclose(colony.typical_variances_mm2, [3])


@pytest.mark.parametrize(
    "change",
    [{"step_mm": np.nan}, {"steps": 0}, {"approach_steps": 20}, {"walkers": 1.5}, {"consensus": "mean"}],
    ids=str,
)
def test_settings_out_of_range_are_refused_by_name(change):
    with pytest.raises(ValueError, match=f"^{next(iter(change))} is"):
        replace(WalkSettings(3.0, 20, 10), **change)
