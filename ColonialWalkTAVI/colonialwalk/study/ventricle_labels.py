"""A case's ventricle labels: a mesh or loose wall points in lv.mrk.json, or a label map in lv.seg.nrrd."""

from pathlib import Path

import numpy as np

from colonialwalk.arrays import Array, Points
from colonialwalk.ct.geometry import transform
from colonialwalk.ct.reading import read_ct
from colonialwalk.errors import InputError
from colonialwalk.report.markups import read_markups
from colonialwalk.study.template import WallLabels
from colonialwalk.ventricle.mesh import POINTS

MESH_LABELS = tuple(f"mesh_{n:03d}" for n in range(POINTS))

_MOST_POINTS = 1200  # per surface of a label map: ample for 172 mesh points


def read_point_labels(path: Path) -> Points | WallLabels:
    """A mesh, or the loose points."""
    points = read_markups(path)
    if set(points) == set(MESH_LABELS):
        return np.array([points[label] for label in MESH_LABELS])
    walls = [
        np.array([p for label, p in points.items() if label.startswith(wall)]) for wall in ("endo_", "epi_")
    ]
    others = {label for label in points if not label.startswith(("endo_", "epi_"))}
    if others != {"mitral_centre", "apex"} or not all(map(len, walls)):
        raise InputError(
            f"{path} must hold either {MESH_LABELS[0]} to {MESH_LABELS[-1]}, "
            "or only mitral_centre, apex, and points named endo_1, epi_1 and so on."
        )
    return WallLabels(walls[0], walls[1], np.empty((0, 3)), points["mitral_centre"], points["apex"])


def read_label_map(path: Path) -> WallLabels:
    """Of the two labels, whatever their values, the cavity is the one that the other encloses."""
    image = read_ct(path)
    values = np.unique(image.hu[image.hu != 0])
    if len(values) != 2:
        raise InputError(
            f"{path} has {len(values)} labels, but must have two: the cavity and the myocardium."
        )
    labelled = np.argwhere(image.hu)
    low, high = labelled.min(axis=0), labelled.max(axis=0) + 1
    labels = np.pad(image.hu[tuple(map(slice, low, high))], 1)

    def faces_lps_mm(first: float, second: float) -> Points:
        return transform(image.index_to_lps, (_faces(labels, first, second) + low - 1)[:, ::-1])

    opening, epicardium = sorted((faces_lps_mm(value, 0) for value in values), key=len)
    endocardium = faces_lps_mm(*values)
    if not 0 < len(opening) < len(endocardium):
        raise InputError(f"In {path}, one label must be a wall about the other, open at the valves.")
    # Gaps in a thin wall also let the cavity meet the background; the median passes over them.
    base = np.median(opening, axis=0)
    reach_mm = np.linalg.norm(epicardium - base, axis=1)
    apex = epicardium[reach_mm > reach_mm.max() - 1.5].mean(axis=0)
    opening = opening[(opening - base) @ (apex - base) < 0.25 * reach_mm.max() ** 2]
    rng = np.random.default_rng(0)
    endocardium, epicardium, opening = (
        rng.permutation(p)[:_MOST_POINTS] for p in (endocardium, epicardium, opening)
    )
    return WallLabels(endocardium, epicardium, opening[: _MOST_POINTS // 6], base, apex)


def _faces(labels: Array, first: float, second: float) -> Points:
    """The centres [k, j, i] of the faces between voxels of the two labels."""
    faces = []
    for axis in range(3):
        after = np.roll(labels, -1, axis)
        between = (labels == first) & (after == second) | (labels == second) & (after == first)
        faces.append(np.argwhere(between) + np.eye(3)[axis] / 2)
    return np.vstack(faces)
