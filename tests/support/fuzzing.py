"""A mutation fuzzer for every parser in looppm.

A mutant of one of the project's samples must be refused with an error that gives the place, or
else be read: then it goes through the verifier and the writer, and must read back the same.
The name of a parser and a seed determine a mutant, so that pair is all a report needs.
"""

import json
import re
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from random import Random
from typing import NamedTuple

import looppm
from looppm import llvm, spirv
from looppm.analyses.verifier import verify_function
from looppm.formats.cfg import dot, edge_list
from looppm.graphs import to_dot
from looppm.spirv import binary
from looppm.teach import Explanation
from looppm.teach.page import render
from looppm.teach.recording.record import Record
from looppm.testing.scenario_file import replay
from support.mutation import mutate_json, mutate_text, mutate_words
from support.shaders import compiled

TESTS = Path(__file__).parent.parent

PIPELINES = (
    "function<eager-inv>(dce,repeat<2>(loop(licm,invalidate<all>)),require<loops>)",
    "module(verify,function(loop-mssa(loop-tile<size=8>),loop-unroll<count=4;no-runtime>))",
    "loop-rotate, licm<no-allowspeculation>, print<loops>, default",
)
DRAWINGS = (
    'strict digraph "f" { entry=a; node [shape=box]; //\n a -> b -> {c d} [label="x"]; d -> b }',
    "digraph { subgraph cluster { a:s0 -> b; b [label=<<i>b</i>>] } /* note */ b -> b; b -> 7 }",
    'digraph "CFG for \'f\' function" { Node0x1 [shape=record,label="{entry:\\l|{<s0>T|<s1>F}}"];'
    '\n Node0x1:s0 -> Node0x1; Node0x1:s1 -> Node0x2; Node0x2 [shape=record,label="{exit}"]; }',
)
EDGE_LISTS = ("e a {}\na a {'w': 1}\na x 0.5\nalone\n", "# f\ne -> a\na -> a, x // note\nx\n")


class Parser(NamedTuple):
    samples: Callable
    mutate: Callable
    read: Callable
    check: Callable
    """Takes what was read, and the mutant."""
    place: str
    """What the text of an error starts with."""


def mutant(name, seed):
    """The input that `seed` stands for."""
    parser, random = PARSERS[name], Random(seed)
    return parser.mutate(random.choice(parser.samples()), random)


def is_read(name, seed):
    """Whether a mutant is read or refused. An exception is a fault in looppm."""
    parser, data, refusal = PARSERS[name], mutant(name, seed), None
    try:
        try:
            result = parser.read(data)
        except (looppm.InputError, looppm.PipelineError) as error:
            refusal = str(error)
        if refusal is None:
            parser.check(result, data)
        else:
            assert re.match(parser.place, refusal), f"this error gives no place: {refusal}"
    except Exception as error:
        error.add_note(f"see the input with: scripts/fuzz_parsers.py {name} --show {seed}")
        raise
    return refusal is None


def _texts(pattern):
    return cache(lambda: [path.read_text("utf-8") for path in sorted(TESTS.glob(pattern))])


@cache
def _scenarios():
    lines = (line for text in _texts("testing/data/*.jsonl")() for line in text.splitlines())
    scenarios = (json.loads(line).items() for line in lines)
    return [json.dumps({key: each for key, each in items if key != "trace"}) for items in scenarios]


def _shaders():
    flags = {"blur.frag": (), "skinning.vert": (), "debug_info.comp": ("-gVS",)}
    return [compiled(name, "vulkan1.1", *flags[name]) for name in flags]


def _verify(module):
    for function in module.functions.values():
        with suppress(looppm.VerificationError):
            verify_function(function)


def _check_llvm(module, _):
    _verify(module)
    for function in module.functions.values():
        for instruction in function.instructions():
            module.dialect.effects(instruction)
            module.dialect.source_line(instruction)
    assert str(llvm.parse(str(module))) == str(module)


def _check_spirv(module, data):
    _verify(module)
    assert _instructions(spirv.write(module)) == _instructions(data)
    assert all(map(str, (module, *module.functions.values())))


def _instructions(data):
    """The instructions in any order, but for debug notes, which are dropped if useless."""
    return Counter(
        (each.opcode, each.type_id, each.id, each.operands)
        for each in binary.decode(data)[1]
        if not (each.debug_name or each.opcode).endswith(("Line", "Scope", "DebugDeclare"))
    )


def _check_pipeline(pipeline, _):
    assert str(looppm.parse_pipeline(str(pipeline))) == str(pipeline)


def _check_traces(results, _):
    assert all("end" in each["trace"] for each in results)


def _check_record(record, _):
    assert Record.from_json(record.to_json().decode()) == record
    assert all(Explanation(record).narrate(verbose=verbose) for verbose in (False, True))
    assert render(record)


def _graph_parser(samples, parse, *writers):
    def check(graph, _):
        for write in writers:
            again = parse(write(graph), "in")
            assert again.graph["entry"] == graph.graph["entry"]
            assert (set(again), set(again.edges)) == (set(graph), set(graph.edges))
        looppm.run("no-op-loop", graph)

    return Parser(lambda: samples, mutate_text, lambda text: parse(text, "in"), check, r"in:\d+:")


PARSERS = {
    "llvm": Parser(
        _texts("llvm/samples/*.ll"),
        mutate_text,
        lambda text: llvm.parse(text, "in"),
        _check_llvm,
        r"in:\d+:\d+: ",
    ),
    "spirv": Parser(_shaders, mutate_words, spirv.read, _check_spirv, r"<bytes>: word \d+: \w"),
    "pipeline": Parser(
        lambda: PIPELINES, mutate_text, looppm.parse_pipeline, _check_pipeline, r"(?s).*\n *\^"
    ),
    "scenario": Parser(
        _scenarios, mutate_json, lambda text: list(replay(text, "in")), _check_traces, r"in:\d+:"
    ),
    "record": Parser(
        _texts("teach/data/*.json"),
        mutate_json,
        lambda text: Record.from_json(text, "in"),
        _check_record,
        "in: ",
    ),
    "dot": _graph_parser(DRAWINGS, dot.parse, to_dot),
    "edges": _graph_parser(
        EDGE_LISTS, edge_list.parse, edge_list.write_arrows, edge_list.write_pairs
    ),
}
