"""Volume nodes as the engine's scans, and back."""

import zlib
from collections.abc import Callable

import numpy as np
import slicer
import vtk
from slicer.i18n import tr as _

from colonialwalk.arrays import Affine, Points
from colonialwalk.ct.geometry import transform
from colonialwalk.ct.volume import CT
from colonialwalk.errors import InputError
from ColonialWalkTAVILib.scene.coordinates import RAS_TO_LPS, to_ras
from ColonialWalkTAVILib.scene.nodes import Node, in_scene

VOLUME_CLASS = "vtkMRMLScalarVolumeNode"


def ct_from_volume(volume: Node | None) -> CT:
    """A CT in world coordinates that shares the node's voxels. It is valid until the node's image changes."""
    if volume is None or not in_scene(volume):
        raise InputError(_("Choose a CT volume that is in the scene."))
    if not _has_scalar_voxels(volume):
        raise InputError(_("The volume is empty, a label map or a colour image. Choose a CT volume."))
    index_to_ras = _to_world(volume) @ _matrix_from(volume.GetIJKToRASMatrix)
    return CT(slicer.util.arrayFromVolume(volume), RAS_TO_LPS @ index_to_ras)


def add_volume(ct: CT, name: str) -> Node:
    return slicer.util.addVolumeFromArray(ct.hu, RAS_TO_LPS @ ct.index_to_lps, name)


def fingerprint(volume: Node | None) -> list[int] | None:
    """Tells apart the scans that one node may hold in turn: the phases of a sequence, or a filter's outputs.

    Cheap, and blind to the order of the slices, which saving and reopening may reverse.
    """
    if not (in_scene(volume) and _has_scalar_voxels(volume)):
        return None
    voxels = slicer.util.arrayFromVolume(volume)
    depths = (len(voxels) // 4, len(voxels) // 2)
    return sorted(zlib.crc32(voxels[k, ::8, ::4].tobytes()) for depth in depths for k in (depth, -1 - depth))


def to_voxel_offsets(volume: Node, points_lps_mm: Points) -> Points:
    """Places in the scan, in voxels from its middle. No transform, hardening or reopening changes these."""
    local_ras_mm = np.full_like(points_lps_mm, np.nan)
    for world, local in zip(to_ras(points_lps_mm), local_ras_mm, strict=True):
        if np.isfinite(world).all():
            volume.TransformPointFromWorld(world, local)
    local_to_index = _matrix_from(volume.GetRASToIJKMatrix)
    middle = (np.array(volume.GetImageData().GetDimensions()) - 1) / 2
    from_middle = transform(local_to_index, local_ras_mm) - middle
    from_middle[:, 2] *= np.sign(np.linalg.det(local_to_index))  # Slicer reverses a left-handed file's slices
    return from_middle


def _has_scalar_voxels(volume: Node) -> bool:
    if volume.GetClassName() != VOLUME_CLASS or not (image := volume.GetImageData()):
        return False
    scalars = image.GetPointData().GetScalars()
    return scalars is not None and scalars.GetNumberOfValues() == image.GetNumberOfPoints() > 0


def _matrix_from(fill: Callable[[vtk.vtkMatrix4x4], object]) -> Affine:
    matrix = vtk.vtkMatrix4x4()
    fill(matrix)
    return slicer.util.arrayFromVTKMatrix(matrix)


def _to_world(volume: Node) -> Affine:
    parent = volume.GetParentTransformNode()
    if parent is None:
        return np.eye(4)
    if not parent.IsTransformToWorldLinear():
        raise InputError(
            _(
                "The volume is under a non-linear transform, as DICOM series with uneven slices are. "
                "Harden it first: in the Data module, right-click the volume's transform icon "
                "and choose Harden transform."
            )
        )
    return _matrix_from(parent.GetMatrixTransformToWorld)
