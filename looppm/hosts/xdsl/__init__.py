"""The host for xDSL: functions with branches, structured loops, or both."""

from looppm.core.errors import require_extra

require_extra("xdsl", "xdsl", "the xDSL host", ModuleNotFoundError)

from looppm.hosts.xdsl.host import XdslHost  # noqa: E402

__all__ = ["XdslHost"]
