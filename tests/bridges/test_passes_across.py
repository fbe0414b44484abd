"""What the passes may and may not do to a program whose traps can be seen."""

import pytest

import looppm
from looppm.core import events
from looppm.observe import VerifyEach
from support.bridged.interpreter import Machine
from support.bridged.languages import Language
from support.bridged.small import counted, module_of


def optimize(text, pipeline, arguments=(5, 3), **traits):
    """The outcomes before and after, and the remarks. The behavior must be the same."""
    language, module, remarks = Language(has_immediates=True, **traits), module_of(text), []
    before = Machine(module, language).run(arguments, 50_000)
    listeners = [VerifyEach(), lambda e: isinstance(e, events.Remark) and remarks.append(e)]
    looppm.run(pipeline, module, host=language, listeners=listeners)
    after = Machine(module, language).run(arguments, 50_000)
    assert (after.output, after.ending) == (before.output, before.ending)
    return before, after, remarks


@pytest.mark.parametrize("work", ["x = load p", "x = sdiv n m"])
def test_what_may_trap_is_hoisted_only_if_nothing_is_seen_before_it(work):
    start = "p = alloc 1; store p n"
    before, after, _ = optimize(f"{start}; {counted('i', 'n', f'{work}; print x')}", "licm", (9, 3))
    assert after.steps <= before.steps - 7
    before, after, _ = optimize(f"{start}; {counted('i', 'n', f'print i; {work}')}", "licm", (9, 3))
    assert after.steps >= before.steps


@pytest.mark.parametrize("traps_are_undefined", [False, True])
@pytest.mark.parametrize(
    "body",
    [
        "store p i; b = slt 0 i; branch b .read .skip; read:; x = load p; print x; skip:",
        "b = slt i m; branch b .write .read; write:; store p i; read:; x = load p; print x",
    ],
)
def test_promotion_reads_no_memory_that_is_yet_to_be_written(body, traps_are_undefined):
    text = f"p = alloc 1; {counted('i', 'n', body)}"
    _, after, _ = optimize(text, "licm", traps_are_undefined=traps_are_undefined)
    assert after.ending == "return"


_COLUMNS = counted(
    "i", "n", counted("j", "n", "k = mul j 9; k = add k i; pk = offset p k; store pk j")
)
_FILL = "pi = offset p i; store pi i"
_NESTS = {
    "loop-interchange": _COLUMNS.replace(" n;", " 6;"),
    "loop-tile<size=2>": _COLUMNS.replace(" n;", " 6;"),
    "loop-fusion": f"{counted('i', 6, _FILL)}; {counted('j', 6, 'pj = offset pa j; store pj j')}",
    "loop-distribute": counted(
        "i",
        6,
        "pi = offset p i; x = load pi; pi = offset pi 1; store pi x; pj = offset pa i; store pj i",
    ),
}


@pytest.mark.parametrize("width", [32, 64])
@pytest.mark.parametrize("name", _NESTS)
def test_the_nest_passes_need_traps_to_be_undefined(name, width):
    text = f"p = alloc 99; pa = alloc 9; store p n; {_NESTS[name]}; px = offset p 1; y = load px"
    text += "; print y"
    for is_promised in (False, True):
        *_, remarks = optimize(text, name, width=width, traps_are_undefined=is_promised)
        own = [each for each in remarks if each.pass_.name == name.partition("<")[0]]
        assert any(not each.is_declined for each in own) == is_promised, own


def test_a_loop_is_cut_into_strips_only_once():
    *_, remarks = optimize(counted("i", "n", "print i"), "repeat<3>(loop(loop-strip-mine<size=2>))")
    assert (
        sum(not each.is_declined for each in remarks if each.pass_.name == "loop-strip-mine") == 1
    )


def test_the_exit_test_stays_where_pointers_cannot_be_compared():
    text = f"p = alloc 99; {counted('i', 9, 'k = mul i 7; pk = offset p k; store pk n')}"
    before, after, _ = optimize(text, "loop-reduce")
    assert after.steps < before.steps
