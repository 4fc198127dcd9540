"""The module's panel. It passes the user's actions to the logic, and redraws from the scene."""

import qt
import slicer
from slicer.i18n import tr as _

from colonialwalk.valve.model import load_valve_model
from ColonialWalkTAVILib.errors import EditedResultError
from ColonialWalkTAVILib.valve.logic import ValveLogic
from ColonialWalkTAVILib.valve.sections import LandmarkList, MeasurementSection
from ColonialWalkTAVILib.widgets.parts import push_button, section, side_by_side
from ColonialWalkTAVILib.widgets.scan_panel import ScanPanel


class ValvePanel(ScanPanel):
    def __init__(self, logic: ValveLogic) -> None:
        find_button = push_button(
            _("Find landmarks"), _("Place the eight landmarks, and turn the views to the valve."), self._find
        )
        volume_tip = _("A contrast CT that shows the aortic root.")
        super().__init__(logic, volume_tip, find_button, lambda path: load_valve_model(path).card.summary())
        self._logic = logic
        self.landmarks = LandmarkList(self._jump_to)
        self.measurements = MeasurementSection()
        self._start([self._landmark_section(), self.measurements.widget], _("Check every point."))

    def _landmark_section(self) -> qt.QWidget:
        widget = section(_("Landmarks"))
        layout = qt.QVBoxLayout(widget)
        layout.addWidget(self.landmarks.widget)
        layout.addLayout(side_by_side(self.align_button, self.restore_button))
        return widget

    def _show_result(self) -> None:
        result = self._logic.result
        self.align_button.enabled = result is not None
        self.landmarks.show(result)
        self.measurements.show(result)

    def _find(self) -> None:
        volume, model_path = self._logic.volume, self.model_picker.path
        with self.notice.reporting_errors():
            try:
                self._logic.run(volume, model_path)
            except EditedResultError as error:
                if slicer.util.confirmOkCancelDisplay(_("{reason}\n\nSearch anyway?").format(reason=error)):
                    self._logic.run(volume, model_path, discard_edits=True)

    def _jump_to(self, name: str) -> None:
        with self.notice.reporting_errors():
            self._logic.jump_to(name)
