"""The `wymowa` command."""

import json
import secrets
from importlib.util import find_spec
from pathlib import Path

import click

from wymowa.checker import load
from wymowa.command import run
from wymowa.errors import WymowaError
from wymowa.files import check_not_among, read_text, write_text
from wymowa.pack import ASSETS, find_pack, read_pack
from wymowa.report import Report
from wymowa.results import ScoreResult, ScreenResult
from wymowa.terminal import render, render_deck, render_report

PACK_HELP = "A shipped pack (pl, en) or a pack's folder."
KIOSK_NEEDS = ("filelock", "pydantic", "starlette", "uvicorn")
PATH = click.Path(path_type=Path, readable=False)
audio_argument = click.argument("audio", type=PATH)
pack_option = click.option("--pack", default="pl", show_default=True, help=PACK_HELP)
templates_option = click.option(
    "--templates", type=PATH, metavar="FILE", help="A reviewed copy of `wymowa templates`."
)
language_option = click.option(
    "--language", help="Of the feedback, such as en. Default: the pack's."
)
deck_option = click.option(
    "--deck", type=PATH, metavar="FILE", help="From `wymowa deck`. Default: the pack's."
)
folder_argument = click.argument("folder", type=PATH)
PORT = click.IntRange(0, 65535)
json_option = click.option(
    "--json", "as_json", is_flag=True, help="Print the whole result as JSON."
)


def years(text: str) -> float:
    return float(text.replace(",", "."))  # Polish writes 4,5


def _need_kiosk() -> None:
    if missing := [name for name in KIOSK_NEEDS if find_spec(name) is None]:
        raise WymowaError(
            f"this command needs the kiosk extra ({missing[0]} is missing): "
            "in wymowa's folder, run pip install '.[kiosk]'"
        )


def _show(result: ScreenResult | ScoreResult | Report, as_json: bool) -> None:
    if as_json:
        click.echo(json.dumps(result.to_dict(), ensure_ascii=False))
    else:
        click.echo(render_report(result) if isinstance(result, Report) else render(result))


@click.group(no_args_is_help=False)
@click.version_option(package_name="wymowa")
def commands() -> None:
    """Check pronunciation, on this device. Try: wymowa demo"""


@commands.command()
@audio_argument
@click.argument("prompt")
@pack_option
@click.option("--age", type=years, metavar="YEARS", help="The child's age, for the advice.")
@language_option
@templates_option
@json_option
def screen(
    audio: Path,
    prompt: str,
    pack: str,
    age: float | None,
    language: str | None,
    templates: Path | None,
    as_json: bool,
) -> None:
    """Find the sounds of PROMPT that were replaced or left out in AUDIO."""
    checker = load(pack, templates=templates)
    _show(checker.screen(audio, prompt, age=age, language=language), as_json)


@commands.command()
@audio_argument
@click.argument("text", required=False)
@click.option("--pack", default="en", show_default=True, help=PACK_HELP)
@language_option
@templates_option
@json_option
def score(
    audio: Path,
    text: str | None,
    pack: str,
    language: str | None,
    templates: Path | None,
    as_json: bool,
) -> None:
    """Score how well AUDIO pronounces TEXT, or without TEXT, the speech as a whole."""
    _show(load(pack, templates=templates).score(audio, text, language=language), as_json)


@commands.command()
@click.argument("source", metavar="FOLDER_OR_TABLE", type=PATH)
@click.option("--age", type=years, required=True, metavar="YEARS", help="The child's age.")
@click.option("--html", type=PATH, metavar="FILE", help="Also write one printable page.")
@deck_option
@pack_option
@language_option
@templates_option
@json_option
def report(
    source: Path,
    age: float,
    html: Path | None,
    deck: Path | None,
    pack: str,
    language: str | None,
    templates: Path | None,
    as_json: bool,
) -> None:
    """Find the patterns in one child's recordings.

    In a folder, each file is named for its word. A table has the columns path and prompt.
    """
    from wymowa.recordings import find_takes, screen_takes

    checker = load(pack, templates=templates)
    checker.report([], age=age, language=language)  # refuses bad options before the slow part
    takes = find_takes(source, checker.deck(deck) if deck or checker.has_deck else ())
    if html:
        check_not_among(html, [source, deck, templates, *(take.path for take in takes)])
    made = checker.report(screen_takes(checker, takes), age=age, language=language)
    if html:
        write_text(html, made.to_html())
    _show(made, as_json)


