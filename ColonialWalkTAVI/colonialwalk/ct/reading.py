"""From an image file or a DICOM folder to a CT."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import SimpleITK as sitk

from colonialwalk.arrays import Array
from colonialwalk.ct.geometry import affine
from colonialwalk.ct.volume import CT, MIN_VOXELS_PER_AXIS
from colonialwalk.errors import InputError

MAX_VOXELS = 2**31

_MODALITY = "0008|0060"
_POSITION = "0020|0032"
_SLICE_POSITION_TOLERANCE_MM = 0.2  # headers round positions, often to 0.1 mm


def read_ct(path: str | os.PathLike[str]) -> CT:
    """Read a NIfTI, NRRD or MetaImage file, or a folder that holds one DICOM series."""
    path = Path(path)
    if not path.exists():
        raise InputError(f"There is no scan at {path}.")
    try:
        with _quiet_itk():
            return _read_dicom_folder(path) if path.is_dir() else from_image(_read_file(path))
    except RuntimeError:
        # ITK's text is long, and can quote the header.
        raise InputError(
            f"Cannot read {path}: it is damaged, or not NIfTI, NRRD, MetaImage or a DICOM folder."
        ) from None


def from_image(image: sitk.Image) -> CT:
    """A CT that shares the image's voxels."""
    _check_header(image.GetSize(), image.GetNumberOfComponentsPerPixel())
    linear = np.reshape(image.GetDirection(), (3, 3)) * image.GetSpacing()
    return CT(np.asarray(_Voxels(image)), affine(linear, np.array(image.GetOrigin())))


class _Voxels:
    """Ties an image's life to the array that views it, which SimpleITK's own view does not."""

    def __init__(self, image: sitk.Image) -> None:
        self.image = image
        self.__array_interface__ = sitk.GetArrayViewFromImage(image).__array_interface__


@contextmanager
def _quiet_itk() -> Iterator[None]:
    shown = sitk.ProcessObject.GetGlobalWarningDisplay()
    sitk.ProcessObject.SetGlobalWarningDisplay(False)
    try:
        yield
    finally:
        sitk.ProcessObject.SetGlobalWarningDisplay(shown)


def _header(path: str | Path) -> sitk.ImageFileReader:
    reader = sitk.ImageFileReader()
    reader.SetFileName(str(path))
    reader.ReadImageInformation()
    return reader


def _check_header(size: tuple[int, ...], components: int) -> None:
    by = " x ".join(map(str, size))
    if len(size) > 3:
        raise InputError(f"The image is {len(size)}-D ({by}). Save one phase as a 3-D volume.")
    if len(size) < 3 or min(size) == 1:
        raise InputError(f"The image is 2-D ({by}). Give a 3-D volume, or the folder of a DICOM series.")
    if components != 1:
        raise InputError(f"The image has {components} values per voxel (colour, or phases); CT has one.")
    if np.prod(size, dtype=float) > MAX_VOXELS:
        raise InputError(f"The image is {by} voxels, over the limit of {MAX_VOXELS:,}. Crop it to the chest.")


def _read_file(path: Path) -> sitk.Image:
    reader = _header(path)
    _check_header(reader.GetSize(), reader.GetNumberOfComponents())
    return reader.Execute()


def _read_dicom_folder(folder: Path) -> CT:
    files = _only_series(folder)
    first = _header(files[0])
    modality = first.GetMetaData(_MODALITY).strip() if first.HasMetaDataKey(_MODALITY) else "CT"
    if modality != "CT":
        raise InputError(f"The DICOM series is {modality!r}, not CT.")
    _check_header((*first.GetSize()[:2], len(files)), first.GetNumberOfComponents())

    reader = sitk.ImageSeriesReader()
    reader.SetFileNames(files)
    reader.MetaDataDictionaryArrayUpdateOn()
    ct = from_image(reader.Execute())
    # ITK takes the step between slices to be even and perpendicular to them; the headers know.
    positions_lps_mm = np.array(
        [reader.GetMetaData(k, _POSITION).split("\\") for k in range(len(files))], float
    )
    index_to_lps = ct.index_to_lps.copy()
    index_to_lps[:3, 2] = _even_step_lps_mm(positions_lps_mm)
    return CT(ct.hu, index_to_lps)


def _only_series(folder: Path) -> tuple[str, ...]:
    """The files of the folder's one volume, in slice order. Scouts and reports are passed over."""
    uids = sitk.ImageSeriesReader.GetGDCMSeriesIDs(str(folder))
    series = [sitk.ImageSeriesReader.GetGDCMSeriesFileNames(str(folder), uid) for uid in uids]
    volumes = [files for files in series if len(files) >= MIN_VOXELS_PER_AXIS]
    if not volumes:
        raise InputError(f"{folder} holds no series of DICOM slices. Give the folder that holds the slices.")
    if len(volumes) > 1:
        counts = ", ".join(str(len(files)) for files in volumes)
        raise InputError(
            f"{folder} holds {len(volumes)} DICOM series ({counts} slices). Put one in a folder of its own."
        )
    return volumes[0]


def _even_step_lps_mm(positions_lps_mm: Array) -> Array:
    steps_mm = np.linalg.norm(np.diff(positions_lps_mm, axis=0), axis=1)
    if len(np.unique(positions_lps_mm, axis=0)) < len(positions_lps_mm):
        raise InputError(
            "Several DICOM slices share a position: duplicates, or several phases. Export one phase."
        )
    even = np.linspace(positions_lps_mm[0], positions_lps_mm[-1], len(positions_lps_mm))
    if np.abs(positions_lps_mm - even).max() > _SLICE_POSITION_TOLERANCE_MM:
        raise InputError(
            f"The DICOM slices are {steps_mm.min():.3g} to {steps_mm.max():.3g} mm apart: "
            "some are missing, or the spacing is uneven. Export the whole series at one spacing."
        )
    return even[1] - even[0]
