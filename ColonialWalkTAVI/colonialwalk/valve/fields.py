"""The parts of a scan that the valve's trees see. Like `ct.fields`, part of the model format."""

from colonialwalk.arrays import Points, Vector
from colonialwalk.ct.contrast import lumen_level_hu
from colonialwalk.ct.sampling import resample
from colonialwalk.ct.volume import CT
from colonialwalk.valve.landmarks import COMMISSURES


def heart_patch(ct: CT, centre_lps_mm: Vector) -> CT:
    return resample(ct, 2.0, 2.0, centre_lps_mm, radius_mm=52.0)


def root_patch(ct: CT, centre_lps_mm: Vector) -> CT:
    return resample(ct, 1.0, 1.3, centre_lps_mm, radius_mm=42.0)


def root_lumen_hu(patch: CT, landmarks_lps_mm: Points) -> float:
    """Measured between the commissures, above the leaflets and their calcium."""
    return lumen_level_hu(patch, landmarks_lps_mm[COMMISSURES].mean(axis=0))
