"""Checks of what passes do to a program."""

from looppm.checks.behavior.runner import Behavior, Runner

__all__ = ["Behavior", "Runner"]
