"""Alias analysis. Each case defines %a and %b, with `;` between its instructions."""

import pytest

import looppm
from looppm.analyses import AliasAnalysis, Aliasing, AliasResult, Location
from looppm.analyses.memory.dereferencing import is_dereferenceable
from looppm.ir import Builder
from support.small import keeping_all

NO, MAY, MUST = AliasResult.NO, AliasResult.MAY, AliasResult.MUST
MODULE = """
@g = global i32 0
@h = global [8 x i32] zeroinitializer
@byte = global i8 0
@weak_byte = weak global i8 0
@missing = extern_weak global i32
@fixed = constant i32 1
@also_g = alias i32, ptr @g
declare noalias ptr @allocate()
declare ptr @unknown(...)
declare ptr @identity(ptr returned captures(none))
declare i32 @setjmp(ptr) returns_twice
define void @f(ptr %p, ptr %q, ptr noalias %only, ptr align 4 dereferenceable(8) %valid,
               i64 %i, i64 %j, i32 %k, i1 %c) {{
entry:
  %slot = alloca [8 x i32], align 4
  br label %loop
loop:
  {}
  br label %loop
}}
"""


def parse(code):
    code = code.replace(";", "\n").replace("gep", "getelementptr")
    function = looppm.llvm.parse(MODULE.format(code)).functions["f"]
    values = (*function.arguments, *function.instructions())
    return function, {value.name: value for value in values}


def pair(first, second, before=""):
    return f"{before}; %a = gep i8, ptr {first}, i64 0; %b = gep i8, ptr {second}, i64 0"


def neighbors(index, before):
    return (
        f"{before}; %a = gep inbounds i32, ptr %p, {index}; %b = gep inbounds i32, ptr %p, i32 %k"
    )


def fields(flag):
    step = f"gep {flag} [3 x i32], ptr %p"
    return f"%a = {step}, i64 %i, i64 0; %b = {step}, i64 %j, i64 1"


LOADED = "%loaded = load ptr, ptr %p"
PAIRS = {
    "two arguments": (pair("%p", "%q"), MAY),
    "two globals": (pair("@g", "@h"), NO),
    "a global and its alias": (pair("@g", "@also_g"), MAY),
    "an argument and a global": (pair("%p", "@g"), MAY),
    "a noalias argument": (pair("%p", "%only"), NO),
    "an allocation": (pair("%new", "@g", "%new = call ptr @allocate()"), NO),
    "a private slot": (pair("%slot", "%loaded", LOADED), NO),
    "a stored slot": (pair("%slot", "%loaded", f"{LOADED}; store ptr %slot, ptr %q"), MAY),
    "an escaped slot and an argument": (pair("%slot", "%p", "store ptr %slot, ptr %q"), NO),
    "a returned slot": (pair("%slot", "%r", "%r = call ptr @identity(ptr %slot)"), MAY),
    "a slot turned into an integer": (
        pair("%slot", "%r", "%n = ptrtoint ptr %slot to i64; %r = inttoptr i64 %n to ptr"),
        MAY,
    ),
    "a select of others": (pair("%s", "@g", "%s = select i1 %c, ptr @h, ptr %slot"), NO),
    "a select of it": (pair("%s", "%slot", "%s = select i1 %c, ptr @h, ptr %slot"), MAY),
    "a walking pointer": (pair("%w", "@g", "%w = phi ptr [@h, %entry], [%a, %loop]"), NO),
    "too small an object": (pair("%p", "@byte"), NO),
    "an object that the linker may enlarge": (pair("%p", "@weak_byte"), MAY),
    "equal offsets": ("%a = gep i32, ptr %p, i64 1; %b = gep i8, ptr %p, i64 4", MUST),
    "adjacent offsets": ("%a = gep i32, ptr %p, i64 1; %b = gep i8, ptr %p, i64 8", NO),
    "overlapping offsets": ("%a = gep i32, ptr %p, i64 1; %b = gep i8, ptr %p, i64 7", MAY),
    "offsets that wrap to the same": (
        "%a = gep i32, ptr %p, i64 4611686018427387904; %b = gep i8, ptr %p, i64 0",
        MAY,
    ),
    "the next element": (neighbors("i32 %n", "%n = add nsw i32 %k, 1"), NO),
    "an index that may wrap": (neighbors("i32 %n", "%n = add i32 %k, 1"), MAY),
    "a sign-extended index": (neighbors("i64 %n", "%n = sext i32 %k to i64"), MUST),
    "a zero-extended index": (neighbors("i64 %n", "%n = zext i32 %k to i64"), MAY),
    "different fields": (fields("inbounds"), NO),
    "different fields of addresses that may wrap": (fields(""), MAY),
    "an index that is not negative": (
        "%n = zext i32 %k to i64; %a = gep i32, ptr %p, i64 %n; %b = gep i32, ptr %p, i64 -1",
        NO,
    ),
}


@pytest.mark.parametrize(("code", "expected"), PAIRS.values(), ids=PAIRS)
def test_two_words(code, expected):
    function, named = parse(code)
    first, second = Location(named["a"], 4), Location(named["b"], 4)
    assert Aliasing(function).alias(first, second) is expected
    assert Aliasing(function).alias(second, first) is expected


def test_a_location_without_a_size_reaches_backward_too():
    function, named = parse("%a = gep i32, ptr %p, i64 4")
    assert Aliasing(function).alias(Location(named["a"]), Location(named["p"], 4)) is MAY


