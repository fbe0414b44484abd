"""inferattrs: mark the declarations of library functions with what their standards promise.

    declare i64 @strlen(ptr)   ->   declare i64 @strlen(ptr captures(none) readonly)
                                        memory(argmem: read) nounwind willreturn

A name alone proves nothing: the type must fit too, and `-fno-builtin` says that the program has
functions of its own under these names. `looppm.ir.library` has the promises.
"""

from looppm.core.analysis_manager import AnalysisManager
from looppm.core.passes import module_pass
from looppm.core.preserved import PreservedAnalyses
from looppm.ir import Attributes, Captures, Function, Instruction, Module
from looppm.ir.calls import calls_in, direct_callee
from looppm.ir.dialect import SsaCore
from looppm.ir.library import LibraryFunction, library_function

_ALLOCATORS = ("malloc", "calloc", "realloc", "aligned_alloc", "free")
_ADDRESS = frozenset({"address"})
_POINTERS = {
    "r": Attributes(captures=Captures(), readonly=True),
    "w": Attributes(captures=Captures(), writeonly=True),
    "m": Attributes(captures=Captures()),
    "R": Attributes(readonly=True),
    "W": Attributes(writeonly=True),
    "d": Attributes(captures=Captures(_ADDRESS, _ADDRESS)),
    "n": Attributes(noalias=True),
}
_ACCESSES = ("readnone", "readonly", "writeonly", "writable")


@module_pass("inferattrs", needs=[SsaCore], class_name="InferFunctionAttrsPass")
def inferattrs(module: Module, analyses: AnalysisManager) -> PreservedAnalyses:
    """Say what the declared functions of the C and C++ libraries do. It is for LLVM IR only."""
    declarations = (each for each in module.functions.values() if each.entry is None)
    declared = {each: known for each in declarations if (known := library_function(each))}
    if not declared:
        return PreservedAnalyses.all()
    calls: dict[Function | None, list[Instruction]] = {each: [] for each in declared}
    for call in (call for function in module.functions.values() for call in calls_in(function)):
        calls.get(direct_callee(call), []).append(call)
    is_changed = False
    for function, known in declared.items():
        if reason := _obstacle(function, known, calls[function]):
            analyses.remarks.declined(module, because=f"{function!r} {reason}")
            continue
        # C++ declares its operators `nobuiltin`, and marks the calls that the language makes.
        is_replaceable = "nobuiltin" in function.attributes
        sites = [call for call in calls[function] if "builtin" in call.attributes]
        owners: list[Function | Instruction] = [*sites] if is_replaceable else [function]
        if [owner for owner in owners if _mark(owner, known.attributes, known.prototype)]:
            what = f"marked {function!r} with what the library promises"
            analyses.remarks.applied(module, what, kind="marked a library function")
            is_changed = True
    return PreservedAnalyses.none() if is_changed else PreservedAnalyses.all()


def _obstacle(function: Function, known: LibraryFunction, calls: list[Instruction]) -> str | None:
    if not known.fits(function):
        return "has another type than the library's function of that name"
    allocators = filter(None, map(function.module.functions.get, _ALLOCATORS))
    if not {"n", "d"}.isdisjoint(known.prototype) and any(
        each.entry is not None and not each.linkage.is_local for each in allocators
    ):
        return "may call the allocator that this module defines"
    refusals = ("optnone", '"no-builtins"', f'"no-builtin-{function.name}"')
    callers = dict.fromkeys(call.block.function for call in calls)
    if (
        any(name in function.attributes for name in refusals)
        or any(name in caller.attributes for caller in callers for name in refusals[1:])
        or any("nobuiltin" in call.attributes for call in calls)
    ):
        return "may not be the library's, since builtins are turned off"
    return None


def _mark(owner: Function | Instruction, known: Attributes, prototype: str) -> bool:
    """Add to what a declaration or a call says already, and return whether that is news."""
    function = owner if isinstance(owner, Function) else owner.block.function
    version = function.version
    if (new := _joined(owner.attributes, known)) != owner.attributes:
        owner.attributes = new
    if prototype[0] == "n" and "noalias" not in owner.result_attributes:
        owner.result_attributes = owner.result_attributes.with_("noalias")
    for index, letter in enumerate(prototype[2:-1]):
        if letter not in _POINTERS:
            continue
        if isinstance(owner, Function):
            old = owner.arguments[index].attributes
            if (new := _joined(old, _POINTERS[letter])) != old:
                owner.arguments[index].attributes = new
        elif (old := owner.argument_attributes(index)) != (new := _joined(old, _POINTERS[letter])):
            owner.set_argument_attributes(index, new)
    return function.version != version


def _joined(stated: Attributes, known: Attributes) -> Attributes:
    if any(name in stated for name in _ACCESSES):
        known = known.without(*_ACCESSES)  # No two of these may stand together.
    joined = Attributes({**known, **stated})
    return joined.with_("memory", stated.memory & known.memory) if "memory" in known else joined
