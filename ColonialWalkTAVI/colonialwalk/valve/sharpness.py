"""How sharp the root's wall is. Motion smears it, or draws it twice."""

import numpy as np

from colonialwalk.arrays import Points
from colonialwalk.ct.geometry import transform
from colonialwalk.ct.sampling import Field
from colonialwalk.ct.warping import interpolate
from colonialwalk.valve.landmarks import COMMISSURES, wall_frames

BLURRIEST_MM = 10.0

_RADIANS = np.linspace(0, 2 * np.pi, 48, endpoint=False)
_STEP_MM = 0.5
_RADII_MM = np.arange(7, 30, _STEP_MM)
_BLOOD, _NEAR_BLOOD, _TISSUE = 210, 180, 115  # as `ct.fields.lumen_field` shows them, near enough


def edge_width_mm(field: Field, landmarks_lps_mm: Points) -> float:
    """The fall from blood to what surrounds the sinuses, over its steepest slope, on the blurrier rays."""
    outward, around, axis = wall_frames(landmarks_lps_mm, landmarks_lps_mm[0]).T
    rays = np.outer(np.cos(_RADIANS), outward) + np.outer(np.sin(_RADIANS), around)
    levels = landmarks_lps_mm[COMMISSURES].mean(axis=0) + np.outer((-5, -2, 1, 4), axis)
    points = levels[:, None, None] + rays[:, None] * _RADII_MM[:, None]
    profiles = interpolate(field.values, transform(field.lps_to_index, points)).reshape(-1, len(_RADII_MM))
    # From 4 mm before to 3 mm after the ray first leaves the blood; some never do, but enter another chamber.
    leaves = (profiles < _TISSUE + 25).argmax(axis=1)
    window = np.clip(leaves[:, None] + np.arange(-8, 7), 0, len(_RADII_MM) - 1)
    edges = np.minimum(np.take_along_axis(profiles, window, axis=1), _BLOOD)
    falls = edges[:, 0] - edges.min(axis=1)
    clear = (leaves > 0) & (edges[:, 0] > _NEAR_BLOOD - 15) & (edges.min(axis=1) < _TISSUE)
    if clear.sum() < 12:
        return BLURRIEST_MM
    slopes = (edges[clear, :-2] - edges[clear, 2:]).max(axis=1) / (2 * _STEP_MM)
    return float(np.percentile(falls[clear] / slopes, 70))
