"""The order of components, and how it follows passes that change calls."""

import io
import random
import re

import networkx
import pytest

import looppm
from looppm import ContractError, PreservedAnalyses, VerificationError, llvm
from looppm.analyses import CallGraphAnalysis
from looppm.observe import Checker, DebugPassManager
from looppm.testing import as_llvm, call_graph, cfg
from support import tools

NONE, ALL = PreservedAnalyses.none, PreservedAnalyses.all


def random_edges(generator, names, count):
    return "; ".join(" -> ".join(generator.choices(names, k=2)) for _ in range(count))


def test_the_trace_is_llvms(tmp_path):
    generator, pipeline = random.Random(0), "cgscc(no-op-cgscc,function(no-op-function))"
    module = {}
    for group in range(30):
        names = [f"f{group}.{each}" for each in range(generator.randint(2, 12))]
        calls, references = (random_edges(generator, names, n) for n in (2 * len(names), 3))
        module |= call_graph(calls, references=references)
    text = f"""{as_llvm(module)}
    @table = internal constant [1 x ptr] [ptr @listed]
    define internal void @listed() {{ ret void }}
    define internal void @dead() {{ ret void }}
    define void @0() {{ ret void }}
    define i32 @puts() {{ ret i32 0 }}
    define internal i64 @strlen(ptr %text) {{ call void @listed() ret i64 0 }}
    """
    (tmp_path / "in.ll").write_text(text)
    flags = [f"-passes={pipeline}", "-debug-pass-manager", "-disable-output"]
    theirs = tools.run("opt-22", tmp_path / "in.ll", *flags).stderr
    ours = io.StringIO()
    looppm.run(pipeline, llvm.parse(text), listeners=[DebugPassManager(stream=ours)])
    lines = re.compile("Running pass: NoOp.*")
    assert lines.findall(ours.getvalue()) == lines.findall(theirs)
    assert lines.findall(theirs)[0].endswith("on (listed) (1 node)")


def visits(mocks, module, where, edit, *, claim=NONE, listeners=None):
    """The components that the pass after `edit` sees. The edit is made once, on `where`."""
    pending, seen = [edit], []

    def run(component, analyses, graph, updater):
        if component.name != where or not pending:
            return ALL()
        pending.pop()(updater, analyses.inner(component))
        return claim()

    mocks.cgscc_pass("edit", default=run)
    mocks.cgscc_pass("next", default=lambda component, *_: seen.append(component.name) or ALL())
    listeners = [Checker(quiet=True)] if listeners is None else listeners
    mocks.run("cgscc(edit,next)", module, listeners=listeners)
    return " ".join(seen)


def calling(module, caller, *callees):
    return lambda *_: module[caller].graph.update(calls=list(callees))


def deleting(module, name, *steps):
    def edit(updater, _):
        for step in steps:
            step()
        updater.mark_function_as_deleted(module[name])
        del module[name]

    return edit


@pytest.mark.parametrize(
    ("calls", "where", "new_calls", "expected"),
    [
        ("f -> g -> h", "(f)", "f g h", "(h) (g) (f)"),
        ("f -> g -> h", "(g)", "g", "(h) (g) (f)"),
        ("f -> g -> f", "(f, g)", "f f g", "(f, g)"),
        ("m -> f -> g -> f", "(f, g)", "g", "(g) (g) (f) (m)"),
        ("m -> f -> g", "(g)", "g f", "(g, f) (g, f) (m)"),
        ("m -> f, g; g -> h", "(f)", "f g", "(f) (h) (g) (f) (m)"),
    ],
    ids=["visited callee", "lost callee", "inner call", "split", "join", "waiting callee"],
)
def test_changed_calls(mocks, calls, where, new_calls, expected):
    module = call_graph(calls)
    assert visits(mocks, module, where, calling(module, *new_calls.split())) == expected


def test_what_is_only_mentioned_comes_first_too(mocks):
    module = call_graph("f", references="f -> g")
    assert visits(mocks, module, "(f)", calling(module, "f", "g")) == "(g) (f)"


