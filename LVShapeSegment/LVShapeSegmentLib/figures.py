"""The figures' titles and units, for the panel and the table alike."""

from dataclasses import dataclass

from slicer.i18n import tr as _

from colonialwalk.ventricle.measurements import AHA_SEGMENTS, BeatMeasurements, VentricleMeasurements


@dataclass(frozen=True)
class Figure:
    title: str
    value: float | None
    unit: str

    @property
    def number(self) -> str:
        """Empty if it could not be measured."""
        return "" if self.value is None else f"{self.value:.1f}"


def phase_figures(phase: VentricleMeasurements) -> list[Figure]:
    return [
        Figure(_("Cavity volume at this phase"), phase.cavity_ml, "ml"),
        Figure(_("Myocardial mass"), phase.mass_g, "g"),
    ]


def wall_figures(phase: VentricleMeasurements) -> list[Figure]:
    title = _("Wall thickness {number}, {name}")
    return [
        Figure(title.format(number=number, name=name), thickness_mm, "mm")
        for number, (name, thickness_mm) in enumerate(zip(AHA_SEGMENTS, phase.thickness_mm, strict=True), 1)
    ]


def beat_figures(beat: BeatMeasurements) -> list[Figure]:
    return [
        Figure(_("End-diastolic volume"), beat.end_diastolic_ml, "ml"),
        Figure(_("End-systolic volume"), beat.end_systolic_ml, "ml"),
        Figure(_("Stroke volume"), beat.stroke_ml, "ml"),
        Figure(_("Ejection fraction"), beat.ejection_percent, "%"),
    ]
