"""Clips as the runtime hears them, so that all is fitted to what the int8 encoder outputs."""

from collections.abc import Iterator, Sequence

from tqdm import tqdm

from wymowa.audio import load_audio
from wymowa.errors import WymowaError
from wymowa.lattice import Lattice
from wymowa.listener import Attempt, Listener
from wymowa.prompt import MAX_WORD_LENGTH, Prompt
from wymowa_export.corpora import Clip


def _prompt(listener: Listener, clip: Clip) -> tuple[Prompt, Lattice]:
    if not clip.phones:
        return listener.read(clip.text, clip.word_phones)
    # A row's `phones` mark no words, so any pieces that a word's limit allows will do.
    phones = [phone.strip("[]") for phone in clip.phones]
    starts = range(0, len(phones), MAX_WORD_LENGTH)
    pieces = [phones[start : start + MAX_WORD_LENGTH] for start in starts]
    return listener.read("piece " * len(pieces), pieces)


def attempts(
    listener: Listener, clips: Sequence[Clip], purpose: str
) -> Iterator[tuple[Clip, Attempt]]:
    """Leaves out clips whose text cannot be read, and those in which nothing is heard."""
    for clip in tqdm(clips, purpose):
        try:
            prompt = _prompt(listener, clip)
        except WymowaError as error:
            tqdm.write(f"left out {clip.path}: {error}")
            continue
        recording = listener.listen(load_audio(clip.path))
        if len(recording.heard.tokens):
            yield clip, listener.compare(recording, *prompt)
