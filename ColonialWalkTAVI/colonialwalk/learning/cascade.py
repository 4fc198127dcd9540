"""Cascaded shape regression: each stage reads the image about the current shape, and moves it."""

import numpy as np
from numba import njit

from colonialwalk.arrays import Affine, Array, Matrix, Points
from colonialwalk.ct.sampling import Field
from colonialwalk.learning.models import Cascade


def refine(field: Field, cascade: Cascade, starts_lps_mm: Points, frames: Matrix | None = None) -> Points:
    """Run each start [start, point, 3] through the stages.

    A shape has a frame of its own, fitted anew at each stage. A lone point needs `frames`, one per start.
    """
    shapes_lps_mm = np.array(starts_lps_mm, np.float64, order="C")
    count, points = len(shapes_lps_mm), len(cascade.mean_shape_mm)
    if shapes_lps_mm.shape != (count, points, 3) or (frames is None) == (points == 1):
        raise ValueError(f"Expected shapes of {points} points, with frames for lone points only.")
    given = (
        np.empty((0, 3, 3))
        if frames is None
        else np.array(np.broadcast_to(frames, (count, 3, 3)), float, order="C")
    )
    stages = (cascade.anchors, cascade.offsets_mm, cascade.splits, cascade.leaves, cascade.leaf_unit_mm)
    _refine(field.values, field.lps_to_index, shapes_lps_mm, given, cascade.mean_shape_mm, *stages)
    return shapes_lps_mm


def score(field: Field, scorer: Cascade, points_lps_mm: Points, frames: Matrix) -> Array:
    """A cascade as a plain regressor: its answer is how far it moves a lone point along the first axis."""
    moves = refine(field, scorer, points_lps_mm[:, None], frames)[:, 0] - points_lps_mm
    return np.sum(moves * frames[..., 0], axis=1) / np.sum(frames[..., 0] ** 2, axis=1)


def consensus(shapes_mm: Points) -> tuple[Points, Array]:
    """The median shape, and for each point the median distance of the starts from it."""
    median_mm = np.median(shapes_mm, axis=0)
    return median_mm, np.median(np.linalg.norm(shapes_mm - median_mm, axis=-1), axis=0)


def frames_of(shapes_mm: Points, mean_shape_mm: Points) -> Matrix:
    """The rotation and scale that best carry the centred mean shape onto each shape."""
    return _frames(np.ascontiguousarray(shapes_mm), mean_shape_mm)


def posed_like(mean_shape_mm: Points, shape_mm: Points) -> Points:
    """The mean shape, with the place, turn and size of another."""
    return mean_shape_mm @ frames_of(shape_mm[None], mean_shape_mm)[0].T + shape_mm.mean(axis=0)


def read_probes(
    field: Field, shapes_lps_mm: Points, frames: Matrix, anchors: Array, offsets_mm: Array
) -> Array:
    """The values [shape, probe] at `shape[anchor] + frame @ offset`."""
    values = np.empty((len(shapes_lps_mm), len(anchors)), np.uint8)
    shapes_lps_mm, frames = np.array(shapes_lps_mm, order="C"), np.array(frames, order="C")
    _read(field.values, field.lps_to_index, shapes_lps_mm, frames, anchors, offsets_mm, values)
    return values


@njit(cache=True, nogil=True, error_model="numpy")
def _frames(shapes: Points, mean: Points) -> Matrix:
    frames = np.zeros((len(shapes), 3, 3))
    cross, cofactors = np.empty((3, 3)), np.empty((3, 3))
    size = np.sum(mean * mean)
    for n in range(len(shapes)):
        turn = frames[n]
        for i in range(3):
            for j in range(3):
                total = 0.0
                for p in range(len(mean)):
                    total += shapes[n, p, i] * mean[p, j]
                cross[i, j] = turn[i, j] = total / size
        # Newton's iteration for the polar factor: average the matrix with its inverse transpose.
        for _ in range(8):
            for i in range(3):
                for j in range(3):
                    i1, i2, j1, j2 = (i + 1) % 3, (i + 2) % 3, (j + 1) % 3, (j + 2) % 3
                    cofactors[i, j] = turn[i1, j1] * turn[i2, j2] - turn[i1, j2] * turn[i2, j1]
            determinant = (
                turn[0, 0] * cofactors[0, 0] + turn[0, 1] * cofactors[0, 1] + turn[0, 2] * cofactors[0, 2]
            )
            # The floor keeps the frame of a collapsed shape finite.
            gain = 0.5 / max(abs(determinant), 1e-3)
            for i in range(3):
                for j in range(3):
                    turn[i, j] = 0.5 * turn[i, j] + gain * cofactors[i, j]
        scale = 0.0
        for i in range(3):
            for j in range(3):
                scale += turn[i, j] * cross[i, j]
        for i in range(3):
            for j in range(3):
                turn[i, j] *= min(max(scale, 0.5), 2.0)
    return frames


