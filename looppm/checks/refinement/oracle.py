"""One run, in which each function without a body is an oracle within its attributes.

A call that may write is an *event*: both versions must make the same ones in the same order, with
the same memory in reach, and each overwrites what it may. A call that only reads is a function of
its arguments and of that memory, so it may be moved, merged or dropped. One that only writes may be
repeated. Any that is not promised to return sometimes does not. The functions of the interpreter's
C library are no oracles, but do what C says.
"""

import zlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from looppm import ir
from looppm.checks.refinement.callees import Callee, allowed_by, callee_of, is_builtin
from looppm.checks.refinement.inputs import Version, Versions
from looppm.checks.refinement.outcomes import (
    OWN_STORAGE,
    Event,
    Outcome,
    Shown,
    comparable,
    comparable_cell,
)
from looppm.checks.refinement.sampling import Sampler
from looppm.checks.refinement.world import World
from looppm.interpreter import Ending, MemoryObject, Pointer, Stop, Unknown
from looppm.interpreter.code import Access, Call, Routine
from looppm.interpreter.library import COMPARISONS, is_modeled
from looppm.interpreter.promises import AliasClaim, Promise
from looppm.interpreter.values import NOWHERE, undefined
from looppm.ir import MemoryEffects, ModRef

RETURNS, UNWINDS, STOPS = "returns", "unwinds", "does not return"
_COST_OF_A_CALL = 40
_VERBS = {ModRef.READ: "read", ModRef.WRITE: "write", ModRef.READ_WRITE: "read or write"}
_Pointers = Sequence[tuple[MemoryObject, Mapping[str, Any]]]
_POINTER = ir.PointerType()


