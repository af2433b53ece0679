"""Reading the files that people wrote, and writing ours so that nothing of theirs is lost."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from wymowa.errors import WymowaError

MEGABYTE = 1_000_000
MAX_BYTES = 64 * MEGABYTE


def as_path(name: object, what: str) -> Path:
    if not isinstance(name, str | os.PathLike) or "\0" in os.fspath(name):
        raise WymowaError(f"{what} must be a path, not {name!r:.40}")
    return Path(name)


def read_bytes(path: Path, limit: int = MAX_BYTES) -> bytes:
    try:
        with path.open("rb") as file:
            data = b"" if (large := path.stat().st_size > limit) else file.read(limit + 1)
    except OSError as error:
        raise WymowaError(f"cannot read {path}: {error.strerror}") from error
    if large or len(data) > limit:
        raise WymowaError(f"{path} is too large: the limit is {limit // MEGABYTE} MB")
    return data


def read_text(path: Path, limit: int = MAX_BYTES) -> str:
    try:
        return read_bytes(path, limit).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise WymowaError(f"{path} is not UTF-8 text: save it as UTF-8") from error


def read_toml(path: Path) -> dict[str, Any]:
    import tomllib  # slow to import, and screening does not need it

    try:
        return tomllib.loads(read_text(path, MEGABYTE))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise WymowaError(f"{path} is not valid TOML: {error}") from error


def check_not_among(output: Path, inputs: Iterable[Path | None]) -> None:
    for path in inputs if os.path.exists(output) else ():
        if path and os.path.exists(path) and output.samefile(path):
            raise WymowaError(f"{output} is one of the inputs: write to another file")


def write_text(path: Path, text: str) -> None:
    """An interruption leaves the earlier file whole."""
    if os.path.exists(path) and not path.is_file():
        raise WymowaError(f"cannot write {path}: it is not a plain file")
    path = Path(os.path.realpath(path))  # a link stays a link
    partial = path.parent / f".wymowa-{os.getpid()}.partial"
    try:
        try:
            partial.write_bytes(text.encode(errors="replace"))
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise WymowaError(f"cannot write {path}: {error.strerror}") from error
