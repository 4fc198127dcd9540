"""Whether a found mesh is a ventricle, and whether all of it is in view."""

import numpy as np

from colonialwalk.arrays import Array, Points
from colonialwalk.ct.contrast import LEAST_CONTRAST_HU
from colonialwalk.ct.volume import CT
from colonialwalk.ventricle import mesh

# On ventricles the starts end about 1 mm apart, and nearly all of the wall is muscle. Elsewhere in a
# chest they end 4 mm or more apart, and under three quarters of the wall looks like muscle.
_WIDEST_SPREAD_MM = 3.0
_LEAST_MUSCLE = 0.85
_EDGE_MARGIN_MM = 1.5  # a mesh stops a little short of an edge that cuts the wall
_PADDING_HU = -1000


def objection(ct: CT, patch: CT, mesh_lps_mm: Points, cavity_hu: float, spread_mm: float) -> str | None:
    """Why this is no result, if it is none."""
    if cavity_hu < LEAST_CONTRAST_HU:
        return (
            f"Found no contrast-filled left ventricle: the likeliest place measures {cavity_hu:.0f} HU. "
            "The scan has no contrast in the left heart, or the ventricle is not in view."
        )
    mid_wall = mesh.walls_lps_mm(mesh_lps_mm).mean(axis=0)[4 * mesh.FINE_SPOKES :]
    wall_hu = patch.hu_at(mid_wall[_in_view(ct, mid_wall)])
    muscle = np.count_nonzero((wall_hu > 0) & (wall_hu < 0.85 * cavity_hu))
    if not spread_mm <= _WIDEST_SPREAD_MM or muscle < _LEAST_MUSCLE * max(len(wall_hu), len(mid_wall) / 2):
        return "Found no left ventricle: it is not in view, most of it is cut off, or its wall does not show."
    return None


def is_cut_off(ct: CT, mesh_lps_mm: Points) -> bool:
    epicardium = mesh.walls_lps_mm(mesh_lps_mm)[1]
    beyond = epicardium + _EDGE_MARGIN_MM * mesh.wall_normals(epicardium)
    return not _in_view(ct, np.vstack([beyond, mesh_lps_mm])).all()


def _in_view(ct: CT, points_lps_mm: Points) -> Array:
    """Within the scan, and not in the padding about the round field that most scanners reconstruct."""
    from_middle = 2 * ct.to_index(points_lps_mm) / (ct.size - 1) - 1
    in_slice = np.delete(from_middle, np.abs(ct.index_to_lps[2, :3] / ct.spacing_mm).argmax(), axis=1)
    padded = (np.linalg.norm(in_slice, axis=1) > 0.99) & (ct.hu_at(points_lps_mm) <= _PADDING_HU)
    return ct.contains(points_lps_mm) & ~padded
