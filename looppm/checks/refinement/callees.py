"""What a function without a body may do, from the attributes of the call and its callee."""

import re
from collections.abc import Mapping
from typing import Any

from looppm.checks.refinement.inputs import Versions
from looppm.interpreter.code import Call, Routine
from looppm.interpreter.promises import promised_by
from looppm.interpreter.values import unsupported
from looppm.ir import ModRef

_ALLOWED = {"readnone": ModRef.NONE, "readonly": ModRef.READ, "writeonly": ModRef.WRITE}
_MORE_OF_THE_LIBRARY = re.compile(
    r"is(alnum|alpha|blank|cntrl|graph|lower|print|punct|space|upper|xdigit)|to(lower|upper)"
    r"|l?l?div|imax(abs|div)|memccpy|memmem|strchrnul|(wcs|wmem)[a-z]+|__(mem|st|v?sn?printf)\w*_chk"
    r"|(l?l?(rint|round)|ilogb|lgamma|erfc|fma|nextafter|remquo|c(abs|arg|exp|log|pow|sqrt))[fl]?"
)
"""Functions that a pass may fold, though `looppm.ir.library` has nothing to say of them."""


class Callee:
    """What is promised about one call. A declaration's promises hold in both versions."""

    def __init__(self, call: Call, routine: Routine, versions: Versions) -> None:
        twins = [
            each.program.routines.get(routine.name) for each in (versions.before, versions.after)
        ]
        if twins[0] is None and twins[1] is not None:
            raise unsupported(f"@{routine.name}, which only the output declares")
        self._routines = [each for each in twins if each] or [routine]
        self.call = call
        self.name = f"@{routine.name}" if twins[0] else routine.name
        self.attributes = {*call.attributes}.union(*(each.attributes for each in self._routines))
        self.result = dict(call.result_attributes)
        self.memory = call.attributes.memory
        for each in self._routines:
            self.memory &= each.attributes.memory
            self.result |= each.result_attributes
        is_listed = routine.library or _MORE_OF_THE_LIBRARY.fullmatch(routine.name)
        self.is_in_library = bool(is_listed) and is_builtin(call, routine)
        if self.is_in_library and routine.library:
            self.attributes.update(routine.library.attributes)
            self.memory &= routine.library.attributes.memory
        self.access, self.promise = self.memory.overall, promised_by(self.result)
        self.may_stop = self.attributes.isdisjoint(("willreturn", "speculatable"))
        self.may_unwind = self.attributes.isdisjoint(("nounwind", "speculatable"))

    def parameter(self, index: int) -> dict[str, Any]:
        """The attributes of one argument."""
        attributes = dict(self.call.argument_attributes[index])
        for routine in self._routines:
            attributes.update(*routine.parameter_attributes[index : index + 1])
        return attributes

    def access_through(self, attributes: Mapping[str, Any]) -> ModRef:
        """What it may do through an argument that has these `attributes`."""
        return (
            ModRef.READ if "byval" in attributes else self.memory.arguments & allowed_by(attributes)
        )


def callee_of(call: Call, routine: Routine, versions: Versions) -> Callee:
    """The `Callee`, which is worked out once for all runs."""
    key = (id(call), routine.name)
    if key not in versions.callees:
        versions.callees[key] = Callee(call, routine, versions)
    callee: Callee = versions.callees[key]
    return callee


def is_builtin(call: Call, routine: Routine) -> bool:
    """Whether a pass may take the callee for the library's function of that name."""
    is_barred = "nobuiltin" in call.attributes or "nobuiltin" in routine.attributes
    return "builtin" in call.attributes or not is_barred


def allowed_by(attributes: Mapping[str, Any]) -> ModRef:
    """What may be done through a parameter that has these `attributes`."""
    return next((_ALLOWED[word] for word in _ALLOWED if word in attributes), ModRef.READ_WRITE)
