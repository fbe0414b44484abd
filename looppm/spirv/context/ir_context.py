"""The IR context: one SPIR-V module, seen by id as SPIRV-Tools sees it.

It holds no results. They are in `managers`, so a pipeline that runs on those uses what the context
has built, and drops it under the usual claims. Each method here hands its work to one neighbor.
"""

import logging
from collections.abc import Callable, Iterable, Mapping
from itertools import count

from looppm import analyses, ir
from looppm.analyses.dataflow.liveness import Liveness, LivenessAnalysis
from looppm.analyses.dominance.graph import ControlFlowGraph, ControlFlowGraphAnalysis
from looppm.analyses.scalar_evolution import ScalarEvolution, ScalarEvolutionAnalysis
from looppm.analyses.value_numbers import ValueNumberAnalysis, ValueNumbers
from looppm.core.errors import ContractError
from looppm.levels import AnalysisManagers
from looppm.spirv import folding
from looppm.spirv.context import call_trees, features, views
from looppm.spirv.context.def_use import DefUse, DefUseAnalysis
from looppm.spirv.context.flags import Analyses
from looppm.spirv.context.instructions import (
    Definition,
    User,
    checked_id,
    function_of,
    is_in_module,
    records_of,
)
from looppm.spirv.context.killing import Killer
from looppm.spirv.context.replacing import Replacement, check_replacement
from looppm.spirv.context.structured_cfg import StructuredCFG, StructuredCFGAnalysis
from looppm.spirv.context.validity import Validity
from looppm.spirv.dialect import dialect_of
from looppm.spirv.environments import TargetEnvironment, environment
from looppm.spirv.ids import out_of_ids
from looppm.spirv.records import Record

_LOG = logging.getLogger("looppm.spirv")


