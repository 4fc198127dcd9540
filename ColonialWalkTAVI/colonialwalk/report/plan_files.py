"""A valve plan as plan.json, landmarks.mrk.json and text."""

import os
from pathlib import Path
from typing import Any

from colonialwalk import __version__
from colonialwalk.files import write_result
from colonialwalk.report.markups import markups_json, rounded_mm
from colonialwalk.valve.landmarks import NAMES
from colonialwalk.valve.measurements import MEASUREMENT_CAVEAT, MEASUREMENT_TITLES
from colonialwalk.valve.plan import ValvePlan

FORMAT = 1
NOTICE = "Research software, not a medical device. Check every point on the scan."

_NOT_MEASURED = (
    "annulus_area_mm2",
    "annulus_perimeter_mm",
    "coronary_height_left_mm",
    "coronary_height_right_mm",
)


def write_plan(plan: ValvePlan, folder: str | os.PathLike[str], *, overwrite: bool = False) -> None:
    """Write plan.json and landmarks.mrk.json, both or neither."""
    points = markups_json({name: plan.position_lps_mm(name) for name in NAMES})
    write_result(Path(folder), "plan.json", plan_document(plan), {"landmarks.mrk.json": points}, overwrite)


def plan_document(plan: ValvePlan) -> dict[str, Any]:
    measurements = plan.measurements
    plane = measurements.plane
    figures = {name: value and round(value, 2) for name, value in measurements.figures_mm().items()}
    return {
        "format": FORMAT,
        "software": f"colonialwalk {__version__}",
        "notice": NOTICE,
        "coordinate_system": "LPS",
        "landmarks": {
            name: {"position": rounded_mm(plan.position_lps_mm(name)), "uncertainty_mm": None}
            for name in NAMES
        },
        "hinge_plane": plane
        and {"centre": rounded_mm(plane.centre_lps_mm), "normal": plane.normal_lps.round(6).tolist()},
        "lumen_hu": round(plan.lumen_hu),
        "measurements": figures | dict.fromkeys(_NOT_MEASURED),
        "warnings": [*plan.warnings, MEASUREMENT_CAVEAT],
        "suitable_for_sizing": False,
        "sizing": [],
    }


def plan_text(plan: ValvePlan) -> str:
    lines = [
        f"{MEASUREMENT_TITLES[name]:<36}{'-' if value is None else f'{value:5.1f} mm'}"
        for name, value in plan.measurements.figures_mm().items()
    ]
    lines.append(f"{'Contrast in the root':<36}{plan.lumen_hu:5.0f} HU")
    return "\n".join(
        [*lines, *(f"Warning: {warning}" for warning in plan.warnings), MEASUREMENT_CAVEAT, NOTICE]
    )
