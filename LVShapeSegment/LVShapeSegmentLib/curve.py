"""The plot of the cavity's volume through the beat: a chart, its one series, and a table of numbers."""

import numpy as np
import slicer
from slicer.i18n import tr as _

from colonialwalk.ventricle.label_map import SEGMENTS
from ColonialWalkTAVILib.scene import nodes, tables
from ColonialWalkTAVILib.scene.nodes import Node
from LVShapeSegmentLib.phases import PhaseResult

_COLUMNS = ["Phase", "Cavity volume (ml)"]


def add_chart(name: str, in_percent: bool) -> Node:
    series = nodes.add_node("vtkMRMLPlotSeriesNode", _("Cavity"))
    series.SetPlotType(series.PlotTypeScatter)
    series.SetColor(*np.divide(SEGMENTS[0].colour_rgb, 255))
    series.SetXColumnName(_COLUMNS[0])
    series.SetYColumnName(_COLUMNS[1])
    series.SetAndObserveTableNodeID(tables.add_table(name).GetID())
    chart = nodes.add_node("vtkMRMLPlotChartNode", name)
    chart.SetTitle(_("Left ventricle"))
    chart.SetXAxisTitle(_("Phase (% of the beat)") if in_percent else _("Phase number"))
    chart.SetYAxisTitle(_("Cavity volume (ml)"))
    chart.SetLegendVisibility(False)
    chart.AddAndObservePlotSeriesNodeID(series.GetID())
    return chart


def curve_table(chart: Node | None) -> Node | None:
    """None if the user has deleted any of the three nodes."""
    series = chart.GetPlotSeriesNode() if chart else None
    table = series.GetTableNode() if series and nodes.in_scene(series) else None
    return table if nodes.in_scene(table) else None


def write_curve(table: Node, phases: list[PhaseResult]) -> None:
    """A phase without a volume has no point. An equal curve is left alone."""
    points = [
        (phase.number if phase.percent is None else phase.percent, round(cavity_ml, 1))
        for phase in phases
        if (cavity_ml := phase.measurements.cavity_ml) is not None
    ]
    if [
        tuple(map(float, row)) for row in tables.read_rows(table)
    ] != points or not table.GetNumberOfColumns():
        with slicer.util.NodeModify(table):
            slicer.util.updateTableFromArray(table, np.array(points, float).reshape(-1, 2), _COLUMNS)
