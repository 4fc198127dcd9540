"""The eight landmarks as one point list, which the user is free to change.

A point is the landmark that its label names or, failing that, its description. So its place in the list
does not matter, a renamed point keeps its role, and a deleted one can be placed anew under its name.
"""

import numpy as np
import slicer
import vtk

from colonialwalk.arrays import Points
from colonialwalk.valve.landmarks import HINGES, NAMES, TITLES
from ColonialWalkTAVILib.scene.coordinates import to_lps, to_ras
from ColonialWalkTAVILib.scene.nodes import Node, add_node

# A point list has two colours, for selected and unselected points. The hinges, which fix the plane, get one.
HINGE_COLOUR = (1.0, 0.75, 0.1)
UPPER_COLOUR = (0.1, 0.8, 1.0)

_NAME_OF_TITLE = {title: name for name, title in TITLES.items()}


def is_hinge(name: str) -> bool:
    return name in NAMES[HINGES]


def add_point_list(name: str) -> Node:
    markups = add_node("vtkMRMLMarkupsFiducialNode", name)
    markups.CreateDefaultDisplayNodes()
    display = markups.GetDisplayNode()
    with slicer.util.NodeModify(display):
        display.SetSelectedColor(*HINGE_COLOUR)
        display.SetColor(*UPPER_COLOUR)
        display.SetGlyphScale(2.2)  # small enough to leave the wall under a point in sight
    return markups


def write_landmarks(markups: Node, landmarks_lps_mm: Points) -> None:
    """Put the landmarks at these world positions. Other points in the list stay."""
    with slicer.util.NodeModify(markups):
        markups.SetFixedNumberOfControlPoints(False)
        for index in reversed(range(markups.GetNumberOfControlPoints())):
            if _landmark_name(markups, index):
                markups.RemoveNthControlPoint(index)
        for name, position_ras_mm in zip(NAMES, to_ras(landmarks_lps_mm), strict=True):
            index = markups.AddControlPointWorld(vtk.vtkVector3d(*position_ras_mm), name)
            markups.SetNthControlPointDescription(index, TITLES[name])
            markups.SetNthControlPointSelected(index, is_hinge(name))


def placed_positions_lps_mm(markups: Node | None) -> dict[str, list[Points]]:
    """For each landmark, the world positions of the points that claim to be it: one, unless edited."""
    positions: dict[str, list[Points]] = {name: [] for name in NAMES}
    if markups is None:
        return positions
    for index in range(markups.GetNumberOfControlPoints()):
        name = _landmark_name(markups, index)
        # An unplaced point keeps its old coordinates.
        if name and markups.GetNthControlPointPositionStatus(index) == markups.PositionDefined:
            positions[name].append(to_lps(np.array(markups.GetNthControlPointPositionWorld(index))))
    return positions


def read_landmarks_lps_mm(markups: Node | None) -> Points:
    """A landmark that no point claims, or several, is a row of NaN."""
    claims = placed_positions_lps_mm(markups).values()
    return np.array([positions[0] if len(positions) == 1 else np.full(3, np.nan) for positions in claims])


def _landmark_name(markups: Node, index: int) -> str | None:
    label = markups.GetNthControlPointLabel(index)
    return label if label in NAMES else _NAME_OF_TITLE.get(markups.GetNthControlPointDescription(index))
