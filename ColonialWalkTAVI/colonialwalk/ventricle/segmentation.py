"""The segmented ventricle, at one phase or through the beat."""

from collections.abc import Sequence
from dataclasses import dataclass

from colonialwalk.arrays import Points
from colonialwalk.ct.phases import Phase
from colonialwalk.ct.volume import CT
from colonialwalk.errors import NoResultError
from colonialwalk.ventricle.label_map import LabelMap, label_map
from colonialwalk.ventricle.measurements import (
    BeatMeasurements,
    VentricleMeasurements,
    measure_beat,
    measure_ventricle,
)
from colonialwalk.ventricle.model import VentricleModel, load_ventricle_model


@dataclass(frozen=True, eq=False)
class Ventricle:
    mesh_lps_mm: Points  # (172, 3); see `mesh`
    labels: LabelMap  # a block of the scan's grid
    cavity_hu: float
    cut_off: bool  # by the edge of the scan or of its field of view
    scan_warnings: tuple[str, ...] = ()

    @property
    def measurements(self) -> VentricleMeasurements:
        return measure_ventricle(self.labels, self.mesh_lps_mm, self.cut_off)


@dataclass(frozen=True, eq=False)
class Beat:
    ventricles: tuple[Ventricle, ...]
    percents: tuple[float | None, ...]

    @property
    def measurements(self) -> BeatMeasurements:
        return measure_beat(
            [ventricle.measurements.cavity_ml for ventricle in self.ventricles], self.percents
        )


def segment_ventricle(ct: CT, model: VentricleModel | None = None, *, seed: int = 0) -> Ventricle:
    """Raises NoResultError if the scan shows no contrast-filled left ventricle."""
    from colonialwalk.ventricle.search import find_mesh  # numba loads only once a search starts

    found = find_mesh(ct, model or load_ventricle_model(), seed)
    return Ventricle(found.mesh_lps_mm, label_map(ct, found.mesh_lps_mm), found.cavity_hu, False)


def segment_beat(phases: Sequence[Phase], model: VentricleModel | None = None, *, seed: int = 0) -> Beat:
    ventricles = []
    for number, phase in enumerate(phases, start=1):
        try:
            ventricles.append(segment_ventricle(phase.ct, model, seed=seed))
        except NoResultError as error:
            if len(phases) == 1:
                raise
            raise NoResultError(f"Phase {number} of {len(phases)}: {error}") from None
    return Beat(tuple(ventricles), tuple(phase.percent for phase in phases))
