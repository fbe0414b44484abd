"""The plugin is loaded by every run of pytest, so it must cost nothing and suit any version."""

import subprocess
import sys

from looppm.testing import fixtures


def test_loading_the_plugin_loads_nothing_else_of_looppm():
    program = (
        "import sys, looppm.testing.fixtures\n"
        "print(*sorted(name for name in sys.modules if name.startswith('looppm')))"
    )
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert loaded.split() == ["looppm", "looppm.testing", "looppm.testing.fixtures"]


def test_the_hook_is_no_wrapper():
    """pluggy 1.0 knows only the old kind of wrapper, and later ones warn if that kind raises."""
    options = fixtures.pytest_runtest_call.pytest_impl
    assert {name for name, value in options.items() if value} == {"trylast"}
