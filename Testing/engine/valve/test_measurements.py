import numpy as np
import pytest
from numpy.testing import assert_allclose

from colonialwalk.ct.geometry import rotation
from colonialwalk.valve.landmarks import HINGES, NAMES, valve_centre_lps_mm, wall_frames
from colonialwalk.valve.measurements import hinge_plane, measure, seam_of
from engine.phantoms import POSE, distances_mm, posed, regular_root

RAS_TO_LPS = np.array([-1, -1, 1])


def test_a_worked_example():
    in_ras = {
        "hinge_r": (-2, 12, -3),
        "hinge_l": (-6, -8, 10),
        "hinge_n": (8, -4, -7),
        "ostium_l": (-1, -8, 24),
        "ostium_r": (6, 19, 10),
    }
    landmarks = np.array([in_ras.get(name, [np.nan] * 3) for name in NAMES]) * RAS_TO_LPS
    found = measure(landmarks)
    assert_allclose(found.plane.normal_lps * RAS_TO_LPS, [0.7076, 0.2801, 0.6487], atol=1e-4)
    assert found.ostium_distance_left_mm == pytest.approx(12.62, abs=0.01)
    assert found.ostium_distance_right_mm == pytest.approx(16.05, abs=0.01)
    assert_allclose(distances_mm(landmarks[HINGES], found.plane.centre_lps_mm), found.plane.diameter_mm / 2)
    assert_allclose(found.plane.height_mm(landmarks[HINGES]), 0, atol=1e-9)
    assert found.warnings == ()


@pytest.mark.parametrize("seed", range(5))
def test_a_rigid_motion_moves_the_plane_and_changes_no_figure(seed):
    rng = np.random.default_rng(seed)
    turn, shift_mm = rotation(rng.normal(0, 2, 3)), rng.normal(0, 500, 3)
    found = measure(regular_root() @ turn.T + shift_mm)
    assert found.figures_mm() == pytest.approx(
        {"hinge_circle_diameter_mm": 24, "ostium_distance_left_mm": 13, "ostium_distance_right_mm": 16}
    )
    assert_allclose(found.plane.centre_lps_mm, shift_mm)
    assert_allclose(found.plane.normal_lps, turn[:, 2])


@pytest.mark.parametrize(
    "landmarks",
    [regular_root()[[0, 2, 1, 3, 4, 5, 6, 7]], regular_root() * [-1, 1, 1]],
    ids=["swapped", "mirrored"],
)
def test_the_wrong_handedness_gives_negative_heights_and_a_warning(landmarks):
    found = measure(landmarks)
    assert (found.ostium_distance_left_mm, found.ostium_distance_right_mm) == pytest.approx((-13, -16))
    assert "two hinges are swapped, or the scan is mirrored" in found.warnings[0]


def test_the_warning_names_only_the_point_below_the_plane():
    (warning,) = measure(regular_root(commissure_heights_mm=(18, -1, 18))).warnings
    assert ": Non-coronary/left commissure." in warning


@pytest.mark.parametrize("radius_mm", [5, 25])
def test_an_unlikely_circle_is_measured_and_warned_of(radius_mm):
    found = measure(regular_root(radius_mm))
    assert found.hinge_circle_diameter_mm == pytest.approx(2 * radius_mm)
    assert "Check the hinges" in found.warnings[0]


@pytest.mark.parametrize(
    "third",
    [regular_root()[0], regular_root()[:2].mean(axis=0), np.nan],
    ids=["doubled", "in line", "missing"],
)
def test_without_three_hinges_nothing_is_measured(third):
    landmarks = regular_root()
    landmarks[2] = third
    assert hinge_plane(landmarks) is None
    assert seam_of(landmarks) is None
    assert set(measure(landmarks).figures_mm().values()) == {None}
    assert "No hinge plane" in measure(landmarks).warnings[0]


@pytest.mark.parametrize(
    ("changes", "seam"),
    [
        ({}, None),
        ({"commissure_degrees": (-66, 186, 55), "commissure_heights_mm": (18, 17, 19)}, None),
        ({"commissure_heights_mm": (18, 10, 18)}, 1),
        ({"commissure_degrees": (-35, 155, 60)}, 2),
    ],
)
def test_a_seam_is_a_low_commissure_or_one_that_faces_a_wide_cusp(changes, seam):
    assert seam_of(posed(regular_root(**changes))) == seam


def test_wall_frames_point_outward_round_the_root_and_to_the_aorta():
    landmarks = posed(regular_root())
    assert_allclose(valve_centre_lps_mm(landmarks), posed(np.array([0, 0, 9])))
    assert_allclose(wall_frames(landmarks, landmarks[0]), POSE[:3, :3], atol=1e-9)
