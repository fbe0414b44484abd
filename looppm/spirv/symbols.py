"""Which functions of a SPIR-V module are needed outside it. Its variables always stay."""

from collections.abc import Collection

from looppm.ir import Function, GlobalValue, Linkage, Symbols
from looppm.spirv.ids import Ids
from looppm.spirv.writer.module import is_weak


class SPIRVSymbols(Symbols):
    """The answers for one module."""

    def __init__(self, ids: Ids) -> None:
        self._ids = ids

    def linkage(self, value: GlobalValue) -> Linkage:
        is_private = isinstance(value, Function) and not self.is_held(value)
        return Linkage.INTERNAL if is_private else Linkage.EXTERNAL

    def is_held(self, value: GlobalValue) -> bool:
        id, sections = self._ids.find(value), self._ids.sections
        is_named = any(e.opcode == "OpEntryPoint" or not is_weak(e) for e in sections.users(id))
        return is_named or sections.is_decorated(id, "LinkageAttributes")

    def forget(self, values: Collection[GlobalValue]) -> None:
        """The writer leaves out the names and decorations of what is gone."""
