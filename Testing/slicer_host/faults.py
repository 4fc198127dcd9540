"""Collects the failures that raise nothing where a test could see it."""

import re
import sys
import threading
import traceback
from typing import Any

import vtk
from PyQt5 import QtCore

_OFFSCREEN_PLATFORM_NOTICE = "This plugin does not support"


class FaultLog:
    """While entered: what VTK and Qt log, and exceptions in observers, slots and threads."""

    def __init__(self) -> None:
        self.entries: list[str] = []
        self._output = vtk.vtkStringOutputWindow()
        for event in (vtk.vtkCommand.ErrorEvent, vtk.vtkCommand.WarningEvent):
            self._output.AddObserver(event, self._on_vtk_message)

    def __enter__(self) -> "FaultLog":
        self._outer = (sys.excepthook, threading.excepthook, vtk.vtkOutputWindow.GetInstance())
        self._outer_qt_handler = QtCore.qInstallMessageHandler(self._on_qt_message)
        sys.excepthook = lambda _kind, error, _traceback: self._on_exception(error)
        threading.excepthook = lambda details: self._on_exception(details.exc_value)
        vtk.vtkOutputWindow.SetInstance(self._output)
        return self

    def __exit__(self, *_error: object) -> None:
        sys.excepthook, threading.excepthook, output = self._outer
        vtk.vtkOutputWindow.SetInstance(output)
        QtCore.qInstallMessageHandler(self._outer_qt_handler)

    def take(self, pattern: str) -> list[str]:
        """Remove and return the entries that a test expects."""
        taken = [entry for entry in self.entries if re.search(pattern, entry)]
        self.entries = [entry for entry in self.entries if entry not in taken]
        return taken

    def check(self) -> None:
        assert not self.entries, "\n".join(self.entries)

    @vtk.calldata_type(vtk.VTK_STRING)
    def _on_vtk_message(self, _window: Any, _event: str, text: str) -> None:
        self.entries.append(text)

    def _on_qt_message(self, _kind: Any, _context: Any, text: str | None) -> None:
        if text and not text.startswith(_OFFSCREEN_PLATFORM_NOTICE):
            self.entries.append(text)

    def _on_exception(self, error: BaseException | None) -> None:
        self.entries.append("".join(traceback.format_exception(error)))
