"""Small vector and affine helpers."""

import numpy as np

from colonialwalk.arrays import Affine, Array, Matrix, Points, Vector

_NEXT, _LAST = np.array([1, 2, 0]), np.array([2, 0, 1])


def unit(vectors: Points) -> Points:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def cross(a: Array, b: Array) -> Points:
    """As numpy's, without its overhead, which on a few vectors is most of a search's Python time."""
    return a[..., _NEXT] * b[..., _LAST] - a[..., _LAST] * b[..., _NEXT]


def affine(linear: Matrix, translation: Vector) -> Affine:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = linear, translation
    return matrix


def transform(matrix: Affine, points: Array) -> Points:
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def box_corners(low: Array, high: Array) -> Points:
    return np.where(np.indices((2, 2, 2)).reshape(3, 8).T, high, low).astype(float)


def rotation(axis_times_radians: Points) -> Matrix:
    """One rotation matrix for each rotation vector (Rodrigues' formula)."""
    angle = np.linalg.norm(axis_times_radians, axis=-1)[..., None, None]
    skew = cross(np.eye(3), axis_times_radians[..., None, :])
    return np.eye(3) + np.sinc(angle / np.pi) * skew + np.sinc(angle / (2 * np.pi)) ** 2 / 2 * skew @ skew


def frame_along(z_axis: Vector, towards_x: Vector) -> Matrix:
    """Right-handed unit axes, as columns."""
    z = unit(z_axis)
    x = unit(towards_x - (towards_x @ z) * z)
    return np.c_[x, cross(z, x), z]
