"""The three views of a scan that the trees see, in training and in the search alike.

These figures are part of the model format: a stored model is only right with the ones it was trained on.
"""

from colonialwalk.arrays import Points, Vector
from colonialwalk.ct.contrast import lumen_level_hu
from colonialwalk.ct.sampling import Field, resample, window
from colonialwalk.ct.volume import CT
from colonialwalk.valve.landmarks import COMMISSURES

_DIMMEST_LUMEN_HU = 100.0


def whole_field(ct: CT) -> Field:
    """Clipped low, so that it hardly matters which chambers the contrast has reached."""
    return window(resample(ct, spacing_mm=4.0, blur_mm=0.0), -400.0, 200.0)


def heart_patch(ct: CT, centre_lps_mm: Vector) -> CT:
    return resample(ct, 2.0, 2.0, centre_lps_mm, radius_mm=52.0)


def root_patch(ct: CT, centre_lps_mm: Vector) -> CT:
    return resample(ct, 1.0, 1.3, centre_lps_mm, radius_mm=42.0)


def lumen_field(patch: CT, lumen_hu: float) -> Field:
    """From fat to just above the aorta, so that one model serves every contrast level."""
    return window(patch, -100.0, 1.3 * max(lumen_hu, _DIMMEST_LUMEN_HU))


def root_lumen_hu(patch: CT, landmarks_lps_mm: Points) -> float:
    """Measured between the commissures, above the leaflets and their calcium."""
    return lumen_level_hu(patch, landmarks_lps_mm[COMMISSURES].mean(axis=0))
