"""One trial: a random program goes through a random pipeline, and must still do the same.

A seed determines the IR, the program, the pipeline and the arguments.
"""

import json
from collections import Counter
from functools import cache
from random import Random

import looppm
from examples.tiny.bridge import TinyBridge
from examples.tiny.parser import parse
from looppm.core import events
from looppm.observe import VerifyEach
from looppm.pipeline.registry import Registry
from support.bridged import languages
from support.bridged.interpreter import Machine
from support.bridged.programs import random_module, random_number
from support.bridged.tiny import TinyMachine, random_source

_PREPARATIONS = (
    "",
    "default",
    "instsimplify,simplifycfg,early-cse,loop(loop-rotate)",
    "instsimplify,simplifycfg,early-cse,loop(loop-rotate,licm),instsimplify,simplifycfg,adce",
)
_NEST_PASSES = ("loop-interchange", "loop-tile", "loop-fusion", "loop-distribute")
_NUMBERS = {"threshold": (0, 60, 300), "size": (2, 3, 4), "count": (2, 3, 4)}
_KEPT_BY_ALL = ("return", "endless", "out of fuel")


@cache
def transforms():
    """Every built-in pass on functions or loops that may change something, by name."""
    return {
        name: pass_
        for name, by_level in Registry().passes.items()
        for level, pass_ in by_level.items()
        if level.is_within(looppm.Level.FUNCTION)
        and not name.startswith(("print", "no-op", "verify"))
    }


def random_pipeline(random, favors_nests):
    """Often it starts with the cleanup that the more demanding passes need."""
    names = random.choices(list(transforms()), k=random.randint(2, 6))
    if favors_nests and random.random() < 0.6:
        names[0] = random.choice(_NEST_PASSES)
    steps = [random.choice(_PREPARATIONS), *(_step(random, transforms()[name]) for name in names)]
    text = f"function({','.join(filter(None, steps))})"
    if random.random() < 0.15:
        return f"{text},default<O{random.randint(1, 3)}>"
    return text.replace("),loop(", ",") if random.random() < 0.5 else text


def _step(random, pass_):
    chosen = [each for each in pass_.options if each.name in _NUMBERS or each.type is bool]
    words = [
        f"{each.name}={random.choice(_NUMBERS[each.name])}"
        if each.name in _NUMBERS
        else random.choice(["", "", "no-"]) + each.name
        for each in chosen
        if (each.name == "size" or random.random() < 0.5) and not each.name.startswith("O")
    ]
    text = f"{pass_.name}<{';'.join(words)}>" if words else pass_.name
    return text if pass_.level.name == "function" else f"loop({text})"


class _Watcher:
    """Notes the passes that edit a function, and verifies it after each of those."""

    def __init__(self):
        self.tally, self._verify, self._version = Counter(), VerifyEach(), None

    def __call__(self, event):
        if isinstance(event, events.PassStarted | events.PassReturned) and event.function is None:
            pass
        elif isinstance(event, events.PassStarted) and not event.pass_.is_container:
            self._version = event.function.version
        elif isinstance(event, events.PassReturned) and not event.pass_.is_container:
            if event.function.version == self._version:
                return
            self.tally[event.pass_.name] = 1
        self._verify(event)


class Trial:
    """Of five seeds, one gives a program of Tiny, two of Bril, and two of a random IR."""

    def __init__(self, seed):
        random = Random(seed)
        self.seed, self.kind = seed, ("Tiny", "Bril", "Bril", "other", "other")[seed % 5]
        self.language = languages.Language()
        if self.kind == "Bril":
            self.language.traps_are_undefined = random.random() < 0.4
        elif self.kind == "other":
            self.language = languages.random_language(random)
        is_wild = random.random() < (0.25 if self.language.traps_are_undefined else 0.7)
        if self.kind == "Tiny":
            self.program = random_source(random)
        else:
            self.program = random_module(random, self.language, is_wild)
        self.pipeline = random_pipeline(random, self.language.traps_are_undefined)
        self.arguments = [[random.randint(1, 4), random.randint(1, 4)]] + [
            [random_number(random, self.language.width, is_wild=True) for _ in "nm"] for _ in "abc"
        ]

    def optimized(self, pipeline, listeners=()):
        """The program after `pipeline`."""
        if self.kind == "Tiny":
            module, bridge = parse(self.program), TinyBridge()
        elif self.kind == "Bril":
            module, bridge = languages.to_bril(self.program), languages.bril_bridge(self.language)
        else:
            module, bridge = dict(self.program), self.language
        looppm.run(pipeline, module, host=bridge, listeners=listeners)
        return (
            languages.from_bril(json.loads(json.dumps(module))) if self.kind == "Bril" else module
        )

    def machine(self, module=None):
        """One that runs `module`, or the original."""
        if self.kind == "Tiny":
            return TinyMachine(module or parse(self.program))
        return Machine(module or self.program, self.language)

    def run(self):
        """Assert that nothing changes, and count the passes that fired and how the runs ended."""
        watcher = _Watcher()
        tally = watcher.tally
        try:
            before = self.machine()
            after = self.machine(self.optimized(self.pipeline, [watcher]))
            for arguments in self.arguments:
                tally[f"ended: {self._compare(before, after, arguments)}"] += 1
        except Exception as error:
            error.add_note(f"see the program with: scripts/fuzz_bridges.py --show {self.seed}")
            raise
        return tally

    def _compare(self, before, after, arguments):
        expected = before.run(arguments)
        if self._breaks_a_promise(expected):
            return "undefined"
        is_finite = expected.ending not in ("endless", "out of fuel")
        actual = after.run(arguments, 20 * expected.steps + 1000 if is_finite else expected.steps)
        if is_finite:
            assert actual.ending == expected.ending, f"on {arguments}"
            assert actual.output == expected.output, f"on {arguments}"
        else:
            shared = min(len(actual.output), len(expected.output))
            assert actual.output[:shared] == expected.output[:shared], f"on {arguments}"
            is_stuck = actual.ending in ("endless", "out of fuel")
            assert is_stuck or expected.ending == "out of fuel", f"it ends on {arguments}"
            assert is_stuck or shared == len(expected.output), f"output is lost on {arguments}"
        return "return" if expected.ending.startswith("return") else expected.ending

    def _breaks_a_promise(self, outcome):
        language = self.language
        return (
            (language.traps_are_undefined and outcome.ending not in _KEPT_BY_ALL)
            or (language.signed_overflow_is_undefined and outcome.has_overflowed)
            or (language.loops_must_progress and outcome.ending == "endless")
            or (self._has_promises and outcome.ending == "out of fuel")  # It may yet break one.
        )

    @property
    def _has_promises(self):
        promises = ("traps_are_undefined", "signed_overflow_is_undefined", "loops_must_progress")
        return any(getattr(self.language, each) for each in promises)
