"""Where compiled engine code runs, and what its first use takes: installing numba, then compiling."""

import hashlib
import importlib
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import slicer
from slicer.i18n import tr as _

import colonialwalk
from ColonialWalkTAVILib.errors import SetupError
from ColonialWalkTAVILib.jobs.messages import importable_name
from ColonialWalkTAVILib.jobs.runner import run_job
from ColonialWalkTAVILib.widgets.progress import progress_dialog

NUMBA_VERSIONS = ">=0.62.1"

_EXTENSION = "ColonialWalkTAVI"
_Result = TypeVar("_Result")
_prepared: set[Any] = set()


def prepare(compile_kernels: Callable[[], Iterator[float]] | None = None) -> None:
    """Get numba, and have a child fill its cache, unless that is done. Events are processed meanwhile."""
    key = (compile_kernels, *_private_folders())
    if key in _prepared:
        return
    numba_version = _numba_version() or _install_numba()
    if compile_kernels and not (stamp := _stamp_file(compile_kernels, numba_version)).exists():
        _run_in_child(_("Compiling for this computer. This is needed only once."), compile_kernels)
        stamp.parent.mkdir(parents=True, exist_ok=True)
        stamp.touch()
    _prepared.add(key)


def run(description: str, task: Callable[..., _Result], *arguments: Any) -> _Result:
    """Call a task that needs numba, after `prepare`: here, or in a child where Slicer cannot import numba."""
    return _run_in_child(description, task, *arguments) if _private_folders() else task(*arguments)


def _run_in_child(description: str, task: Callable[..., Any], *arguments: Any) -> Any:
    with progress_dialog(_EXTENSION, description) as show_progress:
        return run_job(task, arguments, show_progress, _private_folders())


def _private_folders() -> list[Path]:
    """Slicer for macOS is an Intel program, and the last numba for those needs an older numpy than Slicer's.

    There the two go into a folder that only children see; not under the cache, which Slicer prunes.
    """
    if slicer.app.os != "macosx":
        return []
    settings_folder = Path(slicer.app.slicerUserSettingsFilePath).parent
    return [settings_folder / _EXTENSION / f"packages-{sys.implementation.cache_tag}"]


def _numba_version() -> str | None:
    """Of a numba that will do, found without importing it."""
    # Here and not above, to keep Slicer's start quick.
    from importlib.metadata import distributions

    from packaging.specifiers import SpecifierSet

    path = [str(folder) for folder in _private_folders()] or sys.path
    numba = next(iter(distributions(name="numba", path=path)), None)
    return numba.version if numba and numba.version in SpecifierSet(NUMBA_VERSIONS) else None


def _install_numba() -> str:
    import slicer.packaging  # not at Slicer's start

    if not _user_consents():
        raise SetupError(_("The search needs the Python package numba, which is not installed."))
    failure = _("numba could not be installed. Check the network connection, and try again.")
    try:
        slicer.packaging.pip_install(_pip_arguments(), requester=_EXTENSION)
    except subprocess.CalledProcessError as error:
        raise SetupError(failure) from error
    importlib.invalidate_caches()
    if version := _numba_version():
        return version
    raise SetupError(failure)


def _user_consents() -> bool:
    question = _(
        "The search needs numba, a free compiler for Python. Download it from the Python Package Index "
        "and install it now?\n\nIt takes up to 300 MB of disk. Slicer's numpy stays as it is, "
        "and no scan leaves this computer."
    )
    # In testing mode a message box answers itself, which is no consent.
    return not slicer.app.testingEnabled() and slicer.util.confirmOkCancelDisplay(question, _EXTENSION)


def _pip_arguments() -> list[str]:
    arguments = ["--only-binary", ":all:", f"numba{NUMBA_VERSIONS}"]
    if folders := _private_folders():
        return [*arguments, "--upgrade", "--target", str(folders[0])]  # over a broken attempt, if any
    return [*arguments, f"numpy=={np.__version__}"]  # so that pip fails rather than replace it


def _stamp_file(compile_kernels: Callable[..., Any], numba_version: str) -> Path:
    """Exists once these kernels are cached. Its name changes with the things that outdate numba's cache."""
    sources = sorted(Path(colonialwalk.__file__).parent.rglob("*.py"))
    facts = [importable_name(compile_kernels), numba_version, sys.version, _private_folders()]
    facts += [(source, source.stat().st_mtime_ns) for source in sources]
    return Path(slicer.app.cachePath, _EXTENSION, hashlib.sha256(repr(facts).encode()).hexdigest()[:16])
