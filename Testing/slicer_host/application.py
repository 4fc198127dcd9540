"""Stands for `slicer.app`, and for the description that Slicer hands to each module."""

from PyQt5 import QtCore, QtWidgets

from slicer_host.widgets import stored_property


class Application(QtWidgets.QApplication):
    """It has no main window."""

    startupCompleted = QtCore.pyqtSignal()

    os = stored_property(str, "linux")
    cachePath = stored_property(str, "")
    slicerUserSettingsFilePath = stored_property(str, "")

    def testingEnabled(self) -> bool:
        return False


class ModuleDescription(QtCore.QObject):
    title = stored_property(str, "")
    categories = stored_property("QStringList", [])
    dependencies = stored_property("QStringList", [])
    contributors = stored_property("QStringList", [])
    helpText = stored_property(str, "")
    acknowledgementText = stored_property(str, "")
