"""Telling the points that the user placed from those that a transform carried off.

Only the former may clear a doubt. Positions alone cannot tell them apart once a transform is hardened, so
each change is judged as it happens: a transform moves all of a list's points, and a hand moves one.
"""

import numpy as np

from colonialwalk.arrays import Array, Points
from ColonialWalkTAVILib.scene import nodes, volumes
from ColonialWalkTAVILib.scene.nodes import Node
from ColonialWalkTAVILib.valve import fiducials

# Both are above the rounding of a saved scene, and below any drag.
_MOVED_VOXELS = 0.01
_MOVED_MM = 0.001


class EditRecord:
    """Kept in a result's parameter node. Its arrays have an entry for each landmark."""

    def __init__(self, parameters: Node, volume: Node, markups: Node | None) -> None:
        self._parameters, self._volume, self._markups = parameters, volume, markups

    @property
    def by_user(self) -> Array:
        return np.array(nodes.read_value(self._parameters, "PlacedByUser"))

    @property
    def displaced(self) -> Array:
        """No longer where the search put them in the scan, though the user did not place them."""
        return (self._shifts_voxels() > _MOVED_VOXELS) & ~self.by_user

    def start(self) -> None:
        """Take the points as they are now for the search's."""
        offsets = self._voxel_offsets()
        nodes.write_value(self._parameters, "FoundVoxelOffsets", offsets.tolist())
        self._write(self._local_lps_mm(), np.zeros(len(offsets), bool))

    def update(self) -> None:
        """Judge what has changed since the last call. A point that is put back is the search's again."""
        before_mm, now_mm = nodes.read_points(self._parameters, "LastLocalPositions"), self._local_lps_mm()
        if not np.allclose(now_mm, before_mm, rtol=0, atol=_MOVED_MM, equal_nan=True):
            touched = self.by_user | _placed_by_hand(before_mm, now_mm)
            put_back = self._shifts_voxels() <= _MOVED_VOXELS
            self._write(now_mm, touched & ~(put_back | np.isnan(now_mm[:, 0])))

    def _write(self, local_lps_mm: Points, by_user: Array) -> None:
        nodes.write_points(self._parameters, "LastLocalPositions", local_lps_mm)
        nodes.write_value(self._parameters, "PlacedByUser", by_user.tolist())

    def _shifts_voxels(self) -> Array:
        """From where the search put each point. NaN if the point, or the scan, is gone."""
        found_offsets = nodes.read_value(self._parameters, "FoundVoxelOffsets")
        return np.linalg.norm(self._voxel_offsets() - found_offsets, axis=1)

    def _voxel_offsets(self) -> Points:
        return volumes.to_voxel_offsets(self._volume, fiducials.read_landmarks_lps_mm(self._markups))

    def _local_lps_mm(self) -> Points:
        return fiducials.read_landmarks_lps_mm(self._markups, world=False)


def _placed_by_hand(before_mm: Points, now_mm: Points) -> Array:
    """Those that have appeared, and those that have moved unless all did. Missing points are NaN."""
    steps_mm = np.linalg.norm(now_mm - before_mm, axis=1)
    moved, stayed = steps_mm > _MOVED_MM, steps_mm <= _MOVED_MM
    appeared = np.isnan(before_mm[:, 0]) & ~np.isnan(now_mm[:, 0])
    return appeared if moved.sum() > 1 and not stayed.any() else appeared | moved
