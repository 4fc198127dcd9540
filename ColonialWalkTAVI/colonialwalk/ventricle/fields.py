"""The parts of a scan that the ventricle's trees see. Like `ct.fields`, part of the model format."""

import numpy as np

from colonialwalk.arrays import Points, Vector
from colonialwalk.ct.sampling import resample
from colonialwalk.ct.volume import CT
from colonialwalk.ventricle import mesh


def heart_patch(ct: CT, centre_lps_mm: Vector) -> CT:
    return resample(ct, 2.0, 2.0, centre_lps_mm, radius_mm=88.0)


def wall_patch(ct: CT, mesh_lps_mm: Points) -> CT:
    centre = (mesh_lps_mm.min(axis=0) + mesh_lps_mm.max(axis=0)) / 2
    return resample(ct, 1.1, 1.6, centre, radius_mm=min(np.abs(mesh_lps_mm - centre).max() + 10, 90))


def cavity_level_hu(patch: CT, mesh_lps_mm: Points) -> float:
    """The median over the inner half of the basal and mid cavity, which is clear of papillary muscles."""
    rings = mesh_lps_mm[mesh.SPOKES : 4 * mesh.SPOKES].reshape(3, mesh.SPOKES, 3)
    centres = rings.mean(axis=1, keepdims=True)
    points = centres + np.linspace(0.1, 0.55, 6)[:, None, None, None] * (rings - centres)
    inside = patch.contains(points)
    return float(np.median(patch.hu_at(points[inside] if inside.any() else points)))
