from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench.runners.interface import Fault
from bench.submissions import judge
from bench.submissions.languages import BY_SUFFIX
from bench.submissions.launcher_handle import ProcessExit
from bench.submissions.toolchain import CompileUnit

SOURCE = CompileUnit(BY_SUFFIX[".c"], "int main() {}", Path("/home/a.c"), Path("/copy"))
TEXT = (
    st.text()
    | st.text("0123456789-+_ \n\t\x1c\x85\u0663\u2028")
    | st.from_regex(r"a\.c:\d+: runtime error: .")
)


def answers(stdout, stderr="", status=0):
    return judge.read_output(
        ProcessExit(status, None, stdout=stdout, stderr=stderr), SOURCE, (1, 512)
    )


@given(TEXT, TEXT, st.integers(-64, 255))
def test_any_output_gives_an_answer_or_a_printable_fault(stdout, stderr, status):
    found = answers(stdout, stderr, status)
    if isinstance(found, Fault):
        assert not set(f"{found.detail}{found.got}") & set("\x1b\x1c\x85\u2028")
        assert found.verdict == ("crash" if status else "wrong")
    else:
        assert (found, status) == ([int(stdout)], 0)
    report = judge.read_sanitizer_report(ProcessExit(status, None, stderr=stderr), SOURCE)
    assert report is None or report.line in (None, 1)


@pytest.mark.parametrize(
    ("stdout", "accepted"), [(" 7\r\n", True), ("7\x1c", False), ("\u0667", False), ("7 7", False)]
)
def test_only_one_plain_integer_is_an_answer(stdout, accepted):
    assert (answers(stdout) == [7]) == accepted
