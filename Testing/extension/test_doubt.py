"""Doubtful and unseen points, in the panel, the table and the views."""

import dataclasses

import numpy as np
import pytest

from colonialwalk.ct.geometry import affine, rotation
from colonialwalk.report.plan_files import plan_document
from colonialwalk.valve.landmarks import NAMES
from ColonialWalkTAVILib.scene import nodes
from ColonialWalkTAVILib.scene.results import FORMAT
from ColonialWalkTAVILib.scene.tables import read_rows
from ColonialWalkTAVILib.valve.fiducials import ATTENTION_COLOUR
from ColonialWalkTAVILib.valve.states import PointState
from ColonialWalkTAVILib.widgets.parts import NO_VALUE
from slicer_host.probes import move_point, open_scene, put_under_transform, save_scene, slice_to_ras
from slicer_host.rendering import SliceMouse

UNSEEN_LABEL = "unseen ostium_l"
A_RIGID_MOTION = affine(rotation(np.array([0.2, -0.1, 0.3])), np.array([8.0, -20.0, 5.0]))


@pytest.fixture
def a_plan(a_plan):
    """The non-coronary hinge is doubtful, and the left ostium does not show."""
    radii_mm = np.array([1.2, 4.5, 1, 1, 1, 1, 1, 2])
    return dataclasses.replace(a_plan, uncertainties_mm=radii_mm, unseen=("ostium_l",))


def row(panel, name):
    return [panel.landmarks.widget.item(NAMES.index(name), column).text() for column in (2, 3)]


def amber_labels(result):
    markups = result.markups
    assert markups.GetDisplayNode().GetColor() == pytest.approx(ATTENTION_COLOUR)
    return [markups.GetNthControlPointLabel(n) for n in range(8) if not markups.GetNthControlPointSelected(n)]


def test_an_unedited_result_reports_what_the_command_would(a_result, a_plan):
    assert plan_document(a_result.plan) == plan_document(a_plan)
    np.testing.assert_equal(dataclasses.asdict(a_result.plan), dataclasses.asdict(a_plan))


def test_the_panel_says_which_points_to_check_and_why_not_to_size(panel, a_result):
    assert [row(panel, name) for name in ("hinge_r", "hinge_n", "ostium_l")] == [
        ["1.2 mm", "automatic"],
        ["4.5 mm", "DOUBTFUL"],
        [NO_VALUE, "NOT SEEN"],
    ]
    section = panel.measurements
    assert section.values["ostium_distance_left_mm"].text == NO_VALUE
    assert "NOT suitable" in section.verdict.text
    assert section.reasons.widget.text == f"• {a_result.plan.reasons_not_to_size[0]}"
    assert section.warnings.widget.text == f"• {a_result.plan.warnings[1]}"


def test_the_table_and_the_views_mark_the_same_points(a_result):
    cells = {item: (value, remark) for item, value, remark in read_rows(a_result.table)}
    assert cells["Left ostium centre to hinge plane"] == ("", "")
    assert cells["Non-coronary hinge: uncertainty (90 %)"] == ("4.5", "DOUBTFUL")
    assert cells["Left coronary ostium: uncertainty (90 %)"] == ("", "NOT SEEN")
    assert amber_labels(a_result) == ["hinge_n", UNSEEN_LABEL]


def test_placing_a_doubtful_hinge_clears_the_doubt_until_it_is_put_back(panel, a_result):
    move_point(a_result.markups, "hinge_n", (0.3, 0, 0))
    assert (row(panel, "hinge_n"), amber_labels(a_result)) == ([NO_VALUE, "moved"], [UNSEEN_LABEL])
    assert panel.measurements.verdict.text == "Scan and points are suitable for sizing"
    assert not panel.measurements.reasons.widget.visible
    move_point(a_result.markups, "hinge_n", (-0.3, 0, 0))
    assert row(panel, "hinge_n") == ["4.5 mm", "DOUBTFUL"]


def test_an_unseen_ostium_gets_its_figure_when_dragged_in_its_view(desktop, panel, a_result):
    guess_ras_mm = np.array(a_result.markups.GetNthControlPointPositionWorld(7))
    SliceMouse(desktop, "Green").drag(guess_ras_mm, guess_ras_mm + 4 * slice_to_ras("Green")[:3, 1])
    assert a_result.measurements.ostium_distance_left_mm == pytest.approx(12.62 + 4, abs=0.2)
    assert (row(panel, "ostium_l"), amber_labels(a_result)) == ([NO_VALUE, "moved"], ["hinge_n"])
    assert a_result.markups.GetNthControlPointLabel(7) == "ostium_l"


def test_an_unseen_ostium_can_be_deleted_and_placed_anew(a_result):
    a_result.markups.RemoveNthControlPoint(7)
    a_result.markups.AddControlPoint(0, -8, 24, "ostium_l")
    assert (a_result.plan.unseen, a_result.statuses["ostium_l"].state) == ((), PointState.MOVED)


def test_renaming_an_unseen_ostium_does_not_place_it(a_result):
    a_result.markups.SetNthControlPointLabel(7, "Left main")
    assert (a_result.plan.unseen, amber_labels(a_result)) == (("ostium_l",), ["hinge_n", "Left main"])


@pytest.mark.parametrize("harden", [False, True])
@pytest.mark.parametrize("role", ["volume", "markups"])
def test_transforming_scan_and_points_apart_places_no_point(a_result, role, harden):
    move_point(a_result.markups, "hinge_r", (1, 0, 0))
    put_under_transform(getattr(a_result, role), A_RIGID_MOTION)
    if harden:
        getattr(a_result, role).HardenTransform()
    states = [status.state for status in a_result.statuses.values()]
    assert states == [PointState.MOVED] + [PointState.DISPLACED] * 7
    assert a_result.plan.doubtful == ("hinge_n", "ostium_l")
    assert a_result.measurements.ostium_distance_left_mm is None
    assert "transformed apart" in a_result.plan.reasons_not_to_size[0]


def test_doubts_and_edits_outlast_hardening_and_reopening(desktop, logic, a_result, tmp_path, faults):
    move_point(a_result.markups, "hinge_r", (1, 0, 0))
    before = a_result.statuses, read_rows(a_result.table), amber_labels(a_result)
    for node in (a_result.volume, a_result.markups):
        put_under_transform(node, A_RIGID_MOTION)
        node.HardenTransform()
    bundle = save_scene(tmp_path)
    desktop.close_scene()
    open_scene(bundle, faults)
    assert (logic.result.statuses, read_rows(logic.result.table), amber_labels(logic.result)) == before
    move_point(logic.result.markups, UNSEEN_LABEL, (0, 0, 1))
    assert logic.result.plan.unseen == ()


def test_a_new_plan_replaces_the_marks(logic, a_result, a_plan):
    logic.show_plan(a_result.volume, dataclasses.replace(a_plan, uncertainties_mm=np.ones(8), unseen=()))
    assert (a_result.markups.GetNumberOfControlPoints(), amber_labels(a_result)) == (8, [])


def test_a_result_in_a_later_format_is_left_alone(logic, a_result):
    rows = read_rows(a_result.table)
    nodes.write_value(a_result.parameters, "Format", FORMAT + 1)
    move_point(a_result.markups, "hinge_r", (5, 0, 0))
    assert (logic.result, read_rows(a_result.table)) == (None, rows)
