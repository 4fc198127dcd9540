"""One volume's result in the scene, while the user edits, transforms, saves and deletes."""

import numpy as np
import pytest
import slicer
import vtk

from colonialwalk.ct.geometry import affine, rotation, transform
from colonialwalk.ct.volume import CT
from colonialwalk.ventricle import mesh
from colonialwalk.ventricle.label_map import SEGMENTS
from colonialwalk.ventricle.measurements import AHA_SEGMENTS, CONVENTION, CUT_OFF, aha_segments
from ColonialWalkTAVILib.scene.coordinates import RAS_TO_LPS, to_ras
from ColonialWalkTAVILib.scene.tables import read_rows
from ColonialWalkTAVILib.scene.volumes import add_volume, ct_from_volume
from LVShapeSegmentLib import segments
from slicer_host.probes import closed_volume_ml, open_scene, put_under_transform, save_scene

CAVITY, MYOCARDIUM = (kind.name for kind in SEGMENTS)
MID_ANTERIOR = AHA_SEGMENTS.index("mid anterior")
A_RIGID_MOTION = affine(rotation(np.array([0.2, -0.1, 0.3])), np.array([8.0, -20.0, 5.0]))


def voxels(result, segment_id):
    return slicer.util.arrayFromSegmentBinaryLabelmap(result.segmentation, segment_id, result.volume) > 0


def volume_ml(result, segment_id):
    return voxels(result, segment_id).sum() * np.prod(result.volume.GetSpacing()) / 1000


def table(result):
    return {item: value or remark for item, _unit, value, remark in read_rows(result.table)}


@pytest.fixture
def anterior_wall(true_mesh):
    """A point of the mid anterior endocardium, and one of its epicardium."""
    walls = mesh.walls_lps_mm(true_mesh)
    return walls[:, aha_segments(walls[0]) == MID_ANTERIOR].mean(axis=1)


def test_the_segments_are_the_engines_labels_on_the_scans_grid(a_result, a_beat, assert_measures):
    labels = a_beat.ventricles[0].labels
    for kind in SEGMENTS:
        segment = a_result.segmentation.GetSegmentation().GetSegment(kind.name)
        np.testing.assert_array_equal(
            voxels(a_result, kind.name), labels.on_grid(ct_from_volume(a_result.volume)) == kind.label
        )
        assert (segment.GetName(), segment.GetTerminology()) == (kind.name, kind.terminology)
        np.testing.assert_allclose(segment.GetColor(), np.divide(kind.colour_rgb, 255))
        assert (
            segments.layer_of(a_result.segmentation, kind.name).GetDimensions() == labels.labels.shape[::-1]
        )
    assert_measures(a_result.measurements, a_beat.ventricles[0].measurements)


def test_segment_editor_gets_the_scan_and_its_geometry(scene, a_result):
    node, expected = a_result.segmentation, scene.AddNewNodeByClass("vtkMRMLSegmentationNode")
    expected.SetReferenceImageGeometryParameterFromVolumeNode(a_result.volume)
    geometries = {
        own.GetSegmentation().GetConversionParameter("Reference image geometry") for own in (node, expected)
    }
    assert len(geometries) == 1
    assert node.GetNodeReference(node.GetReferenceImageGeometryReferenceRole()) is a_result.volume


def test_each_segment_has_a_closed_surface_round_its_voxels(a_result, true_mesh):
    for name, wall in zip((CAVITY, MYOCARDIUM), to_ras(mesh.walls_lps_mm(true_mesh)), strict=True):
        surface = a_result.segmentation.GetClosedSurfaceInternalRepresentation(name)
        assert closed_volume_ml(surface) == pytest.approx(volume_ml(a_result, name), rel=0.02)
        np.testing.assert_allclose(
            surface.GetBounds(), np.c_[wall.min(axis=0), wall.max(axis=0)].ravel(), atol=2
        )


def test_a_single_phase_has_no_figure_of_the_beat(a_result):
    rows = table(a_result)
    assert float(rows["Cavity volume at this phase"]) == pytest.approx(volume_ml(a_result, CAVITY), abs=0.051)
    assert (rows["Segments"], rows["Note"], len(rows)) == ("automatic", CONVENTION, 2 + 17 + 2)
    assert (a_result.beat, a_result.chart) == (None, None)


def test_figures_follow_a_stroke_and_its_undoing_with_no_panel_open(a_result, editor_of, anterior_wall):
    before, rows, editor = a_result.measurements, table(a_result), editor_of(a_result)
    editor.paint(CAVITY, anterior_wall[0], 8)
    after = a_result.measurements
    assert after.cavity_ml == pytest.approx(volume_ml(a_result, CAVITY))
    assert after.mass_g == pytest.approx(1.05 * volume_ml(a_result, MYOCARDIUM))
    assert after.mass_g < before.mass_g - 0.5
    assert np.argmax(np.subtract(before.thickness_mm, after.thickness_mm)) == MID_ANTERIOR
    assert (table(a_result)["Myocardial mass"], table(a_result)["Segments"]) == (
        f"{after.mass_g:.1f}",
        "edited",
    )
    editor.undo()
    assert table(a_result) == rows


