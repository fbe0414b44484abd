"""The pytest plugin. Installing looppm registers it, so a test only has to ask for `mocks`.

Every run of pytest in the environment loads this file, in any project and with any version. So it
uses only what pytest has long had, and loads the rest of looppm only for a test that asks.
"""

from __future__ import annotations

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from looppm.testing.mocks import Mocks


@pytest.fixture
def mocks() -> Iterator[Mocks]:
    """Mock passes and analyses, whose expectations are verified when the test ends."""
    from looppm.testing.mocks import Mocks

    __tracebackhide__ = True
    made = Mocks()
    yield made
    made.verify()


@pytest.hookimpl(trylast=True)
def pytest_runtest_call(item: pytest.Item) -> None:
    """Verify right after the test, so that unmet expectations count as a failure, not an error."""
    __tracebackhide__ = True
    if module := sys.modules.get("looppm.testing.mocks"):
        for value in (getattr(item, "funcargs", None) or {}).values():
            if isinstance(value, module.Mocks):
                value.verify()
