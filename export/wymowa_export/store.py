"""One array for each clip, kept on disk in chunks, so that filling it can be shared and resumed."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from accelerate import PartialState
from numpy.typing import NDArray
from tqdm import tqdm

from wymowa_export.files import atomic

CHUNK = 200  # clips


def _paths(folder: Path, chunk: int) -> tuple[Path, Path]:
    return folder / f"{chunk:04}.npy", folder / f"{chunk:04}.ends.npy"


def fill_store(
    folder: Path, count: int, compute: Callable[[range], Sequence[NDArray[Any]]]
) -> None:
    state = PartialState()
    starts = range(0, count, CHUNK)[state.process_index :: state.num_processes]
    for start in tqdm(starts, folder.name, disable=not state.is_main_process):
        values, ends = _paths(folder, start // CHUNK)
        if ends.exists():
            continue
        arrays = compute(range(start, min(start + CHUNK, count)))
        for path, array in (values, np.concatenate(arrays)), (ends, np.cumsum([*map(len, arrays)])):
            with atomic(path) as partial, partial.open("wb") as file:
                np.save(file, array)
    state.wait_for_everyone()


class Store:
    def __init__(self, folder: Path) -> None:
        self._arrays: list[NDArray[Any]] = []
        for chunk in range(len(list(folder.glob("*.ends.npy")))):
            values, ends = _paths(folder, chunk)
            self._arrays += np.split(np.asarray(np.load(values, mmap_mode="r")), np.load(ends)[:-1])

    def __len__(self) -> int:
        return len(self._arrays)

    def __getitem__(self, clip: int) -> NDArray[Any]:
        return self._arrays[clip]
