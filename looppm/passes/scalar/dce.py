"""dce: remove instructions whose results nothing reads.

    %square = mul %x, %x
    %unused = add %square, 1      ->      ret %x
    ret %x

Count the reads of each value. An instruction whose results all have none, and that does nothing
else, is dead, and removing it may bring its operands' counts to zero in turn. Instructions that
only read each other in a cycle stay; adce removes those.

Where variables are reassigned, a read does not make every assignment useful. There one sweep with
liveness comes first, and removes the assignments that are overwritten before anything reads them.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from looppm.analyses import Liveness, known_blocks
from looppm.core.analysis_manager import AnalysisManager
from looppm.core.host import InstructionAccess
from looppm.core.passes import function_pass
from looppm.core.preserved import AnalysisSet, PreservedAnalyses


@dataclass(slots=True)
class _Site:
    """An instruction and its place. A host's instructions need not be hashable or distinct."""

    instruction: Any
    block: Any
    operands: tuple[Hashable, ...]
    results: tuple[Hashable, ...]
    is_removed: bool = False


@function_pass("dce", needs=[InstructionAccess], class_name="DCEPass")
def dce(function: Any, analyses: AnalysisManager) -> PreservedAnalyses:
    """Remove instructions that have no effect and whose results are never read."""
    host = analyses.host
    is_removable = getattr(host, "is_removable", host.is_pure)
    sites = _sites(host, function)
    reads = Counter(operand for site in sites for operand in site.operands)
    definitions = defaultdict(list)
    for site in sites:
        for result in site.results:
            definitions[result].append(site)

    def remove(site: _Site) -> None:
        analyses.remarks.applied(site.instruction, "removed, since nothing reads it")
        host.remove_instruction(function, site.instruction, site.block)
        site.is_removed = True
        reads.subtract(site.operands)

    is_reassigning = any(len(each) > 1 for each in definitions.values())
    if is_reassigning and not hasattr(host, "phi_inputs"):
        for site in list(_overwritten(sites, Liveness(host, function), is_removable)):
            remove(site)

    pending = list(sites)
    while pending:
        site = pending.pop()
        if site.is_removed or any(map(reads.get, site.results)):
            continue
        if is_removable(site.instruction):
            remove(site)
            pending += [each for v in site.operands if not reads[v] for each in definitions[v]]

    if not any(site.is_removed for site in sites):
        return PreservedAnalyses.all()
    return PreservedAnalyses.none().preserve_set(AnalysisSet.CFG)


def _overwritten(
    sites: list[_Site], liveness: Liveness, is_removable: Callable[[Any], bool]
) -> Iterator[_Site]:
    """The removable assignments whose results are not live, last first within each block."""
    for block, group in groupby(sites, key=lambda site: site.block):
        own = list(group)
        live_out, is_live = liveness.live_out(block), dict[Hashable, bool]()
        alike = defaultdict(list)
        for site in own:
            alike[site.results, site.operands].append(site.instruction)
        for site in reversed(own):
            earlier = alike[site.results, site.operands]
            earlier.pop()
            is_needed = any(is_live.get(each, each in live_out) for each in site.results)
            # Asked to remove an instruction, a host may take the first one that equals it.
            if is_needed or not is_removable(site.instruction) or site.instruction in earlier:
                is_live |= dict.fromkeys(site.results, False) | dict.fromkeys(site.operands, True)
            else:
                yield site


def _sites(host: Any, function: Any) -> list[_Site]:
    blocks = known_blocks(host, function)
    return [
        _Site(each, block, tuple(host.operands(each)), tuple(host.results(each)))
        for block in blocks
        for each in host.instructions(function, block)
    ]
