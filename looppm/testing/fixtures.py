"""The pytest plugin. Installing looppm registers it, so a test only has to ask for `mocks`."""

from collections.abc import Iterator

import pytest

from looppm.testing.mocks import Mocks


@pytest.fixture
def mocks() -> Iterator[Mocks]:
    """Mock passes and analyses, whose expectations are verified when the test ends."""
    __tracebackhide__ = True
    made = Mocks()
    yield made
    made.verify()
