"""The text of a module, function or loop, for the listeners that print IR."""

from looppm.analyses import Loop
from looppm.core.events import Event, PassReturned
from looppm.core.host import missing_methods
from looppm.core.level import Level
from looppm.core.passes import Pass
from looppm.ir import Dialect
from looppm.ir.dialect import SsaCore


def is_worth_showing(pass_: Pass) -> bool:
    """Whether `pass_` may change the IR by itself, as managers and the verifier do not."""
    return not pass_.is_container and pass_.class_name != "VerifierPass"


def is_invalidated(event: Event) -> bool:
    """Whether the pass that just returned deleted its loop, or put it back on the worklist."""
    if not isinstance(event, PassReturned) or event.level is not Level.LOOP:
        return False
    return event.is_cut_short or event.unit.is_deleted


def dialect_of(event: Event) -> Dialect | None:
    """The dialect of the IR, if it is built on the SSA core."""
    host, module = event.analyses.host, event.analyses.context.module
    return None if missing_methods(host, SsaCore) else host.ssa_dialect(module)


def unit_text(event: Event) -> str:
    """The unit of `event`. A loop that cannot be printed alone is shown in its function."""
    if event.level is Level.LOOP and not is_invalidated(event) and (dialect := dialect_of(event)):
        return _loop_text(event.unit, dialect)
    if event.level is Level.CGSCC:
        return "\n".join(str(event.analyses.host.print_function(each)) for each in event.unit)
    return editable_text(event)


def editable_text(event: Event) -> str:
    """All that a pass on the unit of `event` could edit: its function, or the whole module."""
    if event.function is None:
        return module_text(event)
    return str(event.analyses.host.print_function(event.function))


def module_text(event: Event) -> str:
    """The whole module in which `event` happens."""
    host, context = event.analyses.host, event.analyses.context
    if dialect := dialect_of(event):
        return dialect.module_text(context.module)
    return "\n".join(
        f"; function {context.function_name(function)}\n{host.print_function(function)}"
        for function in context.functions(context.module)
        if host.entry(function) is not None
    )


def _loop_text(loop: Loop, dialect: Dialect) -> str:
    text = "\n" + dialect.blocks_text(loop.function, list(loop.blocks))
    if (preheader := loop.preheader) is not None:
        text = f"\n; Preheader:\n{dialect.blocks_text(loop.function, [preheader])}\n; Loop:{text}"
    if exits := loop.exit_blocks:
        text += f"\n; Exit blocks\n{dialect.blocks_text(loop.function, exits)}"
    return text
