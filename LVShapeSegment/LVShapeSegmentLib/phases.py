"""One phase of a result: what the search found, and what the segments measure now."""

from dataclasses import dataclass

from slicer.i18n import tr as _

from colonialwalk.ventricle.measurements import BeatMeasurements, VentricleMeasurements, measure_beat


@dataclass(frozen=True)
class PhaseResult:
    number: int  # from 1
    percent: float | None  # of the beat, where the sequence says
    measurements: VentricleMeasurements
    scan_warnings: tuple[str, ...]
    edited: bool

    @property
    def title(self) -> str:
        title = _("Phase {number}").format(number=self.number)
        return title if self.percent is None else f"{title} ({self.percent:g} %)"

    @property
    def state(self) -> str:
        return _("edited") if self.edited else _("automatic")

    @property
    def warnings(self) -> tuple[str, ...]:
        return (*self.scan_warnings, *self.measurements.warnings)


def beat_of(phases: list[PhaseResult]) -> BeatMeasurements | None:
    """None for a single phase, which has no end-diastolic volume and no ejection fraction."""
    if len(phases) < 2:
        return None
    return measure_beat(
        [phase.measurements.cavity_ml for phase in phases], [phase.percent for phase in phases]
    )


def warnings_of(phases: list[PhaseResult]) -> list[str]:
    """The beat's, then the phases'. Each is given once, with its phases unless it is about them all."""
    numbers: dict[str, list[str]] = {}
    for phase in phases:
        for warning in phase.warnings:
            numbers.setdefault(warning, []).append(str(phase.number))
    beat, about_some = beat_of(phases), _("Phase {numbers}: {warning}")
    return [
        *(beat.warnings if beat else ()),
        *(
            warning if len(own) == len(phases) else about_some.format(numbers=", ".join(own), warning=warning)
            for warning, own in numbers.items()
        ),
    ]
