"""A dialog that keeps Slicer drawing, and lets the user cancel, while a child process works."""

from collections.abc import Iterator
from contextlib import contextmanager

import qt
import slicer
from slicer.i18n import tr as _

from ColonialWalkTAVILib.errors import CancelledError
from ColonialWalkTAVILib.jobs.runner import WhileWaiting


@contextmanager
def progress_dialog(title: str, text: str) -> Iterator[WhileWaiting]:
    dialog = qt.QProgressDialog(slicer.util.mainWindow())
    dialog.windowTitle = title
    dialog.labelText = text
    dialog.autoReset = False
    dialog.maximum = 0  # a busy bar, until a fraction is known
    dialog.setWindowModality(qt.Qt.ApplicationModal)

    def show_progress(fraction: float | None) -> None:
        if fraction is not None:
            dialog.maximum = 100
            dialog.value = round(100 * fraction)
        slicer.app.processEvents()
        if dialog.wasCanceled:
            raise CancelledError(_("Cancelled."))

    dialog.show()
    try:
        yield show_progress
    finally:
        dialog.close()
        dialog.deleteLater()
