"""What the benchmarks share: their arguments, intervals and tables."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import click
import numpy as np
from numpy.typing import NDArray

corpora_argument = click.argument(
    "corpora", type=click.Path(exists=True, file_okay=False, path_type=Path)
)

RESAMPLES = 500


def with_interval(statistic: Callable[[NDArray[np.intp]], float], speakers: Sequence[str]) -> str:
    """A statistic of some rows, with its 95 % bootstrap interval over speakers."""
    names = np.array(speakers)
    rows = [np.flatnonzero(names == name) for name in np.unique(names)]
    draws = np.random.default_rng(0).integers(len(rows), size=(RESAMPLES, len(rows)))
    resampled = [statistic(np.concatenate([rows[i] for i in draw])) for draw in draws]
    low, high = np.nanpercentile(resampled, [2.5, 97.5])
    return f"{statistic(np.arange(len(names))):.3f} ({low:.3f}–{high:.3f})"


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        click.echo(f"| {' | '.join(map(str, row))} |")
    click.echo()
