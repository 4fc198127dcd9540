"""Moving the mesh onto the wall's edges, as far as a smooth surface can follow them."""

from functools import cache

import numpy as np

from colonialwalk.arrays import Array, Points
from colonialwalk.ct.sampling import Field
from colonialwalk.learning.cascade import score
from colonialwalk.learning.models import Cascade
from colonialwalk.ventricle import mesh

FIRST_RING = 1  # of the smooth wall; the one before is the rim of the valves, and has no edge across it

_STIFFNESS = 0.8
_INERTIA = 0.25

_RINGS, _SPOKES = np.divmod(np.arange(mesh.FINE_WALL), mesh.FINE_SPOKES)
# Every other vertex, and fewer where the rings close in on the apex.
_PROBED = np.flatnonzero(
    (_RINGS >= FIRST_RING) & (_RINGS % 2 == 1) & (_SPOKES % np.where(_RINGS > 22, 4, 2) == 0)
    | (_RINGS == mesh.FINE_RINGS)
)


def snapped(field: Field, edges: tuple[Cascade, Cascade], mesh_lps_mm: Points) -> Points:
    walls = mesh_lps_mm.reshape(2, mesh.WALL_POINTS, 3).copy()
    for wall, edge in zip(walls, edges, strict=True):
        smooth = mesh.smoothing() @ wall
        points, frames = smooth[_PROBED], mesh.wall_frames(smooth)[_PROBED]
        moves_mm = _smoother() @ score(field, edge, points, frames)
        wall[: mesh.BASE] += moves_mm[:, None] * mesh.wall_normals(wall[: mesh.BASE], mesh.SPOKES)
    return walls.reshape(-1, 3)


@cache
def _smoother() -> Array:
    """From gaps at the probed vertices to moves of the mesh's points: least squares, held by springs."""
    spread = mesh.smoothing()[_PROBED, : mesh.BASE]
    rings = np.arange(mesh.APEX).reshape(mesh.RINGS, mesh.SPOKES)
    below = np.vstack([rings[1:], np.full(mesh.SPOKES, mesh.APEX)])
    each = np.eye(mesh.BASE)
    springs = np.vstack(
        [each[rings.ravel()] - each[other.ravel()] for other in (np.roll(rings, 1, axis=1), below)]
    )
    return np.linalg.solve(spread.T @ spread + _STIFFNESS * springs.T @ springs + _INERTIA * each, spread.T)
