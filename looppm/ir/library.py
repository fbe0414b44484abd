"""The functions of the C and C++ libraries: their types, and what their standards promise.

A prototype has one letter for each type:

    v, i, f   void, any integer, any float          .   variable arguments
    p         any pointer                           n   a pointer to new memory, as a result
    r, w, m   a pointer that is only read through, only written through, or both
    R, W, M   likewise, but it may be kept or returned
    d         a pointer to memory that the call ends the life of
"""

from typing import NamedTuple

from looppm.ir.attributes import Attributes, MemoryEffects, ModRef
from looppm.ir.function import Function
from looppm.ir.types import VOID, FloatType, IntegerType, PointerType, Type

__all__ = ["LibraryFunction", "library_function"]


class LibraryFunction(NamedTuple):
    """What the library has under one name."""

    attributes: Attributes
    """What a call of it promises."""
    prototype: str
    """Its result and parameters, as in `i(rr)`."""

    def fits(self, function: Function) -> bool:
        """Whether `function` has the kinds of result and parameters that this has."""
        signature = function.signature
        letters = "".join(map(_letter, signature.parameters)) + "." * signature.is_variadic
        return f"{_letter(signature.result)}({letters})" == self.prototype.translate(_AS_POINTERS)


def library_function(function: Function) -> LibraryFunction | None:
    """The library's function of that name, if the IR is one that is linked with C."""
    known = _LIBRARY.get(function.name)
    return known if known and function.dialect.annotations.has_attributes else None


def _letter(type: Type) -> str:
    letters: dict[object, str] = {IntegerType: "i", FloatType: "f", PointerType: "p"}
    return "v" if type == VOID else letters.get(type.__class__, "?")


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
_UNKNOWN = Attributes()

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
    (_UNKNOWN, "n(i)", "_Znwm _Znam _Znwj _Znaj"),
    (_NEVER_THROWS, "v(d)", "_ZdlPv _ZdaPv"),
    (_NEVER_THROWS, "v(di)", "_ZdlPvm _ZdaPvm _ZdlPvj _ZdaPvj"),
    (_NEVER_THROWS, "p(i)", "__cxa_allocate_exception"),
    (_NEVER_THROWS, "p(p)", "__cxa_begin_catch"),
    (_NEVER_THROWS, "v(p)", "__cxa_free_exception __cxa_guard_release __cxa_guard_abort"),
    (_NEVER_THROWS, "i(ppp)", "__cxa_atexit"),
    (Attributes(noreturn=True), "v(ppp)", "__cxa_throw"),
    # Of these, only the names and types matter.
    (_UNKNOWN, "i(i)", "ffs ffsl ffsll fls htonl htons ntohl ntohs"),
    (_UNKNOWN, "f(f)", _floats("rint nearbyint logb exp10")),
    (_UNKNOWN, "p(p)", "gets getenv"),
    (_UNKNOWN, "p(pi)", "strndup"),
    (_UNKNOWN, "p(pp)", "strtok fopen"),
    (_UNKNOWN, "p(pip)", "fgets"),
    (_UNKNOWN, "p(ppi)", "mempcpy stpncpy"),
    (_UNKNOWN, "p(ii)", "memalign"),
    (_UNKNOWN, "i(p)", "remove unlink system atexit"),
    (_UNKNOWN, "i(pp)", "strcoll rename stat vprintf gettimeofday"),
    (_UNKNOWN, "i(ppp)", "vfprintf vsprintf"),
    (_UNKNOWN, "i(pipp)", "vsnprintf"),
    (_UNKNOWN, "i(ppi)", "strlcpy strlcat"),
    (_UNKNOWN, "i(pii)", "posix_memalign fseek"),
    (_UNKNOWN, "i(ipi)", "read write"),
    (_UNKNOWN, "i(pi.)", "open"),
    (_UNKNOWN, "v()", "abort _ZSt9terminatev"),
    (_UNKNOWN, "v(i)", "exit"),
    (_UNKNOWN, "v(p)", "perror rewind"),
    (_UNKNOWN, "v(pi)", "bzero"),
    (_UNKNOWN, "v(ppi)", "bcopy"),
    (_UNKNOWN, "v(piip)", "qsort"),
)
_LIBRARY = {
    name: LibraryFunction(attributes, prototype)
    for attributes, prototype, names in _TABLE
    for name in names.split()
}
_AS_POINTERS = str.maketrans("rwmRWMdn", "pppppppp")