class IRContext:
    """A SPIR-V module with its analyses. An id will do for an instruction or a function."""

    def __init__(
        self,
        module: ir.Module,
        *,
        managers: AnalysisManagers | None = None,
        checks_consistency: bool = True,
    ) -> None:
        self._dialect = dialect_of(module)
        self.module = module
        """The module that it describes."""
        self.managers = managers or AnalysisManagers()
        """Give these to `looppm.run` to share the results with a pipeline."""
        self.checks_consistency = checks_consistency
        """Whether `is_consistent` really checks."""
        self._validity = Validity(module, self.managers)
        self._serial_numbers = count(1)

    # Which analyses are valid

    def build_invalid_analyses(self, analyses: Analyses) -> None:
        """Make these valid, leaving those that are as they are."""
        self._validity.build(analyses)

    def are_analyses_valid(self, analyses: Analyses) -> bool:
        """Whether all of these are valid."""
        return self._validity.is_valid(analyses)

    def invalidate_analyses(self, analyses: Analyses) -> None:
        """Drop these, and all that depend on them."""
        self._validity.invalidate(analyses)

    def invalidate_analyses_except_for(self, preserved: Analyses) -> None:
        """Drop all but these. One that depends on a dropped one goes all the same."""
        self._validity.invalidate_except(preserved)

    def is_consistent(self) -> bool:
        """Whether every cached result equals a fresh one. The first difference is logged."""
        if difference := self.checks_consistency and self._validity.inconsistency():
            _LOG.warning("%s", difference)
        return not difference

    # Analyses of the module

    @property
    def def_use(self) -> DefUse:
        """The definition and the users of each id."""
        return self._validity.of_module(DefUseAnalysis)

    @property
    def blocks(self) -> Mapping[int, ir.Block]:
        """The block of each label, and of each instruction with a result."""
        return self._validity.of_module(views.INSTRUCTION_TO_BLOCK)

    @property
    def functions(self) -> Mapping[int, ir.Function]:
        """The functions, by id."""
        return self._validity.of_module(views.ID_TO_FUNCTION)

    @property
    def names(self) -> Mapping[int, str]:
        """What `OpName` calls each id."""
        return self._validity.of_module(views.NAMES)

    @property
    def decorations(self) -> Mapping[int, list[Record]]:
        """The decorations of each id: its own, those of its groups, and those of its members."""
        return self._validity.of_module(views.DECORATIONS)

    @property
    def types(self) -> Mapping[int, ir.Type]:
        """The declared types, by id."""
        return self._validity.of_module(views.TYPES)

    @property
    def constants(self) -> Mapping[int, ir.Value]:
        """The declared constants, by id, apart from specialization constants."""
        return self._validity.of_module(views.CONSTANTS)

    @property
    def debug_info(self) -> views.DebugInfo:
        """The scopes of instructions, and the declarations of variables."""
        return self._validity.of_module(views.DebugInfoAnalysis)

    # Analyses of functions

    def cfg(self, function: ir.Function | int) -> ControlFlowGraph:
        """The successors and predecessors of its reachable blocks."""
        return self._validity.of_function(ControlFlowGraphAnalysis, self._function(function))

    def dominators(self, function: ir.Function | int) -> analyses.DominatorTree:
        """Its dominator tree."""
        return self._validity.of_function(analyses.DominatorTreeAnalysis, self._function(function))

    def post_dominators(self, function: ir.Function | int) -> analyses.PostDominatorTree:
        """Its post-dominator tree."""
        return self._validity.of_function(
            analyses.PostDominatorTreeAnalysis, self._function(function)
        )

    def structured_cfg(self, function: ir.Function | int) -> StructuredCFG:
        """How its selections and loops nest."""
        return self._validity.of_function(StructuredCFGAnalysis, self._function(function))

    def loops(self, function: ir.Function | int) -> analyses.LoopForest:
        """Its natural loops."""
        return self._validity.of_function(analyses.LoopAnalysis, self._function(function))

    def scalar_evolution(self, function: ir.Function | int) -> ScalarEvolution:
        """How its integers change as its loops run."""
        return self._validity.of_function(ScalarEvolutionAnalysis, self._function(function))

    def value_numbers(self, function: ir.Function | int) -> ValueNumbers:
        """Which of its values are computed alike."""
        return self._validity.of_function(ValueNumberAnalysis, self._function(function))

    def liveness(self, function: ir.Function | int) -> Liveness:
        """Which values are still needed at the start and the end of each of its blocks."""
        return self._validity.of_function(LivenessAnalysis, self._function(function))

    def _function(self, function: ir.Function | int) -> ir.Function:
        found = self.functions.get(function) if isinstance(function, int) else function
        if not isinstance(found, ir.Function) or not is_in_module(found, self.module):
            raise ContractError(
                f"{function!r} is not a function of this module; "
                "take one from module.functions[name] or context.functions[id]"
            )
        return found

    # Instructions

    def definition(self, id: int) -> Definition | None:
        """The instruction whose result is `id`, if there is one."""
        return self.def_use.definition(id)

    def id_of(self, subject: Definition | ir.Type | ir.Value | int) -> int:
        """Its result id. What a pass made gets one now, and a new type or constant is declared."""
        if not isinstance(subject, ir.Type | ir.Value):
            return self.record(subject).id
        if isinstance(subject, ir.Instruction) and subject.type == ir.VOID:
            return self.record(subject).id
        return self._dialect.ids.id_of(subject)

    def record(self, instruction: Definition | int) -> Record:
        """An instruction as it would be written, to read its `opcode`, `type_id` and `ids`."""
        found, ids = self._existing(instruction), self._dialect.ids
        if isinstance(found, Record):
            return found
        if isinstance(found, ir.Block):
            return Record("OpLabel", id=ids.id_of(found))
        if isinstance(found, ir.Argument | ir.Function):
            function = found.function if isinstance(found, ir.Argument) else found
            heading = records_of(function, ids, self._dialect.version)
            return next(record for record in heading if record.id == ids.id_of(found))
        return records_of(found, ids, self._dialect.version)[-1]

    def kill_instruction(self, instruction: Definition | int) -> None:
        """Remove it with its names, decorations and debug records. Other users keep its id."""
        victim = self._existing(instruction)
        function = function_of(victim)
        is_last = isinstance(victim, ir.Instruction) and victim.is_terminator
        self._killer().kill(victim)
        if function is victim:
            self.managers.function.clear(function)
        elif function and (is_last or isinstance(victim, ir.Block)):
            self._validity.note_control_flow_edit(function)
        self._validity.note_edit()

    def kill_definition(self, id: int) -> bool:
        """Kill the instruction whose result is `id`, and say whether there was one."""
        if (found := self.definition(id)) is not None:
            self.kill_instruction(found)
        return found is not None

    def kill_names_and_decorations(self, id: int) -> None:
        """Remove what names or decorates `id`, lest `replace_all_uses_with` move it."""
        self._killer().kill_names_and_decorations(checked_id(id))
        self._validity.note_edit()

    def replace_all_uses_with(
        self, old: int, new: int, predicate: Callable[[User], object] | None = None
    ) -> bool:
        """Put `new` for `old` in each user that `predicate` accepts. False means they are equal."""
        if checked_id(old) == checked_id(new):
            return False
        replacement = self._existing(new)
        if isinstance(self.definition(old), Record):
            self.def_use.declare_all()
        users = list(filter(predicate or (lambda user: True), self.def_use.users(old)))
        check_replacement(self._dialect, old, new, users)
        Replacement(self._dialect, self.def_use, old, new, users).apply()
        if isinstance(replacement, ir.Block):
            self._validity.note_control_flow_edit(replacement.function)
        self._validity.note_edit()
        return True

    def fold(self, instruction: Definition | int) -> bool:
        """Simplify it in place, and say whether it changed."""
        found = self._existing(instruction)
        is_folded = isinstance(found, ir.Instruction | Record) and folding.fold(found, self.module)
        if is_folded:
            self._validity.note_edit()
        return is_folded

    def fold_to_constant(
        self,
        instruction: Definition | int,
        id_map: folding.IdMap | None = None,
    ) -> Record | None:
        """The declaration of the constant that it yields if its operands' ids are mapped so."""
        found = self._existing(instruction)
        if not isinstance(found, ir.Instruction):
            return None
        return folding.fold_to_constant(found, self.module, id_map)

    def _killer(self) -> Killer:
        return Killer(self._dialect, self.def_use)

    def _existing(self, instruction: Definition | int) -> Definition:
        found = self.definition(instruction) if isinstance(instruction, int) else instruction
        if found is None and isinstance(instruction, int):
            raise ContractError(f"%{instruction} is not defined; it may have been killed")
        if isinstance(found, Record):
            is_here = found in self._dialect.sections
        elif isinstance(found, ir.DebugRecord):
            is_here = self.def_use.function_of(found) is not None
        elif isinstance(found, ir.Instruction | ir.Argument | ir.Block | ir.Function):
            is_here = is_in_module(found, self.module)
        else:
            raise TypeError(f"{found!r} is no instruction; get one from context.definition(id)")
        if not is_here:
            raise ContractError(f"{found!r} is not in this module; it may have been killed")
        return found

    # Ids

    @property
    def id_bound(self) -> int:
        """Every id is less than this."""
        return self._dialect.ids.bound

    @property
    def max_id_bound(self) -> int:
        """How far the bound may rise. It can be set."""
        return self._dialect.ids.limit

    @max_id_bound.setter
    def max_id_bound(self, limit: int) -> None:
        if not 0 < limit < 1 << 32:
            raise ValueError(
                f"an id bound is one word, so it cannot be {limit}; use 1 to 2**32 - 1"
            )
        self._dialect.ids.limit = limit

    def take_next_id(self) -> int:
        """An unused id. At the limit, log an error and return 0."""
        if not (id := self._dialect.ids.take()):
            _LOG.error("%s", out_of_ids(self.max_id_bound))
        return id

    def take_next_unique_id(self) -> int:
        """The next serial number, from 1 on. These have nothing to do with result ids."""
        return next(self._serial_numbers)

    # Features

    @property
    def target_env(self) -> TargetEnvironment:
        """The environment that the module was read for, with its `name` and SPIR-V `version`."""
        return self._dialect.target_env

    def is_target_env_at_least(self, other: str | TargetEnvironment) -> bool:
        """Whether `target_env` is `other`, such as "vulkan1.1", or a later one."""
        return self.target_env >= environment(other)

    def has_capability(self, name: str) -> bool:
        """Whether it is declared, or implied by one that is."""
        return features.checked_capability(name) in self._dialect.sections.capabilities()

    def add_capability(self, name: str) -> None:
        """Declare it, unless the module has it."""
        features.add_capability(self._dialect.sections, name)
        self._validity.note_edit()

    def remove_capability(self, name: str) -> bool:
        """Remove its declarations, and say whether there were any. It may still be implied."""
        return self._remove("capabilities", features.checked_capability(name))

    def has_extension(self, name: str) -> bool:
        """Whether it is declared."""
        return bool(features.declaring(self._dialect.sections, "extensions", name))

    def add_extension(self, name: str) -> None:
        """Declare it, unless the module has it."""
        features.add_extension(self._dialect.sections, name)
        self._validity.note_edit()

    def remove_extension(self, name: str) -> bool:
        """Remove its declarations, and say whether there were any."""
        return self._remove("extensions", name)

    def _remove(self, section: str, name: str) -> bool:
        if is_removed := features.remove(self._dialect.sections, section, name):
            self._validity.note_edit()
        return is_removed

    # Call trees

    def process_entry_point_call_tree(self, process: call_trees.Process) -> bool:
        """Process the entry points and all that they call."""
        return call_trees.walk(process, self.module, call_trees.entry_points(self._dialect))

    def process_reachable_call_tree(self, process: call_trees.Process) -> bool:
        """Process the entry points, the exported functions, and all that they call."""
        roots = call_trees.entry_points(self._dialect) + call_trees.exports(self._dialect)
        return call_trees.walk(process, self.module, roots)

    def process_call_tree_from_roots(
        self, process: call_trees.Process, roots: Iterable[ir.Function | int]
    ) -> bool:
        """Call `process` once on each function reached, and say whether any call returned true."""
        return call_trees.walk(process, self.module, map(self._function, roots))
