import json
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from colonialwalk.errors import InputError
from colonialwalk.report.markups import read_markups
from colonialwalk.report.plan_files import plan_text, write_plan
from colonialwalk.valve.landmarks import NAMES
from colonialwalk.valve.plan import ValvePlan
from engine.cli.running import document
from engine.phantoms import POSE, posed, regular_root

SOUND = ValvePlan(posed(regular_root()), np.full(8, 1.5), 400.0)
FAULTY = replace(SOUND, unseen=("ostium_r",), scan_faults=("Thick slices.",))


def written(plan, folder):
    write_plan(plan, folder)
    return document(folder / "plan.json")


def point_list(folder, *points, system="LPS"):
    markup = {"coordinateSystem": system, "controlPoints": points}
    (folder / "points.mrk.json").write_text(json.dumps({"markups": [markup]}))
    return folder / "points.mrk.json"


def test_the_plan_has_the_fields_that_users_rely_on(tmp_path):
    found = written(SOUND, tmp_path)
    expected = {
        "format": 1,
        "coordinate_system": "LPS",
        "warnings": [],
        "suitable_for_sizing": True,
        "sizing": [],
    }
    assert {name: found[name] for name in expected} == expected
    assert list(found["landmarks"]) == [
        *("hinge_r", "hinge_n", "hinge_l"),
        *("commissure_rn", "commissure_nl", "commissure_lr"),
        *("ostium_r", "ostium_l"),
    ]
    assert_allclose(
        [own["position"] for own in found["landmarks"].values()], SOUND.landmarks_lps_mm, atol=1e-3
    )
    assert {own["uncertainty_mm"] for own in found["landmarks"].values()} == {1.5}
    assert_allclose(found["hinge_plane"]["normal"], POSE[:3, 2], atol=1e-5)
    assert found["measurements"] == {
        "hinge_circle_diameter_mm": 24,
        "ostium_distance_left_mm": 13,
        "ostium_distance_right_mm": 16,
        "annulus_area_mm2": None,
        "annulus_perimeter_mm": None,
        "coronary_height_left_mm": None,
        "coronary_height_right_mm": None,
    }


def test_faults_show_in_the_file_and_in_the_text(tmp_path):
    found, text = written(FAULTY, tmp_path), plan_text(FAULTY)
    assert (found["suitable_for_sizing"], found["reasons_not_to_size"]) == (False, ["Thick slices."])
    assert [name for name, own in found["landmarks"].items() if not own["seen"]] == ["ostium_r"]
    assert found["measurements"]["ostium_distance_right_mm"] is None
    assert "Warning: Thick slices." in text
    assert [line.split()[0] for line in text.splitlines() if "NOT SEEN" in line] == ["ostium_r"]


def test_a_point_that_the_user_placed_has_no_uncertainty(tmp_path):
    found = written(SOUND.edited(SOUND.landmarks_lps_mm, np.arange(8) == 0), tmp_path)
    assert found["landmarks"]["hinge_r"]["uncertainty_mm"] is None


def test_the_point_list_reads_back(tmp_path):
    write_plan(SOUND, tmp_path)
    points = read_markups(tmp_path / "landmarks.mrk.json")
    assert tuple(points) == NAMES
    assert_allclose(list(points.values()), SOUND.landmarks_lps_mm, atol=1e-3)


def test_ras_is_converted_and_unplaced_points_are_left_out(tmp_path):
    placed = {"label": "a", "position": [1, 2, 3]}
    points = read_markups(
        point_list(tmp_path, placed, {"label": "b", "positionStatus": "undefined"}, system="RAS")
    )
    assert {label: list(position) for label, position in points.items()} == {"a": [-1, -2, 3]}


@pytest.mark.parametrize(
    ("positions", "reason"),
    [
        ([[1, 2]], "Cannot read"),
        ([[1, 2, np.nan]], "no finite position"),
        ([[1, 2, 3]] * 2, "the same label"),
    ],
)
def test_a_faulty_point_list_is_refused(tmp_path, positions, reason):
    with pytest.raises(InputError, match=reason):
        read_markups(point_list(tmp_path, *({"label": "a", "position": own} for own in positions)))
