"""A therapist's correction, checked so that export can read every row of the table."""

from collections.abc import Sequence

from wymowa.deck import MAX_NAME_WORDS, spoken
from wymowa.errors import WymowaError
from wymowa.kiosk.records import Review
from wymowa.prompt import compile_prompt, usual_phones
from wymowa.text.language import Language


def substitutes(language: Language) -> list[str]:
    """The likeliest first: the screened phones, their distortions, then the rest."""
    phones = language.inventory.index
    screened = [phone for phone in phones if phone in language.screened]
    return list(dict.fromkeys([*screened, *language.substitutes, *phones]))


def spell_out(language: Language, name: str) -> tuple[str, list[str]]:
    """A name as export will read it: its words alone, and their phones."""
    prompt = compile_prompt(language, name)
    if len(prompt) > MAX_NAME_WORDS:
        raise WymowaError(f"the name is too long: the limit is {MAX_NAME_WORDS} words")
    return spoken(prompt), usual_phones(prompt)


def make_review(language: Language, name: str | None, said: Sequence[str]) -> Review:
    if name is None:
        return Review(prompt=None)
    prompt, expected = spell_out(language, name)
    if len(said) != len(expected):
        raise WymowaError(f"said needs one entry for each of: {' '.join(expected)}")
    allowed = {"", *(f"[{phone}]" for phone in substitutes(language))}
    for target, token in zip(expected, said, strict=True):
        if token != target and token not in allowed:
            raise WymowaError(f"{token!r} is not {target!r}, a bracketed substitute, or empty")
    if not any(said):  # export reads an empty `said` as a word that was said rightly
        raise WymowaError("every sound is left out: mark the recording as unusable")
    return Review(prompt=prompt, expected=expected, said=list(said))
