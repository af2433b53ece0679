"""What the benchmarks share: their arguments and tables."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import click

corpora_argument = click.argument(
    "corpora", type=click.Path(exists=True, file_okay=False, path_type=Path)
)
pack_option = click.option("--pack", default="pl", show_default=True)


def percent(outcomes: Iterable[object]) -> str:
    """The share that are true; nothing if there are none."""
    truths = [bool(outcome) for outcome in outcomes]
    return f"{100 * sum(truths) / len(truths):.1f} %" if truths else ""


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in [header, ["---"] * len(header), *rows]:
        click.echo(f"| {' | '.join(map(str, row))} |")
    click.echo()
