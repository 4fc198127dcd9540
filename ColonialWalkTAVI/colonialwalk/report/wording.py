"""What every result says of itself, and how its figures are printed."""

import math
from typing import Any

from colonialwalk import __version__

NOTICE = "Research software, not a medical device. Check the result on the scan."


def heading(format_version: int) -> dict[str, Any]:
    return {
        "format": format_version,
        "software": f"colonialwalk {__version__}",
        "notice": NOTICE,
        "coordinate_system": "LPS",
    }


def rounded(value: float | None, digits: int = 2) -> float | None:
    return None if value is None or math.isnan(value) else round(float(value), digits)


def figure_line(title: str, value: float | None, unit: str, digits: int = 1) -> str:
    return f"{title:<36}{'    -' if value is None else f'{value:5.{digits}f} {unit}'}"
