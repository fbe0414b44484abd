"""Whether the definition of a global in a module is the one that the program uses.

If it is *interposable*, the linker or the loader may put any other in its place, so nothing follows
from its initializer, its size or its body.
"""

import re

from looppm.llvm.details import Attributes, ModuleDetails

_OPEN_LINKAGES = frozenset({"weak", "linkonce", "common", "extern_weak", "appending"})
_BOUND_LOCALLY = frozenset({"dso_local", "internal", "private", "hidden", "protected"})
_FLAG = re.compile(r'!"SemanticInterposition"\s*,\s*i\d+\s+(?!(0+|false)\b)')


class Linkage:
    """The answers for one module."""

    def __init__(self, module: ModuleDetails) -> None:
        self._has_semantic_interposition = any(map(_FLAG.search, module.metadata.nodes.values()))

    def is_interposable(self, prefix: Attributes) -> bool:
        """Whether another definition may replace the one whose heading starts with `prefix`."""
        if not _OPEN_LINKAGES.isdisjoint(prefix):
            return True
        return self._has_semantic_interposition and _BOUND_LOCALLY.isdisjoint(prefix)
