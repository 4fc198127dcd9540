"""Small, smoothed copies of part of a scan. Only the voxels under them are read."""

from dataclasses import dataclass

import numpy as np
from numba import njit

from colonialwalk.arrays import Affine, Array, Points, Vector
from colonialwalk.ct.geometry import affine
from colonialwalk.ct.volume import AIR_HU, CT, MIN_VOXELS_PER_AXIS

Taps = tuple[Array, Array]  # per output sample: its first input sample, and the weights from there on

_AIR = np.float32(AIR_HU)
_DENSEST = np.float32(30000)


@dataclass(frozen=True, eq=False)
class Field:
    """What the trees see: bytes indexed [k, j, i], which count as zero outside the array."""

    values: Array
    lps_to_index: Affine
    window_hu: tuple[float, float] = (0.0, 255.0)  # what 0 and 255 stand for

    def to_hu(self, values: Array) -> Array:
        low_hu, high_hu = self.window_hu
        return low_hu + values * ((high_hu - low_hu) / 255)


def resample(
    ct: CT, spacing_mm: float, blur_mm: float, centre_lps_mm: Vector | None = None, radius_mm: float = np.inf
) -> CT:
    """An even grid over a cube, or over the whole scan, under a tent filter of half-width `blur_mm`.

    The grid follows the scan's own axes, which makes the filter separable. Its nodes are fixed in
    patient space and it is stored nearest to LPS order, so cropping, flipping or transposing the scan
    does not change it.
    """
    axes = ct.index_to_lps[:3, :3] / ct.spacing_mm
    first_mm = np.linalg.solve(axes, ct.index_to_lps[:3, 3])
    centre_mm = first_mm if centre_lps_mm is None else np.linalg.solve(axes, centre_lps_mm)
    last_mm = first_mm + (ct.size - 1) * ct.spacing_mm
    # A cube at or past either edge gets the scan's outermost nodes, never made-up ones beyond them.
    latest_mm = (np.floor(last_mm / spacing_mm + 1e-6) - MIN_VOXELS_PER_AXIS + 1) * spacing_mm
    low_mm = np.maximum(first_mm, np.minimum(centre_mm - radius_mm, latest_mm))
    high_mm = np.minimum(last_mm, centre_mm + radius_mm)
    low = np.ceil(low_mm / spacing_mm - 1e-6)
    counts = np.maximum(np.floor(high_mm / spacing_mm + 1e-6) - low + 1, MIN_VOXELS_PER_AXIS)
    taps = [
        tent_taps(((start + np.arange(count)) * spacing_mm - first) / voxel_mm, blur_mm / voxel_mm, size)
        for start, count, first, voxel_mm, size in zip(
            low, counts, first_mm, ct.spacing_mm, ct.size, strict=True
        )
    ]
    return _in_lps_order(filtered(ct.hu, taps), affine(axes * spacing_mm, axes @ low * spacing_mm))


def window(ct: CT, low_hu: float, high_hu: float) -> Field:
    """Map a range of Hounsfield units to 0..255."""
    values = np.empty(ct.hu.shape, np.uint8)
    _to_bytes(ct.hu.ravel(), np.float32(low_hu), np.float32(255 / (high_hu - low_hu)), values.ravel())
    return Field(values, np.linalg.inv(ct.index_to_lps), (low_hu, high_hu))


def tent_taps(positions: Points, half_width: float, size: int) -> Taps:
    """Weights of a tent filter along one axis, in voxels. At its narrowest it interpolates linearly."""
    half_width = max(half_width, 1.0)
    positions = np.clip(positions, 0, size - 1)
    count = min(int(np.ceil(2 * half_width)), size)
    first = np.clip(np.floor(positions - half_width) + 1, 0, size - count)
    weights = np.maximum(half_width - np.abs(first[:, None] + np.arange(count) - positions[:, None]), 0)
    return first.astype(np.uint32), (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


def filtered(hu: Array, taps_ijk: list[Taps]) -> Array:
    """Apply one set of taps per axis, giving int16. Padding values and NaN count as air."""
    source = np.ascontiguousarray(hu, hu.dtype.newbyteorder("=")).view()
    source.flags.writeable = False  # or numba would compile the kernel once for each state of this flag
    out = np.empty([len(first) for first, _ in reversed(taps_ijk)], np.int16)
    _filter(source, *taps_ijk[0], *taps_ijk[1], *taps_ijk[2], out)
    return out


def _in_lps_order(hu: Array, index_to_lps: Affine) -> CT:
    linear, origin = index_to_lps[:3, :3], index_to_lps[:3, 3]
    order = np.abs(linear).argmax(axis=1)
    if len(set(order)) < 3:  # so oblique that no order is nearest
        return CT(hu, index_to_lps)
    hu, linear = hu.transpose(2 - order[::-1]), linear[:, order]
    backward = np.diag(linear) < 0
    origin = origin + linear @ (backward * (np.array(hu.shape[::-1]) - 1))
    hu = np.flip(hu, tuple(2 - np.flatnonzero(backward)))
    return CT(np.ascontiguousarray(hu), affine(np.where(backward, -linear, linear), origin))


@njit(cache=True, nogil=True, fastmath={"contract"})
def _filter(
    hu: Array,
    first_i: Array,
    weights_i: Array,
    first_j: Array,
    weights_j: Array,
    first_k: Array,
    weights_k: Array,
    out: Array,
) -> None:
    # Across slices, then across rows, then along the row: each inner loop runs along i and vectorises.
    # Offsets into flat arrays are unsigned, which spares numba its checks for negative indices.
    u = np.uint64
    voxels, (_, rows, columns) = hu.reshape(-1), hu.shape
    left, top, count = first_i[0], first_j[0], out.shape[2]
    width = u(first_i[-1] + weights_i.shape[1] - left)
    plane = np.empty((first_j[-1] + weights_j.shape[1] - top) * np.int64(width), np.float32)
    row, totals = np.empty(width, np.float32), np.empty(count, np.float32)
    for k in range(out.shape[0]):
        ready = 0  # rows before this are in the plane, or not needed
        for j in range(out.shape[1]):
            for y in range(max(ready, first_j[j]), first_j[j] + weights_j.shape[1]):
                mixed = u(y - top) * width
                for tap in range(weights_k.shape[1]):
                    source, weight = u(((first_k[k] + tap) * rows + y) * columns + left), weights_k[k, tap]
                    for i in range(width):
                        value = np.float32(voxels[source + i])
                        value = value if value > _AIR else _AIR  # false for NaN too
                        value = weight * (value if value < _DENSEST else _DENSEST)
                        plane[mixed + i] = plane[mixed + i] + value if tap else value
            ready = first_j[j] + weights_j.shape[1]
            for tap in range(weights_j.shape[1]):
                mixed, weight = u(first_j[j] + tap - top) * width, weights_j[j, tap]
                for i in range(width):
                    row[i] = row[i] + weight * plane[mixed + i] if tap else weight * plane[mixed + i]
            for tap in range(weights_i.shape[1]):
                for n in range(count):
                    value = weights_i[n, tap] * row[u(first_i[n] - left + tap)]
                    totals[n] = totals[n] + value if tap else value
            for n in range(count):
                out[k, j, n] = np.int32(np.rint(totals[n]))


@njit(cache=True, nogil=True, fastmath=True)
def _to_bytes(hu: Array, low_hu: np.float32, gain: np.float32, out: Array) -> None:
    for n in range(len(hu)):
        out[n] = min(max((np.float32(hu[n]) - low_hu) * gain, np.float32(0)), np.float32(255))
