"""create_teams: the calls it makes, and what libomp then does."""

import copy
import re

import pytest

import looppm
from looppm import ir, llvm
from looppm.llvm.openmp import create_teams
from support import openmp, tools

I32 = ir.IntegerType(32)

# Each team calls @visit, which counts it and starts a parallel region to see how wide that is.
PROGRAM = """
@visits = global i32 0
@teams = global i32 0
@threads = global i32 0
@format = constant [10 x i8] c"%d %d %d\\0A\\00"
@text = constant [23 x i8] c";unknown;unknown;0;0;;\\00"
@here = constant { i32, i32, i32, i32, ptr } { i32 0, i32 2, i32 0, i32 22, ptr @text }

define void @f(i32 %L, i32 %U, i32 %T, i1 %c) {
entry:
  ret void
}

define void @visit() {
  atomicrmw add ptr @visits, i32 1 monotonic
  %teams = call i32 @omp_get_num_teams()
  store atomic i32 %teams, ptr @teams monotonic, align 4
  call void (ptr, i32, ptr, ...) @__kmpc_fork_call(ptr @here, i32 0, ptr @measure)
  ret void
}

define void @measure(ptr %global, ptr %bound) {
  %threads = call i32 @omp_get_num_threads()
  store atomic i32 %threads, ptr @threads monotonic, align 4
  ret void
}

define i32 @main() {
  call void @f(ARGUMENTS)
  %visits = load i32, ptr @visits
  %teams = load i32, ptr @teams
  %threads = load i32, ptr @threads
  call i32 (ptr, ...) @printf(ptr @format, i32 %visits, i32 %teams, i32 %threads)
  ret i32 0
}

declare i32 @omp_get_num_teams()
declare i32 @omp_get_num_threads()
declare void @__kmpc_fork_call(ptr, i32, ptr, ...)
declare i32 @printf(ptr, ...)
"""
CLAUSES = {"L": "num_teams_lower", "U": "num_teams_upper", "T": "thread_limit", "c": "if_condition"}


def with_clauses(**given):
    """The program, with a region whose clauses are those parameters of @f that are given."""
    values = {"L": 0, "U": 0, "T": 0, "c": 0} | given
    module = llvm.parse(
        PROGRAM.replace("ARGUMENTS", "i32 {L}, i32 {U}, i32 {T}, i1 {c}".format(**values))
    )
    f, visit = module.functions["f"], module.functions["visit"]
    clauses = {CLAUSES[each.name]: each for each in f.arguments if each.name in given}
    create_teams(ir.Builder(f.entry), lambda allocas, code: code.call(visit, []), **clauses)
    looppm.run("verify", module)
    return module


def lines_of(block):
    return [block.function.dialect.instruction_text(each) for each in block]


def empty_function(parameters=""):
    return llvm.parse(f"define void @f({parameters}) {{\nentry:\n  ret void\n}}").functions["f"]


def nothing(allocas, code):
    pass


def pushing(operands, *before):
    return [
        *before,
        "%thread = call i32 @__kmpc_global_thread_num(ptr @omp.ident)",
        f"call void @__kmpc_push_num_teams_51(ptr @omp.ident, i32 %thread, {operands})",
    ]


def selecting(lower, upper, limit):
    return pushing(
        f"i32 %teams.lower, i32 %teams.upper, i32 {limit}",
        f"%teams.upper = select i1 %c, i32 {upper}, i32 1",
        f"%teams.lower = select i1 %c, i32 {lower}, i32 1",
    )


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("", []),
        ("T", pushing("i32 0, i32 0, i32 %T")),
        ("U", pushing("i32 %U, i32 %U, i32 0")),
        ("LU", pushing("i32 %L, i32 %U, i32 0")),
        ("UT", pushing("i32 %U, i32 %U, i32 %T")),
        ("LUT", pushing("i32 %L, i32 %U, i32 %T")),
        ("c", selecting(0, 0, 0)),
        ("cU", selecting("%U", "%U", 0)),
        ("cLUT", selecting("%L", "%U", "%T")),
    ],
)
def test_the_clauses_are_pushed_just_before_the_fork(given, expected):
    entry, fork, _ = with_clauses(**dict.fromkeys(given, 1)).functions["f"].blocks
    assert lines_of(entry) == [*expected, f"br label %{fork.name}"]
    assert lines_of(fork) == [
        "call void (ptr, i32, ptr, ...) @__kmpc_fork_teams(ptr @omp.ident, i32 0, ptr @f.teams)",
        "br label %teams.exit",
    ]


