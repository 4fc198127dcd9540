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

from ColonialWalkTAVILib.valve.logic import ValveLogic
from ColonialWalkTAVILib.valve.panel import ValvePanel
from ColonialWalkTAVILib.valve.self_test import check_simulated_scan


class ColonialWalkTAVI(ScriptedLoadableModule):
    def __init__(self, parent: Any) -> None:
        super().__init__(parent)
        parent.title = _("Colonial Walk TAVI")
        parent.categories = [translate("qSlicerAbstractCoreModule", "Cardiac")]
        parent.dependencies = ["Markups", "Tables", "Volumes"]
        parent.contributors = ["The ColonialWalkTAVI contributors"]
        parent.helpText = _(
            "<p>Finds the three hinges, three commissures and two coronary ostia of the aortic valve in a "
            "contrast CT. Choose the volume and press <b>Find landmarks</b>. Then check every point: click "
            "its row to see it, and drag it if it is wrong. The measurements follow.</p>"
            "<p>Amber points are doubtful, or are ostia that do not show; those get no distance until you "
            "place them. If the valve is not found, or found in the wrong place, press <b>Point to it</b> "
            "and click the middle of the valve.</p>"
            "<p><b>Research software, not a medical device.</b></p>"
            "<p>The search builds on: Al WA, Jung HY, Yun ID, Jang Y, Park H-B, Chang H-J. Automatic aortic "
            "valve landmark localization in coronary CT angiography using colonial walk. "
            "PLOS ONE 13(7): e0200317, 2018. "
            '<a href="https://doi.org/10.1371/journal.pone.0200317">doi:10.1371/journal.pone.0200317</a></p>'
        )
        parent.acknowledgementText = _(
            "An independent implementation of the published method. "
            "The panel's Model section says which scans the model learned from."
        )
        # A reopened scene's table has to follow its points even if this panel is never opened.
        slicer.app.connect("startupCompleted()", lambda: ValveLogic().watcher.refresh())


class ColonialWalkTAVILogic(ValveLogic):
    """Everything that the panel does, for the Python console.

    logic = ColonialWalkTAVILogic()
    result = logic.run(slicer.util.getNode("CT"))
    print(result.plan.measurements.figures_mm(), result.plan.warnings)
    """


class ColonialWalkTAVIWidget(ScriptedLoadableModuleWidget):
    def setup(self) -> None:
        super().setup()
        self.logic = ColonialWalkTAVILogic()
        self.panel = ValvePanel(self.logic)
        self.layout.addWidget(self.panel.widget)

    def exit(self) -> None:
        self.panel.near_button.cancel()

    def cleanup(self) -> None:
        self.panel.close()


class ColonialWalkTAVITest(ScriptedLoadableModuleTest):
    def setUp(self) -> None:
        slicer.mrmlScene.Clear(False)

    def runTest(self) -> None:
        self.setUp()
        self.test_simulated_scan()

    def test_simulated_scan(self) -> None:
        self.delayDisplay(_("Planning a simulated scan"))
        errors_mm = check_simulated_scan(ColonialWalkTAVILogic())
        self.delayDisplay(_("Passed: the mean error is {error:.1f} mm").format(error=errors_mm.mean()))