@commands.command()
@click.argument("prompts", type=PATH)
@click.option("--out", "-o", type=PATH, metavar="FILE", help="Default: PROMPTS as .deck.json.")
@click.option("--credit", default="", help="For the pictures; kept in the deck.")
@pack_option
def deck(prompts: Path, out: Path | None, credit: str, pack: str) -> None:
    """Compile your own list of prompts into a deck.

    PROMPTS is a table with the column prompt and, if you like, other_names, picture, kind and
    phones; or a .txt file with one prompt a line.
    """
    from wymowa.deck_source import compile_deck

    compiled, inputs = compile_deck(prompts, read_pack(find_pack(pack)).read_language(), credit)
    check_not_among(out := out or prompts.with_suffix(".deck.json"), inputs)
    write_text(out, compiled.to_json())
    click.echo(f"{render_deck(compiled)}\n\nWrote {out}")


@commands.command()
@click.option("--out", "-o", type=PATH, metavar="FILE", help="A new file. Default: print them.")
@click.option("--kiosk", is_flag=True, help="The kiosk's own sentences, for its --texts.")
@pack_option
def templates(out: Path | None, kiosk: bool, pack: str) -> None:
    """Write out every sentence of a pack, for a clinician to review."""
    if kiosk:
        from wymowa.kiosk.texts import KIOSK_TEXTS

        text = read_text(KIOSK_TEXTS)
    else:
        from wymowa.templates import templates_file

        text = templates_file(read_pack(find_pack(pack)).read_json("feedback.json"))
    if out is None:
        click.echo(text, nl=False)
    elif out.exists():
        raise WymowaError(f"{out} exists, and may hold a review: choose another name")
    else:
        write_text(out, text)


@commands.command()
@click.option("--port", type=PORT, default=8737, show_default=True, help="0 takes a free one.")
@click.option("--keep", type=PATH, metavar="FOLDER", help="Keep recordings here, with consent.")
@click.option(
    "--idle",
    type=click.IntRange(5, 3600),
    default=300,
    show_default=True,
    metavar="SECONDS",
    help="Left alone this long, it resets for the next child.",
)
@deck_option
@pack_option
@templates_option
@click.option("--practice-templates", type=PATH, metavar="FILE", help="The same, for the en pack.")
@click.option("--texts", type=PATH, metavar="FILE", help="The same, of `wymowa templates --kiosk`.")
@click.option(
    "--page",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="A front end of your own, with its index.html.",
)
def kiosk(
    port: int,
    keep: Path | None,
    idle: int,
    deck: Path | None,
    pack: str,
    templates: Path | None,
    practice_templates: Path | None,
    texts: Path | None,
    page: Path | None,
) -> None:
    """Serve the touch-screen kiosk to a browser on this device."""
    _need_kiosk()
    from wymowa.kiosk.api import kiosk_app
    from wymowa.kiosk.archive import Archive
    from wymowa.kiosk.desk import Desk
    from wymowa.kiosk.texts import KIOSK_TEXTS, read_texts
    from wymowa.kiosk.web import serve

    sentences = read_texts(KIOSK_TEXTS, texts)
    screener, scorer = load(pack, templates=templates), load("en", templates=practice_templates)
    items = screener.deck(deck)
    archive = Archive.create(keep, items[0].language) if keep else None
    app = kiosk_app(desk := Desk(screener, scorer, items, sentences, archive), idle, page)
    desk.warm_up()
    kept = f"With consent, it keeps recordings in {keep}." if keep else "It keeps no recordings."
    serve(app, port, lambda address: click.echo(f"The kiosk is at {address}\n{kept}"))


@commands.command()
@folder_argument
@click.option("--port", type=PORT, default=0, help="Default: a free one.")
@pack_option
def review(folder: Path, port: int, pack: str) -> None:
    """Listen to the recordings that the kiosk kept in FOLDER, and label them."""
    _need_kiosk()
    from wymowa.kiosk.archive import TABLE, Archive
    from wymowa.kiosk.review import review_app
    from wymowa.kiosk.web import serve

    key = secrets.token_urlsafe(18)
    app = review_app(Archive(folder), read_pack(find_pack(pack)), key)
    saved = f"Each saved review is a row of {folder / TABLE}."
    serve(app, port, lambda address: click.echo(f"The review is at {address}#{key}\n{saved}"))


@commands.command()
@folder_argument
@click.argument("code")
def forget(folder: Path, code: str) -> None:
    """Delete all that FOLDER holds of the child whose report has CODE."""
    _need_kiosk()
    from wymowa.kiosk.archive import Archive

    Archive(folder).forget(code := code.strip().upper())
    click.echo(f"Deleted the recordings, consent and labels of {code}")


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
