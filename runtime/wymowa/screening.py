"""From findings to a verdict on each sound."""

from wymowa.alignment import seconds
from wymowa.findings import Findings
from wymowa.listener import Attempt
from wymowa.results import Position, Sound, Verdict
from wymowa.text.language import Language

SURE = 0.7  # the least confidence for `correct`, and for advice that names a substitute
GARBLED = 0.5  # a word with more of its phones unrelated than this may be another word
DOUBTED = 0.5  # the most confidence in such a word, where raters would still mark its phones


def _position(at: int, word: slice) -> Position:
    return "initial" if at == word.start else "final" if at == word.stop - 1 else "medial"


def judge(attempt: Attempt, findings: Findings, language: Language) -> tuple[Sound, ...]:
    alignment, inventory = attempt.alignment, language.inventory
    starts, ends = seconds(alignment.starts), seconds(alignment.ends)
    margins, right = findings.margins.tolist(), findings.right.tolist()
    suspected = ((1 - findings.right) * findings.named).tolist()
    peaks = alignment.peaks.clip(max=len(attempt.recording.marked) - 1)
    marked = attempt.recording.marked[peaks, alignment.tokens].tolist()
    unrelated = (findings.unrelated & (findings.margins > 0)).tolist()

    sounds = []
    for w, word in enumerate(alignment.word_slices()):
        checked = alignment.said[word.start] and not attempt.prompt[w].guessed
        garbled = sum(unrelated[word]) > max(1, GARBLED * (word.stop - word.start))
        for at in range(word.start, word.stop):
            target = inventory.tokens[alignment.tokens[at]]
            suspect = inventory.tokens[findings.suspects[at]]
            verdict: Verdict
            if not checked or target not in language.screened:
                verdict, realised, confidence = "unchecked", None, 0.0
            elif margins[at] <= 0 and right[at] >= SURE and not marked[at]:
                verdict, realised, confidence = "correct", target, right[at]
            elif findings.unheard[at]:
                verdict, realised, confidence = "unchecked", None, 0.0
            elif margins[at] > 0 and (findings.rated or not garbled):
                verdict = "substituted" if suspect else "omitted"
                realised = suspect or None
                confidence = min(suspected[at], DOUBTED) if garbled else suspected[at]
            else:
                verdict, realised, confidence = "unsure", None, max(right[at], suspected[at])
            sound = Sound(
                target=target,
                realised=realised,
                verdict=verdict,
                errors=inventory.errors(target, suspect) if verdict == "substituted" else (),
                word=w,
                position=_position(at, word),
                start=starts[at],
                end=ends[at],
                confidence=round(confidence, 3),
                margin=None if verdict == "unchecked" else round(margins[at], 3),
            )
            sounds.append(sound)
    return tuple(sounds)


def transcribe(attempt: Attempt, sounds: tuple[Sound, ...]) -> tuple[str, ...]:
    """The prompt as it was said: a substitute in brackets, and nothing for what was left out."""
    return tuple(
        f"[{sound.realised}]" if sound.verdict == "substituted" else sound.target
        for sound, said in zip(sounds, attempt.alignment.said, strict=True)
        if said and sound.verdict != "omitted"
    )
