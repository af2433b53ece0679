"""The pages' own sentences, by language and name, and a reviewed copy of them."""

from pathlib import Path

from wymowa.assistant import FIELD
from wymowa.errors import WymowaError
from wymowa.files import read_toml

KIOSK_TEXTS = Path(__file__).with_name("kiosk.toml")
REVIEW_TEXTS = Path(__file__).with_name("review.toml")

Texts = dict[str, dict[str, str]]


def _check(text: object, original: str | None) -> None:
    if original is None:
        raise ValueError("is not one of the kiosk's: see `wymowa templates --kiosk`")
    if not isinstance(text, str) or not text.strip():
        raise ValueError('must be written as "its.name" = "text"')
    if (fields := {*FIELD.findall(original)}) != {*FIELD.findall(text)}:
        wanted = " ".join(f"{{{field}}}" for field in sorted(fields))
        raise ValueError(f"must use exactly these fields: {wanted or 'none'}")
    if {"{", "}"} & {*FIELD.sub("", text)}:
        raise ValueError("has a brace without its pair")


def read_texts(own: Path, reviewed: Path | None = None) -> Texts:
    """What `reviewed` leaves out stays as it is, so an older copy keeps working."""
    texts: Texts = read_toml(own)
    if reviewed is None:
        return texts
    if not (sections := read_toml(reviewed)):
        raise WymowaError(f"{reviewed} holds no sentences: see `wymowa templates --kiosk`")
    for language, section in sections.items():
        if language not in texts or not isinstance(section, dict):
            known = " and ".join(f"[{each}]" for each in texts)
            raise WymowaError(f"{reviewed} may hold the sections {known}, not {language!r}")
        for name, text in section.items():
            try:
                _check(text, texts[language].get(name))
            except ValueError as error:
                raise WymowaError(f"{reviewed}: {name!r} in [{language}] {error}") from error
        texts[language] |= section
    return texts


def fill(text: str, **fields: object) -> str:
    return FIELD.sub(lambda at: str(fields[at[1]]), text)
