"""Asking for one click in a view, through Slicer's own point placement."""

from collections.abc import Callable

import numpy as np
import slicer

from colonialwalk.arrays import Vector
from ColonialWalkTAVILib.scene import nodes
from ColonialWalkTAVILib.scene.coordinates import to_lps
from ColonialWalkTAVILib.scene.nodes import Node


class PointRequest:
    """Adds a helper point list and enters placement. `close` undoes both.

    `on_change` is called whenever the wait may be over. The view that reports a click goes on using the
    helper, so the request must not be closed from within that call.
    """

    def __init__(self, label: str, on_change: Callable[[], None]) -> None:
        scene = slicer.mrmlScene
        self._mouse = scene.GetNodeByID("vtkMRMLInteractionNodeSingleton")
        self._selection = scene.GetNodeByID("vtkMRMLSelectionNodeSingleton")
        self._was_persistent = self._mouse.GetPlaceModePersistence()
        self._former_class = self._selection.GetActivePlaceNodeClassName()
        self._former_list = scene.GetNodeByID(self._selection.GetActivePlaceNodeID() or "")
        self._helper = _add_helper(label)
        self._added = (self._helper, self._helper.GetDisplayNode())
        for node in self._added:
            node.SetSaveWithScene(False)
        self._activate(self._helper.GetClassName(), self._helper)
        self._mouse.SwitchToSinglePlaceMode()
        self._observers = [
            (subject, subject.AddObserver(event, lambda *_event: on_change()))
            for subject, event in (
                (self._helper, self._helper.PointPositionDefinedEvent),
                (self._mouse, self._mouse.InteractionModeChangedEvent),
                (self._selection, self._selection.ActivePlaceNodeIDChangedEvent),
                (scene, scene.NodeRemovedEvent),
            )
        ]

    @property
    def position_lps_mm(self) -> Vector | None:
        """Of the click, in world coordinates. The point that follows the mouse until then does not count."""
        if not (nodes.in_scene(self._helper) and self._helper.GetNumberOfDefinedControlPoints()):
            return None
        return to_lps(np.array(self._helper.GetNthControlPointPositionWorld(0)))

    @property
    def is_waiting(self) -> bool:
        is_placing = self._mouse.GetCurrentInteractionMode() == self._mouse.Place
        return is_placing and self._is_active() and self.position_lps_mm is None

    def close(self) -> None:
        for subject, tag in self._observers:
            subject.RemoveObserver(tag)
        # A mouse mode or a list that the user has chosen meanwhile stays.
        if self._is_active() or not nodes.in_scene(self._helper):
            if self._mouse.GetCurrentInteractionMode() == self._mouse.Place:
                self._mouse.SwitchToViewTransformMode()
            self._activate(self._former_class, self._former_list)
        self._mouse.SetPlaceModePersistence(self._was_persistent)
        for node in filter(nodes.in_scene, self._added):
            slicer.mrmlScene.RemoveNode(node)

    def _is_active(self) -> bool:
        return nodes.in_scene(self._helper) and self._selection.GetActivePlaceNodeID() == self._helper.GetID()

    def _activate(self, class_name: str | None, markups: Node) -> None:
        self._selection.SetReferenceActivePlaceNodeClassName(class_name)
        self._selection.SetActivePlaceNodeID(markups.GetID() if nodes.in_scene(markups) else None)


def _add_helper(label: str) -> Node:
    helper = nodes.add_node("vtkMRMLMarkupsFiducialNode", label)
    helper.CreateDefaultDisplayNodes()
    helper.SetControlPointLabelFormat("%N")  # the list's name, without a number
    return helper
