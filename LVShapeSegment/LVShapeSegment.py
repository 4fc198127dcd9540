"""What Slicer loads: the module's description, panel, logic and self-test."""

from typing import Any

import slicer
from slicer.i18n import tr as _
from slicer.i18n import translate
from slicer.ScriptedLoadableModule import (
    ScriptedLoadableModule,
    ScriptedLoadableModuleTest,
    ScriptedLoadableModuleWidget,
)

from LVShapeSegmentLib.logic import VentricleLogic
from LVShapeSegmentLib.panel import VentriclePanel
from LVShapeSegmentLib.self_test import check_simulated_beat


class LVShapeSegment(ScriptedLoadableModule):
    def __init__(self, parent: Any) -> None:
        super().__init__(parent)
        parent.title = _("LV Shape Segment")
        parent.categories = [translate("qSlicerAbstractCoreModule", "Cardiac")]
        parent.dependencies = ["ColonialWalkTAVI", "Plots", "SegmentEditor", "Segmentations", "Sequences"]
        parent.contributors = ["The ColonialWalkTAVI contributors"]
        parent.helpText = _(
            "<p>Segments the cavity and the myocardium of the left ventricle in a contrast CT, or in every "
            "phase of a 4D CT. Choose the volume and press <b>Segment ventricle</b>. Then check the "
            "contours, and correct them in Segment Editor if they are wrong. The measurements follow.</p>"
            "<p><b>Research software, not a medical device.</b></p>"
            "<p>The segmentation builds on: Sun P, Zhou H, Lundine D, Min JK, Xiong G. Fast segmentation of "
            "left ventricle in CT images by explicit shape regression using random pixel difference "
            'features. 2015. <a href="https://arxiv.org/abs/1507.07508">arXiv:1507.07508</a></p>'
        )
        parent.acknowledgementText = _(
            "An independent implementation of Sun and colleagues' method. "
            "The scans that the model learned from are named under Model."
        )
        # A reopened scene's table and plot have to follow edits even if this panel is never opened.
        slicer.app.connect("startupCompleted()", lambda: VentricleLogic().watcher.refresh())


class LVShapeSegmentLogic(VentricleLogic):
    """Everything that the panel does, for the Python console.

    logic = LVShapeSegmentLogic()
    result = logic.run(slicer.util.getNode("CT"))
    print(result.measurements.cavity_ml, result.segmentation.GetName())
    """


class LVShapeSegmentWidget(ScriptedLoadableModuleWidget):
    def setup(self) -> None:
        super().setup()
        self.logic = LVShapeSegmentLogic()
        self.panel = VentriclePanel(self.logic)
        self.layout.addWidget(self.panel.widget)

    def enter(self) -> None:
        self.panel.set_in_sight(True)

    def exit(self) -> None:
        self.panel.set_in_sight(False)

    def cleanup(self) -> None:
        self.panel.close()


class LVShapeSegmentTest(ScriptedLoadableModuleTest):
    def setUp(self) -> None:
        slicer.mrmlScene.Clear(False)

    def runTest(self) -> None:
        self.setUp()
        self.test_simulated_beat()

    def test_simulated_beat(self) -> None:
        self.delayDisplay(_("Segmenting a simulated heartbeat"))
        error_mm = check_simulated_beat(LVShapeSegmentLogic())
        self.delayDisplay(_("Passed: the walls are {error:.1f} mm off on average").format(error=error_mm))
