"""Trying many orders, here or on an executor.

Invariant: each pipeline gives what it would give if it were run alone on the prepared input.

That rules out resuming an order from a copy taken after a common prefix. `loop(a,b)` has no state
"after `a`". And a copy loses the caches, which later passes can observe: `get_cached_result`
misses, a rebuilt forest has forgotten its loops' marks, and more analyses are computed.

What is shared is what no later pass can change: the run that prepares the input, what was seen of
each prefix (for `effects`), and the measurement of a result that comes up again.
"""

from collections.abc import Generator, Sequence
from concurrent.futures import Executor
from functools import partial
from itertools import permutations
from typing import Any, NamedTuple

from looppm.checks.progress import results_of
from looppm.pipeline.parser import parse_pipeline
from looppm.teach.exploring.effects import Activity, Tally, leaves
from looppm.teach.exploring.orders import Order, Piece, pipeline_text, with_adaptors
from looppm.teach.trials import Bench, Outcome

# Each task carries the module, so there should be enough to keep a cluster busy and no more.
_MOST_TASKS = 64


class Trial(NamedTuple):
    """One run."""

    order: Order
    pipeline: str
    is_apart: bool
    """No two pieces share a loop adaptor, so each one's work depends only on those before it."""
    is_ranked: bool = True
    """If not, it is only the start of an order, which is run to see what its passes do."""


class Finding(NamedTuple):
    """What a trial showed, as plain data."""

    outcome: Outcome | None
    activities: list[Activity]
    """One for each piece, if the trial has them apart."""


def plan(orders: Sequence[Order], after: Order) -> list[Trial]:
    """Both groupings of each order, and any pair of passes that no order starts with."""
    ending = with_adaptors(after, together=True)
    trials: dict[str, Trial] = {}
    for order in orders:
        for together in (True, False):
            text = pipeline_text([*with_adaptors(order, together=together), *ending])
            trials[text] = Trial(order, text, is_apart=not together)
    seen = {order[:2] for order in orders}
    pairs = [pair for pair in permutations(dict.fromkeys(orders[0]), 2) if pair not in seen]
    texts = (pipeline_text(with_adaptors(pair, together=False)) for pair in pairs)
    probes = (Trial(*each, True, is_ranked=False) for each in zip(pairs, texts, strict=True))
    return [*trials.values(), *probes]


class Study:
    """All that a worker needs. Pipelines travel as text, so each run has new pass instances."""

    def __init__(self, bench: Bench, names: dict[str, Any], pieces: Order) -> None:
        self._bench = bench
        self._names = names
        self._sizes: dict[Piece, int] = {
            piece: len(leaves(parse_pipeline(piece.text, **names))) for piece in pieces
        }

    def findings(
        self, trials: Sequence[Trial], executor: Executor | None
    ) -> Generator[Finding, None, None]:
        """The finding of each trial, in order."""
        if executor is None:
            yield from map(self._attempt, trials)
            return
        size = -(-len(trials) // _MOST_TASKS)
        batches = (trials[start : start + size] for start in range(0, len(trials), size))
        yield from results_of((partial(self._attempt_all, each) for each in batches), executor)

    def _attempt_all(self, trials: Sequence[Trial]) -> list[Finding]:
        return [self._attempt(trial) for trial in trials]

    def _attempt(self, trial: Trial) -> Finding:
        pipeline = parse_pipeline(trial.pipeline, **self._names)
        tally = Tally(pipeline, [self._sizes[piece] for piece in trial.order if trial.is_apart])
        if not trial.is_ranked:
            self._bench.run(pipeline, [tally])
            return Finding(None, tally.activities)
        return Finding(self._bench.attempt(pipeline, trial.pipeline, tally)[0], tally.activities)
