"""The left ventricle, with its mesh known exactly.

Its frame has the mitral centre at the origin, z towards the apex and x towards the aortic valve.
"""

from dataclasses import dataclass

import numpy as np

from colonialwalk.arrays import Affine, Array, Points, Vector
from colonialwalk.ct.geometry import affine, frame_along, transform
from colonialwalk.simulation.root import Root
from colonialwalk.simulation.solids import Rod, Sheet, Shell, tube
from colonialwalk.simulation.traits import Traits
from colonialwalk.ventricle import mesh

_ANGLES = np.arange(mesh.SPOKES) * (2 * np.pi / mesh.SPOKES)
_RADIAL = np.c_[np.cos(_ANGLES), np.sin(_ANGLES), np.zeros(mesh.SPOKES)]
_CIRCLE = np.linspace(0, 2 * np.pi, 72, endpoint=False)


@dataclass(frozen=True, eq=False)
class Ventricle:
    mesh_lps_mm: Points
    cavity: Shell
    muscle: Shell
    trabeculae: list[Rod]  # with the papillary muscles; they count as cavity
    mitral_leaflets: Sheet
    mitral_lps_mm: Vector
    mitral_radius_mm: float

    def outside_lps_mm(self, degrees: Array | float, depth: Array | float, gap_mm: Array | float) -> Points:
        """Points off the epicardium, by angle from the aortic valve and share of the way to the apex."""
        return _off_wall(mesh.walls_lps_mm(self.mesh_lps_mm)[1], degrees, depth, gap_mm)


def random_ventricle(
    rng: np.random.Generator,
    root: Root,
    mitral_lps_mm: Vector,
    apex_lps_mm: Vector,
    size: float,
    traits: Traits,
) -> Ventricle:
    """One generator state gives the same ventricle at every phase of the beat."""
    to_lps = affine(frame_along(apex_lps_mm - mitral_lps_mm, -mitral_lps_mm), mitral_lps_mm)
    form = _Form(rng, root, to_lps, float(np.linalg.norm(apex_lps_mm - mitral_lps_mm)), size, traits.stenosis)
    mesh_lps_mm = transform(to_lps, form.mesh_mm(traits.contraction))
    cavity, muscle = mesh.surfaces(mesh_lps_mm)
    return Ventricle(
        mesh_lps_mm,
        Shell(cavity.vertices_lps_mm, cavity.triangles),
        Shell(muscle.vertices_lps_mm, muscle.triangles),
        _trabeculae(rng, mesh.walls_lps_mm(mesh_lps_mm)[0]),
        _mitral_leaflets(rng, to_lps, form.mitral_mm, traits.filling),
        mitral_lps_mm,
        form.mitral_mm,
    )


