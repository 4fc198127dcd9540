"""The parts of the panel that display a result."""

from collections.abc import Callable

import qt
from slicer.i18n import tr as _

from colonialwalk.valve.landmarks import NAMES, TITLES
from colonialwalk.valve.measurements import MEASUREMENT_CAVEAT, MEASUREMENT_TITLES
from ColonialWalkTAVILib.valve.fiducials import HINGE_COLOUR, UPPER_COLOUR, is_hinge
from ColonialWalkTAVILib.valve.result import PointState, ValveResult
from ColonialWalkTAVILib.widgets.parts import NO_VALUE, Notice, figure_label, plain_label, section


class LandmarkList:
    """A row for each landmark, which says whether the user has changed it."""

    def __init__(self, on_click: Callable[[str], None]) -> None:
        self.widget = self._empty_table()
        self._state_texts = {
            PointState.AUTOMATIC: _("automatic"),
            PointState.MOVED: _("moved"),
            PointState.MISSING: _("missing"),
            PointState.DUPLICATED: _("duplicated"),
        }
        self._rows = {name: self._add_row(row, name) for row, name in enumerate(NAMES)}
        for signal in ("cellClicked(int,int)", "cellActivated(int,int)"):  # the second is for the keyboard
            self.widget.connect(signal, lambda row, _column: on_click(NAMES[row]))

    def show(self, result: ValveResult | None) -> None:
        self.widget.enabled = result is not None
        states = result.point_states if result else {}
        for name, (*_names, state_cell) in self._rows.items():
            state_cell.setText(self._state_texts[states[name]] if states else NO_VALUE)

    @staticmethod
    def _empty_table() -> qt.QTableWidget:
        table = qt.QTableWidget(len(NAMES), 3)
        table.toolTip = _("Click a row to see the point. Drag the point in a view to correct it.")
        table.setHorizontalHeaderLabels([_("Label"), _("Landmark"), _("State")])
        table.setEditTriggers(qt.QAbstractItemView.NoEditTriggers)
        table.setSelectionBehavior(qt.QAbstractItemView.SelectRows)
        table.setSelectionMode(qt.QAbstractItemView.SingleSelection)
        table.showGrid = False
        table.wordWrap = False
        columns, rows = table.horizontalHeader(), table.verticalHeader()
        columns.highlightSections = False
        columns.setSectionResizeMode(qt.QHeaderView.ResizeToContents)
        columns.setSectionResizeMode(1, qt.QHeaderView.Stretch)
        rows.hide()
        # As tall as its heading and eight rows, so that it never scrolls.
        rows.defaultSectionSize = rows.minimumSectionSize + 4
        columns.setFixedHeight(rows.defaultSectionSize)
        table.setFixedHeight((1 + len(NAMES)) * rows.defaultSectionSize + 2 * table.frameWidth)
        table.setHorizontalScrollBarPolicy(qt.Qt.ScrollBarAlwaysOff)
        return table

    def _add_row(self, row: int, name: str) -> list[qt.QTableWidgetItem]:
        cells = [qt.QTableWidgetItem(text) for text in (name, TITLES[name], NO_VALUE)]
        colour = HINGE_COLOUR if is_hinge(name) else UPPER_COLOUR
        cells[0].setData(qt.Qt.DecorationRole, qt.QColor.fromRgbF(*colour))
        for column, cell in enumerate(cells):
            self.widget.setItem(row, column, cell)
        return cells


class MeasurementSection:
    """The figures, with the warnings and the caveat that belong beside them."""

    def __init__(self) -> None:
        self.widget = section(_("Measurements"))
        self.values = {name: figure_label() for name in MEASUREMENT_TITLES}
        self.warnings = Notice()
        self.caveat = plain_label(MEASUREMENT_CAVEAT)
        figures = qt.QFormLayout()
        for name, label in self.values.items():
            figures.addRow(f"{MEASUREMENT_TITLES[name]}:", label)
        layout = qt.QVBoxLayout(self.widget)  # a form layout would cut wrapped text short
        layout.addLayout(figures)
        layout.addWidget(self.warnings.widget)
        layout.addWidget(self.caveat)

    def show(self, result: ValveResult | None) -> None:
        figures_mm = result.measurements.figures_mm() if result else {}
        for name, label in self.values.items():
            figure_mm = figures_mm.get(name)
            label.text = NO_VALUE if figure_mm is None else _("{length:.1f} mm").format(length=figure_mm)
        self.warnings.show("\n\n".join(result.warnings) if result else "")
