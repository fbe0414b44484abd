"""Flags are spelled as opt spells them."""

import pytest

from support.commands import NEST, opt, run


@pytest.mark.parametrize(
    "words", ["-passes=dce", "--passes=dce", "-passes dce", "--passes dce", "-p dce", "--p=dce"]
)
def test_one_dash_or_two_and_an_equals_sign_or_a_space(words):
    assert opt(*words.split(), "--print-pipeline-passes").stdout == "function(dce),verify\n"


@pytest.mark.parametrize(
    "flag", ["-debug-pass-manager", "-print-changed", "-pass-remarks", "--pass-remarks-missed"]
)
def test_an_optional_value_does_not_swallow_the_file(flag, tmp_path):
    (tmp_path / "in.ll").write_text(NEST)
    assert "@nest" in opt(flag, tmp_path / "in.ll", "-S").stdout


def test_a_value_may_start_with_a_dash():
    stderr = opt("-passes=dce", "-opt-bisect-limit", "-1", stdin=NEST).stderr
    assert stderr == "BISECT: running pass (1) dce on nest\n"


def test_after_two_dashes_a_file_may_start_with_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "-S").write_text(NEST)
    assert "@nest" in opt("--", "-S").stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("-pases=dce", "unknown flag '-pases'; did you mean '-passes'?"),
        ("--disable-out", "unknown flag '--disable-out'; did you mean '-disable-output'?"),
        ("-verify", "unknown flag '-verify'"),
        ("-Sout.ll", "unknown flag '-Sout.ll'"),
        ("-S=yes", "-S takes no value"),
        ("-o", "-o needs a value, as in -o=FILE"),
        ("-passes -- in.ll", "-passes needs a value"),
        ("-pass-remarks=a{99999999999}", "is not a regular expression"),
        ("-debug-pass-manager=loud", "'loud' is not one of quiet, verbose"),
        ("-opt-bisect-limit=-2", "'-2' is not a count"),
        ("-max-loop-revisits=many", "'many' is not a count"),
        ("-pass-remarks=(", "'(' is not a regular expression"),
        ("-cflags='", "cannot split"),
        ("a.ll b.ll", "only one file"),
        ("-print-after=dce,lcim", "unknown pass 'lcim'; did you mean 'licm'?"),
        ("-print-before=LICMPass", "did you mean 'licm'?"),
    ],
)
def test_bad_usage_says_what_is_wrong(words, message):
    status, stdout, stderr = run("opt", *words.split())
    assert (status, stdout) == (2, "")
    assert stderr.startswith("looppm: error: ")
    assert message in stderr
