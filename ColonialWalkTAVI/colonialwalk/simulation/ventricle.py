"""The left ventricle. Its frame has z from the mitral centre to the apex and x towards the aortic valve."""

from dataclasses import dataclass

import numpy as np

from colonialwalk.arrays import Vector
from colonialwalk.ct.geometry import affine
from colonialwalk.simulation.solids import Lathe, Rod, Sheet, frame_along, tube

_SPOKES = 120


@dataclass(frozen=True, eq=False)
class Ventricle:
    cavity: Lathe
    muscle: Lathe
    papillaries: list[Rod]
    mitral_leaflets: Sheet
    mitral_radius_mm: float
    length_mm: float


def random_ventricle(
    rng: np.random.Generator, mitral_lps_mm: Vector, apex_lps_mm: Vector, size: float, stenosis: float
) -> Ventricle:
    to_lps = affine(frame_along(apex_lps_mm - mitral_lps_mm, -mitral_lps_mm), mitral_lps_mm)
    length_mm = float(np.linalg.norm(apex_lps_mm - mitral_lps_mm))
    radius_mm, mitral_mm = size * rng.uniform(16, 27), size * rng.uniform(13, 17)
    wall_mm = rng.uniform(7, 12) + 4 * stenosis * rng.random()
    angles = np.arange(_SPOKES) * (2 * np.pi / _SPOKES)
    lobes = 1 + sum(rng.normal(0, 0.03) * np.cos(n * angles + rng.uniform(0, 2 * np.pi)) for n in (1, 2, 3))

    def bullet(base_mm: float, widest_mm: float, bottom_mm: float, tip_mm: float) -> Lathe:
        heights_mm = np.linspace(bottom_mm, tip_mm, 90)
        belly_mm = 0.3 * tip_mm
        to_base = np.clip((belly_mm - heights_mm) / (belly_mm - bottom_mm), 0, 1)
        to_tip = np.clip((heights_mm - belly_mm) / (tip_mm - belly_mm), 0, 1)
        profile_mm = (widest_mm + (base_mm - widest_mm) * to_base**3) * np.sqrt(1 - to_tip**2)
        return Lathe(to_lps, heights_mm, np.outer(profile_mm, lobes))

    cavity = bullet(mitral_mm, radius_mm, -3, length_mm - rng.uniform(3, 9))
    papillaries = [
        rod
        for angle in np.radians(rng.normal((125, 235), 10))
        for rod in tube(
            cavity.wall_lps_mm(angle, np.array([0.35, 0.68]) * length_mm, np.array([8, 2])),
            rng.uniform(0.7, 1.3) * np.array([2.5, 5.0]),
        )
    ]
    return Ventricle(
        cavity,
        bullet(mitral_mm + 5, radius_mm + wall_mm, -2, length_mm),
        papillaries,
        _mitral_leaflets(rng, cavity),
        mitral_mm,
        length_mm,
    )


def _mitral_leaflets(rng: np.random.Generator, cavity: Lathe) -> Sheet:
    """A funnel from the annulus to a slit or, when open, to a ring."""
    angles = np.linspace(0, 2 * np.pi, 180)
    base = cavity.wall_lps_mm(angles, 0.0)
    x, y, z = cavity.to_lps[:3, :3].T
    opening = rng.choice([0.0, rng.uniform(0.2, 1.0)])
    edge = cavity.axis_lps_mm(6 + 10 * opening) + np.outer(9 * opening * np.cos(angles) - 4, x)
    edge += np.outer(11 * np.sin(angles), y)
    along = np.linspace(0, 1, 36)[:, None, None]
    grid = base + along * (edge - base) - 8 * along * (1 - along) * z
    return Sheet(grid, np.full(grid.shape[:2], rng.uniform(0.5, 1.6)))
