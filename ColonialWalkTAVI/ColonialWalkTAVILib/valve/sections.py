"""The parts of the panel that display a result."""

from collections.abc import Callable, Iterable, Mapping

import qt
from slicer.i18n import tr as _

from colonialwalk.valve.landmarks import NAMES, TITLES
from colonialwalk.valve.measurements import MEASUREMENT_CAVEAT, MEASUREMENT_TITLES
from colonialwalk.valve.plan import ValvePlan
from ColonialWalkTAVILib.valve.fiducials import ATTENTION_COLOUR, PLAIN_COLOUR
from ColonialWalkTAVILib.valve.states import PointStatus, sizing_verdict
from ColonialWalkTAVILib.widgets.parts import NO_VALUE, Notice, figure_label, plain_label, section


class LandmarkList:
    """A row for each landmark, which says how far to trust it."""

    def __init__(self, on_click: Callable[[str], None]) -> None:
        self.widget = self._empty_table()
        self._rows = {name: self._add_row(row, name) for row, name in enumerate(NAMES)}
        for signal in ("cellClicked(int,int)", "cellActivated(int,int)"):  # the second is for the keyboard
            self.widget.connect(signal, lambda row, _column: on_click(NAMES[row]))

    def show(self, statuses: Mapping[str, PointStatus]) -> None:
        self.widget.enabled = bool(statuses)
        for name, cells in self._rows.items():
            state, radius_mm = statuses.get(name, (None, None))
            *_names, radius_cell, state_cell = cells
            radius_cell.setText(_length_text(radius_mm))
            state_cell.setText(state.text if state else NO_VALUE)
            _highlight(cells, state is not None and state.needs_attention)

    @staticmethod
    def _empty_table() -> qt.QTableWidget:
        table = qt.QTableWidget(len(NAMES), 4)
        table.toolTip = _("Click a row to see the point. Drag the point in a view to correct it.")
        table.setHorizontalHeaderLabels([_("Label"), _("Landmark"), _("Within"), _("State")])
        table.horizontalHeaderItem(2).setToolTip(_("The true point is this close nine times in ten."))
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
        cells = [qt.QTableWidgetItem(text) for text in (name, TITLES[name], NO_VALUE, NO_VALUE)]
        cells[1].setToolTip(TITLES[name])  # a narrow panel cuts it short
        for column, cell in enumerate(cells):
            self.widget.setItem(row, column, cell)
        return cells


class MeasurementSection:
    """Whether to size on this scan and why not, then the figures with their warnings and caveat."""

    def __init__(self) -> None:
        self.widget = section(_("Measurements"))
        self.verdict = figure_label()
        self.reasons = Notice()
        self.values = {name: figure_label() for name in MEASUREMENT_TITLES}
        self.warnings = Notice()
        self.caveat = plain_label(MEASUREMENT_CAVEAT)
        figures = qt.QFormLayout()
        for name, label in self.values.items():
            figures.addRow(f"{MEASUREMENT_TITLES[name]}:", label)
        layout = qt.QVBoxLayout(self.widget)  # a form layout would cut wrapped text short
        layout.addWidget(self.verdict)
        layout.addWidget(self.reasons.widget)
        layout.addLayout(figures)
        layout.addWidget(self.warnings.widget)
        layout.addWidget(self.caveat)

    def show(self, plan: ValvePlan | None) -> None:
        reasons, warnings = (plan.reasons_not_to_size, plan.warnings) if plan else ((), ())
        self.verdict.text = sizing_verdict(not reasons) if plan else ""
        self.verdict.visible = plan is not None
        figures_mm = plan.measurements.figures_mm() if plan else {}
        for name, label in self.values.items():
            label.text = _length_text(figures_mm.get(name))
        self.reasons.show(_bullets(reasons))
        self.warnings.show(_bullets(warning for warning in warnings if warning not in reasons))


def _highlight(cells: list[qt.QTableWidgetItem], needs_attention: bool) -> None:
    """The swatch has the point's colour in the views. The tint is translucent, to suit either theme."""
    colour = ATTENTION_COLOUR if needs_attention else PLAIN_COLOUR
    cells[0].setData(qt.Qt.DecorationRole, qt.QColor.fromRgbF(*colour))
    tint = qt.QBrush(qt.QColor.fromRgbF(*colour, 0.25 if needs_attention else 0.0))
    for cell in cells:
        cell.setBackground(tint)


def _length_text(length_mm: float | None) -> str:
    return NO_VALUE if length_mm is None else _("{length:.1f} mm").format(length=length_mm)


def _bullets(sentences: Iterable[str]) -> str:
    return "\n".join(f"\N{BULLET} {sentence}" for sentence in sentences)