class Run(World):
    """Runs its version once."""

    def __init__(self, versions: Versions, version: Version, sampler: Sampler, limit: int) -> None:
        super().__init__(versions, version, sampler, limit)
        self.events: list[Event] = []
        self.doubt = ""
        """Why a difference from this run would prove nothing."""
        self.claims: dict[tuple[MemoryObject, int], dict[AliasClaim, bool]] | None = None
        """If they are to be checked: the claims about each byte, and whether each wrote it."""
        self.library_calls: Counter[tuple[str, str]] = Counter()
        """The name and arguments of each call of the C library that a pass may know better."""
        self.modeled_calls: Counter[str] = Counter()
        """How often it called each function that the interpreter has."""
        self.silent_fates: dict[str, None] = {}
        """The answers that say whether the calls that only read return, if they need not."""
        self._silent_calls: dict[str, str] = {}
        self._last_writes: dict[str, Any] = {}
        self._hidden_era = 0
        self._effects_of_calls: set[MemoryEffects] = set()

    def outcome(self) -> Outcome:
        """Run the function."""
        routine, limit = self.version.routine, self.steps_left
        try:
            types = routine.signature.parameters
            result = self.run(routine, list(map(self.from_plain, self.input.arguments, types)))
            stop = Stop(Ending.RETURNED, value=result)
            stop.place = self.last_place
        except Stop as error:
            stop = error.with_traceback(None)
        steps, self.steps_left = limit - self.steps_left, 1 << 60
        if reason := self._broken_attribute(stop):
            stop = undefined(f"it is {reason}")
        value, memory = stop.value, {}
        if stop.ending in (Ending.RETURNED, Ending.UNWOUND):
            memory = self._final_memory(stop)
        if stop.ending is Ending.RETURNED:
            value = comparable(value, routine.signature.result)
        seen = (self.events, memory, self._silent_calls, self._last_writes)
        return Outcome(stop.ending, value, stop.reason, stop.place, *seen, steps)

    def _final_memory(self, stop: Stop) -> dict[str, Any]:
        gone = {"byval", "dead_on_unwind" if stop.ending is Ending.UNWOUND else "dead_on_return"}
        parameters = self.versions.parameters
        kept = [
            e for n, e in sorted(self.objects.items()) if gone.isdisjoint(parameters.get(n, ()))
        ]
        targets = self.reachable([*_targets([stop.value]), *kept])
        self.label(targets, "the end")
        return self.contents(targets)

    def _broken_attribute(self, stop: Stop) -> str | None:
        """A promise of the function's heading that this run has shown to be false."""
        routine, old = self.version.routine, self.versions.before.routine
        if stop.ending is Ending.EXITED and "willreturn" in routine.attributes:
            return "willreturn, but makes a call that does not return"
        if stop.ending is not Ending.RETURNED or routine.heading == old.heading:
            return None
        allowed, used = routine.attributes.memory, MemoryEffects()
        for effects in self._effects_of_calls:
            used |= MemoryEffects(ModRef.NONE, effects.inaccessible, effects.other)
        for name, target in self.objects.items():
            access = _access_to(target) if target.is_writable else ModRef.NONE
            if name not in self.versions.parameters and name not in self.input.aliased:
                used |= MemoryEffects(other=access)
            elif name not in self.input.aliased and "byval" not in self.versions.parameters[name]:
                used |= MemoryEffects(arguments=access)
                promised = routine.parameter_attributes[int(name.removeprefix("arg"))]
                was_allowed = access in allowed_by(self.versions.parameters[name])
                if was_allowed and access not in allowed_by(promised):
                    return (
                        f"promised not to {_VERBS[access & ~allowed_by(promised)]} {name}, but does"
                    )
        # What breaks the old promise too is not the fault of the new one.
        if used | allowed != allowed and used | old.attributes.memory == old.attributes.memory:
            return "promised not to access memory as it does"
        return None

    # Accesses

    def load(self, pointer: Any, access: Access) -> Any:
        value = super().load(pointer, access)
        if access.claim and self.claims is not None:
            self._note_claim(pointer, access, is_write=False)
        if access.is_invariant and self.version is self.versions.before:
            if pointer.target.storage in OWN_STORAGE:
                self.doubt = "an invariant load of its own memory"
            elif pointer.target.name not in self.input.read_only:
                self.input.read_only.append(pointer.target.name)
        if access.is_volatile:
            key = self._add_event("a volatile load", [comparable(pointer, _POINTER)], access.place)
            if pointer.target.storage not in OWN_STORAGE:
                return self._answer(key, access.codec.type, access.promise)
        return value

    def store(self, pointer: Any, access: Access, value: Any) -> None:
        self.write_cells(pointer, access.codec.encode(value), access.alignment)
        if access.claim and self.claims is not None:
            self._note_claim(pointer, access, is_write=True)
        if access.is_volatile:
            arguments = [comparable(pointer, _POINTER), comparable(value, access.codec.type)]
            self._add_event("a volatile store", arguments, access.place)

    def _note_claim(self, pointer: Pointer, access: Access, *, is_write: bool) -> None:
        assert self.claims is not None
        assert access.claim is not None
        for offset in range(pointer.offset, pointer.offset + access.codec.size):
            claims = self.claims.setdefault((pointer.target, offset), {})
            for other, has_written in claims.items():
                if (is_write or has_written) and access.claim.may_exclude(other):
                    self.doubt = "accesses that overlap against their metadata"
            claims[access.claim] = is_write or claims.get(access.claim, False)

    def print(self, text: str | bytes) -> None:
        self._add_event("print", [text], "")

    def _add_event(self, name: str, arguments: Sequence[Any], place: str) -> str:
        """Note an event that reads no memory, and return what both versions call it."""
        self.spend(_COST_OF_A_CALL // 2)
        key = f"call {len(self.events) + 1} ({name})"
        self.events.append(Event(name, tuple(arguments), {}, place, None))
        if self.input.answers.get(f"{key} ends") == STOPS:
            raise Stop(Ending.EXITED, f"{key} {STOPS}")
        return key

    # Calls

    def runs_body_of(self, routine: Routine) -> bool:
        return bool(routine.blocks) and not routine.is_interposable

    def passed(self, routine: Routine, arguments: list[Any]) -> list[Any]:
        targets = list(_targets(arguments))
        for argument, attributes in zip(arguments, routine.parameter_attributes, strict=False):
            if "noalias" in attributes and isinstance(argument, Pointer):
                target = argument.target
                if target is not NOWHERE and (targets.count(target) > 1 or target.name[0] == "@"):
                    self.doubt = "noalias arguments that may overlap"
        return super().passed(routine, arguments)

    def call_outside(self, call: Call, routine: Routine, arguments: list[Any]) -> Any:
        self.spend(_COST_OF_A_CALL)
        if is_known_to_compilers(call, routine, arguments):
            return self._call_library(call, routine, arguments)
        callee = callee_of(call, routine, self.versions)
        if call.claim:
            self.doubt = "a call with alias metadata"
        pointers = [
            (each.target, callee.parameter(index))
            for index, each in enumerate(arguments)
            if isinstance(each, Pointer) and each.target is not NOWHERE
        ]
        shown = tuple(map(comparable, arguments, call.argument_types))
        self._effects_of_calls.add(callee.memory)
        if callee.is_in_library:
            self.library_calls[routine.name, _key_of(shown)] += 1
        if callee.access is ModRef.WRITE:
            key = self._write_only(callee, shown, pointers)
        elif callee.access is ModRef.READ_WRITE:
            key = self._event(callee, shown, pointers)
        else:
            key = self._read_only(callee, shown, pointers)
        self._meet_fate(key, callee)
        for index, argument in enumerate(arguments):
            if "returned" in callee.parameter(index):
                return argument
        if call.type == ir.VOID:
            return None
        result = self._answer(key, call.type, callee.promise)
        if "noalias" in callee.result and isinstance(result, Pointer) and result.address:
            result = self.allocate(self.versions.span // 64)
            result.target.blank, self.labels[result.target] = None, f"the result of {key}"
        return result

    def _call_library(self, call: Call, routine: Routine, arguments: list[Any]) -> Any:
        result = super().call_outside(call, routine, arguments)
        self.modeled_calls[routine.name] += 1
        if routine.name in COMPARISONS and result:  # C fixes only the sign.
            shown = tuple(map(comparable, arguments, call.argument_types))
            self.library_calls[routine.name, _key_of(shown)] += 1
        if routine.name == "free" and arguments[0].target.storage == "outside":
            self._add_event("@free", [comparable(arguments[0], _POINTER)], call.place)
        return result

    def _in_reach(self, callee: Callee, pointers: _Pointers, use: ModRef) -> list[MemoryObject]:
        targets = [target for target, its in pointers if use in callee.access_through(its)]
        if use not in callee.memory.other:
            return targets
        return list(dict.fromkeys([*self.reachable([*targets, *self.outside()]), *self.shared]))

    def _event(self, callee: Callee, shown: tuple[Any, ...], pointers: _Pointers) -> str:
        moment = f"call {len(self.events) + 1}"
        key, era = f"{moment} ({callee.name})", f" after {moment}"
        outside = self.outside()
        seen = self.reachable([*(target for target, _ in pointers), *outside])
        self.label(seen, moment)
        memory = self.contents(self._in_reach(callee, pointers, ModRef.READ))
        fate = f"{key} ends" if callee.may_stop else None
        self.events.append(Event(callee.name, shown, memory, callee.call.place, fate))
        for target in self._in_reach(callee, pointers, ModRef.WRITE):
            self.clobber(target, era)
        if ModRef.WRITE in callee.memory.other:
            self.shared_era = era
            kept = [
                target for target, its in pointers if "captures" not in its and "byval" not in its
            ]
            self.shared |= dict.fromkeys(self.reachable([*kept, *outside]))
        if ModRef.WRITE in callee.memory.inaccessible:
            self._hidden_era = len(self.events)
        return key

    def _read_only(self, callee: Callee, shown: tuple[Any, ...], pointers: _Pointers) -> str:
        text = f"{callee.name}({', '.join(map(_key_of, shown))})"
        if "speculatable" not in callee.attributes:
            self._silent_calls.setdefault(text, callee.call.place)
        state: set[str] = set()
        for target in dict.fromkeys(self._in_reach(callee, pointers, ModRef.READ)):
            state.update(self._changes(target))
        if ModRef.READ in callee.memory.other:
            state.add(self.shared_era)
        if ModRef.READ in callee.memory.inaccessible:
            state.add(f"{self._hidden_era} {sorted(self._last_writes)}")
        self._doubt_unknowns(shown)
        key = f"{text} in state {zlib.crc32(ascii(sorted(state)).encode()):x}" if state else text
        if callee.may_stop:
            self.silent_fates[f"{key} ends"] = None
        return key

    def _changes(self, target: MemoryObject) -> Iterator[str]:
        """How `target` differs from a shared object that nothing has touched."""
        name = "own" if target.storage in OWN_STORAGE else target.name
        if target.is_writable and self.eras.get(target, "") != self.shared_era:
            yield f"{name}{self.eras.get(target, '')}"
        if target.was_written:
            self.spend(len(target.cells) // 2)
            initial = self.initial_cells(target) if target.blank is None else {}
            for offset, cell in target.cells.items():
                cell = comparable_cell(cell)
                if cell is not target.blank and cell != comparable_cell(initial.get(offset)):
                    self._doubt_unknowns(cell)
                    yield f"{name} {offset} {_key_of(cell)}"

    def _write_only(self, callee: Callee, shown: tuple[Any, ...], pointers: _Pointers) -> str:
        key = f"{callee.name}({', '.join(map(_key_of, shown))})"
        self._doubt_unknowns(shown)
        if callee.may_stop:  # It may be repeated, but neither dropped nor invented.
            self._last_writes[key] = ()
        if callee.memory.inaccessible or callee.memory.other:
            self._last_writes[callee.name] = shown
        for target, attributes in pointers:
            if ModRef.WRITE in callee.access_through(attributes):
                if target.storage in OWN_STORAGE:
                    self.labels[target] = "a local"
                self.clobber(target, f" after {key}")
                if target.storage not in OWN_STORAGE:
                    self._last_writes[f"{callee.name} on {target.name}"] = shown
        return key

    def _doubt_unknowns(self, value: Any) -> None:
        if isinstance(value, tuple):
            for member in value:
                self._doubt_unknowns(member)
        elif isinstance(value, Unknown):
            self.doubt = "a call that is given poison or undef"

    def _meet_fate(self, key: str, callee: Callee) -> None:
        if not (callee.may_stop or callee.may_unwind):
            return
        answers, name = self.input.answers, f"{key} ends"
        if name not in answers:
            chance = self.sampler.random.random() if len(answers) < 24 else 0.5
            old, new = (e.routine.attributes for e in (self.versions.before, self.versions.after))
            odds = {
                e: 0.2 if e in new and e not in old else 0.02 for e in ("nounwind", "willreturn")
            }
            unwinds = chance < (0.2 if callee.call.has_handler else odds["nounwind"])
            stops = chance > 1 - odds["willreturn"]
            answers[name] = UNWINDS if unwinds else STOPS if stops else RETURNS
        if answers[name] == UNWINDS and callee.may_unwind:
            raise Stop(Ending.UNWOUND, f"{key} throws")
        if (answers[name] == STOPS and callee.may_stop) or "noreturn" in callee.attributes:
            is_event = ModRef.WRITE in callee.access
            raise Stop(Ending.EXITED if is_event else Ending.TRAPPED, f"{key} {STOPS}")

    def _answer(self, key: str, type: ir.Type, promise: Promise) -> Any:
        name = f"{key} gives {type}"
        is_new = name not in self.input.answers
        if is_new:
            self.input.answers[name] = self.sampler.value(type, promise)
        value = self.from_plain(self.input.answers[name], type)
        if is_new:
            self.note(f"{key} gives {comparable(value, type)!r}")
        return value


def is_known_to_compilers(call: Call, routine: Routine, arguments: Sequence[Any]) -> bool:
    """Whether this calls a C function that a pass may fold or replace, so that it is no oracle."""
    if routine.name == "printf" and not any(e.blank == 0 for e in _targets(arguments[:1])):
        return False  # A format that is drawn at random would suit no arguments.
    is_oracle = routine.name in ("exit", "abort") or not is_builtin(call, routine)
    return not is_oracle and is_modeled(routine.name, call)


def _access_to(target: MemoryObject) -> ModRef:
    read = ModRef.READ if target.was_read else ModRef.NONE
    return read | ModRef.WRITE if target.was_written else read


def _targets(values: Sequence[Any]) -> Iterator[MemoryObject]:
    return (each.target for each in values if isinstance(each, Pointer))


def _key_of(value: Any) -> str:
    """`value` as text that is the same in both versions."""
    if isinstance(value, tuple):
        return f"({', '.join(map(_key_of, value))})"
    is_own_pointer = isinstance(value, Shown) and isinstance(value.key, tuple)
    return f"a local{value.key[1]:+}" if is_own_pointer else repr(value)
