"""Choosing between the bundled model and a file."""

from collections.abc import Callable
from pathlib import Path

import qt
import slicer
from slicer.i18n import tr as _

from colonialwalk.errors import InputError
from ColonialWalkTAVILib.widgets.parts import Notice, plain_label, push_button, section, side_by_side

_BUNDLED, _FILE = 0, 1


class ModelPicker:
    """A collapsible section that says what the chosen model learned from, and remembers the choice.

    `describe` takes a model file, or None for the bundled one. It raises InputError if that cannot be used.
    """

    def __init__(self, settings_group: str, describe: Callable[[str | None], str]) -> None:
        self._describe = describe
        self._key = f"{settings_group}/ModelFile"
        self.choices = qt.QComboBox()
        self.choices.toolTip = _("The model that the search uses. The choice is remembered.")
        self.choices.setSizePolicy(qt.QSizePolicy.Ignored, qt.QSizePolicy.Fixed)  # however long a file's name
        self.choices.addItem(_("Bundled"), "")
        self.browse_button = push_button(_("Open file..."), _("Use a model from a file."), self._browse)
        self.summary = plain_label()
        self.notice = Notice()
        self.widget = self._lay_out()
        self._select(slicer.util.settingsValue(self._key, ""))
        self.choices.connect("activated(int)", lambda index: self._choose(self.choices.itemData(index)))

    @property
    def path(self) -> str | None:
        """None for the bundled model."""
        return self.choices.itemData(self.choices.currentIndex) or None

    def _lay_out(self) -> qt.QWidget:
        widget = section("")
        row = side_by_side(self.choices, self.browse_button)
        row.setStretch(0, 1)
        layout = qt.QVBoxLayout(widget)
        layout.addLayout(row)
        layout.addWidget(self.notice.widget)
        layout.addWidget(self.summary)
        widget.collapsed = True
        return widget

    def _browse(self) -> None:
        file_filter = _("Models") + " (*.npz)"
        if path := qt.QFileDialog.getOpenFileName(self.widget, _("Open model"), self.path or "", file_filter):
            with self.notice.reporting_errors():
                self._describe(path)  # a bad file leaves the choice as it was
                self._choose(path)

    def _choose(self, path: str) -> None:
        qt.QSettings().setValue(self._key, path)
        self._select(path)

    def _select(self, path: str) -> None:
        if path:
            self.choices.removeItem(_FILE)
            self.choices.addItem(Path(path).name, path)
        self.choices.currentIndex = _FILE if path else _BUNDLED
        self.widget.text = _("Model: from a file") if path else _("Model: bundled")
        try:
            self.summary.text, problem = self._describe(self.path), ""
        except InputError as error:
            # It stays chosen: searching with another model unasked would mislead.
            self.summary.text, problem = "", str(error)
            self.widget.collapsed = False
        self.notice.show(problem)
