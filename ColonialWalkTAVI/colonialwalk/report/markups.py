"""Slicer's .mrk.json point lists."""

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from colonialwalk.arrays import Vector
from colonialwalk.errors import InputError
from colonialwalk.files import json_bytes

# Slicer recognises the file by this identifier; nothing is fetched from it.
_SCHEMA = (
    "https://raw.githubusercontent.com/slicer/slicer/master/"
    "Modules/Loadable/Markups/Resources/Schema/markups-schema-v1.0.3.json#"
)
_TO_LPS = {"LPS": (1, 1, 1), "RAS": (-1, -1, 1)}


def rounded_mm(vector: Vector) -> list[float]:
    return np.round(vector, 3).tolist()


def markups_json(points_lps_mm: Mapping[str, Vector], descriptions: Mapping[str, str] | None = None) -> bytes:
    """Points that are NaN are left out."""
    points = [
        {"label": label, "description": (descriptions or {}).get(label, ""), "position": rounded_mm(position)}
        for label, position in points_lps_mm.items()
        if np.isfinite(position).all()
    ]
    markup = {"type": "Fiducial", "coordinateSystem": "LPS", "coordinateUnits": "mm", "controlPoints": points}
    return json_bytes({"@schema": _SCHEMA, "markups": [markup]})


def read_markups(path: Path) -> dict[str, Vector]:
    """The placed points by label, in LPS millimetres."""
    try:
        placed = [
            (
                str(point["label"]),
                np.array(point["position"], float).reshape(3)
                * _TO_LPS[markup.get("coordinateSystem", "LPS")],
            )
            for markup in json.loads(path.read_bytes())["markups"]
            for point in markup["controlPoints"]
            if point.get("positionStatus", "defined") == "defined"
        ]
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(
            f"Cannot read {path} as a Slicer point list ({type(error).__name__}: {error})."
        ) from None
    points_lps_mm = dict(placed)
    if len(points_lps_mm) < len(placed):
        raise InputError(f"Two points in {path} have the same label.")
    if not all(np.isfinite(position).all() for position in points_lps_mm.values()):
        raise InputError(f"A point in {path} has no finite position.")
    return points_lps_mm
