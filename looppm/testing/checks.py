"""The checks that tests call. They are defined in `looppm.checks`, which the commands use too."""

from looppm.checks.bridges.check import check_bridge
from looppm.checks.hosts.check import check_host

__all__ = ["check_bridge", "check_host"]
