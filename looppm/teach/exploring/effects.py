"""Which pass enables or disables which.

Take two runs that agree up to `b`, except that one has `a` just before it: `p,b` and `p,a,b`. If
`b` makes more changes to some function in the second, `a` enables it; if fewer, `a` disables it.
Both can be true, in different functions or after different prefixes `p`.

Only runs with separate adaptors count. In `loop(b,c)`, what `b` finds in an outer loop depends on
what `c` did to the inner ones, so `b`'s work is no property of the passes before it.
"""

import copy
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from looppm import ir
from looppm.core import events
from looppm.core.passes import Pass
from looppm.pipeline.fingerprint import Fingerprint
from looppm.teach.exploring.orders import Order


@dataclass
class Work:
    """What one piece of an order did to one function."""

    changes: int = 0
    """Each remark of something done is one, and so is an edit without a remark."""
    refusals: Counter[str] = field(default_factory=Counter)


Activity = dict[str, Work]
"""By the name of the function."""


@dataclass(frozen=True)
class Effect:
    """Running `cause` first changes how much `target` does, with the clearest case of that."""

    cause: str
    enables: bool
    """If False, it disables."""
    target: str
    after: tuple[str, ...]
    """The passes that ran before both."""
    function: str
    changes_without: int
    changes_with: int
    reason: str
    """Why `target` declined in the run where it did less, if it said."""


class Tally:
    """A listener that counts what each piece of an order does.

    The pieces have `sizes` passes each. Those that an adaptor adds by itself belong to none.
    """

    needs_live_run = True

    def __init__(self, pipeline: Pass, sizes: Sequence[int]) -> None:
        # Events name passes, not places, so each place needs an object of its own.
        for container in (each for each in pipeline.walk() if each.is_container):
            container.passes = [copy.copy(inner) for inner in container.passes]
        self.activities: list[Activity] = [defaultdict(Work) for _ in sizes]
        owners = (
            each for each, size in zip(self.activities, sizes, strict=True) for _ in range(size)
        )
        self._owners = dict(zip(map(id, leaves(pipeline)), owners, strict=False))
        self._state: Any = None
        self._has_remarked = False

    def __call__(self, event: events.Event) -> None:
        match event:
            case events.PassStarted() if id(event.pass_) in self._owners:
                self._state, self._has_remarked = _state(event), False
            case events.Remark() if id(event.pass_) in self._owners:
                if event.is_declined:
                    self._work(event).refusals[event.message] += 1
                else:
                    self._work(event).changes += 1
                    self._has_remarked = True
            case events.PassReturned() if id(event.pass_) in self._owners:
                if not self._has_remarked and self._has_edited(event):
                    self._work(event).changes += 1

    def _work(self, event: events.Remark | events.PassReturned) -> Work:
        function, context = event.function, event.analyses.context
        name = "the module" if function is None else context.function_name(function)
        return self._owners[id(event.pass_)][name]

    def _has_edited(self, event: events.PassReturned) -> bool:
        """A pass may give up its analyses to be safe, so look at the code if it can be seen."""
        if event.preserved.are_all_preserved:
            return False
        return self._state is None or self._state != _state(event)


def leaves(pipeline: Pass) -> list[Pass]:
    """The passes of `pipeline` that do work of their own."""
    return [each for each in pipeline.walk() if not each.is_container]


def _state(event: events.Event) -> list[Any] | None:
    """Something that differs after an edit to the unit, or None if the host would not show one."""
    host, function = event.analyses.host, event.function
    states: list[Any] = []
    for each in host.functions(event.unit).values() if function is None else [function]:
        if isinstance(each, ir.Function):
            states.append((each, each.version))
        elif (seen := Fingerprint(host, each)).is_opaque:
            return None
        else:
            states.append((seen.successors, seen.code, seen.text))
    return states


def find_effects(pieces: Order, activities: Mapping[Order, Activity]) -> list[Effect]:
    """`activities` has, for each prefix of an order that was run, what its last piece did."""
    clearest: dict[tuple[int, int, bool], Effect] = {}
    for prefix, activity in activities.items():
        control = activities.get((*prefix[:-2], prefix[-1]))
        if len(prefix) < 2 or prefix[-2] == prefix[-1] or control is None:
            continue
        for case in _cases(prefix, control, activity):
            key = (pieces.index(prefix[-2]), pieces.index(prefix[-1]), case.enables)
            clearest[key] = min(clearest.get(key, case), case, key=_obscurity)
    return [clearest[key] for key in sorted(clearest, key=lambda key: (not key[2], key))]


def _cases(prefix: Order, control: Activity, activity: Activity) -> Iterator[Effect]:
    *after, cause, target = (piece.text for piece in prefix)
    for function in control | activity:
        old, new = control.get(function, Work()), activity.get(function, Work())
        if old.changes != new.changes:
            enables = new.changes > old.changes
            less, more = (old, new) if enables else (new, old)
            reasons = less.refusals - more.refusals
            reason = max(reasons, key=reasons.__getitem__, default="")
            counts = old.changes, new.changes
            yield Effect(cause, enables, target, tuple(after), function, *counts, reason)


def _obscurity(case: Effect) -> tuple[int, bool, bool]:
    """The clearest case needs the fewest other passes, has a reason, and is all or nothing."""
    return len(case.after), not case.reason, min(case.changes_without, case.changes_with) > 0
