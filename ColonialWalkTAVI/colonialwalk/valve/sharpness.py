"""How sharp the root's wall is. Motion smears it, or draws it twice."""

import numpy as np

from colonialwalk.arrays import Points
from colonialwalk.ct.fields import lumen_shares
from colonialwalk.ct.geometry import transform
from colonialwalk.ct.sampling import Field
from colonialwalk.ct.warping import interpolate
from colonialwalk.valve.landmarks import COMMISSURES, wall_frames

_RADIANS = np.linspace(0, 2 * np.pi, 48, endpoint=False)
_LEVELS_MM = np.arange(-8, 9, 2)  # from the commissures
_STEP_MM = 0.5
_RADII_MM = np.arange(6, 32, _STEP_MM)
_ABOUT_EDGE = np.arange(-10, 12)
_NO_EDGE_MM = 10.0


def edge_width_mm(field: Field, landmarks_lps_mm: Points) -> float:
    """The fall from blood to what surrounds the root, over its steepest slope, on the blurrier rays."""
    outward, around, axis = wall_frames(landmarks_lps_mm, landmarks_lps_mm[0]).T
    rays = np.outer(np.cos(_RADIANS), outward) + np.outer(np.sin(_RADIANS), around)
    origins = transform(
        field.lps_to_index, landmarks_lps_mm[COMMISSURES].mean(axis=0) + np.outer(_LEVELS_MM, axis)
    )
    steps = (rays @ field.lps_to_index[:3, :3].T)[:, None] * _RADII_MM[:, None]
    profiles = lumen_shares(field, interpolate(field.values, origins[:, None, None] + steps))
    # Averaged with their neighbours, or noise would pass for a steep edge.
    profiles = ((np.roll(profiles, 1, axis=1) + profiles + np.roll(profiles, -1, axis=1)) / 3).reshape(
        -1, len(_RADII_MM)
    )

    leaving = (profiles < 0.6).argmax(axis=1)
    edges = np.take_along_axis(
        profiles, np.clip(leaving[:, None] + _ABOUT_EDGE, 0, len(_RADII_MM) - 1), axis=1
    )
    # Not the rays that meet calcium, or go straight on into another chamber.
    clear = (leaving > 0) & (edges[:, 0] > 0.8) & (edges.min(axis=1) < 0.35) & (edges.max(axis=1) < 1.25)
    if clear.sum() < 12:
        return _NO_EDGE_MM
    edges = np.minimum(edges[clear], 1)
    slopes = (edges[:, :-2] - edges[:, 2:]).max(axis=1) / (2 * _STEP_MM)
    return float(np.percentile((1 - edges.min(axis=1)) / slopes, 85))
