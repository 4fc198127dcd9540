import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from colonialwalk.ct.geometry import box_corners, rotation
from colonialwalk.ct.raster import block_around, coverage

SIZE = np.array([30, 28, 26])
WHOLE = tuple(slice(0, size) for size in SIZE[::-1])
OCTAHEDRON = np.r_[np.eye(3), -np.eye(3)]


def outward(vertices, triangles):
    """Of a convex solid."""
    triangles = np.array(triangles)
    inward = np.linalg.det(vertices[triangles] - vertices.mean(axis=0)) < 0
    triangles[inward] = triangles[inward, ::-1]
    return vertices, triangles


def octahedron(centre, radius, turn=(0, 0, 0)):
    vertices = centre + radius * OCTAHEDRON @ rotation(np.array(turn, float))
    return outward(vertices, list(itertools.product((0, 3), (1, 4), (2, 5))))


def box(low, high):
    faces = [(0, 1, 3, 2), (4, 5, 7, 6), (0, 1, 5, 4), (2, 3, 7, 6), (0, 2, 6, 4), (1, 3, 7, 5)]
    triangles = [triangle for a, b, c, d in faces for triangle in ((a, b, c), (a, c, d))]
    return outward(box_corners(np.array(low), np.array(high)), triangles)


def test_a_box_covers_parts_of_its_end_voxels():
    expected = np.zeros(SIZE[::-1])
    expected[5:7, 3:6, 2:6] = [0.25, 1, 1, 0.6]
    np.testing.assert_allclose(coverage(*box([2.25, 2.5, 4.5], [5.1, 5.5, 6.5]), WHOLE), expected, atol=1e-6)


def test_edges_on_the_lattice_are_counted_once():
    assert coverage(*box([2, 3, 4], [10, 9, 8]), WHOLE).sum() == pytest.approx(8 * 6 * 4)
    assert coverage(*octahedron(13, 9), WHOLE).sum() == pytest.approx(4 / 3 * 9**3, rel=0.01)


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.tuples(*[st.floats(-3, 3)] * 3), st.tuples(*[st.floats(12, 14)] * 3), st.sampled_from([1, -1]))
def test_a_solid_has_its_volume_however_it_lies_or_winds(turn, centre, winding):
    vertices, triangles = octahedron(np.array(centre), 11, turn)
    shares = coverage(vertices, triangles[:, ::winding], block_around(vertices, SIZE))
    # Lines are a voxel apart, which tells most where faces lie along them.
    assert shares.sum() == pytest.approx(4 / 3 * 11**3, rel=0.04)


@pytest.mark.parametrize(
    "centre", [(1, 14, 13), (29, 14, 13), (15, -2, 25), (0, 27, 0), (-40, 14, 13), (15, 14, 70)]
)
def test_a_solid_partly_off_the_grid_is_cut_off(centre):
    vertices, triangles = octahedron(np.array(centre), 9, (0.3, 0.2, 0.1))
    found = np.zeros(SIZE[::-1])
    block = block_around(vertices, SIZE)
    found[block] = coverage(vertices, triangles, block)
    roomy = coverage(vertices + 60, triangles, (slice(0, 100),) * 3)
    np.testing.assert_allclose(found, roomy[60:, 60:, 60:][WHOLE], atol=1e-5)
