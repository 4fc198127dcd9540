"""What the modules' logics have in common."""

from slicer.ScriptedLoadableModule import ScriptedLoadableModuleLogic

from ColonialWalkTAVILib.scene import nodes, views
from ColonialWalkTAVILib.scene.nodes import Node
from ColonialWalkTAVILib.scene.results import ScanResult, results_watcher


class ScanLogic(ScriptedLoadableModuleLogic):
    """Keeps nothing itself: all instances, and the panel, see the same state in the scene."""

    def __init__(self, module_name: str, result_kind: type[ScanResult]) -> None:
        super().__init__()
        self.moduleName = module_name
        self.watcher = results_watcher(module_name, result_kind)

    @property
    def volume(self) -> Node | None:
        """The chosen scan."""
        return nodes.read_reference(nodes.find_singleton(self.moduleName), "Volume")

    def choose(self, volume: Node | None) -> None:
        with self.watcher.one_change():
            nodes.write_reference(self.getParameterNode(), "Volume", volume)

    def align_views(self) -> None:
        raise NotImplementedError

    def restore_views(self) -> None:
        """Give the views the orientation, position, zoom and window that they had before aligning."""
        views.restore()