def test_overlapping_segments_each_count_in_full(a_result, editor_of, anterior_wall):
    before, editor = a_result.measurements, editor_of(a_result)
    editor.allow_overlap()
    editor.paint(MYOCARDIUM, anterior_wall[0], 8)
    after = a_result.measurements
    assert a_result.segmentation.GetSegmentation().GetNumberOfLayers() == 2
    assert after.cavity_ml == pytest.approx(before.cavity_ml)
    assert after.mass_g == pytest.approx(1.05 * volume_ml(a_result, MYOCARDIUM))
    assert after.thickness_mm[MID_ANTERIOR] > before.thickness_mm[MID_ANTERIOR] + 0.3
    overlap_ml = (
        (voxels(a_result, CAVITY) & voxels(a_result, MYOCARDIUM)).sum()
        * np.prod(a_result.volume.GetSpacing())
        / 1000
    )
    assert f"overlap by {overlap_ml:.1f} ml" in table(a_result)["Warning"]


def test_voxels_are_read_only_after_they_change(
    a_result, editor_of, anterior_wall, add_noise_volume, monkeypatch
):
    reads, read_labels = [], segments.read_labels
    monkeypatch.setattr(
        segments, "read_labels", lambda *arguments: reads.append(1) or read_labels(*arguments)
    )
    add_noise_volume("Other")
    a_result.segmentation.GetSegmentation().GetSegment(CAVITY).SetName("Blood")
    assert not reads
    editor_of(a_result).paint(MYOCARDIUM, anterior_wall[1], 5)
    assert len(reads) == 1


@pytest.mark.parametrize("removal", ["RemoveSegment", "ClearSegment"])
@pytest.mark.parametrize(
    ("gone", "expected"), [(CAVITY, [False, True, True]), (MYOCARDIUM, [True, False, False])]
)
def test_a_deleted_or_emptied_segment_gives_no_number(a_result, removal, gone, expected):
    getattr(a_result.segmentation.GetSegmentation(), removal)(gone)
    rows = table(a_result)
    items = ("Cavity volume at this phase", "Myocardial mass", "Wall thickness 7, mid anterior")
    assert [bool(rows[item]) for item in items] == expected
    assert gone in rows["Warning"]


def test_other_segments_never_count_and_a_deleted_one_can_be_drawn_anew(a_result, editor_of, true_mesh):
    segmentation, editor = a_result.segmentation.GetSegmentation(), editor_of(a_result)
    segmentation.RemoveAllSegments()
    new_id = segmentation.AddEmptySegment("mine", "Thrombus")
    editor.paint(new_id, mesh.cavity_centre_lps_mm(true_mesh), 10)
    assert (a_result.measurements.cavity_ml, a_result.measurements.mass_g) == (None, None)
    segmentation.GetSegment(new_id).SetName(CAVITY)
    assert table(a_result)["Cavity volume at this phase"] == f"{volume_ml(a_result, new_id):.1f}"


def test_a_cut_off_ventricle_is_shown_within_the_scan_and_gets_no_figure(
    logic, beat_in, coarse_beat, true_mesh, editor_of
):
    ct = coarse_beat[0][0].ct
    last = int(ct.to_index(mesh.cavity_centre_lps_mm(true_mesh))[2])
    volume = add_volume(CT(ct.hu[:last], ct.index_to_lps), "Short")
    result = logic.show_beat(volume, beat_in(volume, true_mesh, cut_off=True))
    surface = result.segmentation.GetClosedSurfaceInternalRepresentation(CAVITY)
    assert closed_volume_ml(surface) == pytest.approx(volume_ml(result, CAVITY), rel=0.05)
    editor_of(result).paint(CAVITY, true_mesh[mesh.APEX], 5)
    assert {item: text for item, text in table(result).items() if text} == {
        "Segments": "edited",
        "Warning": CUT_OFF,
        "Note": CONVENTION,
    }


def test_a_second_run_reuses_the_nodes_of_an_untouched_result(
    scene, logic, a_result, beat_in, true_mesh, assert_measures
):
    node_count, other = scene.GetNumberOfNodes(), beat_in(a_result.volume, true_mesh + 3)
    assert logic.show_beat(a_result.volume, other) == a_result
    assert scene.GetNumberOfNodes() == node_count
    assert_measures(a_result.measurements, other.ventricles[0].measurements)


