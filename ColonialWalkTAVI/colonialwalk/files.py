"""Writing files so that a failure leaves the earlier ones whole, and a user's edits are not lost."""

import hashlib
import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from colonialwalk.errors import InputError

Content = bytes | Callable[[Path], object]  # or a function that writes it to a path


@contextmanager
def replaced(path: Path) -> Iterator[Path]:
    """A draft beside `path`, with the same suffix, which takes its place if the block succeeds."""
    if path.is_dir():  # or it would fail only after the work, or after other files had been replaced
        raise InputError(f"Cannot write {path}: it is a folder.")
    draft = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from None


def write_together(folder: Path, contents: Mapping[str, Content]) -> None:
    """No file is replaced until all have been written."""
    with ExitStack() as drafts:
        for name, content in contents.items():
            _draft(drafts, folder / name, content)


def write_result(
    folder: Path, record_name: str, record: dict[str, Any], contents: Mapping[str, Content], overwrite: bool
) -> None:
    """Write files, and a JSON record that lists their checksums, in place of an earlier result.

    A file that does not match the earlier record is the user's work, and is replaced only on request.
    """
    present = replaceable_files(folder, record_name, contents, overwrite)
    with ExitStack() as drafts:
        checksums = {
            name: _checksum(_draft(drafts, folder / name, content)) for name, content in contents.items()
        }
        _draft(drafts, folder / record_name, json_bytes(record | {"files": checksums}))
    for name in set(present) - set(contents):
        (folder / name).unlink()


def replaceable_files(folder: Path, record_name: str, names: Iterable[str], overwrite: bool) -> list[str]:
    """The files of an earlier result, and any of `names` that exist. Raises InputError if one was edited."""
    recorded = _recorded_checksums(folder / record_name)
    earlier = recorded or {}
    present = [name for name in dict.fromkeys([*earlier, *names]) if (folder / name).is_file()]
    foreign = [record_name] if recorded is None and (folder / record_name).is_file() else []
    if not overwrite and (
        edited := foreign + [name for name in present if _checksum(folder / name) != earlier.get(name)]
    ):
        raise InputError(
            f"{folder} holds {', '.join(edited)}, edited or not written by colonialwalk. "
            "Choose another folder, or replace it with --overwrite."
        )
    return present


def json_bytes(document: Any) -> bytes:
    return json.dumps(document, indent=2, allow_nan=False).encode() + b"\n"


def _draft(drafts: ExitStack, path: Path, content: Content) -> Path:
    draft = drafts.enter_context(replaced(path))
    if isinstance(content, bytes):
        draft.write_bytes(content)
    else:
        content(draft)
    return draft


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _recorded_checksums(record: Path) -> dict[str, str] | None:
    try:
        listed = json.loads(record.read_bytes())["files"].items()
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return None
    return {name: checksum for name, checksum in listed if Path(name).name == name}
