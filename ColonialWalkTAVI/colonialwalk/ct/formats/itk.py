"""Calling SimpleITK without copies and without noise."""

import os
import re
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import SimpleITK as sitk

from colonialwalk.arrays import Affine, Array
from colonialwalk.ct.formats.stored import DamagedError
from colonialwalk.ct.geometry import affine

_STANDARD_ERROR = 2
_REDIRECTING = threading.Lock()
# The JPEG decoder prints this and hands over garbage. One spare byte is only padding.
_CORRUPT_JPEG = re.compile(rb"Corrupt JPEG data: (?!1 extraneous)|Premature end of JPEG")


def open_image(path: Path, image_io: str) -> sitk.ImageFileReader:
    """A reader that has read the header. Naming the format frees the extension's letter case."""
    reader = sitk.ImageFileReader()
    reader.SetImageIO(image_io)
    reader.SetFileName(str(path))
    with _quietly():
        reader.ReadImageInformation()
    return reader


def read_voxels(path: Path, image_io: str) -> Array:
    with _quietly():
        return voxels_of(sitk.ReadImage(str(path), imageIO=image_io))


def voxels_of(image: sitk.Image) -> Array:
    return np.asarray(_Voxels(image))


def index_to_lps_of(image: sitk.Image | sitk.ImageFileReader) -> Affine:
    linear = np.reshape(image.GetDirection(), (image.GetDimension(), -1)) * image.GetSpacing()
    return affine(linear[:3, :3], np.array(image.GetOrigin()[:3]))


class _Voxels:
    """Ties an image's life to the array that views it, which SimpleITK's own view does not."""

    def __init__(self, image: sitk.Image) -> None:
        self.image = image
        self.__array_interface__ = sitk.GetArrayViewFromImage(image).__array_interface__


@contextmanager
def _quietly() -> Iterator[None]:
    """MetaIO and the JPEG decoders write straight to standard error, past ITK's switch for warnings."""
    with _REDIRECTING, tempfile.TemporaryFile() as printed:
        original = os.dup(_STANDARD_ERROR)
        try:
            os.dup2(printed.fileno(), _STANDARD_ERROR)
            yield
        finally:
            os.dup2(original, _STANDARD_ERROR)
            os.close(original)
        printed.seek(0)
        if _CORRUPT_JPEG.search(printed.read()):
            raise DamagedError
