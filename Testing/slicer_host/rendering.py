"""Pictures of the slice views, drawn offscreen by Slicer's own pipeline. Without OpenGL, VTK crashes."""

import numpy as np
import slicer
import vtk
from numpy.typing import NDArray
from vtkmodules.util.numpy_support import vtk_to_numpy

from slicer_host.desktop import Desktop

Picture = NDArray[np.uint8]  # (rows, columns, RGB), top row first

_MANAGERS = ("vtkMRMLMarkupsDisplayableManager", "vtkMRMLSegmentationsDisplayableManager2D")


class SliceRenderer:
    """A window on one slice view, at the size that its slice node has."""

    def __init__(self, desktop: Desktop, view_name: str) -> None:
        self._logic = desktop.slice_logics[view_name]
        view = self._logic.GetSliceNode()
        self._image = vtk.vtkImageMapper(color_window=255, color_level=127.5)
        renderer = vtk.vtkRenderer()
        renderer.AddViewProp(vtk.vtkActor2D(mapper=self._image))
        self._window = vtk.vtkRenderWindow(off_screen_rendering=True, size=view.GetDimensions()[:2])
        self._window.AddRenderer(renderer)
        self._window.SetInteractor(vtk.vtkGenericRenderWindowInteractor())
        factory = slicer.vtkMRMLSliceViewDisplayableManagerFactory.GetInstance()
        factory.SetMRMLApplicationLogic(desktop.app_logic)
        for name in _MANAGERS:
            if not factory.IsDisplayableManagerRegistered(name):
                factory.RegisterDisplayableManager(name)
        self._managers = factory.InstantiateDisplayableManagers(renderer)
        self._managers.UnRegister(None)  # the factory hands over its reference
        self._managers.SetMRMLDisplayableNode(view)

    def render(self) -> None:
        self._image.SetInputConnection(self._logic.GetImageDataConnection())
        self._window.Render()

    def picture(self) -> Picture:
        self.render()
        grab = vtk.vtkWindowToImageFilter(input=self._window)
        grab.Update()
        columns, rows = self._window.GetSize()
        return (
            vtk_to_numpy(grab.GetOutput().GetPointData().GetScalars()).reshape(rows, columns, 3)[::-1].copy()
        )
