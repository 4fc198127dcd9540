import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from colonialwalk.ct.geometry import rotation, transform
from colonialwalk.learning.cascade import consensus, frames_of, read_probes, refine, score
from colonialwalk.learning.chance import random_frames, scattered_starts
from engine.toy_models import noise_field, random_cascade


def similarity(shape_mm, mean_mm):
    u, singular, vt = np.linalg.svd(shape_mm.T @ mean_mm)
    return u @ vt * singular.sum() / np.sum(mean_mm**2)


def plain_refine(field, cascade, shape_mm, frame=None):
    for stage, trees in enumerate(cascade.splits):
        own = similarity(shape_mm, cascade.mean_shape_mm) if frame is None else frame
        probes_mm = shape_mm[cascade.anchors[stage]] + cascade.offsets_mm[stage] @ own.T
        index = np.floor(transform(field.lps_to_index, probes_mm) + 0.5).astype(int)[:, ::-1]
        seen = [int(field.values[*i]) if ((i >= 0) & (i < field.values.shape)).all() else 0 for i in index]
        for splits, leaves in zip(trees, cascade.leaves[stage], strict=True):
            node = 1
            while node < len(splits):
                a, b, threshold = splits[node]
                node = 2 * node + (seen[a] - seen[b] > threshold)
            shape_mm = (
                shape_mm + cascade.leaf_unit_mm[stage] * leaves[node - len(splits)].reshape(-1, 3) @ own.T
            )
    return shape_mm


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("points", [5, 8, 172])
def test_shapes_move_as_the_plain_algorithm_moves_them(rng, points):
    field, cascade = noise_field(rng), random_cascade(rng, points)
    turned = 1.2 * cascade.mean_shape_mm @ rotation(np.array([1.0, -0.5, 0.7]))
    starts = scattered_starts(rng, turned, 6, 8.0)
    given = starts.copy()
    assert_allclose(
        refine(field, cascade, starts), [plain_refine(field, cascade, s) for s in given], atol=1e-3
    )
    assert_array_equal(starts, given)


def test_lone_points_move_in_their_given_frames(rng):
    field, cascade = noise_field(rng), random_cascade(rng, 1)
    starts, frames = rng.normal(0, 10, (9, 1, 3)), random_frames(rng, 9, 60.0, 0.2)
    expected = np.array([plain_refine(field, cascade, *own) for own in zip(starts, frames, strict=True)])
    assert_allclose(refine(field, cascade, starts, frames), expected, atol=1e-4)


def test_a_score_is_the_move_along_the_first_axis_in_the_frame_s_own_unit(rng):
    scorer = random_cascade(rng, 1, stages=1, trees=1)
    scorer.leaves[...], scorer.leaf_unit_mm[...] = (50, 9, -9), 0.01
    frames = 1.7 * rotation(rng.normal(size=(4, 3)))
    assert_allclose(score(noise_field(rng), scorer, rng.normal(size=(4, 3)), frames), 0.5, atol=1e-6)


@pytest.mark.parametrize(("points", "given", "frames"), [(8, 7, None), (8, 8, np.eye(3)), (1, 1, None)])
def test_starts_that_do_not_fit_the_cascade_are_refused(rng, points, given, frames):
    with pytest.raises(ValueError, match=f"Expected shapes of {points} points"):
        refine(noise_field(rng), random_cascade(rng, points), np.zeros((2, given, 3)), frames)


def test_a_frame_is_the_rotation_and_scale_of_its_shape(rng):
    mean_mm = random_cascade(rng, 8).mean_shape_mm
    frames = rotation(rng.normal(0, 2, (20, 3))) * rng.uniform(0.6, 1.6, (20, 1, 1))
    assert_allclose(frames_of(mean_mm @ frames.transpose(0, 2, 1) + 300, mean_mm), frames, atol=1e-6)


def test_a_collapsed_shape_stays_finite(rng):
    assert np.isfinite(refine(noise_field(rng), random_cascade(rng, 8), np.ones((1, 8, 3)))).all()


def test_probes_outside_the_field_or_at_no_position_read_zero(rng):
    field = noise_field(rng)
    field.values[...] = 7
    points = np.array([[[0, 0, 0]], [[500, 0, 0]], [[0, -1e30, 0]], [[np.nan, 0, 0]]])
    frames, anchors, offsets_mm = np.tile(np.eye(3), (4, 1, 1)), np.int16([0]), np.float32([[0, 0, 0]])
    assert_array_equal(read_probes(field, points, frames, anchors, offsets_mm).ravel(), [7, 0, 0, 0])


def test_one_stray_start_moves_neither_the_consensus_nor_its_spread():
    median_mm, spreads_mm = consensus(np.outer([1, 2, 3, 4, 900], [1, 0, 0])[:, None])
    assert_allclose(median_mm, [[3, 0, 0]])
    assert_allclose(spreads_mm, [1])
