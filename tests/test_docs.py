"""Each page's Python blocks run in order, and print the text block that follows them."""

import re
import runpy
from pathlib import Path

import pytest

from support.pages import EXAMPLE

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def page_name(page):
    return str(page.relative_to(ROOT))


@pytest.mark.parametrize("page", [p for p in PAGES if "```python" in p.read_text()], ids=page_name)
def test_examples_print_what_the_page_says(page, capsys, monkeypatch, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for code, expected in EXAMPLE.findall(page.read_text()):
        exec(compile(code, page_name(page), "exec"), names)
        printed = capsys.readouterr()
        if expected:
            assert printed.err + printed.out == expected


@pytest.mark.parametrize("page", PAGES, ids=page_name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_reference_is_up_to_date():
    pages = runpy.run_path(str(ROOT / "scripts" / "make_reference.py"))["pages"]()
    stale = [path.name for path, text in pages.items() if path.read_text("utf-8") != text]
    assert not stale, "run python scripts/make_reference.py"
