"""Painting solids into a volume, one over the other, with edges that share a voxel by area."""

import numpy as np
from numba import njit

from colonialwalk.arrays import Array, Points, Vector
from colonialwalk.ct.geometry import box_corners, transform
from colonialwalk.ct.raster import block_around, coverage
from colonialwalk.ct.volume import CT
from colonialwalk.simulation.solids import Coat, Lathe, Rod, Sheet, Shell


class Canvas:
    """A float32 volume along the LPS axes. `texture` is smooth noise of unit spread on the same grid."""

    def __init__(self, ct: CT, texture: Array) -> None:
        self._hu, self._texture = ct.hu, texture
        self._origin_mm, self._spacing_mm = ct.index_to_lps[:3, 3].copy(), ct.spacing_mm
        self._size = ct.size
        self._edge_mm = float(self._spacing_mm.mean())

    def paint(self, coat: Coat) -> None:
        for solid in coat.solids:
            if isinstance(solid, Rod):
                self._paint_rod(solid, coat)
            elif isinstance(solid, Lathe):
                self._paint_lathe(solid, coat)
            elif isinstance(solid, Shell):
                self._paint_shell(solid, coat)
            else:
                self._paint_sheet(solid, coat)

    def _box(self, low_mm: Vector, high_mm: Vector, coat: Coat) -> Array:
        margin_mm = coat.grow_mm + 3 * coat.rough_mm + self._edge_mm
        index = (np.array([low_mm - margin_mm, high_mm + margin_mm]) - self._origin_mm) / self._spacing_mm
        return np.clip(np.ceil(index), 0, self._size).astype(np.int64)

    def _finish(self, coat: Coat) -> Array:
        return np.array([coat.hu, coat.grow_mm, coat.rough_mm, coat.mottle_hu, 1 / self._edge_mm], np.float32)

    def _paint_rod(self, rod: Rod, coat: Coat) -> None:
        ends_mm = np.array([rod.start_mm, rod.end_mm])
        reach_mm = np.outer([1, rod.taper], np.linalg.norm(rod.semi_axes_mm, axis=1))
        box = self._box((ends_mm - reach_mm).min(axis=0), (ends_mm + reach_mm).max(axis=0), coat)
        if (box[0] < box[1]).all():
            to_ball = np.linalg.inv(rod.semi_axes_mm)
            numbers = (
                to_ball,
                self._origin_mm - rod.start_mm,
                self._spacing_mm,
                to_ball @ (rod.end_mm - rod.start_mm),
            )
            single = [np.ascontiguousarray(array, np.float32) for array in numbers]
            _rod(self._hu, self._texture, box, *single, np.float32(rod.taper - 1), self._finish(coat))

    def _paint_lathe(self, lathe: Lathe, coat: Coat) -> None:
        widest_mm, (bottom_mm, top_mm) = lathe.radii_mm.max(), lathe.heights_mm[[0, -1]]
        corners = box_corners(
            np.array([-widest_mm, -widest_mm, bottom_mm]), np.array([widest_mm, widest_mm, top_mm])
        )
        corners_mm = transform(lathe.to_lps, corners)
        box = self._box(corners_mm.min(axis=0), corners_mm.max(axis=0), coat)
        from_lps = np.linalg.inv(lathe.to_lps)
        steps, origin = from_lps[:3, :3] * self._spacing_mm, transform(from_lps, self._origin_mm)
        slope = np.gradient(lathe.radii_mm, lathe.heights_mm, axis=0)
        table = np.stack([lathe.radii_mm, 1 / np.hypot(1, slope)], axis=-1)
        # Within this band about the wall a voxel needs its angle, which is most of the cost.
        band_mm = (abs(coat.grow_mm) + 3 * coat.rough_mm + self._edge_mm) / table[..., 1].min(axis=1)
        limits = np.c_[lathe.radii_mm.min(axis=1) - band_mm, lathe.radii_mm.max(axis=1) + band_mm]
        _lathe(
            self._hu, self._texture, box, steps, origin, bottom_mm, top_mm, table, limits, self._finish(coat)
        )

    def _paint_shell(self, shell: Shell, coat: Coat) -> None:
        index = (shell.vertices_mm - self._origin_mm) / self._spacing_mm
        i, j, k = np.clip(index, 0, self._size - 1).astype(int).T
        offsets_mm = coat.grow_mm + coat.rough_mm * self._texture[k, j, i]
        index += offsets_mm[:, None] * shell.normals() / self._spacing_mm
        block = block_around(index, self._size)
        coat_hu = np.float32(coat.hu) + np.float32(coat.mottle_hu) * self._texture[block]
        self._hu[block] += coverage(index, shell.triangles, block) * (coat_hu - self._hu[block])

    def _paint_sheet(self, sheet: Sheet, coat: Coat) -> None:
        points_mm, volumes_mm3 = sheet.grains()
        index = (points_mm - self._origin_mm) / self._spacing_mm
        _grains(self._hu, index, volumes_mm3 / self._spacing_mm.prod(), float(coat.hu))


