"""A pack or a teacher, against a clinic's labels."""

from collections.abc import Callable, Mapping, Sequence

from tqdm import tqdm

from wymowa.checker import Checker
from wymowa.errors import WymowaError
from wymowa.prompt import compile_prompt
from wymowa.text.language import Language
from wymowa.text.rules import Phones
from wymowa_export.corpora import Clip
from wymowa_export.metrics import METRICS, count, nearest_variants, summarise

# From a clip and its words' phones: a transcript, and what stood for each of those phones.
Hearer = Callable[[Clip, list[Phones]], tuple[Sequence[str], Sequence[str | None]]]


def pack_hearer(checker: Checker) -> Hearer:
    """A retry has an empty transcript. Neither it nor an `unsure` flags anything."""

    def hear(clip: Clip, words: list[Phones]) -> tuple[Sequence[str], Sequence[str | None]]:
        result = checker.screen(clip.path, clip.text, phones=words)
        realised = [
            sound.realised if sound.verdict in ("substituted", "omitted") else sound.target
            for sound in result.sounds
        ]
        return result.heard, realised or result.expected

    return hear


def evaluate(hear: Hearer, clips: Sequence[Clip], language: Language) -> dict[str, str]:
    counts = []
    for clip in tqdm(clips, "evaluation"):
        said = clip.phones or []
        words = nearest_variants(compile_prompt(language, clip.text), said)
        expected = [phone for word in words for phone in word]
        try:
            counts.append(count(expected, said, *hear(clip, words), language.screened))
        except WymowaError as error:
            raise WymowaError(f"{clip.path}: {error}") from error
    return summarise(counts, [clip.speaker for clip in clips])


def as_table(columns: Mapping[str, Mapping[str, str]], clips: Sequence[Clip]) -> str:
    """Markdown, with a column for each thing that was evaluated."""
    rows = [["Metric", *columns], ["---"] * (len(columns) + 1)]
    rows += [[name, *(column[name] for column in columns.values())] for name in METRICS]
    speakers = len({clip.speaker for clip in clips})
    about = f"Recordings: {len(clips)}. Speakers: {speakers}. Brackets hold 95 % intervals."
    return "\n".join([about, "", *(f"| {' | '.join(row)} |" for row in rows)])