@pytest.mark.parametrize(
    ("given", "teams", "threads"),
    [
        ({}, 1, 2),
        ({"L": 0, "U": 0, "T": 0}, 1, 2),
        ({"T": 1}, 1, 1),
        ({"U": 2}, 2, None),
        ({"U": 4}, 4, None),
        ({"L": 1, "U": 4}, 4, None),
        ({"U": 2, "T": 2}, 2, 2),
        ({"U": 4, "T": 2}, 4, 2),
        ({"L": 2, "U": 16, "T": 1}, 8, 1),
        ({"c": 1}, 1, 2),
        ({"c": 0}, 1, 2),
        ({"c": 1, "U": 3}, 3, None),
        ({"c": 0, "U": 3}, 1, 2),
        ({"c": 1, "L": 2, "U": 3, "T": 2}, 3, 2),
        ({"c": 0, "L": 2, "U": 3, "T": 1}, 1, 1),
    ],
    ids=str,
)
def test_the_runtime_obeys_the_clauses(given, teams, threads):
    """Where `threads` is None, the runtime divides up the machine's cores."""
    visits, found_teams, found_threads = map(int, openmp.output_of(with_clauses(**given)).split())
    assert visits == found_teams == teams
    assert threads in (None, found_threads)


@pytest.mark.parametrize(
    ("given", "teams", "threads"),
    [
        ({}, 1, 2),
        ({"U": 2}, 2, 1),
        ({"U": 4}, 4, 1),
        ({"U": 2, "T": 2}, 2, 1),
        ({"U": 4, "T": 2}, 4, 1),
        ({"L": 1, "U": 4}, 1, 2),
        ({"L": 2, "U": 16, "T": 1}, 2, 1),
    ],
    ids=str,
)
def test_with_room_for_two_threads_only_equal_bounds_get_more(given, teams, threads):
    found = openmp.output_of(with_clauses(**given), "KMP_TEAMS_THREAD_LIMIT=2", "KMP_WARNINGS=0")
    assert found == f"{teams} {teams} {threads}\n"


def test_a_wide_condition_is_compared_once_and_bounds_are_cast_before_the_selects():
    f = empty_function("i16 %L, i64 %U, i8 %T, i64 %c")
    create_teams(ir.Builder(f.entry), nothing, **{CLAUSES[a.name]: a for a in f.arguments})
    assert str(f).splitlines()[2:10] == [
        "  " + line
        for line in pushing(
            "i32 %teams.lower, i32 %teams.upper, i32 %2",
            "%0 = trunc i64 %U to i32",
            "%1 = sext i16 %L to i32",
            "%2 = sext i8 %T to i32",
            "%3 = icmp ne i64 %c, 0",
            "%teams.upper = select i1 %3, i32 %0, i32 1",
            "%teams.lower = select i1 %3, i32 %1, i32 1",
        )
    ]


@pytest.mark.parametrize(
    ("clauses", "message"),
    [
        ({"num_teams_lower": 2}, "give num_teams_upper too"),
        ({"if_condition": ir.NullConstant(ir.PointerType())}, "an integer as if_condition"),
        ({"thread_limit": -1}, "thread_limit from 0"),
    ],
)
def test_a_bad_clause_is_refused_before_anything_changes(clauses, message):
    f = empty_function()
    before = str(f.module)
    with pytest.raises(looppm.ContractError, match=message):
        create_teams(ir.Builder(f.entry), nothing, **clauses)
    assert str(f.module) == before


def test_without_captures_there_is_no_structure():
    module = with_clauses(U=2)
    assert "define internal void @f.teams(ptr %global.tid, ptr %bound.tid) {" in str(module)
    assert "alloca" not in str(module)


def test_idents_and_declarations_are_made_once_even_in_a_copy():
    f = empty_function()
    create_teams(ir.Builder(f.entry), nothing, num_teams_upper=2)
    module = copy.deepcopy(f.module)
    builder = ir.Builder(module.functions["f"].entry.first)
    create_teams(create_teams(builder, nothing, thread_limit=1), nothing)
    assert str(module).splitlines()[:2] == [
        '@omp.source = private unnamed_addr constant [23 x i8] c";unknown;unknown;0;0;;\\00"',
        "@omp.ident = private unnamed_addr constant { i32, i32, i32, i32, ptr } "
        "{ i32 0, i32 2, i32 0, i32 22, ptr @omp.source }",
    ]
    assert len(module.globals) == 2
    assert {"f.teams", "f.teams.1", "f.teams.2"} < module.functions.keys()
    openmp.verify(module)


