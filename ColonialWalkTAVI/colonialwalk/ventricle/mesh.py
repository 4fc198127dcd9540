"""The left ventricle as 172 corresponding points, and the smooth surfaces through them.

A mesh is (172, 3): the endocardium's 86 points, then the epicardium's. Each wall has seven rings of twelve
points from base to apex, then its apex, then the centre of its base. Spoke 0 faces the aortic valve, and
the spokes run on through the inferior septum. The first ring goes round both the mitral and the aortic
annulus, where the cavity ends.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from colonialwalk.arrays import Array, Matrix, Points, Vector
from colonialwalk.ct.geometry import cross, frame_along, unit

RINGS, SPOKES = 7, 12
APEX, BASE = RINGS * SPOKES, RINGS * SPOKES + 1
WALL_POINTS = RINGS * SPOKES + 2
POINTS = 2 * WALL_POINTS
RING_DEPTHS = np.array([0.0, 0.15, 0.31, 0.48, 0.65, 0.80, 0.93])  # as shares of the way to the apex

FINE_RINGS, FINE_SPOKES = 4 * RINGS, 4 * SPOKES
FINE_WALL = FINE_RINGS * FINE_SPOKES + 1  # the rings, then the apex
THINNEST_WALL_MM = 0.5


@dataclass(frozen=True, eq=False)
class Surface:
    """A closed surface whose triangles run counter-clockwise seen from outside."""

    vertices_lps_mm: Points
    triangles: Array

    @property
    def volume_ml(self) -> float:
        a, b, c = (self.vertices_lps_mm - self.vertices_lps_mm[0])[self.triangles.T]
        return float(np.sum(a * cross(b, c)) / 6000)


def walls_lps_mm(mesh_lps_mm: Points) -> Points:
    """The smooth walls [endocardium or epicardium, FINE_WALL, 3], the one outside the other throughout."""
    endocardium, epicardium = smoothing() @ mesh_lps_mm.reshape(2, WALL_POINTS, 3)
    outward = wall_normals(endocardium)
    lacking_mm = np.maximum(THINNEST_WALL_MM - np.sum((epicardium - endocardium) * outward, axis=1), 0)
    return np.array([endocardium, epicardium + lacking_mm[:, None] * outward])


def surfaces(mesh_lps_mm: Points, lid_mm: float = 0.0) -> tuple[Surface, Surface]:
    """Endocardium and epicardium. No muscle spans the valves, so both share one lid there.

    `lid_mm` lifts the epicardium's lid off the other, for programs that cannot take surfaces that touch.
    """
    endocardium, epicardium = walls_lps_mm(mesh_lps_mm)
    centre = (mesh_lps_mm[BASE] + mesh_lps_mm[WALL_POINTS + BASE]) / 2
    lift = lid_mm * unit(centre - mesh_lps_mm[APEX])
    return (
        Surface(np.vstack([endocardium, centre]), _triangles(FINE_RINGS)),
        Surface(
            np.vstack([endocardium[:FINE_SPOKES] + lift, epicardium, centre + lift]),
            _triangles(FINE_RINGS + 1),
        ),
    )


def long_axis_lps_mm(mesh_lps_mm: Points) -> tuple[Vector, Vector]:
    """The centre of the base, and the epicardial apex."""
    return mesh_lps_mm[:SPOKES].mean(axis=0), mesh_lps_mm[WALL_POINTS + APEX]


def towards_aortic_valve_lps(mesh_lps_mm: Points) -> Vector:
    """A unit vector across the long axis."""
    base, apex = long_axis_lps_mm(mesh_lps_mm)
    across = mesh_lps_mm[0] - mesh_lps_mm[SPOKES // 2]
    return frame_along(apex - base, across)[:, 0]


def cavity_centre_lps_mm(mesh_lps_mm: Points) -> Points:
    return mesh_lps_mm[..., SPOKES : 5 * SPOKES, :].mean(axis=-2)


def wall_frames(wall_mm: Points) -> Matrix:
    """At each vertex of a smooth wall, unit axes as columns: outward, round the ring, towards the apex."""
    normals = wall_normals(wall_mm)
    down = (
        np.vstack(
            [wall_mm[FINE_SPOKES:-1], np.tile(wall_mm[-1], (FINE_SPOKES, 1)), wall_mm[-1 - FINE_SPOKES // 2]]
        )
        - wall_mm
    )
    around = unit(cross(down, normals))
    return np.stack([normals, around, cross(normals, around)], axis=-1)


def wall_normals(wall_mm: Points, spokes: int = FINE_SPOKES) -> Points:
    """Outward unit normals for rings of `spokes` points that are followed by the apex."""
    rings = wall_mm[:-1].reshape(-1, spokes, 3)
    around = np.roll(rings, -1, axis=1) - np.roll(rings, 1, axis=1)
    down = np.gradient(np.concatenate([rings, np.broadcast_to(wall_mm[-1], (1, spokes, 3))]), axis=0)[:-1]
    normals = unit(cross(around, down))
    return np.vstack([normals.reshape(-1, 3), unit(normals[-1].sum(axis=0))])


@cache
def smoothing() -> Array:
    """The matrix [FINE_WALL, WALL_POINTS] that interpolates a wall with cubic splines.

    One spline goes round each ring; another goes down each spoke, over the apex and up the far side.
    """
    around = _spline(3 * SPOKES, SPOKES + np.arange(FINE_SPOKES) * SPOKES / FINE_SPOKES)
    near = around.reshape(FINE_SPOKES, 3, SPOKES).sum(axis=1)  # three turns make it periodic
    far = np.roll(near, FINE_SPOKES // 2, axis=0)
    down = _spline(2 * RINGS + 1, np.arange(FINE_RINGS) * RINGS / FINE_RINGS)
    matrix = np.zeros((FINE_WALL, WALL_POINTS))
    matrix[:-1, :APEX] = np.kron(down[:, :RINGS], near) + np.kron(down[:, :RINGS:-1], far)
    matrix[:, APEX] = np.r_[np.repeat(down[:, RINGS], FINE_SPOKES), 1]
    return matrix


def _spline(knots: int, positions: Array) -> Array:
    """Weights [position, knot] of the natural cubic spline on the knots 0, 1, 2..."""

    def basis(x: Array) -> Array:
        return np.c_[np.abs(x[:, None] - np.arange(knots)) ** 3, np.ones_like(x), x]

    system = basis(np.arange(knots, dtype=float))
    system = np.vstack([system, np.c_[system[:, knots:].T, np.zeros((2, 2))]])
    return basis(positions) @ np.linalg.inv(system)[:, :knots]


@cache
def _triangles(rings: int) -> Array:
    """For vertices that are rings from base to apex, the apex, and the centre of the base."""
    here = np.arange(rings * FINE_SPOKES).reshape(rings, FINE_SPOKES)
    beside = np.roll(here, -1, axis=1)
    apex, base = np.full(FINE_SPOKES, here.size), np.full(FINE_SPOKES, here.size + 1)
    strips = [
        (here[:-1], beside[:-1], beside[1:]),
        (here[:-1], beside[1:], here[1:]),
        (here[-1], beside[-1], apex),
        (beside[0], here[0], base),
    ]
    return np.vstack([np.stack(corners, axis=-1).reshape(-1, 3) for corners in strips])
