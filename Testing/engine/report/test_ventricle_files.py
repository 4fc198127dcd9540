import io
from xml.etree import ElementTree

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from colonialwalk.ct.reading import read_ct
from colonialwalk.report.bullseye import bullseye_png
from colonialwalk.report.ventricle_files import beat_text, write_beat
from colonialwalk.ventricle.label_map import label_map
from colonialwalk.ventricle.measurements import AHA_SEGMENTS
from colonialwalk.ventricle.mesh import Surface
from colonialwalk.ventricle.segmentation import Beat, Ventricle
from engine.cli.running import document
from engine.phantoms import blank_about, bowl, distances_mm, hemisphere_ml, posed

GRID = blank_about(posed(bowl(30, 8)))


def beat_of(*radii_mm, cut_off=False):
    meshes = [posed(bowl(radius_mm, 8)) for radius_mm in radii_mm]
    ventricles = tuple(Ventricle(own, label_map(GRID, own), 400.0, cut_off) for own in meshes)
    return Beat(ventricles, tuple(100 * n / len(meshes) for n in range(len(meshes))))


def written(beat, folder):
    write_beat(beat, [GRID] * len(beat.ventricles), folder)
    return document(folder / "lv.json")


def read_surface(path):
    points, corners, _ = (
        np.array(own.text.split(), float) for own in ElementTree.parse(path).iter("DataArray")
    )
    return Surface(points.reshape(-1, 3), corners.astype(int).reshape(-1, 3))


def test_labels_surfaces_and_figures_agree(tmp_path):
    beat = beat_of(30)
    figures = written(beat, tmp_path)["measurements"]
    assert figures["cavity_volume_ml"] == pytest.approx(hemisphere_ml(30), rel=0.01)
    assert figures["wall_thickness_mm"] == pytest.approx(dict.fromkeys(AHA_SEGMENTS, 8), abs=0.4)
    labels = read_ct(tmp_path / "lv.seg.nrrd")
    assert_array_equal(labels.hu, beat.ventricles[0].labels.on_grid(GRID))
    assert_allclose(labels.index_to_lps, GRID.index_to_lps)
    for name, radius_mm in (("endocardium", 30), ("epicardium", 38)):
        surface = read_surface(tmp_path / f"{name}.vtp")
        assert surface.volume_ml == pytest.approx(hemisphere_ml(radius_mm), rel=0.01)
        assert distances_mm(surface.vertices_lps_mm, posed(np.zeros(3))).max() < radius_mm + 0.1


def test_a_single_phase_never_speaks_of_diastole_or_ejection(tmp_path):
    beat = beat_of(30)
    written(beat, tmp_path)
    for text in ((tmp_path / "lv.json").read_text(), beat_text(beat)):
        assert "Papillary muscles and trabeculae count as cavity" in text
        assert not any(word in text.lower() for word in ("diastol", "ejection"))


def test_a_beat_shows_its_fullest_phase_and_keeps_every_one(tmp_path):
    found = written(beat_of(28, 24, 22, 26, 30), tmp_path)
    assert (found["beat"]["shown_phase"], found["phase_percent"]) == (5, 80)
    assert found["beat"]["ejection_fraction_percent"] == pytest.approx(100 * (1 - (22 / 30) ** 3), abs=0.5)
    assert (tmp_path / "lv.seg.nrrd").read_bytes() == (tmp_path / "lv_phase_05.seg.nrrd").read_bytes()
    assert len(list(tmp_path.glob("lv_phase_*"))) == 5
    written(beat_of(30), tmp_path)
    assert not list(tmp_path.glob("lv_phase_*"))


def test_a_ventricle_that_is_cut_off_has_nulls_and_a_warning(tmp_path):
    beat = beat_of(30, cut_off=True)
    figures = written(beat, tmp_path)["measurements"]
    assert {
        figures["cavity_volume_ml"],
        figures["myocardial_mass_g"],
        *figures["wall_thickness_mm"].values(),
    } == {None}
    assert "Warning: The ventricle reaches the edge" in beat_text(beat)


def bullseye_place(word):
    """The mean pixel (x, y) of the segments whose names have the word."""
    plain, marked = (
        np.array(Image.open(io.BytesIO(bullseye_png([mm if word in name else 8 for name in AHA_SEGMENTS]))))
        for mm in (8, 15)
    )
    return np.argwhere((plain != marked).any(axis=-1)).mean(axis=0)[::-1]


@pytest.mark.parametrize(
    ("word", "way"),
    [("septal", (-1, 0)), ("lateral", (1, 0)), ("anterior", (0, -1)), ("basal inferoseptal", (-0.87, 0.5))],
)
def test_the_bull_s_eye_has_the_septum_on_the_left_and_the_anterior_wall_on_top(word, way):
    offset = bullseye_place(word) - bullseye_place("apex")
    assert np.linalg.norm(offset) > 80
    assert_allclose(offset / np.linalg.norm(offset), way, atol=0.05)
