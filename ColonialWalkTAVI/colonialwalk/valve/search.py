"""From a whole scan to the eight landmarks: a global walk, eight local ones, then the cascade."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from colonialwalk.arrays import Points, Vector
from colonialwalk.ct.contrast import lumen_level_hu
from colonialwalk.ct.sampling import Field
from colonialwalk.ct.volume import CT
from colonialwalk.learning.cascade import frames_of, refine
from colonialwalk.learning.chance import random_frames
from colonialwalk.learning.walk import candidates_lps_mm, walk
from colonialwalk.valve.fields import heart_patch, lumen_field, root_lumen_hu, root_patch, whole_field
from colonialwalk.valve.landmarks import NAMES
from colonialwalk.valve.model import ValveModel, load_valve_model

_CLUSTER_RADIUS_MM = 12.0
_CANDIDATES = 3
_WALKERS_SCATTER_MM = 7.0


@dataclass(frozen=True, eq=False)
class Finding:
    landmarks_lps_mm: Points
    lumen_hu: float
    spread_mm: float  # between the cascade's starts


def valve_candidates_lps_mm(rng: np.random.Generator, field: Field, model: ValveModel) -> list[Vector]:
    return candidates_lps_mm(rng, field, model.global_trees, model.settings.global_walk)


def walk_to_landmarks(
    rng: np.random.Generator, ct: CT, model: ValveModel, centre_lps_mm: Vector
) -> tuple[Points, float]:
    settings = model.settings.local_walk
    patch = heart_patch(ct, centre_lps_mm)
    field = lumen_field(patch, lumen_level_hu(patch, centre_lps_mm, 12.0))
    starts = rng.normal(centre_lps_mm, _WALKERS_SCATTER_MM, (len(NAMES), settings.walkers, 3))
    landmarks = walk(rng, field, model.local_trees, starts, settings).targets_lps_mm(settings.consensus)
    return landmarks, root_lumen_hu(patch, landmarks)


def search_near(rng: np.random.Generator, ct: CT, model: ValveModel, centre_lps_mm: Vector) -> Finding:
    landmarks, lumen_hu = walk_to_landmarks(rng, ct, model, centre_lps_mm)
    if not model.settings.starts:
        return Finding(landmarks, lumen_hu, 0.0)
    patch = root_patch(ct, landmarks.mean(axis=0))
    shapes = refine(lumen_field(patch, lumen_hu), model.cascade, _starts(rng, model, landmarks))
    landmarks = np.median(shapes, axis=0)
    spread_mm = float(np.median(np.linalg.norm(shapes - landmarks, axis=-1).mean(axis=1)))
    return Finding(landmarks, root_lumen_hu(patch, landmarks), spread_mm)


def _starts(rng: np.random.Generator, model: ValveModel, landmarks_lps_mm: Points) -> Points:
    count, mean_mm = model.settings.starts, model.cascade.mean_shape_mm
    frames = random_frames(rng, count, 6.0, 0.05) @ frames_of(landmarks_lps_mm[None], mean_mm)
    return mean_mm @ frames.transpose(0, 2, 1) + rng.normal(landmarks_lps_mm.mean(axis=0), 2.0, (count, 1, 3))


def find_landmarks(ct: CT, model: ValveModel, seed: int = 0) -> Finding:
    rng = np.random.default_rng(seed)
    return search_near(rng, ct, model, valve_candidates_lps_mm(rng, whole_field(ct), model)[0])


def compile_steps() -> list[Callable[[], object]]:
    """Calls that together compile every kernel of the search, for a caller that shows progress."""
    model, rng = load_valve_model(), np.random.default_rng(0)

    def blank(dtype: type = np.int16) -> CT:
        return CT(np.zeros((16, 16, 16), dtype), np.eye(4))

    return [
        lambda: whole_field(blank()),
        lambda: valve_candidates_lps_mm(rng, whole_field(blank()), model),
        lambda: search_near(rng, blank(), model, np.zeros(3)),
        lambda: whole_field(blank(np.int32)),
        lambda: whole_field(blank(np.float32)),
    ]
