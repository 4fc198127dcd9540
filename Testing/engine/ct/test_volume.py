import numpy as np
import pytest
from numpy.testing import assert_allclose

from colonialwalk.ct.geometry import affine, transform
from colonialwalk.ct.volume import AIR_HU, CT
from colonialwalk.errors import InputError

CUBE = np.zeros((4, 4, 4))


def test_the_grid_is_described_along_i_j_k(ct):
    assert ct.size.tolist() == [24, 20, 6]
    assert_allclose(ct.spacing_mm, [0.7, 0.9, 2.0])
    assert_allclose(ct.to_index(ct.corners_lps_mm)[[0, -1]], [[0, 0, 0], [23, 19, 5]], atol=1e-9)


def test_a_point_takes_the_nearest_voxel(ct):
    points_lps_mm = transform(ct.index_to_lps, np.array([[3.4, 6.6, 2], [-0.4, 19.4, 5.4]]))
    assert ct.hu_at(points_lps_mm).tolist() == [ct.hu[2, 7, 3], ct.hu[5, 19, 0]]


def test_outside_is_air(ct):
    points_lps_mm = transform(ct.index_to_lps, np.array([[-0.6, 0, 0], [0, 0, 5.6], [np.nan] * 3]))
    assert not ct.contains(points_lps_mm).any()
    assert ct.hu_at(points_lps_mm).tolist() == [AIR_HU] * 3


@pytest.mark.parametrize("padding", [np.nan, -2048, -3024])
def test_padding_is_air(padding):
    assert CT(CUBE + padding, np.eye(4)).hu_at(np.ones(3)) == AIR_HU


@pytest.mark.parametrize(
    ("hu", "index_to_lps", "match"),
    [
        (CUBE[0], np.eye(4), "Expected a 3-D CT volume"),
        (CUBE[:3], np.eye(4), "the image is 4 x 4 x 3"),
        (CUBE.astype(complex), np.eye(4), "their type is complex"),
        (CUBE, np.eye(3), "4 x 4 matrix"),
        (CUBE, np.eye(4) * np.nan, "finite numbers"),
        (CUBE, np.diag([1, 1, 0.001, 1]), "spacing and its unit"),
        (CUBE, np.diag([700, 1, 1, 1]), "spacing and its unit"),
        (CUBE, affine(np.array([[1, 0, 0], [0, 1, 3], [0, 0, 1]]), np.zeros(3)), "far from perpendicular"),
        (np.zeros((300, 4, 4)), np.diag([1, 1, 10, 1]), "spans 4 x 4 x 3000 mm"),
    ],
)
def test_what_is_no_ct_is_refused(hu, index_to_lps, match):
    with pytest.raises(InputError, match=match):
        CT(hu, index_to_lps)


def test_the_longest_side_may_be_any():
    assert CT(np.zeros((4, 4, 200)), np.diag([10, 1, 1, 1])).size[0] == 200
