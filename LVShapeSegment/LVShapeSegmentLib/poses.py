"""The three standard views of the left ventricle, and the camera's."""

import numpy as np

from colonialwalk.arrays import Points
from colonialwalk.ct.geometry import rotation, unit
from colonialwalk.ventricle.measurements import SEPTUM_DEGREES
from colonialwalk.ventricle.mesh import long_axis_lps_mm, towards_aortic_valve_lps
from ColonialWalkTAVILib.scene.views import ViewPose

_MARGIN = 1.4


def ventricle_poses(mesh_lps_mm: Points) -> dict[str, ViewPose]:
    """Oriented as in the bull's-eye, and in the AHA's standard for cardiac tomography.

    Red is the short axis from the apex: anterior up, septum on the left. Green is the horizontal long axis:
    apex up, septum on the left. Yellow is the vertical long axis: anterior up, apex on the right.
    """
    base, apex = long_axis_lps_mm(mesh_lps_mm)
    centre, axis = (base + apex) / 2, unit(apex - base)
    septal = rotation(np.radians(SEPTUM_DEGREES) * axis) @ towards_aortic_valve_lps(mesh_lps_mm)
    anterior = np.cross(septal, axis)
    span_mm = _MARGIN * 2 * float(np.linalg.norm(mesh_lps_mm - centre, axis=1).max())
    return {
        "Red": ViewPose(centre, -septal, anterior, span_mm),
        "Green": ViewPose(centre, -septal, axis, span_mm),
        "Yellow": ViewPose(centre, axis, anterior, span_mm),
    }


def camera_pose(slice_pose: ViewPose) -> ViewPose:
    """From the patient's front, head up."""
    left, superior = np.array([1.0, 0, 0]), np.array([0, 0, 1.0])
    return ViewPose(slice_pose.centre_lps_mm, left, superior, slice_pose.span_mm)
