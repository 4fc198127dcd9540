"""The two papers' algorithms as plain compiled loops: the tests' oracles and the benchmark's baselines.

They read the same trees as the engine, one walker or one tree at a time, with a branch at each node.
"""

import numpy as np
from numba import njit

from colonialwalk.ct.geometry import transform
from colonialwalk.learning.models import FEATURE_SCALE, UNIT
from colonialwalk.learning.walk import Colony, dice


def plain_walk(rng, field, trees, starts_lps_mm, settings):
    """Takes and gives what `learning.walk.walk` does."""
    to_index, to_lps = field.lps_to_index[:3, :3], np.linalg.inv(field.lps_to_index)
    probes = np.rint(trees.probes_mm @ to_index.T).astype(np.int64)
    starts = transform(field.lps_to_index, starts_lps_mm).astype(np.float32)
    step = (to_index * settings.step_mm / UNIT).astype(np.float32)
    throws = dice(rng, settings, starts_lps_mm)
    arrays = (field.values, probes, trees.splits, trees.leaves, starts, step, throws)
    means, variances = _walk(*arrays, bool(trees.normalised), settings.approach_steps)
    return Colony(transform(to_lps, means), variances @ np.linalg.norm(to_lps[:3, :3], axis=0) ** 2)


def plain_regression(field, cascade, start_lps_mm, features):
    """One shape through the cascade, in the patient's axes, reading `features` probes at every stage.

    The paper computes its whole pool at each stage; a stored cascade keeps only the probes that it uses.
    """
    stages = (
        cascade.anchors,
        cascade.offsets_mm,
        cascade.splits,
        cascade.leaves * cascade.leaf_unit_mm[:, None, None, None],
    )
    return lambda: _regress(field.values, field.lps_to_index, start_lps_mm.copy(), *stages, features)


@njit(cache=True)
def _voxel(values, i, j, k):
    if 0 <= i < values.shape[2] and 0 <= j < values.shape[1] and 0 <= k < values.shape[0]:
        return np.int64(values[k, j, i])
    return 0


@njit(cache=True)
def _walk(values, probes, splits, leaves, positions, step, throws, normalised, approach_steps):
    trees, steps, walkers = throws.shape
    sums, squares = np.zeros(positions.shape), np.zeros(positions.shape)
    for tree in range(trees):
        for walker in range(walkers):
            x = positions[tree, walker]
            for axis in range(3):
                x[axis] = min(max(x[axis], 0), values.shape[2 - axis] - 1)
            for m in range(steps):
                i, j, k = (
                    int(x[0] + np.float32(0.5)),
                    int(x[1] + np.float32(0.5)),
                    int(x[2] + np.float32(0.5)),
                )
                divisor = max(_voxel(values, i, j, k), 1) if normalised else FEATURE_SCALE
                node = 1
                while node < splits.shape[1]:
                    a, b = splits[tree, node, 0], splits[tree, node, 1]
                    first = _voxel(
                        values, i + probes[tree, a, 0], j + probes[tree, a, 1], k + probes[tree, a, 2]
                    )
                    second = _voxel(
                        values, i + probes[tree, b, 0], j + probes[tree, b, 1], k + probes[tree, b, 2]
                    )
                    node = (
                        2 * node + 1
                        if (first - second) * FEATURE_SCALE / divisor > splits[tree, node, 2]
                        else 2 * node
                    )
                clusters, chosen = leaves[tree, node - splits.shape[1]], 0
                while chosen < len(clusters) - 1 and clusters[chosen, 3] <= throws[tree, m, walker]:
                    chosen += 1
                for axis in range(3):
                    move = np.float32(0)
                    for other in range(3):
                        move += step[axis, other] * np.float32(clusters[chosen, other])
                    x[axis] = min(max(x[axis] + move, 0), values.shape[2 - axis] - 1)
                    if m >= approach_steps:
                        sums[tree, walker, axis] += x[axis]
                        squares[tree, walker, axis] += np.float64(x[axis]) ** 2
    means = sums / (steps - approach_steps)
    return means, squares / (steps - approach_steps) - means**2


@njit(cache=True)
def _regress(values, to_index, shape, anchors, offsets, splits, leaves, features):
    seen, index, flat = np.empty(features, np.int64), np.empty(3, np.int64), shape.reshape(-1)
    for stage in range(len(splits)):
        for feature in range(features):
            probe = feature % anchors.shape[1]
            point = anchors[stage, probe]
            x = shape[point, 0] + offsets[stage, probe, 0]
            y = shape[point, 1] + offsets[stage, probe, 1]
            z = shape[point, 2] + offsets[stage, probe, 2]
            for axis in range(3):
                index[axis] = np.floor(
                    to_index[axis, 0] * x
                    + to_index[axis, 1] * y
                    + to_index[axis, 2] * z
                    + to_index[axis, 3]
                    + 0.5
                )
            seen[feature] = _voxel(values, index[0], index[1], index[2])
        for tree in range(splits.shape[1]):
            node = 1
            while node < splits.shape[2]:
                a, b, threshold = splits[stage, tree, node]
                node = 2 * node + 1 if seen[a] - seen[b] > threshold else 2 * node
            for d in range(len(flat)):
                flat[d] += leaves[stage, tree, node - splits.shape[2], d]
    return shape
