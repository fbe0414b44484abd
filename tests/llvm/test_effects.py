"""What calls and LLVM's other own instructions may do."""

from pathlib import Path

import pytest

from looppm import llvm
from looppm.ir.effects import PURE, UNKNOWN, Effects

SAMPLES = Path(__file__).parent / "samples"
QUIET = "nounwind willreturn"
OPAQUE = UNKNOWN._replace(is_pinned=False, is_convergent=False)


def effects_of(call, declaration=""):
    text = f"define void @f(ptr %p) {{ {call} ret void }} {declaration}"
    return llvm.parse(text).functions["f"].entry.first.effects


@pytest.mark.parametrize(
    ("attributes", "expected"),
    [
        ("", OPAQUE),
        (f"{QUIET} speculatable memory(none)", PURE),
        (f"{QUIET} readnone", Effects(may_trap=True)),
        ("nounwind readnone", Effects(may_trap=True, may_not_return=True)),
        (f"{QUIET} readonly argmemonly", Effects(reads=True, may_trap=True)),
        (f"{QUIET} nosync memory(argmem: write)", Effects(writes=True, may_trap=True)),
        (
            f"{QUIET} memory(read, argmem: none)",
            Effects(reads=True, reaches_any_memory=True, may_trap=True),
        ),
        (
            f"{QUIET} memory(errnomem: write)",
            Effects(writes=True, reaches_any_memory=True, is_ordered=True, may_trap=True),
        ),
        ("memory(inaccessiblemem: readwrite)", OPAQUE),
        ("convergent", OPAQUE._replace(is_convergent=True)),
        ("returns_twice", OPAQUE._replace(is_pinned=True)),
        ("strictfp", OPAQUE._replace(is_pinned=True)),
    ],
)
def test_attributes_count_wherever_they_stand(attributes, expected):
    call, declaration = "call void @g(ptr %p)", "declare void @g(ptr)"
    group = f"attributes #0 = {{ {attributes} }}"
    assert effects_of(f"{call} {attributes}", declaration) == expected
    assert effects_of(call, f"{declaration} {attributes}") == expected
    assert effects_of(call, f"{declaration} #0 {group}") == expected


def test_the_promises_of_site_and_callee_add_up():
    assert not effects_of("call void @g() readonly", "declare void @g() writeonly").touches_memory


def test_a_callee_promises_nothing_when_called_as_another_type():
    assert effects_of("call void @g(i8 1)", f"declare void @g() {QUIET} readnone") == OPAQUE


def test_passing_by_value_reads():
    assert effects_of("call void @g(ptr byval(i8) %p)", "declare void @g(ptr) readnone").reads


def test_a_vector_of_pointers_may_lead_anywhere():
    call = "call void @g(<2 x ptr> undef) memory(argmem: read)"
    assert effects_of(call, "declare void @g(<2 x ptr>)").reaches_any_memory


def test_bundles_and_musttail_pin_a_pure_call():
    pure = f"declare void @g(ptr) {QUIET} speculatable readnone"
    assert effects_of("musttail call void @g(ptr %p)", pure) == Effects(is_pinned=True)
    assert effects_of('call void @g(ptr %p) ["kcfi"(i32 1)]', pure) == Effects(is_pinned=True)
    assert effects_of('call void @g(ptr %p) ["deopt"()]', pure).reads


def test_assembly_is_taken_at_its_word_unless_it_has_side_effects():
    assert not effects_of(f'call void asm "sideeffect", ""() {QUIET} readnone').is_observable
    assert effects_of(f'call void asm sideeffect "", ""() {QUIET} readnone').is_observable


def test_intrinsics_need_no_attributes():
    assert effects_of("call double @llvm.sqrt.f64(double 2.0)") == PURE
    assert effects_of("call {i8, i1} @llvm.smul.with.overflow.i8(i8 1, i8 2)") == PURE
    assert effects_of("call i8 @llvm.unheard.of.i8()") == UNKNOWN


def test_calls_stay_in_place_among_coroutines():
    call = "call ptr @llvm.threadlocal.address.p0(ptr %p)"
    declaration = "declare ptr @llvm.threadlocal.address.p0(ptr) speculatable readnone"
    assert not effects_of(call, declaration).is_pinned
    assert effects_of(call, f"{declaration} declare void @g() presplitcoroutine").is_pinned


@pytest.mark.parametrize(
    "instruction",
    [
        "fence acquire",
        "atomicrmw add ptr %p, i8 1 monotonic",
        "cmpxchg ptr %p, i8 1, i8 2 seq_cst seq_cst",
        "load atomic i8, ptr %p acquire, align 1",
    ],
)
def test_atomics_order_all_memory(instruction):
    effects = effects_of(instruction)
    assert (effects.is_ordered, effects.reaches_any_memory, effects.may_throw) == (
        True,
        True,
        False,
    )


def test_exception_handling_is_neither_moved_nor_deleted():
    for function in llvm.read(SAMPLES / "exceptions.ll").functions.values():
        for instruction in function.instructions():
            assert instruction.effects.is_pinned
            assert instruction.effects.is_observable or instruction.is_terminator
