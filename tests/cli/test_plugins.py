import sys

import pytest

from support.commands import run

LOOP = "define void @f() { br label %spin\nspin: br label %spin }"
PLUGIN = '''
from __future__ import annotations
from dataclasses import dataclass
import looppm

@looppm.loop_analysis("size")
def size(loop, analyses, standard):
    return len(loop.blocks)

@looppm.loop_pass("shout")
@dataclass
class Shout:
    """Say the name of each loop.

    It is rather loud.
    """
    times: int = 1

    def run(self, loop, analyses, standard, updater):
        print(loop.name * self.times, 6 // self.times)
        return looppm.PreservedAnalyses.all()
'''


@pytest.fixture
def plugin(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    path = tmp_path / "my plugin.py"
    path.write_text(PLUGIN, encoding="utf-8-sig", newline="\r\n")
    return path


def opt(plugin, pipeline):
    flags = [f"-load-pass-plugin={plugin}", f"-passes={pipeline}", "-disable-output"]
    return run("opt", *flags, stdin=LOOP)


def test_a_plugin_lends_its_passes_and_analyses(plugin):
    assert tuple(opt(plugin, "require<size>,shout<times=2>")) == (0, "spinspin 3\n", "")


def test_an_error_in_a_users_pass_shows_their_frames_the_pass_the_loop_and_the_pipeline(plugin):
    status, _, errors = opt(plugin, "shout<times=0>")
    lines = errors.splitlines()
    assert status == 1
    assert [line for line in lines if "File" in line] == [f'  File "{plugin}", line 20, in run']
    assert lines[-2:] == [
        "in pass shout<times=0> on loop %spin in function f",
        "in pipeline function(loop(shout<times=0>)),verify",
    ]


@pytest.mark.parametrize(
    ("text", "message"), [("def broken(:", "SyntaxError"), ("x = 1", "defines no pass or analysis")]
)
def test_a_useless_plugin_is_named(plugin, text, message):
    plugin.write_text(text)
    status, _, errors = opt(plugin, "dce")
    assert status == 1
    assert message in errors
    assert str(plugin) in errors
    assert "looppm/cli" not in errors


def test_passes_lists_docstrings_and_options(plugin):
    _, listing, _ = run("passes", f"-load-pass-plugin={plugin}")
    loop_passes = listing.partition("\nloop passes:")[2].partition("loop-nest passes:")[0]
    assert "licm" in loop_passes
    assert "Say the name of each loop." in loop_passes
    assert "option times=INT, by default times=1" in loop_passes
    assert "rather loud" not in listing
    assert "rather loud" in run("passes", "shout", f"-load-pass-plugin={plugin}")[1]
    assert "did you mean 'licm'" in run("passes", "lcim")[2]


def test_an_installed_package_offers_passes_through_an_entry_point(tmp_path, monkeypatch):
    (tmp_path / "loud_passes.py").write_text(PLUGIN)
    metadata = tmp_path / "loud-1.0.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: loud\nVersion: 1.0\n")
    (metadata / "entry_points.txt").write_text("[looppm.plugins]\nloud = loud_passes\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert run("opt", "-passes=shout", "-disable-output", stdin=LOOP)[1] == "spin 6\n"
    assert "shout" in run("passes")[1]
