"""The `wymowa` command."""

import json
from pathlib import Path

import click

from wymowa.checker import load
from wymowa.command import run
from wymowa.pack import ASSETS
from wymowa.results import ScoreResult, ScreenResult
from wymowa.terminal import render

PACK_HELP = "A shipped pack (pl, en) or a pack's folder."
audio_argument = click.argument("audio", type=click.Path(path_type=Path, readable=False))
language_option = click.option(
    "--language", help="Of the feedback, such as en. Default: the pack's."
)
json_option = click.option(
    "--json", "as_json", is_flag=True, help="Print the whole result as JSON."
)


def _show(result: ScreenResult | ScoreResult, as_json: bool) -> None:
    click.echo(json.dumps(result.to_dict(), ensure_ascii=False) if as_json else render(result))


@click.group(no_args_is_help=False)
@click.version_option(package_name="wymowa")
def commands() -> None:
    """Check pronunciation, on this device. Try: wymowa demo"""


@commands.command()
@audio_argument
@click.argument("prompt")
@click.option("--pack", default="pl", show_default=True, help=PACK_HELP)
@click.option("--age", type=float, metavar="YEARS", help="The child's age, for the advice.")
@language_option
@json_option
def screen(
    audio: Path, prompt: str, pack: str, age: float | None, language: str | None, as_json: bool
) -> None:
    """Find the sounds of PROMPT that were replaced or left out in AUDIO."""
    _show(load(pack).screen(audio, prompt, age=age, language=language), as_json)


@commands.command()
@audio_argument
@click.argument("text", required=False)
@click.option("--pack", default="en", show_default=True, help=PACK_HELP)
@language_option
@json_option
def score(audio: Path, text: str | None, pack: str, language: str | None, as_json: bool) -> None:
    """Score how well AUDIO pronounces TEXT, or without TEXT, the speech as a whole."""
    _show(load(pack).score(audio, text, language=language), as_json)


@commands.command()
def demo() -> None:
    """Run both jobs on synthesised clips that come with wymowa."""
    clips = json.loads((ASSETS / "demo" / "clips.json").read_bytes())
    checkers = {name: load(name) for name in {clip["pack"] for clip in clips}}
    for clip in clips:
        click.secho(f"── {clip['job']}: {clip['about']}\n", bold=True)
        job = getattr(checkers[clip["pack"]], clip["job"])
        click.echo(
            render(job(ASSETS / "demo" / clip["file"], clip["prompt"], language="en")) + "\n"
        )
    click.echo(f"The clips are in {ASSETS / 'demo'}")


def main() -> None:
    run(commands, "wymowa")
