"""A valve plan as plan.json, landmarks.mrk.json and text."""

import os
from pathlib import Path
from typing import Any

from colonialwalk.files import write_result
from colonialwalk.report.markups import markups_json, rounded_mm
from colonialwalk.report.wording import NOTICE, figure_line, heading, rounded
from colonialwalk.valve.landmarks import NAMES
from colonialwalk.valve.measurements import MEASUREMENT_CAVEAT, MEASUREMENT_TITLES
from colonialwalk.valve.plan import ValvePlan

FORMAT = 1

_NOT_MEASURED = (
    "annulus_area_mm2",
    "annulus_perimeter_mm",
    "coronary_height_left_mm",
    "coronary_height_right_mm",
)


def write_plan(plan: ValvePlan, folder: str | os.PathLike[str], *, overwrite: bool = False) -> None:
    """Write plan.json and landmarks.mrk.json, both or neither. Edited points are replaced only on request."""
    remarks = {name: _remark(plan, name) for name in NAMES}
    points = markups_json(dict(zip(NAMES, plan.landmarks_lps_mm, strict=True)), remarks)
    write_result(Path(folder), "plan.json", plan_document(plan), {"landmarks.mrk.json": points}, overwrite)


def plan_document(plan: ValvePlan) -> dict[str, Any]:
    measurements, doubtful = plan.measurements, plan.doubtful
    plane = measurements.plane
    landmarks = {
        name: {
            "position": rounded_mm(position),
            "uncertainty_mm": rounded(radius_mm),
            "doubtful": name in doubtful,
            "seen": name not in plan.unseen,
        }
        for name, position, radius_mm in zip(NAMES, plan.landmarks_lps_mm, plan.uncertainties_mm, strict=True)
    }
    figures = {name: rounded(value) for name, value in measurements.figures_mm().items()}
    return heading(FORMAT) | {
        "landmarks": landmarks,
        "hinge_plane": plane
        and {"centre": rounded_mm(plane.centre_lps_mm), "normal": plane.normal_lps.round(6).tolist()},
        "lumen_hu": round(plan.lumen_hu),
        "measurements": figures | dict.fromkeys(_NOT_MEASURED),
        "caveat": MEASUREMENT_CAVEAT,
        "warnings": plan.warnings,
        "suitable_for_sizing": plan.suitable_for_sizing,
        "reasons_not_to_size": plan.reasons_not_to_size,
        "sizing": [],
    }


def plan_text(plan: ValvePlan) -> str:
    lines = [f"{'Landmark':<15}{'L':>8}{'P':>8}{'S':>8}  Within (90 %)"]
    for name, (x, y, z), radius_mm in zip(NAMES, plan.landmarks_lps_mm, plan.uncertainties_mm, strict=True):
        lines.append(
            f"{name:<15}{x:8.1f}{y:8.1f}{z:8.1f}  {radius_mm:4.1f} mm  {_remark(plan, name).upper()}".rstrip()
        )
    lines.append("")
    lines += [
        figure_line(MEASUREMENT_TITLES[name], value, "mm")
        for name, value in plan.measurements.figures_mm().items()
    ]
    lines.append(figure_line("Contrast in the root", plan.lumen_hu, "HU", 0))
    lines.append(
        f"{'Scan and points suitable for sizing':<36}{'yes' if plan.suitable_for_sizing else 'no':>5}\n"
    )
    return "\n".join(
        [*lines, *(f"Warning: {warning}" for warning in plan.warnings), MEASUREMENT_CAVEAT, NOTICE]
    )


def _remark(plan: ValvePlan, name: str) -> str:
    return "not seen" if name in plan.unseen else "doubtful" if name in plan.doubtful else ""
