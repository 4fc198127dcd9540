"""The host has to catch the faults that would otherwise first show in desktop Slicer."""

import functools
import threading

import pytest
import qt
import vtk
from PyQt5 import QtCore, QtWidgets

from slicer_host.probes import scene_state


def test_properties_are_values_and_other_getters_are_methods():
    label, table = qt.QLabel("a"), qt.QTableWidget(2, 3)
    assert (label.text, table.rowCount, qt.QComboBox().count) == ("a", 2, 0)
    assert (qt.QTableWidgetItem("b").text(), qt.QVBoxLayout().count(), table.currentRow()) == ("b", 0, -1)
    with pytest.raises(TypeError, match="not callable"):
        label.text()


def test_assignment_sets_the_property():
    button = qt.QPushButton()
    button.text = "a"
    assert button.property("text") == "a"


@pytest.mark.parametrize(
    ("kind", "name"), [("QPushButton", "mine"), ("QTimer", "singleShot"), ("QLabel", "buddy")]
)
def test_only_properties_can_be_assigned(kind, name):
    with pytest.raises(AttributeError, match=name):
        setattr(getattr(qt, kind)(), name, True)


@pytest.mark.parametrize(
    "call",
    [
        lambda: qt.QLabel(text="a"),
        lambda: qt.QVBoxLayout().addWidget(qt.QLabel(), stretch=1),
        lambda: qt.QSettings().value("key", type=bool),
    ],
)
def test_keywords_are_refused(call):
    with pytest.raises(ValueError, match="keyword"):
        call()


@pytest.mark.parametrize(
    ("dialog", "getter"), [("QFileDialog", "getOpenFileName"), ("QInputDialog", "getText")]
)
def test_dialogs_return_a_string(monkeypatch, dialog, getter):
    monkeypatch.setattr(getattr(QtWidgets, dialog), getter, lambda *_: ("answer", True))
    assert getattr(getattr(qt, dialog), getter)(None, "title", "") == "answer"


def test_signals_connect_and_disconnect_by_signature():
    combo, seen = qt.QComboBox(), []
    combo.connect("currentIndexChanged(int)", seen.append)
    combo.connect("currentIndexChanged(const QString&)", seen.append)
    combo.addItems(["a", "b"])
    combo.disconnect("currentIndexChanged(int)", seen.append)
    combo.currentIndex = 1
    assert seen == [0, "a", "b"]


@pytest.mark.parametrize("signature", ["clickd()", "clicked(int)", "clicked"])
def test_a_misspelt_signal_raises(signature):
    with pytest.raises(ValueError, match="no signal"):
        qt.QPushButton().connect(signature, print)


def test_a_partial_is_also_passed_checked(faults):
    button, seen = qt.QPushButton(), []
    button.clicked.connect(lambda: seen.append("function"))
    button.clicked.connect(functools.partial(lambda x: seen.append(x), "partial"))
    button.click()
    assert seen == ["function"]
    assert faults.take("TypeError.*2 were given")


def test_finished_has_one_argument_unless_asked_for_two():
    process, seen = qt.QProcess(), []
    process.finished.connect(lambda *arguments: seen.append(arguments))
    process.connect("finished(int,QProcess::ExitStatus)", lambda *arguments: seen.append(arguments))
    process.finished.emit(3, QtCore.QProcess.NormalExit)
    assert seen == [(3,), (3, 0)]


def test_pyqt_idioms_fail_and_their_replacements_work():
    class Sender(qt.QObject):
        sent = qt.Signal(int)

    sender, data = Sender(), qt.QByteArray(b"abc")
    sender.seen = []
    sender.sent.connect(sender.seen.append)
    sender.sent.emit(7)
    assert (sender.seen, data.data()) == ([7], b"abc")
    with pytest.raises(TypeError, match="not subscriptable"):
        qt.QComboBox().activated[int]
    with pytest.raises(TypeError, match="cannot convert"):
        bytes(data)
    assert not hasattr(qt, "pyqtSignal")


def test_setters_coerce():
    first, second, spin = qt.QLabel(), qt.QLabel(), qt.QSpinBox()
    first.setText(None)
    second.text = 3
    spin.setValue(3.7)
    assert (first.text, second.text, spin.value) == ("None", "3", 3)


def test_a_list_comes_back_as_a_tuple():
    combo = qt.QComboBox()
    combo.addItem("a", [1, 2])
    assert combo.itemData(0) == (1, 2)


def fail_in_a_slot():
    button = qt.QPushButton()
    button.connect("clicked()", lambda: 1 / 0)
    button.click()


def fail_in_an_observer():
    subject = vtk.vtkObject()
    subject.AddObserver("ModifiedEvent", lambda *_: 1 / 0)
    subject.Modified()


def fail_in_a_thread():
    thread = threading.Thread(target=lambda: 1 / 0)
    thread.start()
    thread.join()


@pytest.mark.parametrize(
    ("fail", "message"),
    [
        (fail_in_a_slot, "ZeroDivisionError"),
        (fail_in_an_observer, "ZeroDivisionError"),
        (fail_in_a_thread, "ZeroDivisionError"),
        (lambda: vtk.vtkPNGReader().Update(), "Unable to open file"),
        (lambda: qt.QVBoxLayout().addWidget(None), "null widget"),
    ],
)
def test_silent_faults_fail_the_test(faults, fail, message):
    fail()
    with pytest.raises(AssertionError, match=message):
        faults.check()
    assert faults.take("")


def test_scene_state_notices_a_change(a_volume):
    before = scene_state()
    a_volume.GetDisplayNode().SetAutoWindowLevel(False)
    assert scene_state() != before


def test_matplotlib_is_forbidden():
    with pytest.raises(ImportError, match="matplotlib"):
        import matplotlib  # noqa: F401