@pytest.mark.parametrize("edit", ["paint", "overlap", "rename", "recolour", "add", "move"])
def test_a_second_run_keeps_an_edited_segmentation(
    scene, logic, a_result, a_beat, editor_of, anterior_wall, edit
):
    segmentation, editor = a_result.segmentation.GetSegmentation(), editor_of(a_result)
    {
        "paint": lambda: editor.paint(CAVITY, anterior_wall.mean(axis=0), 1),
        "overlap": lambda: (editor.allow_overlap(), editor.paint(CAVITY, anterior_wall.mean(axis=0), 1)),
        "rename": lambda: segmentation.GetSegment(CAVITY).SetName("Blood"),
        "recolour": lambda: segmentation.GetSegment(CAVITY).SetColor(0, 0, 1),
        "add": lambda: segmentation.AddEmptySegment("Thrombus"),
        "move": lambda: put_under_transform(a_result.segmentation, affine(np.eye(3), np.array([2.0, 0, 0]))),
    }[edit]()
    edited, modified_at = a_result.phases, segments.layer_of(a_result.segmentation, CAVITY).GetMTime()
    new = logic.show_beat(a_result.volume, a_beat)
    assert logic.show_beat(a_result.volume, a_beat) == new
    assert logic.results == [a_result, new]
    assert (a_result.phases, segments.layer_of(a_result.segmentation, CAVITY).GetMTime()) == (
        edited,
        modified_at,
    )
    assert [own.segmentation.GetDisplayVisibility() for own in logic.results] == [False, True]
    scene.RemoveNode(new.segmentation)
    assert logic.result == a_result


def test_the_segments_lie_on_a_transformed_scan_move_with_it_and_survive_hardening(
    logic, a_volume, a_beat, beat_in, true_mesh, assert_measures
):
    upright = a_beat.ventricles[0]
    expected = upright.labels.on_grid(ct_from_volume(a_volume)) == 1
    parent = put_under_transform(a_volume, A_RIGID_MOTION)
    result = logic.show_beat(
        a_volume, beat_in(a_volume, transform(RAS_TO_LPS @ A_RIGID_MOTION @ RAS_TO_LPS, true_mesh))
    )
    np.testing.assert_array_equal(voxels(result, CAVITY), expected)
    surface = result.segmentation.GetClosedSurfaceInternalRepresentation(CAVITY)
    np.testing.assert_allclose(surface.GetPoint(0), to_ras(true_mesh[0]), atol=1e-3)
    assert_measures(result.measurements, upright.measurements)
    slicer.util.updateTransformMatrixFromArray(parent, np.diag([1.1, 1.1, 1.1, 1]) @ A_RIGID_MOTION)
    assert table(result)["Myocardial mass"] == f"{1.1**3 * upright.measurements.mass_g:.1f}"
    scaled = result.measurements
    for node in (a_volume, result.segmentation):
        node.HardenTransform()
        assert_measures(result.measurements, scaled)
        assert not result.holds_edits


def test_segments_left_behind_by_their_scan_get_no_thickness(a_result):
    put_under_transform(a_result.volume, affine(np.eye(3), np.array([60.0, 0, 0])))
    assert not any(a_result.measurements.thickness_mm)
    assert "no longer where it was found" in table(a_result)["Warning"]


def test_nothing_is_measured_under_a_non_linear_transform(scene, a_result):
    warp = scene.AddNewNodeByClass("vtkMRMLTransformNode")
    warp.SetAndObserveTransformFromParent(vtk.vtkThinPlateSplineTransform())
    a_result.segmentation.SetAndObserveTransformNodeID(warp.GetID())
    assert (table(a_result)["Myocardial mass"], a_result.holds_edits) == ("", True)
    assert "non-linear" in table(a_result)["Warning"]


@pytest.mark.parametrize("left_handed", [False, True])
def test_a_result_survives_saving_and_reopening(
    desktop,
    logic,
    coarse_beat,
    true_mesh,
    beat_in,
    editor_of,
    anterior_wall,
    assert_measures,
    tmp_path,
    faults,
    left_handed,
):
    ct = coarse_beat[0][0].ct
    reversal = affine(np.diag([1, 1, -1]), np.array([0, 0, len(ct.hu) - 1]))
    volume = add_volume(CT(ct.hu[::-1], ct.index_to_lps @ reversal) if left_handed else ct, "CT")
    before = logic.show_beat(volume, beat_in(volume, true_mesh, scan_warnings=('<"é" & 5 %>',))).measurements
    bundle = save_scene(tmp_path)
    desktop.close_scene()
    assert logic.result is None

    open_scene(bundle, faults)
    result = logic.result
    assert_measures(result.measurements, before)
    assert (result.holds_edits, result.warnings) == (False, ['<"é" & 5 %>'])
    assert result.segmentation.GetClosedSurfaceInternalRepresentation(MYOCARDIUM).GetNumberOfPoints() > 1000
    editor_of(result).paint(MYOCARDIUM, anterior_wall[1], 8)
    assert float(table(result)["Myocardial mass"]) > before.mass_g + 0.5


@pytest.mark.parametrize("role", ["segmentation", "volume"])
def test_deleting_a_node_empties_the_table(scene, logic, a_result, role):
    scene.RemoveNode(getattr(a_result, role))
    assert (logic.result, table(a_result).get("Myocardial mass", "")) == (None, "")


@pytest.mark.parametrize("role", ["segmentation", "table", "parameters"])
def test_a_new_run_replaces_a_deleted_node(scene, logic, a_volume, a_result, a_beat, role):
    expected = table(a_result)
    scene.RemoveNode(getattr(a_result, role))
    assert table(logic.show_beat(a_volume, a_beat)) == expected
