"""licm tells the parts of an array apart, however many of them a loop touches."""

import pytest

import looppm


def loop_after_licm(*body):
    """The opcodes left in a loop over @array that has these lines."""
    module = looppm.llvm.parse(
        "\n".join(
            [
                "@array = global [4000 x i8] zeroinitializer",
                "declare i1 @more(i32) memory(none) nounwind willreturn",
                "define void @f(i64 %index) { entry: br label %loop",
                "loop: %i = phi i32 [0, %entry], [%next, %loop] %next = add i32 %i, 1",
                *body,
                "%more = call i1 @more(i32 %seen) br i1 %more, label %loop, label %exit",
                "exit: ret void }",
            ]
        )
    )
    looppm.run("licm", module)
    (loop,) = (block for block in module.functions["f"].blocks if block.name == "loop")
    return [instruction.opcode for instruction in loop]


def at(offset):
    return f"ptr getelementptr (i8, ptr @array, i64 {offset})"


def test_a_thousand_stores_to_one_array_are_all_hoisted():
    stores = [f"store i32 {n}, {at(4 * n)}" for n in range(1000)]
    assert "store" not in loop_after_licm(*stores, "%seen = add i32 %i, 2")


@pytest.mark.parametrize("offset", range(2, 15))
def test_a_load_stays_exactly_if_a_store_overlaps_it(offset):
    opcodes = loop_after_licm(
        f"store i32 %i, {at(offset)}, align 1", f"%seen = load i32, {at(7)}, align 1"
    )
    is_forwarded = offset == 7
    assert ("load" in opcodes) == (abs(offset - 7) < 4 and not is_forwarded)


@pytest.mark.parametrize(
    "accesses",
    [
        ("store i32 %i, ptr %any", f"%seen = load i32, {at(16)}"),
        (f"store i32 %i, {at(16)}", "%seen = load i32, ptr %any"),
    ],
)
def test_an_unknown_offset_may_be_any(accesses):
    assert "load" in loop_after_licm("%any = getelementptr i8, ptr @array, i64 %index", *accesses)
