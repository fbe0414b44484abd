"""An input before and after it is read, and the shape of a row in the table of formats."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from looppm.files import decode
from looppm.llvm.targets import OWN_TARGET, Target


class Source(NamedTuple):
    """An input, not yet understood."""

    name: str
    data: bytes
    clang_flags: Sequence[str] = ()
    glslang_flags: Sequence[str] = ()
    target_env: str | None = None
    target: Target = OWN_TARGET

    @property
    def text(self) -> str:
        return decode(self.data)


class Document(NamedTuple):
    """A module for `looppm.run`, and the way to write it in the format it came in."""

    module: Any
    write: Callable[[Any], str]
    write_binary: Callable[[Any], bytes] | None = None
    is_binary: bool = False
    """Whether the input was in the binary form."""
    is_compiled: bool = False
    """Whether the input was in another language, so that the output cannot stand in for it."""
    has_instructions: bool = True
    """Whether it is more than a bare CFG."""
    is_llvm: bool = False


class Format(NamedTuple):
    """One kind of input."""

    description: str
    suffixes: Sequence[str]
    recognizes: Callable[[str], bool]
    read: Callable[[Source], Document]
