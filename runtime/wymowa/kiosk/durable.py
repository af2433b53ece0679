"""Writes that a power cut leaves either done or undone, and that only their owner can read."""

import os
import secrets
import shutil
from collections.abc import Mapping
from pathlib import Path

PRIVATE_FOLDER, PRIVATE_FILE = 0o700, 0o600
_SCRAP = ".wymowa-scrap-"


def _sync(folder: Path) -> None:
    if os.name == "posix":  # Windows cannot open a folder
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _write(path: Path, data: bytes) -> None:
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, PRIVATE_FILE)) as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


class Writer:
    """Stages each change in `root`, where `sweep` finds what an interruption left."""

    def __init__(self, root: Path) -> None:
        self._root = root

    def _scrap(self) -> Path:
        return self._root / f"{_SCRAP}{secrets.token_hex(8)}"

    def put(self, path: Path, content: bytes | Mapping[str, bytes]) -> None:
        """A file, or a new folder with its files."""
        staged = self._scrap()
        try:
            if isinstance(content, bytes):
                _write(staged, content)
            else:
                staged.mkdir(PRIVATE_FOLDER)
                for name, data in content.items():
                    _write(staged / name, data)
                _sync(staged)
            staged.replace(path)
            _sync(path.parent)
        finally:
            self.sweep()

    def remove(self, folder: Path) -> None:
        folder.rename(self._scrap())
        _sync(folder.parent)
        self.sweep()

    def sweep(self) -> None:
        for path in self._root.glob(f"{_SCRAP}*"):
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()
