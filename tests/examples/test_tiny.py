import subprocess
import sys
from pathlib import Path

import pytest

import looppm
from examples.tiny.bridge import TinyBridge
from examples.tiny.interpreter import Interpreter, TrapError
from examples.tiny.parser import parse
from looppm.observe import Checker
from support.tiny_editing import TinyHost, unswitch

ROOT = Path(__file__).parent.parent.parent
SHADE = ROOT / "examples/tiny/samples/shade.tiny"
SHARES = ROOT / "examples/tiny/samples/shares.tiny"


class Run:
    """What a program printed and cost after a pipeline, and what the passes remarked."""

    def __init__(self, source, pipeline="no-op-module"):
        program, events, self.output = parse(source), [], []
        listeners = [Checker(quiet=True), events.append]
        looppm.run(pipeline, program, host=TinyHost(), passes=[unswitch], listeners=listeners)
        interpreter = Interpreter(program, self.output.append)
        interpreter.call("main")
        self.executed = interpreter.executed
        self.remarks = {
            str(event.subject): event.message
            for event in events
            if isinstance(event, looppm.events.Remark)
        }


def tiny(*arguments):
    command = [sys.executable, "-m", "examples.tiny", *map(str, arguments)]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("body", "output"),
    [
        ("print 1 + 2 * 3 print (1 + 2) * 3 print 9 - 3 - 2 print 7 / 2 % 2", [7, 9, 4, 1]),
        ("print 1 < 2 print 1 > 2 print 2 == 1 + 1 print 2 != 2", [1, 0, 1, 0]),
        ("print 9223372036854775807 + 1", [-(2**63)]),
        ("if 0 { print 1 } else { print 2 } if 5 { print 3 } return 0 print 4", [2, 3]),
        ("i = 0 while 1 { i = i + 1 if i == 2 { continue } if i > 3 { break } print i }", [1, 3]),
        ("print factorial(5)", [120]),
    ],
)
def test_the_language(body, output):
    factorial = "function factorial(n) { if n { return n * factorial(n - 1) } return 1 }"
    assert Run(f"function main() {{ {body} }} {factorial}").output == output


@pytest.mark.parametrize(
    ("body", "error", "message"),
    [
        ("x = 1 / 0", TrapError, "division by zero"),
        ("print x", TrapError, "x has no value"),
        ("print main(1)", TrapError, "no function main with 1 parameters"),
        ("break", looppm.InputError, "1:19: expected a statement that is allowed here"),
        ("print 1 +", looppm.InputError, "expected an expression"),
        ("while 1 {", looppm.InputError, "expected a statement"),
        ("} function main() {", looppm.InputError, "a name that no other function has"),
    ],
)
def test_mistakes_are_reported(body, error, message):
    with pytest.raises(error, match=message):
        Run(f"function main() {{ {body} }}", "dce")


def test_each_pass_saves_instructions_and_unswitch_must_follow_licm():
    pipelines = ["no-op-module", "dce", "loop(unswitch,licm),dce", "loop(licm,unswitch),dce"]
    runs = [Run(SHADE.read_text(), pipeline) for pipeline in pipelines]
    assert [run.output for run in runs] == [[49500, 24750]] * 4
    assert [run.executed for run in runs] == [2115, 1915, 1321, 1123]


def test_unswitch_keeps_to_its_limit():
    run = Run(SHADE.read_text(), "loop(licm,unswitch<limit=5>)")
    assert "over limit=5" in run.remarks["<loop while>"]
    assert run.executed == Run(SHADE.read_text(), "licm").executed


def test_licm_leaves_a_division_and_a_variable_whose_old_value_is_read():
    run = Run(SHARES.read_text(), "licm")
    assert run.output == [3, 27, 27, 27, 27, 0]
    assert "may trap" in run.remarks["$3 = cake / guests"]
    assert "may still be read" in run.remarks["slice = cake * 2"]


@pytest.mark.parametrize("start", ["if 0 { x = 1 }", "while 1 { break x = 1 }", ""])
def test_licm_adds_no_read_of_a_variable_without_a_value(start):
    run = Run(f"function main() {{ {start} while 0 {{ y = x + 1 }} }}", "licm")
    assert run.remarks["y = x + 1"] == "x may have no value yet before the loop"


def test_licm_knows_that_a_parameter_has_a_value_though_it_is_assigned_later():
    source = """function f(n) { while 0 { y = n + 1 } n = 0 } function main() { print f(1) }"""
    assert Run(source, "licm").remarks["y = n + 1"] == "hoisted out of the loop"


def bridged(source, pipeline="default"):
    program, output = parse(source), []
    looppm.run(pipeline, program, host=TinyBridge(), listeners=[Checker(quiet=True)])
    return Interpreter(program, output.append), output


def test_the_bridge_keeps_rounding_down_and_wrapping():
    source = "function f() { a = 0 - 7 print a / 2 print a % 2 print 18446744073709551617 < 2 }"
    interpreter, output = bridged(source)
    interpreter.call("f")
    assert output == [-4, 1, 1]


def test_the_bridge_keeps_an_unused_division_after_the_output_before_it():
    interpreter, output = bridged("function f(n) { while 1 { print 1 x = 1 / n } }")
    with pytest.raises(TrapError, match="division by zero"):
        interpreter.call("f", 0)
    assert output == [1]


def test_the_command_line():
    flags = "-check", "-pass-remarks", "-print-changed", "-debug-pass-manager"
    process = tiny(SHADE, "-passes=default", *flags)
    assert (process.returncode, process.stdout) == (0, "49500\n24750\n")
    assert "remark: loop-rotate" in process.stderr
    assert int(process.stderr.split()[-2]) < 0.6 * Run(SHADE.read_text()).executed


def test_the_command_line_refuses_an_unknown_pass():
    process = tiny(SHADE, "-passes=lcim")
    assert (process.returncode, process.stdout) == (1, "")
    assert "licm" in process.stderr
