"""What the speaker was asked to say: words, each with its accepted pronunciations."""

from collections.abc import Sequence
from dataclasses import dataclass

from wymowa.errors import WymowaError
from wymowa.text.language import Language
from wymowa.text.rules import Phones, variants_in_context
from wymowa.text.words import lookup_form, split_words

MAX_WORDS = 1000
MAX_WORD_LENGTH = 64  # letters, or phones


@dataclass(frozen=True)
class PromptWord:
    text: str
    variants: tuple[Phones, ...]  # the commonest first
    guessed: bool = False  # not in the dictionary, so its phones may be wrong
    given: bool = False  # its phones came from the caller


Prompt = tuple[PromptWord, ...]


def compile_prompt(
    language: Language, text: str, phones: Sequence[Sequence[str]] | None = None
) -> Prompt:
    """`phones`, one list a word, replaces the dictionary."""
    if len(text) > MAX_WORDS * MAX_WORD_LENGTH or len(words := split_words(text)) > MAX_WORDS:
        raise WymowaError(f"the prompt is too long: the limit is {MAX_WORDS} words")
    if not words:
        raise WymowaError("the prompt has no words")
    if len(longest := max(words, key=len)) > MAX_WORD_LENGTH:
        raise WymowaError(f"the word {longest[:20]!r}… is over {MAX_WORD_LENGTH} letters long")
    if phones is not None:
        # A hyphenated word may come with one list of phones or with one for each part.
        return _from_phones(language, words if len(words) == len(phones) else text.split(), phones)

    forms = [lookup_form(word, language.alphabet) for word in words]
    compiled: list[PromptWord] = []
    following: Phones = ()
    for word, form in zip(reversed(words), reversed(forms), strict=True):
        spelled, guessed = language.spell(form)
        variants = variants_in_context(language.sound_rules, form, spelled, following)
        compiled.append(PromptWord(word, variants, guessed))
        following = variants[0]
    return tuple(reversed(compiled))


def _from_phones(language: Language, words: list[str], phones: Sequence[Sequence[str]]) -> Prompt:
    if len(phones) != len(words):
        raise WymowaError(f"phones= has {len(phones)} lists, but the prompt has {len(words)} words")
    for word, symbols in zip(words, phones, strict=True):
        if not 0 < len(symbols) <= MAX_WORD_LENGTH:
            raise WymowaError(f"phones= needs 1 to {MAX_WORD_LENGTH} phones for {word!r}")
    return tuple(
        PromptWord(word, (tuple(map(language.inventory.parse, symbols)),), given=True)
        for word, symbols in zip(words, phones, strict=True)
    )


def usual_phones(prompt: Prompt) -> list[str]:
    return [phone for word in prompt for phone in word.variants[0]]
