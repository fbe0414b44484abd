"""`looppm check` as one call in a test."""

from typing import Any

from looppm.checks import PassReport, check_pipeline


def check_pass(pipeline: Any, *arguments: Any, **settings: Any) -> PassReport:
    """Like `looppm.checks.check_pipeline`, but raise `AssertionError` unless it has passed."""
    __tracebackhide__ = True  # pytest then shows the caller's line, and not this one.
    settings.setdefault("progress", False)
    report = check_pipeline(pipeline, *arguments, **settings)
    if not report.has_passed:
        raise AssertionError(f"{report.conclusion}\n\n{report.details}")
    return report
