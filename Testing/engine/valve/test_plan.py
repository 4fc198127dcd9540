"""What a plan says, given its points. `test_search` has the plans of scans."""

from dataclasses import replace

import numpy as np
import pytest

from colonialwalk.valve.landmarks import NAMES
from colonialwalk.valve.plan import ValvePlan
from engine.phantoms import regular_root

SOUND = ValvePlan(regular_root(), np.ones(8), 400.0)


def unsure_of(*names):
    return replace(SOUND, uncertainties_mm=np.where(np.isin(NAMES, names), 9.0, 1.0))


def test_a_sound_plan_has_nothing_against_it():
    assert SOUND.suitable_for_sizing
    assert SOUND.warnings == SOUND.doubtful == ()
    assert SOUND.position_lps_mm("ostium_l")[2] == 13


@pytest.mark.parametrize(
    ("faulty", "reason"),
    [
        (unsure_of("hinge_n"), "hinge plane is doubtful: check hinge_n."),
        (replace(SOUND, scan_faults=("Thick slices.",)), "Thick slices."),
        (replace(SOUND, landmarks_lps_mm=regular_root(25)), "hinge circle is outside"),
        (replace(SOUND, landmarks_lps_mm=regular_root() * [-1, 1, 1]), "mirrored"),
        (replace(SOUND, landmarks_lps_mm=regular_root(commissure_heights_mm=(18, 10, 18))), "bicuspid"),
    ],
    ids=["hinge", "scan", "size", "mirrored", "seam"],
)
def test_each_reason_not_to_size_is_also_a_warning(faulty, reason):
    assert not faulty.suitable_for_sizing
    assert reason in faulty.reasons_not_to_size[0]
    assert faulty.warnings == faulty.reasons_not_to_size


def test_a_doubtful_point_off_the_hinge_plane_only_warns():
    unsure = unsure_of("commissure_lr", "ostium_r")
    assert unsure.suitable_for_sizing
    assert unsure.warnings == ("Doubtful: check commissure_lr, ostium_r.",)


def test_an_unseen_ostium_keeps_its_position_but_gets_no_height():
    blind = replace(SOUND, unseen=("ostium_r",))
    assert blind.measurements.ostium_distance_right_mm is None
    assert blind.measurements.ostium_distance_left_mm == pytest.approx(13)
    assert np.isfinite(blind.landmarks_lps_mm).all()
    assert blind.doubtful == ("ostium_r",)
    assert blind.warnings == ("The right coronary ostium does not show, so it gets no height.",)


def test_edited_points_are_measured_and_taken_at_the_user_s_word():
    before = replace(unsure_of("hinge_n", "commissure_lr"), unseen=("ostium_r", "ostium_l"))
    moved = regular_root()
    moved[NAMES.index("ostium_r"), 2] = 20
    after = before.edited(moved, np.isin(NAMES, ["hinge_n", "ostium_r"]))
    assert after.measurements.ostium_distance_right_mm == pytest.approx(20)
    assert after.doubtful == ("commissure_lr", "ostium_l")
    assert np.flatnonzero(np.isnan(after.uncertainties_mm)).tolist() == [1, 6]
    assert after.suitable_for_sizing
    assert not before.suitable_for_sizing


def test_editing_does_not_mend_the_scan():
    edited = replace(SOUND, scan_faults=("Thick slices.",)).edited(regular_root(), [True] * 8)
    assert edited.reasons_not_to_size == ("Thick slices.",)
