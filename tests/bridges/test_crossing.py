"""What random programs do not reach: failures, several results, pickling, and missing casts."""

import pickle
from dataclasses import replace

import pytest

import looppm
from looppm import ir
from looppm.bridges import Block, Body, Effect, Operation
from looppm.bridges.lifting import lift
from looppm.bridges.lowering import lower
from support.bridged.interpreter import Machine
from support.bridged.languages import FEW, Language, listing
from support.bridged.small import counted, module_of

LOOP = counted("i", "n", "k = mul n m; x = add k i; print x")


def two_functions():
    return {"first": module_of(LOOP)["main"], **module_of(LOOP)}


@pytest.mark.parametrize(
    ("method", "place"),
    [
        ("functions", "the module"),
        ("read", "function first"),
        ("lift", "`.*'copy'.*` in function first"),
        ("lift_type", "the type 'int'"),
        ("lower", "function first"),
        ("replace", "function first"),
    ],
)
def test_an_error_names_the_method_and_the_place(method, place):
    language, module = Language(has_immediates=True), two_functions()
    setattr(language, method, lambda *_: 1 / 0)
    with pytest.raises(looppm.HostError, match=f"Language.{method} failed on {place}: ZeroDiv"):
        looppm.run("default", module, host=language)
    assert listing(module) == listing(two_functions())


def test_an_error_in_lower_names_the_operation():
    class Picky(Language):
        def lower(self, function, body):
            return [
                {}[e.opcode] for b in body.blocks for e in b.instructions if e.opcode == "print"
            ]

    with pytest.raises(looppm.HostError, match=r"Picky.lower failed on `.*'print'.*` in function"):
        looppm.run("default", two_functions(), host=Picky(has_immediates=True))


@pytest.mark.parametrize("method", ["lower", "replace"])
def test_a_failure_on_the_second_function_leaves_the_first_as_it_was(method):
    language, module = Language(has_immediates=True), two_functions()
    originals, real, calls = dict(module), getattr(language, method), []

    def fail_once(*arguments):
        calls.append(arguments)
        return 1 / 0 if len(calls) == 2 else real(*arguments)

    setattr(language, method, fail_once)
    with pytest.raises(looppm.HostError):
        looppm.run("default", module, host=language)
    assert all(module[name] is originals[name] for name in originals)
    assert listing(module) == listing(two_functions())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("print z", "nothing assigns z"),
        ("jump .away", "there is no block labeled .away"),
        ("a:; print n; a:", "two blocks labeled .a"),
        ("leap .a; a:", "it has targets"),
    ],
)
def test_a_malformed_function_is_refused(text, cause):
    with pytest.raises(looppm.InputError, match=f"function main.*{cause}"):
        looppm.run("default", module_of(text), host=Language(has_immediates=True))


@pytest.mark.parametrize("pipeline", ["dce", "default", "loop-unroll<count=2>"])
def test_an_operation_keeps_all_its_results_in_order(pipeline):
    module = module_of(counted("i", "n", "split i; print r; x = copy r") + "; print x")
    code = module["main"].blocks[1].instructions
    code[0] = replace(code[0], results={"q": "bool", "r": "int"}, effect=Effect.PURE)
    looppm.run(pipeline, module, host=Language(has_immediates=True))
    operations = [each for block in module["main"].blocks for each in block.instructions]
    splits = [each for each in operations if each.opcode == "split"]
    assert {tuple(each.results.values()) for each in splits} == {("bool", "int")}
    seconds = {list(each.results)[1] for each in splits}
    assert next(each for each in operations if each.opcode == "print").operands[0] in seconds


def test_a_lifted_module_can_be_pickled():
    language, module = Language(has_immediates=True), module_of(LOOP)
    twin = pickle.loads(pickle.dumps(lift(module, language)))
    outcome = Machine({"main": lower(twin.functions["main"])}, language).run((3, 4))
    assert outcome.output == ["[12]", "[13]", "[14]"]


def test_a_zero_extension_is_made_from_a_sign_extension():
    language = Language(width=8, arithmetic=FEW, has_long=True, has_immediates=True)
    code = [Operation("convert.signed", ["n"], {"x": "long"}), Operation("print", ["x"])]
    function = lift({"main": Body({"n": "int"}, None, [Block("", code)])}, language).functions[
        "main"
    ]
    cast = next(function.instructions())
    cast.replace_with(ir.Builder(cast).cast("zext", cast.operands[0], cast.type))
    machine = Machine({"main": lower(function)}, language)
    for number in range(-128, 128):
        assert machine.run([number]).output == [f"[{number % 256}]"]


def test_an_increment_does_not_cost_a_jump_on_the_back_edge():
    language = Language(has_immediates=True, falls_through=False)
    module = module_of(
        """i = copy 0; x = copy 0; jump .top
        top:; print x; x = add x m; i = add i 1; b = slt i n; branch b .top .done
        done:; return"""
    )
    before = Machine(module, language).run((20, 3))
    looppm.run("dce", module, host=language)
    assert Machine(module, language).run((20, 3)) == before
