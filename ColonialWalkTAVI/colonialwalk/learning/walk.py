"""The colonial walk: many walkers follow a direction tree, and the calm ones tell where the target is."""

from dataclasses import dataclass

import numpy as np
from numba import njit

from colonialwalk.arrays import Array, Points, Vector
from colonialwalk.ct.geometry import transform
from colonialwalk.ct.sampling import Field
from colonialwalk.learning.chance import points_in_field
from colonialwalk.learning.models import CLUSTERS, FEATURE_SCALE, UNIT, DirectionTrees
from colonialwalk.learning.settings import Consensus, WalkSettings

_GATHERING_MM = 12.0
_CANDIDATES = 3


@dataclass(frozen=True, eq=False)
class Colony:
    """Each walker's mean position and walk variance, [tree, walker]."""

    means_lps_mm: Points
    variances_mm2: Array

    @property
    def typical_variances_mm2(self) -> Array:
        return np.median(self.variances_mm2, axis=1)

    def targets_lps_mm(self, consensus: Consensus) -> Points:
        """One point for each tree."""
        count = 1 if consensus == "least_variance" else (self.variances_mm2.shape[1] + 1) // 2
        calmest = np.argsort(self.variances_mm2, axis=1, kind="stable")[:, :count]
        return np.median(np.take_along_axis(self.means_lps_mm, calmest[..., None], axis=1), axis=1)


def candidates_lps_mm(
    rng: np.random.Generator, field: Field, trees: DirectionTrees, settings: WalkSettings
) -> list[Vector]:
    """Where the one target of several trees may be, likeliest first, with no hint.

    These are the places where walkers from all over the field gather; agreement between trees counts most.
    """
    starts = points_in_field(rng, field, (len(trees.splits), settings.walkers))
    colony = walk(rng, field, trees, starts, settings)
    if settings.consensus == "least_variance":
        return list(colony.targets_lps_mm(settings.consensus)[:1])
    return list(_clusters(colony.means_lps_mm, _GATHERING_MM, _CANDIDATES))


def walk(
    rng: np.random.Generator,
    field: Field,
    trees: DirectionTrees,
    starts_lps_mm: Points,
    settings: WalkSettings,
) -> Colony:
    """Walk one colony on each tree, from `starts_lps_mm` [tree, walker, 3]. Walkers stay within the field."""
    to_index = field.lps_to_index[:3, :3]
    probes = np.rint(trees.probes_mm @ to_index.T).astype(np.int64)
    # With a margin as wide as the longest probe, the kernel needs no bounds checks.
    margin = np.abs(probes).max(axis=(0, 1))
    padded = np.pad(field.values, margin[::-1, None])
    strides = np.array(padded.strides[::-1])
    means, variances = _walk(
        padded.ravel(),
        strides,
        np.array(field.values.shape[::-1], np.float32) - 1,
        (probes + margin) @ strides,
        margin @ strides if trees.normalised else -1,
        trees.splits,
        trees.leaves,
        np.ascontiguousarray(transform(field.lps_to_index, starts_lps_mm).transpose(0, 2, 1), np.float32),
        (to_index * settings.step_mm / UNIT).astype(np.float32),
        dice(rng, settings, starts_lps_mm),
        settings.approach_steps,
    )
    to_lps = np.linalg.inv(field.lps_to_index)
    spacing_mm = np.linalg.norm(to_lps[:3, :3], axis=0)
    return Colony(transform(to_lps, means.transpose(0, 2, 1)), spacing_mm**2 @ variances)


def dice(rng: np.random.Generator, settings: WalkSettings, starts: Points) -> Array:
    """The throws that choose among a leaf's directions, [tree, step, walker]."""
    return rng.integers(0, UNIT, (len(starts), settings.steps, starts.shape[1]), np.int8)


