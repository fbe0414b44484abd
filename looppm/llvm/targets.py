"""The layout strings that a module may be compiled with, given its own and its triple.

The tables hold only what bears on sizes, alignments and address spaces. Their keys are patterns for
the start of a triple.
"""

import re
from typing import NamedTuple

_X86 = r"i[3-9]86|x86_64|amd64"
_SMALL_POINTERS = "p270:32:32-p271:32:32-p272:64:64"
_COMMON_64_BIT = "i64:64-i128:128"

_LAYOUTS = {
    r"(x86_64h?|amd64)\b(?!.*x32)": f"{_SMALL_POINTERS}-{_COMMON_64_BIT}-n8:16:32:64",
    r"(aarch64|arm64e?)\b(?!.*ilp32)": f"{_SMALL_POINTERS}-{_COMMON_64_BIT}-n32:64",
    r"(riscv64|loongarch64)\b(?!.*cheri)": f"{_COMMON_64_BIT}-n32:64",
    r"riscv32\b(?!.*cheri)": "p:32:32-i64:64-n32",
    r"avr\b": "P1-p:16:8-i16:8-i32:8-i64:8-f32:8-f64:8-n8:16",
}
"""The layouts of common triples. On other targets much depends on the system and on options."""

_UPGRADES = {
    rf"{_X86}|aarch64|arm64": _SMALL_POINTERS,
    rf"{_X86}|sparc|mips(64|n32|isa64)|(powerpc|ppc)64|ppu|wasm": "i128:128",
    r"i[3-9]86.*-win(dows|32)(?!-gnu|-cygnus)": "f80:128",
    r"(powerpc|ppc).*-aix": "f64:32:64",
    r"riscv64|loongarch64": "n32:64",
    r"s390x|systemz": "E",
    r"amdgcn|amdgpu|r600|spir(64|v32|v64)?\b": "G1",
    r"amdgcn|amdgpu": "p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-ni:7:8:9-"
    + "-".join(f"p{space}:32:32" for space in range(10, 16)),
}
"""What LLVM's `UpgradeDataLayoutString` may add to a string that lacks it."""


_SYSTEMS = re.compile(r"linux|windows|none|darwin|macos|ios|\w+bsd|wasi|elf|eabi")


class Target(NamedTuple):
    """What is to replace a module's own `triple` and `layout` string, where it is not None."""

    triple: str | None = None
    layout: str | None = None


OWN_TARGET = Target()


def normalized(triple: str) -> str:
    """`triple` with a word in each place, as in x86_64-unknown-linux-gnu for x86_64-linux-gnu."""
    parts = triple.split("-")
    if len(parts) > 1 and _SYSTEMS.match(parts[1]):
        parts.insert(1, "")
    if len(parts) == 3 and parts[2].startswith(("elf", "eabi")):
        parts.insert(2, "")
    return "-".join(part or "unknown" for part in parts)


def names_no_machine(triple: str) -> bool:
    """Whether `triple` is missing, or a placeholder such as llvmlite's."""
    return triple.partition("-")[0] in ("", "unknown")


def possible_layouts(text: str, triple: str) -> list[str]:
    """Every string that may take the place of `text`; none if there is no telling."""
    if not text and names_no_machine(triple):
        # `opt` keeps LLVM's defaults. A JIT or a compiler takes the layout of its own machine.
        return ["", _COMMON_64_BIT]
    if not text:
        return [layout for pattern, layout in _LAYOUTS.items() if re.match(pattern, triple)]
    layouts = [text]
    for pattern, addition in _UPGRADES.items():
        if re.match(pattern, triple) and f"-{addition}-" not in f"-{text}-":
            layouts += [f"{layout}-{addition}" for layout in layouts]
    return layouts
