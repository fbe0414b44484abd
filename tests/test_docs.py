"""Each page's Python blocks run in order, and print the text block that follows them."""

import importlib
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


def anchors_of(page):
    prose = re.sub(r"(?ms)^```.*?^```", "", page.read_text())
    headings = re.findall(r"(?m)^#+ (.*)", prose)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def leads_somewhere(link, page):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors_of(target))


@pytest.mark.parametrize("page", PAGES, ids=page_name)
def test_links_lead_somewhere(page):
    links = set(re.findall(r"\]\((?!https?:)([^)\s]+)", page.read_text()))
    assert {link for link in links if not leads_somewhere(link, page)} == set()


def test_the_reference_is_up_to_date():
    pages = runpy.run_path(str(ROOT / "scripts" / "make_reference.py"))["pages"]()
    stale = [path.name for path, text in pages.items() if path.read_text("utf-8") != text]
    assert not stale, "run python scripts/make_reference.py"


def test_the_manual_and_the_examples_import_only_public_names():
    sources = [*PAGES, *(ROOT / "examples").rglob("*.py")]
    text = "\n".join(source.read_text("utf-8") for source in sources)
    imported = {
        (package, name)
        for package, names in re.findall(r"^from (looppm\S*) import (\w.*)", text, re.MULTILINE)
        for name in names.split(", ")
    }
    assert ("looppm.ir.edges", "split_block") in imported
    assert not {
        (package, name)
        for package, name in imported
        if name not in getattr(importlib.import_module(package), "__all__", ())
    }
