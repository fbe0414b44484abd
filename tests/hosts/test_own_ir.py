"""A short host is all that an IR needs, whatever its classes can or cannot do.

Every IR here holds the same function, in which `inner` has two back edges and no preheader:

    start -> outer, end;  outer -> inner, end;  inner -> inner, latch;  latch -> inner, outer
"""

import copy
from dataclasses import dataclass

import pytest

import looppm
from looppm.observe import Checker, DebugPassManager
from looppm.testing import check_host

EDGES = [[1, 4], [2, 4], [2, 3], [2, 1], []]
LABELS = ["", "outer", "inner", "latch", "end"]
NAMED_EDGES = {LABELS[i]: [LABELS[j] for j in targets] for i, targets in enumerate(EDGES)}


@dataclass(frozen=True)
class FrozenBlock:
    targets: tuple[int, ...]


@dataclass(frozen=True)
class FrozenFunction:
    blocks: list[FrozenBlock]


class FrozenHost:
    """Frozen dataclasses, with indexes as handles. The entry is block 0."""

    def functions(self, module):
        return module

    def entry(self, function):
        return 0

    def successors(self, function, index):
        return function.blocks[index].targets

    def insert_block(self, function, name, sources, target):
        new = len(function.blocks)
        function.blocks.append(FrozenBlock((target,)))
        for source in sources:
            old = function.blocks[source].targets
            function.blocks[source] = FrozenBlock(tuple(new if t == target else t for t in old))
        return new


def frozen_function():
    return FrozenFunction([FrozenBlock(tuple(targets)) for targets in EDGES])


class Slotted:
    """It takes no new attribute or weak reference, and is false."""

    __slots__ = ("parts",)

    def __init__(self, *parts):
        self.parts = list(parts)

    def __bool__(self):
        return False


class SlottedHost:
    """Slotted objects, which are their own handles."""

    def functions(self, module):
        return module

    def entry(self, function):
        return function.parts[0]

    def successors(self, function, block):
        return block.parts

    def insert_block(self, function, name, sources, target):
        function.parts.append(new := Slotted(target))
        for source in sources:
            source.parts = [new if each is target else each for each in source.parts]
        return new


def slotted_function():
    blocks = [Slotted() for _ in EDGES]
    for block, targets in zip(blocks, EDGES, strict=True):
        block.parts = [blocks[index] for index in targets]
    return Slotted(*blocks)


@dataclass
class UnhashableBlock:
    targets: list[str]


@dataclass
class UnhashableFunction:
    blocks: dict[str, UnhashableBlock]


class UnhashableHost:
    """Classes that compare by value and have no hash, with labels as handles. The entry's is ""."""

    def functions(self, module):
        return module

    def entry(self, function):
        return ""

    def successors(self, function, label):
        return function.blocks[label].targets

    def insert_block(self, function, name, sources, target):
        new = f"{name}.{len(function.blocks)}"
        function.blocks[new] = UnhashableBlock([target])
        for block in map(function.blocks.get, sources):
            block.targets = [new if each == target else each for each in block.targets]
        return new


def unhashable_function():
    return UnhashableFunction(
        {label: UnhashableBlock(list(to)) for label, to in NAMED_EDGES.items()}
    )


class TextHost:
    """A dict from each label to a string, such as "goto inner latch"."""

    def functions(self, module):
        return module

    def entry(self, function):
        return next(iter(function), None)

    def successors(self, function, label):
        return function[label].split()[1:]

    def insert_block(self, function, name, sources, target):
        new = f"{name}.{len(function)}"
        function[new] = f"goto {target}"
        for source in sources:
            function[source] = " ".join(new if w == target else w for w in function[source].split())
        return new


def text_function():
    return {label: " ".join(["goto", *targets]) for label, targets in NAMED_EDGES.items()}


EACH_IR = pytest.mark.parametrize(
    ("host", "build"),
    [
        (FrozenHost(), frozen_function),
        (SlottedHost(), slotted_function),
        (UnhashableHost(), unhashable_function),
        (TextHost(), text_function),
    ],
    ids=["frozen", "slotted", "unhashable", "text"],
)