SQUARES = """
@format = constant [10 x i8] c"%d %d %d\\0A\\00"
define i32 @main() {
entry:
  %out = alloca [3 x i32]
  br label %work
work:
  %base = add i32 60, 40
  %p0 = getelementptr [3 x i32], [3 x i32]* %out, i32 0, i32 0
  %p1 = getelementptr i32, i32* %p0, i32 1
  %p2 = getelementptr i32, i32* %p0, i32 2
  %a = load i32, i32* %p0
  %b = load i32, i32* %p1
  %c = load i32, i32* %p2
  %text = getelementptr [10 x i8], [10 x i8]* @format, i32 0, i32 0
  call i32 (i8*, ...) @printf(i8* %text, i32 %a, i32 %b, i32 %c)
  ret i32 0
}
declare i32 @omp_get_team_num()
declare i32 @printf(i8*, ...)
"""


def squares(text):
    """Each of three teams stores `base` plus its number squared, by way of a private slot."""
    module = llvm.parse(text)
    values = {each.name: each for each in module.functions["main"].instructions()}

    def body(allocas, code):
        slot = allocas.alloca(I32, "slot")
        team = code.call(module.functions["omp_get_team_num"], [])
        code.store(code.binary("mul", team, team), slot)
        total = code.binary("add", code.load(I32, slot), values["base"])
        code.store(total, code.getelementptr(I32, values["p0"], [team]))

    create_teams(ir.Builder(values["a"]), body, num_teams_upper=3)
    looppm.run("verify", module)
    return module


def test_captured_values_travel_in_one_structure():
    module = squares(re.sub(r"(\[\w+ x \w+\]|\w+)\*", "ptr", SQUARES))
    main, region = module.functions["main"], module.functions["main.teams"]
    assert lines_of(main.entry)[0] == "%captured = alloca { i32, ptr }"
    *stores, fork, _ = lines_of(main.blocks[2])
    assert [line.split(",")[0] for line in stores[1::2]] == ["store i32 %base", "store ptr %p0"]
    assert fork.endswith("(ptr @omp.ident, i32 1, ptr @main.teams, ptr %captured)")
    assert [each.name for each in region.entry if each.name] == ["base", "p0", "slot"]
    assert openmp.output_of(module) == "100 101 104\n"


def test_a_module_with_typed_pointers_stays_typed():
    module = squares(SQUARES)
    assert not re.search(r"\bptr\b", str(module))
    assert llvm.parse(str(module)).details.has_typed_pointers
    assert openmp.output_of(module) == "100 101 104\n"


def test_a_function_can_be_built_from_top_to_bottom():
    module = llvm.parse("")
    builder = ir.Builder(module.add_function("main", ir.FunctionType(I32, ())).add_block("entry"))
    seven = builder.binary("add", ir.IntegerConstant(I32, 3), 4)
    result = builder.alloca(I32)
    builder = create_teams(builder, lambda allocas, code: code.store(seven, result))
    builder.ret(builder.binary("sub", builder.load(I32, result), 7))
    assert openmp.output_of(module) == ""


def test_the_caller_no_longer_promises_to_leave_other_threads_alone():
    module = llvm.parse(
        "define void @f() #0 {\n  ret void\n}\n"
        'attributes #0 = { noinline nosync nounwind memory(none) "target-cpu"="x86-64" }'
    )
    create_teams(ir.Builder(module.functions["f"].entry), nothing)
    assert '@f() noinline nounwind "target-cpu"="x86-64" {' in str(module)
    assert 'ptr %bound.tid) noinline nounwind "target-cpu"="x86-64" {' in str(module)


def test_the_ident_names_the_place_in_the_source(tmp_path):
    tools.find("clang-22")
    (tmp_path / "é.c").write_text("void g(void) {}\nvoid f(void) {\n  g();\n}\n")
    module = llvm.read(tmp_path / "é.c", clang_flags=["-g"])
    g, f = module.functions["g"], module.functions["f"]
    create_teams(ir.Builder(f.entry.first), lambda allocas, code: code.call(g, []), thread_limit=1)
    assert re.search(r'c";.*\\C3\\A9.c;f;3;3;;\\00"', str(module))
    openmp.verify(module)
