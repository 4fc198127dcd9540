"""Segment Editor without its widget: strokes and undo go through Slicer's own editor logic."""

from typing import Any

import numpy as np
import slicer
import vtk
from numpy.typing import ArrayLike
from vtkmodules.util.numpy_support import numpy_to_vtk

from slicer_host.desktop import Desktop


class SegmentEditor:
    def __init__(self, desktop: Desktop, segmentation: Any, volume: Any) -> None:
        self._segmentation, self._volume = segmentation, volume
        self._settings = desktop.scene.AddNewNodeByClass("vtkMRMLSegmentEditorNode")
        self._logic = slicer.vtkSlicerSegmentEditorLogic()
        self._logic.SetMRMLApplicationLogic(desktop.app_logic)
        self._logic.SetMRMLScene(desktop.scene)
        self._logic.SetSegmentEditorNode(self._settings)
        self._logic.SetSegmentationNode(segmentation)
        self._logic.SetSourceVolumeNode(volume)

    def allow_overlap(self) -> None:
        self._settings.SetOverwriteMode(self._settings.OverwriteNone)

    def paint(self, segment_id: str, centre_lps_mm: ArrayLike, radius_mm: float, erase: bool = False) -> None:
        """One dab of a spherical brush."""
        brush = self._ball(np.multiply(centre_lps_mm, (-1, -1, 1)), radius_mm)
        mode = self._logic.ModificationModeRemove if erase else self._logic.ModificationModeAdd
        self._settings.SetSelectedSegmentID(segment_id)
        self._logic.SaveStateForUndo()
        self._logic.ModifySegmentByLabelmap(
            self._segmentation, segment_id, brush, mode, brush.GetExtent(), True, False
        )

    def undo(self) -> None:
        self._logic.Undo()

    def _ball(self, centre_ras_mm: ArrayLike, radius_mm: float) -> Any:
        local_mm, index_to_local, spacing_mm = (
            np.zeros(3),
            vtk.vtkMatrix4x4(),
            np.array(self._volume.GetSpacing()),
        )
        self._volume.TransformPointFromWorld(centre_ras_mm, local_mm)
        self._volume.GetIJKToRASMatrix(index_to_local)
        centre = np.linalg.solve(slicer.util.arrayFromVTKMatrix(index_to_local), [*local_mm, 1])[:3]
        centre, reach = np.rint(centre).astype(int), (radius_mm / spacing_mm).astype(int)
        offsets_mm = (np.indices(2 * reach[::-1] + 1).reshape(3, -1).T[:, ::-1] - reach) * spacing_mm
        ball = slicer.vtkOrientedImageData()
        ball.SetImageToWorldMatrix(index_to_local)
        ball.SetExtent(np.c_[centre - reach, centre + reach].ravel().tolist())
        inside = (np.linalg.norm(offsets_mm, axis=1) <= radius_mm).astype(np.uint8)
        ball.GetPointData().SetScalars(numpy_to_vtk(inside, deep=True))
        return ball