@njit(cache=True, nogil=True, fastmath=True, inline="always")
def _coated(under_hu: float, outside_mm: float, texture: float, finish: tuple[float, ...]) -> np.float32:
    hu, grow_mm, rough_mm, mottle_hu, per_mm = finish
    share = np.float32(0.5) - (outside_mm - grow_mm - rough_mm * texture) * per_mm
    return under_hu + min(max(share, np.float32(0)), np.float32(1)) * (hu + mottle_hu * texture - under_hu)


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _rod(
    hu: Array, texture: Array, box: Array, to_ball: Array, origin: Array, spacing: Array, end: Array,
    widening: np.float32, finish: Array,
) -> None:  # fmt: skip
    # In the space where the rod's cross-section is the unit ball; the gradient there gives millimetres.
    zero, one, tiny = np.float32(0), np.float32(1), np.float32(1e-12)
    coat = (finish[0], finish[1], finish[2], finish[3], finish[4])
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = to_ball[0], to_ball[1], to_ball[2]
    ex, ey, ez = end
    per_length2 = one / (ex * ex + ey * ey + ez * ez + tiny)
    left, step = origin[0] + np.float32(box[0, 0]) * spacing[0], spacing[0]
    for k in range(box[0, 2], box[1, 2]):
        z = origin[2] + np.float32(k) * spacing[2]
        for j in range(box[0, 1], box[1, 1]):
            y = origin[1] + np.float32(j) * spacing[1]
            row, grain = hu[k, j, box[0, 0] : box[1, 0]], texture[k, j, box[0, 0] : box[1, 0]]
            for i in range(len(row)):
                x = left + np.float32(np.int32(i)) * step
                u, v, w = xx * x + xy * y + xz * z, yx * x + yy * y + yz * z, zx * x + zy * y + zz * z
                along = min(max((u * ex + v * ey + w * ez) * per_length2, zero), one)
                u, v, w = u - along * ex + np.float32(1e-4), v - along * ey, w - along * ez
                gx, gy, gz = xx * u + yx * v + zx * w, xy * u + yy * v + zy * w, xz * u + yz * v + zz * w
                radius = np.sqrt(u * u + v * v + w * w)
                outside_mm = (
                    (radius - one - widening * along) * radius / np.sqrt(gx * gx + gy * gy + gz * gz + tiny)
                )
                row[i] = _coated(row[i], outside_mm, grain[i], coat)


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _lathe(
    hu: Array, texture: Array, box: Array, steps: Array, origin: Array, bottom: float, top: float,
    table: Array, limits: Array, finish: Array,
) -> None:  # fmt: skip
    coat = (finish[0], finish[1], finish[2], finish[3], finish[4])
    rings, spokes = table.shape[:2]
    for k in range(box[0, 2], box[1, 2]):
        for j in range(box[0, 1], box[1, 1]):
            for i in range(box[0, 0], box[1, 0]):
                height = origin[2] + steps[2, 0] * i + steps[2, 1] * j + steps[2, 2] * k
                beyond_mm = max(bottom - height, height - top)
                if beyond_mm * finish[4] > 1:
                    continue
                x = origin[0] + steps[0, 0] * i + steps[0, 1] * j + steps[0, 2] * k
                y = origin[1] + steps[1, 0] * i + steps[1, 1] * j + steps[1, 2] * k
                level = min(max((height - bottom) / (top - bottom) * (rings - 1), 0.0), rings - 1.0001)
                ring, radius = int(level), np.sqrt(x * x + y * y)
                if radius > limits[ring, 1]:
                    continue
                outside_mm = -1e3
                if radius > limits[ring, 0]:
                    spoke, up = (
                        int((np.arctan2(y, x) / (2 * np.pi) + 1) * spokes + 0.5) % spokes,
                        level - ring,
                    )
                    wall = (1 - up) * table[ring, spoke, 0] + up * table[ring + 1, spoke, 0]
                    outside_mm = (radius - wall) * table[ring, spoke, 1]
                # The flat ends do not grow with the coat.
                hu[k, j, i] = _coated(
                    hu[k, j, i], max(outside_mm, beyond_mm + finish[1]), texture[k, j, i], coat
                )


@njit(cache=True, nogil=True, fastmath=True)
def _grains(hu: Array, index: Points, shares: Array, grain_hu: float) -> None:
    for n in range(len(index)):
        x, y, z = index[n]
        for k in range(max(int(np.floor(z)), 0), min(int(np.floor(z)) + 2, hu.shape[0])):
            for j in range(max(int(np.floor(y)), 0), min(int(np.floor(y)) + 2, hu.shape[1])):
                for i in range(max(int(np.floor(x)), 0), min(int(np.floor(x)) + 2, hu.shape[2])):
                    share = shares[n] * (1 - abs(x - i)) * (1 - abs(y - j)) * (1 - abs(z - k))
                    hu[k, j, i] += min(share, 1.0) * (grain_hu - hu[k, j, i])