class _Form:
    def __init__(
        self,
        rng: np.random.Generator,
        root: Root,
        to_lps: Affine,
        length_mm: float,
        size: float,
        stenosis: float,
    ) -> None:
        dilation = rng.uniform(0.3, 1.0) if rng.random() < 0.15 else 0.0
        self.radius_mm = size * (rng.uniform(23, 31) + 8 * dilation)
        self.mitral_mm = size * (rng.uniform(13, 16.5) + 3 * dilation)
        self.shortening = rng.uniform(0.24, 0.45) * (1 - 0.65 * dilation)
        wall_mm = rng.uniform(5.5, 10.5) + 6 * stenosis * rng.random() - dilation
        self.apex_wall_mm = rng.uniform(0.25, 0.6) * wall_mm
        self.length_mm = (1.05 + 0.1 * dilation) * length_mm - self.apex_wall_mm
        self.bluntness, self.belly = rng.uniform(1.7, 2.7), rng.uniform(0.22, 0.38)
        self.bend_mm = rng.normal(0, (2.0, 2.0, 0))
        self.lobes, self.regional_motion = 1 + _ripple(rng, 0.05), 1 + _ripple(rng, 0.15)
        self.lobes *= 1 - rng.uniform(0.03, 0.35) * np.exp(
            2.5 * np.cos(_ANGLES - rng.normal(0.85, 0.2)) - 2.5
        )  # the septum is flat
        self.valves_mm = [
            transform(np.linalg.inv(to_lps), root.lumen.wall_lps_mm(_CIRCLE, h)) for h in (0.0, -11.0)
        ]

        taper = np.array([0.45, 0.95, 1.03, 1.0, 0.93, 0.83, 0.68])[:, None]
        septum = np.maximum(np.cos(_ANGLES - 0.5), 0) * np.array([1, 1, 0.8, 0.5, 0.2, 0, 0])[:, None]
        self.wall_mm = (
            wall_mm * taper * (1 + _ripple(rng, 0.11) + rng.uniform(0, 0.2 + 0.3 * stenosis) * septum)
        )
        scar = np.exp(
            2 * np.cos(_ANGLES - rng.uniform(0, 2 * np.pi))
            - 2
            - ((mesh.RING_DEPTHS[:, None] - rng.uniform(0.3, 1)) / 0.3) ** 2
        )
        scar *= rng.uniform(0.3, 0.65) * (rng.random() < 0.15)
        self.wall_mm *= 1 - scar
        self.regional_motion *= 1 - 1.5 * scar

    def mesh_mm(self, contraction: float) -> Points:
        """The wall thickens as the cavity shrinks, by just enough to keep the muscle's volume."""
        at_rest_ml = _muscle_ml(self._walled(self._endocardium_mm(0.0), 1.0))
        endocardium_mm, thickening = self._endocardium_mm(contraction), 1.0
        for _ in range(4):
            thickening *= (at_rest_ml / _muscle_ml(self._walled(endocardium_mm, thickening))) ** 0.8
        return self._walled(endocardium_mm, thickening)

    def _endocardium_mm(self, contraction: float) -> Points:
        depths = mesh.RING_DEPTHS[:, None]
        length_mm = self.length_mm * (1 - 0.4 * self.shortening * contraction)
        widest_mm = self.radius_mm * self.lobes * (1 - self.shortening * self.regional_motion * contraction)
        to_base = np.maximum(1 - depths / self.belly, 0)
        to_tip = np.maximum(depths - self.belly, 0) / (1 - self.belly)
        radii_mm = (widest_mm + (self.mitral_mm - widest_mm) * to_base**2) * np.sqrt(
            1 - to_tip**self.bluntness
        )
        axis_mm = depths * (0, 0, length_mm) + np.sin(np.pi * depths) * self.bend_mm
        rings_mm = axis_mm[:, None] + radii_mm[..., None] * _RADIAL
        rings_mm[0, :, 2] += 1.5
        for ring, (valve_mm, centre_x_mm) in enumerate(zip(self.valves_mm, (7.0, 3.0), strict=True)):
            rings_mm[ring] = _outline_mm(np.vstack([rings_mm[ring], valve_mm]), centre_x_mm)
        rings_mm[1, :, 2] = np.maximum(0.6 * rings_mm[0, :, 2] + depths[1] * length_mm, rings_mm[0, :, 2] + 7)
        rings_mm[2, :, 2] += 0.25 * rings_mm[0, :, 2]
        curtain_mm = self.valves_mm[0][self.valves_mm[0][:, 0].argmin()]
        return np.vstack([rings_mm.reshape(-1, 3), (0, 0, length_mm), curtain_mm + (-2, 0, 2)])

    def _walled(self, endocardium_mm: Points, thickening: float) -> Points:
        normals = mesh.wall_normals(endocardium_mm[: mesh.BASE], mesh.SPOKES)
        # At the base the wall stands straight out, so that it does not fold over the valves.
        normals[: mesh.SPOKES] = _RADIAL
        wall_mm = np.r_[self.wall_mm[0], thickening * self.wall_mm[1:].ravel(), self.apex_wall_mm]
        return np.vstack(
            [
                endocardium_mm,
                endocardium_mm[: mesh.BASE] + wall_mm[:, None] * normals,
                endocardium_mm[mesh.BASE],
            ]
        )


