"""The host for xDSL: `func` functions whose blocks end in `cf` branches."""

from looppm.core.errors import require_extra

require_extra("xdsl", "xdsl", "the xDSL host", ModuleNotFoundError)

from looppm.hosts.xdsl.host import XdslHost  # noqa: E402

__all__ = ["XdslHost"]
