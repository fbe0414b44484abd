"""The pytest plugin. Installing looppm registers it, so a test only has to ask for `mocks`."""

from collections.abc import Generator, Iterator

import pytest

from looppm.testing.mocks import Mocks


@pytest.fixture
def mocks() -> Iterator[Mocks]:
    """Mock passes and analyses, whose expectations are verified when the test ends."""
    __tracebackhide__ = True
    made = Mocks()
    yield made
    made.verify()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    """Verify before teardown too, so that unmet expectations count as a failure, not an error."""
    __tracebackhide__ = True
    yield
    for value in getattr(item, "funcargs", {}).values():
        if isinstance(value, Mocks):
            value.verify()
