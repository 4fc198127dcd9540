"""The plan: landmarks, how far to trust them, and what is measured from them."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from colonialwalk.arrays import Array, Points, Vector
from colonialwalk.ct.volume import CT
from colonialwalk.errors import InputError, NoResultError
from colonialwalk.valve import verdict
from colonialwalk.valve.landmarks import COMMISSURES, HINGES, NAMES, TITLES
from colonialwalk.valve.measurements import Measurements, measure, seam_of
from colonialwalk.valve.model import ValveModel, load_valve_model


@dataclass(frozen=True, eq=False)
class ValvePlan:
    landmarks_lps_mm: Points  # (8, 3), in the order of `landmarks.NAMES`
    uncertainties_mm: (
        Array  # (8,): radii that hold the truth nine times in ten; NaN for a point the user placed
    )
    lumen_hu: float
    unseen: tuple[str, ...] = ()  # ostia that do not show: their positions are only where one usually is
    scan_faults: tuple[str, ...] = ()

    def position_lps_mm(self, name: str) -> Vector:
        return self.landmarks_lps_mm[NAMES.index(name)]

    @property
    def doubtful(self) -> tuple[str, ...]:
        radii_mm = zip(NAMES, self.uncertainties_mm, strict=True)
        return tuple(
            name for name, radius_mm in radii_mm if radius_mm > verdict.DOUBTFUL_MM or name in self.unseen
        )

    @property
    def measurements(self) -> Measurements:
        return measure(np.where(np.isin(NAMES, self.unseen)[:, None], np.nan, self.landmarks_lps_mm))

    @property
    def reasons_not_to_size(self) -> tuple[str, ...]:
        reasons = [*self.scan_faults, *self.measurements.warnings]
        if hinges := [name for name in NAMES[HINGES] if name in self.doubtful]:
            reasons.append(f"The hinge plane is doubtful: check {', '.join(hinges)}.")
        if np.isnan(self.landmarks_lps_mm[COMMISSURES]).any():
            reasons.append("A commissure is missing, so the valve cannot be told to have three cusps.")
        if seam_of(self.landmarks_lps_mm) is not None:
            reasons.append(
                "The cusps are unlike three of a size: the valve may be bicuspid, or a point misplaced."
            )
        return tuple(reasons)

    @property
    def suitable_for_sizing(self) -> bool:
        return not self.reasons_not_to_size

    @property
    def warnings(self) -> tuple[str, ...]:
        """The reasons not to size, then the other points to check."""
        warnings = [*self.reasons_not_to_size]
        warnings += [
            f"The {TITLES[name].lower()} does not show, so it gets no height." for name in self.unseen
        ]
        if others := [name for name in self.doubtful if name not in (*NAMES[HINGES], *self.unseen)]:
            warnings.append(f"Doubtful: check {', '.join(others)}.")
        return tuple(warnings)

    def edited(self, landmarks_lps_mm: Points, by_user: ArrayLike) -> "ValvePlan":
        """With the points as they are now. Those marked `by_user` are taken at the user's word."""
        by_user = np.asarray(by_user, bool)
        return replace(
            self,
            landmarks_lps_mm=landmarks_lps_mm,
            uncertainties_mm=np.where(by_user, np.nan, self.uncertainties_mm),
            unseen=tuple(name for name in self.unseen if not by_user[NAMES.index(name)]),
        )


def plan_valve(
    ct: CT, model: ValveModel | None = None, *, near_lps_mm: ArrayLike | None = None, seed: int = 0
) -> ValvePlan:
    """Find the landmarks in the whole scan, or about a point within some 15 mm of the valve's centre.

    Raises NoResultError if the scan is not CT, has no contrast or shows no valve.
    """
    near = None if near_lps_mm is None else np.asarray(near_lps_mm, float)
    if near is not None and (near.shape != (3,) or not ct.contains(near)):
        raise InputError("The point to start from, taken as LPS millimetres, lies outside the scan.")
    from colonialwalk.valve.search import findings  # numba loads only once a search starts

    objections = []
    for found in findings(ct, model or load_valve_model(), seed, near):
        points = found.landmarks_lps_mm
        if objection := verdict.objection(ct, points, found.uncertainties_mm, found.scores, found.lumen_hu):
            objections.append(objection)
            continue
        unseen = verdict.unseen_ostia(ct, points, found.uncertainties_mm, found.scores)
        faults = verdict.scan_faults(ct, found.lumen_hu, found.edge_width_mm)
        return ValvePlan(points, found.uncertainties_mm, found.lumen_hu, unseen, faults)
    raise NoResultError(objections[0])
