"""The result of `explore`: a ranking, groups of equal results, and how the passes interact."""

from collections import Counter
from collections.abc import Iterator, Sequence

from looppm.core.errors import plural
from looppm.teach import layout
from looppm.teach.exploring.effects import Effect
from looppm.teach.layout import figure
from looppm.teach.trials import Bench, Outcome

_MOST_GROUPS = 10
_MOST_MEMBERS = 3
_MOST_CONTRASTS = 3
_BESIDE_THE_RESULT = ("analyses", "time")
"""The costs that may differ between equal results."""


class Exploration:
    """What came of trying many orders. `explore` makes these."""

    def __init__(
        self,
        bench: Bench,
        by_order: Sequence[Sequence[Outcome]],
        effects: list[Effect],
        possible: int,
        seed: int,
        before: str,
    ) -> None:
        self.start = bench.start
        """The costs of the prepared input."""
        self.outcomes = sorted((each for order in by_order for each in order), key=_rank)
        """One for each pipeline, best first. Those that change the behavior come last."""
        self.groups = _grouped(self.outcomes, by_cost=bench.cost_name not in _BESIDE_THE_RESULT)
        """The outcomes with the same result, best first."""
        self.adaptors = [(order[0], order[1]) for order in by_order if len(order) == 2]
        """For each order with loop passes in a row, the outcomes together and apart."""
        self.effects = effects
        """Which pass enables or disables which."""
        self.tried = len(by_order)
        """How many orders were run."""
        self.possible = possible
        """How many orders there are."""
        self._seed, self._before, self._is_blind = seed, before, bench.is_blind

    @property
    def best(self) -> Outcome:
        """The first of `outcomes`."""
        return self.outcomes[0]

    def report(self, *, verbose: bool = False) -> str:
        """The findings as text. `verbose` shortens no list."""
        parts = (self._summary(), self._ranking(verbose), self._effects(), self._adaptors(verbose))
        return "\n\n".join(filter(None, map(layout.joined, parts)))

    def __str__(self) -> str:
        return self.report()

    def __repr__(self) -> str:
        return f"<Exploration of {plural(self.tried, 'order')}: best is {self.best.pipeline}>"

    def _repr_html_(self) -> str:
        return layout.as_html(str(self))

    def _summary(self) -> Iterator[str]:
        orders = plural(self.tried, "order")
        if self.tried < self.possible:
            orders = f"{self.tried} of {self.possible:,} orders (seed {self._seed})"
        pipelines = plural(len(self.outcomes), "pipeline")
        yield f"Tried {orders} as {pipelines}, and got {plural(len(self.groups), 'result')}."
        if self._before:
            yield f"The input was prepared by {self._before}."
        if self._is_blind:
            yield layout.BLIND_WARNING

    def _ranking(self, verbose: bool) -> Iterator[str]:
        groups = self.groups if verbose else _ends(self.groups)
        ranks = {id(group): rank for rank, group in enumerate(self.groups, 1)}
        blank = [""] * len(self.start.costs)
        rows = [["", *map(figure, self.start.costs.values()), "(the input)"]]
        for previous, group in zip([None, *groups], groups, strict=False):
            if previous and (skipped := ranks[id(group)] - ranks[id(previous)] - 1):
                rows.append(["...", *blank, f"({plural(skipped, 'more result')})"])
            is_short = len(group) <= _MOST_MEMBERS + 1  # "And 1 more" would save no line.
            shown = group if verbose or is_short else group[:_MOST_MEMBERS]
            for outcome in shown:
                rank = str(ranks[id(group)]) if outcome is group[0] else "="
                costs = map(figure, outcome.costs.values())
                rows.append([rank + "!" * outcome.changes_behavior, *costs, outcome.pipeline])
            if rest := len(group) - len(shown):
                rows.append(["=", *blank, f"(and {rest} more)"])
        headings = ["rank", *self.start.costs, "pipeline"]
        yield from layout.table(headings, rows, numbers=range(len(headings) - 1))
        if "spread" in self.start.costs:
            yield self._noise()
        if wrong := sum(outcome.changes_behavior for outcome in self.outcomes):
            yield f"! After {plural(wrong, 'pipeline')}, {layout.BEHAVIOR_WARNING}."
        notes = Counter(note for outcome in self.outcomes for note in outcome.unchecked)
        yield from (f"After {plural(count, 'pipeline')}, {note}." for note, count in notes.items())

    def _noise(self) -> str:
        best = self.best
        close = sum(
            first.cost - best.cost <= max(first.costs["spread"], best.costs["spread"])
            for first, *_ in self.groups[1:]
        )
        doubt = f"The spread is too wide to tell the first from {plural(close, 'other result')}."
        return "Times are in milliseconds." + (f" {doubt}" if close else "")

    def _effects(self) -> Iterator[str]:
        if not self.effects:
            yield "No pass was seen to enable or disable another."
        for effect in self.effects:
            verb = "enables" if effect.enables else "disables"
            context = f", after {','.join(effect.after)}" if effect.after else ""
            counts = f"{plural(effect.changes_with, 'change')} instead of {effect.changes_without}"
            yield f"{effect.cause} {verb} {effect.target}{context}: {counts} in {effect.function}"
            if effect.reason:
                when = "otherwise" if effect.enables else "then"
                yield f"    {when} it declines, because {effect.reason}"

    def _adaptors(self, verbose: bool) -> Iterator[str]:
        if not self.adaptors:
            return
        ranks = {each.pipeline: rank for rank, group in enumerate(self.groups) for each in group}
        unlike = [(a, b) for a, b in self.adaptors if ranks[a.pipeline] != ranks[b.pipeline]]
        cheaper = sum(together.cost < apart.cost for together, apart in self.adaptors)
        dearer = sum(together.cost > apart.cost for together, apart in self.adaptors)
        yield (
            "One loop pipeline against separate adaptors: the results differ in "
            f"{len(unlike)} of {plural(len(self.adaptors), 'order')}."
        )
        if cheaper or dearer:
            yield f"One pipeline costs less in {cheaper}, and more in {dearer}."
        widest = sorted(unlike, key=lambda pair: -abs(pair[0].cost - pair[1].cost))
        pairs = self.adaptors if verbose else widest[:_MOST_CONTRASTS]
        rows = [[figure(each.cost), each.pipeline] for pair in pairs for each in pair]
        if rows:
            yield from layout.table([next(iter(self.start.costs)), "pipeline"], rows, numbers=[0])


def _rank(outcome: Outcome) -> tuple[float, ...]:
    """The other costs break ties."""
    return outcome.changes_behavior, *outcome.costs.values()


def _grouped(outcomes: list[Outcome], by_cost: bool) -> list[list[Outcome]]:
    """A cost that depends on the result alone may see more of it than the host shows."""
    groups: dict[tuple[str, float], list[Outcome]] = {}
    for outcome in outcomes:
        groups.setdefault((outcome.digest, outcome.cost if by_cost else 0), []).append(outcome)
    return list(groups.values())


def _ends(groups: list[list[Outcome]]) -> list[list[Outcome]]:
    """The best few, and the worst."""
    return groups if len(groups) <= _MOST_GROUPS else [*groups[: _MOST_GROUPS - 2], groups[-1]]
