"""External programs that some tests need."""

import ctypes.util
import os
import shutil
import subprocess

import pytest


def find(name):
    """The path of a program. Without it the test is skipped, except in CI, where it fails."""
    path = shutil.which(name)
    if path is None:
        _do_without(name)
    return path


def find_library(name):
    """The file name of a shared library, such as libomp.so.5 for "omp". Otherwise like `find`."""
    return ctypes.util.find_library(name) or _do_without(f"lib{name}")


def _do_without(name):
    if os.environ.get("CI"):
        pytest.fail(f"{name} is not installed, and CI must run every test")
    pytest.skip(f"{name} is not installed")


def run(name, *arguments, input=None):
    """Run a program that must succeed, and return the finished process with its text output."""
    command = [find(name), *map(str, arguments)]
    process = subprocess.run(command, input=input, capture_output=True, text=True, timeout=300)
    assert process.returncode == 0, f"{' '.join(command)} failed:\n{process.stderr}"
    return process
