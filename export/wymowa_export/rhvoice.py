"""RHVoice, a fast synthesiser whose voices were fitted to native speakers."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from xml.sax.saxutils import quoteattr

from wymowa.audio import Samples, load_audio
from wymowa.errors import WymowaError

PROGRAM = "RHVoice-test"


class RHVoice:
    def __init__(self, data: Path, voices: Sequence[str]) -> None:
        if not shutil.which(PROGRAM):
            raise WymowaError(f"synthesis needs the program {PROGRAM}: install rhvoice")
        # Asked for a voice that it lacks, RHVoice speaks in another, whose licence may differ.
        for voice in voices:
            if not (folder := data / "voices" / voice).is_dir():
                raise WymowaError(f"there is no {folder}: docs/export.md says how to get it")
        self._environment = os.environ | {"RHVOICE_DATA_PATH": str(data)}

    def say(self, words: Sequence[str], voice: str, speed: float, pitch: float) -> Samples:
        """Each word is RHVoice's names for its phones. A speed or pitch of 1 is the voice's own."""
        ssml = " ".join(f"<phoneme ph={quoteattr(word)}/>" for word in words)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "speech.wav")
            options = ["-p", voice, "-r", f"{100 * speed:.0f}", "-t", f"{100 * pitch:.0f}"]
            done = subprocess.run(
                [PROGRAM, "--ssml", *options, "-o", str(path)],
                input=f"<speak>{ssml}</speak>",
                env=self._environment,
                capture_output=True,
                encoding="utf-8",
                check=False,
            )
            if done.returncode or not path.exists():
                raise WymowaError(f"{PROGRAM} cannot say {' | '.join(words)}: {done.stderr}")
            return load_audio(path)
