import numpy as np
import pytest

from colonialwalk.ct.contrast import display_window_hu, lumen_level_hu
from colonialwalk.ct.volume import AIR_HU
from engine.ct.scans import on_grid


@pytest.fixture
def vessel():
    """Along z, with a calcified leaflet across its middle."""

    def hu_at(points_lps_mm):
        blood_hu = np.where(np.abs(points_lps_mm[..., 2]) < 1, 1500, 350)
        return np.where(np.linalg.norm(points_lps_mm[..., :2], axis=-1) < 10, blood_hu, -80)

    return on_grid(hu_at, np.eye(3), np.zeros(3))


@pytest.mark.parametrize(("height_mm", "level_hu"), [(0, 350), (13, 350), (100, AIR_HU)])
def test_the_level_ignores_calcium_and_what_was_not_scanned(vessel, height_mm, level_hu):
    assert lumen_level_hu(vessel, np.array([0.0, 0.0, height_mm])) == level_hu


@pytest.mark.parametrize("lumen_hu", [150, 400, 900])
def test_the_window_shows_fat_dark_and_blood_light_grey(lumen_hu):
    fat, blood = np.interp([-100, lumen_hu], display_window_hu(lumen_hu), [0, 1])
    assert 0 < fat < 0.15
    assert 0.55 < blood < 0.8