@njit(cache=True, nogil=True, fastmath={"contract"})
def _walk(
    values: Array, strides: Array, last: Array, probes: Array, own: int, splits: Array, leaves: Array,
    positions: Array, step_to_index: Array, throws: Array, approach_steps: int,
) -> tuple[Array, Array]:  # fmt: skip
    # Lock step: every walker takes one level of the tree before any takes the next. With no branch on
    # the outcome, the processor overlaps their cache misses.
    trees, steps, walkers = throws.shape
    nodes_per_tree = splits.shape[1]
    sums, squares = np.zeros(positions.shape), np.zeros(positions.shape)
    voxels, nodes = np.empty(walkers, np.int64), np.empty(walkers, np.uint32)
    divisors = np.full(walkers, FEATURE_SCALE, np.int32)
    moves = np.empty((3, walkers), np.float32)
    for tree in range(trees):
        position, offsets, tests, clusters = positions[tree], probes[tree], splits[tree], leaves[tree]
        for step in range(steps + 1):
            for w in range(walkers):
                voxels[w], nodes[w] = 0, 1
            for axis in range(3):
                for w in range(walkers):
                    x = position[axis, w]
                    x = min(x, last[axis]) if x > 0 else np.float32(0)
                    position[axis, w] = x
                    voxels[w] += np.int32(x + np.float32(0.5)) * strides[axis]
                if step > approach_steps:
                    for w in range(walkers):
                        sums[tree, axis, w] += position[axis, w]
                        squares[tree, axis, w] += np.float64(position[axis, w]) ** 2
            if step == steps:
                break
            if own >= 0:
                for w in range(walkers):
                    divisors[w] = max(values[voxels[w] + own], 1)
            level = 1
            while level < nodes_per_tree:
                for w in range(walkers):
                    node = nodes[w]
                    a = np.int32(values[np.uint64(voxels[w] + offsets[np.uint16(tests[node, 0])])])
                    b = np.int32(values[np.uint64(voxels[w] + offsets[np.uint16(tests[node, 1])])])
                    nodes[w] = 2 * node + ((a - b) * FEATURE_SCALE > tests[node, 2] * divisors[w])
                level *= 2
            for w in range(walkers):
                leaf, cluster = np.uint64(nodes[w] - nodes_per_tree), 0
                for c in range(CLUSTERS - 1):
                    cluster += clusters[leaf, c, 3] <= throws[tree, step, w]
                for axis in range(3):
                    moves[axis, w] = clusters[leaf, np.uint64(cluster), axis]
            for axis in range(3):
                x, y, z = step_to_index[axis, 0], step_to_index[axis, 1], step_to_index[axis, 2]
                for w in range(walkers):
                    position[axis, w] += x * moves[0, w] + y * moves[1, w] + z * moves[2, w]
    counted = steps - approach_steps
    for tree, axis, w in np.ndindex(sums.shape):
        sums[tree, axis, w] /= counted
        squares[tree, axis, w] = squares[tree, axis, w] / counted - sums[tree, axis, w] ** 2
    return sums, squares


@njit(cache=True, nogil=True)
def _clusters(points: Points, radius: float, count: int) -> Points:
    trees, walkers, _ = points.shape
    free = np.ones((trees, walkers), np.bool_)
    centres = np.empty((count, 3))
    for found in range(count):
        best = 0.0
        for seed in range(0, trees * walkers, 3):
            x, y, z = points[seed // walkers, seed % walkers]
            score, members, sum_x, sum_y, sum_z = 0.0, 0, 0.0, 0.0, 0.0
            for tree in range(trees):
                before = members
                for w in range(walkers):
                    dx, dy, dz = points[tree, w, 0] - x, points[tree, w, 1] - y, points[tree, w, 2] - z
                    if free[tree, w] and dx * dx + dy * dy + dz * dz < radius**2:
                        members, sum_x, sum_y, sum_z = members + 1, sum_x + dx, sum_y + dy, sum_z + dz
                score += np.sqrt(members - before)
            if score > best:
                best = score
                centres[found, 0], centres[found, 1] = x + sum_x / members, y + sum_y / members
                centres[found, 2] = z + sum_z / members
        if best == 0:
            return centres[:found]
        for tree, w in np.ndindex(free.shape):
            squared = 0.0
            for axis in range(3):
                squared += (points[tree, w, axis] - centres[found, axis]) ** 2
            free[tree, w] &= squared > (2 * radius) ** 2
    return centres
