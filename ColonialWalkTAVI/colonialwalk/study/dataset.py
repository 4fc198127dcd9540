"""A DATASET: a folder for each patient, with the scan and its labels."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import SimpleITK as sitk

from colonialwalk.arrays import Points
from colonialwalk.ct.reading import read_ct
from colonialwalk.ct.volume import CT
from colonialwalk.errors import InputError
from colonialwalk.files import replaced, write_together
from colonialwalk.report.markups import markups_json, read_markups
from colonialwalk.valve.landmarks import NAMES, OSTIA

VALVE_LABELS = "valve.mrk.json"
_SCAN_NAMES = ("ct", "ct.nrrd", "ct.nhdr", "ct.nii", "ct.nii.gz", "ct.mha", "ct.mhd")


@dataclass(frozen=True, eq=False)
class Case:
    name: str
    scan_path: Path
    landmarks_lps_mm: Points  # an ostium that was not labelled is NaN

    def read(self) -> CT:
        ct = read_ct(self.scan_path)
        if not ct.contains(self.landmarks_lps_mm[: OSTIA.start]).all():
            raise InputError(
                f"The labels of {self.name} lie outside its scan. Check their coordinate system."
            )
        return ct


def labelled_cases(datasets: Iterable[Path]) -> list[Case]:
    """The cases that have valve labels, in the order of their names."""
    cases = []
    for dataset in datasets:
        label_files = sorted(dataset.glob(f"*/{VALVE_LABELS}"))
        if not label_files:
            raise InputError(f"{dataset} is not a data set: no folder in it has a {VALVE_LABELS}.")
        cases += [Case(file.parent.name, _scan_path(file.parent), _landmarks(file)) for file in label_files]
    return cases


def write_case(folder: Path, ct: CT, landmarks_lps_mm: Points) -> Path:
    """Returns the path of the scan."""
    image = sitk.GetImageFromArray(ct.hu)
    image.SetSpacing(ct.spacing_mm)
    image.SetOrigin(ct.index_to_lps[:3, 3])
    image.SetDirection((ct.index_to_lps[:3, :3] / ct.spacing_mm).ravel())
    scan_path = folder / "ct.nrrd"
    with replaced(scan_path) as draft:
        try:
            sitk.WriteImage(image, str(draft))
        except RuntimeError:
            raise InputError(f"Cannot write {scan_path}.") from None
    write_together(folder, {VALVE_LABELS: markups_json(dict(zip(NAMES, landmarks_lps_mm, strict=True)))})
    return scan_path


def _scan_path(folder: Path) -> Path:
    scans = [folder / name for name in _SCAN_NAMES if (folder / name).exists()]
    if len(scans) != 1:
        raise InputError(
            f"{folder} must hold exactly one of {', '.join(_SCAN_NAMES)}; it holds {len(scans)}."
        )
    return scans[0]


def _landmarks(path: Path) -> Points:
    points = read_markups(path)
    if unknown := sorted(set(points) - set(NAMES)):
        raise InputError(f"{path} has the unknown labels {unknown}. The landmarks are {', '.join(NAMES)}.")
    if missing := [name for name in NAMES[: OSTIA.start] if name not in points]:
        raise InputError(f"{path} lacks {', '.join(missing)}. Only an ostium may be left out.")
    return np.array([points.get(name, np.full(3, np.nan)) for name in NAMES])
