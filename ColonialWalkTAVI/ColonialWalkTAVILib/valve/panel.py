"""The module's panel. It passes the user's actions to the logic, and redraws from the scene."""

from functools import partial

import qt
import slicer
from slicer.i18n import tr as _

from colonialwalk.arrays import Vector
from colonialwalk.valve.model import load_valve_model
from ColonialWalkTAVILib.errors import EditedResultError
from ColonialWalkTAVILib.scene import views
from ColonialWalkTAVILib.valve.logic import ValveLogic
from ColonialWalkTAVILib.valve.sections import LandmarkList, MeasurementSection
from ColonialWalkTAVILib.widgets.parts import push_button, section, side_by_side
from ColonialWalkTAVILib.widgets.point_button import PointButton
from ColonialWalkTAVILib.widgets.scan_panel import ScanPanel


class ValvePanel(ScanPanel):
    def __init__(self, logic: ValveLogic) -> None:
        find_button = push_button(
            _("Find landmarks"),
            _("Place the eight landmarks, and turn the views to the valve."),
            lambda: self._find(None),
        )
        volume_tip = _("A contrast CT that shows the aortic root.")
        super().__init__(logic, volume_tip, find_button, lambda path: load_valve_model(path).card.summary())
        self._logic = logic
        self.near_button = PointButton(
            _("Valve not found, or wrong? Point to it..."),
            _("Click the middle of the valve in a slice view (press here to cancel)"),
            _("Search again, starting from one click within about 15 mm of the valve's centre."),
            lambda: views.show_volume(logic.volume),
            self._find,
        )
        self.landmarks = LandmarkList(self._jump_to)
        self.measurements = MeasurementSection()
        # The button comes first, so that it is right under a refusal.
        parts = [self.near_button.widget, self._landmark_section(), self.measurements.widget]
        self._start(parts, _("Check every point."))

    def close(self) -> None:
        super().close()
        self.near_button.cancel()

    def _landmark_section(self) -> qt.QWidget:
        widget = section(_("Landmarks"))
        layout = qt.QVBoxLayout(widget)
        layout.addWidget(self.landmarks.widget)
        layout.addLayout(side_by_side(self.align_button, self.restore_button))
        return widget

    def _leave_scan(self) -> None:
        super()._leave_scan()
        self.near_button.cancel()

    def _show_result(self) -> None:
        result = self._logic.result
        self.near_button.widget.enabled = self.find_button.enabled
        self.align_button.enabled = result is not None
        self.landmarks.show(result.statuses if result else {})
        self.measurements.show(result.plan if result else None)

    def _find(self, near_lps_mm: Vector | None) -> None:
        self.near_button.cancel()
        run = partial(self._logic.run, self._logic.volume, self.model_picker.path, near_lps_mm=near_lps_mm)
        with self.notice.reporting_errors():
            try:
                run()
            except EditedResultError as error:
                if slicer.util.confirmOkCancelDisplay(_("{reason}\n\nSearch anyway?").format(reason=error)):
                    run(discard_edits=True)

    def _jump_to(self, name: str) -> None:
        with self.notice.reporting_errors():
            self._logic.jump_to(name)
