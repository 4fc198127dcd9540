"""Random geometry for training and for starts."""

import numpy as np

from colonialwalk.arrays import Array, Matrix, Points
from colonialwalk.ct.geometry import rotation, transform, unit
from colonialwalk.ct.sampling import Field


def random_offsets_mm(rng: np.random.Generator, count: int, reach_mm: float) -> Array:
    """Lengths are even from 0 to the reach, so short offsets are far commoner than in an even ball."""
    return (unit(rng.normal(size=(count, 3))) * rng.uniform(0, reach_mm, (count, 1))).astype(np.float32)


def random_frames(rng: np.random.Generator, count: int, turn_degrees: float, stretch: float) -> Matrix:
    """Small rotations, with a change of size and half as much shear."""
    strain = np.eye(3) * np.exp(rng.normal(0, stretch, (count, 1, 1))) + rng.normal(
        0, stretch / 2, (count, 3, 3)
    )
    return rotation(rng.normal(0, np.radians(turn_degrees), (count, 3))) @ strain


def points_in_field(rng: np.random.Generator, field: Field, shape: tuple[int, ...]) -> Points:
    index = rng.uniform(0, np.array(field.values.shape[::-1]) - 1, (*shape, 3))
    return transform(np.linalg.inv(field.lps_to_index), index)


def scattered_starts(rng: np.random.Generator, shape_mm: Points, count: int, shift_mm: float) -> Points:
    """The shape itself, then copies that are a little turned, stretched and shifted."""
    centre_mm = shape_mm.mean(axis=0)
    frames = random_frames(rng, count - 1, 6.0, 0.05)
    copies = (shape_mm - centre_mm) @ frames.transpose(0, 2, 1) + rng.normal(
        centre_mm, shift_mm, (count - 1, 1, 3)
    )
    return np.concatenate([shape_mm[None], copies])
