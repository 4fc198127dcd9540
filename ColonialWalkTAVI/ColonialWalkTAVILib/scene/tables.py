"""Tables of text that the extension keeps up to date."""

from collections.abc import Sequence

import slicer
import vtk

from ColonialWalkTAVILib.scene.nodes import Node, add_node

Rows = list[tuple[str, ...]]


def add_table(name: str) -> Node:
    table = add_node("vtkMRMLTableNode", name)
    table.SetLocked(True)  # typing in it would be overwritten
    table.SetUseColumnTitleAsColumnHeader(True)
    return table


def read_rows(table: Node) -> Rows:
    columns = range(table.GetNumberOfColumns())
    return [tuple(table.GetCellText(row, c) for c in columns) for row in range(table.GetNumberOfRows())]


def write_rows(table: Node, headings: Sequence[str], rows: Rows) -> None:
    """Replace the content. An equal one is left alone, so that the scene does not count as modified."""
    if read_rows(table) == rows:
        return
    content = vtk.vtkTable()
    for index, heading in enumerate(headings):
        column = vtk.vtkStringArray()
        column.SetName(heading)
        for row in rows:
            column.InsertNextValue(row[index])
        content.AddColumn(column)
    with slicer.util.NodeModify(table):
        table.SetAndObserveTable(content)
        table.StorableModified()
