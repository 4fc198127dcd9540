import numpy as np
import pytest

from colonialwalk.study.cases import Case, LabelledScan
from colonialwalk.study.evaluation import Evaluation, Outcome, evaluate
from colonialwalk.study.scores import valve_figures, ventricle_figures
from colonialwalk.valve.landmarks import NAMES
from colonialwalk.valve.model import load_valve_model
from colonialwalk.ventricle.model import load_ventricle_model
from engine.phantoms import SPOILED


def test_valve_errors_are_the_distances_from_the_labels_that_exist(scan, plan):
    labels = plan.landmarks_lps_mm.copy()
    labels[NAMES.index("ostium_l")] += 14 * plan.measurements.plane.normal_lps
    labels[NAMES.index("ostium_r")] = np.nan
    figures = valve_figures(load_valve_model(), LabelledScan(scan.ct, labels))
    expected = {
        "mean_error_mm": 2,
        "ostium_l_error_mm": 14,
        "ostium_distance_left_error_mm": 14,
        "ostium_distance_right_error_mm": np.nan,
        "hinge_circle_diameter_error_mm": 0,
        "plane_cosine_distance": 0,
        "covered_share": 6 / 7,
        "gross_errors_unflagged": 1,
        "unlabelled_ostia_seen": 1,
    }
    assert {name: figures[name] for name in expected} == pytest.approx(expected, abs=1e-6, nan_ok=True)


def test_volume_and_mass_errors_are_shares_of_the_truth(scan, ventricle):
    centre = ventricle.mesh_lps_mm.mean(axis=0)
    doubled = centre + np.cbrt(2) * (ventricle.mesh_lps_mm - centre)
    figures = ventricle_figures(load_ventricle_model(), LabelledScan(scan.ct, ventricle=doubled))
    assert (figures["volume_error_percent"], figures["mass_error_percent"]) == pytest.approx((50, 50), abs=1)


def test_a_refused_scan_is_an_outcome_without_figures(scan):
    empty = LabelledScan(SPOILED["air"][0](scan.ct), scan.landmarks_lps_mm)
    (outcome,) = evaluate(load_valve_model(), [Case("empty", "real", lambda: empty)]).outcomes
    assert "no contrast" in outcome.refusal
    assert outcome.figures == {}


def test_headlines_keep_groups_apart_and_count_only_scored_scans():
    errors_mm = [("real", 2), ("simulated", 0.5), ("real", 3), ("real", np.nan)]
    outcomes = [Outcome("a case", group, {"mean_error_mm": mm}) for group, mm in errors_mm]
    assert Evaluation(outcomes).headlines_mm() == {
        "2 unseen real scans": 2.5,
        "1 unseen simulated scans": 0.5,
    }
