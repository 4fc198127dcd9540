import numpy as np
import pytest
import slicer

from colonialwalk.errors import NoResultError
from colonialwalk.ventricle import mesh
from colonialwalk.ventricle.label_map import SEGMENTS
from colonialwalk.ventricle.measurements import AHA_SEGMENTS, aha_segments
from ColonialWalkTAVILib.scene.coordinates import to_ras
from ColonialWalkTAVILib.scene.volumes import add_volume
from ColonialWalkTAVILib.valve.logic import ValveLogic
from slicer_host.desktop import STOCK_VIEWS
from slicer_host.probes import assert_refused, pixel_to_ras, slice_to_ras
from slicer_host.rendering import SliceRenderer, ThreeDRenderer

UP, LEFT, RIGHT = (0, 1), (-1, 0), (1, 0)


def in_view_mm(view, points_lps_mm):
    """Screen right, screen up, and off the slice."""
    matrix = slice_to_ras(view)
    return (to_ras(points_lps_mm) - matrix[:3, 3]) @ matrix[:3, :3]


def pixels_of(picture, colour_rgb):
    return (np.abs(picture - np.array(colour_rgb)) < 12).all(axis=2)


@pytest.mark.parametrize(
    ("view", "walls", "side"),
    [
        ("Red", ["mid anterior"], UP),
        ("Red", ["mid anteroseptal", "mid inferoseptal"], LEFT),
        ("Green", ["mid anteroseptal", "mid inferoseptal"], LEFT),
        ("Green", ["apex"], UP),
        ("Yellow", ["mid anterior"], UP),
        ("Yellow", ["apex"], RIGHT),
    ],
)
def test_each_wall_is_where_the_standard_views_have_it(a_result, true_mesh, view, walls, side):
    endocardium = mesh.walls_lps_mm(true_mesh)[0]
    own = np.isin(aha_segments(endocardium), [AHA_SEGMENTS.index(wall) for wall in walls])
    offset_mm = in_view_mm(view, endocardium[own].mean(axis=0))[:2]
    assert offset_mm @ side > 0.9 * np.linalg.norm(offset_mm)


def test_the_short_axis_is_seen_from_the_apex_and_the_long_axes_hold_it(a_result, true_mesh):
    axis_lps_mm = np.array(mesh.long_axis_lps_mm(true_mesh))
    right, up = slice_to_ras("Red")[:3, :2].T
    towards_apex = to_ras(axis_lps_mm[1] - axis_lps_mm[0])
    np.testing.assert_allclose(np.cross(right, up), towards_apex / np.linalg.norm(towards_apex), atol=1e-6)
    for view in ("Green", "Yellow"):
        np.testing.assert_allclose(in_view_mm(view, axis_lps_mm)[:, 2], 0, atol=1e-6)


def test_both_segments_are_drawn_whole_and_shrink_with_the_beat(desktop, a_sequence_result, a_sequence):
    renderers = [SliceRenderer(desktop, "Green"), ThreeDRenderer(desktop, (200, 200))]
    pictures = []
    for number in (0, 2):
        a_sequence.browser.SetSelectedItemNumber(number)
        pictures.append([renderer.picture().astype(int) for renderer in renderers])
    for kind in SEGMENTS:
        diastole, systole = (pixels_of(long_axis, kind.colour_rgb) for long_axis, _surfaces in pictures)
        assert diastole.sum() == diastole[5:-5, 5:-5].sum() > systole.sum() > 500
    # In 3D the background is blue, the muscle tints it green, and the cavity shows red through it.
    red, green, _blue = np.moveaxis([surfaces for _long_axis, surfaces in pictures], -1, 0)
    cavity, muscle = (shown.sum(axis=(1, 2)) for shown in (red > green + 20, green > red + 10))
    assert 0.8 * cavity[0] > cavity[1] > 500
    assert muscle.min() > 500


def test_restoring_brings_back_slices_camera_and_layout(desktop, scene, logic, a_sequence, a_whole_beat):
    def views():
        slices = [pixel_to_ras(name).ravel() for name in STOCK_VIEWS]
        return np.r_[
            *slices, desktop.camera.GetPosition(), desktop.camera.GetFocalPoint(), layout.GetViewArrangement()
        ]

    layout = scene.GetFirstNodeByClass("vtkMRMLLayoutNode")
    before = views()
    logic.show_beat(a_sequence.volume, a_whole_beat)
    logic.align_views()
    assert layout.GetViewArrangement() == layout.SlicerLayoutConventionalPlotView
    np.testing.assert_allclose(desktop.camera.GetFocalPoint(), slice_to_ras("Red")[:3, 3])
    logic.restore_views()
    np.testing.assert_allclose(views(), before, atol=1e-4)


def test_only_the_shown_scans_results_are_drawn(logic, a_result, a_plan, coarse_beat, beat_in):
    def shown():
        return [bool(own.overlay.GetDisplayVisibility()) for own in (a_result, valve, other)]

    valve = ValveLogic().show_plan(a_result.volume, a_plan)
    assert a_result.segmentation.GetDisplayVisibility()
    volume = add_volume(coarse_beat[1][0].ct, "Other")
    other = logic.show_beat(volume, beat_in(volume, coarse_beat[1][1]))
    assert shown() == [False, False, True]
    ValveLogic().align_views()
    assert shown() == [False, True, False]


def test_the_plot_of_another_scan_is_not_left_on_show(scene, logic, a_sequence_result, a_volume, a_beat):
    logic.show_beat(a_volume, a_beat)
    assert scene.GetFirstNodeByClass("vtkMRMLPlotViewNode").GetPlotChartNode() is None


def test_without_a_result_the_views_stay(logic, a_volume):
    logic.choose(a_volume)
    assert_refused(logic.align_views, NoResultError, "no segmentation")
    assert slicer.util.getNodesByClass("vtkMRMLSegmentationNode") == []
