"""Bril's JSON through the commands."""

import json
from pathlib import Path

import pytest

import looppm
from looppm.cli import main
from looppm.formats import table
from looppm.formats.documents import Source


def const(name, value, type="int"):
    return {"op": "const", "dest": name, "type": type, "value": value}


def compute(name, op, *args, type="int"):
    return {"op": op, "dest": name, "type": type, "args": list(args)}


def show(*names):
    return {"op": "print", "args": list(names)}


def program(*code, **fields):
    return {"functions": [{"name": "main", "instrs": list(code), **fields}]}


def read(given, name="<stdin>"):
    text = given if isinstance(given, str) else json.dumps(given)
    return table.read(Source(name, text.encode()))


def optimized(given):
    """The result as brili reads it: strict JSON, in which every number is a double."""
    document = read(given)
    looppm.run("default", document.module)
    return json.loads(document.write(document.module), parse_int=float, parse_constant=pytest.fail)


def code(given):
    return [each for each in optimized(given)["functions"][0]["instrs"] if "op" in each]


def test_every_command_takes_it(tmp_path, capfd):
    code = const("n", 2.0), compute("p", "alloc", "n", type={"ptr": "int"})
    code += {"op": "store", "args": ["p", "n"]}, compute("x", "load", "p"), show("x")
    path = tmp_path / "program.json"
    path.write_text(json.dumps(program(*code)))

    def command(*words):
        assert not main([*words, str(path)])
        return capfd.readouterr().out

    assert "load" not in command("opt", "-passes=default")
    assert "x: int = load p" in command("explain", "-verbose")
    comparison = command("compare", "-passes=dce", "-passes=early-cse")
    assert "p: ptr<int> = alloc 2" in comparison
    assert "store p, 2" in comparison
    assert "Tried 2 orders" in command("explore", "-over=dce,early-cse")


def test_the_bridge_stays_short():
    assert len(Path(looppm.bridges.__file__).with_name("bril.py").read_text().splitlines()) <= 100


def test_a_float_may_be_written_as_an_integer():
    half = compute("x", "fdiv", "a", "b", type="float")
    assert code(program(const("a", 1, "float"), const("b", 2, "float"), half, show("x")))[0][
        "value"
    ] == pytest.approx(0.5)


@pytest.mark.parametrize("dividend", [1, -1, 0])
def test_infinities_and_nan_are_computed(dividend):
    given = [const("a", dividend, "float"), const("b", 0, "float")]
    *parts, last, _ = code(program(*given, compute("x", "fdiv", "a", "b", type="float"), show("x")))
    values = {each["dest"]: each["value"] for each in parts}
    assert (last["op"], [values[each] for each in last["args"]]) == ("fdiv", [dividend, 0])


@pytest.mark.parametrize("factor", [3037000499, -3037000499])
def test_a_folded_integer_survives_being_read_as_a_double(factor):
    given = const("a", factor), const("b", 3037000497), compute("x", "mul", "a", "b"), show("x")
    high, low, total, _ = code(program(*given))
    assert (total["op"], int(high["value"]) + int(low["value"])) == ("add", factor * 3037000497)


def test_a_literal_that_interpreters_read_differently_is_not_folded():
    given = program(const("a", 2**53 + 1), const("b", 1), compute("x", "sub", "a", "b"), show("x"))
    looppm.run("default", given)
    values = {each.get("value") for each in given["functions"][0]["instrs"]}
    assert values == {2**53 + 1, 1, None}


def test_imports_positions_and_unknown_fields_are_kept():
    position = {"pos": {"row": 3, "col": 1}}
    call = {"op": "call", "funcs": ["far"], "args": ["x"], **position}
    label, parameter = {"label": "top", "hot": True}, {"name": "n", "type": "int", "note": "size"}
    loop = label, compute("x", "mul", "n", "n"), call, {"op": "jmp", "labels": ["top"]}
    given = program(*loop, args=[parameter], **position)
    given["imports"] = [{"path": "far.json", "functions": [{"name": "far"}]}]
    result = optimized(given)
    (function,) = result["functions"]
    assert (result["imports"], function["args"]) == (given["imports"], [parameter])
    assert function["pos"] == position["pos"]
    assert function["instrs"][-3:-1] == [label, call]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (program(compute("x", "phi")), "Bril's SSA extension"),
        (program(compute("x", "get")), "Bril's SSA extension"),
        (program({"op": "speculate"}), "Bril's speculation extension"),
        (program(const("x", 1, "any")), "Bril's dynamic extension"),
        (program(compute("x", "alloc", "x", type={"ptr": "any"})), "Bril's dynamic extension"),
        ("# ARGS: 3\n@main(n: int) {\n  print n;\n}\n", "text form.*bril2json"),
        ('{"functions": [\n{"name": "main",]}', "<stdin>:2:17: this is not valid JSON"),
        ({"functions": [{"instrs": []}]}, r"`name` - at `\$.functions\[0\]`"),
        (program(show(), show(1)), r"function main, instrs\[1\]: Expected `str`"),
        (program(compute("x", "add", "x")), "add takes 2 arguments"),
        (program(const("x", "one")), 'needs a "value" of type int'),
        (program(const("x", float("nan"))), 'needs a "value" of type int'),
        (program(const("x", 1, "Int")), "the type is written int"),
        (program({"op": "call", "funcs": ["mian"]}), "there is no function mian"),
        (program({"op": "jmp", "labels": ["out"]}), "no block labeled out"),
        ({"functions": 2 * program()["functions"]}, "2 functions are called main"),
    ],
)
def test_refusals_name_the_cause(given, message):
    with pytest.raises(looppm.InputError, match=message):
        read(given)
