"""The bundled model on scans that it has not seen."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from colonialwalk.ct.geometry import affine
from colonialwalk.ct.phases import Phase
from colonialwalk.ct.volume import CT
from colonialwalk.errors import NoResultError
from colonialwalk.study.distances import wall_errors_mm
from colonialwalk.study.ventricle_training import PAPER_SEARCH
from colonialwalk.valve.landmarks import HINGES
from colonialwalk.ventricle import mesh
from colonialwalk.ventricle.model import load_ventricle_model
from colonialwalk.ventricle.segmentation import segment_beat, segment_ventricle
from engine import phantoms
from engine.ct.scans import voxel_centres_lps_mm
from engine.phantoms import RESTORED, SPOILED, above, below, distances_mm, with_voxels


def assert_cut_off(found):
    figures = found.measurements
    assert found.cut_off
    assert {figures.cavity_ml, figures.mass_g, *figures.thickness_mm} == {None}
    assert "reaches the edge of the scan" in figures.warnings[0]


def test_walls_volume_and_mass_are_close_to_the_truth(gated_scans):
    for scan in gated_scans:
        found = segment_ventricle(scan.ct)
        cavity_ml, whole_ml = (surface.volume_ml for surface in mesh.surfaces(scan.mesh_lps_mm))
        assert max(wall_errors_mm(found.mesh_lps_mm, scan.mesh_lps_mm)) < 0.8
        assert found.measurements.cavity_ml == pytest.approx(cavity_ml, rel=0.05)
        assert found.measurements.mass_g == pytest.approx(1.05 * (whole_ml - cavity_ml), rel=0.1)
        assert found.scan_warnings == ()


def test_the_papers_single_start_is_a_setting_of_the_same_search(scan, ventricle):
    found = segment_ventricle(scan.ct, replace(load_ventricle_model(), settings=PAPER_SEARCH))
    papers_mm, ours_mm = (
        sum(wall_errors_mm(own.mesh_lps_mm, scan.mesh_lps_mm)) for own in (found, ventricle)
    )
    assert ours_mm < papers_mm < 3


def test_one_seed_gives_one_mesh(scan, ventricle):
    assert_array_equal(segment_ventricle(scan.ct).mesh_lps_mm, ventricle.mesh_lps_mm)
    assert (
        0 < distances_mm(segment_ventricle(scan.ct, seed=1).mesh_lps_mm, ventricle.mesh_lps_mm).mean() < 1.5
    )


@pytest.mark.parametrize("way", RESTORED)
def test_how_the_voxels_are_stored_does_not_matter(scan, ventricle, way):
    found = segment_ventricle(RESTORED[way](scan.ct))
    assert distances_mm(found.mesh_lps_mm, ventricle.mesh_lps_mm).max() < 0.5
    assert found.measurements.cavity_ml == pytest.approx(ventricle.measurements.cavity_ml, rel=0.005)


def test_a_ventricle_cut_by_the_scan_s_edge_gets_no_figures(scan):
    assert_cut_off(segment_ventricle(above(scan.ct, scan.mesh_lps_mm[:, 2].min() + 6)))


@pytest.mark.parametrize("clearance_mm", [-4, 8])
def test_only_a_round_field_of_view_that_cuts_the_wall_takes_its_figures(scan, clearance_mm):
    # The circle touches the sides of its square, and meets the wall towards a corner.
    radius_mm, diagonal = 80, np.array([1, -1]) / np.sqrt(2)
    outermost = scan.mesh_lps_mm[(scan.mesh_lps_mm[:, :2] @ diagonal).argmax(), :2]
    centre = np.rint(outermost - (radius_mm - clearance_mm) * diagonal)
    grid = affine(np.eye(3), np.r_[centre - radius_mm, scan.ct.index_to_lps[2, 3]])
    square = CT(np.zeros((scan.ct.size[2], 2 * radius_mm + 1, 2 * radius_mm + 1), np.int16), grid)
    points = voxel_centres_lps_mm(square)
    hu = np.where(distances_mm(points[..., :2], centre) <= radius_mm, scan.ct.hu_at(points), -2000)
    found = segment_ventricle(with_voxels(square, hu.astype(np.int16)))
    assert square.contains(found.mesh_lps_mm).all()
    assert (found.measurements.cavity_ml is None) == (clearance_mm < 0)


def test_the_ventricle_is_found_with_the_aortic_valve_out_of_view(scan):
    found = segment_ventricle(below(scan.ct, scan.landmarks_lps_mm[HINGES, 2].mean() - 3))
    assert max(wall_errors_mm(found.mesh_lps_mm, scan.mesh_lps_mm)) < 1.5
    assert_cut_off(found)


def test_weak_contrast_is_warned_of(scan, ventricle):
    (warning,) = segment_ventricle(phantoms.with_contrast(scan.ct, ventricle.cavity_hu, 170)).scan_warnings
    assert "its wall is faint" in warning


@pytest.mark.parametrize("fault", SPOILED)
def test_what_is_no_contrast_ct_of_a_heart_is_refused_with_its_cause(scan, fault):
    spoil, cause = SPOILED[fault]
    with pytest.raises(NoResultError, match=cause):
        segment_ventricle(spoil(scan.ct))


def test_a_crop_without_the_ventricle_is_refused(scan):
    with pytest.raises(NoResultError, match=r"Found no .*left ventricle"):
        segment_ventricle(above(scan.ct, scan.mesh_lps_mm[:, 2].max()))


@pytest.mark.parametrize("axis", range(3))
def test_a_mirrored_scan_is_refused(gated_scans, axis):
    mirror = np.diag(np.where(np.arange(4) == axis, -1.0, 1.0))
    for own in gated_scans:
        with pytest.raises(NoResultError, match=r"mirrored|Found no"):
            segment_ventricle(CT(own.ct.hu, mirror @ own.ct.index_to_lps))


def test_a_single_phase_gives_no_ejection_fraction(scan):
    figures = segment_beat([Phase(scan.ct, 75)]).measurements
    assert (figures.end_diastolic_ml, figures.ejection_percent) == (None, None)


def test_a_refusal_names_its_phase(scan):
    with pytest.raises(NoResultError, match=r"^Phase 2 of 2: .*no contrast"):
        segment_beat([Phase(scan.ct), Phase(SPOILED["air"][0](scan.ct))])
