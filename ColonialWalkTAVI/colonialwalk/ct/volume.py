"""A scan in memory."""

from dataclasses import dataclass

import numpy as np

from colonialwalk.arrays import Affine, Array, Points, Vector
from colonialwalk.ct.geometry import box_corners, transform
from colonialwalk.errors import InputError

AIR_HU = -1024.0
MIN_VOXELS_PER_AXIS = 4
VOXEL_SIZE_RANGE_MM = (0.05, 20.0)
MAX_EXTENT_MM = (1000.0, 1000.0, 2500.0)  # the longest side last


@dataclass(frozen=True, eq=False)
class CT:
    """Voxels in Hounsfield units, indexed [k, j, i], and the matrix from (i, j, k) to LPS millimetres.

    The array is neither copied nor written to.
    """

    hu: Array
    index_to_lps: Affine

    def __post_init__(self) -> None:
        if self.hu.ndim != 3 or min(self.hu.shape) < MIN_VOXELS_PER_AXIS:
            size = " x ".join(map(str, self.hu.shape[::-1]))
            raise InputError(f"Expected a 3-D CT volume with one value per voxel, but the image is {size}.")
        if self.hu.dtype.kind not in "iuf":
            raise InputError(f"Expected voxels in Hounsfield units, but their type is {self.hu.dtype}.")
        self._check_geometry()

    def _check_geometry(self) -> None:
        if np.shape(self.index_to_lps) != (4, 4) or not np.isfinite(self.index_to_lps).all():
            raise InputError("The scan's geometry must be a 4 x 4 matrix of finite numbers.")
        smallest, largest = VOXEL_SIZE_RANGE_MM
        if self.spacing_mm.min() < smallest or self.spacing_mm.max() > largest:
            raise InputError(
                f"The voxels measure {_by(self.spacing_mm)} mm, but CT has {smallest:g} to {largest:g} mm. "
                "Check the scan's spacing and its unit."
            )
        if abs(np.linalg.det(self.index_to_lps[:3, :3] / self.spacing_mm)) < 0.5:
            raise InputError("The scan's axes are far from perpendicular. Check its direction matrix.")
        extent_mm = self.size * self.spacing_mm
        if (np.sort(extent_mm) > MAX_EXTENT_MM).any():
            raise InputError(
                f"The scan spans {_by(extent_mm)} mm, over the limit of {_by(np.array(MAX_EXTENT_MM))} mm. "
                "Check its spacing, or crop it to the chest."
            )

    @property
    def size(self) -> Array:
        """Voxels along i, j and k."""
        return np.array(self.hu.shape[::-1])

    @property
    def spacing_mm(self) -> Vector:
        return np.linalg.norm(self.index_to_lps[:3, :3], axis=0)

    @property
    def corners_lps_mm(self) -> Points:
        return transform(self.index_to_lps, box_corners(np.zeros(3), self.size - 1))

    def to_index(self, points_lps_mm: Points) -> Points:
        return transform(np.linalg.inv(self.index_to_lps), points_lps_mm)

    def contains(self, points_lps_mm: Points) -> Array:
        index = self.to_index(points_lps_mm)
        return np.asarray(((index >= -0.5) & (index < self.size - 0.5)).all(axis=-1))

    def hu_at(self, points_lps_mm: Points) -> Array:
        """The nearest voxels' values. Outside the scan is air."""
        inside = self.contains(points_lps_mm)
        i, j, k = np.floor(self.to_index(points_lps_mm[inside]) + 0.5).astype(int).T
        hu = np.full(inside.shape, AIR_HU)
        hu[inside] = np.fmax(self.hu[k, j, i], AIR_HU)
        return hu


def _by(lengths: Array) -> str:
    return " x ".join(f"{length:.4g}" for length in lengths)
