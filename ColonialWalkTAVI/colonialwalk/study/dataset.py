"""A DATASET: a folder for each patient, with the scan and its labels."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

import numpy as np

from colonialwalk.arrays import Points
from colonialwalk.ct.reading import read_ct
from colonialwalk.errors import InputError
from colonialwalk.files import Content, write_together
from colonialwalk.report.images import write_nrrd
from colonialwalk.report.markups import markups_json, read_markups
from colonialwalk.study.cases import REAL, Case, LabelledScan
from colonialwalk.study.template import WallLabels
from colonialwalk.study.ventricle_labels import MESH_LABELS, read_label_map, read_point_labels
from colonialwalk.valve.landmarks import CROWN, NAMES
from colonialwalk.valve.measurements import measure

_VALVE, _LV_POINTS, _LV_MAP = "valve.mrk.json", "lv.mrk.json", "lv.seg.nrrd"
_LABEL_FILES = {"valve": (_VALVE,), "lv": (_LV_MAP, _LV_POINTS)}
_SCAN_NAMES = ("ct", "ct.nrrd", "ct.nhdr", "ct.nii", "ct.nii.gz", "ct.mha", "ct.mhd")
_SIMULATED = "simulated.txt"


def dataset_cases(datasets: Iterable[Path], kind: str) -> list[Case]:
    """The cases that have labels for a "valve" or an "lv" model, in the order of their names."""
    cases = []
    for dataset in datasets:
        folders = sorted({file.parent for name in _LABEL_FILES[kind] for file in dataset.glob(f"*/{name}")})
        if not folders:
            raise InputError(
                f"{dataset} is not a data set: no folder in it has {' or '.join(_LABEL_FILES[kind])}."
            )
        cases += [
            Case(
                f.name, "simulated" if (f / _SIMULATED).exists() else REAL, partial(_load, scan_path(f), kind)
            )
            for f in folders
        ]
    return cases


def write_simulated_case(folder: Path, scan: LabelledScan) -> None:
    assert scan.landmarks_lps_mm is not None
    if folder.is_dir() and any(folder.iterdir()) and not (folder / _SIMULATED).exists():
        raise InputError(f"{folder} holds files that are not a simulated case. Choose another folder.")
    contents: dict[str, Content] = {
        "ct.nrrd": partial(write_nrrd, voxels=scan.ct.hu, index_to_lps=scan.ct.index_to_lps),
        _VALVE: markups_json(dict(zip(NAMES, scan.landmarks_lps_mm, strict=True))),
        _LV_POINTS: markups_json(dict(zip(MESH_LABELS, scan.mesh_lps_mm(), strict=True))),
        _SIMULATED: b"This scan is simulated. Evaluations report it apart from real ones.\n",
    }
    write_together(folder, contents)


def scan_path(folder: Path) -> Path:
    scans = [folder / name for name in _SCAN_NAMES if (folder / name).exists()]
    if len(scans) != 1:
        raise InputError(
            f"{folder} must hold exactly one of {', '.join(_SCAN_NAMES)}; it holds {len(scans)}."
        )
    return scans[0]


def _load(path: Path, kind: str) -> LabelledScan:
    folder, ct = path.parent, read_ct(path)
    landmarks = _landmarks(folder / _VALVE) if (folder / _VALVE).exists() else None
    ventricle = _ventricle(folder) if kind == "lv" else None
    valve_points = [] if landmarks is None or kind == "lv" else [landmarks[CROWN]]
    wall_points = (
        []
        if ventricle is None
        else [ventricle.endocardium if isinstance(ventricle, WallLabels) else ventricle]
    )
    if not all(ct.contains(points.mean(axis=0)) for points in valve_points + wall_points):
        raise InputError(f"The labels in {folder} lie outside its scan. Check their coordinate system.")
    return LabelledScan(ct, landmarks, ventricle)


def _ventricle(folder: Path) -> Points | WallLabels:
    """A label map says more than loose points do, so it wins where a case has both."""
    return (
        read_label_map(folder / _LV_MAP)
        if (folder / _LV_MAP).exists()
        else read_point_labels(folder / _LV_POINTS)
    )


def _landmarks(path: Path) -> Points:
    points = read_markups(path)
    if unknown := sorted(set(points) - set(NAMES)):
        raise InputError(f"{path} has the unknown labels {unknown}. The landmarks are {', '.join(NAMES)}.")
    if missing := [name for name in NAMES[CROWN] if name not in points]:
        raise InputError(f"{path} lacks {', '.join(missing)}. Only an ostium may be left out.")
    landmarks = np.array([points.get(name, np.full(3, np.nan)) for name in NAMES])
    if warnings := measure(landmarks).warnings:
        raise InputError(f"{path}: {warnings[0]}")
    return landmarks
