import json
from pathlib import Path
from typing import get_args

import pytest

import looppm
from looppm.teach import load
from looppm.teach.page import render
from looppm.teach.recording.record import (
    BlockState,
    Change,
    LoopState,
    Node,
    Note,
    NoteKind,
    Record,
    Snapshot,
    SourceText,
    Step,
    Unit,
)

# Users have files like these. Never regenerate or edit them; add others for a new version.
DATA = Path(__file__).parents[1] / "data"
VERSION_1 = DATA / "version-1.json"
FACTS = {
    "version-1.json": ["+  %square = mul i32 %n, %n", "abandoned size", "out of ideas"],
    "version-1-c.json": ["count.c: ", "removed for.cond (line 2)", "visit ends here", "optnone"],
    "version-1-graph.json": ["cleared size of a", "because loop-proxy depends on domtree"],
    "version-1-source.json": ["scale.c: ", "visit for.cond (line 2), because it is the only loop"],
    "version-1-calls.json": ["component (a, b)", "deleted function leaf", "goes on with (a)"],
    "version-1-attributes.json": ["changed only attributes", "@strlen: added "],
    "version-1-llvm.json": ["'twice' inlined into 'main'", "+  ret i32 4"],
    "blur.run.json": [
        "visit for.cond5, because inner loops go first",
        "unrolled completely",
    ],
}


@pytest.mark.parametrize("name", FACTS)
def test_a_stored_record_opens_and_loses_nothing(name):
    text = load(DATA / name).narrate(verbose=True)
    assert [fact for fact in FACTS[name] if fact not in text] == []
    record = Record.from_json((DATA / name).read_text())
    assert "<!doctype html>" in render(record)
    # Unknown fields are ignored, so only this would notice that one was renamed.
    assert json.loads(record.to_json()) == json.loads((DATA / name).read_text())


def test_the_stored_records_and_the_manual_have_every_field_and_kind_of_note():
    types = (Record, Node, Unit, BlockState, LoopState, Snapshot, Change, Note, Step, SourceText)
    words = [*get_args(NoteKind), *(field for each in types for field in each.__struct_fields__)]
    stored = "".join((DATA / name).read_text() for name in FACTS)
    manual = (DATA.parents[2] / "docs/explain.md").read_text().replace("?`", "`")
    assert [word for word in words if f'"{word}"' not in stored or f"`{word}`" not in manual] == []


def changed(path, value):
    data = holder = json.loads(VERSION_1.read_text())
    for key in path[:-1]:
        holder = holder[key]
    holder[path[-1]] = value
    return json.dumps(data)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "not a whole record"),
        ("[" * 100_000, "not a whole record"),
        (VERSION_1.read_text()[:500], "not a whole record"),
        (changed(["version"], 2), "has version 2, .* upgrade looppm"),
        (changed(["format"], "other"), "its format is not looppm-run 1"),
        (changed(["steps", 0, "node"], "one"), r"steps\[0\].node"),
        (changed(["steps", 0, "node"], -1), r"steps\[0\].node refers to entry -1"),
        (changed(["nodes", 1, "parent"], 1), r"nodes\[1\].parent"),
        (changed(["snapshots", 0, "loops", 0, "parent"], 3), "is not a forest"),
        (changed(["units"], []), "damaged"),
    ],
    ids=range(10),
)
def test_a_damaged_record_is_refused_with_the_place(text, complaint, tmp_path):
    (tmp_path / "run.json").write_text(text)
    with pytest.raises(looppm.InputError, match=f"run.json: .*{complaint}"):
        load(tmp_path / "run.json")


def test_a_record_that_is_not_utf_8_is_refused(tmp_path):
    (tmp_path / "run.json").write_bytes(VERSION_1.read_bytes().replace(b"inner", b"\xff"))
    with pytest.raises(looppm.InputError, match="not a whole record"):
        load(tmp_path / "run.json")


def test_a_field_of_a_later_release_is_ignored():
    text = VERSION_1.read_text()
    assert Record.from_json(changed(["steps", 0, "mood"], "calm")) == Record.from_json(text)
