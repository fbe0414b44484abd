"""Regions that several threads run: `teams`, and `parallel` within a team.

    before:                         before:
      first                           first
      <cursor>              ->        push the clauses
      second                          br %call
                                    call:
                                      store the captured values
                                      fork @function.teams
                                      br %exit
                                    exit:
                                      second

The body is first written in place, so that it can use the values around it, and then outlined.
LLVM's OpenMPIRBuilder postpones that until it is finalized; here it happens at once.
"""

from collections.abc import Callable, Iterable, Mapping

from looppm.core.errors import ContractError
from looppm.ir import (
    BOOLEAN,
    Block,
    Builder,
    Function,
    Instruction,
    IntegerConstant,
    IntegerType,
    Value,
    edges,
)
from looppm.ir.values import checked_value
from looppm.llvm.openmp.runtime import INT32, Runtime
from looppm.llvm.outlining import outline
from looppm.transforms.expander import resize

Body = Callable[[Builder, Builder], object]
"""Writes a region, given one builder for its allocas and one for its code."""

_BROKEN_BY_FORKING = ("memory", "nosync", "nofree", "nocallback", "speculatable")


def create_teams(
    builder: Builder,
    body: Body,
    *,
    num_teams_lower: Value | int | None = None,
    num_teams_upper: Value | int | None = None,
    thread_limit: Value | int | None = None,
    if_condition: Value | int | None = None,
) -> Builder:
    """Have a league of teams each run `body`, and return `builder`, moved to just after that.

    The runtime picks a number of teams between the bounds, and gives each at most `thread_limit`
    threads. If `if_condition` is zero, there is one team.
    """
    lower = _clause("num_teams_lower", num_teams_lower)
    upper = _clause("num_teams_upper", num_teams_upper)
    limit = _clause("thread_limit", thread_limit)
    condition = _clause("if_condition", if_condition)
    if lower is not None and upper is None:
        raise ContractError("create_teams got num_teams_lower alone; give num_teams_upper too")
    region = _Region(builder, "teams")
    if any(clause is not None for clause in (lower, upper, limit, condition)):
        _push_clauses(region.before, lower, upper, limit, condition)
    region.fork("__kmpc_fork_teams", body)
    return builder


def create_parallel(builder: Builder, allocas: Builder, body: Body, threads: int) -> None:
    """Have up to `threads` threads of a team each run `body`, and move `builder` past that.

    Zero stands for all. `allocas` are those of the enclosing region, so that teams do not share
    what they capture.
    """
    region = _Region(builder, "parallel")
    if threads:
        runtime, count = Runtime(region.before), IntegerConstant(INT32, threads)
        runtime.call("__kmpc_push_num_threads", runtime.ident(), runtime.thread_number(), count)
    region.fork("__kmpc_fork_call", body, allocas)


class _Region:
    """An empty region where a builder stood. The builder now stands after it."""

    def __init__(self, builder: Builder, kind: str) -> None:
        self._kind = kind
        first = builder.block
        self._exit = _split_at(builder, f"{kind}.exit")
        self._location = self._exit.first.attachments.get("dbg") if self._exit.first else None
        self._code = edges.insert_block(f"{kind}.body", [first], self._exit)
        self._allocas = edges.insert_block(f"{kind}.entry", [first], self._code)
        for block in (first, self._allocas, self._code):
            block.terminator.attach("dbg", self._location)
        self.before = Builder(first.terminator)

    def fork(self, entry_point: str, body: Body, allocas: Builder | None = None) -> None:
        """Fill the region, outline it, and hand it to the runtime."""
        body(Builder(self._allocas.terminator), Builder(self._code.terminator))
        caller = self._exit.function
        identifier = caller.dialect.pointer_to(INT32)
        function, arguments, builder = outline(
            self._allocas,
            self._exit,
            f"{caller.name.removeprefix('@')}.{self._kind}",
            leading={"global.tid": identifier, "bound.tid": identifier},
            allocas=allocas,
        )
        builder.block.terminator.attach("dbg", self._location)
        Runtime(builder).fork(entry_point, function, arguments)
        withdraw_promises([caller], {})


def _split_at(builder: Builder, name: str) -> Block:
    """Move what follows the cursor, and the cursor too, to a new block. That may be nothing."""
    block, last = builder.block, builder.block.last
    position = builder.before or (last if last and last.is_terminator else None)
    if position is None:
        rest = block.function.add_block(name, before=block.next)
        builder.jump(rest)
    else:
        rest = edges.split_block(position, name)
    builder.block = rest
    return rest


def withdraw_promises(
    forking: Iterable[Function], sites: Mapping[Function, Iterable[Instruction]]
) -> None:
    """The runtime has memory of its own, and waits for other threads.

    So do the functions that are now `forking`, and those that reach them by way of call `sites`.
    """
    functions = list(forking)
    seen = set(functions)
    for function in functions:
        function.attributes = function.attributes.without(*_BROKEN_BY_FORKING)
        for call in sites.get(function, ()):
            call.attributes = call.attributes.without(*_BROKEN_BY_FORKING)
            if (caller := call.block.function) not in seen:
                seen.add(caller)
                functions.append(caller)


# Clauses


def _clause(name: str, given: Value | int | None) -> Value | None:
    if given is None:
        return None
    if isinstance(given, int):
        if not 0 <= given < 1 << 31:
            raise ContractError(f"create_teams takes {name} from 0 to 2147483647, not {given}")
        return IntegerConstant(INT32, given)
    if not isinstance(checked_value(given).type, IntegerType):
        raise ContractError(
            f"create_teams needs an integer as {name}, but {given!r} is a {given.type}; "
            "convert or compare it first"
        )
    return given


def _push_clauses(
    builder: Builder,
    lower: Value | None,
    upper: Value | None,
    limit: Value | None,
    condition: Value | None,
) -> None:
    """Tell the runtime about the next fork. Zero leaves the choice to it."""
    upper = _as_int32(builder, upper)
    lower = upper if lower is None else _as_int32(builder, lower)
    limit = _as_int32(builder, limit)
    if condition is not None:
        if condition.type != BOOLEAN:
            condition = builder.icmp("ne", condition, 0)
        one = IntegerConstant(INT32, 1)
        upper = builder.select(condition, upper, one, "teams.upper")
        lower = builder.select(condition, lower, one, "teams.lower")
    runtime = Runtime(builder)
    thread = runtime.thread_number()
    runtime.call("__kmpc_push_num_teams_51", runtime.ident(), thread, lower, upper, limit)


def _as_int32(builder: Builder, value: Value | None) -> Value:
    return IntegerConstant(INT32, 0) if value is None else resize(builder, value, INT32, True)
