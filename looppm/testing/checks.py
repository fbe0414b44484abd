"""The checks that tests call. They are defined in `looppm.checks`, which the commands use too."""

from typing import Any

from looppm import checks
from looppm.checks.bridges.check import check_bridge
from looppm.checks.hosts.check import check_host

__all__ = ["check_bridge", "check_host", "check_pass"]


def check_pass(pipeline: Any, *arguments: Any, **settings: Any) -> "checks.PassReport":
    """Like `looppm.checks.check_pipeline`, but raise `AssertionError` unless it has passed."""
    __tracebackhide__ = True  # pytest then shows the caller's line, and not this one.
    settings.setdefault("progress", False)
    report = checks.check_pipeline(pipeline, *arguments, **settings)
    if not report.has_passed:
        raise AssertionError(f"{report.conclusion}\n\n{report.details}")
    return report
