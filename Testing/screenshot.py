"""Plan a scan in the Slicer test host, and save the three aligned views as one picture."""

import argparse
import tempfile
from pathlib import Path

from PyQt5 import QtCore, QtGui, QtTest

from colonialwalk.valve.measurements import MEASUREMENT_TITLES
from slicer_host.desktop import Desktop
from slicer_host.faults import FaultLog
from slicer_host.layout import REPOSITORY
from slicer_host.pythonqt import native
from slicer_host.rendering import Picture, SliceRenderer

MODULE = "ColonialWalkTAVI"
SIDE_PX, BAR_PX, GAP_PX = 520, 32, 4
# Each view's colour in Slicer, and the measurement that it shows.
VIEWS = {
    "Red": ("#f34a33", "hinge_circle_diameter_mm"),
    "Green": ("#6eb04b", "ostium_distance_left_mm"),
    "Yellow": ("#edd54c", "ostium_distance_right_mm"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ct", type=Path, help="an image file or a DICOM folder")
    parser.add_argument("png", type=Path)
    parser.add_argument(
        "--panel", type=Path, metavar="PNG", help="also save the panel, as the host imitates it"
    )
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as home, FaultLog() as faults:
        desktop = Desktop(Path(home), [REPOSITORY / MODULE])
        desktop.load_module(MODULE)
        for logic in desktop.slice_logics.values():
            logic.ResizeSliceNode(SIDE_PX, SIDE_PX)
        with desktop.module_widget(MODULE) as widget:
            result = widget.logic.run(desktop.load_volume(arguments.ct))
            QtTest.QTest.qWait(1)  # for the layout to settle
            pictures = {
                arguments.png: draw_views(desktop, result.measurements.figures_mm()),
                arguments.panel: native(widget.parent).grab(),
            }
        faults.check()
    for path, picture in pictures.items():
        if path and not picture.save(str(path)):
            parser.error(f"cannot write {path}")


def draw_views(desktop: Desktop, figures_mm: dict[str, float]) -> QtGui.QImage:
    sheet = QtGui.QImage(
        len(VIEWS) * (SIDE_PX + GAP_PX) - GAP_PX, BAR_PX + SIDE_PX, QtGui.QImage.Format_RGB888
    )
    sheet.fill(QtGui.QColor("white"))
    with QtGui.QPainter(sheet) as painter:
        for name, (colour, figure) in VIEWS.items():
            caption = f"{MEASUREMENT_TITLES[figure]}: {figures_mm[figure]:.1f} mm"
            draw_view(painter, SliceRenderer(desktop, name).picture(), colour, caption)
            painter.translate(SIDE_PX + GAP_PX, 0)
    return sheet


def draw_view(painter: QtGui.QPainter, picture: Picture, colour: str, caption: str) -> None:
    bar, font = QtCore.QRect(0, 0, SIDE_PX, BAR_PX), painter.font()
    font.setPixelSize(BAR_PX * 9 // 16)
    painter.setFont(font)
    painter.fillRect(bar, QtGui.QColor(colour))
    painter.drawText(bar, QtCore.Qt.AlignCenter, caption)
    pixels = picture.tobytes()
    painter.drawImage(
        0, BAR_PX, QtGui.QImage(pixels, SIDE_PX, SIDE_PX, 3 * SIDE_PX, QtGui.QImage.Format_RGB888)
    )


if __name__ == "__main__":
    main()
