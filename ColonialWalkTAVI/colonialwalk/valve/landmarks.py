"""The eight landmarks. Arrays of them have shape (8, 3), in the order of NAMES."""

import numpy as np

from colonialwalk.arrays import Matrix, Points
from colonialwalk.ct.geometry import cross, unit

TITLES = {
    "hinge_r": "Right coronary hinge",
    "hinge_n": "Non-coronary hinge",
    "hinge_l": "Left coronary hinge",
    "commissure_rn": "Right/non-coronary commissure",
    "commissure_nl": "Non-coronary/left commissure",
    "commissure_lr": "Left/right commissure",
    "ostium_r": "Right coronary ostium",
    "ostium_l": "Left coronary ostium",
}
NAMES = tuple(TITLES)
HINGES, COMMISSURES, OSTIA = slice(0, 3), slice(3, 6), slice(6, 8)
CROWN = slice(0, 6)  # hinges and commissures: the line along which the leaflets are attached
KINDS = {"hinge": HINGES, "commissure": COMMISSURES, "ostium": OSTIA}


def valve_centre_lps_mm(landmarks_lps_mm: Points) -> Points:
    return landmarks_lps_mm[..., CROWN, :].mean(axis=-2)


def wall_frames(landmarks_lps_mm: Points, points_lps_mm: Points) -> Matrix:
    """At each point, unit axes as columns: out from the root's axis, round it, and along it to the aorta."""
    first, second, third = landmarks_lps_mm[CROWN].reshape(2, 3, 3).transpose(1, 0, 2)
    axis = unit(unit(cross(third - first, second - first)).sum(axis=0))
    around = unit(cross(axis, points_lps_mm - valve_centre_lps_mm(landmarks_lps_mm)))
    return np.stack([cross(around, axis), around, np.broadcast_to(axis, around.shape)], axis=-1)
