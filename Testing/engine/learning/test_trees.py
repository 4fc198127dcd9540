import numpy as np
from numpy.testing import assert_array_equal

from colonialwalk.learning.models import FEATURE_SCALE
from colonialwalk.learning.trees import grow_tree, leaves_of

BITS = np.random.default_rng(0).integers(0, 2, (600, 2))
# Probes 1 and 3 show one bit each, against a constant.
VALUES = np.c_[np.full(600, 50), 100 * BITS[:, 0], np.full(600, 50), 100 * BITS[:, 1]].astype(np.uint8)


def grown(values, targets, seed=0, **changes):
    settings = {"depth": 1, "candidates": 200, "judged_on": 1000, "min_samples": 2} | changes
    return grow_tree(np.random.default_rng(seed), values, targets, **settings)


def separates(leaves, classes):
    return len(set(zip(leaves, classes, strict=True))) == len(set(leaves)) == len(set(classes))


def test_a_sample_goes_right_only_above_the_threshold():
    splits = np.array([[0, 0, 0], [0, 1, 10]], np.int16)
    values = np.array([[29, 30, 31, 0], [20, 20, 20, 255]], np.uint8)
    assert_array_equal(leaves_of(splits, values), [0, 0, 1, 0])


def test_the_normalised_feature_is_divided_by_the_sample_s_own_value():
    splits = np.array([[0, 0, 0], [0, 1, FEATURE_SCALE // 2]], np.int16)
    values = np.array([[40, 40], [20, 20]], np.uint8)
    assert_array_equal(leaves_of(splits, values, np.array([39, 40])), [1, 0])


def test_the_first_split_takes_the_larger_variance():
    for weights, bit in (([5, 1], 0), ([1, 5], 1)):
        assert separates(leaves_of(grown(VALUES, BITS * weights), VALUES.T), BITS[:, bit])


def test_two_levels_separate_four_classes():
    assert separates(leaves_of(grown(VALUES, BITS, depth=2), VALUES.T), BITS @ [2, 1])


def test_divisors_separate_what_differences_cannot():
    values, divisors = np.tile(np.uint8([60, 20]), (600, 1)), 20 + 100 * BITS[:, 0]
    splits = grown(values, BITS[:, :1], divisors=divisors)
    assert separates(leaves_of(splits, values.T, divisors), BITS[:, 0])


def test_only_the_given_probes_are_used():
    splits = grown(VALUES, BITS * [5, 1], probes=np.array([2, 3]))
    assert separates(leaves_of(splits, VALUES.T), BITS[:, 1])


def test_paired_probes_meet_only_their_partners():
    values = np.random.default_rng(0).integers(0, 256, (600, 12), np.uint8)
    splits = grown(values, values[:, [0]] - 1.0 * values[:, [5]], depth=3, paired=True)
    assert_array_equal(splits[1:, 0] ^ 1, splits[1:, 1])


def test_too_few_samples_or_one_target_stay_in_one_leaf():
    assert not leaves_of(grown(VALUES, BITS, depth=2, min_samples=601), VALUES.T).any()
    assert not leaves_of(grown(VALUES, 0 * BITS, depth=2), VALUES.T).any()


def test_the_seed_fixes_the_tree():
    values = np.random.default_rng(0).integers(0, 256, (600, 12), np.uint8)
    first, again, other = (grown(values, BITS, seed, depth=3) for seed in (1, 1, 2))
    assert_array_equal(first, again)
    assert (first != other).any()
