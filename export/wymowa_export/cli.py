"""The `wymowa-export` command."""

from importlib.util import find_spec
from pathlib import Path

import click

from wymowa.command import run
from wymowa.errors import WymowaError

PATH = click.Path(path_type=Path)
recipe_argument = click.argument("recipe", type=PATH)
work_option = click.option(
    "--work", type=PATH, default="work", show_default=True, help="Checkpoints and caches."
)
out_option = click.option("--out", type=PATH, required=True, help="Where the results go.")


@click.group(no_args_is_help=False)
def commands() -> None:
    """Build wymowa packs from recordings, by a recipe."""
    if not all(map(find_spec, ("torch", "accelerate", "peft", "kenlm"))):
        raise WymowaError("export needs its extra: in wymowa's folder, run pip install '.[export]'")


@commands.command()
@recipe_argument
@click.option("--corpora", type=PATH, required=True, help="Holds a folder for each corpus.")
@work_option
@out_option
def build(recipe: Path, corpora: Path, work: Path, out: Path) -> None:
    """Train by RECIPE, and write OUT/packs and OUT/weights. Run it again to resume."""
    from wymowa_export.build import build

    for pack in build(recipe, corpora, work, out):
        size = sum(path.stat().st_size for path in pack.iterdir())
        click.echo(f"{pack}: {size / 1e6:.1f} MB")


@commands.command()
@recipe_argument
@work_option
@out_option
def demo(recipe: Path, work: Path, out: Path) -> None:
    """Synthesise the demo clips of RECIPE into OUT/demo."""
    from wymowa_export.demo import write_demo
    from wymowa_export.recipe import read_recipe

    write_demo(read_recipe(recipe), work, out / "demo")


def main() -> None:
    run(commands, "wymowa-export")