def test_a_new_callee_is_visited_before_its_caller_is_again(mocks):
    module = call_graph("m -> f")

    def outline(*_):
        module["part"] = cfg("entry")
        module["f"].graph["calls"] = ["part"]

    assert visits(mocks, module, "(f)", outline) == "(f) (part) (f) (m)"


def test_a_new_function_that_nothing_calls(mocks):
    module = call_graph("m -> f")

    def add(updater, _):
        module["spare"] = cfg("entry")
        updater.add_function(module["spare"])

    assert visits(mocks, module, "(f)", add).split().count("(spare)") == 1


@pytest.mark.parametrize(
    ("where", "expected"), [("(f)", "(g) (m)"), ("(g)", "(g) (m)"), ("(m)", "(g) (f) (m)")]
)
def test_a_deleted_function_is_not_visited(mocks, where, expected):
    module = call_graph("g; f -> g; m")
    assert visits(mocks, module, where, deleting(module, "f")) == expected


@pytest.mark.parametrize("seed", range(40))
def test_after_random_edits_the_last_visits_are_bottom_up(mocks, seed):
    generator, names, last = random.Random(seed), list("abcdefg"), {}
    module = call_graph("; ".join([*names, random_edges(generator, names, 8)]))
    allowance = [True] * 6

    def edit(component, analyses, graph, updater):
        if not allowance or generator.random() < 0.4:
            return ALL()
        allowance.pop()
        function = generator.choice(component.functions if seed % 2 else list(module.values()))
        function.graph["calls"] = generator.sample(names, generator.randint(0, 2))
        if not seed % 2:
            updater.sync([function])
        return NONE()

    def note(component, *_):
        members = {each.name for each in component}
        last.update(dict.fromkeys(members, (noting.run.call_count, members)))
        return ALL()

    mocks.cgscc_pass("edit", default=edit)
    noting = mocks.cgscc_pass("note", default=note)
    mocks.run("cgscc(edit,note)", module, listeners=[Checker(quiet=True)])
    calls = networkx.DiGraph({name: module[name].graph["calls"] for name in names})
    for members in networkx.strongly_connected_components(calls):
        assert all(last[name][1] == members for name in members)
    assert all(last[caller][0] >= last[callee][0] for caller, callee in calls.edges)


def test_explain_tells_of_splits_and_deletions():
    module = as_llvm(call_graph("m -> f -> g -> f; dead"))

    @looppm.cgscc_pass("tidy")
    def tidy(component, analyses, graph, updater):
        last = component.functions[-1]
        if last.name == "dead":
            updater.mark_function_as_deleted(last)
            last.module.remove_globals([last])
        elif len(component) == 2:
            last.entry.first.erase()
        return NONE()

    run = looppm.teach.explain("cgscc(tidy)", module, passes=[tidy])
    assert re.findall("component (.*)", str(run)) == ["(f, g)", "(g)", "(f)", "(m)", "(dead)"]
    assert "goes on with (g), and then visits (g), (f)" in str(run)
    assert "deleted function dead" in str(run)
    assert re.findall("component (.*)", run.narrate(function="f")) == ["(f, g)", "(f)"]


def test_printing_shows_only_the_component():
    stream = io.StringIO()
    printer = looppm.observe.PrintIR(after=True, stream=stream)
    looppm.run("no-op-cgscc", as_llvm(call_graph("f -> g")), listeners=[printer])
    assert re.findall(r"on \((\w)\)|define void @(\w)", stream.getvalue()) == [
        *[("g", ""), ("", "g")],
        *[("f", ""), ("", "f")],
    ]


# Guard rails


@pytest.mark.parametrize(
    ("where", "culprit"), [("(f)", "edit"), ("(g)", "an earlier pass"), ("(m)", "a pass in cgscc")]
)
def test_removing_a_function_in_silence(mocks, where, culprit):
    module = call_graph("g; f; m")
    with pytest.raises(ContractError, match=f"{culprit}.* removed function f.*mark_function_as"):
        visits(mocks, module, where, lambda *_: module.pop("f"), listeners=[])


