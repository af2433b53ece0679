"""The work folder: a subfolder for each stage, reused while what it was made from is unchanged."""

import hashlib
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from accelerate import PartialState
from pydantic_core import to_jsonable_python


class Stage:
    """A stage's folder is named for its inputs, so a changed recipe overwrites no earlier work."""

    def __init__(self, work: Path, name: str, inputs: Any, extent: int = 0) -> None:
        """`extent` is a number of steps or clips that can change without starting again."""
        described = json.dumps(to_jsonable_python(inputs), sort_keys=True)
        digest = hashlib.sha256(described.encode()).hexdigest()[:8]
        self.folder = work / f"{name}-{digest}"
        self.identity = f"{self.folder.name}/{extent}"
        self._done = self.folder / "done"

    def _is_done(self) -> bool:
        return self._done.exists() and self._done.read_text() == self.identity

    def _begin(self) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        self._done.unlink(missing_ok=True)

    def run_alone(self, make: Callable[[Path], None]) -> None:
        """In this process, without waiting for any other."""
        if not self._is_done():
            self._begin()
            make(self.folder)
            self._done.write_text(self.identity)

    def run(self, make: Callable[[Path], None], main_only: bool = False) -> None:
        """Every process calls this, and returns when all have finished."""
        state, done = PartialState(), self._is_done()
        state.wait_for_everyone()
        if done:
            return
        self._begin()
        if state.is_main_process or not main_only:
            make(self.folder)
        state.wait_for_everyone()
        if state.is_main_process:
            self._done.write_text(self.identity)
