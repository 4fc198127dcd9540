"""The stored values of a DICOM file's frames."""

import re
import struct
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
from pydicom import Dataset, FileMetaDataset, uid
from pydicom.encaps import encapsulate, generate_frames

from colonialwalk.arrays import Array
from colonialwalk.ct.formats.itk import read_voxels
from colonialwalk.ct.formats.stored import DamagedError
from colonialwalk.errors import InputError

_BYTE_ORDERS = {
    uid.ImplicitVRLittleEndian: "<",
    uid.ExplicitVRLittleEndian: "<",
    uid.ExplicitVRBigEndian: ">",
}
_COMPRESSIONS = (uid.JPEGLossless, uid.JPEGLosslessSV1, uid.JPEG2000Lossless, uid.JPEG2000, uid.RLELossless)
_JPEG_FRAME = re.compile(rb"\xff\xc3\0\x0b(.)", re.DOTALL)  # lossless and grey; then its precision


@dataclass(frozen=True, repr=False)
class Pixels:
    """Where a file keeps its pixels, and how."""

    path: Path
    offset: int
    length: int
    syntax: uid.UID
    frames: int
    shape: tuple[int, int]
    bits_allocated: int
    bits_stored: int
    signed: bool

    def planes(self, frames: list[int]) -> Iterator[Array]:
        # CT has 16 bits. Converters also write 8 and 32, whose big-endian order is ambiguous.
        sizes = (16,) if self.syntax == uid.ExplicitVRBigEndian else (8, 16, 32)
        if self.bits_allocated not in sizes or not 0 < self.bits_stored <= self.bits_allocated:
            raise DamagedError
        if self.syntax in _BYTE_ORDERS:
            return self._plain(frames)
        if self.syntax in _COMPRESSIONS:
            return self._decoded(frames)
        name = self.syntax.name if self.syntax in uid.AllTransferSyntaxes else "an unknown transfer syntax"
        raise InputError(
            f"The DICOM slices are stored as {name}, which is not read. Export them uncompressed."
        )

    def _plain(self, frames: list[int]) -> Iterator[Array]:
        dtype = np.dtype(
            f"{_BYTE_ORDERS[self.syntax]}{'i' if self.signed else 'u'}{self.bits_allocated // 8}"
        )
        plane_bytes = self.shape[0] * self.shape[1] * dtype.itemsize
        if self.length - self.frames * plane_bytes not in (0, 1):  # padded to an even length
            raise DamagedError
        spare = self.bits_allocated - self.bits_stored  # these may hold an overlay, or lack the sign
        with self.path.open("rb") as file:
            for frame in frames:
                file.seek(self.offset + frame * plane_bytes)
                plane = np.frombuffer(file.read(plane_bytes), dtype).reshape(self.shape)
                yield plane << spare >> spare if spare else plane

    def _decoded(self, frames: list[int]) -> Iterator[Array]:
        """GDCM gets each frame alone under a bare header: given the file, it rescales all frames alike."""
        bare = self._bare_header()
        streams = self._streams(set(frames))
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "frame.dcm")
            for frame in frames:
                bare.add_new("PixelData", "OB", encapsulate([streams[frame]]))
                bare.save_as(path, enforce_file_format=True)
                plane = read_voxels(path, "GDCMImageIO")
                if plane.shape != (1, *self.shape):
                    raise DamagedError
                yield plane[0]

    def _streams(self, frames: set[int]) -> dict[int, bytes]:
        with self.path.open("rb") as file:
            file.seek(self.offset)
            try:
                every = islice(generate_frames(file, number_of_frames=self.frames), max(frames) + 1)
                streams = {frame: stream for frame, stream in enumerate(every) if frame in frames}
            except struct.error:
                raise DamagedError from None
        if len(streams) < len(frames) or not all(map(self._is_safe_to_decode, streams.values())):
            raise DamagedError
        return streams

    def _is_safe_to_decode(self, stream: bytes) -> bool:
        """GDCM crashes the process on a stream whose own count of bytes or bits per pixel is impossible."""
        if self.syntax == uid.RLELossless:
            return int.from_bytes(stream[:4], "little") == self.bits_allocated // 8
        if self.syntax in uid.JPEGTransferSyntaxes:
            frame = _JPEG_FRAME.search(stream)
            return frame is not None and 1 < frame[1][0] <= min(self.bits_allocated, 16)
        return bool(stream)

    def _bare_header(self) -> Dataset:
        bare = Dataset()
        bare.file_meta = FileMetaDataset()
        bare.file_meta.TransferSyntaxUID = self.syntax
        bare.SOPClassUID, bare.SOPInstanceUID = uid.CTImageStorage, "1.2"
        bare.SamplesPerPixel, bare.PhotometricInterpretation = 1, "MONOCHROME2"
        bare.Rows, bare.Columns = self.shape
        bare.BitsAllocated, bare.BitsStored = self.bits_allocated, self.bits_stored
        bare.HighBit, bare.PixelRepresentation = self.bits_stored - 1, int(self.signed)
        return bare
