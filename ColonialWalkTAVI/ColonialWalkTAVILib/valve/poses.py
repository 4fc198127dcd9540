"""The three views of the valve, one for each measurement."""

import numpy as np

from colonialwalk.arrays import Points, Vector
from colonialwalk.ct.geometry import unit
from colonialwalk.valve.landmarks import NAMES
from colonialwalk.valve.measurements import HingePlane
from ColonialWalkTAVILib.scene.views import ViewPose

SPAN_MM = 80.0

_ANTERIOR_LPS = np.array([0.0, -1.0, 0.0])


def valve_poses(plane: HingePlane, landmarks_lps_mm: Points) -> dict[str, ViewPose]:
    """Each is seen from the same side as the stock view that it replaces.

    Red is the hinge plane from the ventricle, anterior up. The others hold the root's axis, aorta up:
    Green cuts the left ostium, seen from the front, and Yellow the right one, seen from the left.
    An unseen ostium lies where one usually is, so its view shows where to look, with the point to drag.
    """
    centre, axis = plane.centre_lps_mm, plane.normal_lps
    offset_mm = dict(zip(NAMES, landmarks_lps_mm - centre, strict=True))
    anterior = _across(axis, _ANTERIOR_LPS, offset_mm["hinge_r"])
    to_left_ostium = _across(axis, offset_mm["ostium_l"], offset_mm["hinge_l"])
    to_right_ostium = _across(axis, offset_mm["ostium_r"], offset_mm["hinge_r"])
    return {
        "Red": ViewPose(centre, np.cross(axis, anterior), anterior, SPAN_MM),
        "Green": ViewPose(centre, to_left_ostium, axis, SPAN_MM),
        "Yellow": ViewPose(centre, -to_right_ostium, axis, SPAN_MM),
    }


def _across(axis: Vector, direction: Vector, fallback: Vector) -> Vector:
    """The direction's part across the axis, or the fallback if it is unknown or runs along the axis."""
    across = direction - (direction @ axis) * axis
    return unit(across if np.linalg.norm(across) > 0.1 else fallback)
