"""The `unittest.mock.Mock` behind each method of a handle.

A call does the first of these that exists: the script of the expectation it meets, the mock's
`side_effect`, its `return_value`, the handle's default. It is recorded whichever that is.
"""

from collections.abc import Callable
from typing import Any
from unittest.mock import Mock, sentinel

from looppm.testing.expectations import Behavior


class Spy(Mock):
    """A mock that tells `announce` about each call, and takes a script for that call in return."""

    _announce: Callable[..., Behavior | None]
    _default: Behavior

    @classmethod
    def on(cls, name: str, default: Behavior, announce: Callable[..., Behavior | None]) -> "Spy":
        """Make one. The constructor stays that of `Mock`, which calls it to make child mocks."""
        # An empty spec turns a misspelled `call_count` into an error instead of a truthy mock.
        spy = cls(name=name, spec=[], return_value=sentinel.use_the_default)
        spy._announce, spy._default = announce, default
        return spy

    @property
    def is_scripted(self) -> bool:
        """Whether a test has set `side_effect` or `return_value`."""
        return self.side_effect is not None or self.return_value is not sentinel.use_the_default

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        if (script := self._announce(*arguments, **keywords)) is not None:
            self._do_once(script)
        result = super().__call__(*arguments, **keywords)
        if result is sentinel.use_the_default:
            return self._default(*arguments, **keywords)
        return result

    def _do_once(self, script: Behavior) -> None:
        standing = self.side_effect

        def restore_and_perform(*arguments: Any, **keywords: Any) -> Any:
            # The script may lead to another call of this mock, which must not repeat it.
            self.side_effect = standing
            return script(*arguments, **keywords)

        self.side_effect = restore_and_perform