def test_neighbors_meet_across_iterations_only_if_their_index_changes():
    function, named = parse(
        "%n = load i64, ptr %q; %a = gep i32, ptr %p, i64 %n; %b = gep i32, ptr %a, i64 1;"
        "%x = gep i32, ptr %p, i64 %i; %y = gep i32, ptr %x, i64 1"
    )
    a, b, x, y = (Location(named[name], 4) for name in "abxy")
    answers = []

    def ask(loop, analyses, standard, updater):
        alias = standard.aliasing.alias
        answers.append(alias(a, b))
        answers.extend(alias(*each, across=loop) for each in [(a, b), (a, a), (x, y)])

    looppm.run("loop(ask)", function.module, passes=[keeping_all(looppm.loop_pass, "ask", ask)])
    assert answers == [NO, MAY, MAY, NO]


CALL = "call ptr (...) @unknown"
ACCESSES = [
    (f"{CALL}()", "@g", "rw"),
    (f"{CALL}()", "@fixed", "r"),
    (f"{CALL}()", "%slot", ""),
    (f"{CALL}(ptr %slot); {CALL}()", "%slot", "rw"),
    (f"{CALL}(ptr captures(none) %slot); {CALL}()", "%slot", ""),
    (f"{CALL}(ptr readonly captures(none) %slot)", "%slot", "r"),
    (f"{CALL}(ptr writeonly captures(none) %slot)", "%slot", "w"),
    (f"{CALL}(ptr byval(i32) %slot)", "%slot", "r"),
    (f'{CALL}() ["deopt"(ptr %slot)]', "%slot", "rw"),
    (f"{CALL}(ptr @h) willreturn memory(argmem: readwrite)", "@g", ""),
    (f"{CALL}() willreturn memory(inaccessiblemem: readwrite)", "@g", ""),
    (f"{CALL}() memory(none)", "@g", "r"),  # It may jump to a setjmp.
    ("call i32 @setjmp(ptr %p)", "%slot", "rw"),
    ("call void @llvm.stackrestore.p0(ptr %p)", "%slot", "rw"),
    ("call void @llvm.lifetime.end.p0(ptr %slot)", "%slot", "w"),
    ("call void @llvm.assume(i1 %c)", "@g", ""),
    ("call void @llvm.memset.p0.i64(ptr @h, i8 0, i64 4, i1 false)", "gep (i8, ptr @h, i64 4)", ""),
    (
        "call void @llvm.memset.p0.i64(ptr @h, i8 0, i64 5, i1 false)",
        "gep (i8, ptr @h, i64 4)",
        "w",
    ),
    ("call void @llvm.memcpy.p0.p0.i64(ptr @h, ptr @g, i64 %i, i1 false)", "@g", "r"),
    ("store volatile i32 0, ptr @h", "%slot", ""),
    ("load atomic i32, ptr @h acquire, align 4", "@g", "rw"),
    ("fence seq_cst", "@g", "rw"),
    ("fence seq_cst", "%slot", ""),
]


@pytest.mark.parametrize(("code", "pointer", "expected"), ACCESSES)
def test_what_an_instruction_may_do_to_a_word(code, pointer, expected):
    function, named = parse(f"{code}; %word = load i32, ptr {pointer}")
    aliasing, instruction = Aliasing(function), named["word"].previous
    word = aliasing.location_of(named["word"])
    reads, writes = aliasing.may_read(instruction, word), aliasing.may_write(instruction, word)
    assert "r" * reads + "w" * writes == expected


def test_an_edit_is_noticed_without_being_reported():
    function, named = parse(f"%call = {CALL}()")
    aliasing, slot = Aliasing(function), Location(named["slot"], 4)
    assert not aliasing.may_write(named["call"], slot)
    Builder(named["call"]).store(named["slot"], named["p"])
    assert aliasing.may_write(named["call"], slot)


def test_a_chain_too_long_to_follow_may_point_anywhere():
    steps = "".join(f"; %s{n + 1} = gep i8, ptr %s{n}, i64 0" for n in range(100))
    function, named = parse(f"%s0 = gep i8, ptr %slot, i64 0 {steps}")
    assert Aliasing(function).alias(Location(named["s100"], 4), Location(named["slot"], 4)) is MAY


def test_the_result_goes_only_when_abandoned():
    results = []
    claims = [
        looppm.PreservedAnalyses.none(),
        looppm.PreservedAnalyses.all().abandon(AliasAnalysis),
    ]

    @looppm.function_pass("fetch")
    def fetch(function, analyses):
        results.append(analyses.get_result(AliasAnalysis, function))
        return claims.pop(0) if claims else looppm.PreservedAnalyses.all()

    looppm.run("function(fetch,fetch,fetch)", parse("")[0].module, passes=[fetch])
    assert results[0] is results[1] is not results[2]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("%x = load i32, ptr @g", True),
        ("%x = load i32, ptr @missing", False),
        ("%x = load i32, ptr %p", False),
        ("%x = load i32, ptr @g, align 8", False),
        ("%a = gep i32, ptr %valid, i64 1; %x = load i32, ptr %a", True),
        ("%a = gep i32, ptr %valid, i64 2; %x = load i32, ptr %a", False),
        ("%a = gep i32, ptr %slot, i64 7; %x = load i32, ptr %a", True),
        ("%a = gep i32, ptr %slot, i64 -1; %x = load i32, ptr %a", False),
        ("%a = gep i32, ptr %slot, i64 %i; %x = load i32, ptr %a", False),
        ("%a = gep i8, ptr %slot, i64 2; %x = load i32, ptr %a", False),
    ],
)
def test_where_a_load_cannot_trap(code, expected):
    assert is_dereferenceable(parse(code)[1]["x"]) is expected
