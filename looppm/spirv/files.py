"""From bytes or text to a module, and back to bytes."""

import re

from looppm.core.errors import InputError
from looppm.files import check_size, with_line_feeds
from looppm.ir import Module
from looppm.spirv import tools
from looppm.spirv.dialect import dialect_of
from looppm.spirv.environments import environment
from looppm.spirv.reader.module import read_module
from looppm.spirv.records import MalformedError

_HEADER = re.compile(
    r"\s*; SPIR-V\s+; Version: (?P<version>1\.[0-6])\s+"
    r"(; Generator: (?P<generator>0x[0-9a-f]{8})\s+; Bound: (?P<bound>\d{1,9})\s)?"
)


def read(data: bytes, target_env: str | None = None, *, filename: str = "<bytes>") -> Module:
    """Read a SPIR-V binary of either byte order. It need not be a valid module.

    `target_env` is a name such as "vulkan1.1"; by default, the binary's version stands for it.
    """
    if not isinstance(data, bytes | bytearray | memoryview):
        raise TypeError(
            f"read takes a binary as bytes, not {type(data).__name__}; "
            "use Path(...).read_bytes() for a file, or parse for assembly text"
        )
    check_size(len(data), filename)
    try:
        return read_module(bytes(data), target_env)
    except MalformedError as error:
        raise InputError(f"{filename}: {error}") from None


def write(module: Module) -> bytes:
    """The little-endian binary of a SPIR-V module. `str(module)` is the same as assembly text."""
    return dialect_of(module).module_binary()


def parse(text: str, target_env: str | None = None, *, filename: str = "<string>") -> Module:
    """Read assembly text through `spirv-as`. Numeric ids keep their numbers.

    Without `target_env`, the version is that in the text's opening comments, or else the newest.
    """
    if not isinstance(text, str):
        raise TypeError(
            f"parse takes assembly as a str, not {type(text).__name__}; read takes a binary"
        )
    text = text.removeprefix("\ufeff")
    check_size(len(text), filename)
    if "\0" in text:
        cause = "spirv-as would ignore all that follows this NUL; remove it"
        raise InputError.at(filename, text, text.index("\0"), cause)
    text = with_line_feeds(text)
    header = _HEADER.match(text)
    if target_env is None and header:
        target_env = f"spv{header['version']}"
    data = tools.assemble(text, None if target_env is None else environment(target_env), filename)
    module = read(data, target_env=target_env, filename=f"<binary of {filename}>")
    if header and header["generator"]:
        dialect = dialect_of(module)
        dialect.generator = int(header["generator"], 16)
        dialect.ids.bound = max(dialect.ids.bound, int(header["bound"]))
    return module