def test_marking_a_function_that_stays(mocks):
    module = call_graph("f; g")
    with pytest.raises(ContractError, match="edit marked function f as deleted, but left it"):
        visits(mocks, module, "(g)", lambda up, _: up.mark_function_as_deleted(module["f"]))


def test_deleting_a_function_that_is_called(mocks):
    module = as_llvm(call_graph("f -> g"))

    def delete(updater, _):
        updater.mark_function_as_deleted(module.functions["g"])
        module.remove_globals([module.functions["g"]], checks=False)

    with pytest.raises(ContractError, match="marked function g as deleted, but f still uses it"):
        visits(mocks, module, "(g)", delete, listeners=[])


def test_adding_a_function_that_is_not_in_the_module(mocks):
    stranger = cfg("entry", name="stranger")
    with pytest.raises(ContractError, match="no place for stranger"):
        visits(mocks, call_graph("f"), "(f)", lambda updater, _: updater.add_function(stranger))


def test_endless_splitting_and_joining(mocks):
    module = call_graph("f -> g")

    def toggle(component, *_):
        if "g" in component.name:
            module["g"].graph["calls"] = [] if len(component) == 2 else ["f"]
        return NONE()

    mocks.cgscc_pass("toggle", default=toggle)
    with pytest.raises(ContractError, match="revisited more than"):
        mocks.run("toggle", module)


def test_a_host_that_lists_no_callees():
    class Bare:
        functions = staticmethod(lambda module: module)
        entry = staticmethod(lambda function: 0)
        successors = staticmethod(lambda function, block: ())

    with pytest.raises(looppm.HostError, match="callees"):
        looppm.run("cgscc(no-op-cgscc)", {"f": {}}, host=Bare())


def test_changing_calls_and_claiming_all(mocks):
    module = call_graph("f -> g")
    with pytest.raises(VerificationError, match=r"edit on \(f\) changed what function f calls"):
        visits(mocks, module, "(f)", calling(module, "f"), claim=ALL)


def test_the_function_pass_that_claims_the_call_graph_falsely_is_named(mocks):
    def cut(claim):
        def run(function, _):
            del function.graph["calls"][:1]
            return claim

        return run

    mocks.function_pass("honest", default=cut(NONE()))
    mocks.function_pass("idle")
    mocks.function_pass("liar", default=cut(NONE().preserve(CallGraphAnalysis)))
    with pytest.raises(VerificationError, match="liar on f changed what function f calls"):
        mocks.run(
            "cgscc(function(honest,idle,liar))", call_graph("f -> g, h"), listeners=[Checker()]
        )


@pytest.mark.parametrize(
    ("steps", "complaint"),
    [((), "outside its component, so"), (["invalidate"], "Call updater.sync"), (["both"], None)],
)
def test_editing_another_component(mocks, steps, complaint):
    module = as_llvm(call_graph("f -> g"))
    caller = module.functions["f"]

    def edit(updater, functions):
        caller.entry.first.erase()
        if steps:
            functions.invalidate(caller, NONE())
        if "both" in steps:
            updater.sync([caller])

    if complaint is None:
        assert visits(mocks, module, "(g)", edit) == "(g) (f)"
    else:
        with pytest.raises(VerificationError, match=rf"(?s)\(g\) edited function f.*{complaint}"):
            visits(mocks, module, "(g)", edit)


def test_the_whole_graph_is_compared_when_the_walk_ends(mocks):
    module = call_graph("f -> g")
    with pytest.raises(VerificationError, match=r"must keep lcg .* still says that f calls g"):
        visits(mocks, module, "(g)", calling(module, "f"))


def test_a_module_pass_that_claims_the_call_graph_falsely(mocks):
    def edit(module, _):
        module["g"].graph["calls"] = ["f"]
        return NONE().preserve(CallGraphAnalysis)

    mocks.module_pass("edit", default=edit)
    with pytest.raises(VerificationError, match=r"edit claims .* does not know that g calls f"):
        mocks.run("require<lcg>,edit", call_graph("f -> g"), listeners=[Checker()])
