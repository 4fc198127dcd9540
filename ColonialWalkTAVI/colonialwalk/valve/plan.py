"""The plan: landmarks, and what is measured from them."""

from dataclasses import dataclass

from colonialwalk.arrays import Points, Vector
from colonialwalk.ct.volume import CT
from colonialwalk.valve.landmarks import NAMES
from colonialwalk.valve.measurements import Measurements, measure
from colonialwalk.valve.model import ValveModel, load_valve_model

# The consensus on CT before TAVI asks for 1 mm slices; a lumen is usually called adequate from 250 HU.
_THICK_SLICE_MM = 1.5
_WEAK_LUMEN_HU = 200.0


@dataclass(frozen=True, eq=False)
class ValvePlan:
    landmarks_lps_mm: Points  # (8, 3), in the order of `landmarks.NAMES`
    lumen_hu: float
    scan_warnings: tuple[str, ...] = ()

    @property
    def measurements(self) -> Measurements:
        return measure(self.landmarks_lps_mm)

    @property
    def warnings(self) -> tuple[str, ...]:
        return self.scan_warnings + self.measurements.warnings

    def position_lps_mm(self, name: str) -> Vector:
        return self.landmarks_lps_mm[NAMES.index(name)]


def plan_valve(ct: CT, model: ValveModel | None = None, *, seed: int = 0) -> ValvePlan:
    """Find the landmarks. Raises NoResultError if the scan shows no contrast-filled aortic root."""
    from colonialwalk.valve.search import find_landmarks  # numba loads only once a search starts

    finding = find_landmarks(ct, model or load_valve_model(), seed)
    return ValvePlan(finding.landmarks_lps_mm, finding.lumen_hu, _scan_warnings(ct, finding.lumen_hu))


def _scan_warnings(ct: CT, lumen_hu: float) -> tuple[str, ...]:
    warnings = []
    if (slice_mm := ct.spacing_mm.max()) > _THICK_SLICE_MM + 1e-3:
        warnings.append(f"The slices are {slice_mm:.3g} mm apart; planning needs 1 mm or less.")
    if lumen_hu < _WEAK_LUMEN_HU:
        warnings.append(f"The contrast is weak: the aortic root measures {lumen_hu:.0f} HU.")
    return tuple(warnings)
