"""inferattrs: mark the declarations of library functions with what their standards promise.

    declare i64 @strlen(ptr)   ->   declare i64 @strlen(ptr captures(none) readonly)
                                        memory(argmem: read) nounwind willreturn

A name alone proves nothing: the type must fit too, and `-fno-builtin` says that the program has
functions of its own under these names. In the table, a prototype has one letter for each type:

    v, i, f   void, any integer, any float          .   variable arguments
    p         any pointer                           n   a pointer to new memory, as a result
    r, w, m   a pointer that is only read through, only written through, or both
    R, W, M   likewise, but it may be kept or returned
    d         a pointer to memory that the call ends the life of
"""

from looppm.core.analysis_manager import AnalysisManager
from looppm.core.passes import module_pass
from looppm.core.preserved import PreservedAnalyses
from looppm.ir import (
    VOID,
    Attributes,
    Captures,
    FloatType,
    Function,
    Instruction,
    IntegerType,
    MemoryEffects,
    ModRef,
    Module,
    PointerType,
    Type,
)
from looppm.ir.calls import calls_in, direct_callee
from looppm.ir.dialect import SsaCore


def _plain(memory: MemoryEffects) -> Attributes:
    return Attributes(memory=memory, nounwind=True, willreturn=True, nosync=True, nocallback=True)


def _floats(names: str) -> str:
    """Each comes for `double`, `float` and `long double`."""
    return " ".join(name + suffix for name in names.split() for suffix in ("", "f", "l"))


_COMPUTES = _plain(MemoryEffects())
_SETS_ERRNO = _plain(MemoryEffects(errno=ModRef.WRITE))
_READS = _plain(MemoryEffects(arguments=ModRef.READ))
_READS_LOCALE = _plain(MemoryEffects.everywhere(ModRef.READ))
_COPIES = _plain(MemoryEffects(arguments=ModRef.READ_WRITE))
_ALLOCATES = _plain(MemoryEffects(ModRef.READ_WRITE, ModRef.READ_WRITE, errno=ModRef.WRITE))
_RETURNS = Attributes(nounwind=True, willreturn=True)
_NEVER_THROWS = Attributes(nounwind=True)