@njit(cache=True, nogil=True, fastmath={"contract"})
def _read(
    field: Array,
    to_index: Affine,
    shapes: Points,
    frames: Matrix,
    anchors: Array,
    offsets: Array,
    values: Array,
) -> None:
    voxels, flat_offsets, (_, rows, columns) = field.reshape(-1), offsets.reshape(-1), field.shape
    depth, height, width = np.float32(len(field)), np.float32(rows), np.float32(columns)
    xs, ys, zs = (
        np.empty(len(anchors), np.float32),
        np.empty(len(anchors), np.float32),
        np.empty(len(anchors), np.float32),
    )
    addresses = np.empty(len(anchors), np.int32)
    points, steps = np.empty((shapes.shape[1], 3), np.float32), np.empty((3, 3), np.float32)
    for n in range(len(shapes)):
        for i in range(3):
            x, y, z = to_index[i, 0], to_index[i, 1], to_index[i, 2]
            for j in range(3):
                steps[i, j] = x * frames[n, 0, j] + y * frames[n, 1, j] + z * frames[n, 2, j]
            for p in range(len(points)):
                points[p, i] = (
                    x * shapes[n, p, 0] + y * shapes[n, p, 1] + z * shapes[n, p, 2] + to_index[i, 3] + 0.5
                )
        xx, xy, xz, yx, yy, yz = steps[0, 0], steps[0, 1], steps[0, 2], steps[1, 0], steps[1, 1], steps[1, 2]
        zx, zy, zz = steps[2, 0], steps[2, 1], steps[2, 2]
        # Addresses first, with no branch, so that the loop vectorises; then the reads, which overlap.
        for probe in range(len(anchors)):
            own = np.uint16(anchors[probe])
            xs[probe], ys[probe], zs[probe] = points[own, 0], points[own, 1], points[own, 2]
        for probe in range(len(anchors)):
            u, v, w = flat_offsets[3 * probe], flat_offsets[3 * probe + 1], flat_offsets[3 * probe + 2]
            a = xs[probe] + xx * u + xy * v + xz * w
            b = ys[probe] + yx * u + yy * v + yz * w
            c = zs[probe] + zx * u + zy * v + zz * w
            inside = (a >= 0) & (a < width) & (b >= 0) & (b < height) & (c >= 0) & (c < depth)  # not for NaN
            address = (np.int32(c) * rows + np.int32(b)) * columns + np.int32(a)
            addresses[probe] = address if inside else -1
        for probe in range(len(anchors)):
            address = addresses[probe]
            values[n, probe] = voxels[np.uint32(max(address, 0))] * (address >= 0)


@njit(cache=True, nogil=True, fastmath={"contract"})
def _refine(
    field: Array, to_index: Affine, shapes: Points, given: Matrix, mean: Points, anchors: Array,
    offsets: Array, splits: Array, leaves: Array, leaf_unit: Array,
) -> None:  # fmt: skip
    stages, trees, nodes_per_tree, dimensions = leaves.shape
    values = np.empty((len(shapes), anchors.shape[1]), np.uint8)
    nodes, update = np.empty(trees, np.uint32), np.empty(dimensions, np.int32)
    firsts = np.empty(trees, np.uint64)
    for stage in range(stages):
        frames = given if len(given) else _frames(shapes, mean)
        _read(field, to_index, shapes, frames, anchors[stage], offsets[stage], values)
        tests, moves = splits[stage], leaves[stage].reshape(-1)
        for n in range(len(shapes)):
            seen = values[n]
            for tree in range(trees):
                nodes[tree] = 1
            level = 1
            while level < nodes_per_tree:  # the trees in lock step, like the walkers
                for tree in range(trees):
                    node = nodes[tree]
                    a, b = seen[np.uint16(tests[tree, node, 0])], seen[np.uint16(tests[tree, node, 1])]
                    nodes[tree] = 2 * node + (np.int32(a) - np.int32(b) > tests[tree, node, 2])
                level *= 2
            for tree in range(trees):
                firsts[tree] = (tree * nodes_per_tree + nodes[tree] - nodes_per_tree) * dimensions
            if dimensions > trees:  # the longer loop goes inside
                update.fill(0)
                for first in firsts:
                    for d in range(np.uint64(dimensions)):
                        update[d] += moves[first + d]
            else:
                for d in range(np.uint64(dimensions)):
                    total = 0
                    for tree in range(trees):
                        total += moves[firsts[tree] + d]
                    update[d] = total
            for p in range(len(mean)):
                u, v, w = update[3 * p], update[3 * p + 1], update[3 * p + 2]
                for i in range(3):
                    shapes[n, p, i] += leaf_unit[stage] * (
                        frames[n, i, 0] * u + frames[n, i, 1] * v + frames[n, i, 2] * w
                    )
