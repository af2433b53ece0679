import json
import os
import subprocess
import sys

import pytest

from wymowa.pack import ASSETS

SAFA, TINK = ASSETS / "demo/safa.opus", ASSETS / "demo/tink.opus"


def python(*arguments, **environment):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(
        command, capture_output=True, encoding="utf-8", env=os.environ | environment
    )


def wymowa(*arguments, **environment):
    return python("-m", "wymowa", *arguments, **environment)


def test_the_demo_shows_a_right_and_a_wrong_clip_for_both_jobs():
    done = wymowa("demo", PYTHONIOENCODING="ascii")
    assert (done.returncode, done.stderr) == (0, "")
    for mark in ("ʂ✓", "ʂ✗→s", "“sz” sounded like “s”", "θ→t", "accuracy"):
        assert mark in done.stdout


def test_json_is_the_result_and_nothing_else(pl, en):
    screened = wymowa("screen", SAFA, "szafa", "--age", 5, "--json")
    assert json.loads(screened.stdout) == pl.screen(SAFA, "szafa", age=5).to_dict()
    assert json.loads(wymowa("score", TINK, "--json").stdout) == en.score(TINK).to_dict()


def test_a_retry_is_a_result():
    done = wymowa("screen", SAFA, "czekolada", "--language", "en")
    assert done.returncode == 0 and "retry" in done.stdout and "record" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["score", "missing.wav", "cat"], "missing.wav: No such file"),
        (["score", os.devnull, "cat"], "is empty"),
        (["screen", __file__, "szafa"], "cannot decode"),
        (["screen", SAFA, "szafa", "--age", "five"], "--age"),
        (["screen", SAFA, "szafa", "--pack", "xx"], "no pack at 'xx'"),
        (["screen", SAFA], "PROMPT"),
    ],
)
def test_bad_input_is_one_line(arguments, cause):
    done = wymowa(*arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr and done.stderr.count("\n") == 1


def test_the_runtime_imports_no_training_code_and_arrays_need_no_decoder():
    program = (
        "import sys, numpy, wymowa.cli;"
        "wymowa.load('en').score(numpy.zeros(9000), 'cat', sample_rate=16000);"
        "print({'torch', 'wymowa_export', 'av'} & set(sys.modules))"
    )
    assert python("-c", program).stdout == "set()\n"
