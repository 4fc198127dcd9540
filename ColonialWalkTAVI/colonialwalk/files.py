"""Writing files so that a failure leaves the earlier ones whole."""

import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from colonialwalk.errors import InputError


@contextmanager
def replaced(path: Path) -> Iterator[Path]:
    """A draft beside `path`, with the same suffix, which takes its place if the block succeeds."""
    draft = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None


def write_together(folder: Path, contents: Mapping[str, bytes]) -> None:
    """No file is replaced until all have been written."""
    with ExitStack() as drafts:
        for name, content in contents.items():
            drafts.enter_context(replaced(folder / name)).write_bytes(content)
