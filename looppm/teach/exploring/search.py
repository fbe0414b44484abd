"""`explore`: try the orders of some passes on one module."""

from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import replace
from typing import Any

from looppm.bridges.bridge import Bridge
from looppm.checks import Runner
from looppm.checks.progress import Progress, require_executor, showing
from looppm.core.analysis import AnalysisLike
from looppm.core.errors import PipelineError
from looppm.core.host import Host
from looppm.core.passes import DefinedPass, Pass, as_pass
from looppm.pipeline.extensions import Extension
from looppm.pipeline.parser import parse_pipeline
from looppm.pipeline.registry import Registry
from looppm.pipeline.running import as_pipeline, host_of
from looppm.teach.costs import Cost
from looppm.teach.exploring.effects import Activity, find_effects, leaves
from looppm.teach.exploring.exploration import Exploration
from looppm.teach.exploring.orders import Order, choose_orders, count_orders, pieces_of
from looppm.teach.exploring.study import Finding, Study, Trial, plan
from looppm.teach.trials import Bench, Outcome, kept

LIMIT = 120  # Every order of five passes.


def explore(
    over: str | Iterable[Any],
    module: Any,
    *,
    host: Host | Bridge | None = None,
    passes: Iterable[Any] = (),
    analyses: Iterable[AnalysisLike[Any]] = (),
    cost: Cost = "weighted",
    runner: Runner | None = None,
    time_limit: float | None = None,
    before: str = "",
    after: str = "",
    limit: int = LIMIT,
    seed: int = 0,
    executor: Executor | None = None,
    progress: Progress | bool = True,
) -> Exploration:
    """Run each order of the passes in `over` on a copy of `module`, and rank the results.

    `over` is text with commas, or a list of names and passes. `before` prepares the input, once,
    and `after` ends every order. Of more than `limit` orders, `seed` picks that many. With a
    `runner`, or a cost that runs `main`, each result must behave as the input does.
    """
    _check(limit, seed, executor)
    host = host_of(module, host)
    text, lent = _as_text(over, kept(passes))
    names = {"passes": lent, "analyses": kept(analyses)}
    registry = Registry(**names)
    pieces, ending = pieces_of(text, registry), pieces_of(after, registry) if after else ()
    orders = choose_orders(pieces, limit, seed)
    trials = plan(orders, ending)
    parse_pipeline(trials[0].pipeline, **names)  # A typo should cost no run.
    preparation = as_pipeline(before, **names) if before else None
    bench = Bench(module, host, cost, runner, time_limit, preparation)

    findings: list[Finding] = []
    pending = Study(bench, names, pieces).findings(trials, executor)
    with showing(progress, "Trying orders") as show, closing(pending):
        show(0, len(trials))
        for finding in pending:
            findings.append(finding)
            show(len(findings), len(trials))
    by_order, activities = _sorted_out(trials, findings)
    effects = find_effects(pieces, activities)
    return Exploration(bench, by_order, effects, count_orders(pieces), seed, str(before))


def _check(limit: int, seed: int, executor: Executor | None) -> None:
    if not isinstance(limit, int) or limit < 1:
        raise ValueError(f"limit= is the number of orders to try, 1 or more, not {limit!r}")
    if not isinstance(seed, int):
        raise TypeError(f"seed= takes an integer, not {seed!r}")
    require_executor(executor)


def _as_text(over: str | Iterable[Any], passes: Any) -> tuple[str, Any]:
    """`over` as text, and `passes` with those that `over` holds as objects."""
    if not isinstance(over, Iterable):
        raise TypeError(f'over takes text such as "licm,loop-rotate", or a list, not {over!r}')
    given = [over] if isinstance(over, str) else list(over)
    parts = [part if isinstance(part, str) else as_pass(part) for part in given]
    text = ",".join(map(str, parts))
    if not text.strip():
        raise PipelineError("there are no passes to order; name some, as in licm,loop-rotate")
    objects = [leaf for part in parts if isinstance(part, Pass) for leaf in leaves(part)]
    if objects and isinstance(passes, tuple):
        named = [each if isinstance(each, Extension) else as_pass(each) for each in passes]
        lent = (*map(_without_settings, objects), *named)
        passes = tuple({id(getattr(each, "definition", each)): each for each in lent}.values())
    return text, passes


def _without_settings(pass_: Pass) -> Pass:
    """The text spells them out, and must not lend them to other mentions of the name."""
    return replace(pass_, settings={}) if isinstance(pass_, DefinedPass) else pass_


def _sorted_out(
    trials: Sequence[Trial], findings: Sequence[Finding]
) -> tuple[list[list[Outcome]], dict[Order, Activity]]:
    """Each order's outcomes, together and then apart, and what each prefix's last piece did."""
    by_order: dict[Order, list[Outcome]] = {}
    activities: dict[Order, Activity] = {}
    for trial, finding in zip(trials, findings, strict=True):
        if finding.outcome is not None:
            by_order.setdefault(trial.order, []).append(finding.outcome)
        for length, activity in enumerate(finding.activities, 1):
            activities.setdefault(trial.order[:length], activity)
    return list(by_order.values()), activities
