"""Growing a randomized regression tree on differences of probe values. `models` gives the layout."""

import numpy as np
from numba import njit

from colonialwalk.arrays import Array
from colonialwalk.learning.models import FEATURE_SCALE

_NEVER = np.iinfo(np.int16).max


def grow_tree(
    rng: np.random.Generator,
    values: Array,
    targets: Array,
    *,
    depth: int,
    candidates: int,
    judged_on: int,
    min_samples: int,
    probes: Array | None = None,
    paired: bool = False,
    divisors: Array | None = None,
) -> Array:
    """The splits of a tree that keeps the variance of `targets` [sample, dimension] small in its leaves.

    `values` is uint8 [sample, probe]. Each node tries `candidates` random pairs of `probes`, each with one
    random threshold, on at most `judged_on` of its samples. Those are the first, so shuffle beforehand.
    If `paired`, the only pairs are 0 with 1, 2 with 3, and so on.
    """
    probes = np.arange(values.shape[1]) if probes is None else probes
    divisors = np.full(len(values), FEATURE_SCALE) if divisors is None else divisors
    return _grow(
        values,
        divisors.astype(np.int32),
        np.ascontiguousarray(targets, np.float32),
        probes.astype(np.uint16),
        paired,
        depth,
        candidates,
        judged_on,
        min_samples,
        np.uint64(rng.integers(1, 2**63)),
    )


def leaves_of(splits: Array, values_by_probe: Array, divisors: Array | None = None) -> Array:
    """The leaf of each sample. `values_by_probe` is [probe, sample], in any memory order."""
    divisors = np.full(values_by_probe.shape[1], FEATURE_SCALE, np.int32) if divisors is None else divisors
    return _route(splits, values_by_probe, divisors.astype(np.int32, copy=False))


@njit(cache=True, nogil=True, inline="always")
def _goes_right(a: int, b: int, threshold: np.int64, divisor: int) -> np.bool_:
    return (np.int32(a) - np.int32(b)) * FEATURE_SCALE > threshold * divisor


@njit(cache=True, nogil=True, inline="always")
def _draw(state: Array, count: int) -> np.int64:
    """A number below `count`, from a 64-bit linear congruential generator."""
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return np.int64((state[0] >> np.uint64(32)) * np.uint64(count) >> np.uint64(32))


@njit(cache=True, nogil=True, fastmath=True)
def _best_split(
    values: Array,
    divisors: Array,
    targets: Array,
    samples: Array,
    probes: Array,
    paired: bool,
    candidates: int,
    state: Array,
) -> tuple[np.int64, np.int64, np.int64]:
    first, second = np.empty(candidates, np.uint16), np.empty(candidates, np.uint16)
    thresholds = np.empty(candidates, np.int32)
    for c in range(candidates):
        first[c], second[c] = probes[_draw(state, len(probes))], probes[_draw(state, len(probes))]
        if paired:
            second[c] = first[c] ^ 1
        # Between two samples' features, so that it lies where the samples are.
        total = 0
        for _ in range(2):
            n = samples[_draw(state, len(samples))]
            total += (
                (np.int32(values[n, first[c]]) - np.int32(values[n, second[c]]))
                * FEATURE_SCALE
                // divisors[n]
            )
        thresholds[c] = total // 2

    dimensions = targets.shape[1]
    differences, right = np.empty(candidates, np.int32), np.empty(candidates, np.float32)
    counts, sums = np.zeros(candidates, np.float32), np.zeros((dimensions, candidates), np.float32)
    totals = np.zeros(dimensions, np.float32)
    for n in samples:
        row, divisor = values[n], divisors[n]
        for c in range(candidates):
            differences[c] = np.int32(row[first[c]]) - np.int32(row[second[c]])
        for c in range(candidates):
            right[c] = np.int32(differences[c] * FEATURE_SCALE) > np.int32(thresholds[c] * divisor)
            counts[c] += right[c]
        for d in range(dimensions):
            target, line = targets[n, d], sums[d]
            totals[d] += target
            for c in range(candidates):
                line[c] += right[c] * target

    best, best_gain = (np.int64(0), np.int64(0), np.int64(_NEVER)), 0.0
    for c in range(candidates):
        if 0 < counts[c] < len(samples):
            gain = 0.0
            for d in range(dimensions):
                gain += (sums[d, c] - totals[d] * counts[c] / len(samples)) ** 2
            gain /= counts[c] * (len(samples) - counts[c])
            if gain > best_gain:
                best, best_gain = (np.int64(first[c]), np.int64(second[c]), np.int64(thresholds[c])), gain
    return best


@njit(cache=True, nogil=True)
def _grow(
    values: Array, divisors: Array, targets: Array, probes: Array, paired: bool, depth: int, candidates: int,
    judged_on: int, min_samples: int, seed: np.uint64,
) -> Array:  # fmt: skip
    state = np.full(1, seed)
    splits = np.zeros((1 << depth, 3), np.int16)
    order, spare = np.arange(len(values)).astype(np.uint32), np.empty(len(values), np.uint32)
    spans = np.zeros((2 << depth, 2), np.int64)
    spans[1, 1] = len(values)
    for node in range(1, 1 << depth):
        start, end = spans[node]
        a, b, threshold = np.int64(0), np.int64(0), np.int64(_NEVER)
        if end - start >= min_samples:
            judges = order[start : min(end, start + judged_on)]
            a, b, threshold = _best_split(
                values, divisors, targets, judges, probes, paired, candidates, state
            )
        splits[node, 0], splits[node, 1], splits[node, 2] = a, b, threshold
        if node >> (depth - 1):
            continue
        middle, moved = start, 0
        for n in order[start:end]:  # a stable partition keeps the samples shuffled
            right = _goes_right(values[n, a], values[n, b], threshold, divisors[n])
            order[middle], spare[moved] = n, n
            middle, moved = middle + 1 - right, moved + right
        for m in range(moved):
            order[middle + m] = spare[m]
        spans[2 * node, 0], spans[2 * node, 1] = start, middle
        spans[2 * node + 1, 0], spans[2 * node + 1, 1] = middle, end
    return splits


@njit(cache=True, nogil=True)
def _route(splits: Array, values: Array, divisors: Array) -> Array:
    nodes = np.ones(values.shape[1], np.uint32)
    for start in range(0, len(nodes), 512):  # in blocks that stay in the cache from level to level
        level = 1
        while level < len(splits):
            for n in range(np.uint64(start), np.uint64(min(start + 512, len(nodes)))):
                node = nodes[n]
                a, b = np.uint16(splits[node, 0]), np.uint16(splits[node, 1])
                nodes[n] = 2 * node + _goes_right(values[a, n], values[b, n], splits[node, 2], divisors[n])
            level *= 2
    return nodes - np.uint32(len(splits))