def _muscle_ml(mesh_mm: Points) -> float:
    cavity, muscle = mesh.surfaces(mesh_mm)
    return muscle.volume_ml - cavity.volume_ml


def _ripple(rng: np.random.Generator, spread: float) -> Array:
    """Smooth variation [ring, spoke]."""
    lobes, waves = np.array([1, 2, 2, 3, 1, 2]), np.array([0, 0, 3, 2, 4, -3])
    phases = _ANGLES[:, None] * lobes + mesh.RING_DEPTHS[:, None, None] * waves + rng.uniform(0, 2 * np.pi, 6)
    return np.cos(phases) @ rng.normal(0, spread / np.sqrt(3), 6)


def _outline_mm(points_mm: Points, centre_x_mm: float) -> Points:
    """Where the spokes meet the convex outline of the points seen along z, at the nearest points' height."""
    flat_mm = points_mm[:, :2] - (centre_x_mm, 0)
    support_mm = (flat_mm @ np.array([np.cos(_CIRCLE), np.sin(_CIRCLE)])).max(axis=0)
    radii_mm = (support_mm / np.maximum(np.cos(_ANGLES[:, None] - _CIRCLE), 1e-3)).min(axis=1)
    outline_mm = radii_mm[:, None] * _RADIAL + (centre_x_mm, 0, 0)
    nearness = (np.linalg.norm(outline_mm[:, None, :2] - points_mm[:, :2], axis=-1) + 1) ** -4
    outline_mm[:, 2] = nearness @ points_mm[:, 2] / nearness.sum(axis=1)
    return outline_mm


def _off_wall(wall_mm: Points, degrees: Array | float, depth: Array | float, gap_mm: Array | float) -> Points:
    ring = np.rint(np.interp(depth, mesh.RING_DEPTHS, np.arange(mesh.RINGS)) * mesh.FINE_RINGS / mesh.RINGS)
    vertex = (
        ring * mesh.FINE_SPOKES + np.rint(np.asarray(degrees) / 360 * mesh.FINE_SPOKES) % mesh.FINE_SPOKES
    ).astype(int)
    return wall_mm[vertex] + np.asarray(gap_mm)[..., None] * mesh.wall_normals(wall_mm)[vertex]


def _trabeculae(rng: np.random.Generator, endocardium_mm: Points) -> list[Rod]:
    rods = []
    for degrees in rng.normal((140, 245), 10):
        path_mm = _off_wall(
            endocardium_mm, degrees, rng.normal((0.3, 0.5, 0.72), 0.04), -rng.uniform((5, 3, 1), (10, 7, 3))
        )
        rods += tube(path_mm, rng.uniform(0.7, 1.45) * np.array([2.2, 4.8, 4.2]))
    count = rng.integers(0, 70)
    degrees = rng.uniform(70, 340, (count, 1)) + rng.normal(0, 12, (count, 2))
    depths = rng.uniform(0.3, 0.85, (count, 1)) + np.array([0, 0.15])
    for ends_mm in _off_wall(endocardium_mm, degrees, depths, -rng.uniform(0.5, 3.5, (count, 2))):
        rods += tube(ends_mm, rng.uniform(0.6, 1.8))
    return rods


def _mitral_leaflets(rng: np.random.Generator, to_lps: Affine, radius_mm: float, is_open: bool) -> Sheet:
    """A funnel from the annulus to a slit or, when open, to a ring."""
    angles = np.linspace(0, 2 * np.pi, 180)
    cos, sin = np.cos(angles), np.sin(angles)
    opening = is_open * rng.uniform(0.1, 1.0)
    base = np.c_[radius_mm * cos, radius_mm * sin, -1 - 2.5 * cos]
    edge = np.c_[9 * opening * cos - 4, 11 * sin, np.full_like(cos, 5 + 10 * opening)]
    along = np.linspace(0, 1, 36)[:, None, None]
    grid = base + along * (edge - base) - 8 * along * (1 - along) * np.array([0, 0, 1])
    return Sheet(transform(to_lps, grid), np.full(grid.shape[:2], rng.uniform(0.5, 1.6)))
