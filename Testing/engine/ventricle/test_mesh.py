import numpy as np
import pytest
from numpy.testing import assert_allclose

from colonialwalk.ventricle import mesh
from engine.phantoms import POSE, bowl, distances_mm, hemisphere_ml, posed


@pytest.mark.parametrize("lid_mm", [0, 0.05])
def test_surfaces_are_closed_and_face_outward(lid_mm):
    for surface, radius_mm in zip(mesh.surfaces(posed(bowl(30, 8)), lid_mm), (30, 38), strict=True):
        edges = [
            (a, b) for corners in surface.triangles for a, b in zip(corners, np.roll(corners, 1), strict=True)
        ]
        assert len(set(edges)) == len(edges)
        assert set(edges) == {(b, a) for a, b in edges}
        assert len(surface.vertices_lps_mm) - len(edges) // 2 + len(surface.triangles) == 2
        assert surface.volume_ml == pytest.approx(hemisphere_ml(radius_mm), rel=0.01)


def test_smooth_walls_pass_through_the_mesh_and_stay_on_a_sphere():
    walls = mesh.walls_lps_mm(bowl(30, 8))
    assert_allclose(np.linalg.norm(walls, axis=-1) - [[30], [38]], 0, atol=0.15)
    rings = walls[0, :-1].reshape(mesh.FINE_RINGS, mesh.FINE_SPOKES, 3)
    assert_allclose(rings[::4, ::4].reshape(-1, 3), bowl(30)[: mesh.APEX], atol=1e-6)


def test_the_epicardium_is_outside_even_where_the_mesh_crosses():
    endocardium, epicardium = np.linalg.norm(mesh.walls_lps_mm(bowl(30, [8] * 9 + [-3] * 3)), axis=-1)
    assert (epicardium - endocardium).min() > 0.9 * mesh.THINNEST_WALL_MM
    assert (epicardium - endocardium).max() > 7.9


def test_wall_frames_are_rotations_whose_first_axis_is_outward_and_last_is_towards_the_apex():
    wall = mesh.walls_lps_mm(bowl(30))[0]
    frames = mesh.wall_frames(wall)
    assert_allclose(np.linalg.det(frames), 1)
    assert distances_mm(frames[..., 0], wall / 30).max() < 0.1
    assert (frames[:-1, 2, 2] > 0).all()


def test_the_axes_follow_the_mesh():
    points = posed(bowl(30, 8))
    assert_allclose(mesh.long_axis_lps_mm(points), posed(np.array([[0, 0, 0], [0, 0, 38]])))
    assert_allclose(mesh.towards_aortic_valve_lps(points), POSE[:3, 0])
