"""A deck: things to name or repeat, with their prompts compiled. docs/decks.md has its format."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, get_args, overload

from wymowa.errors import WymowaError
from wymowa.prompt import MAX_WORD_LENGTH, Prompt, PromptWord
from wymowa.text.language import Language
from wymowa.text.rules import MAX_VARIANTS

DECK_FORMAT = 1
BUILT_IN = "deck.json"  # its name in a pack
MAX_ITEMS, MAX_NAMES, MAX_NAME_WORDS = 500, 12, 30

Kind = Literal["word", "syllable"]

_PICTURE = re.compile(r"data:image/(svg\+xml|png|jpeg|webp);base64,[A-Za-z0-9+/]+=*")


def spoken(prompt: Prompt) -> str:
    return " ".join(word.text for word in prompt)


@dataclass(frozen=True)
class Item:
    """Stands for a prompt in `screen` and `score`, which judge whichever name was said."""

    language: str
    kind: Kind  # a word is named from its picture; a syllable is repeated after an adult
    prompts: tuple[Prompt, ...] = field(repr=False)  # one for each name, the main one first
    picture: str | None = field(default=None, repr=False)  # a data: URI, for an <img>

    @property
    def text(self) -> str:
        return spoken(self.prompts[0])

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(map(spoken, self.prompts))

    def __repr__(self) -> str:
        return f"Item({', '.join(map(repr, self.names))})"

    def __str__(self) -> str:
        return self.text

    def check_language(self, language: Language) -> None:
        if self.language != language.code:
            raise WymowaError(
                f"{self.text!r} is an item for a {self.language!r} pack, not {language.code!r}"
            )
        said = (variant for prompt in self.prompts for word in prompt for variant in word.variants)
        if unknown := {phone for phones in said for phone in phones} - {*language.inventory.index}:
            raise WymowaError(
                f"{self.text!r} has the phone {min(unknown)!r}, which this pack lacks: "
                "compile its deck again"
            )


@dataclass(frozen=True)
class Deck(Sequence[Item]):
    items: tuple[Item, ...]
    credit: str = ""  # for the pictures: show it wherever they are shown

    @overload
    def __getitem__(self, index: int) -> Item: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[Item, ...]: ...
    def __getitem__(self, index: int | slice) -> Item | tuple[Item, ...]:
        return self.items[index]

    def __len__(self) -> int:
        return len(self.items)

    def __iter__(self) -> Iterator[Item]:
        return iter(self.items)

    def to_json(self) -> str:
        """The deck's file, with one item a line."""
        head = {"format": DECK_FORMAT, "language": self[0].language, "credit": self.credit}
        items = (
            {
                "text": item.text,
                "kind": item.kind,
                "prompts": [[asdict(word) for word in prompt] for prompt in item.prompts],
                "picture": item.picture,
            }
            for item in self
        )
        first, *lines = (json.dumps(part, ensure_ascii=False) for part in (head, *items))
        return first[:-1] + ', "items": [\n' + ",\n".join(lines) + "\n]}\n"


def _list_of(values: Any, kind: type, most: int) -> list[Any]:
    if not (isinstance(values, list) and all(isinstance(value, kind) for value in values)):
        raise ValueError(f"{values!r:.40} is not a list of {kind.__name__}")
    if not 0 < len(values) <= most:
        raise ValueError(f"a list has {len(values)} entries, where 1 to {most} are allowed")
    return values


def _word(saved: dict[str, Any]) -> PromptWord:
    variants = _list_of(saved["variants"], list, MAX_VARIANTS)
    phones = (tuple(_list_of(variant, str, 2 * MAX_WORD_LENGTH)) for variant in variants)
    return PromptWord(
        str(saved["text"]), tuple(phones), bool(saved["guessed"]), bool(saved.get("given"))
    )


def _item(saved: dict[str, Any], language: str) -> Item:
    prompts = tuple(
        tuple(map(_word, _list_of(prompt, dict, MAX_NAME_WORDS)))
        for prompt in _list_of(saved["prompts"], list, MAX_NAMES)
    )
    if saved["kind"] not in get_args(Kind):
        raise ValueError(f"{saved['kind']!r:.40} is not a kind of item")
    if saved["picture"] is not None and not _PICTURE.fullmatch(saved["picture"]):
        raise ValueError("a picture is not an image's data: URI")
    return Item(language, saved["kind"], prompts, saved["picture"])


def parse_deck(data: bytes, name: str, language: Language) -> Deck:
    try:
        saved = json.loads(data)
        if (version := saved["format"]) > DECK_FORMAT:
            raise WymowaError(f"{name} is a format {version} deck: upgrade wymowa to open it")
        items = _list_of(saved["items"], dict, MAX_ITEMS)
        deck = Deck(tuple(_item(item, saved["language"]) for item in items), str(saved["credit"]))
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise WymowaError(f"{name} is not a deck ({cause}): `wymowa deck` makes one") from error
    for item in deck:
        item.check_language(language)
    return deck
