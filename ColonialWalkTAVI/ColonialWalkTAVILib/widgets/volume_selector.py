"""A volume selector whose choice lives in the scene."""

from collections.abc import Callable

import slicer

from ColonialWalkTAVILib.scene.nodes import Node
from ColonialWalkTAVILib.scene.volumes import VOLUME_CLASS


class VolumeSelector:
    def __init__(self, tool_tip: str, on_choice: Callable[[Node | None], None]) -> None:
        self._on_choice = on_choice
        self.widget = slicer.qMRMLNodeComboBox()
        self.widget.nodeTypes = [VOLUME_CLASS]
        self.widget.showChildNodeTypes = False  # label maps and colour images derive from it
        self.widget.addEnabled = False
        self.widget.removeEnabled = False
        self.widget.toolTip = tool_tip
        self.widget.setMRMLScene(slicer.mrmlScene)
        self.widget.connect("currentNodeChanged(vtkMRMLNode*)", self._on_node_changed)

    def show(self, volume: Node | None) -> None:
        """Show the scene's choice. If it has none, the volume on offer becomes it."""
        if volume:
            was_blocked = self.widget.blockSignals(True)
            self.widget.setCurrentNode(volume)
            self.widget.blockSignals(was_blocked)
        elif offered := self.widget.currentNode():
            self._on_choice(offered)

    def close(self) -> None:
        self.widget.disconnect("currentNodeChanged(vtkMRMLNode*)", self._on_node_changed)

    def _on_node_changed(self, volume: Node | None) -> None:
        # As a scene opens, the selector picks the first volume to arrive. The saved choice has to win.
        if not slicer.mrmlScene.IsBatchProcessing():
            self._on_choice(volume)
