"""Volume, mass and wall thickness. They come from the labels, so edited labels measure like found ones."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from colonialwalk.arrays import Array, Points
from colonialwalk.ct.geometry import unit
from colonialwalk.ventricle import mesh
from colonialwalk.ventricle.label_map import CAVITY, MYOCARDIUM, LabelMap

MYOCARDIUM_G_PER_ML = 1.05
CONVENTION = (
    "Papillary muscles and trabeculae count as cavity. The cavity ends at the mitral and aortic annuli."
)
CUT_OFF = "The ventricle reaches the edge of the scan, so it gets no volume, mass or wall thickness."

_SIXTHS = ("anterior", "anteroseptal", "inferoseptal", "inferior", "inferolateral", "anterolateral")
AHA_SEGMENTS = (
    *(f"basal {wall}" for wall in _SIXTHS),
    *(f"mid {wall}" for wall in _SIXTHS),
    *(f"apical {wall}" for wall in ("anterior", "septal", "inferior", "lateral")),
    "apex",
)

SEPTUM_DEGREES = 45.0  # its middle, on from the aortic valve, counter-clockwise as seen from the apex

_ANTERIOR_DEGREES = SEPTUM_DEGREES - 90
_OUTFLOW_DEPTH = 0.1  # the wall above this share of the cavity's length thins into the valves
_RAY_MM = np.arange(-20, 20.1, 0.25)

_FEWEST_PHASES = 5
_FEWEST_UNMARKED_PHASES = 8  # windows about systole have fewer; whole beats have ten or twenty
_WIDEST_GAP_PERCENT = 25.0


@dataclass(frozen=True)
class VentricleMeasurements:
    """Of one phase, whichever that is. A figure that could not be measured is None."""

    cavity_ml: float | None = None
    mass_g: float | None = None
    thickness_mm: tuple[float | None, ...] = (None,) * len(AHA_SEGMENTS)
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class BeatMeasurements:
    """All None unless the phases cover a whole beat; the warning then says why."""

    end_diastolic_ml: float | None = None
    end_systolic_ml: float | None = None
    stroke_ml: float | None = None
    ejection_percent: float | None = None
    warnings: tuple[str, ...] = ()


def measure_ventricle(labels: LabelMap, mesh_lps_mm: Points, cut_off: bool) -> VentricleMeasurements:
    """The mesh says only where the segments are, and which way is across the wall."""
    if cut_off:
        return VentricleMeasurements(warnings=(CUT_OFF,))
    cavity_ml, mass_g = labels.volume_ml(CAVITY), MYOCARDIUM_G_PER_ML * labels.volume_ml(MYOCARDIUM)
    return VentricleMeasurements(cavity_ml or None, mass_g or None, _thickness_mm(labels, mesh_lps_mm))


def measure_beat(cavities_ml: Sequence[float | None], percents: Sequence[float | None]) -> BeatMeasurements:
    """From the cavity's volumes in the order of the beat, with each phase's place in it if known."""
    volumes_ml = np.array(cavities_ml, float)
    if reason := _why_no_beat(volumes_ml, np.array(percents, float)):
        return BeatMeasurements(warnings=(f"No end-diastolic volume or ejection fraction: {reason}.",))
    largest_ml, smallest_ml = float(volumes_ml.max()), float(volumes_ml.min())
    return BeatMeasurements(
        largest_ml, smallest_ml, largest_ml - smallest_ml, 100 * (1 - smallest_ml / largest_ml)
    )


def aha_segments(endocardium_lps_mm: Points) -> Array:
    """The segment, from 0, of each vertex of the smooth endocardium; -1 at the valves."""
    base, apex = endocardium_lps_mm[: mesh.FINE_SPOKES].mean(axis=0), endocardium_lps_mm[-1]
    depth = (endocardium_lps_mm - base) @ (apex - base) / np.sum((apex - base) ** 2)
    ring, spoke = np.divmod(np.arange(mesh.FINE_WALL), mesh.FINE_SPOKES)
    turns = spoke / mesh.FINE_SPOKES - _ANTERIOR_DEGREES / 360
    sixth, quarter = (np.floor(parts * turns + 0.5).astype(int) % parts for parts in (6, 4))
    at_valves = (depth < _OUTFLOW_DEPTH) | (ring < 3)
    return np.select(
        [ring >= mesh.FINE_RINGS - 1, at_valves, depth < 1 / 3, depth < 2 / 3],
        [16, -1, sixth, 6 + sixth],
        12 + quarter,
    )


def _thickness_mm(labels: LabelMap, mesh_lps_mm: Points) -> tuple[float | None, ...]:
    """On rays across the wall, the length of the run of muscle that is nearest to the mesh's mid-wall."""
    walls = mesh.walls_lps_mm(mesh_lps_mm)
    segments = aha_segments(walls[0])
    rays = np.flatnonzero(segments >= 0)[::3]
    across = unit(mesh.wall_normals(walls[0]) + mesh.wall_normals(walls[1]))[rays]
    muscle = labels.at(walls.mean(axis=0)[rays, None] + _RAY_MM[:, None] * across[:, None]) == MYOCARDIUM
    runs = np.cumsum(~muscle, axis=1)
    nearest = np.where(muscle, np.abs(_RAY_MM), np.inf).argmin(axis=1)
    in_run = muscle & (runs == np.take_along_axis(runs, nearest[:, None], axis=1))
    lengths_mm = in_run.sum(axis=1) * (_RAY_MM[1] - _RAY_MM[0])
    by_segment = (lengths_mm[segments[rays] == n] for n in range(len(AHA_SEGMENTS)))
    return tuple(float(own.mean()) if own.any() else None for own in by_segment)


def _why_no_beat(volumes_ml: Array, percents: Array) -> str | None:
    if len(volumes_ml) < _FEWEST_PHASES:
        return f"they need {_FEWEST_PHASES} or more phases of one beat, and the scan has {len(volumes_ml)}"
    if np.isnan(volumes_ml).any():
        return "a phase has no volume"
    if not np.isnan(percents).any():
        in_beat = np.sort(percents % 100)
        gap = np.diff(in_beat, append=in_beat[0] + 100).max()
        return f"the phases leave out {gap:.0f} % of the beat" if gap > _WIDEST_GAP_PERCENT else None
    if len(volumes_ml) < _FEWEST_UNMARKED_PHASES:
        return "so few phases, with no percentages, may cover only part of the beat"
    # Only the curve is left to show that it covers a beat: it must end where it began.
    if abs(volumes_ml[0] - volumes_ml[-1]) >= 0.5 * np.ptp(volumes_ml):
        return "the volume does not return to where it began, so the phases cover only part of the beat"
    return None