def visit_loops(module, host, question):
    answers = []

    @looppm.loop_pass("ask")
    def ask(loop, analyses, standard, updater):
        answers.append(question(loop, analyses, standard, updater))
        return looppm.PreservedAnalyses.loop_standard()

    looppm.run(ask, module, host=host, listeners=[Checker(quiet=True), DebugPassManager()])
    return answers


@EACH_IR
def test_the_host_is_sound(host, build):
    assert list(check_host(host, {"f": build()})) == ["Host", "EdgeSplitting"]


@EACH_IR
def test_loops_are_simplified_and_visited_inner_first(host, build):
    seen = visit_loops({"f": build()}, host, lambda loop, *_: (loop.depth, loop.is_simplified))
    assert seen == [(2, True), (1, True)]


@EACH_IR
def test_three_methods_find_the_loops_and_change_nothing(host, build):
    class Reader:
        functions, entry, successors = host.functions, host.entry, host.successors

    seen = visit_loops(
        {"f": build()}, Reader(), lambda loop, *_: (len(loop.blocks), loop.preheader)
    )
    assert seen == [(2, None), (3, None)]


@EACH_IR
def test_equal_functions_have_results_of_their_own(host, build):
    computed = []

    @looppm.function_analysis("note")
    def note(function, analyses):
        computed.append(id(function))

    first = build()
    module = {"f": first, "g": copy.deepcopy(first)}
    looppm.run("function(require<note>,require<note>)", module, host=host, analyses=[note])
    assert computed == [id(function) for function in module.values()]


@EACH_IR
def test_edges_can_be_split(host, build):
    def split(loop, analyses, standard, updater):
        block = looppm.loops.split_edge(loop.latch, loop.header, standard, updater)
        return loop.latch == block

    assert visit_loops({"f": build()}, host, split) == [True, True]


@pytest.mark.parametrize(
    ("host", "function", "entry"),
    [
        (FrozenHost(), FrozenFunction([FrozenBlock((1,)), FrozenBlock((1,))]), 0),
        (TextHost(), {"": "goto loop", "loop": "goto loop"}, ""),
    ],
)
def test_a_false_handle_can_be_a_preheader(host, function, entry):
    assert visit_loops({"f": function}, host, lambda loop, *_: loop.preheader) == [entry]


def test_a_false_handle_can_be_a_header_a_latch_and_a_parent():
    class EntryLast(FrozenHost):
        def entry(self, function):
            return 2

    function = FrozenFunction([FrozenBlock((1, 0)), FrozenBlock((1, 0)), FrozenBlock((0,))])

    def ask(loop, analyses, standard, updater):
        return loop.header, loop.is_simplified, standard.domtree.dominates(0, loop.latch)

    assert visit_loops({"f": function}, EntryLast(), ask) == [(1, True, True), (0, True, True)]


def test_an_empty_function_is_a_declaration():
    module = {"declared": {}, "f": text_function()}
    assert visit_loops(module, TextHost(), lambda loop, *_: loop.name) == ["inner", "outer"]


def test_licm_and_dce_work_on_lists_of_strings():
    class LinesHost:
        """A block is a list of lines: "x = a b" computes x, and the last names the successors."""

        functions, entry = TextHost.functions, TextHost.entry

        def successors(self, function, label):
            return function[label][-1].split()[1:]

        def instructions(self, function, label):
            return function[label][:-1]

        def operands(self, line):
            return line.partition("=")[2].split()

        def results(self, line):
            return line.partition("=")[0].split()

        def is_pure(self, line):
            return "print" not in line

        def remove_instruction(self, function, line, label):
            function[label].remove(line)

        def move_instruction(self, function, line, source, target):
            function[source].remove(line)
            function[target].insert(-1, line)

    body = ["x = a a", "dead = i", "i = i x", "dead = i", "= print i", "goto loop"]
    module = {"f": {"": ["i = a", "goto loop"], "loop": body}}
    check_host(LinesHost(), module)
    looppm.run("loop(licm),dce", module, host=LinesHost(), listeners=[Checker(quiet=True)])
    assert module["f"] == {
        "": ["i = a", "x = a a", "goto loop"],
        "loop": ["i = i x", "= print i", "goto loop"],
    }
