"""The files that an installed extension has, as the CMake lists decide."""

import subprocess
import sys
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
MODULES = VALVE, VENTRICLE = "ColonialWalkTAVI", "LVShapeSegment"
MODULE_FOLDERS = [REPOSITORY / name for name in MODULES]


def build_merged_layout(build_folder: Path, source: Path = REPOSITORY) -> Path:
    """Configure the extension against a stub of Slicer, and return the folder of its modules."""
    stub = Path(__file__).parent / "cmake"
    command = [
        sys.executable,
        "-m",
        "cmake",
        f"-S{stub}",
        f"-B{build_folder}",
        f"-DEXTENSION_SOURCE={source}",
    ]
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return build_folder / "qt-scripted-modules"