_TABLE = (
    (_COMPUTES, "i(i)", "abs labs llabs isascii isdigit toascii"),
    (_COMPUTES, "f(f)", _floats("fabs floor ceil trunc round")),
    (_COMPUTES, "f(ff)", _floats("copysign fmin fmax")),
    (_SETS_ERRNO, "f(f)", _floats("sqrt cbrt exp exp2 expm1 log log2 log10 log1p erf tgamma")),
    (_SETS_ERRNO, "f(f)", _floats("sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh")),
    (_SETS_ERRNO, "f(ff)", _floats("pow fmod atan2 hypot remainder fdim")),
    (_SETS_ERRNO, "f(fi)", _floats("ldexp scalbn")),
    (_COPIES, "f(fw)", _floats("frexp modf")),
    (_READS, "i(r)", "strlen wcslen"),
    (_READS, "i(ri)", "strnlen"),
    (_READS, "i(rr)", "strcmp strspn strcspn"),
    (_READS, "i(rri)", "strncmp memcmp bcmp"),
    (_READS, "p(Ri)", "strchr strrchr"),
    (_READS, "p(Rii)", "memchr memrchr"),
    (_READS, "p(Rr)", "strstr strpbrk"),
    (_READS_LOCALE, "i(rr)", "strcasecmp"),
    (_READS_LOCALE, "i(rri)", "strncasecmp"),
    (_COPIES, "p(Wr)", "strcpy stpcpy"),
    (_COPIES, "p(Wri)", "strncpy memcpy memmove"),
    (_COPIES, "p(Wii)", "memset"),
    (_COPIES, "p(Mr)", "strcat"),
    (_COPIES, "p(Mri)", "strncat"),
    (_ALLOCATES, "n(i)", "malloc"),
    (_ALLOCATES, "n(ii)", "calloc aligned_alloc"),
    (_ALLOCATES, "n(di)", "realloc"),
    (_ALLOCATES, "n(r)", "strdup"),
    (_ALLOCATES, "v(d)", "free"),
    (_RETURNS, "i(r)", "atoi atol atoll"),
    (_RETURNS, "f(r)", "atof"),
    (_RETURNS, "i(Rwi)", "strtol strtoll strtoul strtoull"),
    (_RETURNS, "f(Rw)", "strtod strtof strtold"),
    (_NEVER_THROWS, "i(r.)", "printf scanf __isoc99_scanf __isoc23_scanf"),
    (_NEVER_THROWS, "i(rr.)", "sscanf __isoc99_sscanf __isoc23_sscanf"),
    (_NEVER_THROWS, "i(mr.)", "fprintf fscanf sprintf"),
    (_NEVER_THROWS, "i(mir.)", "snprintf"),
    (_NEVER_THROWS, "i(r)", "puts"),
    (_NEVER_THROWS, "i(rm)", "fputs"),
    (_NEVER_THROWS, "i()", "getchar"),
    (_NEVER_THROWS, "i(i)", "putchar"),
    (_NEVER_THROWS, "i(im)", "putc fputc"),
    (_NEVER_THROWS, "i(m)", "getc fgetc fflush fclose feof ferror"),
    (_NEVER_THROWS, "i(riim)", "fwrite"),
    (_NEVER_THROWS, "i(miim)", "fread"),
    # A program may replace C++'s operators `new` and `delete`, so they may touch any memory.
    (Attributes(), "n(i)", "_Znwm _Znam _Znwj _Znaj"),
    (_NEVER_THROWS, "v(d)", "_ZdlPv _ZdaPv"),
    (_NEVER_THROWS, "v(di)", "_ZdlPvm _ZdaPvm _ZdlPvj _ZdaPvj"),
    (_NEVER_THROWS, "p(i)", "__cxa_allocate_exception"),
    (_NEVER_THROWS, "p(p)", "__cxa_begin_catch"),
    (_NEVER_THROWS, "v(p)", "__cxa_free_exception __cxa_guard_release __cxa_guard_abort"),
    (_NEVER_THROWS, "i(ppp)", "__cxa_atexit"),
    (Attributes(noreturn=True), "v(ppp)", "__cxa_throw"),
)
_LIBRARY = {name: (known, type) for known, type, names in _TABLE for name in names.split()}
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
    declared = [f for f in module.functions.values() if f.entry is None and f.name in _LIBRARY]
    if not declared or not module.dialect.annotations.has_attributes:
        return PreservedAnalyses.all()
    calls: dict[Function | None, list[Instruction]] = {each: [] for each in declared}
    for call in (call for function in module.functions.values() for call in calls_in(function)):
        calls.get(direct_callee(call), []).append(call)
    is_changed = False
    for function in declared:
        if reason := _obstacle(function, calls[function]):
            analyses.remarks.declined(module, because=f"{function!r} {reason}")
            continue
        # C++ declares its operators `nobuiltin`, and marks the calls that the language makes.
        is_replaceable = "nobuiltin" in function.attributes
        sites = [call for call in calls[function] if "builtin" in call.attributes]
        owners: list[Function | Instruction] = [*sites] if is_replaceable else [function]
        if [owner for owner in owners if _mark(owner, *_LIBRARY[function.name])]:
            what = f"marked {function!r} with what the library promises"
            analyses.remarks.applied(module, what, kind="marked a library function")
            is_changed = True
    return PreservedAnalyses.none() if is_changed else PreservedAnalyses.all()


def _obstacle(function: Function, calls: list[Instruction]) -> str | None:
    signature = function.signature
    letters = "".join(map(_letter, signature.parameters)) + ("." if signature.is_variadic else "")
    expected = _LIBRARY[function.name][1].translate(str.maketrans("rwmRWMdn", "pppppppp"))
    if f"{_letter(signature.result)}({letters})" != expected:
        return "has another type than the library's function of that name"
    refusals = ("optnone", '"no-builtins"', f'"no-builtin-{function.name}"')
    callers = dict.fromkeys(call.block.function for call in calls)
    if (
        any(name in function.attributes for name in refusals)
        or any(name in caller.attributes for caller in callers for name in refusals[1:])
        or any("nobuiltin" in call.attributes for call in calls)
    ):
        return "may not be the library's, since builtins are turned off"
    return None


def _letter(type: Type) -> str:
    letters: dict[object, str] = {IntegerType: "i", FloatType: "f", PointerType: "p"}
    return "v" if type == VOID else letters.get(type.__class__, "?")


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
