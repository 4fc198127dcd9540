"""The module's panel. It passes the user's actions to the logic, and redraws from the scene."""

import qt
import slicer
from slicer.i18n import tr as _

from colonialwalk.valve.model import load_valve_model
from ColonialWalkTAVILib.errors import EditedResultError
from ColonialWalkTAVILib.scene import views
from ColonialWalkTAVILib.valve.logic import MODULE_NAME, ValveLogic
from ColonialWalkTAVILib.valve.sections import LandmarkList, MeasurementSection
from ColonialWalkTAVILib.widgets.model_picker import ModelPicker
from ColonialWalkTAVILib.widgets.parts import Notice, plain_label, push_button, section, side_by_side
from ColonialWalkTAVILib.widgets.volume_selector import VolumeSelector


class ValvePanel:
    def __init__(self, logic: ValveLogic) -> None:
        self._logic = logic
        self._shown_volume_id: str | None = None
        self.volume_selector = VolumeSelector(_("A contrast CT that shows the aortic root."), logic.choose)
        self.model_picker = ModelPicker(MODULE_NAME, lambda path: load_valve_model(path).card.summary())
        self.find_button = push_button(
            _("Find landmarks"), _("Place the eight landmarks, and turn the views to the valve."), self._find
        )
        self.find_button.styleSheet = "QPushButton { font-weight: bold; padding: 8px }"
        self.notice = Notice()
        self.landmarks = LandmarkList(self._jump_to)
        self.align_button = push_button(
            _("Realign views"), _("Turn the views to the points as they are now."), self._align
        )
        self.restore_button = push_button(
            _("Restore views"), _("Put the views and the window back as they were."), logic.restore_views
        )
        self.measurements = MeasurementSection()
        self.widget = self._lay_out()
        logic.watcher.listeners.append(self._redraw)
        logic.watcher.refresh()

    def close(self) -> None:
        self._logic.watcher.listeners.remove(self._redraw)
        self.volume_selector.close()

    def _lay_out(self) -> qt.QWidget:
        widget = qt.QWidget()
        scan = qt.QFormLayout()
        scan.addRow(_("CT volume:"), self.volume_selector.widget)
        layout = qt.QVBoxLayout(widget)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addLayout(scan)
        for part in (self.model_picker.widget, self.find_button, self.notice.widget):
            layout.addWidget(part)
        layout.addWidget(self._landmark_section())
        layout.addWidget(self.measurements.widget)
        layout.addWidget(plain_label(_("Research software, not a medical device. Check every point.")))
        layout.addStretch(1)
        return widget

    def _landmark_section(self) -> qt.QWidget:
        widget = section(_("Landmarks"))
        layout = qt.QVBoxLayout(widget)
        layout.addWidget(self.landmarks.widget)
        layout.addLayout(side_by_side(self.align_button, self.restore_button))
        return widget

    def _redraw(self) -> None:
        self.volume_selector.show(self._logic.volume)
        volume, result = self._logic.volume, self._logic.result
        if (volume_id := volume.GetID() if volume else None) != self._shown_volume_id:
            self._shown_volume_id = volume_id
            self.notice.show("")  # it was about another scan
        self.find_button.enabled = volume is not None
        self.align_button.enabled = result is not None
        self.restore_button.enabled = views.can_restore()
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

    def _align(self) -> None:
        with self.notice.reporting_errors():
            self._logic.align_views()

    def _jump_to(self, name: str) -> None:
        with self.notice.reporting_errors():
            self._logic.jump_to(name)
