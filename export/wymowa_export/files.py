"""Writing files and folders so that an interruption leaves the earlier ones whole."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yields a path to write a file or folder at, which replaces `path` once it is complete."""
    partial, replaced = (path.with_name(f".{path.name}.{end}") for end in ("partial", "replaced"))
    path.parent.mkdir(parents=True, exist_ok=True)
    _remove(partial)
    try:
        yield partial
        if path.is_dir():  # no portable call swaps two folders
            _remove(replaced)
            path.rename(replaced)
        partial.replace(path)
        _remove(replaced)
    finally:
        _remove(partial)
