"""globaldce: remove the functions and variables that the program cannot reach.

Algorithm: mark and sweep. A definition that other modules may need is live, and so is all that a
live global refers to. `llvm.used` is such a definition, and an alias refers to its target. The
linker takes the members of a comdat all from one module, so if one of them is live, all are.
"""

from looppm.core.analysis_manager import AnalysisManager
from looppm.core.passes import module_pass
from looppm.core.preserved import PreservedAnalyses
from looppm.ir import Function, GlobalValue, Module
from looppm.ir.dialect import SsaCore


@module_pass("globaldce", needs=[SsaCore], class_name="GlobalDCEPass")
def globaldce(module: Module, analyses: AnalysisManager) -> PreservedAnalyses:
    """Remove the private and `linkonce` globals, and declared functions, that nothing live uses.

    A bridged IR keeps all its functions, since any of them may be called from outside.
    """
    values = [*module.functions.values(), *module.globals.values()]
    live = _live_among(values)
    dead = [each for each in values if each not in live]
    if not dead:
        return PreservedAnalyses.all()
    for value in dead:
        analyses.remarks.applied(
            module, f"removed {value!r}, which nothing uses", kind="removed an unused global"
        )
    module.remove_globals(dead, checks=False)
    return PreservedAnalyses.none()


def _live_among(values: list[GlobalValue]) -> set[GlobalValue]:
    comdats: dict[str | None, list[GlobalValue]] = {}
    for value in values:
        if (comdat := value.comdat) is not None:
            comdats.setdefault(comdat, []).append(value)
    pending = list(filter(_is_root, values))
    live = set(pending)
    while pending:
        value = pending.pop()
        found = [*value.references(), *comdats.pop(value.comdat, ())]
        # A bridge's code also refers to its memory, which is no global of the module.
        pending += [each for each in dict.fromkeys(found) if each.parent and each not in live]
        live.update(found)
    return live


def _is_root(value: GlobalValue) -> bool:
    if isinstance(value, Function) and value.entry is None:
        return value.dialect.symbols.is_held(value)
    return not value.linkage.is_discardable
