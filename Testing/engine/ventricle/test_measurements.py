from dataclasses import astuple

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from colonialwalk.ventricle import mesh
from colonialwalk.ventricle.label_map import CAVITY, MYOCARDIUM, LabelMap, label_map
from colonialwalk.ventricle.measurements import AHA_SEGMENTS, aha_segments, measure_beat, measure_ventricle
from engine.ct.scans import voxel_centres_lps_mm
from engine.phantoms import below, blank_about, bowl, distances_mm, hemisphere_ml, labels_of, patient, posed

BEAT_ML = [120, 100, 60, 48, 70, 100, 110, 115]


def measured(mesh_lps_mm):
    return measure_ventricle(labels_of(mesh_lps_mm), mesh_lps_mm, cut_off=False)


def test_labels_lie_where_the_walls_are_even_in_a_scan_that_cuts_them():
    ct = below(blank_about(bowl(30, 8)), 20)
    labels, centres = label_map(ct, bowl(30, 8)), voxel_centres_lps_mm(ct)
    radii_mm = distances_mm(centres, 0)
    expected = np.select([centres[..., 2] < 0, radii_mm < 30, radii_mm < 38], [0, CAVITY, MYOCARDIUM])
    clear = np.abs(np.abs(radii_mm - 34) - 4) > 0.3
    assert_array_equal(labels.on_grid(ct)[clear], expected[clear])
    assert_array_equal(labels.at(centres), labels.on_grid(ct))


@pytest.mark.parametrize(("radius_mm", "wall_mm"), [(30, 8), (22, 14), (36, 4)])
def test_a_hemisphere_measures_what_geometry_says(radius_mm, wall_mm):
    found = measured(posed(bowl(radius_mm, wall_mm)))
    muscle_ml = hemisphere_ml(radius_mm + wall_mm) - hemisphere_ml(radius_mm)
    assert found.cavity_ml == pytest.approx(hemisphere_ml(radius_mm), rel=0.01)
    assert found.mass_g == pytest.approx(1.05 * muscle_ml, rel=0.015)
    assert_allclose(found.thickness_mm, [wall_mm] * 17, atol=0.4)


def test_a_thick_septum_shows_in_the_septal_segments():
    # The septum's middle is 45 degrees on from the aortic valve, between spokes 1 and 2.
    found = measured(posed(bowl(30, [15] * 4 + [8] * 8)))
    thick = {name for name, mm in zip(AHA_SEGMENTS, found.thickness_mm, strict=True) if mm > 12}
    assert thick == {name for name in AHA_SEGMENTS if "septal" in name}


def test_segments_lie_where_their_names_say_in_a_patient():
    subject = patient(0)
    wall = mesh.walls_lps_mm(subject.mesh_lps_mm)[0]
    at = {name: wall[aha_segments(wall) == n].mean(axis=0) for n, name in enumerate(AHA_SEGMENTS)}
    for level in ("basal", "mid"):
        assert at[f"{level} anterior"][2] > at[f"{level} inferior"][2] + 15
        assert at[f"{level} anteroseptal"][1] < at[f"{level} inferolateral"][1] - 15
        assert at[f"{level} inferoseptal"][0] < at[f"{level} anterolateral"][0] - 15
    assert at["apical septal"][1] < at["apical lateral"][1] - 5
    down = [at[name] for name in ("basal inferior", "mid inferior", "apical inferior", "apex")]
    assert (np.diff(distances_mm(np.array(down), wall[-1])) < 0).all()


def test_figures_follow_edited_labels():
    labels = labels_of(bowl())
    all_cavity = LabelMap(np.minimum(labels.labels, CAVITY), labels.index_to_lps)
    found = measure_ventricle(all_cavity, bowl(), cut_off=False)
    assert found.cavity_ml == pytest.approx(hemisphere_ml(38), rel=0.03)
    assert {found.mass_g, *found.thickness_mm} == {None}


@pytest.mark.parametrize("percents", [np.arange(8) * 12.5, np.arange(8) * 12.5 + 30, [None] * 8], ids=str)
def test_a_whole_beat_gives_volumes_and_ejection_fraction(percents):
    assert astuple(measure_beat(BEAT_ML, percents)) == (120, 48, 72, pytest.approx(60), ())


@pytest.mark.parametrize(
    ("cavities_ml", "percents", "reason"),
    [
        ([120], [75], "the scan has 1"),
        ([120, 48], [0, 40], "the scan has 2"),
        (BEAT_ML, np.arange(8) * 5 + 20, "leave out 65 % of the beat"),
        (BEAT_ML[3:], [None] * 5, "only part of the beat"),
        ([100] * 8, [None] * 8, "only part of the beat"),
        ([*BEAT_ML[:7], None], np.arange(8) * 12.5, "a phase has no volume"),
    ],
)
def test_part_of_a_beat_gives_no_figure_and_says_why(cavities_ml, percents, reason):
    *figures, (warning,) = astuple(measure_beat(cavities_ml, percents))
    assert figures == [None] * 4
    assert reason in warning
